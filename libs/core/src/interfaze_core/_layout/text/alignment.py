"""Gives the words of a text the boxes that stand beside it, by sequence alignment.

1. Cut the text and OCR's words into atoms: runs of letters and digits, and single characters of
   scripts that have no spaces. Punctuation differs too often between the two to go by.
2. Pair the atoms with `difflib`, in a few rounds, since the reading orders may differ.
3. Give each word the box of its atoms. A word that OCR read as several is cut into parts.
4. Cut each line of the text where it wrapped on the page.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from ..lines import OcrLine, OcrWord
from ..model import Block, Cell, PageModel, PlacedWord, Row, around
from ..wording import HYPHENS, UNSPACED

_ATOM = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_])+")
_ROUNDS = 4
"""One round keeps the order of both sides. What stands elsewhere is left for the next."""
_MOST_ATOMS = 3000
"""Past this, `difflib` leaves the commonest out of its index, or it would take quadratic time."""


class _Atom(NamedTuple):
    """An atom that OCR read, and the word that it is in."""

    key: str
    words: tuple[OcrWord, ...]
    """Two, if it was hyphenated at a line's end."""


_Matches: TypeAlias = list[tuple[int, _Atom]]
"""The atoms that OCR read for one word of the text, each after its offset in that word."""


class _WordPart(NamedTuple):
    """What stands on one line of a word of the text, with the words that OCR read there."""

    offset: int
    read: list[OcrWord]


def with_boxes(page: PageModel, lines: Sequence[OcrLine]) -> PageModel:
    """Return the page with a box for each word that the lines have. The others get none."""
    if not lines:
        return page
    read = _align(page.words(), [word for line in lines for word in line.words])
    blocks = tuple(_place_block(block, read) for block in page.blocks)
    return replace(page, blocks=blocks, lines=tuple(line.printed for line in lines))


def _align(words: Iterable[PlacedWord], ocr_words: list[OcrWord]) -> dict[int, _Matches]:
    """Return the matches of each word, by the word's start."""
    atoms = [(word, offset, key) for word in words for offset, key in _atoms(word.text)]
    keys = [key for _, _, key in atoms]
    boxed = list(_ocr_atoms(ocr_words, set(keys)))
    read: dict[int, _Matches] = {}
    for ours, theirs in sorted(_pair_atoms(keys, [atom.key for atom in boxed])):
        word, offset, _ = atoms[ours]
        read.setdefault(word.start, []).append((offset, boxed[theirs]))
    return read


def _atoms(text: str) -> list[tuple[int, str]]:
    """Return the offset and key of each atom. A word of marks alone, such as "$", is one atom."""
    found = [(atom.start(), atom[0].casefold()) for atom in _ATOM.finditer(text)]
    return found or [(0, text)]


def _ocr_atoms(words: list[OcrWord], known: set[str]) -> Iterator[_Atom]:
    """Yield OCR's atoms. Two halves around a line's last hyphen are one if the text has that."""
    held: _Atom | None = None  # The atom before a hyphen, until the next word is seen.
    for word in words:
        atoms = [_Atom(key, (word,)) for _, key in _atoms(word.text)]
        if held:
            head, whole = held.words[0], held.key + atoms[0].key
            if head.line != word.line and whole in known:
                atoms[0] = _Atom(whole, (head, word))
            else:
                yield held
        held = atoms.pop() if word.text[-1] in HYPHENS else None
        yield from atoms
    if held:
        yield held


def _pair_atoms(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the atoms that are the same one on both sides."""
    if ours == theirs:
        yield from enumerate(range(len(ours)))
        return
    left, right = dict(enumerate(ours)), dict(enumerate(theirs))
    for _ in range(_ROUNDS):
        lefts, rights = list(left), list(right)
        is_long = len(right) > _MOST_ATOMS
        matcher = SequenceMatcher(None, list(left.values()), list(right.values()), autojunk=is_long)
        for one, other, size in matcher.get_matching_blocks():
            for pair in zip(lefts[one : one + size], rights[other : other + size], strict=True):
                del left[pair[0]], right[pair[1]]
                yield pair
        if not left or len(left) == len(lefts):
            return


def _place_block(block: Block, read: dict[int, _Matches]) -> Block:
    rows: list[Row] = []
    for row in block.rows:
        placed = row._replace(cells=tuple(_place_cell(cell, read) for cell in row.cells))
        if block.kind != "table" and len(row.cells) == 1:
            rows += _printed_rows(placed)
        else:
            rows.append(placed)
    return block._replace(rows=tuple(rows))


def _place_cell(cell: Cell, read: dict[int, _Matches]) -> Cell:
    parts: list[PlacedWord] = []
    for word in cell:
        parts += _place_word(word, read.get(word.start, []))
    return tuple(parts)


def _place_word(word: PlacedWord, atoms: _Matches) -> Iterator[PlacedWord]:
    """Yield the word with its box, in parts if OCR read it as several words."""
    parts = _word_parts(atoms)
    if not parts:
        yield word
        return
    ends = [part.offset for part in parts[1:]]
    for part, end in zip(parts, [*ends, None], strict=True):
        yield _place_part(word, part, end)


def _word_parts(atoms: _Matches) -> list[_WordPart]:
    """Group a word's atoms. A new line starts a part, as does a new word of an unspaced script."""
    parts: list[_WordPart] = []
    for offset, atom in atoms:
        first = atom.words[0]
        if not parts:
            parts.append(_WordPart(0, [first]))
        elif first is not parts[-1].read[-1]:
            if first.line != parts[-1].read[-1].line or UNSPACED.match(atom.key):
                parts.append(_WordPart(offset, []))
            parts[-1].read.append(first)
        if len(atom.words) > 1:
            # The second half of a hyphenated atom stands on the next line.
            _, tail = _atoms(atom.words[1].text)[0]
            parts.append(_WordPart(offset + len(atom.key) - len(tail), [atom.words[1]]))
    return parts


def _place_part(word: PlacedWord, part: _WordPart, end: int | None) -> PlacedWord:
    text = word.text[part.offset : end]
    last_printed = part.read[-1].text[-1]
    # A word's text is as it was read, so the first half of a broken word keeps its hyphen.
    if end and last_printed in HYPHENS and text[-1:] not in HYPHENS:
        text += last_printed
    rects = [read.rect for read in part.read if read.rect]
    scores = [read.confidence for read in part.read if read.confidence is not None]
    return PlacedWord(
        text,
        start=word.start + part.offset,
        end=word.start + end if end else word.end,
        rect=around(rects) if rects else None,
        confidence=min(scores, default=None),
        line=part.read[0].line,
    )


def _printed_rows(row: Row) -> Iterator[Row]:
    """Cut a line of Markdown where it wrapped on the page, as the rows from boxes alone are."""
    groups = _group_by_printed_line(row.cells[0])
    for index, words in enumerate(groups):
        end = words[-1].end if index + 1 < len(groups) else row.end
        yield Row(words[0].start if index else row.start, end, (tuple(words),))


def _group_by_printed_line(words: Cell) -> list[list[PlacedWord]]:
    """Start a group at each word that is on another line than the last one, and below it."""
    groups: list[list[PlacedWord]] = []
    last_line, last_bottom = 0, math.inf
    for word in words:
        has_wrapped = False
        if word.rect:
            _, top, _, bottom = word.rect
            has_wrapped = (top + bottom) / 2 > last_bottom and word.line != last_line
            last_line, last_bottom = word.line or 0, bottom
        if has_wrapped or not groups:
            groups.append([])
        groups[-1].append(word)
    return groups
