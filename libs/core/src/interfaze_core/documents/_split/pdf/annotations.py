"""What a PDF has beside its pages' text. Neither OCR nor the text layer reads it."""

from collections.abc import Iterator
from typing import Any

from pypdf.generic import DictionaryObject, TextStringObject

from ..._stages import Annotations
from .trimming import as_list, resolved

# These are drawn with their text, or their text is a label for screen readers.
_NO_COMMENTS = ("/FreeText", "/Link", "/Popup", "/Widget")
# The Hidden bit of an annotation's flags.
_IS_HIDDEN = 2
# A damaged name tree may hold itself.
_DEEPEST_TREE = 10
# A warning lists at most this many attached files.
_MOST_NAMED = 10


def annotations_of(page: DictionaryObject) -> Annotations:
    """Return a page's comments, and the addresses that it links to."""
    comments, links = [], []
    for annotation in map(resolved, as_list(_get(page, "/Annots"))):
        flags = _get(annotation, "/F")
        if isinstance(flags, int) and flags & _IS_HIDDEN:
            continue
        if _get(annotation, "/Subtype") not in _NO_COMMENTS:
            comments.append(_get(annotation, "/Contents"))
        links.append(_get(annotation, "/A", "/URI"))
    return Annotations(_texts(comments), tuple(dict.fromkeys(_texts(links))))


def unread_content(root: DictionaryObject) -> Iterator[str]:
    """Yield a warning for what a file holds that is on none of its pages."""
    names = _texts(list(_embedded_names(_get(root, "/Names", "/EmbeddedFiles"), _DEEPEST_TREE)))
    # Distiller leaves its own settings there.
    files = [name for name in names if not name.endswith(".joboptions")]
    if files:
        more = ", and more" if files[_MOST_NAMED:] else ""
        yield (
            f"The files that are attached to it were not read: {', '.join(files[:_MOST_NAMED])}"
            f"{more}. Save them from a PDF viewer to load them."
        )
    form = _get(root, "/AcroForm")
    # A form that has XFA and ordinary fields too shows the same in both.
    # pypdf's `BooleanObject` is truthy even when it is false, so it has to be compared.
    is_only_xfa = _get(root, "/NeedsRendering") == True or not _get(form, "/Fields")  # noqa: E712
    if _get(form, "/XFA") is not None and is_only_xfa:
        yield "It is an XFA form, and only its cover was read. Print it to a PDF in Adobe Reader."


def has_hidden_layers(root: DictionaryObject) -> bool:
    """Say whether any of a file's optional content is switched off."""
    settings = _get(root, "/OCProperties", "/D")
    return bool(_get(settings, "/OFF")) or _get(settings, "/BaseState") == "/OFF"


def _embedded_names(node: Any, depth: int) -> Iterator[Any]:
    pairs = as_list(_get(node, "/Names"))
    for key, file in zip(pairs[::2], map(resolved, pairs[1::2]), strict=False):
        yield _get(file, "/UF") or _get(file, "/F") or resolved(key)
    if not depth:
        return
    for child in as_list(_get(node, "/Kids")):
        yield from _embedded_names(resolved(child), depth - 1)


def _get(found: Any, *keys: str) -> Any:
    """Follow some keys, as far as there are dictionaries."""
    for key in keys:
        found = resolved(found.get(key)) if isinstance(found, DictionaryObject) else None
    return found


def _texts(values: list[Any]) -> tuple[str, ...]:
    """Return the values that are strings and not blank."""
    # pypdf gives bytes for a string that is in none of the encodings that PDF has for text.
    texts = (
        value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        for value in values
        if isinstance(value, bytes | TextStringObject)
    )
    return tuple(text.strip() for text in texts if text.strip())
