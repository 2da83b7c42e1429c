"""Ties each sentence of an answer to the sentences of its sources, with no further request.

answer -> statements -> figures and terms
sources -> quotes -> index -> choosing -> matches
"""

from dataclasses import dataclass, field

from ..._errors import InvalidInputError
from .._grounding.sources import unplaced_pages_of
from .._ocr import Match
from .checking import FigureChecker
from .choosing import choose
from .index import Index
from .matches import Matcher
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
    index = Index([one.page for one in pages])
    checker, matcher = FigureChecker(index), Matcher(pages)
    return [_claim(answer, one, index, checker, matcher) for one in statements_in(answer)]


def _claim(
    answer: str, statement: Statement, index: Index, checker: FigureChecker, matcher: Matcher
) -> Claim:
    quotes = choose(statement, index, checker)
    # A small number that is spelled out counts only in the claim's own quotes: "two" is anywhere.
    unverified = [
        figure.written
        for figure in statement.figures
        if not checker.is_borne_out(figure)
        if not any(checker.has(quote, figure, quote.text) for quote in quotes)
    ]
    return Claim(
        answer[statement.start : statement.end],
        statement.start,
        statement.end,
        [matcher.match(quote, columns_for(quote, statement, checker)) for quote in quotes],
        list(dict.fromkeys(unverified)),
    )
