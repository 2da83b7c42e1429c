"""The Markdown that all readers write, so that one thing looks the same in every type."""

import re
from collections.abc import Iterable, Sequence

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc")),
    *((50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
# Roman numerals end here. A higher number is written in digits, whatever its style.
_HIGHEST_IN_LETTERS = 3999
_PICTURE_FILE = re.compile(r"\.(?:png|jpe?g|gif|bmp|tiff?|svg|webp|[ew]mf)$", re.IGNORECASE)
# Such a link holds data or code, or leads to a place in the same file.
_NO_ADDRESS = ("data:", "javascript:", "#")


def table(rows: Iterable[Sequence[str]]) -> str:
    """Return rows of equal length as a table. The first is its header."""
    lines = []
    for row in rows:
        lines.append(f"| {' | '.join(map(_cell, row))} |")
        if len(lines) == 1:
            lines.append("|" + " --- |" * len(row))
    return "\n".join(lines)


def _cell(text: str) -> str:
    return "<br>".join(text.strip().replace("|", r"\|").splitlines())


def superscript(text: str) -> str:
    """Mark a superscript, so that a footnote's mark is not taken for a digit."""
    return _wrap("<sup>", text, "</sup>")


def struck(text: str) -> str:
    """Mark text that is struck out."""
    return _wrap("~~", text, "~~")


def link(text: str, address: str | None) -> str:
    """Return a text with the address that it leads to, unless it shows that already."""
    if not address or address.lower().startswith(_NO_ADDRESS):
        return text
    if text.strip().rstrip("/") == address.removeprefix("mailto:").rstrip("/"):
        return text
    # In Markdown, a space or a bracket could end the address.
    escaped = re.sub(r"[\s()]", lambda found: f"%{ord(found[0]):02X}", address)
    return _wrap("[", text, f"]({escaped})")


def alt_text(text: str | None) -> str:
    """Return what a picture is said to show. Many programs put its file's name there."""
    words = " ".join((text or "").split())
    return "" if _PICTURE_FILE.search(words) else words


def checkbox(is_checked: bool) -> str:
    """Return a box of a form or a task list, with the space that follows it."""
    return "[x] " if is_checked else "[ ] "


def _wrap(opening: str, text: str, closing: str) -> str:
    """Put marks around a text, inside its outer spaces: Markdown ignores a mark beside a space."""
    words = text.strip()
    if not words:
        return text
    return text.replace(words, f"{opening}{words}{closing}", 1)


def numeral(number: int, style: str) -> str:
    """Return an item's number in one of HTML's styles: `1`, `a`, `A`, `i` or `I`."""
    if style not in ("a", "A", "i", "I") or not 0 < number <= _HIGHEST_IN_LETTERS:
        return str(number)
    letters = _roman(number) if style.lower() == "i" else _alphabetic(number)
    return letters.upper() if style.isupper() else letters


def _roman(number: int) -> str:
    letters = ""
    for value, sign in _ROMAN:
        count, number = divmod(number, value)
        letters += sign * count
    return letters


def _alphabetic(number: int) -> str:
    """Count a, b, ... z, aa, ab and so on."""
    letters = ""
    while number:
        number, place = divmod(number - 1, 26)
        letters = chr(ord("a") + place) + letters
    return letters


def list_item(marker: str, text: str) -> str:
    """Return an item of a list, with its further lines under its first."""
    indent = " " * (len(marker) + 1)
    return f"{marker} " + re.sub(r"\n(?=.)", f"\n{indent}", text)


def section(heading: str, items: Iterable[str]) -> str:
    """Return comments or the like as a list under a heading, or nothing if there are none."""
    listed = "\n".join(f"- {' '.join(item.split())}" for item in items if item.strip())
    return listed and f"## {heading}\n\n{listed}"


def blocks(*texts: str) -> str:
    """Join paragraphs, tables and sections. Empty ones are left out."""
    return "\n\n".join(text for text in texts if text.strip())
