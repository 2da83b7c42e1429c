"""Scans for the tests: pictures of text, with no text layer."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

# Not the engine's own, so that a PDF's boxes have to be scaled.
DPI = 200
WIDTH, HEIGHT, MARGIN, LINE_HEIGHT = 1200, 800, 80, 80
FONT = ImageFont.load_default(40)

INVOICE = ["Supplier: Harbour Bakery", "Invoice number: 58213", "Total: 417.50"]


def page(lines):
    picture = Image.new("RGB", (WIDTH, HEIGHT), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((MARGIN, MARGIN + row * LINE_HEIGHT), line, "black", FONT)
    return picture


def centre_of(word, lines):
    """Return where a word was drawn, in the picture's pixels."""
    [(row, line)] = [(row, line) for row, line in enumerate(lines) if word in line]
    start = MARGIN + FONT.getlength(line[: line.index(word)])
    left, top, right, bottom = FONT.getbbox(word)
    return start + (left + right) / 2, MARGIN + row * LINE_HEIGHT + (top + bottom) / 2


def scan(name, *pages):
    """Write a PDF or, for one page, a picture. The name's suffix decides which."""
    first, *others = map(page, pages)
    more = {"save_all": True, "append_images": others} if others else {}
    first.save(name, resolution=DPI, **more)
    return Path(name)
