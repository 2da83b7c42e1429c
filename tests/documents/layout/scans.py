"""OCR results with word boxes, for pages that a test lays out."""

import cmath
import math
import random
import re
import textwrap

from tests.documents.service import ocr

CORNERS = ("top_left", "top_right", "bottom_right", "bottom_left")
ITEMS = [(f"ITEM NUMBER {name}", f"{cost}.50") for cost, name in enumerate("ABCDEFGHIJKL", 1)]
ROWS = [" ".join(item) for item in ITEMS]
STORIES = [
    "The tenant shall keep the garden tidy and shall not cut down any of the trees without asking "
    "first. Bins go out on Monday night and come back in by noon on the next day.",
    "The landlord looks after the roof, the walls and the drains, and mends the boiler within "
    "three days of being told that it has failed, at no cost to anyone else.",
    "Either side may end this lease by giving two months of notice in writing, sent by post to "
    "the address that stands at the top of the first page.",
]
COLUMNS = [textwrap.wrap(story, 36) for story in STORIES]


def scan(cells, degrees=0, *, curl=0, upright=False, words=True, mirrored=False):
    """Each cell is a line: text, left and top. A character is 10 pixels wide and 20 high."""

    def box(left, right, top):
        if mirrored:
            left, right = 1000 - right, 1000 - left
        flat = [(left, top), (right, top), (right, top + 20), (left, top + 20)]
        turn = cmath.rect(1, math.radians(degrees))
        points = [complex(x, y + curl * math.sin(x / 250)) * turn for x, y in flat]
        xs, ys = [round(p.real) + 2000 for p in points], [round(p.imag) + 2000 for p in points]
        if upright:
            return {
                "top_left": {"x": min(xs), "y": min(ys)},
                "bottom_right": {"x": max(xs), "y": max(ys)},
            }
        return {name: {"x": x, "y": y} for name, x, y in zip(CORNERS, xs, ys, strict=True)}

    lines = [
        {
            "text": " ".join(text.split()),
            "bounds": box(left, left + 10 * len(text), top),
            "words": [
                {"text": at[0], "bounds": box(left + 10 * at.start(), left + 10 * at.end(), top)}
                for at in re.finditer(r"\S+", text if words else "")
            ],
        }
        for text, left, top in cells
    ]
    return hosted(lines)


def hosted(lines):
    return ocr({"text": "\n".join(line["text"] for line in lines), "lines": lines})


def lines_in(result):
    return result["sections"][0]["lines"]


def table(rows, lefts=(0, 500), top=0):
    return [
        (text, left, top + 24 * index)
        for index, row in enumerate(rows)
        for text, left in zip(row, lefts, strict=True)
    ]


def prose(columns, top=0, stagger=0):
    return [
        (text, 390 * column, top + 24 * index + stagger * column)
        for column, texts in enumerate(columns)
        for index, text in enumerate(texts)
    ]


def shuffled(cells):
    return random.Random(0).sample(cells, len(cells))


def typed(page):
    """Return the cells of a page that is typed with spaces. Two of them part two cells."""
    return [
        (cell[0], 10 * cell.start(), 24 * index)
        for index, line in enumerate(textwrap.dedent(page).strip("\n").splitlines())
        for cell in re.finditer(r"\S+(?: \S+)*", line)
    ]


def plain(markdown):
    """Return the lines of a page without Markdown's marks."""
    lines = (re.sub(r"^#+ |\| ---|\|", " ", line) for line in markdown.splitlines())
    return [" ".join(line.split()) for line in lines if line.strip()]
