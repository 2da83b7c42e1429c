"""Takes one source from its file to an extraction for each document in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby, pairwise
from math import inf

from ...._errors import InvalidInputError, SourceError, message_of
from ...._layout import PageModel
from ...._layout.stored import page_number
from ..._pages.ranges import chosen_pages
from ..._pipeline import LoadResult, load_pages
from ..._run.together import together
from ..._sources import Source
from ..._stages import Work
from ..asking.asker import Asker
from ..checking import doubts
from ..extraction import Extraction
from ..options import ExtractOptions
from ..original import Original
from ..schema import Schema
from ..schema.values import describe_pages
from .classification import PacketDocument, split_packet
from .document import fill
from .packet import Packet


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
    whole.doubts = doubts.by_path(doubts.from_loading(loaded))
    whole._original = original
    extractions = [whole]
    with _recording_failure(whole, loaded.source, options):
        if not any(page.blocks for page in pages):
            raise InvalidInputError("No text was found in it.")
        if options.kinds:
            extractions = yield from _extract_kinds(whole, loaded, pages, options)
        else:
            yield from fill(whole, pages, Schema(options.output_schema), options)
    return Packet.of(loaded.source, extractions)


@contextmanager
def _recording_failure(result: Extraction, name: str, options: ExtractOptions) -> Iterator[None]:
    """Put any exception into the extraction's `error`."""
    try:
        yield
    # Not only ours: a validator of the user's may raise anything.
    except Exception as cause:
        message = message_of(cause)
        what = "Nothing" if result.values is None else "No valid data"
        result.error = SourceError(
            f"{what} could be extracted from {name}. {message}", source=result.source
        )
        result.error.is_retryable = getattr(cause, "is_retryable", False)
        result.error.__cause__ = cause.with_traceback(None) if options.continue_on_error else cause


def _extract_kinds(
    whole: Extraction, loaded: LoadResult, pages: list[PageModel], options: ExtractOptions
) -> Work[list[Extraction]]:
    """Return an extraction for each document of a mixed packet."""
    schemas = {kind: Schema(given) for kind, given in (options.kinds or {}).items()}
    asker = Asker(options)
    documents = yield from split_packet(pages, schemas, asker)
    whole.warnings += dict.fromkeys(asker.warnings)
    passages = dict(zip(map(id, pages), loaded.passages, strict=True))
    works = []
    for document, numbers in zip(
        documents, _pages_of_each(documents, loaded, options), strict=True
    ):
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
    name = f"{describe_pages(result.pages)} of {result.source}" if result.pages else result.source
    if result.kind is None:
        doubt = f"None of the kinds ({', '.join(schemas)}) fits {name}."
        result.doubts[""] = f"{doubt} {result.doubts.get('', '')}".rstrip()
        return result
    with _recording_failure(result, name, options):
        yield from fill(result, pages, schemas[result.kind], options)
    return result


def _page_numbers(loaded: LoadResult, file: str, options: ExtractOptions) -> list[int]:
    """Return the pages of a file that were wanted, also those that are blank or were not read."""
    numbers = set(loaded.unread_pages.get(file, ()))
    total = 0
    for passage in loaded.passages:
        number = page_number(passage.metadata)
        if number and passage.metadata.get("source") == file:
            numbers.add(number)
            total = int(passage.metadata.get("total_pages", 0))
    return sorted(numbers.union(chosen_pages(options.pages, total)))


def _pages_of_each(
    documents: list[PacketDocument], loaded: LoadResult, options: ExtractOptions
) -> Iterator[list[int]]:
    """Yield each document's page numbers. A page with no text goes with the document before it."""
    for file, group in groupby(documents, lambda document: document.pages[0].source):
        numbers = _page_numbers(loaded, file or loaded.source, options)
        _, *starts = (document.pages[0].number or inf for document in group)
        for start, end in pairwise([0, *starts, inf]):
            yield [number for number in numbers if start <= number < end]
