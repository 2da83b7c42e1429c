"""The tools that read a file. A model that asks for more of one is not billed for it again."""

from typing import Any, NamedTuple, TypeAlias

from ..._media import types
from ..._media.source import remote
from ..._url_secrets import public_url
from .._assemble.pages import Scan
from .._assemble.speech import speech_pieces
from .._options import LoadOptions
from .._pages.ranges import NO_END, page_ranges
from .._passages import Piece
from .._run.recent import Recent
from .._run.settings import CachedSettings
from .._run.single import answer_to
from .._sources import Url
from .._split.pages import ask_for_pages
from .._split.parts import whole_part
from .._stages import Answer, IndexQuery, Media, Part, T, Work
from .arguments import OcrArguments, TranscribeArguments
from .texts import as_it_came, cut

Memory: TypeAlias = Recent[Answer]

_PASSAGE_SECONDS = 30


class Reading(NamedTuple):
    """What a tool read, and the text of it for the model."""

    task: str
    results: list[Any]
    text: str


class _MarkedText(NamedTuple):
    text: str
    arguments: str
    """Those that make it the first."""


def read_pages(
    given: OcrArguments, settings: CachedSettings, memory: Memory, limit: int
) -> Work[Reading]:
    """Read the pages asked for. Without any, make one request, and say what that left unread."""
    pages = given.pages.strip() or None
    stop = max(one.stop for one in page_ranges(pages or "1-"))
    media, options = _media(given.url), _options(settings, "ocr", pages)
    goes_on = bool(pages or given.offset)
    work = ask_for_pages(media, options) if pages else _whole(media, options)
    answers = yield from _remembered(work, memory, recall=goes_on)
    scan = Scan(answers, is_pdf=media.mime == types.PDF and bool(pages), chosen=pages)
    sections = [_page_section(piece, stop) for piece in scan.pieces()]
    return _reading("ocr", answers, scan.missing(), sections, limit, given.offset)


def _page_section(piece: Piece, stop: int) -> _MarkedText:
    label = piece.details.get("page_label")
    if not label:
        return _MarkedText(piece.text, "")
    last = "" if stop == NO_END else stop - 1
    return _MarkedText(f"[Page {label}]\n{piece.text}", f'pages="{label}-{last}"')


def read_speech(
    given: TranscribeArguments, settings: CachedSettings, memory: Memory, limit: int
) -> Work[Reading]:
    """Transcribe a recording, and give it from a time on."""
    work = _whole(_media(given.url), _options(settings, "speech_to_text", None))
    answers = yield from _remembered(work, memory, recall=given.start_seconds > 0)
    sections = []
    for piece in speech_pieces(answers[0].results, _PASSAGE_SECONDS):
        start, end = piece.details["start_seconds"], piece.details["end_seconds"]
        if start is None:
            sections.append(_MarkedText(piece.text, ""))
        elif end > given.start_seconds or start >= given.start_seconds:
            text = f"[{start:g}-{end:g} s]\n{piece.text}"
            sections.append(_MarkedText(text, f"start_seconds={start:g}"))
    return _reading("speech_to_text", answers, None, sections, limit, None)


def _media(url: str) -> Media:
    address = url.strip()
    return Media(Url(public_url(address), address), types.from_name(remote(address).name))


def _options(settings: CachedSettings, task: str, pages: str | None) -> LoadOptions:
    shared = {name: getattr(settings, name) for name in CachedSettings.model_fields}
    return LoadOptions.model_construct(None, **shared | {"task": task, "pages": pages})


def _whole(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    return [(yield from answer_to(whole_part(media, options)))]


def _remembered(work: Work[T], memory: Memory, *, recall: bool) -> Work[T]:
    """Keep a work's answers. A first call does not `recall` any: the file may have changed."""
    try:
        parts = list(next(work))
        while True:
            answers = yield from _answers(parts, memory, recall=recall)
            parts = list(work.send(answers))
    except StopIteration as end:
        value: T = end.value
        return value


def _answers(parts: list[Part], memory: Memory, *, recall: bool) -> Work[list[Answer]]:
    known = [memory.get(part.key) if recall else None for part in parts]
    unknown = [part for part, answer in zip(parts, known, strict=True) if not answer]
    fetched = iter((yield unknown))
    answers = [answer or next(fetched) for answer in known]
    for part, answer in zip(parts, answers, strict=True):
        if _is_worth_keeping(part, answer):
            memory.put(part.key, answer)
    return answers


def _is_worth_keeping(part: Part, answer: Answer) -> bool:
    return bool(answer.results) and not answer.warnings and not isinstance(part, IndexQuery)


def _reading(
    task: str,
    answers: list[Answer],
    missing: str | None,
    sections: list[_MarkedText],
    limit: int,
    offset: int | None,
) -> Reading:
    results = [result for answer in answers for result in answer.results]
    warnings = [warning for answer in answers for warning in answer.all_warnings]
    notes = "".join(f"[{note}]\n" for note in (*warnings, missing) if note)
    if whole := "\n".join(section.text for section in sections):
        return Reading(task, results, _within(limit, notes, whole, sections, offset))
    reason = "" if missing else _why_no_text(task, results)
    return Reading(task, results, cut(notes + reason, limit))


def _why_no_text(task: str, results: list[Any]) -> str:
    if task == "speech_to_text" and any(speech_pieces(results, _PASSAGE_SECONDS)):
        return "Nothing is said after that time."
    return as_it_came(results)


def _within(
    limit: int, notes: str, whole: str, sections: list[_MarkedText], offset: int | None
) -> str:
    """Return the notes and as much of the text as fits, with a mark that says how to go on."""
    start = offset or 0
    shown = whole[start:]
    if len(notes + shown) <= limit:
        return notes + shown
    if len(notes) > limit // 2:
        notes = notes[: limit // 2 - 2] + "]\n"
    # The mark's length depends on where it cuts.
    for room in range(limit - len(notes), 0, -1):
        onwards = _onwards(sections, offset, start + room)
        mark = f"\n[Cut here. For more, call again with {onwards}.]" if onwards else "\n[Cut here.]"
        if len(notes) + room + len(mark) <= limit:
            break
    return notes + shown[:room] + mark


def _onwards(sections: list[_MarkedText], offset: int | None, end: int) -> str:
    """Return the arguments that go on where the text is cut. Only pages have an `offset`."""
    start = 0
    for index, section in enumerate(sections):
        if start + len(section.text) >= end:
            if section.arguments and start > (offset or 0):
                return section.arguments
            if offset is None:
                return next((later.arguments for later in sections[index + 1 :]), "")
            if section.arguments:
                return f"{section.arguments}, offset={end - start}"
            break
        start += len(section.text) + 1
    return f"offset={end}"
