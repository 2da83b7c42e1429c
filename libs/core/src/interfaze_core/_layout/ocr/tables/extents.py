"""Finds the stretches of rows that may be tables.

A row of several runs is the seed. The stretch grows down while the gaps of further rows line up
with it, and then up over the lines that name its columns. A "lone" line is a row of one run.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...wording import LIST_MARK, is_figure, starts_small, word_count
from ..rows import Runs, height_of, level_of
from ..runs import Run
from .next_header import has_figures, starts_a_header

_WIDEST_STEP = 4.5
"""A larger step ends a table, even if the next row lines up."""
_CLOSE = 1.8
"""The step to a line that goes on with a cell, or that names some columns."""
_APART = 2.2
"""The step to a row of names that starts another table."""
_TITLE_SIZE = 1.25
"""A line this many times as high as a table's own text is its title, and not in it."""
_RECENT_ROWS = 6
"""The rows whose gaps a new one is held against, which keeps the work linear."""
_MOST_LONE_LINES = 3
"""A table goes on past this many lone lines on end, such as a section's long label."""
_WIDEST_LIST_INDENT = 3
"""A list's mark is no further than this from its text."""
_HEADER_OVERHANG = 2
"""A column's name may end this far past the table's right edge, as it is wider than its values."""
_MOST_COLUMNS_OF_A_NARROW_TABLE = 3
_MOST_WORDS_OF_A_LABEL = 3
"""A lone line of more words, across most columns, is prose and not a section's label."""
_FEWEST_ROWS_OF_FIGURES = 3
"""Fewer rows may all be a header, so a row of words below them may still belong to the table."""
_CURRENCY = re.compile(r"[A-Z]{0,2}[$\u00a3\u00a5\u20a0-\u20c0]")
_BEFORE_A_FIGURE = re.compile(rf"{_CURRENCY.pattern}\(?|[(<>\u2264\u2265]")
_AFTER_A_FIGURE = re.compile(r"\)?%\)?|\)|\*{1,3}")
# The dots or the line that lead the eye from a label to its figure.
_LEADER = re.compile(r"[.\u2026\u00b7_ ]{3,}")
_CAPTION = re.compile(
    r"(?i)(?:table|figure|fig\.|exhibit|chart) [A-Z]{0,2}[-.]?[\dIVX]|(?:sources?|notes?):"
)


def with_signs_attached(row: Runs) -> Runs:
    """Join to its neighbour a currency sign, a list's mark or a leader that stands apart."""
    joined = row[:1]
    for run in row[1:]:
        if _belong_together(joined[-1], run):
            joined[-1] = joined[-1].joined_with(run)
        else:
            joined.append(run)
    return [part for run in joined for part in _split_at_leader(run)]


def _belong_together(before: Run, after: Run) -> bool:
    if _BEFORE_A_FIGURE.fullmatch(before.text):
        has_its_own = _CURRENCY.match(after.text) or after.text.startswith(before.text)
        return is_figure(after.text) and not has_its_own
    if _AFTER_A_FIGURE.fullmatch(after.text):
        return before.text[-1].isdigit() and after.left - before.right < after.height
    if LIST_MARK.fullmatch(before.text):
        return (
            not is_figure(after.text)
            and after.left - before.right < _WIDEST_LIST_INDENT * after.height
        )
    return bool(_LEADER.fullmatch(after.text)) and not is_figure(before.text)


def _split_at_leader(run: Run) -> list[Run]:
    """Cut a run after its leader, whose dots hide the gap between a label and its figure."""
    if ".." not in run.text and ". ." not in run.text:
        return [run]
    for index in range(len(run.words) - 1, 1, -1):
        before, word = run.words[index - 1].text, run.words[index].text
        if before.endswith("..") and not _LEADER.fullmatch(word):
            label = Run(run.words[:index], run.extents[:index], run.is_bold)
            value = Run(run.words[index:], run.extents[index:], followers=run.followers)
            return [label, value]
    return [run]


def extents_of(rows: list[Runs]) -> Iterator[range]:
    """Yield the indexes of each stretch of rows whose gaps line up."""
    done = index = 0
    while index < len(rows):
        if len(rows[index]) < 2 or _is_caption(rows[index]):
            index += 1
            continue
        stop, across = _grow_down(rows, index)
        if len(across) < 2:
            index += 1
            continue
        yield range(_grow_up(rows, index, done, across), stop)
        done = index = stop


def _grow_down(rows: list[Runs], start: int) -> tuple[int, list[Runs]]:
    """Return where the table that starts at a row stops, and its rows of several runs."""
    across, stop, lone = [rows[start]], start + 1, 0
    for index in range(start + 1, len(rows)):
        row = rows[index]
        step = _step(rows[index - 1], row)
        if _ends_table(rows, index, step, across):
            break
        if len(row) > 1:
            across.append(row)
            stop, lone = index + 1, 0
        elif stop == index and step < _CLOSE and _continues_a_cell(row[0], across):
            stop = index + 1
        else:
            # Such a line is in the table only if another row of several runs follows.
            lone += 1
            if lone > _MOST_LONE_LINES:
                break
    return stop, across


def _ends_table(rows: list[Runs], index: int, step: float, across: list[Runs]) -> bool:
    """Whether a row is past the end of the table whose rows of several runs are `across`."""
    row, recent = rows[index], across[-_RECENT_ROWS:]
    if step > _WIDEST_STEP or _is_caption(row) or starts_a_header(rows, index, across):
        return True
    if len(row) == 1:
        return _is_prose_across(row[0], recent)
    return not _lines_up(row, recent) or _is_apart_from_figures(row, step, across)


def _grow_up(rows: list[Runs], start: int, first: int, across: list[Runs]) -> int:
    """Return where a table starts, with the lines above it that name a column or several."""
    body = max(across[: 2 * _RECENT_ROWS], key=lambda row: (len(row), -row[0].left))
    right = max(row[-1].right for row in across)
    while start > first and _step(rows[start - 1], rows[start]) < _CLOSE:
        if not _names_columns(rows[start - 1], body, right):
            break
        start -= 1
    return start


def _names_columns(line: Runs, body: Runs, right: float) -> bool:
    """Whether a line stands over a table's values, and is not its title."""
    start, end = line[0].left, line[-1].right
    furthest = right + _HEADER_OVERHANG * line[0].height
    is_over_values = start > body[0].right and body[1].left < end < furthest
    if not is_over_values or _is_caption(line):
        return False
    if height_of(line) > _TITLE_SIZE * height_of(body):
        return False
    is_centred = abs(start - body[0].left - (right - end)) < body[0].height
    # In a narrow table, the name of the middle column is centred too.
    return not (is_centred and len(body) > _MOST_COLUMNS_OF_A_NARROW_TABLE)


def _step(above: Runs, below: Runs) -> float:
    return (level_of(below) - level_of(above)) / max(height_of(above), height_of(below))


def _is_caption(row: Runs) -> bool:
    return bool(_CAPTION.match(row[0].text)) and (len(row) <= 2 or row[0].text.endswith(":"))


def _gaps(row: Runs) -> list[tuple[float, float]]:
    return [(before.right, after.left) for before, after in pairwise(row)]


def _lines_up(row: Runs, recent: list[Runs]) -> bool:
    """Whether half of a row's gaps pass a recent row, or half of that row's gaps pass it."""
    for other in reversed(recent):
        for one, two in ((row, other), (other, row)):
            gaps = _gaps(one)
            if 2 * sum(not _is_covered(gap, two) for gap in gaps) > len(gaps):
                return True
    return False


def _is_covered(gap: tuple[float, float], row: Runs) -> bool:
    left, right = gap
    return any(run.left <= left and right <= run.right for run in row)


def _is_apart_from_figures(row: Runs, step: float, across: list[Runs]) -> bool:
    """Whether a row of words stands well below a table of figures."""
    is_below_figures = len(across) >= _FEWEST_ROWS_OF_FIGURES and has_figures(across[-1])
    return step > _APART and is_below_figures and not has_figures(row)


def _is_prose_across(run: Run, recent: list[Runs]) -> bool:
    """Whether a lone line starts in the first column, and runs over most of the others."""
    widest = max(recent, key=len)
    starts_first = run.left < widest[0].right
    covered = sum(run.right > (cell.left + cell.right) / 2 for cell in widest[1:])
    if len(widest) == 2 and not is_figure(widest[1].text):
        covered = run.right > widest[1].left
    covers_most = covered > (len(widest) - 1) / 2
    return starts_first and covers_most and word_count(run.text) > _MOST_WORDS_OF_A_LABEL


def _continues_a_cell(run: Run, across: list[Runs]) -> bool:
    """Whether a lone line below the last row is the rest of one of its cells."""
    widest = max(across[-_RECENT_ROWS:], key=len)
    under = [cell for cell in widest if cell.left < run.right and run.left < cell.right]
    if len(under) != 1:
        return False
    if under[0] is widest[0]:
        return starts_small(run.text)
    return not is_figure(under[0].text) or is_figure(run.text)
