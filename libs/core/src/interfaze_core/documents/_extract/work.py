"""Takes one source from its file to its extraction. A worker on another machine could too."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf
from typing import Any

from ..._errors import InterfazeError, InvalidInputError, SourceError, StructuredOutputError
from ..._layout import PageModel
from ...results import Evidence
from ...results._grounding import trace
from .._page_ranges import as_text, chosen_pages
from .._pipeline import LoadResult, load_pages
from .._run.together import together
from .._sources import Source
from .._stages import Work
from .asking import Asker
from .extraction import Extraction
from .merge import merged
from .options import ExtractOptions
from .original import Original
from .packet import Packet
from .readings import Node, Value, reading_of
from .schema import Schema
from .settling import candidates, origins, plain, written_texts
from .sorting import Document, documents_in
from .values import pages_in_words
from .windows import windows_of

# Any other warning of the loader says that text may be missing or wrong.
_HARMLESS = "could not be cached"
_DOUBTS = {
    "not_found": "It was not found in the document.",
    "misplaced": "It stands only in another row.",
    "approximate": "The document has it a little differently.",
}


def extract(source: Source, options: ExtractOptions) -> Work[Packet]:
    """Extract from a source. A failure is kept, to be raised or listed when its turn comes."""
    loaded, pages = yield from load_pages(source, options)
    original = Original()
    if not (loaded.error or loaded.source in loaded.skipped):
        original = Original.of(source, loaded.passages, options.password)
    return (yield from extract_loaded(loaded, pages, original, options))


def extract_loaded(
    loaded: LoadResult, pages: list[PageModel], original: Original, options: ExtractOptions
) -> Work[Packet]:
    """Extract from a source that was read. `pages` has the page model of each of its passages."""
    whole = Extraction(
        loaded.source,
        error=loaded.error,
        unread_pages=loaded.unread_pages,
        warnings=loaded.warnings,
        skipped=loaded.skipped,
        pages=_page_numbers(loaded, loaded.source, options),
    )
    if loaded.error or loaded.source in loaded.skipped:
        return Packet.of(loaded.source, [whole])
    whole.doubts |= _gaps(loaded)
    whole._original = original
    extractions = [whole]
    with _keeping_failure(whole, loaded.source, options):
        if not any(page.blocks for page in pages):
            raise InvalidInputError("No text was found in it.")
        if options.kinds:
            extractions = yield from _extract_each(whole, loaded, pages, options)
        else:
            yield from _fill(whole, pages, Schema(options.output_schema), options)
    return Packet.of(loaded.source, extractions)


@contextmanager
def _keeping_failure(result: Extraction, name: str, options: ExtractOptions) -> Iterator[None]:
    try:
        yield
    # Not only ours: a validator of the user's may raise anything.
    except Exception as cause:
        said = str(cause) if isinstance(cause, InterfazeError) else repr(cause)
        message = f"Nothing could be extracted from {name}. {said}"
        result.error = SourceError(message, source=result.source)
        result.error.is_retryable = getattr(cause, "is_retryable", False)
        result.error.__cause__ = cause.with_traceback(None) if options.continue_on_error else cause


def _extract_each(
    whole: Extraction, loaded: LoadResult, pages: list[PageModel], options: ExtractOptions
) -> Work[list[Extraction]]:
    """Return an extraction for each document of a mixed packet."""
    schemas = {kind: Schema(given) for kind, given in (options.kinds or {}).items()}
    asker = Asker(options, options.instructions)
    documents = yield from documents_in(pages, schemas, asker)
    whole.warnings += dict.fromkeys(asker.warnings)
    passages = dict(zip(map(id, pages), loaded.passages, strict=True))
    works = []
    for document, numbers in zip(documents, _share_pages(documents, loaded, options), strict=True):
        own = [passages[id(page)] for page in document.pages]
        result = replace(
            whole,
            source=document.pages[0].source or whole.source,
            kind=document.kind,
            pages=numbers,
            evidence={},
            doubts=dict(whole.doubts),
            warnings=list(whole.warnings),
            _original=replace(whole._original, passages=own),
        )
        works.append(_extract_document(result, document.pages, schemas, options))
    return (yield from together(works))


def _extract_document(
    result: Extraction, pages: list[PageModel], schemas: dict[str, Schema], options: ExtractOptions
) -> Work[Extraction]:
    name = f"{pages_in_words(result.pages)} of {result.source}" if result.pages else result.source
    if result.kind is None:
        doubt = f"None of the kinds ({', '.join(schemas)}) fits {name}."
        result.doubts[""] = f"{doubt} {result.doubts.get('', '')}".rstrip()
        return result
    with _keeping_failure(result, name, options):
        yield from _fill(result, pages, schemas[result.kind], options)
    return result


def _page_numbers(loaded: LoadResult, file: str, options: ExtractOptions) -> list[int]:
    """Return the pages of a file that were wanted, also those that are blank or were not read."""
    numbers = set(loaded.unread_pages.get(file, ()))
    total = 0
    for passage in loaded.passages:
        label = str(passage.metadata.get("page_label", ""))
        if passage.metadata.get("source") == file and label.isdecimal():
            numbers.add(int(label))
            total = int(passage.metadata.get("total_pages", 0))
    return sorted(numbers.union(chosen_pages(options.pages, total)))


def _share_pages(
    documents: list[Document], loaded: LoadResult, options: ExtractOptions
) -> Iterator[list[int]]:
    """Yield each document's page numbers. A page with no text goes with the document before it."""
    for file, group in groupby(documents, lambda document: document.pages[0].source):
        numbers = _page_numbers(loaded, file or loaded.source, options)
        _, *starts = (document.pages[0].number or inf for document in group)
        for start, end in pairwise([0, *starts, inf]):
            yield [number for number in numbers if start <= number < end]


def _fill(
    result: Extraction, pages: list[PageModel], schema: Schema, options: ExtractOptions
) -> Work[None]:
    asker = Asker(options, options.instructions)
    reading, lost = yield from _read(pages, schema, asker, options.window_chars)
    if lost:
        result.doubts[""] = " ".join([result.doubts.get("", ""), *lost]).lstrip()
    result.warnings += dict.fromkeys(asker.warnings)
    _conclude(result, reading, schema, pages)
    result.doubts |= _weak(result.evidence, options.min_confidence, result.doubts)


def _read(
    pages: list[PageModel], schema: Schema, asker: Asker, window_chars: int | None
) -> Work[tuple[Node, list[str]]]:
    windows = windows_of(pages, window_chars)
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
    found = result.values = plain(reading, schema.shape)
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
