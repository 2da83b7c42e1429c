"""Writes one page of a PDF, or a picture, to stdout as PNG: python page_picture.py FILE PAGE

A server runs it as a process of its own, since pdfium cannot be shared between threads.
"""

import sys
from pathlib import Path

import pypdfium2
from PIL import Image, ImageOps

path, page = Path(sys.argv[1]), int(sys.argv[2])
if b"%PDF-" in path.read_bytes()[:1024]:
    picture = pypdfium2.PdfDocument(path)[page - 1].render(scale=2).to_pil()
else:
    picture = ImageOps.exif_transpose(Image.open(path))
picture.convert("RGB").save(sys.stdout.buffer, "PNG")
