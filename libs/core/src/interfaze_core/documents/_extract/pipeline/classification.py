"""Splits a mixed packet into its documents, and classifies each, by asking the model."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ...._layout import PageModel
from ...._layout.omitted_lines import with_omitted_lines
from ...._request.schemas import object_schema
from ...._structured import OutputSchema
from ..._run.together import together
from ..._stages import Work
from ..asking.asker import Asker
from ..asking.question import Question
from ..schema import Schema

_TASK = (
    "The user's message has numbered pages from a file that may hold several documents. Long pages "
    "are shortened. List each document in order, with the page on which it starts and its kind. "
    "Two documents of one kind in a row are two documents. A page that continues a document starts "
    "none. Give null as the kind of a document that is of none of these kinds:"
)
# A page's top says what it is, and its foot whether it goes on: "Page 1 of 2", or a total.
_CHARS_OF_THE_TOP, _CHARS_OF_THE_FOOT = 1_200, 400
# These come to about 20,000 tokens, among which a model still keeps count of the pages.
_PAGES_IN_A_REQUEST = 40


@dataclass(slots=True)
class PacketDocument:
    """Pages of one file that belong together."""

    kind: str | None
    pages: list[PageModel]


def split_packet(
    pages: Sequence[PageModel], kinds: Mapping[str, Schema], asker: Asker
) -> Work[list[PacketDocument]]:
    """Return the documents in order. Each page is in one, and none spans two files."""
    files = [list(group) for _, group in groupby(pages, lambda page: page.source)]
    found = yield from together([_split_file(file, kinds, asker) for file in files])
    return [document for documents in found for document in documents]


def _split_file(
    pages: list[PageModel], kinds: Mapping[str, Schema], asker: Asker
) -> Work[list[PacketDocument]]:
    batches = list(_batches(len(pages)))
    task, schema = _task(kinds), _answer_schema(kinds)
    texts = [_numbered(pages[batch.start : batch.stop]) for batch in batches]
    answers = yield from together([asker.ask(Question(task, schema, text)) for text in texts])
    starts: dict[int, str | None] = {}
    for batch, answer in zip(batches, answers, strict=True):
        starts |= _starts(answer, batch)
    documents: list[PacketDocument] = []
    for index, page in enumerate(pages):
        if index in starts or not documents:
            documents.append(PacketDocument(starts.get(index), []))
        documents[-1].pages.append(page)
    return documents


def _batches(count: int) -> Iterator[range]:
    """A later batch also has the page before it, which shows whether its first page is a start."""
    for start in range(0, count, _PAGES_IN_A_REQUEST):
        yield range(max(0, start - 1), min(count, start + _PAGES_IN_A_REQUEST))


def _starts(answer: Any, batch: range) -> dict[int, str | None]:
    """Return the kind of each document that starts in a batch, by the index of its first page."""
    own = batch[1:] if batch.start else batch
    starts = {}
    for document in answer["documents"]:
        index = batch.start + int(document["first_page"]) - 1
        if index in own:
            starts[index] = document["kind"]
    return starts


def _numbered(pages: Sequence[PageModel]) -> str:
    return "\n\n".join(
        f"=== Page {number} ===\n{_shortened(with_omitted_lines(page).markdown)}"
        for number, page in enumerate(pages, 1)
    )


def _shortened(text: str) -> str:
    if len(text) <= _CHARS_OF_THE_TOP + _CHARS_OF_THE_FOOT:
        return text.strip()
    return f"{text[:_CHARS_OF_THE_TOP]}\n[...]\n{text[-_CHARS_OF_THE_FOOT:]}".strip()


def _task(kinds: Mapping[str, Schema]) -> str:
    lines = [
        f"- {json.dumps(name, ensure_ascii=False)}: {schema.description}"
        for name, schema in kinds.items()
    ]
    return "\n".join([_TASK, *lines])


def _answer_schema(kinds: Mapping[str, Schema]) -> OutputSchema:
    fields = {
        "first_page": {"type": "integer"},
        "kind": {"type": ["string", "null"], "enum": [*kinds, None]},
    }
    documents = {"type": "array", "items": object_schema(fields, {})}
    return OutputSchema(object_schema({"documents": documents}, {}), "documents")
