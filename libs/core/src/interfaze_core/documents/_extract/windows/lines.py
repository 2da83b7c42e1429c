"""Turns a document's pages into one list of lines, which windows are cut from.

Each line is marked with its role: a row of a table, a running header or footer, or a part of the
opening. A window uses the marks to choose its text, and the merge to tell rows from other lines.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile

from ...._layout.excerpts import cut_to_fit
from ...._layout.model import Block, PageModel, Row, Span
from ...._layout.wording import ends_a_sentence

# A window ends only between lines, so a longer line is cut into pieces.
_LONGEST_LINE = 1_000
_PIECE_OF_A_LONG_LINE = 400
# Enough for a title, the parties, a period and a currency.
_LONGEST_OPENING = 800
# A subheading, or a row's further lines, may stand between two rows of a table.
_MOST_LINES_BETWEEN_ROWS = 3
# So many rows after the opening show what a row of their table looks like.
_SAMPLED_ROWS = 50
# A pattern that fewer rows have is no row's: it may be that of a sum that is brought forward.
_SHARE_OF_A_USUAL_PATTERN = 0.1
_FIGURE = re.compile(r"\d[.,/:-]\d|\d$")
_LABELLED = re.compile(r"[^\d:]+: ")
_NUMBER = re.compile(r"-?\d[\d.,]*")
_WORDS = re.compile(r"[^\W\d]+(?:[ .&'-]+[^\W\d]+)*")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")


@dataclass(frozen=True, slots=True, eq=False)
class PromptTable:
    """Rows that follow each other, also across pages, and also as plain lines with figures."""

    header: str
    """The names of its columns, if it has any."""


@dataclass(slots=True)
class PromptLine:
    """A row of a page, or a piece of a long one, with the marks and the space after it."""

    page: PageModel = field(repr=False)
    block: Block = field(repr=False)
    row: Row = field(repr=False)
    span: Span
    text: str = ""
    heading: range = range(0)
    """The lines that name the columns of its table."""
    table: PromptTable | None = None
    is_running: bool = False
    """Whether most pages have it, as they do a header, a page number or a sum carried forward."""
    repeats: int | None = None
    """The line of the page before that has the same page header."""
    is_opening: bool = False
    """Whether it is among the first lines, which say what the document is."""

    @property
    def starts_block(self) -> bool:
        """Whether a block begins with it."""
        return self.span[0] == self.block.start


def lines_of(pages: Sequence[PageModel]) -> list[PromptLine]:
    """Return the lines of all the pages."""
    lines: list[PromptLine] = []
    numbers: list[range] = []
    for page in pages:
        first = len(lines)
        lines += _lines_of_page(page, first)
        numbers.append(range(first, len(lines)))
    forms = [_unique_forms(lines, page) for page in numbers]
    _mark_running(lines, forms)
    _mark_repeats(lines, forms)
    _mark_tables(lines)
    _mark_opening(lines)
    return lines


def _lines_of_page(page: PageModel, first: int) -> list[PromptLine]:
    lines: list[PromptLine] = []
    for block in page.blocks:
        start, heading = first + len(lines), range(0)
        for index, row in enumerate(block.rows):
            pieces = list(_pieces(page, (row.start if index else block.start, row.end)))
            if index < block.header_rows:
                heading = range(start, first + len(lines) + len(pieces))
            lines += [PromptLine(page, block, row, piece, heading=heading) for piece in pieces]
    ends = [*(line.span[0] for line in lines[1:]), len(page.markdown)]
    for line, end in zip(lines, ends, strict=False):
        line.span = line.span[0], end
        line.text = page.markdown[line.span[0] : end]
    if lines:
        lines[-1].text = lines[-1].text.rstrip() + "\n\n"
    return lines


def _pieces(page: PageModel, span: Span) -> Iterator[Span]:
    if span[1] - span[0] > _LONGEST_LINE:
        yield from cut_to_fit(page.markdown, span, _PIECE_OF_A_LONG_LINE)
    else:
        yield span


def _unique_forms(lines: list[PromptLine], page: range) -> dict[int, str]:
    """Return the lines, without their figures, that are like no other on their page."""
    forms = {number: _NUMBER.sub("0", lines[number].text.strip()) for number in page}
    counts = Counter(forms.values())
    return {number: form for number, form in forms.items() if counts[form] == 1}


def _mark_running(lines: list[PromptLine], forms: list[dict[int, str]]) -> None:
    pages_with = Counter(form for page in forms for form in page.values())
    most_pages = max(1, len(forms) / 2)
    usual = {n for page in forms for n, form in page.items() if pages_with[form] > most_pages}
    for number, line in enumerate(lines):
        line.is_running = line.block.kind == "margin" or number in usual


def _mark_repeats(lines: list[PromptLine], forms: list[dict[int, str]]) -> None:
    """Link each page header to the same header on the page before."""
    headers = [
        {lines[number].text.strip(): number for number in page if _is_a_header(lines[number])}
        for page in forms
    ]
    for before, page in pairwise(headers):
        for text, number in page.items():
            lines[number].repeats = before.get(text)


def _is_a_header(line: PromptLine) -> bool:
    above = takewhile(lambda block: block.kind == "margin", line.page.blocks)
    if not any(block is line.block for block in above):
        return False
    # An amount or a lone word may belong to a row, with which two pages begin by chance.
    return not (_AMOUNT.search(line.text) or line.text.strip().isalpha())


def _mark_tables(lines: list[PromptLine]) -> None:
    """Give rows that follow each other one table, until a gap or another header starts the next."""
    table, last, gap = None, None, 0
    for line in lines:
        if not _is_a_row(line):
            gap += not line.is_running
            continue
        header = _header_text(line.block)
        if table is None or gap > _MOST_LINES_BETWEEN_ROWS or header not in ("", table.header):
            table = PromptTable(header)
        elif last and not header and len(line.row.cells) == len(last.row.cells):
            line.heading = last.heading  # It goes on from the page before, with no header.
        line.table, last, gap = table, line, 0


def _header_text(block: Block) -> str:
    return " ".join(word.text for row in block.rows[: block.header_rows] for word in row.words)


def _is_a_row(line: PromptLine) -> bool:
    if line.block.kind in ("table", "item"):
        return True
    if line.is_running or line.block.kind == "heading":
        return False
    text = line.text.strip()
    return bool(_FIGURE.search(text)) and not (ends_a_sentence(text) or _LABELLED.match(text))


def _mark_opening(lines: list[PromptLine]) -> None:
    """Mark the first lines, but no row of a table that goes on: each window would give it again."""
    end = size = 0
    for line in lines:
        size += len(line.text)
        if size > _LONGEST_OPENING:
            break
        end += 1
    later = list(islice((line for line in lines[end:] if line.table), _SAMPLED_ROWS))
    patterns = Counter((line.table, _pattern(line)) for line in later)
    for line in lines[:end]:
        if patterns[line.table, _pattern(line)] > _SHARE_OF_A_USUAL_PATTERN * len(later):
            return
        line.is_opening = True


def _pattern(line: PromptLine) -> str:
    """Return a line's order of words and numbers, which tells a row from a date or an address."""
    if line.block.kind in ("table", "item"):
        return line.block.kind
    without_words = _WORDS.sub("a", line.text.strip())
    return _NUMBER.sub("0", without_words)
