"""Asks for pages by range, where a PDF cannot be cut: it is at a URL, or cannot be parsed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from ...._service import MAX_PAGES
from ..._options import LoadOptions
from ..._pages.numbers import placed_pages, total_pages
from ..._pages.ranges import as_text, chosen_pages, page_ranges, runs_of, some_pages
from ..._sources import File
from ..._stages import Answer, Media, Part, Place, Work
from ..parts import cache_key, whole_part
from .tally import MOST_PAGES, PageTally, cached_groups

# Missing pages in more runs than this are asked for as one range. The blank backs of a scan
# would otherwise cost a request each.
_MOST_GAPS = 3


def ask_by_range(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for the wanted pages, and return the answers."""
    return (yield from _UncutPdf(media, options).ask())


class _UncutPdf:
    """A PDF that each request sends whole, with a prompt that names the pages to read."""

    def __init__(self, media: Media, options: LoadOptions) -> None:
        self._media, self._options = media, options
        self._whole = whole_part(media, options)
        self._ranges = sorted(page_ranges(options.pages or "1-"), key=lambda one: one.start)
        self._most = options.pages_per_request

    def ask(self) -> Work[list[Answer]]:
        indexed = yield from cached_groups(self._index_key, self._options)
        cached = [self._cached_part(range(pages[0], pages[-1] + 1)) for pages in indexed]
        if isinstance(self._media.source, File):
            answers = yield [self._whole]
            # Each range would upload all of it again, which is worth it only past the page limit.
            if (total_pages(answers) or 0) <= MAX_PAGES:
                return answers
        elif total := (yield from _total_in(cached)):
            return (yield from self._resume(min(total, MOST_PAGES), cached))
        else:
            answers = yield from self._first_answers()
        return (yield from self._complete(answers, cached))

    def _resume(self, total: int, cached: list[Part]) -> Work[list[Answer]]:
        """Go on from the cache, which also spares the request that counts the pages."""
        tally = PageTally(some_pages(self._options.pages, total))
        whole = replace(self._whole, place=Place(tuple(range(1, total + 1)), uncut=True))
        yield from tally.recall([whole], self._parts(tally.missing, self._most), cached)
        return (yield from tally.complete(self._parts, self._most))

    def _first_answers(self) -> Work[list[Answer]]:
        """Ask for the start of a URL's pages. The answer tells how many there are."""
        if not self._options.pages and self._most >= MAX_PAGES:
            return (yield [self._whole])
        from_cache = yield [replace(self._whole, request=None)]
        if from_cache[0].results:
            return from_cache
        return (yield self._parts(list(self._ranges[0][: self._most]), self._most))

    def _complete(self, answers: list[Answer], cached: list[Part]) -> Work[list[Answer]]:
        """Ask for what the first answers lack."""
        total = total_pages(answers)
        if not total and not answers[0].place.pages:
            return answers
        wanted = self._wanted(total)
        if wanted is None:
            return [*answers, *(yield [self._whole])]
        # With no numbers on the pages, nothing shows which are missing, or that a range was heeded.
        if any(not page.number for answer in answers for page, _ in placed_pages(answer, total)):
            return answers
        tally = PageTally(wanted)
        tally.add(answers)
        if cached:
            yield from tally.recall(self._parts(tally.missing, self._most), cached)
        return (yield from tally.complete(self._parts, self._most))

    def _wanted(self, total: int | None) -> list[int] | None:
        """Return the pages to read. Without a total, a long or open range cannot be listed."""
        if total:
            return some_pages(self._options.pages, min(total, MOST_PAGES))
        if all(len(one) <= self._most for one in self._ranges):
            return chosen_pages(self._options.pages, max(one[-1] for one in self._ranges))
        return None

    def _parts(self, pages: list[int], most: int) -> Iterator[Part]:
        """Yield parts for some pages, each an unbroken range of at most so many."""
        for _, near in groupby(pages, lambda page: (page - pages[0]) // most):
            runs = runs_of(near)
            span = range(runs[0].start, runs[-1].stop)
            is_all_wanted = any(span[0] in one and span[-1] in one for one in self._ranges)
            if len(runs) > _MOST_GAPS and is_all_wanted:
                yield self._part(span, chain.from_iterable(runs))
            else:
                yield from (self._part(run, run) for run in runs)

    def _part(self, span: range, missing: Iterable[int]) -> Part:
        task = self._options.prompt or "Read all the text."
        prompt = f"{task} Read only pages {span[0]} to {span[-1]}."
        options = self._options.model_copy(update={"prompt": prompt})
        request, place = whole_part(self._media, options).request, Place(tuple(missing), uncut=True)
        return replace(self._cached_part(span), request=request, place=place)

    def _cached_part(self, span: range) -> Part:
        return Part(
            None,
            cache_key(self._whole.key, "ocr", self._options, pages=as_text(span)),
            Place(tuple(span), uncut=True),
            may_be_wordless=True,
            indexed_as=(self._index_key, as_text(span)),
        )

    @property
    def _index_key(self) -> str:
        return cache_key(self._whole.key, "ocr", self._options, index=True)


def _total_in(cached: list[Part]) -> Work[int | None]:
    """Return the file's number of pages, from the first entry that has it and numbers its own."""
    for part in cached:
        [answer] = yield [part]
        total = total_pages([answer])
        if total and all(page.number for page, _ in placed_pages(answer, total)):
            return total
    return None
