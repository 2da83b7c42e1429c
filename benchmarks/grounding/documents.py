"""Turns the three data sets into OCR results, and their labels into a model's answers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

TUNED = ("AmazonWebServices", "AzureInterior", "coolblue1", "ma_2023_sw_M-table1", "adp_10q")
_DATE_FORMATS = ("%d %m %Y", "%d %m %y", "%Y %m %d", "%m %d %Y", "%d %b %Y", "%d %b %y", "%b %d %Y")

Rect = tuple[float, float, float, float]


class Word(NamedTuple):
    text: str
    page: int
    line: int
    rect: Rect


class Document(NamedTuple):
    name: str
    kind: str
    held_out: bool
    words: list[Word]
    data: Any


def receipts_in(folder: Path) -> Iterator[Document]:
    for path in sorted(folder.glob("ICDAR-2019-SROIE/data/key/*.json")):
        boxes = path.parent.parent / "box" / f"{path.stem}.csv"
        if not boxes.exists():
            continue
        words = list(_receipt_words(boxes))
        labels = labels_of_receipt(path)
        yield Document(path.stem, "receipt", int(path.stem) % 4 != 0, words, labels)


def documents_in(folder: Path) -> Iterator[Document]:
    yield from receipts_in(folder)
    for kind, pattern, suffix in (
        ("invoice", "invoice2data/tests/compare/*.pdf", ".json"),
        ("table", "extract-bench/dataset/sport/swimming/pdf+gold/*.pdf", ".gold.json"),
        ("report", "extract-bench/dataset/finance/10kq/pdf+gold/*.pdf", ".gold.json"),
    ):
        for path in sorted(folder.glob(pattern)):
            if path.with_suffix(suffix).exists() and (words := list(_pdf_words(path))):
                labels = json.loads(path.with_suffix(suffix).read_text("utf-8"))
                labels = labels[0] if isinstance(labels, list) else labels
                yield Document(path.stem, kind, not path.stem.startswith(TUNED), words, labels)


def level_with(page: int | None, rect: Rect, words: list[Word]) -> str:
    """Return the words that are level with the middle of a box, from left to right."""
    middle = (rect[1] + rect[3]) / 2
    level = [word for word in words if word.page == page and word.rect[1] <= middle <= word.rect[3]]
    return " ".join(word.text for word in sorted(level, key=lambda word: word.rect[0]))


def ocr_result(words: list[Word]) -> dict[str, Any]:
    pages: dict[int, dict[int, list[Word]]] = {}
    for word in words:
        pages.setdefault(word.page, {}).setdefault(word.line, []).append(word)
    sections = [
        {"page": number, "lines": [{"words": list(map(_as_json, line))} for line in lines.values()]}
        for number, lines in pages.items()
    ]
    return {"name": "ocr", "result": {"sections": sections}}


def _as_json(word: Word) -> dict[str, Any]:
    left, top, right, bottom = word.rect
    bounds = {"top_left": {"x": left, "y": top}, "bottom_right": {"x": right, "y": bottom}}
    return {"text": word.text, "confidence": 0.99, "bounds": bounds}


def _receipt_words(path: Path) -> Iterator[Word]:
    for number, line in enumerate(filter(None, path.read_text("utf-8", "replace").splitlines())):
        *corners, text = line.split(",", 8)
        xs, ys = [float(x) for x in corners[::2]], [float(y) for y in corners[1::2]]
        step = (max(xs) - min(xs)) / max(1, len(text))
        for word in re.finditer(r"\S+", text):
            left, right = (min(xs) + step * at for at in word.span())
            yield Word(word[0], 1, number, (left, min(ys), right, max(ys)))


def _pdf_words(path: Path) -> Iterator[Word]:
    import pypdfium2

    with pypdfium2.PdfDocument(path) as pdf:
        for number, page in enumerate(pdf, 1):
            layer, height = page.get_textpage(), page.get_height()
            codes = (
                pypdfium2.raw.FPDFText_GetUnicode(layer, n) for n in range(layer.count_chars())
            )
            text = "".join(map(chr, codes))
            for word in re.finditer(r"\S+", text):
                boxes = [layer.get_charbox(n, loose=True) for n in range(*word.span())]
                lefts, bottoms, rights, tops = zip(*boxes, strict=True)
                rect = min(lefts), height - max(tops), max(rights), height - min(bottoms)
                yield Word(word[0], number, text.count("\n", 0, word.start()), rect)


def labels_of_receipt(path: Path) -> dict[str, Any]:
    """Return them as a model would: with an ISO date, and the total as a number."""
    labels = json.loads(path.read_text("utf-8"))
    answer: dict[str, Any] = {name: value for name, value in labels.items() if value}
    if total := re.search(r"-?\d[\d,]*\.?\d*", labels.get("total", "")):
        answer["total"] = float(total[0].replace(",", ""))
    parts = " ".join(re.findall(r"\d+|[A-Za-z]+", labels.get("date", "")))
    for form in ("%Y%m%d", "%d%m%Y") if parts.isdigit() else _DATE_FORMATS:
        with suppress(ValueError):
            if 1990 < (day := datetime.strptime(parts, form).date()).year < 2030:
                return answer | {"date": day.isoformat()}
    return answer
