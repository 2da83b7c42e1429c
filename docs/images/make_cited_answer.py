"""Makes cited-answer.png from the FastAPI example, with a made-up lease and a scripted answer.

Run it from the project's root, with Chromium on PATH: python -m docs.images.make_cited_answer
"""

import io
import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from interfaze_core.testing import FakeInterfaze
from tests.documents.reading import PdfReading
from tests.support.served import ask, chat_page

CLAUSES = {
    "1. Rent": "The rent is 1,950.00 a month, due on the first day of the month. It is paid by "
    "bank transfer to the account that the landlord names.",
    "2. Repairs": "The tenant keeps the flat clean and aired. The landlord looks after the roof, "
    "the walls and the drains, and mends the boiler within three days of being told that it has "
    "failed. Light bulbs and fuses are for the tenant to replace.",
    "3. Notice": "Either side may end this lease by giving two months of notice in writing.",
}
ANSWER = (
    "You pay 1950 a month in rent. If the boiler fails, the landlord mends it within 3 days. "
    "A call-out costs 85."
)


def lease() -> bytes:
    """Return the PDF."""
    styles, file = getSampleStyleSheet(), io.BytesIO()
    story = [Paragraph("Lease of flat 4B", styles["Title"])]
    for heading, text in CLAUSES.items():
        story += [Paragraph(heading, styles["Heading3"]), Paragraph(text, styles["Normal"])]
    margins = dict.fromkeys(("leftMargin", "rightMargin", "topMargin"), 24)
    SimpleDocTemplate(file, pagesize=(380, 540), **margins).build(story)
    return file.getvalue()


target = Path(__file__).resolve().with_name("cited-answer.png")
script = PdfReading(otherwise=lambda request: "Ok" if request.guard else ANSWER)
with FakeInterfaze(script) as fake, TemporaryDirectory() as folder, chdir(folder):
    os.environ.update(INTERFAZE_BASE_URL=fake.base_url, INTERFAZE_API_KEY="none")
    with chat_page(viewport={"width": 960, "height": 420}) as page:
        ask(page, "What is the rent, and who mends the boiler?", ("lease.pdf", lease()))
        page.locator(".citation").nth(1).click()
        page.evaluate("document.querySelector('#sheet img').decode()")
        page.evaluate("document.querySelector('#scroll').scrollTop = 30")
        shot = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
shot.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(target, optimize=True)
