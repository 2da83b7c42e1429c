"""Turns whatever holds a document's text into page models."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from ..._layout import PageModel, from_document, from_speech, from_text
from ..._layout.stored import lines_in
from ..._layout.text.alignment import with_boxes
from .._collect import Results, attribute, get_results, web_sources
from .._conversation.messages import Conversation
from .._conversation.naming import name_of_scan, name_of_speech
from .._ocr import OcrResult, Page
from .._page_models import Unplaced, lines_of, markdown_of, models_of
from .._texts import ScrapedPage, SearchHit, Segment, Transcript
from .._view import View, items

_TASKS: dict[type[View], str] = {
    OcrResult: "ocr",
    Transcript: "speech_to_text",
    ScrapedPage: "scraper",
}


def pages_of(given: object) -> list[PageModel]:
    """Return the pages, and the stretches of speech, in anything that `ground` takes."""
    return [page.placed() for page in unplaced_pages_of(given, strings_are_text=False)]


def unplaced_pages_of(given: object, *, strings_are_text: bool) -> list[Unplaced]:
    """Do as `pages_of`, but leave the boxes for later.

    Args:
        given: The sources.
        strings_are_text: Whether a plain string is a source. Otherwise it is a reply's content.
    """
    sources = _SourceSorter(strings_are_text)
    for part in _parts(given):
        sources.add(part)
    return sources.pages()


class _SourceSorter:
    """Sorts sources by their kind, since the pages of one document are laid out together."""

    def __init__(self, strings_are_text: bool) -> None:
        self._strings_are_text = strings_are_text
        self._ready: list[Unplaced] = []
        self._typed: list[Page] = []
        self._segments: list[Segment] = []
        self._passages: list[Any] = []
        self._entries: list[Any] = []
        self._conversation = Conversation()

    def add(self, part: Any) -> None:
        if isinstance(part, View):
            self._add_view(part)
        elif isinstance(part, str):
            self._add_string(part)
        elif hasattr(part, "passages"):
            self._ready += _of_loaded(part)
        elif text_of_passage(part) is not None:
            self._passages.append(part)
        else:
            self._add_reply(part)

    def pages(self) -> list[Unplaced]:
        typed = models_of([(page, None) for page in self._typed])
        spoken = [from_speech(self._segments)] if self._segments else []
        return [
            *self._ready,
            *map(Unplaced, typed + spoken),
            *_of_passages(self._passages),
            *self._conversation.pages(),
            *map(Unplaced, _of_results(get_results(self._entries), self._conversation)),
        ]

    def _add_view(self, view: View) -> None:
        if isinstance(view, Page):
            self._typed.append(view)
        elif isinstance(view, Segment):
            self._segments.append(view)
        elif isinstance(view, Results):
            self._entries += items(view.raw)
        elif isinstance(view, SearchHit):
            self._entries.append({"name": "web_search", "result": [view.raw]})
        elif type(view) in _TASKS:
            self._entries.append({"name": _TASKS[type(view)], "result": view.raw})
        else:
            self._add_reply(view)

    def _add_string(self, text: str) -> None:
        if entries := get_results(text).raw:
            self._entries += entries
        elif not self._conversation.add_text(text) and self._strings_are_text:
            self._ready.append(Unplaced(from_text(text)))

    def _add_reply(self, reply: Any) -> None:
        """Take a reply, a message, or an agent's state with all its messages."""
        self._entries += get_results(reply).raw
        if isinstance(reply, Mapping):
            self._conversation.add_state(reply)
        for message in [reply, *items(attribute(reply, "messages"))]:
            self._conversation.add_message(message)
            found = _parts(attribute(message, "artifact"))
            self._passages += (one for one in found if text_of_passage(one) is not None)


def _parts(given: Any) -> Iterator[Any]:
    if hasattr(given, "source_nodes"):
        yield from _parts(given.source_nodes)
    elif isinstance(given, tuple) and isinstance(attribute(given, "values"), Mapping):
        yield attribute(given, "values")  # LangGraph's snapshot of a state.
    elif isinstance(given, list | tuple | Iterator):
        for part in given:
            yield from _parts(part)
    else:
        yield getattr(given, "node", given)


def _of_results(results: Results, conversation: Conversation) -> Iterator[PageModel]:
    files, addresses = conversation.files, conversation.addresses
    several = len(results.ocr) + len(results.transcripts) > 1
    for index, scan in enumerate(results.ocr):
        name = addresses.get(id(scan.raw)) or name_of_scan(scan, files)
        for page in models_of(list(zip(scan.pages, markdown_of(scan), strict=True))):
            yield replace(page, source=name or (f"ocr[{index}]" if several else None))
    for index, speech in enumerate(results.transcripts):
        name = addresses.get(id(speech.raw)) or name_of_speech(files)
        page = from_speech(speech.segments or [Segment(speech.text)])
        yield replace(page, source=name or (f"transcripts[{index}]" if several else None))
    for index, scraped in enumerate(results.scraped):
        name = addresses.get(id(scraped.raw)) or scraped.title or f"scraped[{index}]"
        yield replace(from_text(scraped.text), source=name)
    for hit in web_sources(results.raw):
        yield replace(from_text(hit.text), source=hit.url)


def _of_loaded(loaded: Any) -> Iterator[Unplaced]:
    """Read a loader's result. Its passages have the text, and its typed results boxes and times."""
    typed: dict[int | None, list[Page]] = defaultdict(list)
    for page in getattr(loaded, "pages", ()):
        typed[page.number].append(page)
    segments = getattr(loaded, "segments", ())
    spoken = [p for p in loaded.passages if segments and "start_seconds" in p.metadata]
    written = [p for p in loaded.passages if not (segments and "start_seconds" in p.metadata)]
    by_page = groupby(_of_passages(written), lambda one: (one.page.source, one.page.number))
    for (_, number), group in by_page:
        chunks = list(group)
        own = _own_page(typed[number], [chunk.page for chunk in chunks])
        for chunk in chunks:
            yield chunk._replace(place=partial(_on_page, own)) if own and not chunk.place else chunk
    if segments:
        names = {passage.metadata["source"] for passage in spoken}
        source = names.pop() if len(names) == 1 else getattr(loaded, "source", None)
        yield Unplaced(replace(from_speech(segments), source=source))


def _on_page(typed: Page, model: PageModel) -> PageModel:
    return replace(with_boxes(model, lines_of(typed)), width=typed.width, height=typed.height)


def _with_stored_boxes(boxes: Any, model: PageModel) -> PageModel:
    return with_boxes(model, lines_in(boxes))


def _own_page(typed: list[Page], models: list[PageModel]) -> Page | None:
    """Take the typed page of some text. A converted file has none, and must not take another's."""
    ours = {word.text for model in models for word in model.words()}
    text = " ".join(model.markdown for model in models)
    for index, page in enumerate(typed):
        theirs = page.text.split()
        if 2 * sum(word in ours or word in text for word in theirs) > len(theirs):
            return typed.pop(index)
    return None


def text_of_passage(value: Any) -> str | None:
    """Return the text of one of our passages, a LangChain document or a LlamaIndex node."""
    if not isinstance(attribute(value, "metadata"), Mapping):
        return None
    # A checkpoint may give a tool's documents back as dicts.
    if isinstance(text := attribute(value, "page_content"), str):
        return text
    text = getattr(value, "text", None)
    return text if isinstance(text, str) else None


def _of_passages(passages: Sequence[Any]) -> Iterator[Unplaced]:
    """Yield each passage once. Two retrievers may find the same."""
    seen = set()
    for passage in passages:
        metadata = dict(attribute(passage, "metadata"))
        boxes = metadata.pop("boxes", None)
        page = from_document(text_of_passage(passage) or "", metadata)
        identity = (page.source, page.number, metadata.get("start_seconds"), page.markdown)
        if identity not in seen:
            seen.add(identity)
            yield Unplaced(page, partial(_with_stored_boxes, boxes) if boxes else None)
