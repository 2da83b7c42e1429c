"""From the pieces of a source to its passages: one for each, or one for each chunk."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, repeat
from typing import Any, NamedTuple

from ..._layout import PageModel, from_text
from ..._layout.chunks import Chunker
from ..._layout.excerpts import excerpt
from ..._layout.stored import boxes_of
from .._passages import Passage, Piece, heading_path, storable


class SourcePiece(NamedTuple):
    """A piece, and the file that it is from. The last two fields are as for `Piece.of`."""

    piece: Piece
    source: str
    identity: str
    ambiguous: bool = False

    def model(self) -> PageModel:
        """Return its page model. Text that was read here gets one only when it is needed."""
        page = self.piece.page or from_text(storable(self.piece.text), self.source)
        label = self.piece.details.get("page_label")
        return replace(page, source=self.source, number=int(label) if label else None)

    def passage(self, **changes: Any) -> Passage:
        """Return its passage, with some changes to the piece."""
        piece = self.piece._replace(**changes)
        return piece.of(self.source, ambiguous=self.ambiguous, identity=self.identity)


def whole_passages(pieces: Iterable[SourcePiece], *, boxes: bool) -> Iterator[Passage]:
    """Yield a passage for each piece."""
    for found in pieces:
        details = found.piece.details
        if boxes and (page := _scanned_page(found)):
            details = details | _box_details(page, next(boxes_of(page)))
        yield found.passage(details=details)


def chunked_passages(pieces: Iterable[SourcePiece], size: int, *, boxes: bool) -> Iterator[Passage]:
    """Yield a passage for each chunk of each piece."""
    for _, of_one_file in groupby(pieces, lambda found: found.source):
        chunker = Chunker(size)
        for found in of_one_file:
            yield from _chunks(found, chunker, boxes)


def _chunks(found: SourcePiece, chunker: Chunker, boxes: bool) -> Iterator[Passage]:
    page = found.model()
    chunks = chunker.chunks(page)
    parts = [excerpt(page, chunk.spans) for chunk in chunks]
    stored = boxes_of(page, parts) if boxes and _scanned_page(found) else repeat("")
    for index, (chunk, part, own_boxes) in enumerate(zip(chunks, parts, stored, strict=False)):
        details = found.piece.details | _time_details(part)
        if own_boxes:
            details |= _box_details(page, own_boxes)
        place = f"{found.piece.place} chunk {index}"
        passage = found.passage(place=place, text=chunk.text, details=details)
        # Even if it is empty, so that every chunk has the key.
        passage.metadata["headings"] = heading_path(chunk.headings)
        yield passage


def _scanned_page(found: SourcePiece) -> PageModel | None:
    """Return the model of a page that OCR or a text layer gave."""
    return None if "start_seconds" in found.piece.details else found.piece.page


def _box_details(page: PageModel, boxes: str) -> dict[str, Any]:
    return {"boxes": boxes, "page_width": page.width, "page_height": page.height}


def _time_details(part: PageModel) -> dict[str, float]:
    times = [time for word in part.words() for time in word.times or () if time is not None]
    return {"start_seconds": min(times), "end_seconds": max(times)} if times else {}
