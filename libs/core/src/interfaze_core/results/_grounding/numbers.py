"""Reads the numbers and amounts in a text, however they are written."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from ..._layout.wording import UNSPACED

_SIGNS = "$£¥¢\u0e3f\u20a0-\u20c0"
_CODES = (
    "aed|aud|brl|cad|chf|cny|czk|dkk|eur|gbp|hkd|huf|idr|inr|jpy|krw|mxn|myr|nok|nzd|php|pln|rmb|"
    "rub|sar|sek|sgd|thb|try|usd|vnd|zar|ars|bdt|clp|cop|egp|ils|kes|ngn|pkr|ron|twd|uah|"
    "đ|fr|ft|kr|ksh|kč|lei|rm|rp|rs|tl|zł"
)
_MONIES = [
    re.compile(names)
    for names in (r"\$|usd|cad|aud", "€|eur", "£|gbp", "¥|jpy|cny", "₹|inr", "chf")
]
CURRENCY = rf"(?:[a-z]{{0,2}}[{_SIGNS}]|(?<![^\W\d])(?:{_CODES})(?![^\W\d])\.?)"
_UNITS = "x|g|kg|mg|lbs?|oz|l|ml|cl|m|mm|cm|km|ft|h|hrs?|min|pcs?|ea|[kmgt]b|kwh?|st|nd|rd|th|cr|dr"
_SCALES = {
    **{"thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9, "trillion": 12},
    **{"k": 3, "m": 6, "bn": 9, "万": 4, "億": 8, "亿": 8},
}

_DIGITS = re.compile(r"(?:(?<![\w.,)/])\.)?\d+(?:[.,']\d+)*")
_SPACED = re.compile(r"(?<![\d.,'])[1-9]\d{0,2}(?: \d{3}(?!\d))+(?:[.,]\d+)?")
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{0}\d{{3}})+|(?:{0}\d\d)+{0}\d{{3}})"
_NOTATIONS = {
    mark: re.compile(rf"(\d*|{_GROUPED.format(others)})(?:\{mark}(\d+))?")
    for mark, others in ((".", "[,' ]"), (",", "[.' ]"))
}
_BEFORE = re.compile(
    rf"(?P<open>\( ?)?(?P<minus>(?<![\w-])- ?)?(?P<currency>{CURRENCY} ?)?"
    rf"(?P<inner>\( ?|(?(currency)|(?<![\w-]))- ?|\+)?\Z"
)
_AFTER = re.compile(
    rf"(?P<percent> ?(?:%|percent\b|per cent\b))?"
    rf"(?P<scale>(?! [km]\b) ?(?:{'|'.join(_SCALES)})(?![a-z]))?"
    rf"(?P<currency> ?{CURRENCY})?(?P<minus>-(?![\w-]))?"
    r"(?P<close> ?\)(?P<outer_percent> ?%)?)?(?P<side> ?[cd]r\b)?"
)
_UNIT = re.compile(rf"(?:{_UNITS}|{_CODES}|k|bn)(?![^\W\d])")
_BARE_START = re.compile(r"(?<=\d\s)|(?<=[a-z]{4}\s)")
_BARE_END = re.compile(r"\n| \d")
_RANGE = re.compile(r"(?<![\w/:-])([1-9]\d*)-([1-9]\d*)(?![\w/:-])")
_PROSE = re.compile(rf"[.,;]| (?!{CURRENCY})[^\W\d]{{2}}")
_NEXT_AMOUNT = re.compile(r" ?[-(]?\d")
_LONGEST_MARKS = len("( - usd ( ")
_POSITIVE, _NEGATIVE, _EITHER_SIGN = (1,), (-1,), (1, -1)
# So many times as many figures with one decimal mark as with the other show the document's habit.
_CLEAR_MAJORITY = 4
_SPELLED_OUT = re.compile(r"(?:dollars|euros|pounds)\s\Z")


def amounts(text: str, decimal_marks: dict[str, str]) -> Iterator[tuple[int, int, list[Decimal]]]:
    """Yield the start and end of each number in a folded text, and each value that it can have."""
    ranges = {found.start(n) for found in _RANGE.finditer(text) for n in (1, 2) if _rises(found)}
    spaced = list(_SPACED.finditer(text))
    # "1 399,00" may be two columns, but "1 050" is not.
    groups = {
        (found.start() + group.start(), found.start() + group.end())
        for found in spaced
        for group in re.finditer(r"\S+(?= 0)|(?<= )0\S+", found[0])
    }
    for found in (*spaced, *_DIGITS.finditer(text)):
        start, end = found.span()
        values = _unsigned(found[0], decimal_marks)
        if not values or (start, end) in groups:
            continue
        if _is_bare(text, start, end):
            yield start, end, values
        elif start in ranges or _stands_alone(text, start, end):
            yield _signed(text, start, end, values)


def amount_in(text: str) -> list[Decimal]:
    """Return the values of a folded text that is one number or amount, and nothing else."""
    for start, end, values in amounts(text, {}):
        if (start, end) == (0, len(text)):
            return values
    return []


def currencies_differ(one: str, other: str) -> bool:
    """Say whether two amounts are plainly in different currencies."""
    ours, theirs = ({m for m in _MONIES if m.search(text)} for text in (one, other))
    return bool(ours and theirs and not ours & theirs)


def decimal_marks(text: str) -> dict[str, str]:
    """Return the decimal mark to assume for "1,012" and for "1.012", where the text shows it."""
    clear, unclear = Counter[str](), Counter[str]()
    for digits in _DIGITS.findall(text):
        if not digits.isdigit():
            marks = [mark for mark, notation in _NOTATIONS.items() if notation.fullmatch(digits)]
            if len(marks) == 1:
                clear[marks[0]] += 1
            elif marks:
                unclear[digits[-4]] += 1
    for mark, other in (".,", ",."):
        if clear[mark] > _CLEAR_MAJORITY * clear[other]:
            # Some tills print 1.00 for a quantity beside 38.000 for a price.
            return {other: mark} | ({mark: mark} if clear[mark] > unclear[mark] else {})
    return {}


def _unsigned(digits: str, assumed: dict[str, str]) -> list[Decimal]:
    if digits.isdigit():
        return [Decimal(digits)]
    values = {
        mark: Decimal(f"0{re.sub(r'[^0-9]', '', found[1])}.{found[2] or 0}")
        for mark, notation in _NOTATIONS.items()
        if (found := notation.fullmatch(digits))
    }
    if len(values) > 1 and digits[-4] in assumed:
        return [values[assumed[digits[-4]]]]
    # Hardly anyone writes 38 as 38,000.
    return [values["."]] if len(values) > 1 and digits.endswith(",000") else list(values.values())


def _rises(found: re.Match[str]) -> bool:
    return Decimal(found[1]) < Decimal(found[2])


def _is_bare(text: str, start: int, end: int) -> bool:
    """Whether plainly nothing around it has a bearing, as for most numbers in a table."""
    return bool(_BARE_START.match(text, start) and _BARE_END.match(text, end))


def _stands_alone(text: str, start: int, end: int) -> bool:
    """Whether it is a number of its own, and no part of a code, a date or a time."""
    before, after = text[max(0, start - 8) : start], text[end : end + 8]
    has_cents = bool(re.search(r"[.,]\d\d$", text[start:end]))
    joints = ":" if has_cents else "-/:"
    if re.search(rf"\d[{joints}]\Z", before) or re.match(rf"[{joints}]\d", after):
        return False
    if has_cents:
        return True
    if after and unicodedata.category(after[0]) == "No":  # As in 1½ and 10².
        return False
    if _is_letter(before[-1:]) and not re.search(rf"(?:{CURRENCY}|(?<![^\W\d])x)\Z", before):
        return False
    return not _is_letter(after[:1]) or bool(_UNIT.match(after))


def _is_letter(character: str) -> bool:
    is_letter = bool(character) and unicodedata.category(character)[0] == "L"
    return is_letter and not UNSPACED.match(character) and not "가" <= character <= "힣"


def _signed(
    text: str, start: int, end: int, values: list[Decimal]
) -> tuple[int, int, list[Decimal]]:
    """Return a number's span with the marks around it, and the values that those give it."""
    before = _BEFORE.search(text, max(0, start - _LONGEST_MARKS), start)
    after = _AFTER.match(text, end)
    assert before  # Every part of both patterns is optional.
    assert after
    signs = _signs(text, before, after)
    signed = [
        value.copy_negate() if sign < 0 else value
        for value in _scaled(values, text, before, after)
        for sign in signs
    ]
    return _start_of_marks(before, after), _end_of_marks(text, before, after), signed


def _is_bracketed(before: re.Match[str], after: re.Match[str]) -> bool:
    is_opened = before["open"] or "(" in (before["inner"] or "")
    return bool(is_opened and after["close"])


def _signs(text: str, before: re.Match[str], after: re.Match[str]) -> tuple[int, ...]:
    inner = before["inner"] or ""
    minus = before["minus"] or (inner if "-" in inner else "")
    if minus == "-" or after["minus"]:
        return _NEGATIVE
    # A dash that stands apart may be a bullet, and "CR" is a minus only from one party's side.
    if minus or after["side"]:
        return _EITHER_SIGN
    if _is_bracketed(before, after):
        return _EITHER_SIGN if _may_be_an_aside(text, before, after) else _NEGATIVE
    return _POSITIVE


def _scaled(
    values: list[Decimal], text: str, before: re.Match[str], after: re.Match[str]
) -> list[Decimal]:
    """Return the values as they are printed, and also as a percent sign or "million" makes them."""
    follows_brackets = _is_bracketed(before, after) and after["outer_percent"]
    leads = text[before.end() - 1 : before.end()] == "%"  # As in Turkish.
    if after["percent"] or follows_brackets or leads:
        values = [*values, *(value.scaleb(-2) for value in values)]
    if after["scale"]:
        values = [*values, *(value.scaleb(_SCALES[after["scale"].strip()]) for value in values)]
    return values


def _start_of_marks(before: re.Match[str], after: re.Match[str]) -> int:
    marks = ["minus", "currency"]
    if _is_bracketed(before, after):
        marks += ["open", "inner"]
    elif "(" not in (before["inner"] or ""):
        marks.append("inner")
    return min((before.start(mark) for mark in marks if before[mark]), default=before.end())


def _end_of_marks(text: str, before: re.Match[str], after: re.Match[str]) -> int:
    marks = ["percent", "scale", "minus"]
    if _is_bracketed(before, after):
        marks.append("close")
    # Between two amounts, a currency is that of the second.
    if after["currency"] and (
        after["minus"] or not _NEXT_AMOUNT.match(text, after.end("currency"))
    ):
        marks.append("currency")
    return max((after.end(mark) for mark in marks if after[mark]), default=after.start())


def _may_be_an_aside(text: str, before: re.Match[str], after: re.Match[str]) -> bool:
    """Whether brackets may be no sign, as in "thirty (30) days", "VAT (21%)" and "(2024)"."""
    digits, start = text[before.end() : after.start()], before.start()
    if not before["open"]:
        return False
    if after["percent"] or re.fullmatch(r"(19|20)\d\d", digits):
        return True
    if _SPELLED_OUT.search(text, max(0, start - 8), start):
        return True
    is_a_figure = re.search(r"[.,]\d\d?$", digits) and not (before["currency"] or after["currency"])
    return not is_a_figure and bool(_PROSE.match(text, after.end()))
