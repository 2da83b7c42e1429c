"""Takes what is already loaded as an extractor's source, so that it is not read again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from math import inf
from typing import Any, Protocol, TypeAlias

from ..._layout import PageModel, from_document
from ..._layout.stored import as_json, boxes_of, entries_in, page_number
from ...results._grounding.sources import pages_of
from .._load_result import LoadResult
from .._pages.ranges import chosen_pages
from .._passages import Passage, storable
from .._sources import FileSystem, OneSource, Source, expand, is_source

_UNNAMED = "<document>"
_NAME_KEYS = ("source", "file_path", "file_name")
# The first is that of LangChain's own PDF loaders, whose labels may be Roman numerals.
_PLACE_KEYS = ("page", "page_label", "start_seconds")
# Two chunks may share a shorter text by chance.
_SHORTEST_OVERLAP = 12


class HasMetadata(Protocol):
    """A passage, a LangChain document or a LlamaIndex node."""

    @property
    def metadata(self) -> Mapping[str, Any]:
        """What is known of its source."""


OneInput: TypeAlias = OneSource | LoadResult | HasMetadata
Inputs: TypeAlias = OneInput | Iterable[OneInput]


@dataclass(frozen=True, slots=True)
class LoadedSource:
    """A source whose text is at hand."""

    name: str
    result: LoadResult

    def pages(self, wanted: str | None) -> tuple[LoadResult, list[PageModel]]:
        """Return a result with a passage for each whole page, and the model of each."""
        passages = _select_pages(wanted, list(_whole_pages(self.result.passages)))
        models = [self._model(passage) for passage in passages]
        result = replace(
            self.result,
            passages=list(map(_with_boxes, passages, models)),
            warnings=list(self.result.warnings),
        )
        return result, models

    def _model(self, passage: Passage) -> PageModel:
        model = from_document(passage.text, passage.metadata)
        # Without `include_boxes`, only a result's typed pages have the boxes.
        typed = [page for page in self.result.pages if page.number == model.number]
        if model.lines or not typed:
            return model
        return next(iter(pages_of(LoadResult(self.name, [passage], typed))), model)


def is_loaded(given: object) -> bool:
    """Whether it is a loader's result, a passage, a document or a node."""
    return isinstance(given, LoadResult) or _text_of(given) is not None


def expand_inputs(
    given: Any, *, recursive: bool, fs: FileSystem | None
) -> Iterator[Source | LoadedSource]:
    """Do as `expand` for `Inputs`, and gather the passages of each source into one."""
    # A Pydantic model, such as a document, is iterable too.
    if is_loaded(given) or is_source(given) or not isinstance(given, Iterable):
        given = [given]
    if isinstance(given, list | tuple | set):
        if not any(map(is_loaded, given)):
            yield from expand(given, recursive=recursive, fs=fs)
            return
        given = _group_by_source(given)
    for name, group in groupby(given, _source_name):
        if name:
            yield _as_one_source(list(group))
        else:
            for item in group:
                yield from _expand_one(item, recursive, fs)


def _expand_one(
    item: Any, recursive: bool, fs: FileSystem | None
) -> Iterable[Source | LoadedSource]:
    if isinstance(item, LoadResult):
        return [LoadedSource(item.source, item)]
    if is_loaded(item):
        return [_as_one_source([item])]
    return expand([item], recursive=recursive, fs=fs)


def _group_by_source(items: Iterable[Any]) -> list[Any]:
    """Move each passage up to the others of its source. A retriever gives them in any order."""
    groups: dict[object, list[Any]] = {}
    for item in items:
        groups.setdefault(_source_name(item) or object(), []).append(item)
    return [item for group in groups.values() for item in group]


def _source_name(item: Any) -> str | None:
    """Return the name of a passage's source. Anything else has none."""
    if _text_of(item) is None:
        return None
    name = next(filter(None, map(item.metadata.get, _NAME_KEYS)), None)
    name = name or getattr(_node(item), "ref_doc_id", None)
    return str(name) if name else None


def _node(item: Any) -> Any:
    return getattr(item, "node", item)  # LlamaIndex's retrievers wrap a node with its score.


def _text_of(item: object) -> str | None:
    if not isinstance(getattr(item, "metadata", None), Mapping):
        return None
    text = getattr(item, "page_content", None)
    if text is None:
        text = getattr(item, "text", None)
    return text if isinstance(text, str) else None


def _as_one_source(items: list[Any]) -> LoadedSource:
    name = _source_name(items[0]) or _UNNAMED
    # A retriever may find a node twice.
    distinct = {(_id_of(item), _text_of(item)): item for item in items}
    passages = [
        Passage(key, storable(text or ""), {**item.metadata, "source": name})
        for (key, text), item in sorted(distinct.items(), key=lambda pair: _position(pair[1]))
    ]
    return LoadedSource(name, LoadResult(name, passages))


def _id_of(item: Any) -> str:
    return str(getattr(item, "node_id", None) or getattr(item, "id", None) or id(item))


def _position(item: Any) -> tuple[float, ...]:
    """Return where a passage stands in its source, as far as it says."""
    start = getattr(_node(item), "start_char_idx", item.metadata.get("start_index"))
    places = [item.metadata.get(key) for key in _PLACE_KEYS]
    return tuple(map(_number, [*places, start]))


def _number(value: Any) -> float:
    """Return a value as a number. What is none sorts last."""
    try:
        return float(value)
    except (TypeError, ValueError):
        return inf


def _whole_pages(passages: list[Passage]) -> Iterator[Passage]:
    """Join the chunks of each page."""
    keys = ("source", *_PLACE_KEYS)
    for _, group in groupby(passages, lambda passage: list(map(passage.metadata.get, keys))):
        first, *others = chunks = list(group)
        # Pages that were not given must not count as the extraction's.
        metadata = {key: value for key, value in first.metadata.items() if key != "total_pages"}
        if number := page_number(metadata):
            metadata["page_label"] = str(number)
        if others and "boxes" in metadata:
            metadata["boxes"] = _join_boxes(chunks)
        yield Passage(first.id, _join_text(chunks), metadata)


def _join_text(chunks: list[Passage]) -> str:
    parts = [chunks[0].text]
    for before, chunk in pairwise(chunks):
        # Only our own chunks have `headings`, and they never overlap.
        shared = 0 if "headings" in chunk.metadata else _overlap(before.text, chunk.text)
        parts.append(chunk.text[shared:] if shared else f"\n\n{chunk.text}")
    return "".join(parts)


def _overlap(before: str, after: str) -> int:
    """Return how many characters a text splitter has repeated. An equal chunk is no repeat."""
    opening = after[:_SHORTEST_OVERLAP]
    start = before.find(opening, max(0, len(before) - len(after) + 1))
    while start >= 0 and not after.startswith(before[start:]):
        start = before.find(opening, start + 1)
    return len(before) - start if start >= 0 else 0


def _join_boxes(chunks: list[Passage]) -> str:
    # A text splitter gives each chunk all the lines of its page.
    stored = dict.fromkeys(str(chunk.metadata.get("boxes")) for chunk in chunks)
    lines = {as_json([line]): line for boxes in stored for line in entries_in(boxes)}
    return as_json(list(lines.values()))


def _select_pages(wanted: str | None, passages: list[Passage]) -> list[Passage]:
    """Return the passages on the wanted pages, and those that are on no page."""
    if wanted is None:
        return passages
    numbers = [_number(passage.metadata.get("page_label")) for passage in passages]
    last = max((number for number in numbers if number != inf), default=0)
    chosen = {*chosen_pages(wanted, int(last)), inf}
    pairs = zip(passages, numbers, strict=True)
    return [passage for passage, number in pairs if number in chosen]


def _with_boxes(passage: Passage, model: PageModel) -> Passage:
    if "boxes" in passage.metadata or not model.lines:
        return passage
    placed = {
        "boxes": next(boxes_of(model)),
        "page_width": model.width,
        "page_height": model.height,
    }
    known = {key: value for key, value in placed.items() if value}
    return replace(passage, metadata=passage.metadata | known)
