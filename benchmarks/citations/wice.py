"""The measures on WiCE."""

import calendar
import json
import random
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from interfaze_core.results import cite

Quoter = Callable[[str, list[str]], list[int]]
"""From a claim and a page's sentences to the indexes of those that it quotes, the best first."""
_LEAST_COSINE = 0.4
_TITLES = (
    "The first quote is one that people marked",
    "F1 of the quoted sentences",
    "No citation against an unrelated page",
    "A changed figure is unverified",
    "A true figure is not",
)
_MONTH = "|".join(calendar.month_name[1:])
_FIGURE = re.compile(
    rf"(?<![\w.,:/\u2013-])(?:(?:\d\d? )?(?:{_MONTH})(?: \d\d?\b)?(?:,? \d{{4}})?|\d+(?:[.,]\d+)*)"
    r"(?![\w:/\u2013-]|[.,]\d)"
)


class Case(NamedTuple):
    claim: str
    sentences: list[str]
    marked: list[set[int]]
    article: str


def report(path: Path) -> None:
    every = cases_in(path)
    columns = {
        f"`cite`, all {len(every)}": _column(every, quoted_by_cite, has_figures=True),
        "`cite`, held out": _column(held_out(every), quoted_by_cite, has_figures=True),
        "MiniLM, all": _column(every, quoted_by_minilm, has_figures=False),
    }
    print(f"| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for title, *cells in zip(_TITLES, *columns.values(), strict=True):
        print(f"| {title} | {' | '.join(cells)} |")


def _column(cases: list[Case], quoter: Quoter, *, has_figures: bool) -> list[str]:
    first, f1 = quality(cases, quoter)
    counts = [f"{sum(hits)} of {len(hits)}" for hits in figures(cases)] if has_figures else ["", ""]
    return [f"{first:.1%}", f"{f1:.3f}", f"{unrelated(cases, quoter):.1%}", *counts]


def cases_in(path: Path) -> list[Case]:
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    return [
        Case(
            row["claim"],
            row["evidence"],
            list(map(set, row["supporting_sentences"])),
            row["meta"]["claim_title"],
        )
        for row in rows
        if row["label"] == "supported"
    ]


def held_out(cases: list[Case]) -> list[Case]:
    return cases[1::2]


def quoted_by_cite(claim: str, sentences: list[str]) -> list[int]:
    """The page goes in as one text, so that `cite` has to find its sentences."""
    letters = [_letters(sentence) for sentence in sentences]
    quoted = []
    for match in (m for found in cite(claim, "\n\n".join(sentences)) for m in found.matches):
        quote = _letters(match.text)
        whole = [at for at, own in enumerate(letters) if quote == own]
        quoted += (whole or [at for at, own in enumerate(letters) if quote in own] or [-1])[:1]
    return list(dict.fromkeys(quoted))


def quoted_by_minilm(claim: str, sentences: list[str]) -> list[int]:
    [vector] = _vectors((claim,))
    cosines = _vectors(tuple(sentences)) @ vector
    return [int(cosines.argmax())] if cosines.max() >= _LEAST_COSINE else []


@cache
def _vectors(texts: tuple[str, ...]) -> np.ndarray:
    from engines.embeddings import embed

    return np.array([embed(text) for text in texts])


def quality(cases: list[Case], quoter: Quoter) -> tuple[float, float]:
    """Return the share of first quotes that people marked, and the mean F1."""
    quoted = [(quoter(case.claim, case.sentences), case.marked) for case in cases]
    first = mean(bool(own) and any(own[0] in one for one in marked) for own, marked in quoted)
    return first, mean(max(_f1(set(own), one) for one in marked) for own, marked in quoted)


def unrelated(cases: list[Case], quoter: Quoter) -> float:
    """Return the share of claims that get no quote from the pages of five other articles."""
    chance = random.Random(0)
    return mean(
        not quoter(case.claim, other.sentences)
        for case in cases
        for other in chance.sample([c for c in cases if c.article != case.article], 5)
    )


def figures(cases: list[Case]) -> tuple[list[bool], list[bool]]:
    """Return whether each changed figure is flagged, and whether each true one is not."""
    chance = random.Random(0)
    changed, true = [], []
    for case in cases:
        page = "\n\n".join(case.sentences)
        printed = set(_FIGURE.findall(page))
        for figure in _FIGURE.finditer(case.claim):
            number = re.search(r"\d+(?:[.,]\d+)*", figure[0])
            if not number or figure[0] not in printed or case.claim.count(number[0]) > 1:
                continue
            true.append(not _is_flagged(number[0], case.claim, page))
            others = [number[0][:-1] + digit for digit in "123456789"]
            if absent := [other for other in others if not _has(page, other)]:
                other, start = chance.choice(absent), figure.start() + number.start()
                claim = case.claim[:start] + other + case.claim[start + len(other) :]
                changed.append(_is_flagged(other, claim, page))
    return changed, true


def _has(text: str, number: str) -> bool:
    return bool(re.search(rf"(?<!\d)0*{re.escape(number)}(?!\d)", text))


def _is_flagged(number: str, claim: str, page: str) -> bool:
    return any(_has(figure, number) for found in cite(claim, page) for figure in found.unverified)


def _f1(quoted: set[int], marked: set[int]) -> float:
    return 2 * len(quoted & marked) / (len(quoted) + len(marked) or 1)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
