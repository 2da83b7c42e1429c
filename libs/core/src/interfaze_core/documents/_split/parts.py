"""The request for a piece of media, and the key under which its results are cached."""

import hashlib
import json
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import urlsplit

from ..._errors import InvalidInputError
from ..._media import types
from ..._media.attachment import Attachment
from ..._media.convert import REJECTED
from ..._tasks.requests import WITH_SPEAKERS, TaskRequest, ask
from .._options import LoadOptions
from .._sources import Url
from .._stages import Answer, Media, Part, Place, Work


def task_for(media: Media, options: LoadOptions) -> str:
    """Return the task that reads the media."""
    if options.task:
        return options.task
    if media.mime is None or (isinstance(media.source, Url) and media.mime in types.READ_HERE):
        return "scraper"
    return "speech_to_text" if types.is_recording(media.mime) else "ocr"


def whole_part(media: Media, options: LoadOptions) -> Part:
    """Return the one request for all of a file or URL."""
    source, task = media.source, task_for(media, options)
    if isinstance(source, Url):
        content = source.address.encode()
        attachment = Attachment("file", source.address, source.stated_type)
    else:
        content = source.read(options.max_file_bytes)
        attachment = Attachment("file", content, media.mime, PurePath(source.name).name)
    key = cache_key(
        hashlib.sha256(content).hexdigest(), task, options, by_url=isinstance(source, Url)
    )
    # A web page may be empty only for now, and a PDF's pages are judged one by one.
    may_be_wordless = task != "scraper" and media.mime not in (types.PDF, None)
    return Part(request_for(task, attachment, options.prompt), key, Place(), may_be_wordless)


def from_cache(key: str, place: Place, options: LoadOptions) -> Work[list[Answer]]:
    """Return the answer that the cache has under a key, or none."""
    answers = (yield [Part(None, key, place)]) if options.cache_dir else []
    return [answer for answer in answers if answer.results]


def ask_unconverted(
    media: Media, options: LoadOptions, whole: Part, size: int, problem: Exception
) -> Work[list[Answer]]:
    """Send what could not be converted, if the service may take it. If not, raise the problem."""
    may_be_read = media.mime in types.ACCEPTED or options.task
    if size <= options.max_file_bytes and may_be_read and media.mime not in types.REJECTED:
        return (yield [replace(whole_part(media, options), place=whole.place)])
    if cached := (yield from from_cache(whole.key, whole.place, options)):
        return cached
    if size > options.max_file_bytes:
        raise InvalidInputError(
            f"It is over the limit of {options.max_file_bytes:,} bytes (max_file_bytes), "
            f"and cannot be made smaller. {problem}"
        )
    if media.mime in types.REJECTED:
        raise InvalidInputError(f"{REJECTED} {problem}")
    raise problem


def request_for(task: str, attachment: Attachment, prompt: str | None) -> TaskRequest:
    """Return a task's request. Without a prompt, it asks for all the text."""
    if task == "speech_to_text":
        return ask.transcribe(attachment, prompt=prompt or WITH_SPEAKERS)
    if task == "ocr":
        return ask.ocr(attachment, prompt=prompt) if prompt else ask.ocr(attachment)
    url = attachment.source
    if not isinstance(url, str):
        raise InvalidInputError("Only an http(s) URL can be scraped.")
    return ask.scrape(url, prompt=prompt) if prompt else ask.scrape(url)


def cache_key(sha256: str, task: str, options: LoadOptions, **details: object) -> str:
    """Return the key for content with this digest. It is a stored format.

    Unset values stay out, so that adding one keeps old keys valid.
    """
    server = urlsplit(options.base_url or "")
    values = {
        "task": task,
        "prompt": options.prompt,
        "model": options.model,
        "guard": sorted(options.guard or ()),
        # A self-hosted server takes any model name. Its port may change on a restart.
        "server": f"{server.hostname}{server.path}",
        **details,
    }
    given = {name: value for name, value in values.items() if value}
    return hashlib.sha256(json.dumps([sha256, given], sort_keys=True).encode()).hexdigest()
