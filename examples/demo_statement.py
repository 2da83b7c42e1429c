"""A made-up bank statement for the demo, and a script for the stand-in that reads it."""

import base64
import io
import json
import re
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from interfaze_core.testing import FakeReply, FakeRequest

WIDTH, HEIGHT, PAGES, ROWS_ON_A_PAGE = 595, 842, 3, 30
PAYEES = ["Flour mill", "Dairy farm", "Electricity", "Van lease", "Packaging", "Oven repair", "Tax"]
# The scripted model gives this payment the amount of the next, as models do in long tables.
SLIP = 36


def write_pdf(path: Path) -> None:
    canvas = Canvas(str(path), pagesize=(WIDTH, HEIGHT), invariant=True)
    balance = 98_000.0
    for page in range(PAGES):
        canvas.setFont("Helvetica-Bold", 18)
        canvas.drawString(60, 780, "Example Bank")
        canvas.setFont("Helvetica", 11)
        canvas.drawString(60, 756, "Holder: Example Bakery Ltd")
        canvas.drawString(60, 740, "IBAN: NL91 ABNA 0417 1643 00")
        _draw_row(canvas, 704, "Date", "Payee", "Amount")
        canvas.line(60, 697, 535, 697)
        for row in range(ROWS_ON_A_PAGE):
            number = page * ROWS_ON_A_PAGE + row
            day, amount = date(2027, 3, 1) + timedelta(number), 12 + number * 7919 % 160_001 / 100
            balance -= amount
            cells = f"{day.day} {day:%B %Y}", PAYEES[number % len(PAYEES)], f"{amount:,.2f}"
            _draw_row(canvas, 680 - 19 * row, *cells)
        label = "Closing balance:" if page == PAGES - 1 else "Carried forward:"
        _draw_row(canvas, 96, "", label, f"{balance:,.2f}")
        canvas.drawCentredString(WIDTH / 2, 50, f"Page {page + 1} of {PAGES}")
        canvas.showPage()
    canvas.save()


def _draw_row(canvas: Canvas, y: int, day: str, payee: str, amount: str) -> None:
    canvas.drawString(60, y, day)
    canvas.drawString(200, y, payee)
    canvas.drawRightString(535, y, amount)


def script(request: FakeRequest) -> FakeReply | str:
    """Read the PDF that is sent, or fill the schema from the text that is sent."""
    if request.task == "ocr":
        data = request.messages[-1]["content"][-1]["file"]["file_data"].partition(",")[2]
        with pypdfium2.PdfDocument(io.BytesIO(base64.b64decode(data))) as pdf:
            sections = [_section(page, number) for number, page in enumerate(pdf, 1)]
        result = {"sections": sections, "total_pages": len(sections)}
        return FakeReply(precontext=[{"name": "ocr", "result": result}])
    rows = (row.strip("| ").replace(" | ", " ") for row in request.text.splitlines())
    text = "\n".join(rows).replace(",", "")
    payments = [
        {"day": f"{datetime.strptime(day, '%d %B %Y'):%Y-%m-%d}", "payee": payee, "amount": amount}
        for day, payee, amount in re.findall(r"(?m)^(\d+ \w+ \d{4}) (.+) ([\d.]+)", text)
    ]
    payments[SLIP]["amount"] = payments[SLIP + 1]["amount"]
    stated = dict(re.findall(r"(.+): (.+)", text))
    return json.dumps(
        {
            "holder": stated["Holder"],
            "iban": stated["IBAN"].replace(" ", ""),
            "payments": payments,
            "closing_balance": stated["Closing balance"],
        }
    )


def _section(page: Any, number: int) -> dict[str, Any]:
    layer, lines = page.get_textpage(), []
    for row in re.finditer(r"[^\r\n]+", layer.get_text_range()):
        words = [
            {"text": word[0], "bounds": _bounds(layer, *(row.start() + n for n in word.span()))}
            for word in re.finditer(r"\S+", row[0])
        ]
        lines.append({"text": row[0], "words": words, "bounds": _bounds(layer, *row.span())})
    text = "\n".join(line["text"] for line in lines)
    return {"page": number, "width": WIDTH, "height": HEIGHT, "text": text, "lines": lines}


def _bounds(layer: Any, start: int, end: int) -> dict[str, Any]:
    left, bottom, _, top = layer.get_charbox(start, loose=True)
    right = layer.get_charbox(end - 1, loose=True)[2]
    return {
        "top_left": {"x": left, "y": HEIGHT - top},
        "bottom_right": {"x": right, "y": HEIGHT - bottom},
    }
