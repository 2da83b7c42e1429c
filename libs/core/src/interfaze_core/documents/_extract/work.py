"""Takes one source from its file to its extraction. A worker on another machine could too."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..._errors import InterfazeError, InvalidInputError, SourceError, StructuredOutputError
from ..._layout import PageModel
from ...results import Evidence
from ...results._grounding import trace
from .._options import LoadOptions
from .._page_ranges import as_text
from .._pipeline import LoadResult, load_pages
from .._sources import Source
from .._stages import Work
from .asking import Asker
from .extraction import Extraction
from .merge import merged
from .original import Original
from .readings import Node, Value, reading_of
from .schema import Schema
from .settling import candidates, origins, plain, written_texts
from .windows import windows_of

# Any other warning of the loader says that text may be missing or wrong.
_HARMLESS = "could not be cached"
_DOUBTS = {
    "not_found": "It was not found in the document.",
    "misplaced": "It stands only in another row.",
    "approximate": "The document has it a little differently.",
}


def extract(
    source: Source, options: LoadOptions, given: Any, instructions: str | None, least: float
) -> Work[Extraction]:
    """Extract from a source. A failure is kept, to be raised or listed when its turn comes."""
    loaded, pages = yield from load_pages(source, options)
    result = Extraction(
        loaded.source, error=loaded.error, warnings=loaded.warnings, skipped=loaded.skipped
    )
    result.unread_pages = loaded.unread_pages
    if loaded.error or loaded.source in loaded.skipped:
        return result
    result.doubts |= _gaps(loaded)
    result._original = Original.of(source, loaded.passages, options.password)
    try:
        schema, asker = Schema(given), Asker(options, instructions)
        reading, lost = yield from _read(pages, schema, asker)
        if lost:
            result.doubts[""] = " ".join([result.doubts.get("", ""), *lost]).lstrip()
        result.warnings += dict.fromkeys(asker.warnings)
        _conclude(result, reading, schema, pages)
        result.doubts |= _weak(result.evidence, least, result.doubts)
    # Not only ours: a validator of the user's may raise anything.
    except Exception as cause:
        said = str(cause) if isinstance(cause, InterfazeError) else repr(cause)
        message = f"Nothing could be extracted from {source.name}. {said}"
        result.error = SourceError(message, source=source.name)
        result.error.is_retryable = getattr(cause, "is_retryable", False)
        result.error.__cause__ = cause.with_traceback(None) if options.continue_on_error else cause
    return result


def _read(pages: list[PageModel], schema: Schema, asker: Asker) -> Work[tuple[Node, list[str]]]:
    if not (windows := windows_of(pages)):
        raise InvalidInputError("No text was found in it.")
    answers = yield from asker.fill(schema.for_windows, windows)
    locate = len(answers) > 1 or len(pages) > 1
    readings = [(window, reading_of(x, window, schema, locate=locate)) for window, x in answers]
    reading, lost = merged(readings, schema.shape)
    if texts := dict(written_texts(reading)):
        combined = yield from asker.combine({path: candidates(x) for path, x in texts.items()})
        for path, leaf in texts.items():
            text = combined.get(path)
            is_text = isinstance(text, str) and text.strip()
            leaf.values = [Value(text if is_text else "\n\n".join(candidates(leaf)))]
    return reading, lost


def _conclude(result: Extraction, reading: Node, schema: Schema, pages: list[PageModel]) -> None:
    found = plain(reading, schema.shape)
    try:
        data = schema.validate(found)
    except StructuredOutputError:
        result.evidence = _grounded(found, schema, pages, result)
        result.doubts |= _weak(result.evidence, 0, {})
        raise
    # Pydantic 1 has models that `ground` does not know.
    walked = found if schema.is_pydantic_v1 else data
    evidence = _grounded(walked, schema, pages, result)
    defaults = set()
    for path, leaf in origins(walked, reading):
        if leaf is None:
            defaults.add(path)
        elif (values := candidates(leaf))[1:] and not leaf.values[0].inferred:
            said = f"Parts of the document disagree: {', '.join(map(repr, values))}."
            result.doubts[path] = f"{result.doubts.get(path, '')} {said}".lstrip()
    # A default is the schema's word, and not the model's.
    for path, item in evidence.items() if defaults else ():
        if any(path[: step.start()] in defaults for step in re.finditer(r"[.\[]|$", path)):
            evidence[path] = Evidence(item.value, "unchecked")
    result.data, result.evidence = data, evidence


def _grounded(
    data: Any, schema: Schema, pages: list[PageModel], result: Extraction
) -> dict[str, Evidence]:
    """Return the evidence, and keep the places of its matches for the review page."""
    traced = trace(data, pages, schema.given)
    result._original = replace(result._original, spans=traced.spans())
    return traced.evidence


def _gaps(loaded: LoadResult) -> dict[str, str]:
    """Return what may be missing from the text, as a doubt about the whole."""
    said: Sequence[str] = [w for w in loaded.warnings if _HARMLESS not in w] or [
        f"Pages {as_text(pages)} of {name} were not read."
        for name, pages in loaded.unread_pages.items()
    ]
    left_out = [f"{n} was left out: {why}." for n, why in loaded.skipped.items() if why != "hidden"]
    return {"": " ".join([*said, *left_out])} if said or left_out else {}


def _weak(evidence: dict[str, Evidence], least: float, known: dict[str, str]) -> dict[str, str]:
    doubts = {}
    for path, item in evidence.items():
        doubt = _DOUBTS.get(item.status)
        confidence = item.match.confidence if item.match else None
        if not doubt and confidence is not None and confidence < least:
            doubt = f"It was read with a confidence of {confidence:.2f}."
        if doubt:
            doubts[path] = f"{doubt} {known.get(path, '')}".rstrip()
    return doubts
