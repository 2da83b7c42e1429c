"""Writes Markdown from anydoc's model of a DOC, RTF, ODT, PPT or ODP file.

anydoc's own Markdown escapes signs such as `$`, which a search of the text would then miss. The
call that gives its model also works offline, with no way to reach its makers' service.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from ..._errors import InvalidInputError
from ..._extras import needing
from .job import OverLimitError
from .markdown import alt_text, blocks, checkbox, link, list_item, numeral, struck, table

if TYPE_CHECKING:
    from anydoc import Block, Document, Format, Inline

_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_ONLY_A_BULLET = re.compile(r"\s*•?\s*")
_LINE_START = re.compile(r"^(?=.)", re.MULTILINE)


def parse(data: bytes, kind: Format) -> Document:
    """Return anydoc's model of a file."""
    with needing("office", f"Reading {kind.upper()}"):
        import anydoc

    try:
        return anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise InvalidInputError("It is locked with a password. Use a copy without that.") from None
    except anydoc.ResourceLimitError as error:
        raise OverLimitError(f"It holds too much ({error}).") from None


def _unstyled(text: str, style: Any) -> str:
    return text


class AnydocWriter:
    """Writes one document. `styled` takes a run's text and style, and returns what to show."""

    def __init__(self, document: Document, styled: Callable[[str, Any], str] = _unstyled) -> None:
        self._document, self._styled = document, styled
        self._note_numbers = {note.id: n for n, note in enumerate(document.notes, 1)}

    def whole(self) -> str:
        """Return the document, with its footnotes at the end."""
        footnotes = [
            f"[^{number}]: {self.blocks(note.blocks).strip()}"
            for number, note in enumerate(self._document.notes, 1)
        ]
        return blocks(self.blocks(self._document.blocks), *footnotes)

    def blocks(self, found: Iterable[Block] | None) -> str:
        """Return some of its blocks."""
        return blocks(*map(self._block, found or ()))

    def inline(self, content: Iterable[Inline] | None) -> str:
        """Return the text of a paragraph or a heading."""
        pieces = []
        for is_struck, runs in groupby(content or (), lambda run: run.style and run.style.strike):
            # Superscripts that follow each other become one.
            text = "".join(map(self._run, runs)).replace("</sup><sup>", "")
            pieces.append(struck(text) if is_struck else text)
        return "".join(pieces)

    def _block(self, block: Block) -> str:
        if block.list:
            return self._list(block.list)
        if block.table:
            return self._table(block.table)
        match block.kind:
            case "heading":
                return self._heading(block)
            case "paragraph":
                return self._paragraph(block)
            case "block_quote":
                return _LINE_START.sub("> ", self.blocks(block.blocks))
            case "code_block":
                return f"```\n{block.text}\n```"
            case "math":
                return f"$${block.text}$$"
        return ""

    def _heading(self, block: Block) -> str:
        text = " ".join(self.inline(block.content).split())
        marks = "#" * (block.level or 1)
        return f"{marks} {text}" if text else ""

    def _paragraph(self, block: Block) -> str:
        text = self.inline(block.content).strip()
        return "" if _ONLY_A_BULLET.fullmatch(text) else text

    def _list(self, found: Any) -> str:
        items = []
        for number, item in enumerate(found.items, found.start):
            text = "\n".join(filter(None, map(self._block, item.blocks)))
            if text:
                items.append(list_item(_marker(found.marker, item, number), text))
        return "\n".join(items)

    def _table(self, found: Any) -> str:
        rows = [list(map(self._cell, row)) for row in found.grid]
        if found.kind == "layout":  # It only arranges the page, so its cells are paragraphs.
            return blocks(*chain.from_iterable(rows))
        if not any(chain.from_iterable(rows)):
            return ""
        width = max(map(len, rows))
        even_rows = []
        for row in rows:
            cells = [cell.replace("\n\n", "\n") for cell in row]
            even_rows.append(cells + [""] * (width - len(row)))
        return table(even_rows)

    def _cell(self, slot: Any) -> str:
        if not slot.cell:  # A merged cell covers this place.
            return ""
        content = slot.cell.blocks
        text = self.blocks(content)
        # Slides that Impress has converted have each cell's text in a list.
        is_one_item = len(content) == 1 and content[0].list and "\n" not in text
        return text.removeprefix("- ") if is_one_item else text

    def _run(self, run: Inline) -> str:
        match run.kind:
            case "text":
                return self._styled(run.text or "", run.style)
            case "link":
                return self._link(run)
            case "image":
                return _picture(run)
            case "note_ref" if run.note_id in self._note_numbers:
                return f"[^{self._note_numbers[run.note_id]}]"
            case "line_break":
                return "\n"
            case "math":
                return f"${run.text}$"
            case "checkbox":
                return checkbox(bool(run.checked))
        return ""

    def _link(self, run: Inline) -> str:
        text = self.inline(run.content)
        # An anchor is a place in the same file, which is of no use in a passage.
        if run.target and run.target.kind != "anchor":
            return link(text, run.target.value)
        return text


def _picture(run: Inline) -> str:
    description = alt_text(run.alt)
    return f" {description} " if description else ""


def _marker(kind: str, item: Any, number: int) -> str:
    """Return what stands before an item of a list."""
    if kind == "bullet":
        return "-"
    return item.marker_label or f"{numeral(number, _NUMERALS.get(kind, '1'))}."
