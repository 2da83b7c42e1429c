"""OpenDocument presentations. anydoc does not say where a slide ends, so it gets one at a time."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..._sources.files import File
from ..anydoc_markdown import AnydocWriter, parse
from ..job import Item, Job
from ..opendocument import (
    DRAW,
    PRESENTATION,
    TEXT,
    OpenDocument,
    open_document,
    take_comments,
    text_in,
)
from .slide import Slide, slide_pages


def read_odp(file: File, job: Job) -> Iterator[Item]:
    """Yield each slide."""
    with open_document(file, job) as document:
        slides = document.body.findall(f"{DRAW}page")
        yield from slide_pages(file, job, slides, partial(_read_slide, document))


def _read_slide(document: OpenDocument, slide: Any) -> Slide | None:
    if document.effects_of(slide.get(f"{DRAW}style-name")).is_hidden:
        return None
    comments = take_comments(slide)
    notes = _take(slide, f"{PRESENTATION}notes", f"*[@{PRESENTATION}class='notes']")
    title = _take(slide, f"*[@{PRESENTATION}class='title']", ".")
    has_words = any(text_in(paragraph).strip() for paragraph in slide.iter(f"{TEXT}p"))
    has_picture = slide.find(f".//{DRAW}image") is not None
    document.body[:] = [slide]  # The file that anydoc gets has only this slide.
    body = AnydocWriter(parse(document.packed(), "odp")).whole()
    return Slide(
        title=" ".join(title.split()),
        body=body,
        notes=notes,
        comments=comments,
        may_be_a_scan=has_picture and not has_words,
    )


def _take(slide: Any, path: str, inner: str) -> str:
    """Remove something from a slide, and return the text of its `inner` part."""
    found = slide.find(path)
    if found is None:
        return ""
    slide.remove(found)
    return "\n".join(map(text_in, found.iterfind(f"{inner}//{TEXT}p"))).strip()
