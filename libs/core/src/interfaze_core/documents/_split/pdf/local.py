"""The requests for a PDF that is at hand."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import PurePath

from ...._media import types
from ...._media.attachment import Attachment
from ..._options import LoadOptions
from ..._page_numbers import placed_pages
from ..._page_ranges import as_text, some_pages
from ..._sources import File
from ..._stages import Answer, Media, Part, Place, Request, Work
from ..parts import cache_key, request_for
from . import rendering
from .asking import Progress, all_at_once
from .document import DamagedError, Document, Group
from .ranges import ask_by_range
from .text_layer import own_text

# Each thread that has sent a part keeps memory of several times its size. So in a huge file,
# heavy parts go one at a time, which takes few threads.
_HUGE_FILE, _HEAVY_PART = 64 * 2**20, 6 * 2**20


def ask_for_pdf(source: File, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for the wanted pages, and return the answers."""
    # No `with` block, in which the file would take a failed request for a failure to read.
    opened = ExitStack()
    try:
        file = opened.enter_context(source.open())
        size = file.seek(0, io.SEEK_END)
        fits = size <= options.max_file_bytes
        password = options.password.get_secret_value() if options.password else None
        try:
            document = Document(file, password)
        except DamagedError:
            if not fits or options.pages:
                raise
        else:
            return (yield from _Pdf(source, size, source.sha256(), document, options).ask())
    finally:
        opened.close()
    # The service may read what we cannot.
    return (yield from ask_by_range(Media(source, types.PDF), options))


@dataclass(frozen=True, slots=True)
class _Pdf:
    source: File
    size: int
    sha256: str
    document: Document
    options: LoadOptions

    def ask(self) -> Work[list[Answer]]:
        total, most = self.document.total, self.options.pages_per_request
        wanted = some_pages(self.options.pages, total)
        own = list(own_text(self.viewer, wanted)) if self.options.text_layer else []
        known = {page for answer in own for page in answer.place.pages}
        if not (wanted := [page for page in wanted if page not in known]):
            return own
        fits = self.size <= self.options.max_file_bytes
        as_it_is = fits and len(wanted) == total <= most and not self.document.password
        whole = Part(
            _Pages(self, None) if as_it_is else None,
            cache_key(self.sha256, "ocr", self.options),
            Place(tuple(wanted), total, uncut=True),
            as_it_is and self._may_be_wordless(wanted),
        )
        progress = Progress(wanted, self._blank_among)
        (answer,) = yield [whole]
        if as_it_is or self._is_of_use(answer):
            progress.add([answer])
        elif own:
            # Blank pages are all that is left of most files that have their own text.
            progress.add([])
        ask = _in_waves if self.size > _HUGE_FILE else all_at_once
        return [*own, *(yield from progress.complete(self._parts, most, ask))]

    @property
    def viewer(self) -> rendering.Viewer:
        return rendering.Viewer(self.source, self.size, self.document.password, self.document.total)

    def _is_of_use(self, cached: Answer) -> bool:
        """Sections with no numbers cannot be narrowed down to some of the pages."""
        pages = placed_pages(cached, self.document.total)
        is_all = len(cached.place.pages) == self.document.total
        return bool(pages) and (is_all or all(page.number for page, _ in pages))

    def _blank_among(self, pages: list[int]) -> list[int]:
        painted = {page for page in pages if self.document.paints(page)}
        unpainted = [page for page in pages if page not in painted]
        return unpainted + self.viewer.blank_among(sorted(painted))

    def _parts(self, pages: list[int], most: int) -> Iterator[Part]:
        for group in self.document.groups(pages, most, self.options.max_file_bytes):
            key = cache_key(self.sha256, "ocr", self.options, pages=as_text(group.pages))
            place = Place(group.pages, self.document.total)
            yield Part(_Pages(self, group), key, place, self._may_be_wordless(group.pages))

    def _may_be_wordless(self, pages: Sequence[int]) -> bool:
        return not any(map(self.document.writes, pages))


@dataclass(frozen=True, slots=True)
class _Pages:
    """The recipe for some of a PDF's pages, or with `None` for the file as it is."""

    pdf: _Pdf
    group: Group | None

    def build(self) -> Request:
        source, options = self.pdf.source, self.pdf.options
        limit = options.max_file_bytes
        content = self._cut(self.group.pages, limit) if self.group else source.read(limit)
        attachment = Attachment("file", content, types.PDF, PurePath(source.name).name)
        return request_for("ocr", attachment, options.prompt)

    def _cut(self, numbers: tuple[int, ...], limit: int) -> bytes:
        return self.pdf.document.cut(numbers, limit) or self.pdf.viewer.as_pictures(numbers, limit)


def _in_waves(parts: Iterator[Part]) -> Work[list[Answer]]:
    """Wait after each heavy part. A failure is raised once the others have had their turn."""
    is_over = False

    def wave() -> Iterator[Part]:
        nonlocal is_over
        for part in parts:
            group = part.request.group if isinstance(part.request, _Pages) else None
            yield part
            if group and group.size > _HEAVY_PART:
                is_over = False
                return

    answers, failures = [], []
    while not is_over:
        # Also ends the loop if the run refuses a wave without looking at it.
        is_over = True
        try:
            answers += yield wave()
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]
    return answers
