"""Turns whatever holds a document's text into sheets: pages, and stretches of speech."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._collect import Results, get_results
from .._ocr import OcrResult, Page
from .._texts import Segment, Transcript
from .._view import count, field, items, number


class Sheet(NamedTuple):
    """A page, or some speech, and the name of the document that it is from."""

    source: str | None
    content: Page | Sequence[Segment]


def sheets_of(given: object) -> list[Sheet]:
    """Return the sheets in anything that `ground` takes."""
    sheets: list[Sheet] = []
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
            sheets.append(Sheet(None, part))
        elif isinstance(part, Segment):
            segments.append(part)
        elif hasattr(part, "passages"):
            sheets += _of_loaded(part)
        elif _text_of_passage(part) is not None:
            passages.append(part)
        else:
            replies += get_results(part).raw
    speech = [Sheet(None, segments)] if segments else []
    return [*sheets, *speech, *_of_passages(passages), *_of_results(get_results(replies))]


def _parts(given: Any) -> Iterator[Any]:
    if hasattr(given, "source_nodes"):
        yield from _parts(given.source_nodes)
    elif isinstance(given, list | tuple | Iterator):
        for part in given:
            yield from _parts(part)
    else:
        yield getattr(given, "node", given)


def _of_results(results: Results) -> Iterator[Sheet]:
    several = len(results.ocr) + len(results.transcripts) > 1
    for index, scan in enumerate(results.ocr):
        yield from (Sheet(f"ocr[{index}]" if several else None, page) for page in scan.pages)
    for index, speech in enumerate(results.transcripts):
        segments = speech.segments or [Segment(speech.text)]
        yield Sheet(f"transcripts[{index}]" if several else None, segments)


def _of_loaded(loaded: Any) -> Iterator[Sheet]:
    """Read a loader's result. Its typed pages have the boxes, its passages the file's name."""
    source = getattr(loaded, "source", None)
    pages: dict[int | None, list[Page]] = {}
    for page in getattr(loaded, "pages", ()):
        pages.setdefault(page.number, []).append(page)
    segments, recordings = getattr(loaded, "segments", ()), set()
    for sheet in _of_passages(loaded.passages):
        if isinstance(shown := sheet.content, Page):
            typed = pages.get(shown.number, [])
            # A converted file has no typed pages, and must not take those of the next file.
            is_typed = typed and all(word in shown.text for word in typed[0].text.split()[:2])
            yield sheet._replace(content=typed.pop(0)) if is_typed else sheet
        elif segments:
            recordings.add(sheet.source)
        else:
            yield sheet
    yield from (Sheet(source, page) for rest in pages.values() for page in rest)
    if segments:
        yield Sheet(recordings.pop() if len(recordings) == 1 else source, segments)


def _text_of_passage(value: Any) -> str | None:
    """Return the text of one of our passages, a LangChain document or a LlamaIndex node."""
    if not isinstance(getattr(value, "metadata", None), Mapping):
        return None
    text = getattr(value, "page_content", None) or getattr(value, "text", None)
    return text if isinstance(text, str) else "" if hasattr(value, "page_content") else None


def _of_passages(passages: Sequence[Any]) -> Iterator[Sheet]:
    # Each chunk of a page carries the boxes of the whole page.
    seen = set()
    for passage in passages:
        about, text = passage.metadata, _text_of_passage(passage) or ""
        name = about.get("source") or about.get("file_path") or about.get("file_name")
        source, page = str(name) if name else None, count(about.get("page_label"))
        boxes = about.get("boxes")
        identity = (source, page, about.get("start_seconds"), str(boxes or text))
        if identity in seen:
            continue
        seen.add(identity)
        if "start_seconds" in about:
            times = [about["start_seconds"], about.get("end_seconds")]
            turns = text.splitlines()
            yield Sheet(source, [Segment({"text": turn, "timestamp": times}) for turn in turns])
        else:
            size = number(about.get("page_width")), number(about.get("page_height"))
            yield Sheet(source, Page({"text": text, "lines": _lines_in(boxes)}, page, *size))


def _lines_in(boxes: Any) -> list[dict[str, Any]]:
    try:
        listed = json.loads(boxes) if isinstance(boxes, str) else boxes
    except ValueError:
        return []
    names = ("top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y")
    return [
        {
            "text": field(line, "text"),
            "average_confidence": field(line, "confidence"),
            **dict(zip(names, items(field(line, "box")), strict=False)),
        }
        for line in items(listed)
    ]


def plain_lines(text: str) -> list[str]:
    """Return a text's lines, with each row of an HTML or Markdown table as one."""
    text = re.sub(r"(?is)<tr\b.*?</tr>", lambda row: " ".join(row[0].split()) + "\n", text)
    text = re.sub(r"(?i)</?(?:table|thead|tbody|tr|td|th|br)\b[^<>]*>|\*\*", " ", text)
    lines = (line.strip() for line in text.splitlines())
    return [line.replace("|", " ") if line.startswith("|") else line for line in lines if line]
