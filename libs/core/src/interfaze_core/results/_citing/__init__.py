"""Ties each sentence of an answer to the sentences of its sources, with no further request.

The steps, and the file that does each:

1. `_grounding.sources` turns the sources into page models, and `quotes` cuts those into *quotes*:
   sentences (`sentences`) and the rows of tables. `index` lists them by their words and numbers.
2. `statements` cuts the answer into *statements* in the same way. Each has *terms*, the stems of
   its words (`terms`), and *figures*: its numbers, dates and codes (`figures`).
3. `checking` tells whether a quote has a figure in any notation. `amounts` compares two amounts,
   and `measures` their units.
4. `choosing` picks the quotes that best cover a statement's terms and figures. In a table's row,
   `rows` picks the cells.
5. `matches` gives each chosen quote its page and boxes. This file makes a `Claim` of those, and of
   the figures that no source has.
"""

from dataclasses import dataclass, field

from ..._errors import InvalidInputError
from .._grounding.sources import unplaced_pages_of
from .._ocr import Match
from .checking import FigureChecker
from .choosing import choose_quotes
from .index import QuoteIndex
from .matches import MatchMaker
from .rows import columns_for
from .statements import Statement, statements_in


@dataclass(frozen=True, slots=True)
class Claim:
    """One sentence, list item or table row of an answer, and what the sources show of it."""

    text: str
    """As it stands in the answer."""
    start: int
    """The index of its first character in the answer."""
    end: int
    """The index after its last character."""
    matches: list[Match] = field(default_factory=list)
    """The sentences or rows that say it, the best first. Empty if no source shares it."""
    unverified: list[str] = field(default_factory=list)
    """Its numbers, dates and codes that no source bears out, as they are written."""


def cite(answer: str, sources: object) -> list[Claim]:
    """Return the claims of an answer, each with the places in the sources that say it.

    A match shows where the words stand. It does not check negation, arithmetic or a translation.

    Args:
        answer: Plain text or Markdown, from any model. Code blocks are left alone.
        sources: Whatever `ground` takes, plain strings, or a list of those.
    """
    if not isinstance(answer, str):
        raise InvalidInputError(
            f"The answer must be text, not a {type(answer).__name__}. Of a message, give its text."
        )
    pages = unplaced_pages_of(sources, strings_are_text=True)
    index = QuoteIndex([one.page for one in pages])
    checker, matcher = FigureChecker(index), MatchMaker(pages)
    return [_make_claim(answer, one, index, checker, matcher) for one in statements_in(answer)]


def _make_claim(
    answer: str,
    statement: Statement,
    index: QuoteIndex,
    checker: FigureChecker,
    matcher: MatchMaker,
) -> Claim:
    quotes = choose_quotes(statement, index, checker)
    matches = [matcher.match(quote, columns_for(quote, statement, checker)) for quote in quotes]
    unverified = []
    for figure in statement.figures:
        if checker.is_verified(figure):
            continue
        # A number in words counts only in the claim's own quotes, since any text has "two".
        if not any(checker.has(quote, figure, quote.text) for quote in quotes):
            unverified.append(figure.written)
    text = answer[statement.start : statement.end]
    return Claim(text, statement.start, statement.end, matches, list(dict.fromkeys(unverified)))
