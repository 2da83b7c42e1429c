"""The work on one source, around its one request. The sync and async loaders both drive it."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .._client.tasks import WITH_SPEAKERS, TaskCall, TaskCalls
from .._errors import APIError, InterfazeError, InvalidInputError, SourceError
from .._media import types
from .._media.attachment import Attachment, resolve
from .._task_results import Attempts
from . import _content, _passages
from ._cache import Cache, key_for
from ._content import Content
from ._pages import Scan
from ._passages import Passage, Piece
from ._sources import File, Item, Skipped, Url
from ._urls import without_secrets

if TYPE_CHECKING:
    from ._loader import Loader


class Job:
    """One source. When it is done, it has passages, was skipped, or has an error."""

    def __init__(self, loader: Loader, item: Item, cache: Cache | None) -> None:
        self.name = item.name
        self.passages: list[Passage] = []
        self.warnings: list[str] = []
        self.skipped: str | None = None
        self.error: SourceError | None = None
        self._loader = loader
        self._item = item
        self._cache = cache
        self._task = ""
        self._key = ""
        self._pdf = b""

    def prepare(self) -> TaskCall | None:
        """Return the request to make, or finish without one. This reads files."""
        item, loader = self._item, self._loader
        source = _content.read(item, loader.max_file_bytes) if isinstance(item, File) else item
        if isinstance(source, Skipped):
            self.skipped = source.reason
            return None
        if isinstance(source, Content) and not loader.task and types.is_text(source.mime or ""):
            self._keep(self._text_pieces(source))
            return None
        self._task = loader.task or self._task_for(source)
        if isinstance(source, Content) and source.mime == "application/pdf":
            self._pdf = source.data
        if self._cache:
            self._key = self._key_for(source)
            if not loader.bypass_cache and (results := self._cache.get(self._key)) is not None:
                self._keep(self._pieces(results), results)
                return None
        return self._call(source)

    def finish(self, attempts: Attempts) -> None:
        """Take the service's results. This writes files."""
        results, warning = attempts
        if warning:
            self.warnings.append(warning)
        # What failed in part, or came back empty, may do better next time.
        elif self._cache and results:
            try:
                self._cache.put(self._key, results)
            except OSError as error:
                self.warnings.append(f"Its result could not be cached: {error}.")
        self._keep(self._pieces(results), results)

    @contextmanager
    def keeping_errors(self) -> Iterator[None]:
        """Turn a failure into `error`, to be raised or listed when this source's turn comes."""
        try:
            yield
        # Not only ours: an fsspec file system raises whatever its own client does.
        except Exception as cause:
            said = str(cause) if isinstance(cause, InterfazeError) else repr(cause)
            if isinstance(self._item, Url) and self._item.address != self.name:
                # The service may quote the URL, and a traceback shows the cause too.
                said = without_secrets(said, self._item.address)
                cause.args = (said,)
            self.error = SourceError(f"{self.name} could not be loaded. {said}", source=self.name)
            self.error.is_retryable = getattr(cause, "is_retryable", False)
            self.error.__cause__ = _light(cause) if self._loader.continue_on_error else cause
        finally:
            self._pdf = b""

    def _task_for(self, source: Url | Content) -> str:
        if isinstance(source, Url):
            mime = resolve(Attachment("file", source.address), self._loader.max_file_bytes).mime
            # A picture or a recording of a rarer type is still no web page.
            mime = mime or _content.media_type(source)
            if mime is None:
                return "scraper"
        elif (mime := source.mime) not in types.ACCEPTED and mime not in types.REJECTED:
            raise InvalidInputError(
                f"Its type ({mime or 'unknown'}) is not one that Interfaze is known to read. "
                "Convert it, or pass task= to send it all the same."
            )
        return "speech_to_text" if _content.is_recording(mime) else "ocr"

    def _key_for(self, source: Url | Content) -> str:
        loader = self._loader
        server = urlsplit(loader.base_url or "")
        options = {
            "task": self._task,
            "prompt": loader.prompt,
            "model": loader.model,
            "guard": sorted(loader.guard or ()),
            # Lite takes any model name. Its port is left out, since that may change on a restart.
            "server": f"{server.hostname}{server.path}",
            "by_url": isinstance(source, Url),
        }
        return key_for(source.address.encode() if isinstance(source, Url) else source.data, options)

    def _call(self, source: Url | Content) -> TaskCall:
        tasks, prompt = TaskCalls(self._loader), self._loader.prompt
        asked = {"prompt": prompt} if prompt else {}
        if self._task == "scraper":
            if not isinstance(source, Url):
                raise InvalidInputError("Only an http(s) URL can be scraped.")
            return tasks.scrape(source.address, **asked)
        if self._task == "ocr":
            return tasks.ocr(self._attachment(source), **asked)
        return tasks.transcribe(self._attachment(source), prompt=prompt or WITH_SPEAKERS)

    def _attachment(self, source: Url | Content) -> Attachment:
        if isinstance(source, Url):
            return Attachment("file", source.address)
        return Attachment("file", source.data, source.mime, PurePath(self.name).name)

    def _text_pieces(self, source: Content) -> list[Piece]:
        """A text file needs no reading, so it is decoded here: exactly, and with no bill."""
        uri = resolve(self._attachment(source), self._loader.max_file_bytes).location
        text = base64.b64decode(uri.partition(",")[2]).decode()
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        details = {"page_label": "1", "total_pages": 1}
        return [Piece("page 1", text, details)] if text.strip() else []

    def _pieces(self, results: list[Any]) -> list[Piece]:
        if self._task == "scraper":
            return list(_passages.web_pieces(results))
        if self._task == "speech_to_text":
            return list(_passages.speech_pieces(results, self._loader.passage_seconds))
        is_pdf = bool(self._pdf) or (isinstance(self._item, Url) and _content.is_pdf(self._item))
        scan = Scan(results, is_pdf=is_pdf)
        if self._pdf and results and not scan.total:
            scan = Scan(results, _content.page_count(self._pdf), is_pdf=True)
        if missing := scan.missing():
            self.warnings.append(missing)
        return list(scan.pieces(boxes=self._loader.include_boxes))

    def _keep(self, pieces: list[Piece], results: list[Any] | None = None) -> None:
        # Two links may differ only in the token that their name leaves out.
        ambiguous = isinstance(self._item, Url) and self._item.address != self.name
        self.passages = [piece.of(self.name, ambiguous=ambiguous) for piece in pieces]
        if not pieces:
            said = f" The service returned {str(results)[:300]}" if results else ""
            self.warnings.append(f"No text was found in it.{said}")


def _light(error: Exception) -> Exception:
    """Drop what holds the file's bytes, so that a thousand failures do not fill the memory."""
    error.__traceback__ = error.__cause__ = error.__context__ = None
    if isinstance(error, APIError) and (sent := error.request) is not None:
        error.request = type(sent)(sent.method, sent.url)
        if (got := getattr(error, "response", None)) is not None:
            vars(error)["response"] = type(got)(
                got.status_code, headers=got.headers, request=error.request
            )
    return error
