"""Reads the numbers and amounts in a folded text, however they are written.

1. Find each run of digits with its separators, and read it with either decimal mark. "1,012" has
   two values, unless the document's other figures show which mark it uses (`decimal_marks`).
2. Skip the digits that are part of a code, a date or a time.
3. Apply the sign, brackets, percent sign or scale around the digits (`affixes`).
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from ..._layout.wording import UNSPACED
from .affixes import CURRENCY, CURRENCY_CODES, with_affixes

# The signs and codes that can mean the same currency.
_CURRENCY_GROUPS = [
    re.compile(names)
    for names in (r"\$|usd|cad|aud", "€|eur", "£|gbp", "¥|jpy|cny", "₹|inr", "chf")
]
_UNITS = "x|g|kg|mg|lbs?|oz|l|ml|cl|m|mm|cm|km|ft|h|hrs?|min|pcs?|ea|[kmgt]b|kwh?|st|nd|rd|th|cr|dr"
# Letters that may touch a number without making it a code, as in "5kg" and "x2".
_SUFFIX = re.compile(rf"(?:{_UNITS}|{CURRENCY_CODES}|k|bn)(?![^\W\d])")
_PREFIX = re.compile(rf"(?:{CURRENCY}|(?<![^\W\d])x)\Z")
_CONTEXT = 8
"""How many characters on each side are enough to see such letters."""

# "1,950.00", "1'950" and ".5".
_DIGITS = re.compile(r"(?:(?<![\w.,)/])\.)?\d+(?:[.,']\d+)*")
# "1 950,00".
_SPACED = re.compile(r"(?<![\d.,'])[1-9]\d{0,2}(?: \d{3}(?!\d))+(?:[.,]\d+)?")
# Groups of three digits, or the Indian "12,34,567". `{0}` stands for the separator.
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{0}\d{{3}})+|(?:{0}\d\d)+{0}\d{{3}})"
# For each decimal mark, a pattern whose groups are the whole part and the fraction.
_NOTATIONS = {
    mark: re.compile(rf"(\d*|{_GROUPED.format(others)})(?:\{mark}(\d+))?")
    for mark, others in ((".", "[,' ]"), (",", "[.' ]"))
}
_BARE_START = re.compile(r"(?<=\d\s)|(?<=[a-z]{4}\s)")
_BARE_END = re.compile(r"\n| \d")
_RANGE = re.compile(r"(?<![\w/:-])([1-9]\d*)-([1-9]\d*)(?![\w/:-])")
_CLEAR_MAJORITY = 4
"""A decimal mark is the document's habit if it has over this many times the other's figures."""


def amounts(text: str, decimal_marks: dict[str, str]) -> Iterator[tuple[int, int, list[Decimal]]]:
    """Yield the start and end of each number in a folded text, and each value that it can have."""
    in_ranges = _starts_in_ranges(text)
    spaced = list(_SPACED.finditer(text))
    fragments = _inseparable_groups(spaced)
    for found in (*spaced, *_DIGITS.finditer(text)):
        start, end = found.span()
        values = _unsigned_values(found[0], decimal_marks)
        if not values or (start, end) in fragments:
            continue
        if _is_bare(text, start, end):
            yield start, end, values
        elif start in in_ranges or _stands_alone(text, start, end):
            yield with_affixes(text, start, end, values)


def amount_in(text: str) -> list[Decimal]:
    """Return the values of a folded text that is one number or amount, and nothing else."""
    for start, end, values in amounts(text, {}):
        if (start, end) == (0, len(text)):
            return values
    return []


def currencies_differ(one: str, other: str) -> bool:
    """Say whether two amounts are plainly in different currencies."""
    ours = {group for group in _CURRENCY_GROUPS if group.search(one)}
    theirs = {group for group in _CURRENCY_GROUPS if group.search(other)}
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def decimal_marks(text: str) -> dict[str, str]:
    """Return the decimal mark to assume for "1,012" and for "1.012", where the text shows it.

    The keys are the separator that such a figure has. `{",": "."}` reads "1,012" as 1012.
    """
    clear, ambiguous = _count_separators(text)
    for mark, other in ((".", ","), (",", ".")):
        if clear[mark] > _CLEAR_MAJORITY * clear[other]:
            assumed = {other: mark}
            # Some tills print 1.00 for a quantity beside 38.000 for a price, which stays open.
            if clear[mark] > ambiguous[mark]:
                assumed[mark] = mark
            return assumed
    return {}


def _count_separators(text: str) -> tuple[Counter[str], Counter[str]]:
    """Count the figures with one reading by their decimal mark, and the others by separator."""
    clear, ambiguous = Counter[str](), Counter[str]()
    for digits in _DIGITS.findall(text):
        if digits.isdigit():
            continue
        marks = [mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(digits)]
        if len(marks) == 1:
            clear[marks[0]] += 1
        elif marks:
            ambiguous[_ambiguous_separator(digits)] += 1
    return clear, ambiguous


def _ambiguous_separator(digits: str) -> str:
    """Return the separator of a figure with two readings. Three digits always follow it."""
    return digits[-4]


def _unsigned_values(digits: str, assumed_marks: dict[str, str]) -> list[Decimal]:
    """Return each value that some digits and separators can have."""
    if digits.isdigit():
        return [Decimal(digits)]
    by_mark = {}
    for mark, notation in _NOTATIONS.items():
        if found := notation.fullmatch(digits):
            whole, fraction = re.sub(r"[^0-9]", "", found[1]), found[2] or "0"
            by_mark[mark] = Decimal(f"0{whole}.{fraction}")
    if len(by_mark) > 1:
        if mark_to_assume := assumed_marks.get(_ambiguous_separator(digits)):
            return [by_mark[mark_to_assume]]
        if digits.endswith(",000"):  # Hardly anyone writes 38 as 38,000.
            return [by_mark["."]]
    return list(by_mark.values())


def _starts_in_ranges(text: str) -> set[int]:
    """Return where the numbers of each range start. "3-5" rises, so it is taken for no code."""
    starts: set[int] = set()
    for found in _RANGE.finditer(text):
        if Decimal(found[1]) < Decimal(found[2]):
            starts.update((found.start(1), found.start(2)))
    return starts


def _inseparable_groups(spaced: list[re.Match[str]]) -> set[tuple[int, int]]:
    """Return the spans of the digit groups that cannot be numbers of their own.

    "1 399,00" may be two columns. "1 050" cannot, since no number starts with a zero.
    """
    spans = set()
    for number in spaced:
        for group in re.finditer(r"\S+(?= 0)|(?<= )0\S+", number[0]):
            spans.add((number.start() + group.start(), number.start() + group.end()))
    return spans


def _is_bare(text: str, start: int, end: int) -> bool:
    """Whether it plainly has no affix. This is the fast path for most numbers in a table."""
    return bool(_BARE_START.match(text, start) and _BARE_END.match(text, end))


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether it is a number of its own, and no part of a code, a date or a time."""
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    # A figure with cents is an amount whatever it touches, unless it is part of a time.
    if re.search(r"[.,]\d\d$", text[start:end]):
        return not _is_joined_to_digits(before, after, by=":")
    if _is_joined_to_digits(before, after, by="-/:"):
        return False
    if after and unicodedata.category(after[0]) == "No":  # As in 1½ and 10².
        return False
    if _is_spaced_letter(before[-1:]) and not _PREFIX.search(before):
        return False
    return not _is_spaced_letter(after[:1]) or bool(_SUFFIX.match(after))


def _is_joined_to_digits(before: str, after: str, *, by: str) -> bool:
    return bool(re.search(rf"\d[{by}]\Z", before) or re.match(rf"[{by}]\d", after))


def _is_spaced_letter(character: str) -> bool:
    """Whether it is a letter of a script that puts a space between a word and a number."""
    if not character or not unicodedata.category(character).startswith("L"):
        return False
    is_hangul = "가" <= character <= "힣"
    return not is_hangul and not UNSPACED.match(character)
