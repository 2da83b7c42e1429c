"""Makes the page model from word boxes, by bottom-up layout analysis.

1. `runs.py` deskews the page, and cuts OCR's lines at wide gaps into runs of words.
2. `rows.py` joins the runs that stand side by side into rows.
3. `columns.py` finds the gutters, and sorts the rows into regions in reading order.
4. `tables/` finds each region's tables. `blocks.py` groups its other rows into paragraphs and list
   items, and `headings.py` tells which of those are headings.
5. `writing.py` writes the blocks as Markdown.

Each step only groups what the one before it gave, so every word is written once. Only here are
rows, columns and tables looked for.

Unless it says otherwise, a length in a constant is a multiple of the text's height, so that it
holds at any resolution. A "step" is the distance down from one row to the next, and the "leading"
is the usual step inside a paragraph.
"""

from collections import Counter
from collections.abc import Sequence

from ..lines import OcrPage, OcrWord
from ..margins import MARGIN_LINES, Outline, margins_of
from ..model import PageModel
from ..wording import is_right_to_left
from .blocks import DraftBlock, append_region, drafts_of, plain_rows
from .columns import regions_of
from .rows import rows_of
from .runs import Levelling, Run, middle, runs_of
from .tables.grid import Rule
from .writing import as_term, write_markdown

_MOST_UNBOXED = 0.2
"""If a larger share of a page's words have no box, its lines are kept as they are."""


def from_boxes(pages: Sequence[OcrPage]) -> list[PageModel]:
    """Lay out the pages of one document. Together they show its running headers and its words."""
    drafted = [_draft_page(page) for page in pages]
    for draft in margins_of(drafted, _outline):
        draft.kind, draft.level = "margin", 0
    vocabulary = set(map(as_term, {word for page in pages for word in page.text.split()}))
    models = []
    for page, drafts in zip(pages, drafted, strict=True):
        markdown, blocks = write_markdown(drafts, vocabulary)
        lines = tuple(line.printed for line in page.lines)
        models.append(
            PageModel(
                markdown, blocks, lines, number=page.number, width=page.width, height=page.height
            )
        )
    return models


def _draft_page(page: OcrPage) -> list[DraftBlock]:
    words = [word for line in page.lines for word in line.words]
    left_over = plain_rows(_words_without_lines(page, words))
    if sum(not word.rect for word in words) > _MOST_UNBOXED * len(words):
        return plain_rows([line.words for line in page.lines]) + left_over
    levelling = Levelling(page.lines, right_to_left=is_right_to_left(page.text))
    unplaced, runs = runs_of(page.lines, levelling)
    rules = _rules(page) if levelling.is_upright else []
    drafts = plain_rows([line.words for line in unplaced])
    for region in _blocks_by_region(runs, rules):
        append_region(drafts, region)
    return drafts + _stamps(runs) + left_over


def _rules(page: OcrPage) -> list[Rule]:
    return [Rule(left, right, top) for left, top, right, _ in page.rules]


def _blocks_by_region(runs: list[Run], rules: list[Rule]) -> list[list[DraftBlock]]:
    level = [run for run in runs if not run.is_askew]
    if not level:
        return []
    body_height = middle([run.height for run in level for _ in run.words])
    return [list(drafts_of(rows, body_height, rules)) for rows in regions_of(rows_of(level))]


def _stamps(runs: list[Run]) -> list[DraftBlock]:
    """Return what is askew. It goes last, or it would cut the sentence that it lies across."""
    drafts = []
    for run in runs:
        if run.is_askew:
            drafts += plain_rows([run.words, *(line.words for line in run.followers)])
    return drafts


def _words_without_lines(page: OcrPage, words: list[OcrWord]) -> list[list[OcrWord]]:
    """Return the words that a page's text has and its lines lack."""
    given = "".join([word.text for word in words])
    text = "".join(page.text.split())
    # Comparing characters is cheap, and settles most pages.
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


def _outline(draft: DraftBlock) -> Outline:
    lines = []
    for row in draft.rows[: MARGIN_LINES + 1]:
        lines.append(" ".join(word.text for cell in row for word in cell))
    return Outline(draft.kind, lines)
