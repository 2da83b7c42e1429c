"""The fields of an `Extraction` that `corrections/` and `review/` read."""

from typing import Any, NamedTuple

from ..._errors import SourceError
from ...results import Evidence


class Findings(NamedTuple):
    """Each field is as in `Extraction`, which those two cannot import, since it imports them."""

    source: str
    pages: list[int]
    data: Any
    values: Any
    evidence: dict[str, Evidence]
    doubts: dict[str, str]
    error: SourceError | None
    corrections: list[dict[str, Any]]
