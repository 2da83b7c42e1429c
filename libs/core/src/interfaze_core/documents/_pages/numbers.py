"""Which pages of its file an answer holds. Both the split and the assemble stage need to know."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from ...results import OcrResult, Page
from ...results._view import count, field, unique
from .._stages import Answer, Place


def total_pages(answers: Iterable[Answer]) -> int | None:
    """Return how many pages the file has, by the service's count if it has seen all of it."""
    told, counted = 0, 0  # By the service, and by us.
    for answer in answers:
        counted = counted or answer.place.total_pages or 0
        if not _is_cut(answer.place):
            told = max([told, *(OcrResult(found).total_pages or 0 for found in answer.results)])
    return told or counted or None


def _no_markdown(result: OcrResult) -> list[str | None]:
    return [None] * len(result.pages)


def placed_pages(
    answer: Answer,
    total: int | None,
    *,
    is_pdf: bool = True,
    texts: Callable[[OcrResult], list[str | None]] = _no_markdown,
) -> list[tuple[Page, str | None]]:
    """Return an answer's pages, each with its true number if that is sure, and its Markdown."""
    place = answer.place
    cut = place.cut or place.pages
    sent = len(cut) if _is_cut(place) else total
    found = _pages_as_sent(answer, sent, is_pdf, texts)
    if _is_cut(place):
        found = [(replace(page, number=_true_number(page, cut)), text) for page, text in found]
    if place.pages and len(place.pages) != place.total_pages:
        # The service may read more than the range that it was asked for, and the cache hold more.
        kept = {None, *place.pages}
        return [(page, text) for page, text in found if page.number in kept]
    return found


def _pages_as_sent(
    answer: Answer,
    sent: int | None,
    is_pdf: bool,
    texts: Callable[[OcrResult], list[str | None]],
) -> list[tuple[Page, str | None]]:
    """Return the pages, numbered within what was sent."""
    results = [_result(found, sent) for found in unique(answer.results)]
    found = [pair for result in results for pair in zip(result.pages, texts(result), strict=True)]
    if is_pdf and not sent:
        # A lone section is page 1 of an image, but may be any page of a PDF, or all of them.
        return [(replace(page, number=_stated_number(page)), text) for page, text in found]
    if len(results) > 1:
        return _as_one_result(found, sent)
    return found


def _stated_number(page: Page) -> int | None:
    return count(field(page.raw, "page"))


def _is_cut(place: Place) -> bool:
    return bool(place.pages) and not place.uncut


def _true_number(page: Page, sent: tuple[int, ...]) -> int | None:
    """Return a page's number in its file, given those of the pages that were cut out and sent."""
    if len(sent) == 1:
        return sent[0]
    if page.number and page.number <= len(sent):
        return sent[page.number - 1]
    return None


def _as_one_result(
    found: list[tuple[Page, str | None]], total: int | None
) -> list[tuple[Page, str | None]]:
    """Drop repeats, and number by position, across several runs of the tool."""
    sections = [
        _as_object(page.raw, "text")
        | {"page": page.number, "width": page.width, "height": page.height}
        for page, _ in found
    ]
    text_of = {id(section): text for section, (_, text) in zip(sections, found, strict=True)}
    return [(page, text_of[id(page.raw)]) for page in _result({"sections": sections}, total).pages]


def _result(raw: Any, total: int | None) -> OcrResult:
    return OcrResult({**_as_object(raw, "extracted_text"), "total_pages": total})


def _as_object(value: Any, key: str) -> dict[str, Any]:
    return value if isinstance(value, dict) else {key: value}
