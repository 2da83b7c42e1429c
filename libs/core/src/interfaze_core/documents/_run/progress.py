"""The progress bar, and the progress of one source for a callback."""

from collections.abc import Callable
from typing import Any, TypeAlias

from ..._cost import CostMeter
from .._stages import Answer

OnProgress: TypeAlias = Callable[[dict[str, Any]], None]


class SourceProgress:
    """Tells a callback that a source has begun, of each of its parts, and that it has ended."""

    def __init__(self, name: str, on_progress: OnProgress) -> None:
        self._name = name
        self._on_progress = on_progress
        # The members of an archive each count from 1, and mostly differ in their length.
        self._pages: set[tuple[int | None, int]] = set()
        self._report(0, None, is_done=False)

    def part_done(self, answer: Answer) -> None:
        """Count a part's pages. A page that is asked for again counts once."""
        if not (answer.results and answer.place.pages):
            return
        self._pages |= {(answer.place.total_pages, page) for page in answer.place.pages}
        totals = {total for total, _ in self._pages}
        self._report(len(self._pages), totals.pop() if len(totals) == 1 else None, is_done=False)

    def source_done(self, pages: int) -> None:
        """End with the number of pages that it gave, which includes those that were read here."""
        pages = max(pages, len(self._pages))
        self._report(pages, pages, is_done=True)

    def _report(self, pages: int, total: int | None, *, is_done: bool) -> None:
        self._on_progress(
            {"name": self._name, "pages_done": pages, "total_pages": total, "done": is_done}
        )


class ProgressBar:
    """Shows the sources and pages that are done, in whatever order, and what they cost."""

    def __init__(self, *, shown: bool, total: int | None) -> None:
        self.meter = CostMeter()
        self._pages = 0
        self._bar: Any = None
        if shown:
            from tqdm.auto import tqdm

            # With `miniters=0`, a page that is done redraws it too.
            self._bar = tqdm(total=total, desc="Loading", unit="source", miniters=0)

    def part_done(self, answer: Answer) -> None:
        """Count a part's pages."""
        self._pages += len(answer.place.pages) if answer.results else 0
        self._show(sources=0)

    def source_done(self) -> None:
        """Count a source."""
        self._show(sources=1)

    def close(self) -> None:
        """Draw the bar for the last time."""
        if self._bar is not None:
            self._bar.close()

    def _show(self, *, sources: int) -> None:
        if self._bar is not None:
            cost = self.meter.total.cost
            spent = "cost unknown" if cost is None else f"${cost:.4f}"
            self._bar.set_postfix_str(f"{self._pages} pages, {spent}", refresh=False)
            self._bar.update(sources)
