"""Finds texts in a document: many at once as they are, or one as OCR may have misread it."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..._layout.wording import UNSPACED
from .._matching import splits_a_word, unaccented
from .document import Occurrence, SearchText

# A text can begin and end only between these.
_ATOM = re.compile(rf"{UNSPACED.pattern}|\d+(?:[.,']\d+)*|(?:(?!{UNSPACED.pattern})[^\W\d_])+|\S")
_HYPHENATED = re.compile(r"(?<=[^\W\d_])-\n")
_GOES_ON = re.compile(r"\d[-/:]\d")
_LOOKALIKES = str.maketrans("oli|sbz", "0111582")
_LEAST_SIMILAR = 80
_LEAST_SIMILAR_STRETCH = 70
"""Lower, since the best stretch may still have a word too many at either end."""
_GRAM = 4
_GRAMS_TRIED, _ROWS_TRIED = 12, 3
_LETTERS_OF_A_LONG_TEXT = 20
_CHARACTERS_IN_A_ROW = 30
_MOST_ROWS = 50
"""A group of letters in more rows than this does not show where to look."""


def search_key(text: str) -> str:
    """Return a folded text without spacing, except between two digits."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.split()))


def exact_places(document: SearchText, keys: Iterable[str]) -> dict[str, list[Occurrence]]:
    """Return the places of all keys, in one pass over the document."""
    wanted = sorted(set(keys))
    found: dict[str, list[Occurrence]] = defaultdict(list)
    for first in _ATOM.finditer(document.text) if wanted else ():
        if _begins_one(wanted, first[0]) and not _is_inside(document.text, first.start()):
            for key, place in _keys_from(first, wanted, document).items():
                found[key].append(place)
    return found


def _keys_from(
    first: re.Match[str], wanted: list[str], document: SearchText
) -> dict[str, Occurrence]:
    """Return the keys that start with an atom: a depth-first search of the ways to read on."""
    found = {}
    paths: list[tuple[str, int, tuple[int, ...]]]
    paths = [(first[0], first.end(), (document.token_at(first.start()),))]
    seen = set()
    while paths:
        key, end, tokens = paths.pop()
        if (len(key), end) in seen or not (candidate := _begins_one(wanted, key)):
            continue
        seen.add((len(key), end))
        if candidate == key and key not in found and not _is_inside(document.text, end):
            place = Occurrence(first.start(), end, tokens, "exact")
            if not document.spans_cells(place):
                found[key] = place
        paths += _longer_paths(key, end, tokens, wanted, document)
    return found


def _longer_paths(
    key: str, end: int, tokens: tuple[int, ...], wanted: list[str], document: SearchText
) -> Iterator[tuple[str, int, tuple[int, ...]]]:
    """Yield each way to add one more atom to a key."""
    text = document.text
    if _HYPHENATED.match(text, end):
        yield from _after_a_hyphen(document, key, tokens)
    if atom := _ATOM.match(text, end):
        yield key + atom[0], atom.end(), tokens
        return
    if not _has_longer(wanted, key):
        return
    for token in reversed(document.followers(tokens[-1])):
        atom = _ATOM.match(text, document.tokens[token].start)
        if atom and token not in tokens:
            for joined in _joins(key, atom[0], at_a_break=text[end] == "\n"):
                yield joined, atom.end(), (*tokens, token)


def _after_a_hyphen(
    document: SearchText, key: str, tokens: tuple[int, ...]
) -> Iterator[tuple[str, int, tuple[int, ...]]]:
    """Yield the ways on for a word that a line's end may have broken, without its hyphen."""
    for token in document.followers(tokens[-1]):
        if atom := _ATOM.match(document.text, document.tokens[token].start):
            yield key + atom[0], atom.end(), (*tokens, token)


def _joins(key: str, atom: str, *, at_a_break: bool) -> list[str]:
    """A model joins an address's lines with commas, so there a comma counts as spacing."""
    space = " " if key[-1].isdecimal() and atom[0].isdecimal() else ""
    return [key + space + atom, *([f"{key},{atom}"] if at_a_break else [])]


def _begins_one(wanted: list[str], prefix: str) -> str | None:
    at = bisect_left(wanted, prefix)
    return wanted[at] if at < len(wanted) and wanted[at].startswith(prefix) else None


def _has_longer(wanted: list[str], prefix: str) -> bool:
    at = bisect_left(wanted, prefix + "\0")
    return at < len(wanted) and wanted[at].startswith(prefix)


def _is_inside(text: str, at: int) -> bool:
    """Whether a position is within a word, a code such as 2027-001, -5 or .5."""
    if at == 0 or text[at - 1].isspace() or text[at].isspace():
        return False
    is_signed = text[at - 1] in "-." and text[at].isdecimal() and not text[at - 2].isalnum()
    is_signed = is_signed and text[at - 2 : at] != ".."
    joined = _GOES_ON.match(text, at - 1) or (at > 1 and _GOES_ON.match(text, at - 2))
    return is_signed or bool(joined) or splits_a_word(text, at)


class Misreadings:
    """Looks for texts that differ as OCR does."""

    def __init__(self, document: SearchText) -> None:
        self._document = document

    def anywhere(self, text: str) -> list[Occurrence]:
        """Return the best places of a folded text, among the rows that share its rarest letters."""
        shared = (self._rows_with.get(gram, ()) for gram in _grams(_skeleton(text)))
        rarest = sorted(filter(None, shared), key=len)[:_GRAMS_TRIED]
        votes = Counter(row for rows in rarest for row in rows[:_MOST_ROWS])
        return self.near(text, [row for row, _ in votes.most_common(_ROWS_TRIED)])

    def near(self, text: str, rows: Iterable[int]) -> list[Occurrence]:
        """Return the best places of a folded text that touch some rows."""
        from rapidfuzz import fuzz

        wanted = _skeleton(text)
        if len(wanted) < _GRAM:
            return []
        scored = {}
        for tokens in self._stretches(rows, len(wanted)):
            for run in self._runs_like(wanted, tokens):
                score = fuzz.ratio(wanted, "".join(self._skeletons[token] for token in run))
                if score == 100 or (score >= _LEAST_SIMILAR and self._may_differ(text, run)):
                    scored[tuple(run)] = score
        top, tokens_of = max(scored.values(), default=0), self._document.tokens
        return [
            Occurrence(tokens_of[run[0]].start, tokens_of[run[-1]].end, run, "approximate")
            for run, score in scored.items()
            if score == top
        ]

    def _runs_like(self, wanted: str, tokens: Sequence[int]) -> list[Sequence[int]]:
        """Return the run of tokens most like a skeleton, with and without the words at its ends."""
        from rapidfuzz import fuzz

        owners = [at for at, token in enumerate(tokens) for _ in self._skeletons[token]]
        around = "".join(self._skeletons[token] for token in tokens)
        best = fuzz.partial_ratio_alignment(wanted, around, score_cutoff=_LEAST_SIMILAR_STRETCH)
        if not best or best.dest_end <= best.dest_start:
            return []
        touched = tokens[owners[best.dest_start] : owners[best.dest_end - 1] + 1]
        runs = (touched, touched[1:], touched[:-1], touched[1:-1])
        return [run for run in runs if run and self._skeletons[run[0]] and self._skeletons[run[-1]]]

    def _may_differ(self, text: str, run: Sequence[int]) -> bool:
        """Another digit makes another code or a neighbouring item, unless the text is long."""
        ours, theirs = (re.sub(r"\D", "", t) for t in (text, self._document.words(run)))
        return ours == theirs or not ours or sum(map(str.isalpha, text)) >= _LETTERS_OF_A_LONG_TEXT

    def _stretches(self, rows: Iterable[int], length: int) -> Iterator[Sequence[int]]:
        """Yield the tokens around each row: as many as the text needs, and as many rows."""
        all_rows, skeletons = self._document.rows, self._skeletons
        for row in filter(all_rows.__getitem__, rows):
            first, last = min(all_rows[row]), max(all_rows[row])
            before = after = length
            while first and before > 0:
                first -= 1
                before -= len(skeletons[first])
            while last + 1 < len(skeletons) and after > 0:
                last += 1
                after -= len(skeletons[last])
            yield range(first, last + 1)
            reach = 1 + length // _CHARACTERS_IN_A_ROW
            yield [n for near in all_rows[max(0, row - reach) : row + reach + 1] for n in near]

    @cached_property
    def _skeletons(self) -> list[str]:
        return [_skeleton(self._document.text[t.start : t.end]) for t in self._document.tokens]

    @cached_property
    def _rows_with(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, tokens in enumerate(self._document.rows):
            for gram in _grams("".join(self._skeletons[token] for token in tokens)):
                rows[gram].append(row)
        return rows


def _skeleton(text: str) -> str:
    """Return a text without what OCR most often gets wrong."""
    return re.sub(r"[\W_]", "", unaccented(text).translate(_LOOKALIKES)).replace("rn", "m")


def _grams(text: str) -> list[str]:
    return list(dict.fromkeys(text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)))
