"""Reads the attachments of a chat message, so that their text can stand in their place."""

import asyncio
import hashlib
import html
import logging
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import aclosing, closing
from typing import Any, NamedTuple

from pydantic import PrivateAttr

from .._errors import APIError, InvalidInputError
from .._json import well_formed
from .._media import types
from .._media.attachment import Attachment, identify
from .._media.source import Content, Remote
from .._request.parts import read_part
from .._url_secrets import without_queries_or_users
from ..results._conversation.frames import PlacedText
from ..results._conversation.places import packed, record_of
from ._batch import Batch
from ._keywords import LoaderOptions
from ._passages import Passage
from ._pipeline import LoadResult, load, load_pages, may_be_mended
from ._run.planning import Outcome
from ._run.progress import OnProgress
from ._run.recent import Recent
from ._sources import Source
from ._stages import Work

logger = logging.getLogger("interfaze_core")

# A file must not be able to end its own frame and go on in the user's voice, or to forge a place.
_FRAME_TAG = re.compile(r"<(?=[\s/]*+attachment(?![\w-]))", re.IGNORECASE)
_PLACE_MARK = re.compile(
    r"[^\w\[]*+\[\s*+(?:page\s*+\d|file\s|cut here|\d++\s*+-\s*+\d++\s*+s\b)[^\]]*+\](?!\()",
    re.IGNORECASE,
)
_RECORD = "places"
_USUAL_TYPES = {
    "file": types.PDF,
    "image": "image/png",
    "audio": "audio/mpeg",
    "video": "video/mp4",
}


class AttachmentOptions(LoaderOptions, total=False):
    """The fields of `AttachmentReader`, for `**options: Unpack[AttachmentOptions]`."""

    images: bool
    videos: bool


class _Unread(NamedTuple):
    position: int
    attachment: Attachment
    name: str
    key: str | None
    """Of its bytes and name. What a URL holds may change."""


class AttachmentReader(Batch):
    """Reads the documents and recordings among a message's content parts.

    It takes a loader's options. Each file becomes a text like this, with `[0-60 s]` in place of
    the pages for a recording:

    ```text
    <attachment name="lease.pdf" id="5f3a9c1e">
    [Page 1]
    Lease of flat 4B
    </attachment>
    ```

    `ground` and `cite` take such a text. With `include_boxes`, they also find its words' boxes.

    A file that cannot be read gets a note for the model in there. An outage raises its error, and
    the files read before it are remembered for the next try.
    """

    images: bool = False
    """Read the text in images too."""

    videos: bool = False
    """Transcribe videos too."""

    _recent: Recent[str] = PrivateAttr(default_factory=lambda: Recent(32))

    def read(
        self, parts: Iterable[Any], *, on_progress: OnProgress | None = None
    ) -> list[str | None]:
        """Return a text for each `Attachment` or OpenAI-style part, or `None` if it is to stay.

        Args:
            parts: The items of a message's content.
            on_progress: Gets a dict with a file's `name`, `pages_done`, `total_pages` if known, and
                whether it is `done`. It may be called in another thread.
        """
        texts, unread = self._triage(parts)
        if unread:
            files = [each.attachment for each in unread]
            with closing(self._outcomes(files, None, on_progress)) as results:
                for each, result in zip(unread, results, strict=True):
                    texts[each.position] = self._text(each, result)
        return texts

    async def aread(
        self, parts: Iterable[Any], *, on_progress: OnProgress | None = None
    ) -> list[str | None]:
        """Do as `read`, for `await`."""
        texts, unread = await asyncio.to_thread(self._triage, parts)
        if unread:
            files = [each.attachment for each in unread]
            async with aclosing(self._aoutcomes(files, None, on_progress)) as results:
                for each in unread:
                    result = await anext(results)
                    texts[each.position] = await asyncio.to_thread(self._text, each, result)
        return texts

    def _work(self, source: Source) -> Work[LoadResult]:
        if not self.include_boxes:
            return (yield from load(source, self))
        result, pages = yield from load_pages(source, self)
        for passage, page in zip(result.passages, pages, strict=True):
            passage.metadata[_RECORD] = record_of(page)
        return result

    def _pages_in(self, outcome: LoadResult) -> int:
        return sum("page_label" in passage.metadata for passage in outcome.passages)

    def _ends_the_run(self, outcome: Outcome) -> bool:
        return False

    def _account_for(self, outcome: Outcome) -> Outcome:
        return outcome  # Failures and warnings go to the model.

    def _triage(self, parts: Iterable[Any]) -> tuple[list[str | None], list[_Unread]]:
        """Return the texts that are known with no request, and the files that need reading."""
        texts: list[str | None] = []
        unread = []
        for position, part in enumerate(parts):
            found = self._text_or_file(position, part)
            if isinstance(found, _Unread):
                unread.append(found)
                texts.append(None)
            else:
                texts.append(found)
        return texts, unread

    def _text_or_file(self, position: int, part: Any) -> str | _Unread | None:
        if not (attachment := _as_attachment(part)):
            return None
        try:
            file = self._to_read(position, attachment)
        except InvalidInputError as error:
            why = without_queries_or_users(str(error))
            note = _mark(f"It could not be read. {why}")
            return _wrapped(attachment.filename or attachment.kind, [note])
        if file and file.key:
            return self._recent.get(file.key) or file
        return file

    def _to_read(self, position: int, attachment: Attachment) -> _Unread | None:
        """Return a file for the loader, or `None` if the attachment is for the model itself."""
        is_for_the_provider = attachment.file_id and not (attachment.url or attachment.base64)
        if is_for_the_provider or self._stays(attachment.kind):
            return None
        content, mime = identify(attachment, sys.maxsize)
        family = (mime or "").partition("/")[0]
        if self._stays(family) and attachment.kind != "audio":
            return None
        return _as_unread(position, attachment, content, mime)

    def _stays(self, kind: str) -> bool:
        return (kind == "image" and not self.images) or (kind == "video" and not self.videos)

    def _text(self, each: _Unread, result: LoadResult) -> str:
        if result.error and may_be_mended(result.error):
            cause = result.error.__cause__
            raise cause if isinstance(cause, APIError) else result.error
        notes = [
            *result.warnings,
            *(f"{name} was left out: {why}." for name, why in result.skipped.items()),
        ]
        if result.error:
            logger.warning("%s", result.error)
            notes.append(str(result.error).replace(result.source, each.name))
        text = _wrapped(each.name, [*map(_mark, notes), *_lines(result)])
        if boxes := packed(str(one.metadata.get(_RECORD, "")) for one in result.passages):
            text = PlacedText(text, boxes)
        if each.key and not result.error:
            self._recent.put(each.key, text)
        return text


def _as_unread(
    position: int, attachment: Attachment, content: Remote | Content, mime: str | None
) -> _Unread:
    name = attachment.filename or content.name or attachment.kind + types.extension(mime or "")
    if isinstance(content, Remote):
        # It came as a file, so it is no page to scrape. Its name is no URL to fetch again.
        link = Attachment("file", content.url, mime or _USUAL_TYPES[attachment.kind])
        return _Unread(position, link, name, None)
    data = content.content()
    key = f"{hashlib.sha256(data).hexdigest()} {mime} {name}"
    label = attachment.format if "charset" in (attachment.format or "") else mime
    return _Unread(position, Attachment("file", data, label, name), name, key)


def _as_attachment(part: Any) -> Attachment | None:
    try:
        found = read_part(part)
    except InvalidInputError:
        return None  # Another provider's block, which its model may know.
    return found if isinstance(found, Attachment) else None


def _lines(result: LoadResult) -> Iterator[str]:
    source = result.source
    for passage in result.passages:
        if passage.metadata["source"] != source:
            source = str(passage.metadata["source"])
            yield _mark(f"File {source}")
        if place := _place(passage):
            yield place
        yield "".join(map(_without_mark, passage.text.splitlines(keepends=True)))


def _mark(words: str) -> str:
    """Return a line of our own. A file's name in it cannot start another."""
    return f"[{' '.join(words.splitlines())}]"


def _without_mark(line: str) -> str:
    return line.replace("[", "&#91;", 1) if _PLACE_MARK.match(line) else line


def _place(passage: Passage) -> str | None:
    details = passage.metadata
    if "start_seconds" in details:
        return f"[{details['start_seconds']:.0f}-{details['end_seconds']:.0f} s]"
    return f"[Page {details['page_label']}]" if "page_label" in details else None


def _wrapped(name: str, lines: list[str]) -> str:
    body = _FRAME_TAG.sub("&lt;", well_formed("\n".join(lines)))
    shown = html.escape(well_formed(" ".join(name.replace("\0", "").split())))
    digest = hashlib.sha256(f"{shown}\n{body}".encode()).hexdigest()[:8]
    return f'<attachment name="{shown}" id="{digest}">\n{body}\n</attachment>'
