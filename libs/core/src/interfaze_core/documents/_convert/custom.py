"""The user's own converters."""

import mimetypes
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

from ..._errors import InvalidInputError
from ..._media import types
from .._sources.files import File
from .._stages import Text
from .job import page

Converter = Callable[[bytes], Any]


def converter_for(
    file: File, mime: str | None, converters: Mapping[str, Converter]
) -> Converter | None:
    """Return the function for a file's suffix or type, if there is one."""
    if not converters:
        return None
    # Any unknown kind of text is `text/plain` to `canonical`, so such a key counts only as written.
    by_key = {
        kind: function
        for key, function in converters.items()
        if "/" in key and (kind := types.canonical(key)) and kind != "text/plain"
    } | {key.lower(): function for key, function in converters.items()}
    suffix = PurePosixPath(file.name).suffix.lower()
    keys = [suffix, mime]
    if mime not in types.KNOWN or mime in ("text/plain", types.ZIP):  # The bytes tell little.
        stated = (file.stated_type or "").partition(";")[0].strip().lower()
        keys[1:1] = [stated, mimetypes.guess_type(f"file{suffix}")[0]]
    return next((by_key[key] for key in keys if key and key in by_key), None)


def read_with(converter: Converter, file: File) -> Text:
    """Return a page for each text that the function gives."""
    given = converter(file.read())
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    texts = list(given) if several else [given]
    for text in texts:
        if not isinstance(text, str):
            raise InvalidInputError(
                f"Its converter gave a {type(text).__name__}. Return a string, or several."
            )
    pages = (page(text, number, len(texts)) for number, text in enumerate(texts, 1))
    return Text(file.name, [piece for pieces in pages for piece in pieces])
