"""Tells a heading, and its level, by its size, its weight and its wording."""

import re

from ..wording import BULLET, LIST_MARK, SECTION_NUMBER, is_figure, word_count
from .rows import Runs, text_in

LARGER = 1.2
"""Text this many times as high as other text is a larger size. OCR's heights vary by less."""
_TITLE_SIZE = 1.5
"""Only a document's or a chapter's title is this many times as high as the body's text."""
# Anything longer is a paragraph, however it is set.
_MOST_LINES = 3
_MOST_WORDS = 16
_MOST_WORDS_IN_A_PLAIN_TITLE = 8
"""The limit is lower where neither size nor weight shows a heading."""
_FEWEST_CHARACTERS = 3
_LONGEST_MINOR_WORD = 3
"""In letters. A title leaves words such as "of" and "and" in lower case."""
# The levels of headings.
_TITLE, _SECTION, _IN_CAPITALS, _LOWEST = 1, 2, 3, 4
_NAMED_SECTION = re.compile(
    r"(?i)(?:part|item|article|section|chapter|note|appendix) [\dIVXA-D]+\b"
)


def heading_level(rows: list[Runs], size: float, *, is_bold: bool, leads_prose: bool) -> int:
    """Return the level of some rows as a heading, or 0 if they are none.

    Args:
        rows: Those of one block.
        size: The height of their text, against that of the page's body.
        is_bold: Whether they are bold, and the text around them is not.
        leads_prose: Whether the next block is running text.
    """
    text = " ".join(map(text_in, rows))
    depth = _section_depth(rows[0][0].words[0].text, text)
    is_numbered = depth is not None
    if not _has_shape_of_heading(rows, is_numbered) or not _is_worded_as_heading(text):
        return 0
    # A full stop ends a sentence, unless it ends a heading like a bold "2. Rent."
    if text.endswith(".") and not (is_bold and is_numbered):
        return 0
    if size >= _TITLE_SIZE:
        return _TITLE
    if size >= LARGER:
        return _section_level(depth or 0)
    if is_bold or _stands_out_unstyled(rows, text, is_numbered, leads_prose):
        return _body_sized_level(text, depth)
    return 0


def is_title(text: str) -> bool:
    """Say whether a few words have a section's number, or capitals as a title does."""
    words = text.split()
    if len(words) > _MOST_WORDS_IN_A_PLAIN_TITLE or text[-1] in ".,;:" or is_figure(words[-1]):
        return False
    if SECTION_NUMBER.fullmatch(words[0]) and not LIST_MARK.fullmatch(words[0]):
        return len(words) > 1 and words[1][0].isupper()
    return _is_title_case(words)


def _is_title_case(words: list[str]) -> bool:
    major = [word for word in words if len(word) > _LONGEST_MINOR_WORD]
    return bool(major) and all(word[0].isupper() for word in major)


def _section_depth(first_word: str, text: str) -> int | None:
    """Return 0 for "2." or "Part II", 1 for "2.1", and `None` for a text with no number."""
    if SECTION_NUMBER.fullmatch(first_word) or _NAMED_SECTION.match(text):
        return first_word.rstrip(".").count(".")
    return None


def _has_shape_of_heading(rows: list[Runs], is_numbered: bool) -> bool:
    """Whether there are few rows, with no wide gap but the one after a section's number."""
    most_runs = 2 if is_numbered else 1
    return len(rows) <= _MOST_LINES and all(len(row) <= most_runs for row in rows)


def _is_worded_as_heading(text: str) -> bool:
    if len(text) < _FEWEST_CHARACTERS or word_count(text) > _MOST_WORDS:
        return False
    if is_figure(text) or BULLET.match(text):
        return False
    starts_midway = text[0].islower() or text[0] in "(["
    ends_midway = text[-1] in ",;"
    return not (starts_midway or ends_midway)


def _stands_out_unstyled(rows: list[Runs], text: str, is_numbered: bool, leads_prose: bool) -> bool:
    """Whether capitals show a heading. OCR does not say what is bold."""
    if len(rows) > 1:
        return False
    if is_numbered and text.isupper():
        return True
    return leads_prose and is_title(text)


def _section_level(depth: int) -> int:
    return min(_SECTION + depth, _LOWEST)


def _body_sized_level(text: str, depth: int | None) -> int:
    if depth is not None:
        return _section_level(depth)
    return _IN_CAPITALS if text.isupper() else _LOWEST
