"""The page model, and each way to make one. No I/O.

| From | With |
| --- | --- |
| Word boxes, or the service's Markdown with boxes beside it | `lay_out` |
| Markdown or delimited text | `from_text` |
| A transcript's segments | `from_speech` |
| A passage, or a framework's document | `from_document` |

`model.py` defines the model, and `lines.py` what OCR gives. The makers are `ocr/` (layout analysis
of word boxes), `text/` (parsers), `speech.py` and `stored.py`. They share `wording.py`,
`headers.py` and `margins.py`. `chunks.py` and `excerpts.py` cut a finished model.
"""

from collections.abc import Sequence
from dataclasses import replace

from .lines import OcrPage
from .margins import MARGIN_LINES, Outline, margins_of
from .model import Block, PageModel, text_of
from .ocr import from_boxes
from .speech import from_speech
from .stored import from_document
from .text import from_text
from .text.alignment import with_boxes
from .text.markdown import is_markdown

__all__ = ["PageModel", "from_document", "from_speech", "from_text", "lay_out"]


def lay_out(pages: Sequence[OcrPage]) -> list[PageModel]:
    """Return the models of one document's pages. Markdown that the service gave is kept."""
    texts = [_text_to_keep(page) for page in pages]
    to_analyse, parsed = [], []
    for page, text in zip(pages, texts, strict=True):
        if text is None:
            to_analyse.append(page)
        else:
            parsed.append(_parse(text, page))
    # Each kind is finished together, since margins show only across pages. Then they are merged.
    of_boxes, of_text = iter(from_boxes(to_analyse)), iter(_with_margins(parsed))
    return [next(of_boxes if text is None else of_text) for text in texts]


def _text_to_keep(page: OcrPage) -> str | None:
    """Return the text to keep as it is, or `None` if the page is to be laid out from its boxes."""
    if page.markdown is not None:
        return page.markdown
    has_boxes = any(word.rect for line in page.lines for word in line.words)
    return page.text if not has_boxes or is_markdown(page.text) else None


def _parse(text: str, page: OcrPage) -> PageModel:
    model = with_boxes(from_text(text), page.lines)
    return replace(model, number=page.number, width=page.width, height=page.height)


def _with_margins(pages: list[PageModel]) -> list[PageModel]:
    """Return the pages with their running headers and footers marked as margins."""
    margins = set(map(id, margins_of([page.blocks for page in pages], _outline)))

    def marked(block: Block) -> Block:
        return block._replace(kind="margin", level=0) if id(block) in margins else block

    return [replace(page, blocks=tuple(map(marked, page.blocks))) for page in pages]


def _outline(block: Block) -> Outline:
    return Outline(block.kind, [text_of(row.words) for row in block.rows[: MARGIN_LINES + 1]])
