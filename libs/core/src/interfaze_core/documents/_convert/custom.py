"""The user's own converters: the functions in `converters=`, each under a suffix or a MIME type."""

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
    by_key = _normalize_keys(converters)
    for key in _keys_for(file, mime):
        if key and key in by_key:
            return by_key[key]
    return None


def _normalize_keys(converters: Mapping[str, Converter]) -> dict[str, Converter]:
    """Return the functions under their keys in lower case, and under our spelling of each type."""
    as_written = {key.lower(): function for key, function in converters.items()}
    respelled = {}
    for key, function in converters.items():
        if "/" not in key:
            continue
        mime = types.canonical(key)
        # `canonical` calls any unknown kind of text `text/plain`, and its function would then
        # get every text file.
        if mime and mime != "text/plain":
            respelled[mime] = function
    return respelled | as_written


def _keys_for(file: File, mime: str | None) -> list[str | None]:
    """Return the keys that a file's function may be under, the most specific first."""
    suffix = PurePosixPath(file.name).suffix.lower()
    if mime in types.KNOWN and mime not in ("text/plain", types.ZIP):
        return [suffix, mime]
    # The bytes tell little, so the type that it came with and that of its suffix go first.
    stated = (file.stated_type or "").partition(";")[0].strip().lower()
    guessed, _ = mimetypes.guess_type(f"file{suffix}")
    return [suffix, stated, guessed, mime]


def read_with(converter: Converter, file: File) -> Text:
    """Return a page for each text that the function gives."""
    result = converter(file.read())
    is_several = isinstance(result, Iterable) and not isinstance(result, str | bytes)
    texts = list(result) if is_several else [result]
    pieces = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise InvalidInputError(
                f"Its converter gave a {type(text).__name__}. Return a string, or several."
            )
        pieces += page(text, number, len(texts))
    return Text(file.name, pieces)
