"""An invoice, its schema, and a model that reads it and can be made to err."""

import json
import re
from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from tests.documents.reading import PdfReading, pdf_with

PAGES = [
    "INVOICE\nNumber: A-17\nIssued: 2027-03-04\nBolts 4 120.00\nNuts 9 230.00",
    "Washers 7 300.00\nTotal: 650.00\nThank you for your custom",
]
PDF = pdf_with(PAGES)
TEXT = "\n".join(PAGES)


class Line(BaseModel):
    item: str
    count: int
    amount: Decimal


class Invoice(BaseModel):
    """A bill for goods."""

    number: str
    issued: date
    lines: list[Line]
    total: Decimal
    note: str | None = None


LINES = [
    Line(item="Bolts", count=4, amount="120.00"),
    Line(item="Nuts", count=9, amount="230.00"),
    Line(item="Washers", count=7, amount="300.00"),
]
INVOICE = Invoice(number="A-17", issued="2027-03-04", lines=LINES, total="650.00")


def answer_to(request):
    stated = {k.lower(): v for k, v in re.findall(r"(Number|Issued|Total): (\S+)", request.text)}
    rows = re.findall(r"([A-Z][a-z]+)[ |]+(\d)[ |]+(\d+\.\d\d)", request.text)
    return stated | {"lines": [{"item": i, "count": int(n), "amount": a} for i, n, a in rows]}


def misreading(answer):
    """A total that the document lacks, and an amount from another row."""
    answer["total"] = "560.00"
    answer["lines"][2]["amount"] = "120.00"


def reading(change=None):
    """Return a script. `change` alters the model's answer in place, or returns another."""

    def model(request):
        answer = answer_to(request)
        return json.dumps((change and change(answer)) or answer)

    return PdfReading(otherwise=model)
