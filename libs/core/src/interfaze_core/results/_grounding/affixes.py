"""Reads what is written around a number: its sign, brackets, currency, percent sign and scale.

Where an affix may or may not change the value, the number gets both values.
"""

import re
from decimal import Decimal

_CURRENCY_SIGNS = "$£¥¢\u0e3f\u20a0-\u20c0"
CURRENCY_CODES = (
    "aed|aud|brl|cad|chf|cny|czk|dkk|eur|gbp|hkd|huf|idr|inr|jpy|krw|mxn|myr|nok|nzd|php|pln|rmb|"
    "rub|sar|sek|sgd|thb|try|usd|vnd|zar|ars|bdt|clp|cop|egp|ils|kes|ngn|pkr|ron|twd|uah|"
    "đ|fr|ft|kr|ksh|kč|lei|rm|rp|rs|tl|zł"
)
CURRENCY = rf"(?:[a-z]{{0,2}}[{_CURRENCY_SIGNS}]|(?<![^\W\d])(?:{CURRENCY_CODES})(?![^\W\d])\.?)"
"""A pattern for a currency's sign, such as "$" or "us$", or for its code."""
_POWERS_OF_TEN = {
    **{"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12},
    **{"k": 3, "m": 6, "bn": 9, "万": 4, "億": 8, "亿": 8},
}

_BEFORE = re.compile(
    r"(?P<open>\( ?)?"
    r"(?P<minus>(?<![\w-])- ?)?"
    rf"(?P<currency>{CURRENCY} ?)?"
    # A bracket or a sign between the currency and the digits, as in "$(120)" and "$-120".
    r"(?P<inner>\( ?|(?(currency)|(?<![\w-]))- ?|\+)?\Z"
)
_AFTER = re.compile(
    r"(?P<percent> ?(?:%|percent\b|per cent\b))?"
    # "5m" may be five million, but "5 m" is a length.
    rf"(?P<scale>(?! [km]\b) ?(?:{'|'.join(_POWERS_OF_TEN)})(?![a-z]))?"
    rf"(?P<currency> ?{CURRENCY})?"
    r"(?P<minus>-(?![\w-]))?"
    r"(?P<close> ?\)(?P<outer_percent> ?%)?)?"
    r"(?P<credit_or_debit> ?[cd]r\b)?"
)
_LONGEST_PREFIX = len("( - usd ( ")
_NEXT_AMOUNT = re.compile(r" ?[-(]?\d")
# What follows brackets in a sentence, and what comes before them in "ten dollars ($10)".
_PROSE = re.compile(rf"[.,;]| (?!{CURRENCY})[^\W\d]{{2}}")
_SPELLED_OUT = re.compile(r"(?:dollars|euros|pounds)\s\Z")

_POSITIVE, _NEGATIVE, _EITHER_SIGN = (1,), (-1,), (1, -1)


def with_affixes(
    text: str, start: int, end: int, values: list[Decimal]
) -> tuple[int, int, list[Decimal]]:
    """Return a number's span including its affixes, and the values that those give it."""
    affixes = _Affixes(text, start, end)
    signs = affixes.signs()
    signed = [
        value.copy_negate() if sign < 0 else value
        for value in affixes.scale(values)
        for sign in signs
    ]
    return affixes.start(), affixes.end(), signed


class _Affixes:
    """The marks on both sides of one number's digits."""

    def __init__(self, text: str, start: int, end: int) -> None:
        before = _BEFORE.search(text, max(0, start - _LONGEST_PREFIX), start)
        after = _AFTER.match(text, end)
        assert before  # Every part of both patterns is optional.
        assert after
        self._text, self._before, self._after = text, before, after
        self._inner = before["inner"] or ""
        is_opened = before["open"] or "(" in self._inner
        self._is_bracketed = bool(is_opened and after["close"])

    def signs(self) -> tuple[int, ...]:
        """Return each sign that the number can have."""
        minus = self._before["minus"] or (self._inner if "-" in self._inner else "")
        if minus == "-" or self._after["minus"]:
            return _NEGATIVE
        # A dash that stands apart may be a bullet, and "CR" is a minus only from one party's side.
        if minus or self._after["credit_or_debit"]:
            return _EITHER_SIGN
        if self._is_bracketed:
            return _EITHER_SIGN if self._may_be_an_aside() else _NEGATIVE
        return _POSITIVE

    def scale(self, values: list[Decimal]) -> list[Decimal]:
        """Return the values as printed, and also as a percent sign or "million" makes them."""
        if self._is_a_percentage():
            values = [*values, *(value.scaleb(-2) for value in values)]
        if word := self._after["scale"]:
            power = _POWERS_OF_TEN[word.strip()]
            values = [*values, *(value.scaleb(power) for value in values)]
        return values

    def start(self) -> int:
        """Return where the first affix starts. A bracket counts only if it is closed."""
        before = self._before
        groups = ["minus", "currency"]
        if self._is_bracketed:
            groups += ["open", "inner"]
        elif "(" not in self._inner:
            groups.append("inner")
        return min((before.start(name) for name in groups if before[name]), default=before.end())

    def end(self) -> int:
        """Return where the last affix ends."""
        after = self._after
        groups = ["percent", "scale", "minus"]
        if self._is_bracketed:
            groups.append("close")
        if after["currency"] and not self._is_currency_of_the_next():
            groups.append("currency")
        return max((after.end(name) for name in groups if after[name]), default=after.start())

    def _is_currency_of_the_next(self) -> bool:
        """Whether the currency after it is between two amounts, where it goes with the second."""
        if self._after["minus"]:
            return False
        return bool(_NEXT_AMOUNT.match(self._text, self._after.end("currency")))

    def _is_a_percentage(self) -> bool:
        if self._after["percent"] or (self._is_bracketed and self._after["outer_percent"]):
            return True
        return self._text.endswith("%", 0, self._before.end())  # Turkish writes "%15".

    def _may_be_an_aside(self) -> bool:
        """Whether brackets may be no sign, as in "thirty (30) days", "VAT (21%)" and "(2024)"."""
        text, before, after = self._text, self._before, self._after
        if not before["open"]:
            return False
        digits = text[before.end() : after.start()]
        if after["percent"] or re.fullmatch(r"(19|20)\d\d", digits):
            return True
        if _SPELLED_OUT.search(text, max(0, before.start() - len("dollars ")), before.start()):
            return True
        # Decimals with no currency, as in "(12.50)", are a figure of the accounts.
        has_currency = before["currency"] or after["currency"]
        if re.search(r"[.,]\d\d?$", digits) and not has_currency:
            return False
        return bool(_PROSE.match(text, after.end()))
