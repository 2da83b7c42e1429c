"""From OCR answers to pages with true numbers, and the pages that they lack. No I/O."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeAlias

from ..._layout import PageModel, from_text
from ..._media import types
from ...results import Page
from ...results._page_models import markdown_of, models_of
from .._convert.markdown import blocks, section
from .._options import LoadOptions
from .._pages.numbers import placed_pages, total_pages
from .._pages.ranges import as_text, chosen_pages
from .._passages import Piece
from .._stages import Annotations, Answer, Assembled, Media, Place

_PageRead: TypeAlias = tuple[Page, str | None]
"""A page, and the Markdown that the service gave for it."""


def assemble_pages(media: Media, answers: list[Answer], options: LoadOptions) -> Assembled:
    """Return the pages that the answers hold."""
    scan = Scan(answers, is_pdf=media.mime == types.PDF, chosen=options.pages)
    pieces = list(scan.pieces())
    if scan.unread:
        # The frameworks' loaders return passages and nothing else.
        note = {"unread_pages": as_text(scan.unread)}
        pieces = [piece._replace(details=piece.details | note) for piece in pieces]
    missing = scan.missing()
    warnings = [missing] if missing else []
    return Assembled(pieces, warnings, scan.pages, unread_pages=scan.unread)


class Scan:
    """The answers for one file, which may repeat or hold a few pages each."""

    def __init__(
        self, answers: Sequence[Answer], *, is_pdf: bool = False, chosen: str | None = None
    ) -> None:
        self._total = total_pages(answers)
        self._is_pdf = is_pdf
        self._annotations: dict[int, Annotations] = {}
        blank: set[int] = set()
        for answer in answers:
            self._annotations.update(answer.annotations)
            if answer.blank:
                blank.update(answer.place.pages)
        # A picture has no pages to choose from.
        if not is_pdf and (self._total or 0) <= 1:
            chosen = None
        found, accounted = self._gather(answers, blank)
        self._last = self._total or max(filter(None, accounted), default=0)
        wanted = chosen_pages(chosen, self._last)
        if chosen:
            found = _only(found, wanted)
        self._found = sorted(found, key=_numbered_first)
        self.pages = [page for page, _ in self._found]
        self.unread = sorted(set(wanted) - accounted - blank)

    def _gather(
        self, answers: Sequence[Answer], blank: set[int]
    ) -> tuple[list[_PageRead], set[int | None]]:
        """Return the pages that came, and the numbers of all that need not be missed."""
        found: list[_PageRead] = []
        accounted: set[int | None] = set()
        for answer in answers:
            placed = placed_pages(answer, self._total, is_pdf=self._is_pdf, texts=markdown_of)
            found += placed
            accounted.update(page.number for page, _ in placed)
            # Sections with no numbers are all there if they are as many as the pages.
            asked = answer.place.pages
            if sum(not page.number for page, _ in placed) >= len(set(asked) - blank):
                accounted.update(asked)
        return found, accounted

    @classmethod
    def of(cls, results: list[Any]) -> "Scan":
        """Return the scan of one request for a whole file."""
        return cls([Answer(Place(), results)])

    def pieces(self) -> Iterator[Piece]:
        """Yield each page that has text."""
        models = zip(self.pages, models_of(self._found), strict=True)
        found = [(page, model) for page, model in models if model.markdown.strip()]
        if found and self._is_paragraphs():
            yield Piece("", "\n\n".join(model.markdown for _, model in found), {})
            return
        yield from self._numbered_pieces([pair for pair in found if pair[0].number])
        yield from self._unnumbered_pieces([model for page, model in found if not page.number])

    def _unnumbered_pieces(self, models: list[PageModel]) -> Iterator[Piece]:
        for index, model in enumerate(models):
            yield Piece(
                f"section {index}", model.markdown, {"total_pages": self._page_count()}, model
            )

    def _numbered_pieces(self, found: list[tuple[Page, PageModel]]) -> Iterator[Piece]:
        total = self._page_count()
        for number, readings in groupby(found, lambda pair: pair[0].number):
            model = _merge_readings(list(readings))
            if number in self._annotations:
                model = _annotated(model, self._annotations[number])
            details = {"page_label": str(number), "total_pages": total}
            yield Piece(f"page {number}", model.markdown, details, model)

    def _page_count(self) -> int | None:
        """Return how many pages the file has, if that is known."""
        if self._total:
            return self._total
        is_image = not self._is_pdf and {page.number for page in self.pages} == {1}
        return 1 if is_image else None

    def missing(self) -> str | None:
        """Say which of the file's pages the results lack."""
        if not self._is_paragraphs() and any(not page.number for page in self.pages):
            return (
                f"The service returned {len(self.pages)} sections for "
                f"{self._total or 'an unknown number of'} pages and did not number them, so they "
                "have no page_label and pages may be missing."
            )
        if not self.unread:
            return None
        noun = "pages" if len(self.unread) > 1 else "page"
        total = self._total or f"at least {self._last}"
        return (
            f"The service returned nothing for {noun} {as_text(self.unread)} of {total}: "
            "without text, or not read."
        )

    def _is_paragraphs(self) -> bool:
        """Whether the sections are paragraphs, as a self-hosted server gives for a Word file."""
        if self._total or self._is_pdf:
            return False
        return not any(page.number or page.lines for page in self.pages)


def _only(found: list[_PageRead], wanted: list[int]) -> list[_PageRead]:
    kept = {None, *wanted}
    return [(page, markdown) for page, markdown in found if page.number in kept]


def _numbered_first(read: _PageRead) -> tuple[bool, int]:
    number = read[0].number
    return not number, number or 0


def _merge_readings(readings: list[tuple[Page, PageModel]]) -> PageModel:
    """Return one model for a page that the service may have read twice, with differences."""
    pages = {model.markdown: page for page, model in readings}
    if len(pages) == 1:
        return readings[0][1]
    lines = [line.raw for page in pages.values() for line in page.lines]
    both = replace(readings[0][0], raw={"lines": lines})
    return models_of([(both, "\n\n".join(pages))])[0]


def _annotated(model: PageModel, annotations: Annotations) -> PageModel:
    """Return a page with its comments at the end, and the addresses that it does not spell out."""
    printed = "".join(model.markdown.split())
    links = [link for link in annotations.links if _as_printed(link) not in printed]
    text = blocks(section("Comments", annotations.comments), section("Links", links))
    if not text:
        return model
    # Blank lines in place of the page give the new words their true offsets.
    added = from_text("\n" * len(model.markdown) + f"\n\n{text}").blocks
    return replace(model, markdown=f"{model.markdown}\n\n{text}", blocks=model.blocks + added)


def _as_printed(address: str) -> str:
    return re.sub(r"^(?:https?://|mailto:|tel:)|/$", "", address)
