"""Keeps count of the pages that have come back, and asks again for the others.

The service may leave pages out of an answer, or give sections with no page numbers. Missing pages
are asked for in rounds of ever smaller parts, until a round brings nothing new.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, TypeAlias

from ...._errors import InvalidInputError
from ..._options import LoadOptions
from ..._pages.numbers import placed_pages, total_pages
from ..._pages.ranges import chosen_pages
from ..._stages import Answer, IndexQuery, Part, Place, Work

# Each round after the second halves the parts, so the last has one page where the first had 50.
_ROUNDS = 7
MOST_PAGES = 100_000
"""A count above this is a fault of the service, and no reason to send requests without end."""

_PartMaker: TypeAlias = Callable[[list[int], int], Iterable[Part]]
"""Makes the parts for some pages, with at most so many pages in each."""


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


class _Unnumbered(NamedTuple):
    """An answer whose sections have no page numbers."""

    answer: Answer
    sections: int


class PageTally:
    """The answers so far for one PDF, and the pages that are still missing.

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
        self._checked: set[int] = set()
        """The pages that have been checked for being blank."""
        self._blank: set[int] = set()
        self._answers: list[Answer] = []
        self._incomplete: list[Answer] = []
        """Answers that lack pages and number none, so that all their pages are asked for again."""
        self._had_results: dict[tuple[int, ...], bool] = {}
        """For the pages of each part that was answered, whether the answer had any result."""
        self._alone: set[int] = set()
        """Pages to ask for one by one. An empty answer is believed only for a single page."""

    def add(self, answers: list[Answer]) -> bool:
        """Take answers in, and say whether they brought pages, or a new way to ask for some."""
        before = len(self.missing)
        unanswered = _pages_of_empty_groups(answers)
        self._alone |= unanswered
        read, unnumbered = self._add_numbered(answers)
        asked = {page for answer in answers for page in answer.place.pages}
        self._mark_read(read)
        # An answer that names no pages is for the whole file.
        self._drop_blank(asked or set(self.missing))
        self._add_unnumbered(unnumbered, read)
        return bool(unnumbered or unanswered) or len(self.missing) < before

    def _add_numbered(self, answers: list[Answer]) -> tuple[set[int | None], list[_Unnumbered]]:
        """Keep the answers that number their pages. Return those pages, and the other answers."""
        total = total_pages(answers)
        read: set[int | None] = set()
        unnumbered = []
        for answer in answers:
            numbers = [page.number for page, _ in placed_pages(answer, total)]
            self._had_results[answer.place.pages] = bool(answer.results)
            if numbers and not any(numbers) and answer.place.pages:
                unnumbered.append(_Unnumbered(answer, len(numbers)))
            else:
                self._answers.append(answer)
                read.update(numbers)
        return read, unnumbered

    def _add_unnumbered(self, unnumbered: list[_Unnumbered], read: set[int | None]) -> None:
        """Keep each answer, as complete if it has a section for each page that is not blank."""
        # A newer answer for any of its pages replaces an incomplete one.
        covered = read.union(*(answer.place.pages for answer, _ in unnumbered))
        self._incomplete = [
            earlier for earlier in self._incomplete if covered.isdisjoint(earlier.place.pages)
        ]
        for answer, sections in unnumbered:
            if sections < len(set(answer.place.pages) - self._blank):
                self._incomplete.append(answer)
            else:
                self._answers.append(answer)
                self._mark_read(answer.place.pages)

    def recall(self, *choices: Iterable[Part]) -> Work[None]:
        """Take missing pages from the cache's entries for these parts, the first choice first."""
        tried: set[str] = set()
        for parts in choices:
            missing = set(self.missing)
            if not missing:
                return
            of_use = [part for part in parts if not missing.isdisjoint(part.place.pages)]
            untried = [part for part in of_use if part.key not in tried]
            answers = yield [replace(part, request=None) for part in untried]
            tried.update(part.key for part in of_use)
            for answer in answers:
                self._add_cached(answer)

    def complete(
        self,
        parts_for: _PartMaker,
        per_request: int,
        ask: Callable[[Iterator[Part]], Work[list[Answer]]] = all_at_once,
    ) -> Work[list[Answer]]:
        """Ask for what is missing, with parts of at most so many pages. Return all the answers."""
        was_asked = bool(self._answers or self._incomplete or self.was_asked_before)
        for attempt in range(_ROUNDS):
            if not self.missing:
                break
            halvings = max(0, attempt - 1)
            parts = self._missing_parts(parts_for, max(1, per_request >> halvings))
            answers = yield from ask(self._worth_sending(parts))
            # With no answers, this round had nothing new to send. Smaller parts may be new.
            if not answers:
                continue
            made_progress = self.add(answers)
            is_retry = was_asked or attempt > 0
            if is_retry and not made_progress:
                break
        return self._all_answers()

    def _missing_parts(self, parts_for: _PartMaker, most: int) -> Iterable[Part]:
        together = [page for page in self.missing if page not in self._alone]
        alone = [page for page in self.missing if page in self._alone]
        return chain(parts_for(together, most), parts_for(alone, 1))

    def _all_answers(self) -> list[Answer]:
        answers = [*self._answers, *self._incomplete]
        if self._blank:
            answers.append(Answer(Place(tuple(sorted(self._blank))), [], blank=True))
        return answers

    def _worth_sending(self, parts: Iterable[Part]) -> Iterator[Part]:
        """Yield the parts that are new or came back empty. Others would bring the same again."""
        for part in parts:
            if part.place.pages not in self._had_results:
                yield part
            elif not self._had_results[part.place.pages]:
                # It needs a new key, or the run would answer it from memory.
                yield replace(part, key=hashlib.sha256(f"{part.key} again".encode()).hexdigest())

    def _add_cached(self, cached: Answer) -> None:
        """Take what is missing out of an answer that may hold other pages too."""
        held = cached.place.pages
        if not cached.results:
            # That a page has no words is believed, and found, only if it is asked for by itself.
            if len(held) == 1:
                self._alone.update(held)
            return
        numbers = [page.number for page, _ in placed_pages(cached, total_pages([cached]))]
        if set(held) <= {*self.missing, *self._blank}:
            self.add([cached])
        elif all(numbers):
            new = tuple(sorted(set(self.missing).intersection(numbers)))
            if new:
                place = replace(cached.place, pages=new, cut=held)
                self._answers.append(replace(cached, place=place))
            self._mark_read(new)
            self._drop_blank(set(held))

    def _mark_read(self, pages: Iterable[int | None]) -> None:
        read = set(pages)
        self.missing = [page for page in self.missing if page not in read]

    def _drop_blank(self, asked: set[int]) -> None:
        """Stop missing the pages that were asked for and did not come, if they are blank."""
        unchecked = asked - self._checked
        new = [page for page in self.missing if page in unchecked]
        if new:
            self._blank.update(self._blank_among(new))
            self._checked.update(new)
        self.missing = [page for page in self.missing if page not in self._blank]


def _pages_of_empty_groups(answers: list[Answer]) -> set[int]:
    """Return the pages that were asked for together with others, and got no result."""
    pages: set[int] = set()
    for answer in answers:
        if not answer.results and len(answer.place.pages) > 1:
            pages.update(answer.place.pages)
    return pages
