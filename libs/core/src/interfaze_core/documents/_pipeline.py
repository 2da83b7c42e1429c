"""Takes one source through the stages. A worker on another machine could do the same."""

from dataclasses import dataclass, field

from .._cost import Usage
from .._errors import InterfazeError, SourceError
from ..results import Page, Segment
from ._assemble import assemble
from ._convert import convert
from ._detect import detect_source
from ._options import LoadOptions
from ._passages import Passage
from ._sources import Skipped, Source, Unreadable, Url
from ._split import split
from ._split.parts import task_for
from ._stages import Media, Text, Work
from ._urls import without_secrets


@dataclass(slots=True)
class LoadResult:
    """What came of one source. For a mail or an archive, it covers all that is inside."""

    source: str
    """Its name, as in its passages' metadata."""
    passages: list[Passage] = field(default_factory=list, repr=False)
    pages: list[Page] = field(default_factory=list, repr=False)
    """The pages that were read by OCR or from a text layer, with their true numbers."""
    segments: list[Segment] = field(default_factory=list, repr=False)
    """What was said, with the recording's own times."""
    unread_pages: dict[str, list[int]] = field(default_factory=dict)
    """The pages that did not come back, under the name of their file."""
    warnings: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """What was left out, each with the reason."""
    error: SourceError | None = None
    """Why it failed. If only a member or an attachment did, the others' passages are kept."""
    usage: Usage = field(default_factory=Usage)
    """What its requests cost."""


def load(source: Source, options: LoadOptions) -> Work[LoadResult]:
    """Load a source. A failure is kept, to be raised or listed when this source's turn comes."""
    result = LoadResult(source.name)
    try:
        if isinstance(source, Unreadable):
            raise source.error
        found = source if isinstance(source, Skipped) else detect_source(source)
        for item in [found] if isinstance(found, Skipped) else convert(found, options):
            if isinstance(item, Skipped):
                result.skipped[item.name] = item.reason
            else:
                yield from _read(item, options, result)
    # Not only ours: an fsspec file system raises whatever its own client does.
    except Exception as cause:
        result.error = _source_error(source, cause)
        result.error.__cause__ = _without_the_file(cause) if options.continue_on_error else cause
    return result


def _read(item: Media | Text, options: LoadOptions, result: LoadResult) -> Work[None]:
    returned = []
    if isinstance(item, Text):
        result.passages += [piece.of(item.name) for piece in item.pieces]
    else:
        answers = yield from split(item, options)
        assembled = assemble(item, task_for(item, options), answers, options)
        # Two links may differ only in the token that their name leaves out.
        ambiguous = isinstance(item.source, Url) and item.source.has_secrets
        result.passages += [
            piece.of(item.source.name, ambiguous=ambiguous) for piece in assembled.pieces
        ]
        result.warnings += [
            *(said for answer in answers for said in answer.warnings),
            *assembled.warnings,
        ]
        result.pages += assembled.pages
        result.segments += assembled.segments
        returned = [found for answer in answers for found in answer.results]
    if not result.passages:
        said = f" The service returned {str(returned)[:300]}" if returned else ""
        result.warnings.append(f"No text was found in it.{said}")


def _source_error(source: Source, cause: Exception) -> SourceError:
    said = str(cause) if isinstance(cause, InterfazeError) else repr(cause)
    if isinstance(source, Url) and source.has_secrets:
        # The service may quote the URL, and a traceback shows the cause too.
        said = without_secrets(said, source.address)
        cause.args = (said,)
    error = SourceError(f"{source.name} could not be loaded. {said}", source=source.name)
    error.is_retryable = getattr(cause, "is_retryable", False)
    return error


def _without_the_file(error: Exception) -> Exception:
    """Drop the frames that hold the file's bytes, so that failures do not fill the memory."""
    error.__traceback__ = error.__cause__ = error.__context__ = None
    return error
