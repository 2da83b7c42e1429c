"""The requests for a picture: one for each page, in a form that every server reads."""

from dataclasses import dataclass, replace
from pathlib import PurePath

from ..._extras import MissingExtraError
from ..._media import containers, types
from ..._media.attachment import TypedAttachment
from ..._media.pictures import open_picture
from ..._media.source import UndecodableError
from ..._tasks.requests import TaskRequest
from ...results import OcrResult
from .._options import LoadOptions
from .._pages.ranges import some_pages
from .._sources import File
from .._stages import Answer, Media, Part, Place, Work
from .parts import ask_unconverted, cache_key, from_cache, request_for, whole_part

# This lets a plan count the page. The answer gets the place of a whole file again.
_ONLY_PAGE = Place(pages=(1,))
_ANIMATION = "It is an animation, and only its first frame was read."


@dataclass(frozen=True, slots=True)
class _PicturePage:
    """One page, which is converted only if it has to be sent."""

    file: File
    mime: str
    offset: int
    max_bytes: int
    prompt: str | None

    def build(self) -> TaskRequest:
        with self.file.open() as opened, open_picture(opened, self.mime) as picture:
            data, mime = picture.encode(self.offset, self.max_bytes)
        attachment = TypedAttachment("file", data, mime, PurePath(self.file.name).name)
        return request_for("ocr", attachment, self.prompt)

    def is_blank(self) -> bool:
        with self.file.open() as opened, open_picture(opened, self.mime) as picture:
            return picture.is_blank(self.offset)


def ask_for_picture(file: File, mime: str, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for each page that is wanted, and return the answers in order."""
    media, sha256, size = Media(file, mime), file.sha256(), file.size()
    key = cache_key(sha256, "ocr", options)
    try:
        with file.open() as opened, open_picture(opened, mime) as picture:
            offsets = picture.pages()
            is_plain = size <= options.max_file_bytes and picture.is_plain
            is_animated = not is_plain and picture.is_animated
        pages = [
            _PicturePage(file, mime, offset, options.max_file_bytes, options.prompt)
            for offset in offsets
        ]
        if len(pages) == 1:
            part = whole_part(media, options) if is_plain else Part(pages[0], key)
            [answer] = yield [replace(part, place=_ONLY_PAGE, may_be_wordless=True)]
            notes = [_ANIMATION] if is_animated else []
            return [replace(answer, place=Place(), warnings=(*answer.warnings, *notes))]
    except (MissingExtraError, UndecodableError) as problem:
        # Sent as it is, a TIFF of several pages might have only its first page read.
        with file.open() as opened:
            if mime == types.TIFF and containers.has_more_pages(opened):
                raise
        [answer] = yield from ask_unconverted(
            media, options, Part(None, key, _ONLY_PAGE), size, problem
        )
        return [replace(answer, place=Place())]
    return (yield from _ask_for_each(pages, sha256, options))


def _ask_for_each(
    pages: list[_PicturePage], sha256: str, options: LoadOptions
) -> Work[list[Answer]]:
    total, wanted = len(pages), some_pages(options.pages, len(pages))
    stored = yield from _cached_whole(sha256, total, wanted, options)
    known = {number for answer in stored for number in answer.place.pages}
    fresh = yield [
        Part(
            pages[number - 1],
            cache_key(sha256, "ocr", options, picture_page=number),
            Place(pages=(number,), total_pages=total),
            may_be_wordless=True,
        )
        for number in wanted
        if number not in known
    ]
    return stored + [_mark_if_blank(answer, pages) for answer in fresh]


def _cached_whole(
    sha256: str, total: int, wanted: list[int], options: LoadOptions
) -> Work[list[Answer]]:
    """Return what version 0.1 cached for the whole file, if all of its pages are wanted.

    It holds every page, or only the first if a self-hosted server read it.
    """
    answers = yield from from_cache(cache_key(sha256, "ocr", options), Place(), options)
    count = sum(len(OcrResult(result).pages) for answer in answers for result in answer.results)
    held = tuple(range(1, count + 1))
    if count not in (1, total) or not set(held) <= set(wanted):
        return []
    return [replace(answer, place=Place(pages=held, total_pages=total)) for answer in answers]


def _mark_if_blank(answer: Answer, pages: list[_PicturePage]) -> Answer:
    """Tell a page that has nothing on it from one that the service failed to read."""
    if _has_text(answer):
        return answer
    [number] = answer.place.pages
    return replace(answer, blank=pages[number - 1].is_blank())


def _has_text(answer: Answer) -> bool:
    return any(OcrResult(result).text.strip() for result in answer.results)
