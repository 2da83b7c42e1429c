"""The fields of an `Extraction` that `corrections/` and `review/` read."""

from typing import Any, NamedTuple

from ..._errors import SourceError
from ...results import Evidence


class Findings(NamedTuple):
    """The same fields as in `Extraction`. Passing these avoids an import cycle."""

    source: str
    pages: list[int]
    data: Any
    values: Any
    evidence: dict[str, Evidence]
    doubts: dict[str, str]
    error: SourceError | None
    corrections: list[dict[str, Any]]
