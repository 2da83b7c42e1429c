"""Groups a region's rows into headings, paragraphs, list items and tables.

Tables are taken out first. Among the other rows, a block starts at extra space, a change of size
or weight, a list's mark or an indent. Inside a block, a row that follows a full line of prose has
only wrapped, and other rows keep their line break.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ..lines import OcrWord
from ..model import Kind
from ..wording import HYPHENS, LIST_MARK, ends_a_sentence, is_figure, starts_small, word_count
from .headings import LARGER, heading_level, is_title
from .rows import Runs, height_of, level_of, text_in
from .runs import middle
from .tables import tables_in
from .tables.grid import Rule

_PARAGRAPH_STEP = 1.3
"""A step of this many times the region's leading starts a paragraph."""
_WIDEST_LEADING = 2.6
"""The leading of a text that is double-spaced."""
_INDENT = 0.7
"""A row that starts this far from where the one above does is indented."""
_WORDS_IN_A_LINE = 4
"""The fewest that a line has if its sentence wraps."""
_LINES_THAT_SHOW_LEADING = 3
"""It takes this many wrapped lines to measure the leading by them."""
_MOSTLY_BOLD = 0.8
"""If a larger share of a region's characters are bold, that marks no heading."""
_MOST_ROWS_OF_A_BOLD_TITLE = 4
"""A region as short as this may be all bold because it is only a title."""


@dataclass(slots=True)
class DraftBlock:
    """A block whose Markdown is not written yet."""

    kind: Kind
    rows: list[list[list[OcrWord]]]
    """The words of each cell of each row."""
    level: int = 0
    header_rows: int = 0
    wrapped: set[int] = field(default_factory=set)
    """The rows that only go on with the one above, because that was full."""

    @property
    def first_word(self) -> OcrWord:
        """The word that it starts with."""
        return self.rows[0][0][0]

    @property
    def last_word(self) -> OcrWord:
        """The word that it ends with."""
        return self.rows[-1][-1][-1]


def plain_rows(lines: Sequence[Sequence[OcrWord]]) -> list[DraftBlock]:
    """Return some lines as they are, with no guess at their structure."""
    rows = [[list(words)] for words in lines if words]
    return [DraftBlock("paragraph", rows)] if rows else []


def drafts_of(rows: list[Runs], body_height: float, rules: Sequence[Rule]) -> Iterator[DraftBlock]:
    """Yield the blocks of one region."""
    prose = _Prose(rows, body_height)
    done = 0
    for table in tables_in(rows, rules):
        yield from prose.drafts(rows[done : table.printed.start])
        cells = [list(map(_words_in, row)) for row in table.rows]
        yield DraftBlock("table", cells, header_rows=table.header_rows)
        yield from plain_rows(_followers(rows[table.printed.start : table.printed.stop]))
        done = table.printed.stop
    yield from prose.drafts(rows[done:])


def append_region(drafts: list[DraftBlock], following: list[DraftBlock]) -> None:
    """Add the next region's blocks. A sentence that runs on into it stays in one paragraph."""
    if drafts and following and _continues(drafts[-1], following[0]):
        last, rest = drafts[-1], following.pop(0)
        last.wrapped |= {len(last.rows) + index for index in {0, *rest.wrapped}}
        last.rows += rest.rows
    drafts += following


def _continues(last: DraftBlock, first: DraftBlock) -> bool:
    if last.kind not in ("paragraph", "item") or first.kind != "paragraph" or not last.wrapped:
        return False
    return first.first_word.text[0].islower() and not ends_a_sentence(last.last_word.text)


def _words_in(runs: Runs) -> list[OcrWord]:
    return [word for run in runs for word in run.words]


def _followers(rows: list[Runs]) -> list[Sequence[OcrWord]]:
    """Return the lines with no box that the service gave after any of some rows."""
    return [line.words for row in rows for run in row for line in run.followers]


class _Prose:
    """The measures of one region, by which its rows outside tables are grouped."""

    def __init__(self, rows: list[Runs], body_height: float) -> None:
        self._body_height = body_height
        self._right = max(row[-1].right for row in rows)
        self._left = min(row[0].left for row in rows)
        self._leading = min(max(_usual_step(rows), 1), _WIDEST_LEADING)
        self._is_all_bold = _is_all_bold(rows)

    def drafts(self, rows: list[Runs]) -> Iterator[DraftBlock]:
        """Yield the blocks of some rows."""
        groups: list[list[Runs]] = []
        for row in rows:
            if groups and not self._starts_a_block(groups[-1], row):
                groups[-1].append(row)
            else:
                groups.append([row])
        groups = [part for group in groups for part in self._split_off_title(group)]
        wrapped = [self._wrapped_rows(group) for group in groups]
        for index, group in enumerate(groups):
            leads_prose = any(wrapped[index + 1 : index + 2])
            yield _draft(group, self._heading_level(group, leads_prose), wrapped[index])

    def _split_off_title(self, group: list[Runs]) -> list[list[Runs]]:
        """Part a title from the prose that follows it with no space between."""
        if len(group) < 3 or not is_title(text_in(group[0])) or starts_small(group[1][0].text):
            return [group]
        is_above_prose = self._is_short(group[0], group[1]) and 1 in self._wrapped_rows(group[1:])
        return [group[:1], group[1:]] if is_above_prose else [group]

    def _starts_a_block(self, group: list[Runs], row: Runs) -> bool:
        above = group[-1]
        step = _step(above, row)
        # A row that starts in lower case most likely goes on with its sentence.
        if starts_small(row[0].text) and step < _WIDEST_LEADING and not _has_list_mark(row):
            return step > _PARAGRAPH_STEP * self._leading and ends_a_sentence(above[-1].text)
        if step > _PARAGRAPH_STEP * self._leading:
            return True
        is_full = self._is_full(above, row, self._right)
        is_same_size = 1 / LARGER < height_of(row) / height_of(above) < LARGER
        if not is_same_size:
            return not is_full
        if self._starts_by_weight(above, row, is_full):
            return True
        if _has_list_mark(row):
            return not is_full or _starts_an_item(group, row)
        return _starts_by_indent(group, row)

    def _starts_by_weight(self, above: Runs, row: Runs, is_full: bool) -> bool:
        """Whether bold type shows that one of two rows is a heading."""
        if _is_bold(above) != _is_bold(row) and not is_full:
            return True
        return _is_bold(above) and not self._is_all_bold and self._is_short(above, row)

    def _heading_level(self, group: list[Runs], leads_prose: bool) -> int:
        """Return the level of some rows as a heading, or 0 if they are none."""
        if _followers(group):
            return 0
        size = min(map(height_of, group)) / self._body_height
        is_bold = all(map(_is_bold, group)) and not self._is_all_bold
        return heading_level(group, size, is_bold=is_bold, leads_prose=leads_prose)

    def _wrapped_rows(self, group: list[Runs]) -> set[int]:
        """Return the rows that go on with a full line of prose. Others keep their line break."""
        right = max(row[-1].right for row in group)
        pairs = dict(enumerate(pairwise(group), 1))
        after_full_lines = {
            index
            for index, (above, row) in pairs.items()
            if self._is_full(above, row, right) and _may_wrap(above, row)
        }
        if _is_running_text(group, after_full_lines):
            return after_full_lines
        return {index for index, (above, row) in pairs.items() if _is_hyphenated(above, row)}

    def _is_short(self, above: Runs, row: Runs) -> bool:
        """Whether a line leaves room for the next word, even if it is centred."""
        return not self._is_full(above, row, self._right + above[0].left - self._left)

    @staticmethod
    def _is_full(above: Runs, row: Runs, right: float) -> bool:
        """Whether a row's first word would hardly have fitted on the line above."""
        word = row[0].extents[0]
        return above[-1].right + word.right - word.left + 2 * word.height > right


def _usual_step(rows: list[Runs]) -> float:
    """Return the step inside a sentence, or where few wrap, the lower quartile of all steps."""
    in_sentences = [_step(above, row) for above, row in pairwise(rows) if row[0].text[0].islower()]
    if len(in_sentences) >= _LINES_THAT_SHOW_LEADING:
        return middle(in_sentences)
    steps = sorted(_step(above, row) for above, row in pairwise(rows))
    return steps[len(steps) // 4] if steps else 1


def _is_all_bold(rows: list[Runs]) -> bool:
    if len(rows) <= _MOST_ROWS_OF_A_BOLD_TITLE:
        return False
    characters = sum(len(row[0].text) for row in rows)
    bold = sum(len(row[0].text) for row in rows if row[0].is_bold)
    return bold > _MOSTLY_BOLD * characters


def _starts_an_item(group: list[Runs], row: Runs) -> bool:
    """Whether a mark after a full line is a list's, and not a "(b)" that a sentence cites."""
    if ends_a_sentence(group[-1][-1].text):
        return True
    return _has_list_mark(group[0]) and row[0].left < group[0][0].left + row[0].height


def _starts_by_indent(group: list[Runs], row: Runs) -> bool:
    above = group[-1]
    if not ends_a_sentence(above[-1].text):
        return False
    indent = (row[0].left - above[0].left) / row[0].height
    if _has_list_mark(group[0]):
        return indent < -_INDENT
    return len(group) > 1 and abs(indent) > _INDENT


def _is_running_text(group: list[Runs], after_full_lines: set[int]) -> bool:
    """Whether full lines are a paragraph's, and not a receipt's items of equal length."""
    running_on = sum(starts_small(group[index][0].text) for index in after_full_lines)
    if running_on and any(ends_a_sentence(row[-1].text) for row in group[1:]):
        return True
    last_words = (group[index - 1][-1].words[-1].text for index in after_full_lines)
    return running_on > 1 and not all(map(is_figure, last_words))


def _draft(group: list[Runs], level: int, wrapped: set[int]) -> DraftBlock:
    draft = DraftBlock(_kind(group, level), [], level)
    for index, row in enumerate(group):
        is_rest_of_heading = level > 0 and index > 0
        if index in wrapped or is_rest_of_heading:
            draft.wrapped.add(len(draft.rows))
        draft.rows.append([run.words for run in row])
        draft.rows += [[list(words)] for words in _followers([row]) if words]
    return draft


def _kind(group: list[Runs], level: int) -> Kind:
    if level:
        return "heading"
    return "item" if _has_list_mark(group[0]) else "paragraph"


def _step(above: Runs, below: Runs) -> float:
    return (level_of(below) - level_of(above)) / min(height_of(above), height_of(below))


def _is_bold(row: Runs) -> bool:
    return row[0].is_bold and row[-1].is_bold


def _has_list_mark(row: Runs) -> bool:
    """Whether it starts with a list's mark, before some text."""
    words = row[0].words
    if not LIST_MARK.fullmatch(words[0].text):
        return False
    if len(words) == 1:
        return len(row) > 1 and not is_figure(row[1].text)
    if words[0].text.startswith("["):
        # Before a lower-case word or punctuation, "[12]" is a citation inside a sentence.
        return words[1].text[0].isalnum() and not words[1].text.islower()
    return True


def _may_wrap(above: Runs, row: Runs) -> bool:
    if _is_hyphenated(above, row):
        return True
    has_a_value = len(above) > 1 and is_figure(above[-1].text)
    return word_count(text_in(above)) >= _WORDS_IN_A_LINE and not has_a_value


def _is_hyphenated(above: Runs, row: Runs) -> bool:
    """Whether a word was hyphenated between two rows."""
    end, start = above[-1].text, row[0].text
    if end[-1] not in HYPHENS or not end[-2:-1].isalpha():
        return False
    return start[0].islower() or (start[0].isalnum() and word_count(end) >= _WORDS_IN_A_LINE)
