"""A loader's options as keyword arguments, for editors and type checkers."""

from os import PathLike

from .._options import SettingsOptions


class LoaderOptions(SettingsOptions, total=False):
    """The fields of `Loader`, which says what each means: `**options: Unpack[LoaderOptions]`."""

    prompt: str | None
    recursive: bool
    passage_seconds: float
    include_boxes: bool
    max_concurrency: int
    show_progress: bool
    continue_on_error: bool
    cache_dir: str | PathLike[str] | None
