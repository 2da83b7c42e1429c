"""Puts a request's schema into words, for a model that meets it only as a grammar.

Lite hands `response_format` to vLLM, which constrains the answer and shows the model nothing. So
descriptions have no effect unless they also stand in the system text.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from .._service import model_info

TAG_NAME = r"(?=\s*/?\s*(?:task|guard|think|precontext)\b)"
LIVE_MARK = re.compile(rf"(?i):(?=//)|(?<=\bwww)\.|(?<=\bdata):(?=\w+/)|<{TAG_NAME}")
"""The character that makes text a link, which the service fetches, or a tag, which it obeys."""


def stated(schema: Mapping[str, Any]) -> str:
    """Return the instruction for a JSON Schema. JSON's own escapes disarm its links and tags."""
    text = json.dumps(schema, ensure_ascii=False, default=str)
    inert = LIVE_MARK.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text)
    return f"Answer in JSON that fits this schema: {inert}"


def statement_for(params: Mapping[str, Any], system_texts: list[str]) -> str:
    """Return what a request's system text lacks for its model to see its schema, if anything."""
    if not _is_lite(str(params["model"])):
        return ""
    schema: Any = params
    for key in ("response_format", "json_schema", "schema"):
        schema = schema.get(key) if isinstance(schema, Mapping) else None
    if not schema:
        return ""
    statement = stated(schema)
    return "" if any(statement in text for text in system_texts) else statement


def _is_lite(model: str) -> bool:
    """A gateway may put its own prefix before the name, and a later version has another number."""
    if known := model_info(model):
        return known.open_weights
    return bool(re.search(r"(?i)interfaze.*\blite\b", model))
