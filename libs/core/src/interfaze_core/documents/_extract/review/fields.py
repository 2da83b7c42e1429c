"""The fields' side of the review page: a button for each field, the doubtful ones first."""

import json
import re
from collections import defaultdict
from typing import Any

from ....results import Evidence, Match
from ..findings import Findings
from ..schema import Schema
from ..schema.aliases import Aliases
from ..schema.paths import row_of, value_at
from ..schema.values import as_json, as_text
from .markup import clock, escaped
from .sheets import Attributes, ReviewSheets

_STATUSES = {"not_found": "not found"}
# Lists of this many fields are laid out only once they come into view.
_FIELDS_IN_A_GROUP = 50
_LONGEST_QUOTED_ROW = 200


class FieldList:
    """The list of fields, the doubtful ones first."""

    def __init__(self, found: Findings, sheets: ReviewSheets, schema: Schema | None) -> None:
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
                _section("To review", doubtful),
                _section("Other fields" if doubtful else "Fields", others),
            ]
        )

    def _is_missing(self, path: str) -> bool:
        """Whether a doubt is about a field that has no value, which a person can fill in."""
        if not path or "[]" in path:
            return False
        return value_at(self._tree, self._aliases.parse_path(path, self._tree)) is None

    def _button(self, path: str, item: Evidence | None, doubt: str | None) -> str:
        item = item or Evidence(None, "not_found")
        value = as_json(item.value)
        data: Attributes = {"json": json.dumps(value), "type": self._type(path, value)}
        if row := row_of(path):
            data["row"] = row
        if item.match:
            data |= self._sheets.place(path, item.match)
        if doubt:
            place, note = self._context_of_doubt(row, item)
            data |= place
            doubt += note
        attributes = "".join(f' data-{name}="{escaped(each)}"' for name, each in data.items())
        reason = f" <span class=why>{escaped(doubt)}</span>" if doubt else ""
        return (
            f'<button class="field {_tone(item, doubt)}" tabindex=-1{attributes}>'
            f"<span class=path>{escaped(path)}</span> "
            f"<span class=status>{self._status(path, item, value)}</span> "
            f"<span class=value dir=auto>{escaped(as_text(value) or '—')}</span>{reason}</button>"
        )

    def _context_of_doubt(self, row: str, item: Evidence) -> tuple[Attributes, str]:
        """Return where to look for a doubtful field's true value, and what stands there."""
        if item.match and item.status == "approximate":
            return {}, f" It reads “{item.match.text}”."
        if row and item.status in ("misplaced", "not_found"):
            place, text = self._sheets.row(self._rows[row])
            return place, f" Its own row reads “{text[:_LONGEST_QUOTED_ROW]}”." if text else ""
        return {}, ""

    def _status(self, path: str, item: Evidence, value: Any) -> str:
        entry = self._latest.get(path)
        if entry and entry["old"] == entry["new"] == value:
            return "confirmed"
        if entry and entry["new"] is not None and item.status == "unchecked":
            return "corrected"
        status = _STATUSES.get(item.status, item.status)
        return status + _where(item.match) if item.match else status

    def _type(self, path: str, value: Any) -> str:
        """Return the type by which the page checks and saves what is typed for a field."""
        shape = self._aliases.at(self._aliases.parse_path(path, self._tree)).shape
        # Pydantic's schema for a decimal takes a number or a string.
        if {"number", "string"} <= shape.types and (value is None or _is_decimal(value)):
            return "decimal"
        if shape.keyword("format") == "date":
            return "date"
        for name in ("string", "number", "integer", "boolean"):
            if name in shape.types:
                return name
        if isinstance(value, bool):
            return "boolean"
        return "number" if isinstance(value, int | float) else "string"


def _is_decimal(value: Any) -> bool:
    return bool(re.fullmatch(r"-?[\d.]+", str(value)))


def _section(heading: str, buttons: list[str]) -> str:
    if not buttons:
        return ""
    starts = range(0, len(buttons), _FIELDS_IN_A_GROUP)
    groups = ["".join(buttons[start : start + _FIELDS_IN_A_GROUP]) for start in starts]
    body = "".join(f"<div class=group>{group}</div>" for group in groups)
    return f"<h2>{heading} ({len(buttons):,})</h2>{body}"


def _tone(item: Evidence, doubt: str | None) -> str:
    if doubt:
        return "bad"
    return "good" if item.verified else "plain"


def _where(match: Match) -> str:
    if match.start is not None:
        return f", at {clock(match.start)}"
    return f", page {match.page}" if match.page else ""
