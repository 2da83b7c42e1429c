"""Makes page models from the service's OCR results."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._layout import PageModel, lay_out
from .._layout.lines import OcrLine, OcrPage, OcrWord, spelled_as
from .._layout.model import PrintedLine
from .._layout.text.markdown_pages import adds_structure, cut_markdown, join_markdown
from ._geometry import outline_of
from ._ocr import Line, OcrResult, Page
from ._view import field, items, number, text_in


def markdown_of(result: OcrResult) -> list[str | None]:
    """Return each page's share of the result's Markdown, or `None` where it has none."""
    pages = result.pages
    texts = [page.text for page in pages]
    if not pages or not adds_structure(result.text, "\n\n".join(texts)):
        return [None] * len(pages)
    if _are_paragraphs(result):
        return [*join_markdown(result.text, texts)]
    return [
        markdown if markdown and adds_structure(markdown, text) else None
        for text, markdown in zip(texts, cut_markdown(result.text, texts), strict=True)
    ]


def _are_paragraphs(result: OcrResult) -> bool:
    """Whether a result's sections are no true pages, as for a Word file on a self-hosted server."""
    return not result.total_pages and not any(page.number or page.lines for page in result.pages)


def models_of(pages: Sequence[tuple[Page, str | None]]) -> list[PageModel]:
    """Return the models of one document's pages, each given with its Markdown."""
    return lay_out([_ocr_page(page, markdown) for page, markdown in pages])


def lines_of(page: Page) -> list[OcrLine]:
    """Return a page's lines. It reads the JSON itself, as a view for each word is slow."""
    return [_line(raw, index) for index, raw in enumerate(items(field(page.raw, "lines")))]


def _ocr_page(page: Page, markdown: str | None) -> OcrPage:
    rules = [rect for rule in items(field(page.raw, "rules")) if (rect := outline_of(rule)[0])]
    return OcrPage(page.text, lines_of(page), markdown, page.number, page.width, page.height, rules)


def _line(raw: Any, index: int) -> OcrLine:
    line = Line(raw)
    words = []
    for word in items(field(raw, "words")):
        if text := text_in(word).strip():
            rect, corners = outline_of(word)
            words.append(OcrWord(text, rect, number(field(word, "confidence")), index, corners))
    rect, corners = outline_of(raw)
    printed = PrintedLine(line.text, rect, line.confidence)
    words = spelled_as(printed.text, words, OcrWord(*printed, index, corners))
    return OcrLine(printed, words, is_bold=field(raw, "bold") is True)


class Unplaced(NamedTuple):
    """A page whose words may not have their boxes yet. `cite` needs those of only a few pages."""

    page: PageModel
    place: Callable[[PageModel], PageModel] | None = None

    def placed(self) -> PageModel:
        """Return the page with its boxes."""
        return self.place(self.page) if self.place else self.page
