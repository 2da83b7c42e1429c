"""A slide of any presentation, and its page."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..._pages.ranges import page_ranges
from ..._sources import Skipped
from ..._sources.files import File
from ..._stages import Text
from ..job import Item, Job, Note, page, warn_of_scans
from ..markdown import blocks, section

T = TypeVar("T")

# A footnote's mark is no part of the title in the metadata.
_SUPERSCRIPT = re.compile(r"<sup>.*?</sup>")


class Slide(NamedTuple):
    """What a slide holds, as Markdown."""

    title: str
    body: str
    notes: str
    comments: list[str]
    may_be_a_scan: bool


def slide_pages(
    file: File, job: Job, slides: Sequence[T], read: Callable[[T], Slide | None]
) -> Iterator[Item]:
    """Yield each slide that `pages` asks for. `read` gives `None` for one that is hidden."""
    wanted = _wanted_numbers(job.options.pages, len(slides))
    if slides and not wanted:
        yield Note(f"It has {len(slides)} slides, and pages={job.options.pages!r} names none.")
    scans = []
    for number in wanted:
        slide = read(slides[number - 1])
        if slide is None:
            yield Skipped(job.name_for(file.name, f"slide {number}"), "hidden")
            continue
        if slide.may_be_a_scan:
            scans.append(number)
        text = _markdown(slide)
        job.count_text(len(text))
        title = _SUPERSCRIPT.sub("", slide.title)
        yield Text(file.name, page(text, number, len(slides), title=title))
    yield from warn_of_scans("slides", scans)


def _wanted_numbers(pages: str | None, total: int) -> list[int]:
    ranges = page_ranges(pages or "1-")
    return [number for number in range(1, total + 1) if any(number in each for each in ranges)]


def _markdown(slide: Slide) -> str:
    heading = f"# {slide.title}" if slide.title else ""
    notes = f"## Notes\n\n{slide.notes}" if slide.notes else ""
    return blocks(heading, slide.body, notes, section("Comments", slide.comments))
