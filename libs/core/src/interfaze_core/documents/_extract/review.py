"""The review page. Its script holds no text of the user's, and reads all from attributes."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from importlib.resources import files
from typing import Any

from ...results import Evidence, Match
from .aliases import Aliases
from .findings import Findings
from .markup import clock, escaped
from .original import Original
from .paths import at, row_of, steps_of
from .schema import Schema
from .shown_pages import Attributes, ShownPages
from .values import as_json, as_text

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STATUSES = {"not_found": "not found"}
# Lists of this many fields are laid out only once they come into view.
_FIELDS_IN_A_GROUP = 50
_LONGEST_QUOTED_ROW = 200

_EDITOR = """<div id=editor hidden><label for=entry>Value of <code id=edited></code></label>
<textarea id=entry rows=1 dir=auto spellcheck=false aria-describedby=problem></textarea>
<p id=problem role=alert></p>
<div class=actions><button id=accept class=primary>Confirm</button>
<button id=remove>Remove row</button><button id=undo>Undo</button></div>
<p class=keys><kbd>Enter</kbd> edits, then accepts. <kbd>C</kbd> confirms.
<kbd>Esc</kbd> goes back.</p>
</div>
<div id=saving><button id=save class=primary disabled>Save corrections</button>
<details><summary>As JSON</summary><output id=json>{}</output></details></div>"""


def review_page(found: Findings, original: Original, schema: Schema | None) -> str:
    """Return the page for an extraction. Its schema, if known, gives the fields their types."""
    sheets = ShownPages(found, original)
    fields = _Fields(found, sheets, schema)
    has_doubts = bool(found.error or found.doubts)
    verdict = "Failed" if found.error else "Needs review" if has_doubts else "No doubts"
    verified = sum(item.verified for item in found.evidence.values())
    script, style = _resource("review.js"), _resource("review.css")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review of {escaped(found.source)}</title><style>{style}</style></head><body>
<header><h1>{escaped(found.source)}</h1>
<span class="verdict {"bad" if has_doubts else "good"}">{verdict}</span>
<span class=quiet>{verified:,} of {len(found.evidence):,} fields verified</span></header>
<nav aria-label="Fields"><input type=search
placeholder="Filter. Arrow keys move through the fields."
aria-label="Filter the fields"><div id=fields>{fields.html()}</div>{_EDITOR}</nav>
<main tabindex=0 aria-label="Document"><p id=said role=status></p>{"".join(sheets.html())}</main>
<script>{script}</script></body></html>"""


class _Fields:
    """The list of fields, the doubtful ones first."""

    def __init__(self, found: Findings, sheets: ShownPages, schema: Schema | None) -> None:
        self._found, self._sheets = found, sheets
        self._aliases = Aliases.of(schema) if schema else Aliases.of_unknown_schema()
        is_valid = found.data is not None
        self._tree = as_json(found.data) if is_valid else self._aliases.with_names(found.values)
        self._latest = {entry["path"]: entry for entry in found.corrections}
        self._rows: dict[str, dict[str, Match]] = defaultdict(dict)
        for path, item in found.evidence.items():
            if item.verified and item.match:
                self._rows[row_of(path)][path] = item.match

    def html(self) -> str:
        """Return the notices, and the buttons under their headings."""
        evidence, doubts = self._found.evidence, self._found.doubts
        doubtful = []
        notices = [str(self._found.error)] if self._found.error else []
        for path, reason in doubts.items():
            if path in evidence or self._is_missing(path):
                doubtful.append(self._button(path, evidence.get(path), reason))
            else:
                notices.append(f"{path}: {reason}" if path else reason)
        others = [self._button(p, item, None) for p, item in evidence.items() if p not in doubts]
        return "".join(
            [
                *(f"<p class=notice>{escaped(text)}</p>" for text in notices),
                _listed("To review", doubtful),
                _listed("Other fields" if doubtful else "Fields", others),
            ]
        )

    def _is_missing(self, path: str) -> bool:
        """Whether a doubt is about a field that has no value, which a person can fill in."""
        if not path or "[]" in path:
            return False
        return at(self._tree, steps_of(path, self._tree, self._aliases)) is None

    def _button(self, path: str, item: Evidence | None, doubt: str | None) -> str:
        item = item or Evidence(None, "not_found")
        value = as_json(item.value)
        data: Attributes = {"json": json.dumps(value), "type": self._type(path, value)}
        if row := row_of(path):
            data["row"] = row
        if item.match:
            data |= self._sheets.place(path, item.match)
        if item.match and item.status == "approximate" and doubt:
            doubt += f" It reads “{item.match.text}”."
        if row and doubt and item.status in ("misplaced", "not_found"):
            place, text = self._sheets.row(self._rows[row])
            data |= place
            doubt += f" Its own row reads “{text[:_LONGEST_QUOTED_ROW]}”." if text else ""
        tone = "bad" if doubt else "good" if item.verified else "plain"
        attributes = "".join(f' data-{name}="{escaped(each)}"' for name, each in data.items())
        reason = f" <span class=why>{escaped(doubt)}</span>" if doubt else ""
        return (
            f'<button class="field {tone}" tabindex=-1{attributes}>'
            f"<span class=path>{escaped(path)}</span> "
            f"<span class=status>{self._status(path, item, value)}</span> "
            f"<span class=value dir=auto>{escaped(as_text(value) or '—')}</span>{reason}</button>"
        )

    def _status(self, path: str, item: Evidence, value: Any) -> str:
        entry = self._latest.get(path)
        if entry and entry["old"] == entry["new"] == value:
            return "confirmed"
        if entry and entry["new"] is not None and item.status == "unchecked":
            return "corrected"
        return _STATUSES.get(item.status, item.status) + (_where(item.match) if item.match else "")

    def _type(self, path: str, value: Any) -> str:
        """Return the type by which the page checks and saves what is typed for a field."""
        shape = self._aliases.at(steps_of(path, self._tree, self._aliases)).shape
        # Pydantic's schema for a decimal takes a number or a string.
        if {"number", "string"} <= shape.types and (value is None or _is_decimal(value)):
            return "decimal"
        if shape.says("format") == "date":
            return "date"
        for name in ("string", "number", "integer", "boolean"):
            if name in shape.types:
                return name
        if isinstance(value, bool):
            return "boolean"
        return "number" if isinstance(value, int | float) else "string"


def _is_decimal(value: Any) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", str(value)))


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _listed(heading: str, buttons: list[str]) -> str:
    groups = (
        buttons[n : n + _FIELDS_IN_A_GROUP] for n in range(0, len(buttons), _FIELDS_IN_A_GROUP)
    )
    body = "".join(f"<div class=group>{''.join(group)}</div>" for group in groups)
    return f"<h2>{heading} ({len(buttons):,})</h2>{body}" if buttons else ""


def _where(match: Match) -> str:
    if match.start is not None:
        return f", at {clock(match.start)}"
    return f", page {match.page}" if match.page else ""
