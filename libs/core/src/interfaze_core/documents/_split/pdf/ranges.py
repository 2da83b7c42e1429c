"""Asks for pages by range, where a PDF cannot be cut: it is at a URL, or cannot be parsed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from ...._service import MAX_PAGES
from ..._options import LoadOptions
from ..._page_numbers import placed_pages, total_pages
from ..._page_ranges import as_text, chosen_pages, page_ranges, runs_of, some_pages
from ..._sources import File, Url
from ..._stages import Answer, Media, Part, Place, Work
from ..parts import cache_key, whole_part
from .asking import MOST_PAGES, Progress, cached_groups

# The blank backs of a scan would otherwise cost a request each.
_MOST_GAPS = 3


def ask_by_range(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for the wanted pages, and return the answers."""
    whole = whole_part(media, options)
    ranges = sorted(page_ranges(options.pages or "1-"), key=lambda one: one.start)
    most = options.pages_per_request

    def parts_for(pages: list[int], most: int) -> Iterator[Part]:
        for _, near in groupby(pages, lambda page: (page - pages[0]) // most):
            runs = runs_of(near)
            span = range(runs[0].start, runs[-1].stop)
            if len(runs) > _MOST_GAPS and any(span[0] in r and span[-1] in r for r in ranges):
                yield _range_part(media, whole, span, [p for run in runs for p in run], options)
            else:
                yield from (_range_part(media, whole, run, run, options) for run in runs)

    indexed = yield from cached_groups(_index_key(whole, options), options)
    known = [_cached_range(whole, range(pages[0], pages[-1] + 1), options) for pages in indexed]
    if isinstance(media.source, Url) and (total := (yield from _total_in(known))):
        # So no request is needed to learn how many pages there are.
        progress = Progress(some_pages(options.pages, min(total, MOST_PAGES)))
        everything = Place(tuple(range(1, min(total, MOST_PAGES) + 1)), uncut=True)
        yield from progress.recall(
            [replace(whole, place=everything)], parts_for(progress.missing, most), known
        )
        return (yield from progress.complete(parts_for, most))
    if isinstance(media.source, File):
        answers = yield [whole]
        # Each range would upload all of it again, which is worth it only past the page limit.
        if (total_pages(answers) or 0) <= MAX_PAGES:
            return answers
    elif not options.pages and most >= MAX_PAGES:
        answers = yield [whole]
    else:
        answers = yield [replace(whole, request=None)]
        if not answers[0].results:
            # Its answer tells how many pages there are.
            answers = yield parts_for(list(ranges[0][:most]), most)
    if total := total_pages(answers):
        wanted = some_pages(options.pages, min(total, MOST_PAGES))
    elif not answers[0].place.pages:
        return answers
    elif all(len(one) <= most for one in ranges):
        wanted = chosen_pages(options.pages, max(one[-1] for one in ranges))
    else:
        return [*answers, *(yield [whole])]
    if any(not page.number for answer in answers for page, _ in placed_pages(answer, total)):
        # With no numbers on the pages, nothing shows which are missing, or that a range was heeded.
        return answers
    progress = Progress(wanted)
    progress.add(answers)
    if known:
        yield from progress.recall(parts_for(progress.missing, most), known)
    return (yield from progress.complete(parts_for, most))


def _total_in(cached: list[Part]) -> Work[int | None]:
    """Return the file's number of pages, from the first entry that has it and numbers its own."""
    for part in cached:
        [answer] = yield [part]
        total = total_pages([answer])
        if total and all(page.number for page, _ in placed_pages(answer, total)):
            return total
    return None


def _index_key(whole: Part, options: LoadOptions) -> str:
    return cache_key(whole.key, "ocr", options, index=True)


def _cached_range(whole: Part, span: range, options: LoadOptions) -> Part:
    return Part(
        None,
        cache_key(whole.key, "ocr", options, pages=as_text(span)),
        Place(tuple(span), uncut=True),
        may_be_wordless=True,
        indexed_as=(_index_key(whole, options), as_text(span)),
    )


def _range_part(
    media: Media, whole: Part, span: range, missing: Iterable[int], options: LoadOptions
) -> Part:
    prompt = f"{options.prompt or 'Read all the text.'} Read only pages {span[0]} to {span[-1]}."
    request = whole_part(media, options.model_copy(update={"prompt": prompt})).request
    place = Place(tuple(missing), uncut=True)
    return replace(_cached_range(whole, span, options), request=request, place=place)
