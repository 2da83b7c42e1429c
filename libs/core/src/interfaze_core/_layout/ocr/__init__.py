"""Makes the page model from word boxes. Only here are rows, columns and tables looked for.

lines -> runs -> rows -> columns -> blocks and tables -> writing

Each step only groups what the one before it gave, so every word is written once.
"""

from collections import Counter
from collections.abc import Sequence

from ..lines import OcrPage, OcrWord
from ..margins import MARGIN_LINES, Outline, margins_of
from ..model import PageModel
from ..wording import is_right_to_left
from .blocks import Draft, continued, drafts_of, plain_rows
from .columns import regions_of
from .rows import rows_of
from .runs import Levelling, Run, middle, runs_of
from .tables.grid import Rule
from .writing import as_term, written

_MOST_UNBOXED = 0.2
"""Of a page's words. With more, the boxes of its lines cover too little to show its rows."""


def from_boxes(pages: Sequence[OcrPage]) -> list[PageModel]:
    """Lay out the pages of one document. Together they show its running headers and its words."""
    drafted = [_drafts(page) for page in pages]
    for draft in margins_of(drafted, _outline):
        draft.kind, draft.level = "margin", 0
    vocabulary = set(map(as_term, {word for page in pages for word in page.text.split()}))
    models = []
    for page, drafts in zip(pages, drafted, strict=True):
        markdown, blocks = written(drafts, vocabulary)
        lines = tuple(line.printed for line in page.lines)
        models.append(
            PageModel(markdown, blocks, lines, None, page.number, page.width, page.height)
        )
    return models


def _drafts(page: OcrPage) -> list[Draft]:
    words = [word for line in page.lines for word in line.words]
    left_over = plain_rows(_left_over(page, words))
    if sum(not word.rect for word in words) > _MOST_UNBOXED * len(words):
        return plain_rows([line.words for line in page.lines]) + left_over
    levelling = Levelling(page.lines, right_to_left=is_right_to_left(page.text))
    unplaced, runs = runs_of(page.lines, levelling)
    rules = _rules(page) if levelling.is_upright else []
    drafts = plain_rows([line.words for line in unplaced])
    for region in _blocks_by_region(runs, rules):
        continued(drafts, region)
    return drafts + _stamps(runs) + left_over


def _rules(page: OcrPage) -> list[Rule]:
    return [Rule(left, right, top) for left, top, right, _ in page.rules]


def _blocks_by_region(runs: list[Run], rules: list[Rule]) -> list[list[Draft]]:
    level = [run for run in runs if not run.is_askew]
    if not level:
        return []
    body_height = middle([run.height for run in level for _ in run.words])
    return [list(drafts_of(rows, body_height, rules)) for rows in regions_of(rows_of(level))]


def _stamps(runs: list[Run]) -> list[Draft]:
    """What is askew comes last, or it would cut in two the sentence that it lies across."""
    drafts = []
    for run in runs:
        if run.is_askew:
            drafts += plain_rows([run.words, *(line.words for line in run.followers)])
    return drafts


def _left_over(page: OcrPage, words: list[OcrWord]) -> list[list[OcrWord]]:
    """Return the words that a page's text has and its lines lack."""
    given = "".join([word.text for word in words])
    text = "".join(page.text.split())
    if text == given or not Counter(text) - Counter(given):
        return []
    known = Counter(word for line in page.lines for word in line.printed.text.split())
    rows = []
    for row in page.text.splitlines():
        lacking = []
        for word in row.split():
            known[word] -= 1
            if known[word] < 0:
                lacking.append(OcrWord(word, None, None, None))
        rows.append(lacking)
    return rows


def _outline(draft: Draft) -> Outline:
    rows = draft.rows[: MARGIN_LINES + 1]
    return Outline(draft.kind, [" ".join(w.text for cell in row for w in cell) for row in rows])
