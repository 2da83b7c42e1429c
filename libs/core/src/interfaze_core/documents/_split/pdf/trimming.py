"""Leaves a page only what it needs to be drawn, so that a copy of it brings no more along.

Many writers give all pages one list of all the pictures, and a link leads to another page. The
changes are made to pypdf's objects in memory, never to the file.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NameObject,
    PdfObject,
    StreamObject,
)

_PAGE_KEYS = {"/MediaBox", "/CropBox", "/Rotate", "/UserUnit", "/Contents", "/Resources", "/Group"}
_NAMED_RESOURCES = ("/XObject", "/Font", "/Pattern", "/Shading", "/ExtGState", "/Properties")
_NOT_DRAWN = ("/PieceInfo", "/Metadata", "/Alternates", "/AF")
# An annotation's keys that lead to other pages and annotations, and to embedded files.
_ANNOTATION_LINKS = {"/P", "/Parent", "/Popup", "/IRT", "/Dest", "/A", "/AA"}
_ANNOTATION_FILES = {"/FS", "/Sound", "/Movie", "/3DD", "/RichMediaContent", "/RichMediaSettings"}
# What a form field inherits from its parents, which a damaged file may link in a circle.
_FIELD_KEYS = ("/FT", "/Ff", "/V", "/DA", "/Q", "/Opt", "/MaxLen")
_DEEPEST_FIELD = 32
_NAME = re.compile(rb"/[^\s\0/\[\]<>(){}%]*")


def trim_page(page: DictionaryObject) -> None:
    """Drop what a page does not show."""
    annotations = [resolved(item) for item in as_list(resolved(page.get("/Annots")))]
    for key in page.keys() - _PAGE_KEYS:
        del page[key]
    page[NameObject("/Type")] = NameObject("/Page")
    shown = [
        _trim_annotation(item)
        for item in annotations
        if isinstance(item, DictionaryObject) and item.get("/Subtype") not in ("/Link", "/Popup")
    ]
    if shown:
        page[NameObject("/Annots")] = ArrayObject(shown)
    _trim_resources(page)


def trim_catalog(root: DictionaryObject, pages: Sequence[DictionaryObject]) -> dict[str, Any]:
    """Return what a file says of how to draw its pages: hidden layers, and a form's fonts."""
    kept = {}
    if "/OCProperties" in root:
        kept["/OCProperties"] = root["/OCProperties"]
    fields = _form_fields(pages)
    form = resolved(root.get("/AcroForm")) if fields else None
    if isinstance(form, DictionaryObject):
        looks = {key: form[key] for key in form if key in ("/DA", "/DR", "/NeedAppearances")}
        kept["/AcroForm"] = DictionaryObject({**looks, NameObject("/Fields"): ArrayObject(fields)})
    return kept


def objects_of(page: DictionaryObject) -> Iterator[tuple[int, PdfObject]]:
    """Yield each numbered object that a page leads to, trimmed, with its number."""
    seen = set()
    waiting: list[Any] = list(page.values())
    while waiting:
        item = waiting.pop()
        if isinstance(item, IndirectObject):
            number = item.idnum
            if number in seen:
                continue
            item = item.get_object()
            if item is None:
                continue
            seen.add(number)
            if isinstance(item, StreamObject):
                _trim_stream(item)
            yield number, item
        if isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list):
            waiting += item


def content_of(owner: DictionaryObject) -> bytes:
    """Return the drawing commands of a page, a form or a pattern."""
    if isinstance(owner, StreamObject):
        return owner.get_data()
    streams = map(resolved, as_list(resolved(owner.get("/Contents"))))
    return b"\n".join(stream.get_data() for stream in streams if isinstance(stream, StreamObject))


def _form_fields(pages: Sequence[DictionaryObject]) -> list[Any]:
    annotations = [item for page in pages for item in page.get("/Annots", ())]
    return [item for item in annotations if resolved(item).get("/Subtype") == "/Widget"]


def _trim_stream(stream: StreamObject) -> None:
    for key in _NOT_DRAWN:
        stream.pop(key, None)
    _trim_resources(stream)


def _trim_annotation(annotation: DictionaryObject) -> PdfObject:
    """Copy what an annotation inherits into it, and then cut its links to other objects."""
    field = annotation
    for _ in range(_DEEPEST_FIELD):
        field = resolved(field.get("/Parent"))
        if not isinstance(field, DictionaryObject):
            break
        for key in field.keys() & _FIELD_KEYS:
            annotation.setdefault(NameObject(key), field.raw_get(key))
    # A signature's value leads to the whole document.
    signature = {"/V"} if annotation.get("/FT") == "/Sig" else set()
    for key in annotation.keys() & (_ANNOTATION_LINKS | _ANNOTATION_FILES | signature):
        del annotation[key]
    return getattr(annotation, "indirect_reference", None) or annotation


def _trim_resources(owner: DictionaryObject) -> None:
    """Keep only the fonts, pictures and other resources that the owner's content names."""
    resources = resolved(owner.get("/Resources"))
    if not isinstance(resources, DictionaryObject):
        return
    by_kind = {}
    for kind in _NAMED_RESOURCES:
        listed = resolved(resources.get(kind))
        if isinstance(listed, DictionaryObject):
            by_kind[kind] = listed
    used = sorted(_used_names(owner, list(by_kind.values())))
    # A new object, since others may share the old one.
    owner[NameObject("/Resources")] = trimmed = DictionaryObject(resources.items())
    for kind, listed in by_kind.items():
        kept = {NameObject(name): listed.raw_get(name) for name in used if name in listed}
        trimmed[NameObject(kind)] = DictionaryObject(kept)


def _used_names(owner: DictionaryObject, resources: list[DictionaryObject]) -> set[str]:
    """Return the names in the owner's content, and in the streams that borrow its resources."""
    used: set[str] = set()
    waiting = [owner]
    while waiting:
        names = _names_in(content_of(waiting.pop())) - used
        used |= names
        for listed in resources:
            for name in names & listed.keys():
                waiting += _borrowers(listed[name])
    return used


def _borrowers(resource: Any) -> list[StreamObject]:
    """Return the streams of a form or a drawn font that may use the resources of its page."""
    if not isinstance(resource, DictionaryObject) or resolved(resource.get("/Resources")):
        return []
    streams = [resource] if resource.get("/Subtype") == "/Form" else []
    streams += map(resolved, (resolved(resource.get("/CharProcs")) or {}).values())
    return [stream for stream in streams if isinstance(stream, StreamObject)]


def _names_in(content: bytes) -> set[str]:
    """Return each name in some content, in every way that pypdf may have decoded it."""
    names = [NameObject.unnumber(name) for name in set(_NAME.findall(content))]
    return {name.decode(charset, "replace") for name in names for charset in NameObject.CHARSETS}


def resolved(value: Any) -> Any:
    """Return a value, or the object that it refers to."""
    return value.get_object() if isinstance(value, IndirectObject) else value


def as_list(value: Any) -> list[Any]:
    """Return an array as it is, and any other value as the only item of one."""
    return value if isinstance(value, list) else [value]
