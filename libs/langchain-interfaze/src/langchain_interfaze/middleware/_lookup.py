"""The tool with which a model reads the rest of an attachment."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

from langchain.tools import ToolRuntime
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from interfaze_core import InvalidInputError
from interfaze_core.documents import page_ranges

from ._texts import TOOL, AttachmentText, kept_texts

DESCRIPTION = (
    "Read an attached file that is cut off or no longer in the conversation: by page, by time, "
    "by search, or from an offset."
)
_PLACE = re.compile(r"^\[(?:Page (?P<page>\d+)|\d+-(?P<end>\d+) s|File .*)\]$", re.MULTILINE)
# Characters on each side of a search hit: a few sentences.
_AROUND_A_HIT = 300


class _Section(NamedTuple):
    heading: str
    page: int | None
    end_seconds: int | None
    text: str


class _Excerpt(NamedTuple):
    text: str
    distinct_hits: int


def lookup_tool(max_chars: int) -> BaseTool:
    """Return the tool, which gives at most about `max_chars` characters a call."""

    def read(
        runtime: ToolRuntime[Any, Any],
        name: Annotated[str, "The file's name or id. With one file, it may be left empty."] = "",
        pages: Annotated[str | int, 'Pages, such as "3", "3-5,9" or "12-".'] = "",
        start_seconds: Annotated[float, "Where in a recording to start."] = 0,
        search: Annotated[str, "Words to find. Gives the text around each place."] = "",
        offset: Annotated[int, "How many characters of the result to skip."] = 0,
    ) -> str:
        sections = _sections(_chosen(kept_texts(runtime.state), name).body)
        if pages:
            sections = _on_pages(sections, str(pages))
        if start_seconds:
            sections = [s for s in sections if (s.end_seconds or 0) > start_seconds]
        if search.strip():
            found = _search(sections, search)
        else:
            found = "".join(section.text for section in sections)
        return _window(found, max(offset, 0), max_chars)

    return StructuredTool.from_function(
        read, name=TOOL, description=DESCRIPTION, handle_tool_error=True
    )


def listing(texts: Iterable[AttachmentText]) -> str:
    """Name some attachments for the model."""
    return ", ".join(f"{text.name} (id {text.id})" for text in texts) or "none"


def _chosen(texts: list[AttachmentText], name: str) -> AttachmentText:
    wanted = name.strip().casefold()
    named = [text for text in texts if wanted in ("", text.id, text.name.casefold())]
    if len(named) != 1:
        problem = "Several files match, so give the id" if named else "No file has that name"
        raise ToolException(f"{problem}. The files: {listing(texts)}.")
    return named[0]


def _sections(body: str) -> list[_Section]:
    starts = sorted({0, *(place.start() for place in _PLACE.finditer(body)), len(body)})
    return [_section(body[start:end]) for start, end in pairwise(starts)]


def _section(text: str) -> _Section:
    if not (place := _PLACE.match(text)):
        return _Section("", None, None, text)
    page = int(place["page"]) if place["page"] else None
    end_seconds = int(place["end"]) if place["end"] else None
    return _Section(place[0], page, end_seconds, text)


def _on_pages(sections: list[_Section], pages: str) -> list[_Section]:
    try:
        ranges = page_ranges(pages)
    except InvalidInputError:
        raise ToolException(f'pages must be like "3", "3-5,9" or "12-", not {pages!r}.') from None
    return [s for s in sections if s.page and any(s.page in one for one in ranges)]


def _window(text: str, offset: int, max_chars: int) -> str:
    rest = text[offset:].rstrip()
    if len(rest) <= max_chars:
        return rest or "Nothing was found there."
    return f"{rest[:max_chars]}\n[Cut here. For more, call again with offset={offset + max_chars}.]"


def _search(sections: list[_Section], search: str) -> str:
    """Return the text around the phrase. Failing that, around its words, the most of them first."""
    words = [re.escape(word) for word in search.split()]
    for pattern in (r"\s+".join(words), "|".join(words)):
        finder = re.compile(pattern, re.IGNORECASE)
        excerpts = [excerpt for section in sections for excerpt in _excerpts(section, finder)]
        if excerpts:
            excerpts.sort(key=lambda excerpt: -excerpt.distinct_hits)
            return "\n\n".join(excerpt.text for excerpt in excerpts)
    return ""


def _excerpts(section: _Section, finder: re.Pattern[str]) -> Iterator[_Excerpt]:
    """Yield the text around each hit, under the section's heading. No two overlap."""
    text = section.text.removeprefix(section.heading)
    end = 0
    while hit := finder.search(text, end):
        start = max(hit.start() - _AROUND_A_HIT, end)
        end = hit.end() + _AROUND_A_HIT
        around = text[start:end].strip()
        distinct = {word.casefold() for word in finder.findall(around)}
        yield _Excerpt(f"{section.heading}\n{around}".strip(), len(distinct))
