"""Asks for pages until they have all come back, or asking again is no use."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from ...._errors import InvalidInputError
from ..._options import LoadOptions
from ..._pages.numbers import placed_pages, total_pages
from ..._pages.ranges import chosen_pages
from ..._stages import Answer, IndexQuery, Part, Place, Work

# Each round after the second halves the parts, so the last has one page where the first had 50.
_ROUNDS = 7
MOST_PAGES = 100_000
"""A count above this is a fault of the service, and no reason to send requests without end."""


def all_at_once(parts: Iterator[Part]) -> Work[list[Answer]]:
    """Ask for the parts side by side."""
    return (yield parts)


def cached_groups(key: str, options: LoadOptions) -> Work[list[list[int]]]:
    """Return the groups of pages in the cache's index of a PDF."""
    if not options.cache_dir:
        return []
    [index] = yield [IndexQuery(None, key)]
    groups = []
    for name in index.results:
        with suppress(InvalidInputError):  # Another program's file.
            groups.append(chosen_pages(name, MOST_PAGES))
    return sorted(filter(None, groups))


class PageTally:
    """What has come back for one PDF.

    Args:
        wanted: The numbers of the pages to read.
        blank_among: Says which of some pages have nothing on them.
    """

    def __init__(
        self,
        wanted: list[int],
        blank_among: Callable[[list[int]], Iterable[int]] = lambda pages: (),
    ) -> None:
        self.missing = wanted
        self.was_asked_before = False
        """Whether an earlier run had an answer for each missing page, if only an empty one."""
        self._blank_among = blank_among
        self._looked_at: set[int] = set()
        self._blank: set[int] = set()
        self._answers: list[Answer] = []
        self._vague: list[Answer] = []
        """Answers that lack pages and number none, so that all their pages are asked for again."""
        self._had_results: dict[tuple[int, ...], bool] = {}
        self._alone: set[int] = set()
        """The pages of parts that brought nothing. Only of one page by itself is that believed."""

    def add(self, answers: list[Answer]) -> bool:
        """Take answers in, and say whether they brought pages, or a new way to ask for some."""
        before = len(self.missing)
        empty = [answer.place.pages for answer in answers if not answer.results]
        together = {page for pages in empty if len(pages) > 1 for page in pages}
        self._alone |= together
        read, unnumbered = self._add_numbered(answers)
        self._settle(read, {page for answer in answers for page in answer.place.pages} or None)
        self._add_unnumbered(unnumbered, read)
        return bool(unnumbered or together) or len(self.missing) < before

    def _add_numbered(
        self, answers: list[Answer]
    ) -> tuple[set[int | None], list[tuple[Answer, int]]]:
        """Return the pages that were read, and the other answers with their counts of sections."""
        total = total_pages(answers)
        read: set[int | None] = set()
        unnumbered = []
        for answer in answers:
            numbers = [page.number for page, _ in placed_pages(answer, total)]
            self._had_results[answer.place.pages] = bool(answer.results)
            if numbers and not any(numbers) and answer.place.pages:
                unnumbered.append((answer, len(numbers)))
            else:
                self._answers.append(answer)
                read.update(numbers)
        return read, unnumbered

    def _add_unnumbered(self, unnumbered: list[tuple[Answer, int]], read: set[int | None]) -> None:
        """Such an answer is whole if it has a section for each page that is not blank."""
        covered = read.union(*(answer.place.pages for answer, _ in unnumbered))
        self._vague = [vague for vague in self._vague if covered.isdisjoint(vague.place.pages)]
        for answer, sections in unnumbered:
            if sections < len(set(answer.place.pages) - self._blank):
                self._vague.append(answer)
            else:
                self._answers.append(answer)
                self._settle(set(answer.place.pages), set())

    def recall(self, *choices: Iterable[Part]) -> Work[None]:
        """Take missing pages from the cache's entries for these parts, the first choice first."""
        tried: set[str] = set()
        for parts in choices:
            if not (missing := set(self.missing)):
                return
            of_use = [part for part in parts if not missing.isdisjoint(part.place.pages)]
            answers = yield [replace(p, request=None) for p in of_use if p.key not in tried]
            tried.update(part.key for part in of_use)
            for answer in answers:
                self._take(answer)

    def complete(
        self,
        parts_for: Callable[[list[int], int], Iterable[Part]],
        per_request: int,
        ask: Callable[[Iterator[Part]], Work[list[Answer]]] = all_at_once,
    ) -> Work[list[Answer]]:
        """Ask for what is missing, with parts of at most so many pages. Return all the answers."""
        is_retry = bool(self._answers or self._vague or self.was_asked_before)
        for attempt in range(_ROUNDS):
            if not self.missing:
                break
            most = max(1, per_request >> max(0, attempt - 1))
            parts = chain(
                parts_for([page for page in self.missing if page not in self._alone], most),
                parts_for([page for page in self.missing if page in self._alone], 1),
            )
            answers = yield from ask(self._worth_sending(parts))
            if answers and not self.add(answers) and (attempt or is_retry):
                break
        blank = Answer(Place(tuple(sorted(self._blank))), [], blank=True)
        return [*self._answers, *self._vague, *([blank] if self._blank else [])]

    def _worth_sending(self, parts: Iterable[Part]) -> Iterator[Part]:
        """The same request would bring the same pages, unless it brought nothing at all."""
        for part in parts:
            if part.place.pages not in self._had_results:
                yield part
            elif not self._had_results[part.place.pages]:
                # A run answers an equal key from memory.
                yield replace(part, key=hashlib.sha256(f"{part.key} again".encode()).hexdigest())

    def _take(self, cached: Answer) -> None:
        """Take what is missing out of an answer that may hold other pages too."""
        held = cached.place.pages
        if not cached.results:
            # That a page has no words is believed, and found, only if it is asked for by itself.
            self._alone.update(held if len(held) == 1 else ())
            return
        numbers = [page.number for page, _ in placed_pages(cached, total_pages([cached]))]
        if set(held) <= {*self.missing, *self._blank}:
            self.add([cached])
        elif all(numbers):
            if new := tuple(sorted(set(self.missing).intersection(numbers))):
                place = replace(cached.place, pages=new, cut=held)
                self._answers.append(replace(cached, place=place))
            self._settle(set(new), set(held))

    def _settle(self, read: set[int | None], asked: set[int] | None) -> None:
        """Strike off the pages that were read, and the blank ones among those asked, or all."""
        missing = [page for page in self.missing if page not in read]
        passed_over = [page for page in missing if asked is None or page in asked]
        if new := [page for page in passed_over if page not in self._looked_at]:
            self._blank.update(self._blank_among(new))
            self._looked_at.update(new)
        self.missing = [page for page in missing if page not in self._blank]
