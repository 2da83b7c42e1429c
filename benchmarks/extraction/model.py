"""The model that never misreads, as the package's docstring defines it."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from interfaze_core.testing import FakeReply, FakeRequest

_LONGEST_ANSWER_CHARS = 4 * 32_000
_LAST_WORDS_CHARS = 60


class Text:
    """Counts where a value is printed, by rules that owe nothing to `ground`."""

    def __init__(self, text: str) -> None:
        self.letters = _letters(text)
        figures = re.findall(r"\d[\d,]*(?:\.\d+)?", text)
        self._numbers = Counter(Decimal(figure.replace(",", "")) for figure in figures)

    def count(self, value: Any) -> int:
        if value is None or isinstance(value, bool):
            return 0
        if isinstance(value, str):
            return self.letters.count(_letters(value)) if _letters(value) else 0
        return self._numbers[abs(Decimal(str(value)))]


class Model:
    """Answers with the labels of one document."""

    def __init__(self, labels: Any, document: str, last_words: str) -> None:
        self._labels, self._document = labels, Text(document)
        self._last_words = _letters(last_words)[-_LAST_WORDS_CHARS:]

    def __call__(self, request: FakeRequest) -> FakeReply:
        answer = json.dumps(self._stated(self._labels, Text(request.text)), ensure_ascii=False)
        if len(answer) > _LONGEST_ANSWER_CHARS:
            return FakeReply(answer[:_LONGEST_ANSWER_CHARS], finish_reason="length")
        return FakeReply(answer)

    def _stated(self, value: Any, text: Text) -> Any:
        if isinstance(value, dict):
            return {name: self._stated(field, text) for name, field in value.items()}
        if not isinstance(value, list):
            return value if self._has(value, text) else None
        if any(map(is_group, value)):
            groups = (self._stated(group, text) for group in value)
            return [group for group in groups if is_group(group)]
        return [row for row in value if self._has(row, text)]

    def _has(self, row: Any, text: Text) -> bool:
        printed = [value for value in _values(row) if self._document.count(value)]
        if not printed:
            return self._last_words in text.letters
        rarest = min(printed, key=lambda value: (self._document.count(value), -len(str(value))))
        return bool(text.count(rarest))


def is_group(item: Any) -> bool:
    """Say whether an item holds rows of its own. A list of names is only a field of a row."""
    lists = [x for x in item.values() if isinstance(x, list)] if isinstance(item, dict) else []
    return any(isinstance(row, dict) and len(row) > 1 for rows in lists for row in rows)


def _values(row: Any) -> Iterator[Any]:
    if isinstance(row, dict | list):
        for field in row.values() if isinstance(row, dict) else row:
            yield from _values(field)
    else:
        yield row


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
