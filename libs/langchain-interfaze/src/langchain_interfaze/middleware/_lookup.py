"""The tool with which a model reads the rest of an attachment."""

import re
from collections.abc import Iterable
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
_PLACE = re.compile(r"^\[(?:Page (\d+)|(\d+)-(\d+) s|File .*)\]$", re.MULTILINE)
_AROUND_A_HIT = 300


class _Section(NamedTuple):
    heading: str
    page: int | None
    end_seconds: int | None
    text: str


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
            ranges = _ranges(str(pages))
            sections = [s for s in sections if s.page and any(s.page in one for one in ranges)]
        if start_seconds:
            sections = [s for s in sections if (s.end_seconds or 0) > start_seconds]
        found = _search(sections, search) if search.strip() else "".join(s.text for s in sections)
        rest = found[max(offset, 0) :].rstrip()
        if len(rest) <= max_chars:
            return rest or "Nothing was found there."
        onwards = max(offset, 0) + max_chars
        return f"{rest[:max_chars]}\n[Cut here. For more, call again with offset={onwards}.]"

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
    sections = []
    for start, end in pairwise(starts):
        place = _PLACE.match(body, start)
        heading, page, seconds = (place[0], place[1], place[3]) if place else ("", None, None)
        sections.append(
            _Section(
                heading,
                int(page) if page else None,
                int(seconds) if seconds else None,
                body[start:end],
            )
        )
    return sections


def _ranges(pages: str) -> list[range]:
    try:
        return page_ranges(pages)
    except InvalidInputError:
        raise ToolException(f'pages must be like "3", "3-5,9" or "12-", not {pages!r}.') from None


def _search(sections: list[_Section], search: str) -> str:
    """Return the text around the phrase. Failing that, around its words, the most of them first."""
    words = [re.escape(word) for word in search.split()]
    for pattern in (r"\s+".join(words), "|".join(words)):
        excerpts: list[tuple[int, str]] = []
        finder = re.compile(pattern, re.IGNORECASE)
        for section in sections:
            text, end = section.text.removeprefix(section.heading), 0
            while hit := finder.search(text, end):
                start, end = max(hit.start() - _AROUND_A_HIT, end), hit.end() + _AROUND_A_HIT
                excerpt = text[start:end].strip()
                distinct = len({word.casefold() for word in finder.findall(excerpt)})
                excerpts.append((distinct, f"{section.heading}\n{excerpt}".strip()))
        if excerpts:
            return "\n\n".join(text for _, text in sorted(excerpts, key=lambda pair: -pair[0]))
    return ""
