"""The measures on filings: answers about their tables, and CPU."""

import json
import random
import re
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from interfaze_core.documents import Loader, Passage
from interfaze_core.results import cite
from interfaze_core.testing import FakeInterfaze

_FIGURE = re.compile(r"\d[\d,.]{2,}\d")
_TABLE = re.compile(r"(?m)^(\|.*)\n\| --- .*((?:\n\|.*)+)")
_MOST_SENTENCES = 200


class Cell(NamedTuple):
    label: str
    header: str
    figure: str


def report(reports: list[Path], agreements: list[Path]) -> None:
    print("\n| Report | Labelled figures quoted | Borne out | Repeated figures placed |")
    print("| --- | --- | --- | --- |")
    for pdf in reports:
        quoted, borne_out = labelled(pdf)
        shares = (f"{sum(hits)} of {len(hits)}" for hits in (quoted, borne_out, repeated(pdf)))
        print(f"| {pdf.stem} | {' | '.join(shares)} |")
    print("\n| Pages | CPU for 20 sentences, s | With boxes |\n| --- | --- | --- |")
    for count in (75, 150, 300):
        plain, boxed = seconds(reports, agreements, count)
        print(f"| {count} | {plain:.2f} | {boxed:.2f} |")


@cache
def pages_of(pdf: Path) -> list[Passage]:
    with FakeInterfaze() as fake, warnings.catch_warnings(action="ignore"):
        loader = Loader(base_url=fake.base_url, text_layer=True, include_boxes=True)
        return list(loader.passages(pdf))


def labelled(pdf: Path) -> tuple[list[bool], list[bool]]:
    """Return whether each figure is in its first quote, and whether it is borne out."""
    said = dict(_sentences(pdf))
    claims = cite("\n\n".join(said), pages_of(pdf))
    pairs = list(zip(said.values(), claims, strict=True))
    quoted = [bool(c.matches) and _has(c.matches[0].text, figure) for figure, c in pairs]
    return quoted, [figure not in claim.unverified for figure, claim in pairs]


def repeated(pdf: Path) -> list[bool]:
    """Return whether the label and the header chose the place of each repeated figure."""
    pages: dict[Cell, set[int]] = defaultdict(set)
    for page in pages_of(pdf):
        for cell in _cells(page.text):
            pages[cell].add(int(page.metadata["page_label"]))
    alike = defaultdict(list)
    for cell in pages:
        alike[cell.figure].append(cell)
    cells = [cell for group in alike.values() if len(group) > 1 for cell in group]
    cells = random.Random(0).sample(cells, min(len(cells), _MOST_SENTENCES))
    answer = "\n\n".join(f"For {c.header}, {c.label.lower()} came to {c.figure}" for c in cells)
    firsts = [claim.matches[:1] for claim in cite(answer, pages_of(pdf))]
    return [
        any(m.page in pages[cell] and _is_its_row(m.text, cell) for m in first)
        for cell, first in zip(cells, firsts, strict=True)
    ]


def seconds(reports: list[Path], agreements: list[Path], count: int) -> tuple[float, float]:
    """Return the CPU that the slower of two answers takes, without boxes and with them."""
    boxed = [page for pdf in reports + agreements for page in pages_of(pdf)][:count]
    assert len(boxed) == count
    plain = [replace(page, metadata=page.metadata | {"boxes": ""}) for page in boxed]
    prose = re.findall(
        r"(?<=\. )[A-Z][^.\n|]{80,200}\.", " ".join(p.text for p in pages_of(agreements[0]))
    )
    answers = [" ".join(prose[:20]), " ".join(list(dict(_sentences(reports[0])))[:20])]
    return max(_least(a, plain) for a in answers), max(_least(a, boxed) for a in answers)


def _least(answer: str, pages: list[Passage]) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        cite(answer, pages)
        times.append(time.process_time() - started)
    return min(times)


def _sentences(pdf: Path) -> Iterator[tuple[str, str]]:
    whole = " ".join(page.text for page in pages_of(pdf))
    labels = json.loads(pdf.with_suffix(".gold.json").read_text("utf-8"))
    for section, fields in labels.items():
        for name, items in fields.items() if section != "meta" else ():
            for item in items or ():
                figure = f"{abs(item['value'] or 0):,}".removesuffix(".0")
                if len(re.sub(r"\D", "", figure)) >= 3 and _has(whole, figure):
                    segment = (item.get("segment_name") or "NA").replace(".", "")
                    what = name.replace("_", " ") + ("" if segment == "NA" else f" of {segment}")
                    yield f"The {what} in {item['data_period']} was {figure}.", figure


def _cells(markdown: str) -> Iterator[Cell]:
    for header, body in _TABLE.findall(markdown):
        for row in body.strip().splitlines():
            label, *values = row.strip("|").split("|")
            for name, value in zip(header.strip("|").split("|")[1:], values, strict=False):
                figure = _FIGURE.search(value)
                # A full stop would make two claims of one.
                is_named = name.strip() and re.search("[a-z]", label) and "." not in label + name
                if figure and is_named:
                    yield Cell(label.strip(), name.strip(), figure[0])


def _is_its_row(quote: str, cell: Cell) -> bool:
    rest = quote.removeprefix(cell.label)
    return rest != quote and not rest.lstrip()[:1].isalpha() and _has(rest, cell.figure)


def _has(text: str, figure: str) -> bool:
    return bool(re.search(rf"(?<![\d.,]){re.escape(figure)}(?:\.?0)?(?![.,]?\d)", text))
