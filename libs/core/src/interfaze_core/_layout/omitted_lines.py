"""Gives a page back the lines that its Markdown lacks.

Lite leaves page headers and footers out of its Markdown, and has them only among its OCR lines.
They often hold the document's number or date.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from .model import Block, PageModel, PlacedWord, Row

_BREAK = "\n\n"


def with_omitted_lines(page: PageModel) -> PageModel:
    """Return the page with each such line as a margin: above the text, or else below it."""
    if not (missing := _omitted_lines(page)):
        return page
    top = min((word.rect[1] for word in page.words() if word.rect), default=0)
    above = [n for n in missing if (rect := page.lines[n].rect) and rect[1] <= top]
    below = [n for n in missing if n not in above]
    header, header_blocks = _margin_blocks(page, above, 0)
    body = f"{header}{page.markdown}{_BREAK}"
    footer, footer_blocks = _margin_blocks(page, below, len(body))
    blocks = (*header_blocks, *_shifted(page.blocks, len(header)), *footer_blocks)
    return replace(page, markdown=(body + footer).rstrip(), blocks=blocks)


def _omitted_lines(page: PageModel) -> list[int]:
    used = {word.line for word in page.words()}
    unused = [number for number in range(len(page.lines)) if number not in used]
    text = _letters(page.markdown) if unused else ""
    return [number for number in unused if _letters(page.lines[number].text) not in text]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def _margin_blocks(page: PageModel, numbers: list[int], offset: int) -> tuple[str, list[Block]]:
    """Return the text of some lines, and their blocks. Each word gets its line's box."""
    text, blocks = "", []
    for number in numbers:
        line, start = page.lines[number], offset + len(text)
        words = tuple(
            PlacedWord(
                word[0],
                start + word.start(),
                start + word.end(),
                line.rect,
                line.confidence,
                number,
            )
            for word in re.finditer(r"\S+", line.text)
        )
        end = start + len(line.text)
        blocks.append(Block("margin", start, end, (Row(start, end, (words,)),)))
        text += line.text + _BREAK
    return text, blocks


def _shifted(blocks: Iterable[Block], by: int) -> list[Block]:
    def word(old: PlacedWord) -> PlacedWord:
        return old._replace(start=old.start + by, end=old.end + by)

    def row(old: Row) -> Row:
        return Row(old.start + by, old.end + by, tuple(tuple(map(word, c)) for c in old.cells))

    return [
        old._replace(start=old.start + by, end=old.end + by, rows=tuple(map(row, old.rows)))
        for old in blocks
    ]
