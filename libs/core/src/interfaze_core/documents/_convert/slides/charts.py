"""The charts on a PPTX slide."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ...._errors import InvalidInputError
from ..markdown import table
from ..sheets.cells import cell_text

# A chart's data comes from a sheet, which has no more rows than this.
_MOST_POINTS = 2**20


def chart_blocks(chart: Any) -> Iterator[str]:
    """Yield a chart's title, and its data as a table."""
    if chart.has_title and chart.chart_title.has_text_frame:
        yield chart.chart_title.text_frame.text
    # From the markup, since python-pptx knows only some kinds of chart, and no x values.
    columns: list[list[str]] = []
    last_labels = None
    for series in chart.part.chart.element.xpath(".//c:ser"):
        labels = _points(series, "c:cat", "c:xVal")
        if labels != last_labels:  # Series with the same labels share one column of them.
            columns.append(["", *labels])
            last_labels = labels
        name = " ".join(_points(series, "c:tx"))
        columns.append([name, *_points(series, "c:val", "c:yVal")])
    yield table(zip_longest(*columns, fillvalue=""))


def _points(series: Any, *tags: str) -> list[str]:
    """Return the values that a series has under these tags, with "" for a point that has none."""
    values: dict[int, list[str]] = {}
    for tag in tags:
        formats = series.xpath(f"./{tag}//c:formatCode/text()")
        number_format = str(formats[0]) if formats else ""
        for value in series.xpath(f"./{tag}//c:v"):
            index = int(value.getparent().get("idx", 0))
            # A label of several levels is stored with its innermost first.
            values.setdefault(index, []).insert(0, _point(value.text or "", number_format))
    last = max(values, default=-1)
    if last > _MOST_POINTS:
        raise InvalidInputError("A chart in it is damaged.")
    return [" ".join(values.get(index, ())) for index in range(last + 1)]


def _point(text: str, number_format: str) -> str:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    if not number_format:
        return text
    try:
        value = from_excel(float(text)) if is_date_format(number_format) else float(text)
        return cell_text(value, number_format)
    except (ValueError, ArithmeticError):
        return text
