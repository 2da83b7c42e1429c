"""Gives a stored extraction its document back, for the review page. Nothing is sent."""

from dataclasses import replace
from typing import Any

from pydantic import SecretStr

from ...._errors import InterfazeError, InvalidInputError
from ...._layout.stored import page_number
from ...._media import types
from ..._convert.detect import detect_source
from ..._options import LoadOptions
from ..._passages import Passage
from ..._pipeline import load_pages
from ..._run.planning import NotSentError
from ..._run.runner import Feedback, Finished, advance, feedback_on
from ..._sources.files import File
from ..findings import Findings
from ..inputs import Inputs, LoadedSource, expand_inputs
from ..original import Original


def reopen(
    original: Original, found: Findings, given: Inputs | None, password: str | None
) -> Original:
    """Return the original with what the arguments of `to_html` add to it."""
    if password is not None:
        original = replace(original, password=SecretStr(password))
    if given is None:
        return original
    source = _source_of(found, given)
    if isinstance(source, LoadedSource):
        loaded, _ = source.pages(None)
        passages = _own_passages(loaded.passages, source.name, found)
        return replace(original, passages=passages, spans={})
    if _is_scan(source):
        return replace(original, file=source)
    if original.passages:
        return original
    passages = _own_passages(_read_locally(source, password), source.name, found)
    return replace(original, passages=passages)


def _source_of(found: Findings, given: Inputs) -> File | LoadedSource:
    sources = list(expand_inputs(given, recursive=True, fs=None))
    if len(sources) > 1:
        sources = [source for source in sources if source.name == found.source]
    if len(sources) != 1 or not isinstance(sources[0], File | LoadedSource):
        raise InvalidInputError(
            f"Give the file of {found.source}, or what was loaded of it. A URL is not fetched."
        )
    return sources[0]


def _is_scan(file: File) -> bool:
    try:
        mime = getattr(detect_source(file), "mime", None) or ""
    except InterfazeError as error:
        raise InvalidInputError(f"{file.name} cannot be shown. {error}") from None
    return mime == types.PDF or mime.startswith("image/")


def _read_locally(file: File, password: str | None) -> list[Passage]:
    """Return the passages that need no request."""
    options: dict[str, Any] = {"keyless": True, "password": password}
    work = load_pages(file, LoadOptions(**options))
    feedback: Feedback = None
    while not isinstance(step := advance(work, feedback), Finished):
        feedback = feedback_on(step, [NotSentError() for _ in step])
    result, _ = step.value
    return result.passages


def _own_passages(passages: list[Passage], name: str, found: Findings) -> list[Passage]:
    """Return an extraction's passages, under the name that its file had then."""
    is_member = found.source.startswith(f"{name}/")
    own = []
    for passage in passages:
        source = str(passage.metadata["source"])
        if not is_member:
            source = found.source + source.removeprefix(name)
        number = page_number(passage.metadata)
        if source == found.source and number and found.pages:
            is_own = number in found.pages
        else:
            is_own = f"{source}/".startswith(f"{found.source}/")
        if is_own:
            own.append(replace(passage, metadata=passage.metadata | {"source": source}))
    return own
