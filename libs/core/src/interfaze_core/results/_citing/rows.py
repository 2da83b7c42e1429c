"""Finds the cells of a table's row that a statement refers to."""

from collections import defaultdict

from .checking import FigureChecker
from .figures import Figure
from .quotes import Quote
from .statements import Statement
from .terms import terms_in


def columns_for(row: Quote, statement: Statement, checker: FigureChecker) -> list[int]:
    """Return the columns that hold a statement's figures. Of equal cells, the header chooses."""
    if not row.table:
        return []
    holders: dict[Figure, list[int]] = defaultdict(list)
    for column, text in enumerate(row.text.split("\n")):
        for figure in statement.figures:
            if text and checker.has(row, figure, text):
                holders[figure].append(column)
    chosen = set()
    for figure, columns in holders.items():
        # The statement may give one figure for two years.
        ranked = sorted(columns, key=lambda column: -_header_score(row, column, statement, checker))
        chosen.update(ranked[: statement.figures.count(figure)])
    return sorted(chosen)


def headers_for(row: Quote, statement: Statement, checker: FigureChecker) -> str:
    """Return the headers of the columns that a statement refers to. A sentence has none."""
    if not row.table:
        return ""
    columns = columns_for(row, statement, checker) or range(len(row.cells))
    return "\n".join(map(row.table.header_of, dict.fromkeys([0, *columns])))


def _header_score(row: Quote, column: int, statement: Statement, checker: FigureChecker) -> int:
    """Return how many of a statement's terms and figures a column's header has."""
    header = row.table.header_of(column) if row.table else ""
    words = set(terms_in(header)) & {*statement.terms, *statement.context}
    return len(words) + sum(checker.has(row, figure, header) for figure in statement.figures)
