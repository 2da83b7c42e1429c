"""Grounds a draft's values in the document, and lists every doubt about them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...._layout import PageModel
from ....results import Evidence
from ....results._grounding import trace
from ..schema import Schema
from . import doubts
from .doubts import Doubt
from .draft import Draft
from .origins import origins

_END_OF_A_STEP = re.compile(r"[.\[]|$")


class Grounded(NamedTuple):
    """What the document says of a draft."""

    evidence: dict[str, Evidence]
    spans: dict[str, tuple[int, int, int]]
    """As in `Original`."""
    doubts: list[Doubt]


def ground_draft(
    draft: Draft, schema: Schema, pages: Sequence[PageModel], min_confidence: float
) -> Grounded:
    """Trace each value of a validated draft to the pages, also if it did not fit the schema."""
    # Pydantic 1 has models that `ground` does not know.
    data = draft.values if draft.error or schema.is_pydantic_v1 else draft.data
    traced = trace(data, pages, schema.given)
    fields = list(origins(data, draft.reading))
    defaults = {field.path for field in fields if field.readings is None}
    evidence = _leave_unchecked(defaults, traced.evidence)
    found = [
        *draft.doubts,
        *doubts.from_problems(draft.problems),
        *doubts.from_evidence(evidence, min_confidence),
        *doubts.from_disagreements(fields),
    ]
    return Grounded(evidence, traced.spans(), found)


def _leave_unchecked(defaults: set[str], evidence: dict[str, Evidence]) -> dict[str, Evidence]:
    """A default comes from the schema and not from the model, so the document need not have it."""

    def is_default(path: str) -> bool:
        return any(path[: end.start()] in defaults for end in _END_OF_A_STEP.finditer(path))

    return {
        path: Evidence(item.value, "unchecked") if defaults and is_default(path) else item
        for path, item in evidence.items()
    }
