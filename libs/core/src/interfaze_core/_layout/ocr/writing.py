"""Writes a page's blocks as Markdown, and notes where each word comes to stand."""

import re
from collections.abc import Container, Iterable

from ..lines import OcrWord
from ..model import Block, Cell, PlacedWord, Row
from ..wording import BULLET, HYPHENS, UNSPACED
from .blocks import DraftBlock

# At the start of a line, these would make a heading, a quote, a table, a rule or a code block.
_MARKUP = re.compile(r"#{1,6}$|[>|]|```|~~~|[-=]{3,}$")
_PUNCTUATION = ".,;:!?()[]\"'\u201c\u201d\u2018\u2019"
# As in "12.50-", a credit on a statement.
_TRAILING_MINUS = re.compile(r"\d[.,]\d\d-$")
# An address is broken only at a hyphen of its own.
_ADDRESS = re.compile(r"@|\.[a-z]{2}")
# These are seldom the first syllable of a word, and often half of a compound.
_COMPOUNDING = frozenset(("self", "non", "well", "half", "long", "short", "third", "high", "low"))


def write_markdown(
    drafts: Iterable[DraftBlock], vocabulary: Container[str]
) -> tuple[str, tuple[Block, ...]]:
    """Return the Markdown and its blocks.

    Args:
        drafts: The page's blocks, in reading order.
        vocabulary: The document's words in lower case, which show where a hyphen belongs.
    """
    writer = _Writer(vocabulary)
    blocks: list[Block] = []
    for draft in drafts:
        if blocks:
            is_in_a_list = draft.kind == blocks[-1].kind == "item"
            writer.add("\n" if is_in_a_list and _has_markdown_mark(draft) else "\n\n")
        blocks.append(writer.table(draft) if draft.kind == "table" else writer.text(draft))
    return "".join(writer.pieces), tuple(blocks)


def as_term(word: str) -> str:
    """Return a word as a vocabulary has it."""
    return word.strip(_PUNCTUATION).lower()


def _has_markdown_mark(draft: DraftBlock) -> bool:
    mark = draft.first_word.text
    return bool(BULLET.fullmatch(mark) or re.fullmatch(r"[-*]|\d+[.)]", mark))


def _has_bullet(draft: DraftBlock) -> bool:
    return draft.kind == "item" and bool(BULLET.fullmatch(draft.first_word.text))


class _Writer:
    """The Markdown so far. Each method writes something, and returns it with its offsets."""

    def __init__(self, vocabulary: Container[str]) -> None:
        self.pieces: list[str] = []
        self._length = 0
        self._vocabulary = vocabulary

    def add(self, text: str) -> None:
        self.pieces.append(text)
        self._length += len(text)

    def text(self, draft: DraftBlock) -> Block:
        """Write a block that is no table. Rows that only wrapped become one line."""
        start = self._length
        if draft.kind == "heading":
            self.add("#" * draft.level + " ")
        rows = []
        for index, row in enumerate(draft.rows):
            row_start = self._length if index else start
            following = draft.rows[index + 1][0][0] if index + 1 in draft.wrapped else None
            if index not in draft.wrapped and _MARKUP.match(row[0][0].text):
                self.add("\\")
            cells = self._line(row, following, has_bullet=index == 0 and _has_bullet(draft))
            rows.append(Row(row_start, self._length, cells))
            if following:
                self.add(_line_joiner(row[-1][-1].text, following.text))
            elif index + 1 < len(draft.rows):
                self.add("\n")
        return Block(draft.kind, start, self._length, tuple(rows), draft.level)

    def _line(
        self, row: list[list[OcrWord]], following: OcrWord | None, *, has_bullet: bool
    ) -> tuple[Cell, ...]:
        cells = []
        for cell in row:
            if cell is not row[0]:
                self.add(" ")
            cells.append(self._cell(cell, following if cell is row[-1] else None))
            if has_bullet and cell is row[0]:
                self._replace_bullet(len(cell))
        return tuple(cells)

    def table(self, draft: DraftBlock) -> Block:
        """Write a pipe table."""
        start, width = self._length, len(draft.rows[0])
        rule = "|" + " --- |" * width
        if not draft.header_rows:
            # Markdown has no table without a header, and a row of values must not pass for one.
            self.add("|" + "  |" * width + f"\n{rule}\n")
        rows = []
        for index, row in enumerate(draft.rows):
            if index:
                self.add("\n")
            row_start, cells = self._length, []
            self.add("|")
            for cell in row:
                self.add(" ")
                cells.append(self._cell(cell, None, in_table=True))
                self.add(" |")
            rows.append(Row(row_start, self._length, tuple(cells)))
            if not index and draft.header_rows:
                self.add(f"\n{rule}")
        return Block("table", start, self._length, tuple(rows), header_rows=draft.header_rows)

    def _cell(
        self, words: list[OcrWord], following: OcrWord | None, in_table: bool = False
    ) -> Cell:
        """Write some words. `following` is the one that goes on after them, on the next line."""
        placed = []
        pieces, length = self.pieces, self._length
        for word, after in zip(words, [*words[1:], following], strict=False):
            text = word.text
            space = "" if after is following or (after and after.joined) else " "
            if after and after.line != word.line and _is_below(after, word):
                if space:
                    space = _line_joiner(text, after.text)
                if _is_soft_hyphen(text, after.text, self._vocabulary):
                    text = text[:-1]
            if in_table:
                text = text.replace("|", r"\|")
            end = length + len(text)
            placed.append(PlacedWord(word.text, length, end, word.rect, word.confidence, word.line))
            pieces.append(text + space)
            length = end + len(space)
        self._length = length
        return tuple(placed)

    def _replace_bullet(self, words: int) -> None:
        """Write Markdown's mark over the bullet that starts the last few words."""
        self.pieces[-words] = "-" + self.pieces[-words][1:]


def _line_joiner(end: str, start: str) -> str:
    """Return what replaces the line break between two words: a space, or nothing."""
    if not end[-1].isascii() and UNSPACED.match(start):
        return ""
    has_hyphen = end[-1] in HYPHENS and end[-2:-1].isalnum()
    if not has_hyphen or _TRAILING_MINUS.search(end):
        return " "
    # A suspended hyphen, as in "short- and long-term", keeps its space.
    return " " if start in ("and", "or", "to") else ""


def _is_soft_hyphen(end: str, start: str, vocabulary: Container[str]) -> bool:
    """Whether a line's last hyphen is the typesetter's, and no part of the word."""
    if end[-1] not in HYPHENS or _line_joiner(end, start):
        return False
    head, tail = as_term(end[:-1]), as_term(start)
    if end[-1] == "\N{SOFT HYPHEN}" or head + tail in vocabulary:
        return True
    is_lower_case_word = head.isalpha() and start[0].islower() and not end.isupper()
    return is_lower_case_word and not _is_compound(head, tail, vocabulary)


def _is_compound(head: str, tail: str, vocabulary: Container[str]) -> bool:
    """Whether two halves are likely to have a hyphen between them anywhere on a line."""
    if "-" in tail or _ADDRESS.search(tail):
        return True
    return f"{head}-{tail}" in vocabulary or head in _COMPOUNDING


def _is_below(word: OcrWord, other: OcrWord) -> bool:
    """Whether two words of different lines are not side by side, as after a raised mark."""
    if not (word.rect and other.rect):
        return True
    left, top, _, _ = word.rect
    other_left, _, _, other_bottom = other.rect
    # The boxes of two lines may overlap by a pixel.
    is_beside = left - other_left >= 0 and top < other_bottom - 1
    return not is_beside
