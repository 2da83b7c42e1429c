"""Markdown tables."""

from collections.abc import Iterable, Sequence


def table(rows: Iterable[Sequence[str]]) -> str:
    """Return rows of equal length as a table. The first is its header."""
    lines = []
    for row in rows:
        lines.append(f"| {' | '.join(map(_cell, row))} |")
        if len(lines) == 1:
            lines.append("|" + " --- |" * len(row))
    return "\n".join(lines)


def _cell(text: str) -> str:
    return "<br>".join(text.strip().replace("|", r"\|").splitlines())
