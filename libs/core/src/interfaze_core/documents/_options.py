"""The options that steer a source through the stages."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from pydantic import Field, SecretStr, field_validator

from .._errors import InvalidInputError
from .._service import MAX_PAGES
from ._pages.ranges import page_ranges
from ._run.settings import CachedSettings

_TASKS = ("ocr", "speech_to_text", "scraper")


class LoadOptions(CachedSettings):
    """How sources are read. `task` may be `ocr`, `speech_to_text` or `scraper`."""

    _live_fields: ClassVar[tuple[str, ...]] = (*CachedSettings._live_fields, "converters")

    prompt: str | None = None
    """What to ask of the task, in place of all the text."""

    recursive: bool = True
    """Load the folders inside a folder."""

    passage_seconds: float = Field(default=60, gt=0)
    """About how long a passage of a recording is."""

    include_boxes: bool = False
    """Add `boxes`, `page_width` and `page_height` to each page's metadata."""

    chunk_size: int | None = Field(default=None, ge=1)
    """Makes a loader give chunks of at most this many characters, in place of whole pages."""

    pages: str | None = None
    """Which pages to read, such as `"1-10,15"` or `"20-"`. Only those are sent."""

    pages_per_request: int = Field(default=MAX_PAGES, ge=1)
    """The most pages to send at once. Fewer make more requests, which run side by side."""

    password: SecretStr | None = Field(default=None, exclude=True, repr=False)
    """Opens locked PDFs. It is never sent, dumped, logged or put in a cache key."""

    text_layer: bool = False
    """Read a PDF's own text where a page has good text, and send only the other pages."""

    encoding: str | None = None
    """The encoding of text files. By default it is detected."""

    converters: Mapping[str, Callable[[bytes], Any]] | None = Field(default=None, exclude=True)
    """Your own functions by MIME type. Each takes a file's bytes, and returns a text or several."""

    max_concurrency: int = Field(default=4, ge=1)
    """How many requests to have in flight at once."""

    show_progress: bool = False
    """Show a progress bar."""

    continue_on_error: bool = False
    """Go on after a source fails, and list it in `failures`."""

    @field_validator("task")
    @classmethod
    def _check_loading_task(cls, task: str | None) -> str | None:
        if task not in (None, *_TASKS):
            raise InvalidInputError(f"A loader's task is one of {', '.join(_TASKS)}, not {task!r}.")
        return task

    @field_validator("pages")
    @classmethod
    def _check_pages(cls, pages: str | None) -> str | None:
        if pages is not None:
            page_ranges(pages)
        return pages

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            raise InvalidInputError(
                f"Unknown encoding {encoding!r}. Try 'cp1251' or 'gbk'."
            ) from None
        return encoding
