"""Finds many texts in a document at once, as they are but for their spacing.

The document is read in *atoms*: runs of letters, numbers, and single marks. From each atom, a
depth-first search adds atoms for as long as some wanted text starts that way. The wanted texts are
sorted, so that a binary search serves as a prefix tree. The search branches where a text may go on
in the cell below, or after a hyphen at the end of a line.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._layout.wording import UNSPACED
from .._matching import splits_a_word
from .document import Occurrence, SearchText

# A text can begin and end only between two atoms.
_ATOM = re.compile(rf"{UNSPACED.pattern}|\d+(?:[.,']\d+)*|(?:(?!{UNSPACED.pattern})[^\W\d_])+|\S")
_HYPHENATED = re.compile(r"(?<=[^\W\d_])-\n")
_JOINED_DIGITS = re.compile(r"\d[-/:]\d")


class _Prefix(NamedTuple):
    """What has been read so far on one way through the document."""

    key: str
    end: int
    tokens: tuple[int, ...]


def search_key(text: str) -> str:
    """Return a folded text without spacing, except between two digits."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.split()))


def exact_places(document: SearchText, keys: Iterable[str]) -> dict[str, list[Occurrence]]:
    """Return the places of all keys, in one pass over the document."""
    wanted = sorted(set(keys))
    if not wanted:
        return {}
    found: dict[str, list[Occurrence]] = defaultdict(list)
    for first in _ATOM.finditer(document.text):
        if _first_with_prefix(wanted, first[0]) and not _is_inside(document.text, first.start()):
            for key, place in _search_from(first, wanted, document).items():
                found[key].append(place)
    return found


def _search_from(
    first: re.Match[str], wanted: list[str], document: SearchText
) -> dict[str, Occurrence]:
    """Return the wanted keys that start at an atom, each with its place."""
    found = {}
    stack = [_Prefix(first[0], first.end(), (document.token_at(first.start()),))]
    seen = set()
    while stack:
        key, end, tokens = prefix = stack.pop()
        candidate = _first_with_prefix(wanted, key)
        if not candidate or (len(key), end) in seen:
            continue
        seen.add((len(key), end))
        if candidate == key and key not in found and not _is_inside(document.text, end):
            place = Occurrence(first.start(), end, tokens, "exact")
            if not document.spans_cells(place):
                found[key] = place
        stack += _extensions(prefix, wanted, document)
    return found


def _extensions(prefix: _Prefix, wanted: list[str], document: SearchText) -> Iterator[_Prefix]:
    """Yield each way to add one more atom. The last that is yielded is tried first."""
    key, end, tokens = prefix
    text = document.text
    if _HYPHENATED.match(text, end):
        yield from _extensions_without_hyphen(prefix, document)
    if atom := _ATOM.match(text, end):  # The same token goes on.
        yield _Prefix(key + atom[0], atom.end(), tokens)
        return
    if not _has_longer(wanted, key):
        return
    for token in reversed(document.followers(tokens[-1])):
        atom = _ATOM.match(text, document.tokens[token].start)
        if atom and token not in tokens:
            for joined in _joins(key, atom[0], at_a_break=text[end] == "\n"):
                yield _Prefix(joined, atom.end(), (*tokens, token))


def _extensions_without_hyphen(prefix: _Prefix, document: SearchText) -> Iterator[_Prefix]:
    """Yield the ways to go on with a word that the end of a line may have broken."""
    for token in document.followers(prefix.tokens[-1]):
        if atom := _ATOM.match(document.text, document.tokens[token].start):
            yield _Prefix(prefix.key + atom[0], atom.end(), (*prefix.tokens, token))


def _joins(key: str, atom: str, *, at_a_break: bool) -> list[str]:
    """Return the keys that a key and the first atom of the next token can make."""
    space = " " if key[-1].isdecimal() and atom[0].isdecimal() else ""
    joins = [key + space + atom]
    if at_a_break:  # A model joins the lines of an address with commas.
        joins.append(f"{key},{atom}")
    return joins


def _first_with_prefix(wanted: list[str], prefix: str) -> str | None:
    at = bisect_left(wanted, prefix)
    return wanted[at] if at < len(wanted) and wanted[at].startswith(prefix) else None


def _has_longer(wanted: list[str], prefix: str) -> bool:
    at = bisect_left(wanted, prefix + "\0")
    return at < len(wanted) and wanted[at].startswith(prefix)


def _is_inside(text: str, at: int) -> bool:
    """Whether a position is within a word, a code such as 2027-001, or a number such as -5."""
    if at == 0 or text[at - 1].isspace() or text[at].isspace():
        return False
    return _follows_a_sign(text, at) or _splits_a_code(text, at) or splits_a_word(text, at)


def _follows_a_sign(text: str, at: int) -> bool:
    """Whether a position is at the digits of -5 or .5. Dots that lead up to a price are no sign."""
    if text[at - 1] not in "-." or not text[at].isdecimal():
        return False
    return not text[at - 2].isalnum() and text[at - 2 : at] != ".."


def _splits_a_code(text: str, at: int) -> bool:
    """Whether a position is on either side of a mark that joins two digits."""
    if _JOINED_DIGITS.match(text, at - 1):
        return True
    return at > 1 and bool(_JOINED_DIGITS.match(text, at - 2))
