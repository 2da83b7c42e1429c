"""Says whether an amount in a source bears out one in an answer."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from .._grounding.numbers import amount_in, currencies_differ, decimal_marks

_NUMBER = re.compile(r"[.,]?\d[\d.,]*")
_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_SMALL = f"{_UNITS} sixteen seventeen eighteen nineteen".split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"


class Amount(NamedTuple):
    """A number, with what is written around it."""

    text: str
    values: frozenset[Decimal]
    """What its digits and its sign can mean, before the scale."""
    scale: Decimal
    """A million for "million", a hundredth for "%", and else 1."""


def decimal_marks_in(text: str) -> dict[str, str]:
    """Do as `decimal_marks`. Where a text does not show it, "4,210" is taken for thousands."""
    return decimal_marks(text) or {",": "."}


def amount_of(text: str, values: Iterable[Decimal]) -> Amount:
    """Return an amount that `amounts` read, whose values are both with and without the scale."""
    scale = _scale_after(re.split(r"\d", text)[-1].replace(")", ""))
    found = frozenset(values)
    return Amount(text, frozenset(v for v in found if v * scale in found) or found, scale)


def bears_out(theirs: Amount, ours: Amount, around: str) -> bool:
    """Say whether a source's amount is an answer's.

    Args:
        theirs: The source's.
        ours: The answer's. With no minus it stands for either sign, as in "a loss of 120".
        around: The text that may give the unit of a bare number, such as a table's header.
    """
    if currencies_differ(ours.text, theirs.text):
        return False
    scales = {theirs.scale}
    if theirs.scale == 1:
        scales |= _scales_in(around)
    if ours.scale == 1:  # "4.2" may be said of "4.2 million".
        scales.add(Decimal(1))
    # The answer may have copied a decimal comma.
    is_a_copy = _NUMBER.findall(ours.text) == _NUMBER.findall(theirs.text)
    wanted = {value * ours.scale for value in (theirs if is_a_copy else ours).values}
    found = {value * scale for value in theirs.values for scale in scales}
    if "-" in ours.text and max(ours.values) < 0:
        found = {value for value in found if value < 0}
    return bool(set(map(abs, wanted)) & set(map(abs, found)))


def spelled_out(value: int) -> str | None:
    """Return a pattern for a number from 2 to 99 in English words. "One" is too often no number."""
    tens, units = divmod(value, 10)
    if tens >= 2:
        return _TENS[tens - 2] + (f"[ -]{_SMALL[units - 1]}" if units else "")
    return _SMALL[value - 1] if value > 1 else None


def ordinal(value: int) -> list[str]:
    """Return the English word for 1st to 10th, and none for any other."""
    return _ORDINALS.split()[value - 1 : value] if value else []


@lru_cache(maxsize=256)
def _scale_after(words: str) -> Decimal:
    others = [abs(value) for value in amount_in(f"1{words}") if abs(value) != 1]
    return others[0] if others else Decimal(1)


@lru_cache(maxsize=256)
def _scales_in(around: str) -> set[Decimal]:
    words = re.findall(r"thousand|million|billion|trillion|lakh|crore|%|per ?cent", around)
    scales = {_scale_after(f" {word}") for word in words}
    if re.search(r"(?<![\d,.])000s?\b", around):
        scales.add(Decimal(1000))
    return scales
