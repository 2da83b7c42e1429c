"""Joins all the pages into one folded text, which knows the word, cell and row at each position.

A *token* is one word of that text, and is passed around as its index in `SearchText.tokens`.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from ..._layout.model import Block, PageModel, PlacedWord, Rect, Row, text_of
from ..._layout.wording import blank_struck_and_footnotes
from .._matching import folded
from .._ocr import Match, match_on_page

VERIFIED = ("exact", "equivalent")
"""The statuses of a value that the document confirms."""

# The widest gap between two words of one text, in heights of the text.
_WIDEST_GAP = 1.5
_WIDEST_GAP_BESIDE_A_FIGURE = 1.1
"""Narrower, since beside a figure a gap is more likely to part two columns."""
_ROWS_BELOW = 2
"""A wrapped text may go on this many rows down, since another column's line may come between."""


class Token(NamedTuple):
    """One word, and its span in the folded text."""

    word: PlacedWord
    page: int
    """An index into the document's pages."""
    row: int
    cell: int
    """The index of its cell in its row."""
    start: int
    end: int


class Occurrence(NamedTuple):
    """One place of a value: its span in the folded text, and the tokens that it covers."""

    start: int
    end: int
    tokens: Sequence[int]
    status: str

    @property
    def is_verified(self) -> bool:
        """Whether it confirms the value."""
        return self.status in VERIFIED

    def as_misplaced(self) -> "Occurrence":
        """Return the same place, marked as belonging to another field or item."""
        return self._replace(status="misplaced")


class SearchText:
    """The folded text of some pages, in reading order. Rows are counted through all the pages."""

    def __init__(self, pages: Sequence[PageModel]) -> None:
        self.pages = pages
        self.tokens: list[Token] = []
        self.rows: list[range] = []
        """The tokens of each row."""
        self.tables: dict[int, Block] = {}
        """The table that a row belongs to."""
        self.parts: list[tuple[int, int]] = []
        """The start and end of each source, since each writes its dates and numbers its own way."""
        self._pieces: list[str] = []
        self._length = 0
        for index, page in enumerate(pages):
            start = self._length
            for block in page.blocks:
                for row in block.rows:
                    self._add_row(row, block, index)
            if index and pages[index - 1].source == page.source:
                start = self.parts.pop()[0]
            self.parts.append((start, self._length))
        self.text = "".join(self._pieces)
        self._starts = [token.start for token in self.tokens]

    def token_at(self, position: int) -> int:
        """Return the token that holds a position in the text."""
        return bisect_right(self._starts, position) - 1

    def place(self, start: int, end: int, status: str) -> Occurrence:
        """Return the place of a stretch of the text."""
        tokens = range(self.token_at(start), self.token_at(end - 1) + 1)
        return Occurrence(start, end, tokens, status)

    def text_at(self, place: Occurrence) -> str:
        """Return the folded text from the start of a place to its end."""
        return self.text[place.start : place.end]

    def is_one_figure(self, place: Occurrence) -> bool:
        """Say whether a number is neither a part of one, nor made of two columns."""
        start, end = self.tokens[place.tokens[0]].start, self.tokens[place.tokens[-1]].end
        if " " not in self.text[start:end]:
            return True
        if " " in self.text[start : place.start] + self.text[place.end : end]:
            return False
        # "1 399" is one number, unless a cell ends at the space.
        return not any(
            self._ends_a_cell(token)
            for token in place.tokens[:-1]
            if re.match(r"\d \d", self.text[self.tokens[token].end - 1 : place.end])
        )

    def spans_cells(self, place: Occurrence) -> bool:
        """Say whether a place runs from one cell of a table into another.

        On a page with boxes the cells are our guess. There a text may run on into the row below,
        and across a narrow gap between two words.
        """
        for one, other in pairwise(self.tokens[token] for token in place.tokens):
            if one.row not in self.tables or (one.row, one.cell) == (other.row, other.cell):
                continue
            if not (one.word.rect and other.word.rect):
                return True
            if one.row == other.row and not _may_be_one_text(one.word, other.word):
                return True
        return False

    def row_of(self, place: Occurrence) -> int:
        """Return the row in which a place begins."""
        return self.tokens[place.tokens[0]].row

    def words(self, tokens: Sequence[int]) -> str:
        """Return the folded text of some tokens."""
        return " ".join(self.text[self.tokens[n].start : self.tokens[n].end] for n in tokens)

    def followers(self, token: int) -> list[int]:
        """Return the tokens with which a text can go on: the next, or those under its cell."""
        following = [token + 1] if token + 1 < len(self.tokens) else []
        if self._ends_a_cell(token):
            first, row = token, self.tokens[token].row
            while first and not self._ends_a_cell(first - 1):
                first -= 1
            for below in self.rows[row + 1 : row + 1 + _ROWS_BELOW]:
                following += self._token_under(first, token, below)
        return list(dict.fromkeys(following))

    def match(self, place: Occurrence) -> Match:
        """Describe a place. If it runs on to another page, the box is that on the first."""
        tokens = [self.tokens[token] for token in place.tokens]
        text, page = text_of(token.word for token in tokens), self.pages[tokens[0].page]
        words = [token.word for token in tokens if token.page == tokens[0].page]
        return match_of_words(text, words, page)

    def edges(self, token: int) -> Rect | None:
        """Return the left, top, right and bottom of a token, if it has a box."""
        return self.tokens[token].word.rect

    def _ends_a_cell(self, token: int) -> bool:
        here = self.tokens[token]
        return self.text[here.end] == "\n" or self.tokens[token + 1].cell != here.cell

    def _token_under(self, first: int, last: int, row: range) -> list[int]:
        """Return the first token of a row that is under the tokens from `first` to `last`."""
        first_box, last_box = self.edges(first), self.edges(last)
        if not (first_box and last_box):
            return []
        cell_left, cell_right = first_box[0], last_box[2]
        for token in row:
            if box := self.edges(token):
                left, _, right, _ = box
                if right > cell_left:
                    return [token] if left < cell_right else []
        return []

    def _add_row(self, row: Row, block: Block, page: int) -> None:
        """Append a row. A line break ends it, and each cell of a table and each line in one."""
        first, number = len(self.tokens), len(self.rows)
        for index, cell in enumerate(row.cells):
            for word, text in zip(cell, _unstruck_texts(cell), strict=True):
                if block.kind == "table" and len(self.tokens) > first:
                    before = self.tokens[-1]
                    if before.cell != index or _is_under(word, before.word):
                        self._pieces[-1] = "\n"
                if plain := folded(text).strip():
                    end = self._length + len(plain)
                    self.tokens.append(Token(word, page, number, index, self._length, end))
                    self._pieces += (plain, " ")
                    self._length = end + 1
        if len(self.tokens) > first:
            self._pieces[-1] = "\n"
            self.rows.append(range(first, len(self.tokens)))
            if block.kind == "table":
                self.tables[number] = block


def _unstruck_texts(cell: Sequence[PlacedWord]) -> list[str]:
    """Return each word's text without what is struck out, which may run over several words."""
    texts = [word.text for word in cell]
    whole = " ".join(texts)
    if (kept := blank_struck_and_footnotes(whole)) == whole:
        return texts
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    return [kept[start : end - 1] for start, end in pairwise(starts)]


def match_of_words(text: str, words: Sequence[PlacedWord], page: PageModel) -> Match:
    """Return the match for a text, with the boxes or the times of some words of a page."""
    if (first := words[0].times) and (last := words[-1].times):
        return Match(text, None, None, None, first[0], last[1], page.source)
    rects = [word.rect for word in words if word.rect]
    scores = [word.confidence for word in words if word.confidence is not None]
    match = match_on_page(text, rects, scores, page.number, (page.width, page.height))
    return replace(match, source=page.source)


def _is_under(word: PlacedWord, other: PlacedWord) -> bool:
    """Whether the middle of a word is below the bottom of another."""
    if not (word.rect and other.rect):
        return False
    _, top, _, bottom = word.rect
    return (top + bottom) / 2 > other.rect[3]


def _may_be_one_text(word: PlacedWord, following: PlacedWord) -> bool:
    assert word.rect
    assert following.rect
    _, top, right, bottom = word.rect
    has_digits = any(map(str.isdigit, word.text + following.text))
    widest = _WIDEST_GAP_BESIDE_A_FIGURE if has_digits else _WIDEST_GAP
    return following.rect[0] - right < widest * (bottom - top)
