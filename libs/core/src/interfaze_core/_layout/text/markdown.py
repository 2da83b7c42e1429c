"""Reads the blocks of Markdown, with tables in pipes or in HTML.

Markdown libraries do not say where in the source a cell or a word stands.
"""

import html
import re
from collections.abc import Iterator

from ..headers import header_size
from ..model import Block, Cell, Kind, PlacedWord, Row, Span, text_of

# The delimiter row under a pipe table's header, such as `| --- | :-: |`.
_RULE = r"[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)*[ \t]*:?-+:?[ \t]*\|?[ \t\r]*$"
# Code, a heading or a table as a whole, or else one line of an item or a paragraph.
_BLOCK = re.compile(
    rf"""
    (?P<code>^[ ]{{0,3}}(?P<fence>```|~~~)(?s:.*?)(?:^[ ]{{0,3}}(?P=fence).*|\Z))
    | (?P<heading>^[ ]{{0,3}}(?P<marks>\#{{1,6}})[ \t]+\S.*)
    | (?P<html>(?i:<table\b|<tr\b(?=[^<>]*>\s*<t[dh]))(?s:.*?)(?:(?i:</table>)|\Z))
    | (?P<pipes>^(?:[ \t]*\|.*\|[ \t\r]*$|(?=.*\|).*\n(?=.*\|){_RULE})(?:\n(?=.*\|).*)*)
    | (?P<item>^[ \t]*(?:[-*+]|\d{{1,9}}[.)])[ \t]+\S.*)
    | (?P<line>\S(?:[^<\n]+|<(?!(?i:table\b)))*)
    """,
    re.MULTILINE | re.VERBOSE,
)
_RULE_LINE = re.compile(_RULE, re.MULTILINE)
_LINE = re.compile(r"\S.*")
_BAR = re.compile(r"(?<!\\)\|")
_HTML_ROW = re.compile(r"(?is)<tr\b.*?(?:</tr>|(?=<tr\b|</table>)|\Z)")
_HTML_CELL = re.compile(
    r"(?is)<t[dh]\b(?P<attributes>[^<>]*)>(?P<content>.*?)(?=</t[dhr]>|<t[dh]\b|\Z)"
)
_COLSPAN = re.compile(r"(?i)colspan=[\"']?(\d{1,2})")
_ROWSPAN = re.compile(r"(?i)rowspan=[\"']?(\d{1,3})")
_TAG = r"(?i:</?(?:table|caption|thead|tbody|tr|td|th|br|b|i|p|strong|em)\b[^<>]*>)"
# A tag, a mark of bold, or a word. A non-breaking space inside a number does not end the word.
_TOKEN = re.compile(
    rf"{_TAG}|\*\*|(?P<word>(?:[^\s<*]+|(?!{_TAG})<|\*(?!\*)"
    r"|(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d)))+)"
)
_ESCAPE = re.compile(r"\\(?=[|#>`~=*_-])")
_WIDE_GAP = re.compile(r"\t| {3,}")
# A printed page may have "# of items" or "** COPY **", which are not of these forms.
_PLAINLY_MARKUP = re.compile(
    rf"(?m)^#{{2,6}} \w|^# [^\W\da-z].*\n\n|\*\*[^\W\d][^*\n]*[a-z:]\*\*"
    rf"|<t(?:able|r)\b|\|.*\n(?=.*\|.*---){_RULE}"
)
_ROWS_THAT_SHOW_A_HEADER = 10
"""Enough for the longest header and the first values under it."""


def is_markdown(text: str) -> bool:
    """Say whether a text has marks that OCR would hardly read off a page."""
    has_a_mark = any(mark in text for mark in ("# ", "**", "<t", "---"))
    return has_a_mark and bool(_PLAINLY_MARKUP.search(text))


def blocks_in(text: str) -> Iterator[Block]:
    """Yield the blocks. Lines with no blank one between them are one paragraph or item."""
    kind: Kind = "paragraph"
    rows: list[Row] = []  # Of the paragraph or item that is still open.
    for found in _BLOCK.finditer(text):
        start, end = found.span()
        if rows and found["line"] and text.count("\n", rows[-1].end, start) == 1:
            rows.append(_line(text, start, end))
            continue
        if rows:
            yield Block(kind, rows[0].start, rows[-1].end, tuple(rows))
        if found["line"] or found["item"]:
            kind = "item" if found["item"] else "paragraph"
            rows = [_line(text, start, end)]
        else:
            rows = []
            yield _whole_block(text, found)
    if rows:
        yield Block(kind, rows[0].start, rows[-1].end, tuple(rows))


def _whole_block(text: str, found: re.Match[str]) -> Block:
    """Return a block that one match holds: a heading, code or a table."""
    start, end = found.span()
    if found["heading"]:
        row = Row(start, end, (words_in(text, found.end("marks"), end),))
        return Block("heading", start, end, (row,), level=len(found["marks"]))
    if found["code"]:
        lines = (_line(text, *line.span()) for line in _LINE.finditer(text, start, end))
        return Block("code", start, end, tuple(lines))
    if found["html"]:
        return _html_table(text, start, end)
    return _pipe_table(text, start, end)


def words_in(text: str, start: int, end: int) -> Cell:
    """Return the words of a stretch, without its marks and tags."""
    words = []
    for found in _TOKEN.finditer(text, start, end):
        if word := found["word"]:
            plain = _ESCAPE.sub("", word) if "\\" in word else word
            words.append(PlacedWord(plain, *found.span()))
    return tuple(words)


def header_of(rows: list[Row]) -> int:
    """Return how many of some rows are their table's header."""
    return header_size([list(map(text_of, row.cells)) for row in rows[:_ROWS_THAT_SHOW_A_HEADER]])


def _line(text: str, start: int, end: int) -> Row:
    """Return a line, cut into cells at wide gaps, with which plain text lines up its columns."""
    cells, position = [], start
    for gap in _WIDE_GAP.finditer(text, start, end):
        cells.append(words_in(text, position, gap.start()))
        position = gap.end()
    cells.append(words_in(text, position, end))
    return Row(start, end, tuple(filter(None, cells)))


def _pipe_table(text: str, start: int, end: int) -> Block:
    rows: list[Row] = []
    has_header = False
    for line in _LINE.finditer(text, start, end):
        if len(rows) == 1 and not has_header and _RULE_LINE.match(line[0]):
            has_header = True
        else:
            rows.append(_pipe_row(text, line.start(), line.start() + len(line[0].rstrip())))
    if not has_header:
        return Block("table", start, end, tuple(rows))
    # A pipe table must have a header row, so a table with no header gets an empty one.
    if not any(rows[0].cells):
        return Block("table", start, end, tuple(rows[1:]))
    return Block("table", start, end, tuple(rows), header_rows=max(1, header_of(rows)))


def _pipe_row(text: str, start: int, end: int) -> Row:
    bars = [bar.start() for bar in _BAR.finditer(text, start, end)]
    starts = [start, *(bar + 1 for bar in bars)]
    spans = list(zip(starts, [*bars, end], strict=True))
    # The outer bars are optional.
    if start in bars:
        del spans[0]
    if end - 1 in bars:
        del spans[-1]
    return Row(start, end, tuple(words_in(text, *span) for span in spans))


def _html_table(text: str, start: int, end: int) -> Block:
    rows = []
    occupied: dict[int, int] = {}
    position = start
    for index, found in enumerate(_HTML_ROW.finditer(text, start, end)):
        # Words between rows, such as a caption, are a row of their own.
        if loose := words_in(text, position, found.start()):
            rows.append(Row(loose[0].start, loose[-1].end, (loose,)))
        rows.append(_html_row(text, found.span(), index, occupied))
        position = found.end()
    # Words are left after the last row if the table was never closed.
    for line in _LINE.finditer(text, position, end):
        row = _line(text, *line.span())
        if row.cells:
            rows.append(row)
    header_rows = header_of(rows) if len(rows) > 1 else 0
    return Block("table", start, end, tuple(rows), header_rows=header_rows)


def _html_row(text: str, span: Span, index: int, occupied: dict[int, int]) -> Row:
    """Return a row, with an empty cell wherever a `colspan` or a `rowspan` reaches.

    Args:
        text: The whole text.
        span: That of the row.
        index: The row's index in its table.
        occupied: For each column, the index of the first row that no cell above reaches into.
            This row's cells are added to it.
    """
    cells: list[Cell] = []
    for cell in _HTML_CELL.finditer(text, *span):
        while occupied.get(len(cells), 0) > index:
            cells.append(())
        across, down = (
            _span_count(_COLSPAN, cell["attributes"]),
            _span_count(_ROWSPAN, cell["attributes"]),
        )
        occupied |= dict.fromkeys(range(len(cells), len(cells) + across), index + down)
        words = words_in(text, *cell.span("content"))
        cells.append(tuple(word._replace(text=html.unescape(word.text)) for word in words))
        cells += [()] * (across - 1)
    return Row(*span, tuple(cells))


def _span_count(pattern: re.Pattern[str], attributes: str) -> int:
    found = pattern.search(attributes)
    return max(1, int(found[1])) if found else 1
