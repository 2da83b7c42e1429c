"""The text in a PPTX shape, with what python-pptx's own text leaves out."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..markdown import link, numeral, struck, superscript
from ..ooxml import link_id

_FORMULA_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
# How DrawingML's schemes of numbering begin. The rest, as in "alphaLcParenR", is punctuation.
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_BULLETS = ("{*}buAutoNum", "{*}buNone", "{*}buChar", "{*}buBlip")


class _RunStyle(NamedTuple):
    is_raised: bool = False
    is_struck: bool = False
    address: str | None = None


def paragraphs_text(body: Any, part: Any, inherited: Sequence[Any] = ()) -> str:
    """Return the paragraphs of a shape or a cell.

    Args:
        body: Its `txBody` element.
        part: The slide or the notes that it is on, which holds the addresses of links.
        inherited: The list styles that apply where it has none of its own, the nearest first.
    """
    styles = [*body.iterfind("{*}lstStyle"), *inherited]
    counts: dict[int, int] = {}  # For each level, how many numbered items its list has so far.
    lines = []
    for paragraph in body.iterfind("{*}p"):
        text = "".join(_runs(paragraph, part))
        if not text.strip():
            continue
        level, bullet = _level_and_bullet(paragraph, styles)
        items_before = counts.get(level, 0)
        # A paragraph ends the lists that are deeper, and its own unless it is numbered too.
        counts = {outer: count for outer, count in counts.items() if outer < level}
        if bullet is not None and bullet.tag.endswith("buAutoNum"):
            counts[level] = items_before + 1
            lines.append(f"{'   ' * level}{_item_number(bullet, items_before)}. {text}")
        elif level:
            lines.append(f"{'  ' * (level - 1)}- {text}")
        else:
            lines.append(text)
    return "\n".join(lines)


def _item_number(bullet: Any, items_before: int) -> str:
    number = int(bullet.get("startAt", 1)) + items_before
    scheme = bullet.get("type", "")[: len("alphaLc")]
    return numeral(number, _NUMERALS.get(scheme, "1"))


def _level_and_bullet(paragraph: Any, list_styles: list[Any]) -> tuple[int, Any]:
    """Return how deep a paragraph is in its list, and the nearest element that sets its marker."""
    properties = paragraph.findall("{*}pPr")
    level = int(properties[0].get("lvl", 0)) if properties else 0
    for style in list_styles:
        properties += style.findall(f"{{*}}lvl{level + 1}pPr")
    for element in properties:
        for bullet in element.iter(*_BULLETS):
            return level, bullet
    return level, None


def address_in(properties: Any, part: Any) -> str | None:
    """Return the address outside the file that a run or a shape links to."""
    for click in properties.iterfind("{*}hlinkClick"):
        target = part.rels.get(link_id(click))
        if target is not None and target.is_external:
            return str(target.target_ref)
    return None


def _runs(paragraph: Any, part: Any) -> Iterator[str]:
    # Text, fields such as the slide's number, line breaks, and equations.
    runs = paragraph.iterchildren("{*}r", "{*}fld", "{*}br", "{*}m")
    for style, alike in groupby(runs, lambda run: _style_of(run, part)):
        text = "".join(map(_run_text, alike))
        if style.is_raised:
            text = superscript(text)
        if style.is_struck:
            text = struck(text)
        yield link(text, style.address)


def _run_text(run: Any) -> str:
    if run.tag.endswith("}br"):
        return "\n"
    if run.tag.endswith("}m"):
        return " ".join(part.text or "" for part in run.iter(_FORMULA_TEXT))
    return str(run.findtext("{*}t", ""))


def _style_of(run: Any, part: Any) -> _RunStyle:
    style = run.find("{*}rPr")
    if style is None:
        return _RunStyle()
    # The Strict format writes "30%" where the usual one has "30000".
    baseline = float(style.get("baseline", "0").rstrip("%"))
    return _RunStyle(
        is_raised=baseline > 0,
        is_struck=style.get("strike", "noStrike") != "noStrike",
        address=address_in(style, part),
    )
