"""The text in a PPTX shape, with what python-pptx's own text leaves out."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ..markdown import link, numeral, struck, superscript
from ..ooxml import link_id

_FORMULA_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_BULLETS = ("{*}buAutoNum", "{*}buNone", "{*}buChar", "{*}buBlip")


class _RunStyle(NamedTuple):
    is_raised: bool
    is_struck: bool
    address: str | None


def text_of(body: Any, part: Any, inherited: Sequence[Any] = ()) -> str:
    """Return the paragraphs of a shape or a cell.

    Args:
        body: Its `txBody` element.
        part: The slide or the notes that it is on, which holds the addresses of links.
        inherited: The list styles that apply where it has none of its own, the nearest first.
    """
    styles = [*body.iterfind("{*}lstStyle"), *inherited]
    counts: dict[int, int] = {}
    lines = []
    for paragraph in body.iterfind("{*}p"):
        text = "".join(_runs(paragraph, part))
        if not text.strip():
            continue
        level, bullet = _level_and_bullet(paragraph, styles)
        before = counts.get(level, 0)
        counts = {outer: count for outer, count in counts.items() if outer < level}
        if bullet is not None and bullet.tag.endswith("buAutoNum"):
            counts[level] = before + 1
            number = int(bullet.get("startAt", 1)) + before
            style = _NUMERALS.get(bullet.get("type", "")[:7], "1")
            lines.append(f"{'   ' * level}{numeral(number, style)}. {text}")
        else:
            lines.append(f"{'  ' * (level - 1)}- {text}" if level else text)
    return "\n".join(lines)


def _level_and_bullet(paragraph: Any, list_styles: list[Any]) -> tuple[int, Any]:
    """Return how deep a paragraph is in its list, and the nearest element that sets its marker."""
    own = paragraph.findall("{*}pPr")
    level = int(own[0].get("lvl", 0)) if own else 0
    shared = [found for style in list_styles for found in style.iterfind(f"{{*}}lvl{level + 1}pPr")]
    return level, next((found for each in own + shared for found in each.iter(*_BULLETS)), None)


def address_in(properties: Any, part: Any) -> str | None:
    """Return the address outside the file that a run or a shape links to."""
    for click in properties.iterfind("{*}hlinkClick"):
        target = part.rels.get(link_id(click))
        if target is not None and target.is_external:
            return str(target.target_ref)
    return None


def _runs(paragraph: Any, part: Any) -> Iterator[str]:
    runs = paragraph.iterchildren("{*}r", "{*}fld", "{*}br", "{*}m")
    for style, alike in groupby(runs, lambda run: _style_of(run, part)):
        text = "".join(map(_words, alike))
        text = superscript(text) if style.is_raised else text
        text = struck(text) if style.is_struck else text
        yield link(text, style.address)


def _words(run: Any) -> str:
    if run.tag.endswith("}br"):
        return "\n"
    if run.tag.endswith("}m"):
        return " ".join(part.text or "" for part in run.iter(_FORMULA_TEXT))
    return str(run.findtext("{*}t", ""))


def _style_of(run: Any, part: Any) -> _RunStyle:
    style = run.find("{*}rPr")
    if style is None:
        return _RunStyle(False, False, None)
    is_raised = float(style.get("baseline", "0").rstrip("%")) > 0
    return _RunStyle(
        is_raised, style.get("strike", "noStrike") != "noStrike", address_in(style, part)
    )
