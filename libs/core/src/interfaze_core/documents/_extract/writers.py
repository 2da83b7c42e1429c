"""Writes extractions to files, one by one as they come."""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from ..._errors import InvalidInputError
from ...results import Evidence, Match
from .extraction import Extraction
from .schema.values import as_json, as_text, describe_pages

_COLUMNS = ("source", "field", "value", "status", "page", "confidence", "needs_review", "note")
_NUMBER = re.compile(r"-?\d[\d.,]*(?:[eE][+-]?\d+)?", re.ASCII)
# A spreadsheet would run these as formulas, also in their full-width forms.
_SIGN = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"
_FORMULA = re.compile(rf"[\s\"\0]*{_SIGN}|[\t\r\n]")
# Read with a semicolon or a tab as the separator, our quotes do not hold. So a cell also starts
# after one of those, and after a line break.
_INNER_FORMULA = re.compile(rf"(?<=[;\t\r\n])(?=(?:[^\S\t\r\n]|[\"\0])*{_SIGN})")
# It would drop leading zeros, round after 15 digits, and take a code for a power of ten.
_SPOILED_DIGITS = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")


def write_jsonl(extractions: Iterable[Extraction], path: str | os.PathLike[str]) -> None:
    """Write a line of JSON for each extraction, with its data and its evidence.

    Args:
        extractions: Such as what `Extractor.extract` yields.
        path: The file, which is replaced.
    """
    each = _as_iterable(extractions)
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        for extraction in each:
            file.write(json.dumps(_extraction_json(extraction)) + "\n")
            file.flush()


def write_csv(extractions: Iterable[Extraction], path: str | os.PathLike[str]) -> None:
    """Write a row for each field, and one for each failure, that a spreadsheet opens safely.

    Args:
        extractions: Such as what `Extractor.extract` yields.
        path: The file, which is replaced.
    """
    each = _as_iterable(extractions)
    # Excel takes a file for UTF-8 only if it starts with the byte order mark.
    with open(path, "w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, _COLUMNS)
        writer.writeheader()
        for extraction in each:
            for row in _csv_rows(extraction):
                writer.writerow({name: _safe_cell(value) for name, value in row.items()})
            file.flush()


def _as_iterable(extractions: Iterable[Extraction]) -> Iterable[Extraction]:
    if isinstance(extractions, Extraction):
        return [extractions]
    if isinstance(extractions, str) or not isinstance(extractions, Iterable):
        raise InvalidInputError(
            f"Give extractions and then a path, not a {type(extractions).__name__} first."
        )
    return extractions


def _extraction_json(extraction: Extraction) -> dict[str, Any]:
    return {
        "source": extraction.source,
        "kind": extraction.kind,
        "pages": extraction.pages,
        "data": as_json(extraction.data),
        "values": extraction.values if extraction.data is None else None,
        "needs_review": extraction.needs_review,
        "doubts": extraction.doubts,
        "corrections": extraction.corrections,
        "error": str(extraction.error) if extraction.error else None,
        "evidence": {path: _evidence_json(item) for path, item in extraction.evidence.items()},
        "usage": asdict(extraction.usage),
    }


def _evidence_json(item: Evidence) -> dict[str, Any]:
    match = item.match and _match_json(item.match)
    value = as_json(item.value)
    return {"value": value, "status": item.status, "verified": item.verified, "match": match}


def _match_json(match: Match) -> dict[str, Any]:
    rects = {"box": match.box and match.box.rect, "boxes": [box.rect for box in match.boxes]}
    return asdict(match) | rects


def _document_name(extraction: Extraction) -> str:
    """Tell the documents of one packet apart, as in `claim.pdf (invoice, pages 2-3)`."""
    if extraction.kind is None:
        return extraction.source
    pages = f", {describe_pages(extraction.pages)}" if extraction.pages else ""
    return f"{extraction.source} ({extraction.kind}{pages})"


def _csv_rows(extraction: Extraction) -> Iterator[dict[str, Any]]:
    source, doubts, evidence = _document_name(extraction), extraction.doubts, extraction.evidence
    if extraction.error:
        note = str(extraction.error)
        yield {"source": source, "status": "error", "needs_review": True, "note": note}
    for path, note in doubts.items():
        if path not in evidence:
            yield {"source": source, "field": path, "needs_review": True, "note": note}
    if not (evidence or extraction.needs_review):
        yield {"source": source, "needs_review": False}
    for path, item in evidence.items():
        yield {
            "source": source,
            "field": path,
            "value": item.value,
            "status": item.status,
            "page": item.match and item.match.page,
            "confidence": item.match and item.match.confidence,
            "needs_review": path in doubts,
            "note": doubts.get(path),
        }


def _safe_cell(value: Any) -> str:
    """Return a cell that a spreadsheet neither runs (CSV injection) nor changes."""
    text = as_text(value)
    if _SPOILED_DIGITS.fullmatch(text):
        return f"'{text}"
    if _NUMBER.fullmatch(text):
        return text
    prefix = "'" if _FORMULA.match(text) else ""
    return prefix + _INNER_FORMULA.sub("'", text)
