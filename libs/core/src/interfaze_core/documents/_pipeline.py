"""Takes one source through the stages. A worker on another machine could do the same."""

from dataclasses import replace
from typing import Any, NamedTuple

from .._errors import (
    APIError,
    BadRequestError,
    RequestTooLargeError,
    SourceError,
    UnprocessableEntityError,
    message_of,
)
from .._extras import MissingExtraError
from .._layout import PageModel
from .._url_secrets import without_secrets
from ._assemble import assemble
from ._assemble.chunks import SourcePiece, chunked_passages, whole_passages
from ._convert import convert
from ._convert.detect import detect_source
from ._convert.job import Job, Note, OverLimitError
from ._load_result import LoadResult as LoadResult
from ._options import LoadOptions
from ._run.planning import NotSentError
from ._run.together import together
from ._sources import Skipped, Source, Unreadable, Url, was_found
from ._sources.files import File
from ._split import split
from ._split.parts import task_for
from ._stages import Media, Text, Work

# Members are unpacked and read in batches, which keep the requests busy and the disk free.
_MEMBERS_FOR_EACH_REQUEST = 4
# Any other failed request is the fault of the service or the settings.
_CAUSED_BY_THE_FILE = (BadRequestError, RequestTooLargeError, UnprocessableEntityError)


class _ResultWithPieces(NamedTuple):
    """A result, and the pieces that are to become its passages."""

    result: LoadResult
    pieces: list[SourcePiece]


def load(source: Source, options: LoadOptions, chunk_size: int | None = None) -> Work[LoadResult]:
    """Load a source. A failure is kept, to be raised or listed when this source's turn comes."""
    result, pieces = yield from _load(_watched(source), Job(options))
    if chunk_size:
        result.passages += chunked_passages(pieces, chunk_size, boxes=options.include_boxes)
    else:
        result.passages += whole_passages(pieces, boxes=options.include_boxes)
    return result


def load_pages(source: Source, options: LoadOptions) -> Work[tuple[LoadResult, list[PageModel]]]:
    """Do as `load`, with boxes, and also return the page model of each passage."""
    result, pieces = yield from _load(_watched(source), Job(options))
    result.passages += whole_passages(pieces, boxes=True)
    return result, [found.model() for found in pieces]


def may_be_mended(error: SourceError) -> bool:
    """Whether the same file may load later, once an outage is over or a setting is right."""
    cause = error.__cause__
    if isinstance(cause, APIError):
        return not isinstance(cause, _CAUSED_BY_THE_FILE)
    return error.is_retryable


def _watched(source: Source) -> Source:
    return source.watched() if isinstance(source, File) else source


def _load(source: Source, job: Job) -> Work[_ResultWithPieces]:
    result = LoadResult(source.name)
    loaded = _ResultWithPieces(result, [])
    members: list[_ResultWithPieces] = []
    try:
        if isinstance(source, Unreadable):
            raise source.error
        found = source if isinstance(source, Skipped) else detect_source(source)
        if isinstance(found, Skipped):
            result.skipped[found.name] = found.reason
        else:
            yield from _read(found, job, loaded, members)
    # Not only ours: an fsspec file system raises whatever its own client does.
    except Exception as cause:
        if job.depth and isinstance(cause, OverLimitError):
            raise
        _note_failure(cause, source, job, result)
    _add_members([member.result for member in members], result)
    loaded.pieces.extend(piece for member in members for piece in member.pieces)
    return loaded


def _note_failure(cause: Exception, source: Source, job: Job, result: LoadResult) -> None:
    if isinstance(cause, MissingExtraError) and was_found(source):
        result.skipped[source.name] = str(cause)
        return
    result.error = _source_error(source, cause)
    is_raised_at_once = not (job.depth or job.options.continue_on_error)
    result.error.__cause__ = cause if is_raised_at_once else _without_the_file(cause)


def _read(
    found: Media, job: Job, loaded: _ResultWithPieces, members: list[_ResultWithPieces]
) -> Work[None]:
    """Add a file's own text to `loaded`, and the results of the files inside it to `members`."""
    identity = found.source.identity if isinstance(found.source, File) else ""
    batch_size = _MEMBERS_FOR_EACH_REQUEST * job.options.max_concurrency
    returned: list[Any] = []
    waiting: list[Work[_ResultWithPieces]] = []
    for item in convert(found, job):
        if isinstance(item, Media):
            returned = yield from _ask(item, job.options, identity, loaded)
        elif isinstance(item, Note | Text | Skipped):
            _add(item, identity, loaded)
        else:
            member = replace(item, identity=identity) if isinstance(item, File) else item
            waiting.append(_load(member, job.inside()))
        if len(waiting) >= batch_size:
            members += yield from together(waiting)
            waiting = []
    members += yield from together(waiting)
    if not (loaded.pieces or loaded.result.skipped or members):
        loaded.result.warnings.append(_no_text_warning(returned))


def _add(item: Note | Text | Skipped, identity: str, loaded: _ResultWithPieces) -> None:
    """Add what a converter gave that needs no more work."""
    if isinstance(item, Note):
        loaded.result.warnings.append(item.text)
    elif isinstance(item, Text):
        loaded.pieces.extend(SourcePiece(piece, item.name, identity) for piece in item.pieces)
    else:
        loaded.result.skipped[item.name] = item.reason


def _no_text_warning(returned: list[Any]) -> str:
    if not returned:
        return "No text was found in it."
    return f"No text was found in it. The service returned {str(returned)[:300]}"


def _ask(
    media: Media, options: LoadOptions, identity: str, loaded: _ResultWithPieces
) -> Work[list[Any]]:
    """Add what the service reads in the media to the result, and return what it sent."""
    result, pieces = loaded
    answers = yield from split(media, options)
    assembled = assemble(media, task_for(media, options), answers, options)
    name = media.source.name
    # Two links may differ only in the token that their name leaves out.
    ambiguous = isinstance(media.source, Url) and media.source.has_secrets
    pieces += [SourcePiece(piece, name, identity, ambiguous) for piece in assembled.pieces]
    for answer in answers:
        result.warnings += answer.all_warnings
        result.cache_warnings += answer.cache_warnings
    result.warnings += assembled.warnings
    result.pages += assembled.pages
    result.segments += assembled.segments
    if assembled.unread_pages:
        result.unread_pages[name] = list(assembled.unread_pages)
    return [found for answer in answers for found in answer.results]


def _add_members(members: list[LoadResult], result: LoadResult) -> None:
    """Add the results of members to that of their archive or mail."""
    for member in members:
        result.pages += member.pages
        result.segments += member.segments
        result.unread_pages |= member.unread_pages
        result.skipped |= member.skipped
        inside = member.source.removeprefix(f"{result.source}/")
        for warning in member.warnings:
            named = f"{inside}: {warning}"
            result.warnings.append(named)
            if warning in member.cache_warnings:
                result.cache_warnings.append(named)
    if failed := [member.error for member in members if member.error]:
        errors = [result.error, *failed] if result.error else failed
        errors.sort(key=lambda error: isinstance(error.__cause__, NotSentError))
        # The first gives the cause, and a bad member must not hide an outage.
        errors.sort(key=may_be_mended, reverse=True)
        result.error = SourceError("\n".join(map(str, errors)), source=result.source)
        result.error.is_retryable = any(error.is_retryable for error in errors)
        result.error.__cause__ = errors[0].__cause__


def _source_error(source: Source, cause: Exception) -> SourceError:
    message = message_of(cause)
    if isinstance(source, Url) and source.has_secrets:
        # The service may quote the URL, and a traceback shows the cause too.
        message = without_secrets(message, source.address)
        cause.args = (message,)
    error = SourceError(f"{source.name} could not be loaded. {message}", source=source.name)
    error.is_retryable = getattr(cause, "is_retryable", False)
    return error


def _without_the_file(error: Exception) -> Exception:
    """Drop the frames that hold the file's bytes, so that failures do not fill the memory."""
    error.__traceback__ = error.__cause__ = error.__context__ = None
    return error
