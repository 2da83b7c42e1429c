"""A loader's options as keyword arguments, for editors and type checkers."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any

from pydantic import SecretStr

from .._options import SettingsOptions


class PacingOptions(SettingsOptions, total=False):
    """The settings, and the rate limits that loaders, retrievers and tools all take."""

    requests_per_second: float | None
    rate_limiter: Any


class LoaderOptions(PacingOptions, total=False):
    """The fields of `Loader`, which says what each means: `**options: Unpack[LoaderOptions]`."""

    prompt: str | None
    recursive: bool
    passage_seconds: float
    include_boxes: bool
    chunk_size: int | None
    pages: str | None
    pages_per_request: int
    password: str | SecretStr | None
    text_layer: bool
    encoding: str | None
    converters: Mapping[str, Callable[[bytes], Any]] | None
    max_concurrency: int
    show_progress: bool
    continue_on_error: bool
    cache_dir: str | PathLike[str] | None
