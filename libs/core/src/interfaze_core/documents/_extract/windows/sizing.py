"""Decides how much of a document goes into one request: all of it, unless that cannot work."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

from ...._service import DEFAULT_MODEL, model_info
from ..options import ExtractOptions
from ..schema import Schema
from .lines import PromptLine, PromptTable
from .window import Window

# On the low side. If a text still does not fit, the service says so and charges nothing.
_BYTES_IN_A_TOKEN = 3
# Figures and punctuation take more tokens than prose.
_JSON_CHARS_IN_A_TOKEN = 2.5
_TOKENS_OF_INSTRUCTIONS = 1_000
# A window's answer is planned to fill only this much of what it may, as its size is a guess.
_PLANNED_SHARE_OF_AN_ANSWER = 1 / 3
# A table of this length comes to about 10,000 tokens of JSON.
_SAFE_CHARS = 12_000
# A cut answer with fewer rows says little of how many an answer holds.
_FEWEST_TELLING_ROWS = 20
# A smaller window is planned for this share of the rows that came before the cut.
_MARGIN_ON_ROWS = 0.7

_TableKey: TypeAlias = PromptTable | str | None


def first_windows(
    lines: Sequence[PromptLine], schema: Schema, options: ExtractOptions
) -> list[Window]:
    """Return the windows to ask about first."""
    whole = Window(lines, 0, len(lines))
    if chars := options.window_chars:
        return whole.cut(lambda line: len(line.text) / chars)
    model = model_info(options.model) or model_info(DEFAULT_MODEL)
    assert model
    answer_room = options.max_tokens or model.max_output_tokens
    prompt = _TOKENS_OF_INSTRUCTIONS + _tokens(schema.statement + (options.instructions or ""))
    text_room = max(model.context_window - answer_room - prompt, _SAFE_CHARS / _BYTES_IN_A_TOKEN)
    long_tables = _tables_beyond(answer_room, lines, schema)
    planned_answer = answer_room * _PLANNED_SHARE_OF_AN_ANSWER

    def weight(line: PromptLine) -> float:
        context_share = _tokens(line.text) / text_room
        if _table_key(line) not in long_tables:
            return context_share
        return max(context_share, _answer_tokens(line, schema) / planned_answer)

    return whole.cut(weight)


def smaller_windows(window: Window, rows: int) -> list[Window]:
    """Return the windows for one that was too much, and whose answer was cut after some rows."""
    if rows >= _FEWEST_TELLING_ROWS:
        # A row takes one line at least, as a rule.
        parts = window.cut(lambda line: 1 / (rows * _MARGIN_ON_ROWS))
    else:
        parts = window.cut(lambda line: len(line.text) / _SAFE_CHARS)
    return parts if len(parts) > 2 else window.halves()


def _tables_beyond(room: float, lines: Sequence[PromptLine], schema: Schema) -> set[_TableKey]:
    """Return the tables whose rows would take more tokens than an answer has room for."""
    if not schema.row_chars:
        return set()
    expected: Counter[_TableKey] = Counter()
    for line in lines:
        # The items of a list, such as a paper's references, are seldom wanted word for word.
        if line.table and line.block.kind != "item":
            expected[_table_key(line)] += _answer_tokens(line, schema)
    return {table for table, tokens in expected.items() if tokens > room}


def _table_key(line: PromptLine) -> _TableKey:
    """Tables with one header count as one, as those of a statement's accounts do."""
    return line.table and (line.table.header or line.table)


def _answer_tokens(line: PromptLine, schema: Schema) -> int:
    """Return about how many tokens a line would take as a row of the answer."""
    values = min(len(line.text), sum(len(word.text) + 1 for word in line.row.words))
    return round((schema.row_chars + values) / _JSON_CHARS_IN_A_TOKEN)


def _tokens(text: str) -> float:
    return len(text.encode(errors="replace")) / _BYTES_IN_A_TOKEN
