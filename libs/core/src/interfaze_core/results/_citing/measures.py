"""Reads the unit of measure after a number, so that "5 mg" is not taken for "5 g".

Units are compared, and never converted. A number with no unit that is listed here fits any unit.
"""

import re

from ..._layout.wording import YEAR

# The spellings of each unit, folded. An abbreviation such as "m" may stand for several.
_SPELLINGS = {
    "microgram": "mcg|ug|\u03bcg|microgram(?:me)?s?",
    "milligram": "mgs?|milligram(?:me)?s?",
    "gram": "g|gram(?:me)?s?",
    "kilogram": "kgs?|kilos?|kilogram(?:me)?s?",
    "ton": "tons?|tonnes?",
    "ounce": "oz|ounces?",
    "pound": "lbs?|pounds?",
    "millilitre": "ml|millilit(?:re|er)s?",
    "litre": "l|lit(?:re|er)s?",
    "gallon": "gal|gallons?",
    "millimetre": "mm|millimet(?:re|er)s?",
    "centimetre": "cm|centimet(?:re|er)s?",
    "metre": "m|met(?:re|er)s?",
    "kilometre": "kms?|kilomet(?:re|er)s?",
    "inch": "inch(?:es)?",
    "foot": "ft|foot|feet",
    "mile": "m|mi|miles?",
    "second": "secs?|seconds",  # A "second" after a year is more often an ordinal.
    "minute": "m|mins?|minutes?",
    "hour": "h|hrs?|hours?",
    "day": "days?",
    "week": "wks?|weeks?",
    "month": "m|months?",
    "year": "yrs?|years?",
    "kilobyte": "kb|kilobytes?",
    "megabyte": "mb|megabytes?",
    "gigabyte": "gb|gigabytes?",
    "terabyte": "tb|terabytes?",
    "celsius": "° ?c|degrees? celsius",
    "fahrenheit": "° ?f|degrees? fahrenheit",
    "million": "mm?",  # No unit, but it keeps "$5mm" and "$5m" the same.
}
_UNIT = re.compile(rf"[ -]?({'|'.join(_SPELLINGS.values())})\b")
_LONGEST_UNIT_AFTER_A_YEAR = 2
"""In letters. "2000 mg" has a unit, but "in 2019 hours worked fell" has only a noun."""


def units_at(text: str, position: int) -> frozenset[str]:
    """Return each unit that the word at a position of a folded text can mean."""
    found = _UNIT.match(text, position)
    if not found:
        return frozenset()
    follows_a_year = YEAR.fullmatch(text, max(0, position - len("2019")), position)
    if follows_a_year and len(found[1]) > _LONGEST_UNIT_AFTER_A_YEAR:
        return frozenset()
    return frozenset(unit for unit, forms in _SPELLINGS.items() if re.fullmatch(forms, found[1]))


def units_of_amount(text: str, start: int, end: int) -> frozenset[str]:
    """Return the units after an amount's last digit. Its span may hold one, as "5m" does."""
    suffix = re.split(r"\d", text[start:end])[-1]
    return units_at(text, end - len(suffix))


def units_differ(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Say whether two numbers are plainly in different units."""
    return bool(ours and theirs) and ours.isdisjoint(theirs)
