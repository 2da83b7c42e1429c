"""Finds a currency or a scale, which a document states in its own way, and once for many rows."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from .document import Occurrence, SearchText
from .roles import words_of_name

_DOLLAR_PREFIXES = {"usd": "us", "cad": "ca?", "aud": "au?", "nzd": "nz", "sgd": "sg?", "hkd": "hk"}
# For each currency code, a pattern for its signs and names.
_SIGNS = {
    **{code: rf"(?:{prefix})?\$|dollars?" for code, prefix in _DOLLAR_PREFIXES.items()},
    **{"eur": "€|euros?", "gbp": "£|sterling", "jpy": "¥|円|yen", "cny": "¥|元|rmb|yuan"},
    **{"inr": r"₹|rs\.?|rupees?", "krw": "₩|원", "brl": r"r\$", "mxn": r"(?:mx)?\$|pesos?"},
    **{"myr": "rm|ringgit", "idr": r"rp\.?|rupiah", "chf": r"s?fr\.", "pln": "zł", "czk": "kč"},
    **{"thb": "฿|baht", "vnd": "₫", "php": "₱", "try": "₺", "rub": "₽", "ils": "₪", "uah": "₴"},
    **{"ngn": "₦", "sek": r"kr\.?", "nok": r"kr\.?", "dkk": r"kr\.?"},
}
_CODES_THAT_ARE_WORDS = ("try", "php", "rub")
_NAMES = {
    code: re.compile(signs if code in _CODES_THAT_ARE_WORDS else f"{code}|{signs}")
    for code, signs in _SIGNS.items()
}
_ANY_NAME = "|".join(dict.fromkeys(pattern.pattern for pattern in _NAMES.values()))
_CURRENCY = re.compile(rf"(?<![a-z])(?:{_ANY_NAME})(?![a-z])")

_SCALE_FIELD = re.compile(r"\b(?:scale|scaling|multiplier|magnitude|denomination)\b|\bunit$")
_SCALES = {
    10**3: re.compile(r"thousand|(?<![\d,.'])'?000'?s\b|[$€£(] ?'?000\b|\btsd\b"),
    10**5: re.compile(r"\blakh"),
    10**6: re.compile(r"million|\bmio\b|\bmn\b|[$€£] ?mm?\b"),
    10**7: re.compile(r"\bcrore"),
    10**9: re.compile(r"billion|milliard|\bmrd\b|\bbn\b"),
}
# In "$4.2 million" the word is that one figure's, and heads no table.
_AFTER_A_FIGURE = re.compile(r"\d ?\Z")


def is_a_scale(name: str, value: Any) -> bool:
    """Say whether a field holds the factor that its figure is printed without."""
    is_a_factor = isinstance(value, int | float) and (value == 1 or value in _SCALES)
    return is_a_factor and bool(_SCALE_FIELD.search(words_of_name(name.rpartition(".")[2])))


def is_a_currency(value: Any) -> bool:
    """Say whether a value is the code of a currency whose signs are known."""
    return isinstance(value, str) and value.strip().lower() in _SIGNS


class Units:
    """The currencies and scales that a document names."""

    def __init__(self, document: SearchText) -> None:
        self._document = document

    def currency(self, code: str, row: int | None) -> Occurrence | None:
        """Return a currency's sign, if it is in the nearest row that names any currency."""
        rows = self._currency_rows
        if row is not None:
            at = bisect_left(rows, row)
            rows = sorted(rows[max(0, at - 1) : at + 1], key=lambda near: abs(near - row))[:1]
        code = code.strip().lower()
        for at in rows:
            for place in self._currencies[at]:
                if self._means_currency(code, place):
                    return place
        return None

    def scale(self, factor: float, row: int | None) -> Occurrence | None:
        """Return the word for a scale: in a row, or in the last heading above it that names one."""
        by_row, headings = self._scales
        rows = list(by_row) if row is None else [row, *_heading_for(row, headings)]
        for at in rows:
            if factor in by_row.get(at, ()):
                return by_row[at][factor]
        return None

    def _means_currency(self, code: str, place: Occurrence) -> bool:
        """Whether a sign means a currency. On a page that has "CAD", a "$" means only that."""
        sign = self._document.text_at(place)
        on_page = self._codes_by_page[self._page_of(place)]
        sharing = {other for other in on_page if _NAMES[other].fullmatch(sign)}
        return code in sharing if sharing else bool(_NAMES[code].fullmatch(sign))

    def _page_of(self, place: Occurrence) -> int:
        return self._document.tokens[place.tokens[0]].page

    def _find(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, Occurrence]]:
        for found in pattern.finditer(self._document.text):
            place = self._document.place(*found.span(), "equivalent")
            yield self._document.row_of(place), place

    @cached_property
    def _currencies(self) -> dict[int, list[Occurrence]]:
        rows: dict[int, list[Occurrence]] = {}
        for row, place in self._find(_CURRENCY):
            rows.setdefault(row, []).append(place)
        return rows

    @cached_property
    def _currency_rows(self) -> list[int]:
        return list(self._currencies)

    @cached_property
    def _codes_by_page(self) -> dict[int, set[str]]:
        """The codes, such as `cad`, that stand on each page."""
        pages = defaultdict(set)
        for places in self._currencies.values():
            for place in places:
                name = self._document.text_at(place)
                if name in _SIGNS:
                    pages[self._page_of(place)].add(name)
        return pages

    @cached_property
    def _scales(self) -> tuple[dict[int, dict[float, Occurrence]], list[int]]:
        """The scales that each row names, and the rows that name one for what follows."""
        words: dict[int, dict[float, Occurrence]] = {}
        headings = set()
        for factor, pattern in _SCALES.items():
            for row, place in self._find(pattern):
                words.setdefault(row, {}).setdefault(factor, place)
                if not _AFTER_A_FIGURE.search(self._document.text, place.start - 2, place.start):
                    headings.add(row)
        return words, sorted(headings)


def _heading_for(row: int, headings: list[int]) -> list[int]:
    """Return the last heading up to a row, or else the first one below it, if there is any."""
    index = max(0, bisect_right(headings, row) - 1)
    return headings[index : index + 1]
