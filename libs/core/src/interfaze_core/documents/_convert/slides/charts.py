"""The charts on a PPTX slide."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from ...._errors import InvalidInputError
from ..markdown import table
from ..sheets.cells import cell_text


def chart_blocks(chart: Any) -> Iterator[str]:
    """Yield a chart's title, and its data as a table."""
    if chart.has_title and chart.chart_title.has_text_frame:
        yield chart.chart_title.text_frame.text
    # From the markup, since python-pptx knows only some kinds of chart, and no x values.
    columns: list[list[str]] = []
    labels = None
    for series in chart.part.chart.element.xpath(".//c:ser"):
        if (own := _points(series, "c:cat", "c:xVal")) != labels:
            columns.append(["", *(labels := own)])
        columns.append([" ".join(_points(series, "c:tx")), *_points(series, "c:val", "c:yVal")])
    yield table(zip_longest(*columns, fillvalue=""))


def _points(series: Any, *tags: str) -> list[str]:
    values: dict[int, list[str]] = {}
    for tag in tags:
        number_format = "".join(series.xpath(f"./{tag}//c:formatCode/text()")[:1])
        for value in series.xpath(f"./{tag}//c:v"):
            index = int(value.getparent().get("idx", 0))
            values.setdefault(index, []).insert(0, _point(value.text or "", number_format))
    if max(values, default=0) > 2**20:
        raise InvalidInputError("A chart in it is damaged.")
    return [" ".join(values.get(index, ())) for index in range(max(values, default=-1) + 1)]


def _point(text: str, number_format: str) -> str:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    try:
        value = from_excel(float(text)) if is_date_format(number_format) else float(text)
        return cell_text(value, number_format) if number_format else text
    except (ValueError, ArithmeticError):
        return text
