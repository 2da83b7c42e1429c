"""Turns whatever holds a document's text into page models."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from ..._layout import PageModel, from_document, from_speech, from_text
from ..._layout.text.alignment import with_boxes
from .._collect import Results, get_results
from .._ocr import OcrResult, Page
from .._page_models import lines_of, markdown_of, models_of
from .._texts import Segment, Transcript
from .._view import items


def pages_of(given: object, *, strings_are_text: bool = False) -> list[PageModel]:
    """Return the pages, and the stretches of speech, in anything that `ground` takes."""
    loaded: list[PageModel] = []
    typed: list[Page] = []
    segments: list[Segment] = []
    passages: list[Any] = []
    replies: list[Any] = []
    for part in _parts(given):
        if isinstance(part, Results):
            replies += items(part.raw)
        elif isinstance(part, OcrResult):
            replies.append({"name": "ocr", "result": part.raw})
        elif isinstance(part, Transcript):
            replies.append({"name": "speech_to_text", "result": part.raw})
        elif isinstance(part, Page):
            typed.append(part)
        elif isinstance(part, Segment):
            segments.append(part)
        elif strings_are_text and isinstance(part, str) and not get_results(part).raw:
            loaded.append(from_text(part))
        elif hasattr(part, "passages"):
            loaded += _of_loaded(part)
        elif _text_of_passage(part) is not None:
            passages.append(part)
        else:
            replies += get_results(part).raw
    return [
        *loaded,
        *models_of([(page, None) for page in typed]),
        *([from_speech(segments)] if segments else []),
        *_of_passages(passages),
        *_of_results(get_results(replies)),
    ]


def _parts(given: Any) -> Iterator[Any]:
    if hasattr(given, "source_nodes"):
        yield from _parts(given.source_nodes)
    elif isinstance(given, list | tuple | Iterator):
        for part in given:
            yield from _parts(part)
    else:
        yield getattr(given, "node", given)


def _of_results(results: Results) -> Iterator[PageModel]:
    several = len(results.ocr) + len(results.transcripts) > 1
    for index, scan in enumerate(results.ocr):
        for page in models_of(list(zip(scan.pages, markdown_of(scan), strict=True))):
            yield replace(page, source=f"ocr[{index}]" if several else None)
    for index, speech in enumerate(results.transcripts):
        page = from_speech(speech.segments or [Segment(speech.text)])
        yield replace(page, source=f"transcripts[{index}]" if several else None)


def _of_loaded(loaded: Any) -> Iterator[PageModel]:
    """Read a loader's result. Its passages have the text, and its typed results boxes and times."""
    typed: dict[int | None, list[Page]] = defaultdict(list)
    for page in getattr(loaded, "pages", ()):
        typed[page.number].append(page)
    segments = getattr(loaded, "segments", ())
    spoken = [p for p in loaded.passages if segments and "start_seconds" in p.metadata]
    written = [p for p in loaded.passages if not (segments and "start_seconds" in p.metadata)]
    for (_, number), chunks in groupby(_of_passages(written), lambda p: (p.source, p.number)):
        models = list(chunks)
        own = _own_page(typed[number], models)
        lines = lines_of(own) if own else []
        for model in models:
            if own and not model.lines:
                model = replace(with_boxes(model, lines), width=own.width, height=own.height)
            yield model
    if segments:
        names = {passage.metadata["source"] for passage in spoken}
        source = names.pop() if len(names) == 1 else getattr(loaded, "source", None)
        yield replace(from_speech(segments), source=source)


def _own_page(typed: list[Page], models: list[PageModel]) -> Page | None:
    """Take the typed page of some text. A converted file has none, and must not take another's."""
    ours = {word.text for model in models for word in model.words()}
    text = " ".join(model.markdown for model in models)
    for index, page in enumerate(typed):
        theirs = page.text.split()
        if 2 * sum(word in ours or word in text for word in theirs) > len(theirs):
            return typed.pop(index)
    return None


def _text_of_passage(value: Any) -> str | None:
    """Return the text of one of our passages, a LangChain document or a LlamaIndex node."""
    if not isinstance(getattr(value, "metadata", None), Mapping):
        return None
    text = getattr(value, "page_content", None) or getattr(value, "text", None)
    return text if isinstance(text, str) else "" if hasattr(value, "page_content") else None


def _of_passages(passages: Sequence[Any]) -> Iterator[PageModel]:
    """Yield each passage once. Two retrievers may find the same."""
    seen = set()
    for passage in passages:
        page = from_document(_text_of_passage(passage) or "", passage.metadata)
        identity = (page.source, page.number, passage.metadata.get("start_seconds"), page.markdown)
        if identity not in seen:
            seen.add(identity)
            yield page
