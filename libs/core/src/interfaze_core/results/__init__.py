"""Typed views over what the service's built-in tools return.

A view wraps a plain JSON value, keeps it as `raw`, and reads it only when asked. A missing or
malformed field is `None` or empty, never an error.
"""

from .._pickling import publish as _publish
from ._citing import Claim, cite
from ._collect import Results, get_results, web_sources
from ._detections import Detection, Detections
from ._geometry import Box
from ._grounding import Evidence, ground
from ._ocr import Line, Match, OcrResult, Page, Word
from ._texts import (
    Forecast,
    Prediction,
    ScrapedPage,
    SearchHit,
    Segment,
    Transcript,
    Translation,
)

__all__ = [
    "Box",
    "Claim",
    "Detection",
    "Detections",
    "Evidence",
    "Forecast",
    "Line",
    "Match",
    "OcrResult",
    "Page",
    "Prediction",
    "Results",
    "ScrapedPage",
    "SearchHit",
    "Segment",
    "Transcript",
    "Translation",
    "Word",
    "cite",
    "get_results",
    "ground",
    "web_sources",
]

_publish(__name__)
