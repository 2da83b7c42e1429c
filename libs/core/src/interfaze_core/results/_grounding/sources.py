"""Turns whatever holds a document's text into page models, for `ground` and for `cite`.

Sources may be typed results, a loader's result, passages, a framework's documents or nodes,
replies, messages or an agent's state. Core imports no framework, so each is known by its fields.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from ..._layout import PageModel, from_document, from_speech, from_text
from ..._layout.stored import lines_in
from ..._layout.text.alignment import with_boxes
from .._collect import Results, attribute, get_results, web_sources
from .._conversation.messages import Conversation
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
    """Return the pages in some sources, whose boxes are worked out only when they are asked for.

    Args:
        given: The sources.
        strings_are_text: Whether a plain string is a source. Otherwise it is a reply's content.
    """
    sources = _SourceSorter(strings_are_text)
    for part in _flatten(given):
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
            self._ready += _loaded_pages(part)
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
            *_passage_pages(self._passages),
            *self._conversation.pages(),
            *map(Unplaced, _result_pages(get_results(self._entries), self._conversation)),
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
            found = _flatten(attribute(message, "artifact"))
            self._passages += (one for one in found if text_of_passage(one) is not None)


def _flatten(given: Any) -> Iterator[Any]:
    """Yield the single sources within lists, engines' responses and scored nodes."""
    if hasattr(given, "source_nodes"):
        yield from _flatten(given.source_nodes)
    elif isinstance(given, tuple) and isinstance(attribute(given, "values"), Mapping):
        yield attribute(given, "values")  # LangGraph's snapshot of a state.
    elif isinstance(given, list | tuple | Iterator):
        for part in given:
            yield from _flatten(part)
    else:
        yield getattr(given, "node", given)


def _result_pages(results: Results, conversation: Conversation) -> Iterator[PageModel]:
    """Yield the pages of the built-in tools' results, each under the best name that is known."""
    has_several = len(results.ocr) + len(results.transcripts) > 1

    def name_of(result: OcrResult | Transcript, position: str) -> str | None:
        name = conversation.url_of(result) or conversation.file_name_of(result)
        # A position is a name only where there are several results to tell apart.
        return name or (position if has_several else None)

    for index, scan in enumerate(results.ocr):
        name = name_of(scan, f"ocr[{index}]")
        for page in models_of(list(zip(scan.pages, markdown_of(scan), strict=True))):
            yield replace(page, source=name)
    for index, speech in enumerate(results.transcripts):
        page = from_speech(speech.segments or [Segment(speech.text)])
        yield replace(page, source=name_of(speech, f"transcripts[{index}]"))
    for index, scraped in enumerate(results.scraped):
        name = conversation.url_of(scraped) or scraped.title or f"scraped[{index}]"
        yield replace(from_text(scraped.text), source=name)
    for hit in web_sources(results.raw):
        yield replace(from_text(hit.text), source=hit.url)


def _loaded_pages(loaded: Any) -> Iterator[Unplaced]:
    """Read a loader's result. Its passages have the text, and its typed results boxes and times."""
    segments = getattr(loaded, "segments", ())
    written, recordings = [], set()
    for passage in loaded.passages:
        if segments and "start_seconds" in passage.metadata:
            recordings.add(passage.metadata["source"])
        else:
            written.append(passage)
    yield from _add_typed_boxes(_passage_pages(written), getattr(loaded, "pages", ()))
    if segments:
        source = recordings.pop() if len(recordings) == 1 else getattr(loaded, "source", None)
        yield Unplaced(replace(from_speech(segments), source=source))


def _add_typed_boxes(chunks: Iterable[Unplaced], typed_pages: Iterable[Page]) -> Iterator[Unplaced]:
    """Let each chunk that has no boxes of its own take those of its typed page."""
    typed_by_number: dict[int | None, list[Page]] = defaultdict(list)
    for page in typed_pages:
        typed_by_number[page.number].append(page)
    for (_, number), group in groupby(chunks, lambda chunk: (chunk.page.source, chunk.page.number)):
        page_chunks = list(group)
        typed = _take_typed_page(typed_by_number[number], [chunk.page for chunk in page_chunks])
        for chunk in page_chunks:
            if typed and not chunk.place:
                yield chunk._replace(place=partial(_with_typed_boxes, typed))
            else:
                yield chunk


def _with_typed_boxes(typed: Page, model: PageModel) -> PageModel:
    return replace(with_boxes(model, lines_of(typed)), width=typed.width, height=typed.height)


def _with_stored_boxes(boxes: Any, model: PageModel) -> PageModel:
    return with_boxes(model, lines_in(boxes))


def _take_typed_page(typed: list[Page], models: list[PageModel]) -> Page | None:
    """Remove and return the first typed page that has most of its words in some text.

    A number alone does not tell: a converted file has no typed page, and must not take another's.
    """
    ours = {word.text for model in models for word in model.words()}
    text = " ".join(model.markdown for model in models)
    for index, page in enumerate(typed):
        theirs = page.text.split()
        shared = sum(word in ours or word in text for word in theirs)
        if shared > len(theirs) / 2:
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


def _passage_pages(passages: Sequence[Any]) -> Iterator[Unplaced]:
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
