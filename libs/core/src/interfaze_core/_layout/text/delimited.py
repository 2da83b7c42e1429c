"""Reads CSV and its like as a table. The `csv` module does not say where a cell stands."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from ..model import Block, PlacedWord, Row, Span, text_of
from .markdown import header_of, words_in

_DELIMITERS = "\t;,|"
"""Of two that fit, the first wins: a file with semicolons has commas in its amounts."""
_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_SAMPLE_ROWS, _SAMPLE_CHARS = 50, 100_000
_ALIKE, _ALIKE_IF_NAMED = 0.9, 0.5
"""The share of rows that must have the usual number of cells. A named file may have a title."""
# One cell, quoted or bare, and then the delimiter (`more`) or the end of its record.
_CELLS = {
    delimiter: re.compile(
        rf'(?: *"(?P<quoted>(?:[^"]|"")*)" *(?=[{delimiter}\r\n]|\Z)|(?P<bare>[^{delimiter}\r\n]*))'
        rf"(?:(?P<more>[{delimiter}])|\r?\n|\r|\Z)"
    )
    for delimiter in _DELIMITERS
}
# As in "1,950.00", and as in "a, b".
_COMMA_OF_PROSE = re.compile(r"(?<=\d),(?=\d{2,3}(?!\d))|[,;] ")
# pandas writes a whole number with ".0" if its type is a float.
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:\.0)?")
_SHORTEST_SERIES = 3
"""Any two numbers rise evenly."""
_ROWS_THAT_SHOW_DATA = 5
"""With fewer rows under it, a first row may be unlike them by chance."""


def table_in(text: str, name: str | None) -> Block | None:
    """Return the one table that a text is, if it is delimited."""
    is_named = (name or "").lower().endswith(_SUFFIXES)
    delimiter = _sniff_delimiter(text[:_SAMPLE_CHARS], is_named)
    if not delimiter:
        return None
    rows = [_row(text, span, cells) for span, cells in _records(text, delimiter)]
    header_rows = min(header_of(rows), len(rows) - 1)
    if not header_rows and _has_numbered_columns(rows[:_SAMPLE_ROWS]):
        header_rows = 1
    return Block("table", rows[0].start, rows[-1].end, tuple(rows), header_rows=header_rows)


def _sniff_delimiter(sample: str, is_named: bool) -> str | None:
    # In a file that is not named as delimited, bars are more likely a Markdown table.
    candidates = _DELIMITERS if is_named else _DELIMITERS.replace("|", "")
    scores = {delimiter: _regularity(sample, delimiter, is_named) for delimiter in candidates}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def _regularity(sample: str, delimiter: str, is_named: bool) -> float:
    """Return the share of records that have the usual number of cells, or 0 if it is no table."""
    if delimiter not in sample:
        return 0
    if not is_named and not _starts_delimited(sample, delimiter):
        return 0
    widths = [len(cells) for _, cells in islice(_records(sample, delimiter), _SAMPLE_ROWS)]
    width, alike = Counter(widths).most_common(1)[0]
    share = alike / len(widths)
    is_one_pair = widths == [2]
    if width < 2 or (is_one_pair and not is_named):
        return 0
    least_share = _ALIKE_IF_NAMED if is_named else _ALIKE
    return share if share >= least_share else 0


def _starts_delimited(sample: str, delimiter: str) -> bool:
    """Whether the first record is neither markup nor prose."""
    span, _ = next(_records(sample, delimiter))
    line = sample[slice(*span)]
    if line.lstrip().startswith(("|", "<", "{", "[", "#")):
        return False
    return delimiter in _COMMA_OF_PROSE.sub("", line)


def _has_numbered_columns(rows: list[Row]) -> bool:
    """Whether the first row names the columns by a series, such as 1850, 1860, 1870.

    Data can be a series too. So no other row may have cells of the same lengths, or be a series.
    """
    names, *body = [list(map(text_of, row.cells)) for row in rows]
    if not _WHOLE_NUMBER.fullmatch(names[0]):
        # The first column holds the rows' labels.
        names, body = names[1:], [row[1:] for row in body]
    if len(body) < _ROWS_THAT_SHOW_DATA or not _is_series(names):
        return False
    lengths = list(map(len, names))
    return not any(list(map(len, row)) == lengths or _is_series(row) for row in body)


def _is_series(cells: list[str]) -> bool:
    """Whether some cells are whole numbers that rise by equal steps."""
    numbers = []
    for cell in cells:
        found = _WHOLE_NUMBER.fullmatch(cell)
        if not found:
            return False
        numbers.append(int(found[1]))
    steps = {after - before for before, after in pairwise(numbers)}
    return len(numbers) >= _SHORTEST_SERIES and len(steps) == 1 and min(steps) > 0


def _records(text: str, delimiter: str) -> Iterator[tuple[Span, list[Span]]]:
    """Yield the span of each record that is not blank, and those of its cells."""
    start, cells = 0, []
    for found in _CELLS[delimiter].finditer(text):
        cells.append(found.span("bare" if found["quoted"] is None else "quoted"))
        if not found["more"]:
            end = found.start() + len(found[0].rstrip("\r\n"))
            if len(cells) > 1 or found[0].strip():
                yield (start, end), cells
            start, cells = found.end(), []


def _row(text: str, span: Span, cells: list[Span]) -> Row:
    return Row(*span, tuple(tuple(map(_unquoted, words_in(text, *cell))) for cell in cells))


def _unquoted(word: PlacedWord) -> PlacedWord:
    return word._replace(text=word.text.replace('""', '"')) if '""' in word.text else word
