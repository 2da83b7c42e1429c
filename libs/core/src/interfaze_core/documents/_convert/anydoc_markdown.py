"""Documents that anydoc reads, as Markdown.

Its own Markdown escapes signs such as `$`, which could then not be found, so ours is written from
its model of the document. That call has no way to its makers' service, either.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

from ..._errors import InvalidInputError
from ..._extras import needing
from .job import OverLimitError
from .markdown import alt_text, blocks, link, list_item, numeral, struck, table

if TYPE_CHECKING:
    from anydoc import Block, Document, Format, Inline

_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}
_ONLY_A_BULLET = re.compile(r"\s*•?\s*")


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


def _as_it_is(text: str, style: Any) -> str:
    return text


class AnydocWriter:
    """Writes one document. `styled` takes a run's text and style, and returns what to show."""

    def __init__(self, document: Document, styled: Callable[[str, Any], str] = _as_it_is) -> None:
        self._document, self._styled = document, styled
        self._note_numbers = {note.id: n for n, note in enumerate(document.notes, 1)}

    def whole(self) -> str:
        """Return the document, with its footnotes at the end."""
        notes = enumerate(self._document.notes, 1)
        footnotes = (f"[^{n}]: {self.blocks(note.blocks).strip()}" for n, note in notes)
        return blocks(self.blocks(self._document.blocks), *footnotes)

    def blocks(self, found: Iterable[Block] | None) -> str:
        """Return some of its blocks."""
        return blocks(*map(self._block, found or ()))

    def inline(self, content: Iterable[Inline] | None) -> str:
        """Return the text of a paragraph or a heading."""
        pieces = []
        for is_struck, runs in groupby(content or (), lambda run: run.style and run.style.strike):
            text = "".join(map(self._run, runs)).replace("</sup><sup>", "")
            pieces.append(struck(text) if is_struck else text)
        return "".join(pieces)

    def _block(self, block: Block) -> str:
        if block.kind == "heading":
            text = " ".join(self.inline(block.content).split())
            return text and f"{'#' * (block.level or 1)} {text}"
        if block.kind == "paragraph":
            text = self.inline(block.content).strip()
            return "" if _ONLY_A_BULLET.fullmatch(text) else text
        if block.list:
            return self._list(block.list)
        if block.table:
            return self._table(block.table)
        if block.kind == "block_quote":
            return re.sub(r"(?m)^(?=.)", "> ", self.blocks(block.blocks))
        if block.kind == "code_block":
            return f"```\n{block.text}\n```"
        return f"$${block.text}$$" if block.kind == "math" else ""

    def _list(self, found: Any) -> str:
        items = []
        for number, item in enumerate(found.items, found.start):
            counted = f"{numeral(number, _NUMERALS.get(found.marker, '1'))}."
            marker = "-" if found.marker == "bullet" else item.marker_label or counted
            if text := "\n".join(filter(None, map(self._block, item.blocks))):
                items.append(list_item(marker, text))
        return "\n".join(items)

    def _table(self, found: Any) -> str:
        rows = [
            [self._cell(slot.cell.blocks) if slot.cell else "" for slot in row]
            for row in found.grid
        ]
        if found.kind == "layout":
            return blocks(*(cell for row in rows for cell in row))
        if not any(map(any, rows)):
            return ""
        width = max(map(len, rows))
        lines = ([cell.replace("\n\n", "\n") for cell in row] for row in rows)
        return table([*row, *[""] * (width - len(row))] for row in lines)

    def _cell(self, content: list[Block]) -> str:
        text = self.blocks(content)
        # Slides that Impress has converted have each cell's text in a list.
        is_one_item = len(content) == 1 and content[0].list and "\n" not in text
        return text.removeprefix("- ") if is_one_item else text

    def _run(self, run: Inline) -> str:
        match run.kind:
            case "text":
                return self._styled(run.text or "", run.style)
            case "link" if run.target and run.target.kind != "anchor":
                return link(self.inline(run.content), run.target.value)
            case "link":
                return self.inline(run.content)
            case "image":
                return alt_text(run.alt) and f" {alt_text(run.alt)} "
            case "note_ref" if run.note_id in self._note_numbers:
                return f"[^{self._note_numbers[run.note_id]}]"
            case "line_break":
                return "\n"
            case "math":
                return f"${run.text}$"
            case "checkbox":
                return "[x] " if run.checked else "[ ] "
        return ""
