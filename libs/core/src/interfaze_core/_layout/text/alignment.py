"""Gives the words of a text the boxes that stand beside it, by aligning the two spellings.

Both are cut into atoms: runs of letters and digits, and single characters of scripts that have no
spaces. Marks differ too often between Markdown and OCR to go by.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from ..lines import OcrLine, OcrWord
from ..model import Block, Cell, PageModel, PlacedWord, Row, around
from ..wording import HYPHENS, UNSPACED

_ATOM = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_])+")
_ROUNDS = 4
"""One round keeps the order of both sides. What stands elsewhere is left for the next."""
_MOST_ATOMS = 3000
"""Past this, `difflib` leaves the commonest out of its index, or it would take quadratic time."""


class _Atom(NamedTuple):
    key: str
    words: tuple[OcrWord, ...]
    """Two, if it was hyphenated at a line's end."""


class _WordPart(NamedTuple):
    """What stands on one line of a word of the text, with the words that OCR read there."""

    offset: int
    read: list[OcrWord]


def with_boxes(page: PageModel, lines: Sequence[OcrLine]) -> PageModel:
    """Return the page with a box for each word that the lines have. The others get none."""
    if not lines:
        return page
    read = _aligned(page.words(), [word for line in lines for word in line.words])
    blocks = tuple(_placed_block(block, read) for block in page.blocks)
    return replace(page, blocks=blocks, lines=tuple(line.printed for line in lines))


def _aligned(
    words: Iterable[PlacedWord], ocr_words: list[OcrWord]
) -> dict[int, list[tuple[int, _Atom]]]:
    """Return for each word, by its start, OCR's atoms and their offsets in it."""
    atoms = [(word, span, key) for word in words for span, key in _atoms(word.text)]
    keys = [key for _, _, key in atoms]
    boxed = list(_boxed_atoms(ocr_words, set(keys)))
    read: dict[int, list[tuple[int, _Atom]]] = {}
    for ours, theirs in sorted(_pairs(keys, [atom.key for atom in boxed])):
        word, (offset, _), _ = atoms[ours]
        read.setdefault(word.start, []).append((offset, boxed[theirs]))
    return read


def _atoms(text: str) -> list[tuple[tuple[int, int], str]]:
    """A word of marks alone, such as "$", is its own atom."""
    found = [(atom.span(), atom[0].casefold()) for atom in _ATOM.finditer(text)]
    return found or [((0, len(text)), text)]


def _boxed_atoms(words: list[OcrWord], known: set[str]) -> Iterator[_Atom]:
    held: _Atom | None = None
    for word in words:
        atoms = [_Atom(key, (word,)) for _, key in _atoms(word.text)]
        if held and held.words[0].line != word.line and held.key + atoms[0].key in known:
            atoms[0] = _Atom(held.key + atoms[0].key, (held.words[0], word))
        elif held:
            yield held
        held = atoms.pop() if word.text[-1] in HYPHENS else None
        yield from atoms
    if held:
        yield held


def _pairs(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of the atoms that are the same one on both sides."""
    if ours == theirs:
        yield from enumerate(range(len(ours)))
        return
    left, right = dict(enumerate(ours)), dict(enumerate(theirs))
    for _ in range(_ROUNDS):
        lefts, rights = list(left), list(right)
        is_long = len(right) > _MOST_ATOMS
        matcher = SequenceMatcher(None, list(left.values()), list(right.values()), is_long)
        for one, other, size in matcher.get_matching_blocks():
            for pair in zip(lefts[one : one + size], rights[other : other + size], strict=True):
                del left[pair[0]], right[pair[1]]
                yield pair
        if not left or len(left) == len(lefts):
            return


def _placed_block(block: Block, read: dict[int, list[tuple[int, _Atom]]]) -> Block:
    rows: list[Row] = []
    for row in block.rows:
        cells = tuple(
            tuple(part for word in cell for part in _placed(word, read.get(word.start, [])))
            for cell in row.cells
        )
        placed = row._replace(cells=cells)
        rows += _printed_rows(placed) if block.kind != "table" and len(cells) == 1 else [placed]
    return block._replace(rows=tuple(rows))


def _placed(word: PlacedWord, atoms: list[tuple[int, _Atom]]) -> Iterator[PlacedWord]:
    """Yield the word with its box, in parts if OCR read it as several words."""
    parts = _parts(atoms)
    if not parts:
        yield word
        return
    ends = [part.offset for part in parts[1:]]
    for part, end in zip(parts, [*ends, None], strict=True):
        yield _placed_part(word, part, end)


def _parts(atoms: list[tuple[int, _Atom]]) -> list[_WordPart]:
    parts: list[_WordPart] = []
    for offset, atom in atoms:
        first = atom.words[0]
        if not parts:
            parts.append(_WordPart(0, [first]))
        elif first is not (last := parts[-1].read[-1]):
            if first.line != last.line or UNSPACED.match(atom.key):
                parts.append(_WordPart(offset, []))
            parts[-1].read.append(first)
        if len(atom.words) > 1:
            _, tail = _atoms(atom.words[1].text)[0]
            parts.append(_WordPart(offset + len(atom.key) - len(tail), [atom.words[1]]))
    return parts


def _placed_part(word: PlacedWord, part: _WordPart, end: int | None) -> PlacedWord:
    text = word.text[part.offset : end]
    last_printed = part.read[-1].text[-1]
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
    level: tuple[float, float] | None = None
    count = 0

    def printed_row(word: PlacedWord) -> int:
        nonlocal level, count
        if word.rect:
            _, top, _, bottom = word.rect
            count += bool(level and (top + bottom) / 2 > level[1] and word.line != level[0])
            level = word.line or 0, bottom
        return count

    groups: list[Cell] = [tuple(words) for _, words in groupby(row.cells[0], printed_row)]
    for index, words in enumerate(groups):
        end = words[-1].end if index + 1 < len(groups) else row.end
        yield Row(words[0].start if index else row.start, end, (words,))
