"""The requests for a local PDF. The package's docstring lists the steps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import PurePath
from typing import IO

from ...._media import types
from ...._media.attachment import TypedAttachment
from ..._options import LoadOptions
from ..._pages.numbers import placed_pages
from ..._pages.ranges import as_text, some_pages
from ..._sources import File
from ..._stages import Answer, Media, Part, Place, Request, Work
from ..parts import cache_key, request_for
from . import rendering
from .document import DamagedError, Group, PdfFile
from .ranges import ask_by_range
from .tally import PageTally, all_at_once, cached_groups
from .text_layer import own_text

# Each thread that has sent a part keeps memory of several times its size. So in a huge file,
# heavy parts go one at a time, which takes few threads.
_HUGE_FILE, _HEAVY_PART = 64 * 2**20, 6 * 2**20


def ask_for_pdf(source: File, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for the wanted pages, and return the answers."""
    password = options.password.get_secret_value() if options.password else None
    size = source.size()
    # Not `open`, which would take a failed request for a failure to read.
    with source.stream() as file:
        try:
            document = _parsed(source, file, password)
        except DamagedError:
            if size > options.max_file_bytes or options.pages:
                raise
        else:
            return (yield from _Pdf(source, size, source.sha256(), document, options).ask())
    # The service may read what we cannot.
    return (yield from ask_by_range(Media(source, types.PDF), options))


def _parsed(source: File, file: IO[bytes], password: str | None) -> PdfFile:
    try:
        return PdfFile(file, password)
    finally:
        source.check()


@dataclass(frozen=True, slots=True)
class _Pdf:
    """A parsed PDF, and the work of getting its wanted pages read."""

    source: File
    size: int
    sha256: str
    document: PdfFile
    options: LoadOptions

    def ask(self) -> Work[list[Answer]]:
        wanted = some_pages(self.options.pages, self.document.total)
        annotations = {page: self.document.annotations(page) for page in wanted}
        extras = Answer(
            Place(),
            [],
            self.document.unread_content(),
            annotations={page: found for page, found in annotations.items() if any(found)},
        )
        self.source.check()
        return [*(yield from self._read(wanted)), extras]

    def _own_text(self, pages: list[int]) -> list[Answer]:
        if not self.options.text_layer:
            return []
        has_hidden_layers = self.document.has_hidden_layers()
        return list(own_text(self.viewer, pages, has_hidden_layers=has_hidden_layers))

    def _read(self, wanted: list[int]) -> Work[list[Answer]]:
        own = self._own_text(wanted)
        known = {page for answer in own for page in answer.place.pages}
        rest = [page for page in wanted if page not in known]
        if not rest:
            return own
        return own + (yield from self._ocr(rest, has_own_text=bool(own)))

    def _ocr(self, wanted: list[int], *, has_own_text: bool) -> Work[list[Answer]]:
        """Get pages from the whole file's answer, then from the cache, and then part by part."""
        indexed = yield from cached_groups(self._index_key, self.options)
        tally = PageTally(wanted, self._blank_among)
        if answer := (yield from self._whole_file(wanted, indexed)):
            tally.add([answer])
        elif has_own_text:
            # In most such files only blank pages are left. Adding no answers drops those.
            tally.add([])
        may_be_cached = indexed or len(wanted) < self.document.total
        if self.options.cache_dir and tally.missing and may_be_cached:
            yield from self._recall(tally, indexed)
        ask = _in_waves if self.size > _HUGE_FILE else all_at_once
        return (yield from tally.complete(self._parts, self.options.pages_per_request, ask))

    def _whole_file(self, wanted: list[int], indexed: list[list[int]]) -> Work[Answer | None]:
        """Send the file as it is if it can be, and else look for its answer in the cache."""
        total, most = self.document.total, self.options.pages_per_request
        fits = self.size <= self.options.max_file_bytes
        as_it_is = fits and len(wanted) == total <= most and not self.document.password
        # A file of one page has no parts that the cache could hold in its place.
        sends_whole = as_it_is and (total == 1 or not indexed)
        whole = Part(
            _Pages(self, None) if sends_whole else None,
            cache_key(self.sha256, "ocr", self.options),
            Place(tuple(wanted), total, uncut=True),
            as_it_is and self._may_be_wordless(wanted),
        )
        (answer,) = yield [whole]
        return answer if sends_whole or self._is_usable(answer) else None

    @property
    def viewer(self) -> rendering.Viewer:
        return rendering.Viewer(self.source, self.size, self.document.password, self.document.total)

    @property
    def _index_key(self) -> str:
        return cache_key(self.sha256, "ocr", self.options, index=True)

    def _recall(self, tally: PageTally, indexed: list[list[int]]) -> Work[None]:
        """Take missing pages from the cache.

        Version 0.2 kept no index of a PDF's parts. So besides the indexed ones, this tries the
        parts that it would have cut for these pages, and for the whole file.
        """
        most = self.options.pages_per_request
        last = min(tally.missing[-1] + most, self.document.total)
        tally.was_asked_before = set(tally.missing) <= set(chain.from_iterable(indexed))
        yield from tally.recall(
            (self._part(group.pages) for group in self._groups(tally.missing, most)),
            (self._part(tuple(pages)) for pages in indexed),
            (self._part(group.pages) for group in self._groups(list(range(1, last + 1)), most)),
        )

    def _is_usable(self, cached: Answer) -> bool:
        """Whether a whole file's answer serves. To give only some pages, it must number them."""
        pages = placed_pages(cached, self.document.total)
        is_all = len(cached.place.pages) == self.document.total
        return bool(pages) and (is_all or all(page.number for page, _ in pages))

    def _blank_among(self, pages: list[int]) -> list[int]:
        painted = {page for page in pages if self.document.paints(page)}
        unpainted = [page for page in pages if page not in painted]
        self.source.check()
        return unpainted + self.viewer.blank_among(sorted(painted))

    def _groups(self, pages: list[int], most: int) -> Iterator[Group]:
        for group in self.document.groups(pages, most, self.options.max_file_bytes):
            self.source.check()
            yield group

    def _parts(self, pages: list[int], most: int) -> Iterator[Part]:
        for group in self._groups(pages, most):
            yield replace(
                self._part(group.pages),
                request=_Pages(self, group),
                may_be_wordless=self._may_be_wordless(group.pages),
            )

    def _part(self, pages: tuple[int, ...]) -> Part:
        """Return the part for some pages, as yet with no request."""
        key = cache_key(self.sha256, "ocr", self.options, pages=as_text(pages))
        place = Place(pages, self.document.total)
        return Part(None, key, place, indexed_as=(self._index_key, as_text(pages)))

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
        attachment = TypedAttachment("file", content, types.PDF, PurePath(source.name).name)
        return request_for("ocr", attachment, options.prompt)

    def _cut(self, numbers: tuple[int, ...], limit: int) -> bytes:
        cut = self.pdf.document.cut(numbers, limit)
        self.pdf.source.check()
        return cut or self.pdf.viewer.as_pictures(numbers, limit)


def _in_waves(parts: Iterator[Part]) -> Work[list[Answer]]:
    """Ask for the parts in waves, each of which ends with a heavy part.

    A failure is raised only after the other waves have had their turn.
    """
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
