"""The adjacency relations of the ICDAR 2013 table competition."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

from .readers import Pages

Grid = dict[tuple[int, int], tuple[int, str]]
"""For each row and column that has text: which cell is there, and what it says."""
Relations = Counter[tuple[str, str, str]]


def held_out(pdfs: list[Path]) -> list[Path]:
    return [pdf for pdf in pdfs if int(re.sub(r"\D", "", pdf.stem)) % 2 == 0]


def f1(pdfs: list[Path], read: dict[Path, Pages]) -> float:
    scores = [precision_and_recall(pdf, read[pdf]) for pdf in pdfs]
    precision, recall = (fmean(values) for values in zip(*scores, strict=True))
    return 2 * precision * recall / (precision + recall) if precision else 0


def precision_and_recall(pdf: Path, pages: Pages) -> tuple[float, float]:
    """Of two sets of labels, such as `us-011a` and `us-011b`, the better counts."""
    found = sum(map(relations, markdown_tables("\n\n".join(pages.values()))), Relations())
    scores = []
    for labels in pdf.parent.glob(f"{pdf.stem.removesuffix('a')}*-str.xml"):
        true = sum(map(relations, labelled_tables(labels)), Relations())
        right = (true & found).total()
        scores.append((right / max(1, found.total()), right / max(1, true.total())))
    return max(scores, key=sum)


def letters(text: str) -> str:
    untagged = re.sub(r"<br>|</?sup>", "", text)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", untagged).lower())


def relations(grid: Grid) -> Relations:
    pairs = set()
    for way, axis in (("across", 0), ("down", 1)):
        places = sorted(grid, key=itemgetter(axis, 1 - axis))
        for _, line in groupby(places, itemgetter(axis)):
            cells = (grid[place] for place in line)
            pairs |= {(one, other, way) for one, other in pairwise(cells) if one != other}
    return Counter((one[1], other[1], way) for one, other, way in pairs)


def labelled_tables(path: Path) -> Iterator[Grid]:
    for region in ElementTree.parse(path).iter("region"):
        grid: Grid = {}
        for index, cell in enumerate(region.iter("cell")):
            rows, columns = (_extent(cell, axis) for axis in ("row", "col"))
            if text := letters(cell.findtext("content") or ""):
                grid |= {(row, column): (index, text) for row in rows for column in columns}
        yield grid


def _extent(cell: ElementTree.Element, axis: str) -> range:
    start = int(cell.attrib[f"start-{axis}"])
    return range(start, int(cell.get(f"end-{axis}", start)) + 1)


def markdown_tables(text: str) -> Iterator[Grid]:
    for table in re.findall(r"(?m)(?:^\|.*\n?)+", text):
        rows = [line for line in table.splitlines() if not re.fullmatch(r"[-|: ]+", line)]
        cells = {
            (row, column): letters(cell)
            for row, line in enumerate(rows)
            for column, cell in enumerate(re.split(r"(?<!\\)\|", line))
        }
        yield {place: (n, text) for n, (place, text) in enumerate(cells.items()) if text}
