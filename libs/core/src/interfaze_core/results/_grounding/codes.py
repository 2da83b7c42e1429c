"""Reads the phone numbers and IBANs in a folded text, however they are grouped.

Each is reduced to *keys*. A value and a printed number are the same if they share a key.
"""

import re
from collections.abc import Iterator

from .._matching import IBAN

# Seven or more digits, with brackets, spaces, dots, slashes or hyphens between them.
_PHONE = re.compile(r"(?<![\w+])(?<!\d[.,])\(?\+? ?\(?\d(?:[ ()./-]{0,3}\d){6,}(?!\w|[.,]\d)")
# An IBAN's start and whatever follows it, since its spaces do not show where it ends.
_IBAN_AND_MORE = re.compile(r"(?<![a-z0-9])(?=([a-z]{2} ?\d\d(?:[\s.-]?[a-z0-9]){8,40}))")
_SHORTEST_PHONE = 7
_LONGEST_PHONE = 15
"""In digits, the limit of E.164. A longer run is several numbers side by side."""
_MOST_GROUPS = 6
"""The most groups of digits that one number of such a run is taken to have."""
_SHORTEST_NATIONAL_NUMBER = 8
"""Fewer digits without their country code could match by chance."""


def phones(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the start and end of each phone number in a folded text, and its keys."""
    for found in _PHONE.finditer(text):
        for start, end in _possible_numbers(found[0]):
            if digits := _phone_digits(found[0][start:end]):
                keys = [digits, *map(_abroad_key, _national_forms(digits))]
                yield found.start() + start, found.start() + end, keys


def phone_keys(text: str) -> list[str]:
    """Return the keys to look for, if a folded text is a phone number or another run of digits."""
    digits = _phone_digits(text) if _PHONE.fullmatch(text) else None
    if not digits:
        return []
    if digits.startswith("+"):
        return [digits, digits.removeprefix("+"), *_national_forms(digits)]
    keys = [digits, f"+{digits}"]
    # Bare digits may be any number, which must not match the end of a phone number.
    if digits.startswith("0") or not text.isdigit():
        keys.append(_abroad_key(digits))
    return keys


def ibans(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the start and end of each stretch of a folded text that can be an IBAN, and its key."""
    for found in _IBAN_AND_MORE.finditer(text):
        for group in re.finditer(r"[a-z0-9]+", found[1]):
            end = found.start() + group.end()
            key = iban_key(found[1][: group.end()])
            if not key:
                continue
            # One with a wrong checksum counts only where the text shows that it ends.
            if _has_valid_checksum(key) or not re.match(r"\w|[ .-]\d", text[end : end + 2]):
                yield found.start(), end, [key]


def iban_key(text: str) -> str | None:
    """Return a folded text without its grouping, if it has the form of an IBAN."""
    key = re.sub(r"[\s.-]", "", text)
    return key if IBAN.fullmatch(key) else None


def _has_valid_checksum(iban: str) -> bool:
    """The mod-97 check of ISO 13616, in which the letters count from 10 to 35."""
    rearranged = iban[4:] + iban[:4]
    digits = "".join(str(int(character, 36)) for character in rearranged)
    return int(digits) % 97 == 1


def _possible_numbers(run: str) -> Iterator[tuple[int, int]]:
    """Yield the span of a run of digits, and if it is too long, of each few of its groups."""
    groups = list(re.finditer(r"\S+", run))
    yield groups[0].start(), groups[-1].end()
    if sum(map(str.isdigit, run)) <= _LONGEST_PHONE:
        return
    for index, first in enumerate(groups):
        for last in groups[index : index + _MOST_GROUPS]:
            yield first.start(), last.end()


def _phone_digits(text: str) -> str | None:
    """Return a phone number's digits, after a plus if it is international."""
    if text.count(".") == 1:  # One full stop makes it an amount.
        return None
    if "+" in text:  # The zero of "+44 (0)20" is dialled only at home.
        text = text.replace("(0)", "")
    digits = re.sub(r"[^\d+]", "", text)
    if len(digits) < _SHORTEST_PHONE:
        return None
    return re.sub(r"^00(?=[1-9]\d{8})", "+", digits)


def _national_forms(digits: str) -> list[str]:
    """Return how an international number may be written at home."""
    if not digits.startswith("+"):
        return []
    # Only 1 and 7 are country codes of one digit. The others have two or three.
    code_lengths = (1,) if digits[1] in "17" else (2, 3)
    forms = []
    for length in code_lengths:
        national = digits[1 + length :]
        if len(national) >= _SHORTEST_NATIONAL_NUMBER:
            forms += [national, f"0{national}"]
    return forms


def _abroad_key(national: str) -> str:
    """Return the key under which a national number is found printed with a country code."""
    return f"abroad {national}"
