"""The measures, as the package's docstring defines them."""

import copy
import random
import re
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from interfaze_core.results import ground

from .documents import Document, Rect, Word, level_with, ocr_result

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SAMPLED = 20
_TOTAL = re.compile(r"(?i)tota|amount|amt|\bdue\b")
_ANOTHER_TOTAL = re.compile(
    r"(?i)sub\W*tota|qty|quantity|\bitem|excl|saving|\bdisc|total\W*(?:gst|tax)|(?:gst|tax)\W*am"
)


class Spot(NamedTuple):
    verified: bool
    page: int | None
    rect: Rect


class Outcome(NamedTuple):
    measure: str
    passed: bool
    path: str
    value: Any


Aligner = Callable[[Any, list[Word]], dict[str, Spot]]


def with_ground(data: Any, words: list[Word]) -> dict[str, Spot]:
    return {
        path: Spot(found.verified, found.match.page, found.match.box.rect)
        for path, found in ground(data, [ocr_result(words)]).items()
        if found.match and found.match.box
    }


def with_langextract(data: Any, words: list[Word]) -> dict[str, Spot]:
    from langextract.core.data import AlignmentStatus, Extraction
    from langextract.resolver import Resolver

    ends = list(accumulate(len(word.text) + 1 for word in words))
    wanted = [Extraction(path, str(holder[key])) for path, holder, key in _leaves(data)]
    spots = {}
    for found in Resolver().align(wanted, " ".join(word.text for word in words), 0, 0):
        if found.char_interval and found.char_interval.start_pos is not None:
            word = words[bisect_right(ends, found.char_interval.start_pos)]
            is_exact = found.alignment_status == AlignmentStatus.MATCH_EXACT
            spots[found.extraction_class] = Spot(is_exact, word.page, word.rect)
    return spots


class Printed:
    """Where values are printed, by rules that owe nothing to an aligner."""

    def __init__(self, words: list[Word]) -> None:
        self._numbers, self._words = defaultdict(list), defaultdict(list)
        self._lines = defaultdict(list)
        for word in words:
            self._lines[word.page, word.line].append(word)
            for number in re.findall(r"\d+(?:[.,]\d+)*", word.text):
                for digits in {_digits(number), _digits(re.sub(r"([.,]\d*?)0+$", r"\1", number))}:
                    self._numbers[digits].append(word)
            for part in re.findall(r"\w+", word.text.lower()):
                self._words[part].append(word)

    def has(self, value: Any) -> bool:
        if not isinstance(value, str):
            return bool(self.places(value))
        parts = re.findall(r"\w+", value.lower())
        return bool(parts) and all(part in self._words for part in parts)

    def places(self, value: Any) -> list[Word]:
        if not isinstance(value, str):
            return self._numbers.get(_digits(str(value).removesuffix(".0")), [])
        parts = re.findall(r"\w+", value.lower().partition("\n")[0])
        starts = self._words.get(parts[0], []) if parts else []
        return [word for word in starts if f" {' '.join(parts)} " in self._line_of(word)]

    def _line_of(self, word: Word) -> str:
        text = " ".join(other.text for other in self._lines[word.page, word.line])
        return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def sample_of(document: Document) -> Document:
    """Return a report with only some of its values, evenly spaced, and any other as it is."""
    if document.kind != "report":
        return document
    values = [(path, holder[key]) for path, holder, key in _leaves(document.data) if key == "value"]
    kept = values[:: len(values) // _SAMPLED or 1][:_SAMPLED]
    return document._replace(data={re.sub(r"\W", " ", path): value for path, value in kept})


def measure(document: Document, align: Aligner) -> Iterator[Outcome]:
    printed = Printed(document.words)
    true = {
        path: holder[key]
        for path, holder, key in _leaves(document.data)
        if document.kind != "report" or key == "value" or "[" not in path
        if document.kind == "receipt" or _is_date(holder[key]) or printed.has(holder[key])
    }
    spots = align(document.data, document.words)
    for path, value in true.items():
        yield Outcome("found", path in spots, path, value)
        yield Outcome("verified", path in spots and spots[path].verified, path, value)
    yield from _changed(document, align, true, printed)
    if document.kind != "report":
        yield from _placed(document, spots, true, printed)
        yield from _swapped(document, align, true)


def _changed(
    document: Document, align: Aligner, true: dict[str, Any], printed: Printed
) -> Iterator[Outcome]:
    for seed in range(3):
        chance = random.Random(f"{document.name} {seed}")
        data, changed = copy.deepcopy(document.data), {}
        for path, holder, key in _leaves(data):
            if path in true and re.fullmatch(r"-?\d[\d.:-]*", str(holder[key])):
                changed[path] = holder[key] = _another(holder[key], chance)
        spots = align(data, document.words)
        for path, value in changed.items():
            passed = not (path in spots and spots[path].verified)
            yield Outcome("changed to any", passed, path, value)
            if not (value in true.values() if _is_date(value) else printed.has(value)):
                yield Outcome("changed", passed, path, value)


def _another(value: Any, chance: random.Random) -> Any:
    text = str(value)
    if _is_date(value):
        return text[:8] + chance.choice([f"{d:02}" for d in range(1, 29) if d != int(text[8:])])
    at = chance.choice([at for at, character in enumerate(text) if character.isdigit()])
    digit = chance.choice([digit for digit in "0123456789" if digit != text[at]])
    return type(value)(text[:at] + digit + text[at + 1 :])


def _placed(
    document: Document, spots: dict[str, Spot], true: dict[str, Any], printed: Printed
) -> Iterator[Outcome]:
    names = {
        path[: path.rindex("]") + 1]: places[0]
        for path, value in true.items()
        if "]" in path and path.endswith((".name", ".athlete"))
        if len(places := printed.places(value)) == 1
    }
    for path, value in true.items():
        places, spot = printed.places(value), spots.get(path)
        if len({(word.page, word.line) for word in places}) < 2:
            continue
        if name := next((word for item, word in names.items() if path.startswith(item)), None):
            _, top, _, bottom = name.rect
            below = [w.rect[1] for w in names.values() if w.page == name.page and w.rect[1] > top]
            end = min([top + 3 * (bottom - top), *below])
            passed = spot and spot.page == name.page and top <= _middle(spot.rect) < end
            yield Outcome("placed", bool(passed), path, value)
        elif path in ("total", "amount") and any(_is_a_total(word, document) for word in places):
            yield Outcome("placed", bool(spot and _is_a_total(spot, document)), path, value)


def _swapped(document: Document, align: Aligner, true: dict[str, Any]) -> Iterator[Outcome]:
    columns = defaultdict(list)
    for path in true:
        if "]." in path and not path.endswith("]"):
            columns[re.sub(r"\[\d+\](?!.*\[)", "[]", path)].append(path)
    for paths in columns.values():
        for pair in pairwise(paths):
            if true[pair[0]] == true[pair[1]]:
                continue
            data = copy.deepcopy(document.data)
            swapped = dict(zip(pair, (true[pair[1]], true[pair[0]]), strict=True))
            for path, holder, key in _leaves(data):
                holder[key] = swapped.get(path, holder[key])
            spots = align(data, document.words)
            for path, value in swapped.items():
                yield Outcome("swapped", not (path in spots and spots[path].verified), path, value)


def cpu_seconds(pages: int) -> float:
    chance, words, rows = random.Random(0), [], []
    payees = ("Corner Bakery", "City Transit", "North Water", "Green Grocer", "Book Barn")
    for index in range(30 * pages):
        page, line = divmod(index, 30)
        payee = f"{chance.choice(payees)} {chance.randrange(100)}"
        amount = chance.choice((4.5, 12.0, chance.randrange(100, 500_000) / 100))
        rows.append({"description": payee, "amount": amount})
        for at, text in enumerate(f"{line % 28 + 1:02}/03/2027 {payee} {amount:,.2f}".split()):
            rect = (100 * at, 30 * line, 100 * at + 90, 30 * line + 20)
            words.append(Word(text, page + 1, line, rect))
    result, started = ocr_result(words), time.process_time()
    evidence = ground({"rows": rows}, [result])
    seconds = time.process_time() - started
    assert all(found.verified for found in evidence.values())
    return seconds


def _leaves(data: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Yield the path of each text and number, with what holds it and its key there."""
    for key, value in list(data.items() if isinstance(data, dict) else enumerate(data)):
        below = f"{path}.{key}".lstrip(".") if isinstance(data, dict) else f"{path}[{key}]"
        if isinstance(value, dict | list):
            yield from _leaves(value, below)
        elif value not in (None, "") and not isinstance(value, bool):
            yield below, data, key


def _is_date(value: Any) -> bool:
    return bool(_DATE.fullmatch(str(value)))


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _middle(rect: Rect) -> float:
    return (rect[1] + rect[3]) / 2


def _is_a_total(one: Word | Spot, document: Document) -> bool:
    line = level_with(one.page, one.rect, document.words)
    return bool(_TOTAL.search(line)) and not _ANOTHER_TOTAL.search(line)
