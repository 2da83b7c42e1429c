"""The review page. All text is escaped here, and the page's script holds none of it."""

import base64
import hashlib
import html
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

from ..._json import well_formed
from ..._layout import from_document
from ..._layout.stored import entries_in
from ...results import Evidence, Match
from ...results._grounding import trace
from .._passages import Passage
from .original import Original, Picture
from .values import as_text

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STATUSES = {"not_found": "not found"}
# Lists of this many fields are laid out only once they come into view.
_FIELDS_IN_A_GROUP = 50


def review_page(
    source: str,
    evidence: Mapping[str, Evidence],
    doubts: Mapping[str, str],
    error: Exception | None,
    original: Original,
) -> str:
    """Return the page for an extraction."""
    sheets = _Sheets(source, original, original.spans or _spans(evidence, original))
    buttons = {p: _field(p, item, doubts.get(p), sheets) for p, item in evidence.items()}
    doubtful = [button for path, button in buttons.items() if path in doubts]
    others = [button for path, button in buttons.items() if path not in doubts]
    general = [
        f"{path}: {why}" if path else why for path, why in doubts.items() if path not in evidence
    ]
    notices = "".join(f"<p class=notice>{_text(x)}</p>" for x in filter(None, [error, *general]))
    verified = sum(item.verified for item in evidence.values())
    verdict = "Failed" if error else "Needs review" if doubts else "No doubts"
    script, style = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("review.js", "review.css")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review of {_text(source)}</title><style>{style}</style></head><body>
<header><h1>{_text(source)}</h1>
<span class="verdict {"bad" if error or doubts else "good"}">{verdict}</span>
<span class=quiet>{verified:,} of {len(evidence):,} fields verified</span></header>
<nav aria-label="Fields"><input type=search
placeholder="Filter. Arrow keys move through the fields."
aria-label="Filter the fields"><div id=fields>{notices}
{_listed("To review", doubtful)}{_listed("Other fields" if doubtful else "Fields", others)}
</div></nav>
<main tabindex=0 aria-label="Document"><p id=said role=status></p>{"".join(sheets.shown())}</main>
<script>{script}</script></body></html>"""


def _spans(evidence: Mapping[str, Evidence], original: Original) -> dict[str, tuple[int, int, int]]:
    """Look for the matches of an extraction from version 0.2, which did not keep their places."""
    texts = {path: item.match.text for path, item in evidence.items() if item.match}
    if not texts:
        return {}
    pages = [from_document(passage.text, passage.metadata) for passage in original.passages]
    found = trace(list(texts.values()), pages).spans()
    return {path: found[f"[{n}]"] for n, path in enumerate(texts) if f"[{n}]" in found}


def _text(value: object) -> str:
    # In ASCII, so that the page can be written in any encoding.
    escaped = html.escape(well_formed(str(value)).replace("\0", ""))
    return escaped.encode("ascii", "xmlcharrefreplace").decode()


def _listed(heading: str, buttons: list[str]) -> str:
    groups = (
        buttons[n : n + _FIELDS_IN_A_GROUP] for n in range(0, len(buttons), _FIELDS_IN_A_GROUP)
    )
    body = "".join(f"<div class=group>{''.join(group)}</div>" for group in groups)
    return f"<h2>{heading} ({len(buttons):,})</h2>{body}" if buttons else ""


def _field(path: str, item: Evidence, doubt: str | None, sheets: "_Sheets") -> str:
    tone = "bad" if doubt else "good" if item.verified else "plain"
    place = sheets.place(path, item.match) if item.match else {}
    data = "".join(f' data-{name}="{_text(value)}"' for name, value in place.items())
    status = _STATUSES.get(item.status, item.status)
    where = _where(item.match) if item.match else ""
    read = f" It reads “{item.match.text}”." if item.match and status == "approximate" else ""
    return (
        f'<button class="field {tone}" tabindex=-1{data}><span class=path>{_text(path)}</span> '
        f"<span class=status>{status}{where}</span> "
        f"<span class=value dir=auto>{_text(as_text(item.value) or '—')}</span>"
        f"{f' <span class=why>{_text(doubt + read)}</span>' if doubt else ''}</button>"
    )


def _where(match: Match) -> str:
    if match.start is not None:
        return f", at {_clock(match.start)}"
    return f", page {match.page}" if match.page else ""


def _clock(seconds: Any) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


class _Sheets:
    """The document's side of the page: a picture, OCR's lines, or plain text for each passage."""

    def __init__(
        self, source: str, original: Original, spans: Mapping[str, tuple[int, int, int]]
    ) -> None:
        self._source, self._passages, self._spans = source, original.passages, spans
        self._lines = [entries_in(passage.metadata.get("boxes")) for passage in self._passages]
        own = [p for p in self._passages if p.metadata["source"] == source]
        self._pictures, self._problem = original.pictures(list(filter(None, map(_number, own))))
        self._by_page: dict[tuple[Any, int | None], list[int]] = {}
        for index, passage in enumerate(self._passages):
            key = passage.metadata["source"], _number(passage)
            self._by_page.setdefault(key, []).append(index)
        self._odd: dict[int, tuple[list[int], list[int]]] = {}

    def place(self, path: str, match: Match) -> dict[str, object]:
        """Return the sheet of a match, and its box in percent or its stretch of the text."""
        sheets = self._by_page.get((match.source or self._source, match.page), [])
        sheet, start, end = self._spans.get(path, (-1, 0, 0))
        if sheet not in sheets:
            sheet, start, end = min(sheets, default=-1), 0, 0
        if sheet < 0:
            return {}
        size = self._size(sheet)
        if size and match.box:
            return {"sheet": sheet, "box": _percent(match.box.rect, size)}
        if not size and end:
            stretch = f"{self._in_browser(sheet, start)},{self._in_browser(sheet, end)}"
            return {"sheet": sheet, "stretch": stretch}
        return {"sheet": sheet}

    def shown(self) -> Iterator[str]:
        """Yield the HTML of each sheet."""
        if self._problem:
            yield f"<p class=notice>Pages are shown as text. {_text(self._problem)}</p>"
        for index, passage in enumerate(self._passages):
            caption = _text(self._caption(passage))
            if not (size := self._size(index)):
                body = f"<pre dir=auto>\n{_text(passage.text)}</pre>"
            else:
                ratio = f"aspect-ratio:{size[0]:g}/{size[1]:g}"
                body = f'<div class=paper style="{ratio}">{self._face(index, size, caption)}</div>'
            yield f"<section id=s{index}><h2>{caption}</h2>{body}</section>"

    def _face(self, index: int, size: tuple[float, float], caption: str) -> str:
        if picture := self._picture(index):
            data = base64.b64encode(picture.data).decode()
            return f'<img alt="{caption}" loading=lazy src="data:image/jpeg;base64,{data}">'
        texts = []
        for line in self._lines[index]:
            left, top, right, bottom = line["box"]
            texts.append(
                f'<text x="{left:g}" y="{bottom - (bottom - top) / 5:g}" '
                f'font-size="{(bottom - top) * 0.85:g}" textLength="{right - left:g}" '
                f'lengthAdjust="spacingAndGlyphs">{_text(line["text"])}</text>'
            )
        return f'<svg viewBox="0 0 {size[0]:g} {size[1]:g}">{"".join(texts)}</svg>'

    def _picture(self, index: int) -> Picture | None:
        passage = self._passages[index]
        is_own = passage.metadata["source"] == self._source
        return self._pictures.get(_number(passage) or 0) if is_own else None

    def _size(self, index: int) -> tuple[float, float] | None:
        """Return the size that a page's boxes go by, or `None` if it has none."""
        if not (lines := self._lines[index]):
            return None
        about, picture = self._passages[index].metadata, self._picture(index)
        width = float(about.get("page_width") or max(1, *(x["box"][2] for x in lines)) * 1.05)
        if picture and "page_width" in about:
            return width, float(about.get("page_height") or width * picture.height / picture.width)
        if picture:  # With no scale, boxes cannot be laid over it.
            del self._pictures[_number(self._passages[index]) or 0]
        return width, float(
            about.get("page_height") or max(1, *(x["box"][3] for x in lines)) * 1.05
        )

    def _in_browser(self, sheet: int, offset: int) -> int:
        """A browser counts in UTF-16, and reads any line end as one character."""
        if sheet not in self._odd:
            text = self._passages[sheet].text
            doubled = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
            self._odd[sheet] = doubled, [found.start() for found in re.finditer("\r\n", text)]
        doubled, dropped = self._odd[sheet]
        return offset + bisect_left(doubled, offset) - bisect_left(dropped, offset)

    def _caption(self, passage: Passage) -> str:
        about = passage.metadata
        name = str(about["source"]).removeprefix(self._source).lstrip("/")
        page = f"Page {about['page_label']}" if "page_label" in about else ""
        time = f"From {_clock(about['start_seconds'])}" if "start_seconds" in about else ""
        return ", ".join(filter(None, [name, page, time])) or "Text"


def _number(passage: Passage) -> int | None:
    label = str(passage.metadata.get("page_label", ""))
    return int(label) if label.isdecimal() else None


def _percent(rect: tuple[float, float, float, float], size: tuple[float, float]) -> str:
    left, top, right, bottom = rect
    edges = zip((left, top, right - left, bottom - top), size * 2, strict=True)
    return ",".join(f"{100 * edge / whole:.2f}" for edge, whole in edges)
