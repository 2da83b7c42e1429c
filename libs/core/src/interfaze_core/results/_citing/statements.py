"""Cuts an answer into its statements: sentences, list items and table rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._layout.model import Block, Span, text_of
from ..._layout.text.markdown import blocks_in
from ..._layout.wording import blank_struck_and_footnotes
from .._matching import folded
from .figures import Figure, figures_in
from .sentences import sentences_in, split_if_longer, trimmed
from .terms import terms_in

# A fenced block at any depth, as in a list. One that is never closed runs to the end.
_CODE_BLOCK = re.compile(
    r"(?ms)^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}(?![^\n]*`)|~{3,})"
    r".*?(?:^[ \t>]*(?P=fence)[^\n]*|\Z)"
)
_LONGEST_STATEMENT = 1500
"""In characters. A model that is stuck in a loop writes no full stop."""
_INDENT = ("    ", "\t")
# A bullet, an item's number or letter, a heading's hashes, or a task list's box.
_LIST_MARK = re.compile(
    r"(?m)^[ \t>]*(?:(?:[-*+\u2022\u2013]|\**\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-z])[.)]\**)[ \t]+"
    r"|\d{1,3}[\u3001\uff0e\uff09](?!\d)|#{1,6}[ \t]+(?:\d{1,2}[.)] )?)*(?:\[[ x]\] )?"
)
# Notes, addresses, tags and the numbers of a list are no part of a statement.
_NOT_CONTENT = re.compile(
    r"""(?ix)
    # A raised footnote number.
    (?<=[\d.,])[\u00b9\u00b2\u00b3\u2070-\u2079]+
    # [1], [^1] and [2, 3], but not [1,999].
    | (?!\[\d+,\d{3}\])\[\^?\d{1,3}(?:\ ?[,;\u2013-]\ ?\d{1,3})*\]
    # Citation marks in lenticular brackets, and (Source 5).
    | \u3010[^\u3010\u3011]{0,40}\u2020[^\u3011]{0,80}\u3011
    | \u3010\d{1,3}\u3011 | [\[(](?:source|doc(?:ument)?|ref)s?:?\ ?\d{1,3}(?:,\ ?\d{1,3})*[\])]
    # The address of a link, a bare address, and an HTML tag.
    | (?<=\])\([^\s()]*[./\#][^\s()]*\) | https?://[^\s<>()]+ | </?[a-z][a-z0-9]*\ ?/?>
    # "Step 1:", and the numbers of a list within a sentence.
    | ^\**step\ \d\d?(?=\**[:.])
    | \(1\)(?=.{1,300}\(2\)) | (?:(?<=[,;]\ )|(?<=\band\ )|(?<=\bor\ ))\([2-9]\)(?=\ [^\W\d])
    """
)
_ROW_NUMBER_HEADER = re.compile(r"(?i)#|no\.?|nr\.?|")


class Statement(NamedTuple):
    """What one claim says."""

    start: int
    end: int
    terms: list[str]
    figures: list[Figure]
    context: frozenset[str]
    """The terms of its table's header, or of the line that leads in to its list."""


def statements_in(answer: str) -> Iterator[Statement]:
    """Yield the statements of some Markdown, in order."""
    text = _CODE_BLOCK.sub(_blank, answer)
    lead_in: frozenset[str] = frozenset()
    is_in_a_list = False
    for block in blocks_in(text):
        if not _is_indented(text, block):
            is_in_a_list = block.kind == "item"
        elif not is_in_a_list:
            continue  # An indented code block.
        if block.kind == "table":
            yield from _table_statements(text, block, lead_in)
        elif is_in_a_list:
            yield from _prose_statements(text, block, lead_in)
        elif statements := list(_prose_statements(text, block, frozenset())):
            # A heading states nothing, unless it has a figure.
            yield from (s for s in statements if s.figures or block.kind != "heading")
            lead_in = frozenset(statements[-1].terms)


def _is_indented(text: str, block: Block) -> bool:
    """Whether it is code, or else a further paragraph of a list's item."""
    line_start = text.rfind("\n", 0, block.start) + 1
    return line_start > 0 and block.kind == "paragraph" and text.startswith(_INDENT, line_start)


def _prose_statements(text: str, block: Block, context: frozenset[str]) -> Iterator[Statement]:
    unmarked = _LIST_MARK.sub(_blank, text[block.start : block.end])
    for sentence in sentences_in(unmarked, 0, len(unmarked), may_be_wrapped=False):
        for start, end in split_if_longer(_LONGEST_STATEMENT, unmarked, sentence):
            span = block.start + start, block.start + end
            yield from _statement(span, unmarked[start:end], context)


def _table_statements(text: str, table: Block, lead_in: frozenset[str]) -> Iterator[Statement]:
    header = table.rows[0] if table.header_rows else None
    context = lead_in
    if header:
        context |= set(terms_in(folded(text_of(header.words))))
    is_numbered = _is_numbered(table)
    for row in table.rows:
        # A row's own number is no figure.
        first = row.cells[0][-1].end if is_numbered and row is not header else row.start
        for start, end in trimmed(text, row.start, row.end):
            for statement in _statement((start, end), text[max(first, start) : end], context):
                # Like a heading, a header states nothing unless it has a figure.
                if statement.figures or row is not header:
                    yield statement


def _is_numbered(table: Block) -> bool:
    """Whether a table's first column only counts its rows."""
    firsts = [text_of(row.cells[0]) if row.cells else "" for row in table.rows]
    if len(firsts) < 2 or not _ROW_NUMBER_HEADER.fullmatch(firsts[0]):
        return False
    return all(first.rstrip(".") == str(at) for at, first in enumerate(firsts[1:], 1))


def _statement(span: Span, words: str, context: frozenset[str]) -> Iterator[Statement]:
    """Yield the statement of some words, unless they are only marks and notes."""
    stated = _NOT_CONTENT.sub(_blank, blank_struck_and_footnotes(words))
    if any(map(str.isalnum, stated)):
        yield Statement(*span, terms_in(folded(stated)), figures_in(stated), context)


def _blank(found: re.Match[str]) -> str:
    """Return a match as spaces, which keeps every offset as it is."""
    return re.sub(r"[^\n]", " ", found[0])
