"""Makes review.png from the page that `make demo` writes.

Run it from the project's root, with Chromium on PATH: python -m docs.images.make_review
"""

import io
from pathlib import Path

from PIL import Image

from tests.support.browser import offline_page

with offline_page(viewport={"width": 1100, "height": 600}) as page:
    page.set_content(Path("dist/review.html").read_text(encoding="utf-8"))
    page.evaluate("document.querySelector('mark').parentNode.querySelector('img').decode()")
    shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
shot.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
    Path(__file__).with_name("review.png"), optimize=True
)
