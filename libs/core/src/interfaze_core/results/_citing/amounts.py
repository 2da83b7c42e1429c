"""Compares an amount in a source with one in an answer, and spells small numbers in English."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from .._grounding.numbers import amount_in, currencies_differ, decimal_marks
from .measures import units_differ

_NUMBER = re.compile(r"[.,]?\d[\d.,]*")
_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_UP_TO_NINETEEN = f"{_ONES} {_TEENS}".split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"


class Amount(NamedTuple):
    """A number, with what is written around it."""

    text: str
    values: frozenset[Decimal]
    """What its digits and its sign can mean, before the scale."""
    scale: Decimal
    """A million for "million", a hundredth for "%", and else 1."""
    units: frozenset[str]
    """What its unit of measure can be, if it has one."""


def decimal_marks_in(text: str) -> dict[str, str]:
    """Return a text's `decimal_marks`. Where it shows none, "4,210" is taken for thousands."""
    return decimal_marks(text) or {",": "."}


def make_amount(text: str, values: Iterable[Decimal], units: frozenset[str]) -> Amount:
    """Return an amount that `numbers.amounts` read. That gives values with and without a scale."""
    after_digits = re.split(r"\d", text)[-1]
    scale = _scale_after(after_digits.replace(")", ""))
    all_values = frozenset(values)
    unscaled = frozenset(value for value in all_values if value * scale in all_values)
    return Amount(text, unscaled or all_values, scale, units)


def is_same_amount(theirs: Amount, ours: Amount, around: str) -> bool:
    """Say whether a source's amount is an answer's.

    Args:
        theirs: The source's.
        ours: The answer's. With no minus it stands for either sign, as in "a loss of 120".
        around: The text that may give the scale of a bare number, such as a table's header.
    """
    if currencies_differ(ours.text, theirs.text) or units_differ(ours.units, theirs.units):
        return False
    # The answer may have copied a decimal comma, so the same digits mean what the source means.
    is_a_copy = _NUMBER.findall(ours.text) == _NUMBER.findall(theirs.text)
    our_values = theirs.values if is_a_copy else ours.values
    wanted = {abs(value * ours.scale) for value in our_values}

    their_values = theirs.values
    if "-" in ours.text and max(ours.values) < 0:
        their_values = frozenset(value for value in their_values if value < 0)
    scales = _possible_scales(theirs, ours, around)
    return any(abs(value * scale) in wanted for value, scale in product(their_values, scales))


def _possible_scales(theirs: Amount, ours: Amount, around: str) -> set[Decimal]:
    """Return each scale at which a source's amount may be read."""
    scales = {theirs.scale}
    if theirs.scale == 1:
        scales |= _scales_in(around)
    if ours.scale == 1:  # An answer may write "4.2" for "4.2 million".
        scales.add(Decimal(1))
    return scales


def spelled_out(value: int) -> str | None:
    """Return a pattern for a number from 2 to 99 in English words. "One" is too often no number."""
    tens, units = divmod(value, 10)
    if tens >= 2:
        return _TENS[tens - 2] + (f"[ -]{_UP_TO_NINETEEN[units - 1]}" if units else "")
    return _UP_TO_NINETEEN[value - 1] if value > 1 else None


def ordinal(value: int) -> list[str]:
    """Return the English word for 1st to 10th, and none for any other."""
    return _ORDINALS.split()[value - 1 : value] if value else []


@lru_cache(maxsize=256)
def _scale_after(words: str) -> Decimal:
    """Return the factor that some words give the number before them, by reading "1 million"."""
    others = [abs(value) for value in amount_in(f"1{words}") if abs(value) != 1]
    return others[0] if others else Decimal(1)


@lru_cache(maxsize=256)
def _scales_in(around: str) -> set[Decimal]:
    """Return the scales that a text names, as "in millions" and "$000s" do."""
    words = re.findall(r"thousand|million|billion|trillion|lakh|crore|%|per ?cent", around)
    scales = {_scale_after(f" {word}") for word in words}
    if re.search(r"(?<![\d,.])000s?\b", around):
        scales.add(Decimal(1000))
    return scales
