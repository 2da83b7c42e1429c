"""The options that steer a source through the stages."""

from pathlib import Path

from pydantic import Field, field_serializer, field_validator

from .._errors import InvalidInputError
from .._settings import Settings

_TASKS = ("ocr", "speech_to_text", "scraper")


class LoadOptions(Settings):
    """How sources are read. `task` may be `ocr`, `speech_to_text` or `scraper`."""

    prompt: str | None = None
    """What to ask of the task, in place of all the text."""

    recursive: bool = True
    """Load the folders inside a folder."""

    passage_seconds: float = Field(default=60, gt=0)
    """About how long a passage of a recording is."""

    include_boxes: bool = False
    """Add `boxes`, `page_width` and `page_height` to each page's metadata."""

    max_concurrency: int = Field(default=4, ge=1)
    """How many requests to have in flight at once."""

    show_progress: bool = False
    """Show a progress bar."""

    continue_on_error: bool = False
    """Go on after a source fails, and list it in `failures`."""

    cache_dir: Path | None = None
    """A folder in which to keep results, so that no file is paid for twice."""

    @field_validator("task")
    @classmethod
    def _check_loading_task(cls, task: str | None) -> str | None:
        if task not in (None, *_TASKS):
            raise InvalidInputError(f"A loader's task is one of {', '.join(_TASKS)}, not {task!r}.")
        return task

    @field_serializer("cache_dir")
    def _dump_cache_dir(self, folder: Path | None) -> str | None:
        # LlamaIndex hands a plain dump to `json`.
        return None if folder is None else str(folder)
