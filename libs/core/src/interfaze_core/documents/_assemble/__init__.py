"""Puts a source's answers together, as pieces of text that know their pages or times."""

import io
from typing import NamedTuple

from ..._media import types
from .._options import LoadOptions
from .._passages import Piece
from .._sources import File
from .._stages import Answer, Media
from .pages import Scan
from .speech import speech_pieces
from .web import web_pieces


class Assembled(NamedTuple):
    """A source's text, and what is missing from it."""

    pieces: list[Piece]
    warnings: list[str]


def assemble(media: Media, task: str, answers: list[Answer], options: LoadOptions) -> Assembled:
    """Return what the answers of a task hold."""
    results = [result for answer in answers for result in answer.results]
    if task == "scraper":
        return Assembled(list(web_pieces(results)), [])
    if task == "speech_to_text":
        return Assembled(list(speech_pieces(results, options.passage_seconds)), [])
    is_pdf = media.mime == types.PDF
    scan = Scan(results, is_pdf=is_pdf)
    if is_pdf and results and not scan.total and isinstance(media.source, File):
        scan = Scan(results, _page_count(media.source), is_pdf=True)
    missing = scan.missing()
    return Assembled(list(scan.pieces(boxes=options.include_boxes)), [missing] if missing else [])


def _page_count(pdf: File) -> int | None:
    from pypdf import PdfReader

    try:
        return len(PdfReader(io.BytesIO(pdf.read())).pages)
    # A damaged file can make it raise anything, and the service has read the file all the same.
    except Exception:
        return None
