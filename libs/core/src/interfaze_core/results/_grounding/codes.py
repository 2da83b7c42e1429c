"""Reads the phone numbers and IBANs in a text, however they are grouped."""

import re
from collections.abc import Iterator

from .._matching import IBAN

_PHONE = re.compile(r"(?<![\w+])(?<!\d[.,])\(?\+? ?\(?\d(?:[ ()./-]{0,3}\d){6,}(?!\w|[.,]\d)")
_IBAN_AND_MORE = re.compile(r"(?<![a-z0-9])(?=([a-z]{2} ?\d\d(?:[\s.-]?[a-z0-9]){8,40}))")
_LONGEST_PHONE = 15


def phones(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the start and end of each phone number in a folded text, and the keys it answers to."""
    for found in _PHONE.finditer(text):
        groups = list(re.finditer(r"\S+", found[0]))
        spans = [(0, len(groups))]
        if sum(map(str.isdigit, found[0])) > _LONGEST_PHONE:  # Several, side by side.
            firsts = range(len(groups))
            spans += [(a, b) for a in firsts for b in range(a + 1, min(a + 6, len(groups)) + 1)]
        for first, last in spans:
            start, end = groups[first].start(), groups[last - 1].end()
            if digits := _digits(found[0][start:end]):
                keys = [digits, *(f"abroad {national}" for national in _national(digits))]
                yield found.start() + start, found.start() + end, keys


def phone_keys(text: str) -> list[str]:
    """Return the keys to look for, if a folded text is a phone number or another run of digits."""
    digits = _digits(text) if _PHONE.fullmatch(text) else None
    if not digits:
        return []
    if digits.startswith("+"):
        return [digits, digits[1:], *_national(digits)]
    # Bare digits may be any number, which must not match the end of a phone number.
    is_phone = digits.startswith("0") or not text.isdigit()
    return [digits, f"+{digits}", *([f"abroad {digits}"] if is_phone else [])]


def ibans(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """Yield the start and end of each stretch of a folded text that can be an IBAN, and its key."""
    for found in _IBAN_AND_MORE.finditer(text):
        for group in re.finditer(r"[a-z0-9]+", found[1]):
            end = found.start() + group.end()
            key = iban_key(found[1][: group.end()])
            if key and (_adds_up(key) or not re.match(r"\w|[ .-]\d", text[end : end + 2])):
                yield found.start(), end, [key]


def iban_key(text: str) -> str | None:
    """Return a folded text without its grouping, if it has the form of an IBAN."""
    key = re.sub(r"[\s.-]", "", text)
    return key if IBAN.fullmatch(key) else None


def _adds_up(iban: str) -> bool:
    return int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97 == 1


def _digits(text: str) -> str | None:
    digits = re.sub(r"[^\d+]", "", text.replace("(0)", "") if "+" in text else text)
    if text.count(".") == 1 or len(digits) < 7:  # One full stop makes it an amount.
        return None
    return re.sub(r"^00(?=[1-9]\d{8})", "+", digits)


def _national(digits: str) -> list[str]:
    """Return how an international number may be written at home."""
    if not digits.startswith("+"):
        return []
    # Only 1 and 7 are country codes of one digit.
    rests = [digits[2:]] if digits[1] in "17" else [digits[3:], digits[4:]]
    return [trunk + rest for rest in rests if len(rest) > 7 for trunk in ("", "0")]
