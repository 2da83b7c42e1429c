"""The progress bar."""

from typing import Any

from ..._cost import CostMeter
from .._stages import Answer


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
