"""A slide of any presentation, and its page."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from ..._pages.ranges import page_ranges
from ..._sources import Skipped
from ..._sources.files import File
from ..._stages import Text
from ..job import Item, Job, Note, page, pictures_left
from ..markdown import blocks, section

T = TypeVar("T")


class Slide(NamedTuple):
    """What a slide holds, as Markdown."""

    title: str
    body: str
    notes: str
    comments: list[str]
    may_be_a_scan: bool


def pages_of(
    file: File, job: Job, slides: Sequence[T], read: Callable[[T], Slide | None]
) -> Iterator[Item]:
    """Yield each slide that `pages` asks for. `read` gives `None` for one that is hidden."""
    ranges = page_ranges(job.options.pages or "1-")
    wanted = [n for n in range(1, len(slides) + 1) if any(n in pages for pages in ranges)]
    if slides and not wanted:
        yield Note(f"It has {len(slides)} slides, and pages={job.options.pages!r} names none.")
    unread = []
    for number in wanted:
        slide = read(slides[number - 1])
        if slide is None:
            yield Skipped(job.name_for(file.name, f"slide {number}"), "hidden")
            continue
        if slide.may_be_a_scan:
            unread.append(number)
        text = blocks(
            slide.title and f"# {slide.title}",
            slide.body,
            slide.notes and f"## Notes\n\n{slide.notes}",
            section("Comments", slide.comments),
        )
        job.count_text(len(text))
        title = re.sub(r"<sup>.*?</sup>", "", slide.title)
        yield Text(file.name, page(text, number, len(slides), title=title))
    yield from pictures_left("slides", unread)
