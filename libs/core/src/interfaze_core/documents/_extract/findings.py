"""The fields of an `Extraction` that the steps below it read."""

from typing import Any, NamedTuple

from ..._errors import SourceError
from ...results import Evidence


class Findings(NamedTuple):
    """Each field is as in `Extraction`, which imports those steps and so cannot be named there."""

    source: str
    pages: list[int]
    data: Any
    values: Any
    evidence: dict[str, Evidence]
    doubts: dict[str, str]
    error: SourceError | None
    corrections: list[dict[str, Any]]
