"""The tools that read a file. A model that asks for more of one is not billed for it again."""

from typing import Any, NamedTuple, TypeAlias

from .._media import types
from .._media.source import remote
from .._url_secrets import public_url
from ._assemble.pages import Scan
from ._assemble.speech import speech_pieces
from ._options import LoadOptions
from ._page_ranges import page_ranges
from ._recent import Recent
from ._run.settings import CachedSettings
from ._run.single import answer_to
from ._sources import Url
from ._split.pages import ask_for_pages
from ._split.parts import whole_part
from ._stages import Answer, IndexQuery, Media, T, Work
from ._tool_arguments import OcrArguments, TranscribeArguments
from ._tool_texts import as_it_came, cut

Memory: TypeAlias = Recent[Answer]

_PASSAGE_SECONDS = 30


class Reading(NamedTuple):
    """What a tool read, and the text of it for the model."""

    task: str
    results: list[Any]
    text: str


class _Stretch(NamedTuple):
    text: str
    arguments: str
    """Those that make it the first."""


def read_pages(
    given: OcrArguments, settings: CachedSettings, memory: Memory, limit: int
) -> Work[Reading]:
    """Read the pages asked for. Without any, make one request, and say what that left unread."""
    pages = given.pages.strip() or None
    last = max(one.stop for one in page_ranges(pages or "1-"))
    media, options = _media(given.url), _options(settings, "ocr", pages)
    goes_on = bool(pages or given.offset)
    work = ask_for_pages(media, options) if pages else _whole(media, options)
    answers = yield from _remembered(work, memory, recall=goes_on)
    scan = Scan(answers, is_pdf=media.mime == types.PDF and bool(pages), chosen=pages)
    stretches = []
    for piece in scan.pieces():
        label = piece.details.get("page_label")
        onwards = f'pages="{label}-{last - 1 if last < 10**9 else ""}"' if label else ""
        stretches.append(
            _Stretch(f"[Page {label}]\n{piece.text}" if label else piece.text, onwards)
        )
    return _reading("ocr", answers, scan.missing(), stretches, limit, given.offset)


def read_speech(
    given: TranscribeArguments, settings: CachedSettings, memory: Memory, limit: int
) -> Work[Reading]:
    """Transcribe a recording, and give it from a time on."""
    work = _whole(_media(given.url), _options(settings, "speech_to_text", None))
    answers = yield from _remembered(work, memory, recall=given.start_seconds > 0)
    stretches = []
    for piece in speech_pieces(answers[0].results, _PASSAGE_SECONDS):
        start, end = piece.details["start_seconds"], piece.details["end_seconds"]
        if start is None:
            stretches.append(_Stretch(piece.text, ""))
        elif end > given.start_seconds or start >= given.start_seconds:
            text = f"[{start:g}-{end:g} s]\n{piece.text}"
            stretches.append(_Stretch(text, f"start_seconds={start:g}"))
    return _reading("speech_to_text", answers, None, stretches, limit, None)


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
            known = [memory.get(part.key) if recall else None for part in parts]
            fetched = iter(
                (yield [p for p, answer in zip(parts, known, strict=True) if not answer])
            )
            answers = [answer or next(fetched) for answer in known]
            for part, answer in zip(parts, answers, strict=True):
                if answer.results and not answer.warnings and not isinstance(part, IndexQuery):
                    memory.put(part.key, answer)
            parts = list(work.send(answers))
    except StopIteration as end:
        value: T = end.value
        return value


def _reading(
    task: str,
    answers: list[Answer],
    missing: str | None,
    stretches: list[_Stretch],
    limit: int,
    offset: int | None,
) -> Reading:
    results = [result for answer in answers for result in answer.results]
    notes = "".join(
        f"[{note}]\n" for note in (*(w for a in answers for w in a.warnings), missing) if note
    )
    whole = "\n".join(stretch.text for stretch in stretches)
    if not whole:
        has_text = task != "ocr" and any(speech_pieces(results, _PASSAGE_SECONDS))
        said = (
            "Nothing is said after that time."
            if has_text
            else ""
            if missing
            else as_it_came(results)
        )
        return Reading(task, results, cut(notes + said, limit))
    shown = whole[offset or 0 :]
    if len(notes + shown) <= limit:
        return Reading(task, results, notes + shown)
    notes = notes if len(notes) <= limit // 2 else notes[: limit // 2 - 2] + "]\n"
    # The mark's length depends on where it cuts.
    for room in range(limit - len(notes), 0, -1):
        onwards = _onwards(stretches, offset, (offset or 0) + room)
        mark = f"\n[Cut here. For more, call again with {onwards}.]" if onwards else "\n[Cut here.]"
        if len(notes) + room + len(mark) <= limit:
            break
    return Reading(task, results, notes + shown[:room] + mark)


def _onwards(stretches: list[_Stretch], offset: int | None, end: int) -> str:
    """Return the arguments that go on where the text is cut. Only pages have an `offset`."""
    start = 0
    for index, stretch in enumerate(stretches):
        if start + len(stretch.text) >= end:
            if stretch.arguments and start > (offset or 0):
                return stretch.arguments
            if offset is None:
                return next((later.arguments for later in stretches[index + 1 :]), "")
            if stretch.arguments:
                return f"{stretch.arguments}, offset={end - start}"
            break
        start += len(stretch.text) + 1
    return f"offset={end}"
