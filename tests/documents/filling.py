"""Statements, and a model for the stand-in that fills the schema from the text that it is sent."""

import json
import re
from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from interfaze_core.testing import FakeReply

ROW = re.compile(
    r"(?:(?P<day>\d{4}-\d\d-\d\d)[ |,]+(?P<payee>[A-Za-z][A-Za-z ]*[a-z]))?"
    r"[ |,]*(?P<amount>-?\d+\.\d\d)?"
)
FURNITURE = ("Page ", "Date", "Carried", "Brought")
PAYEES = ["Bakery", "Rent", "Corner Shop", "Water Board", "Tram", "Chemist", "Garage"]


class Row(BaseModel):
    day: date
    payee: str
    amount: Decimal


class Statement(BaseModel):
    holder: str
    rows: list[Row]
    closing: Decimal


def rows(count):
    return [
        Row(day=date(2027, 1 + n // 336 % 12, 1 + n // 12 % 28), payee=PAYEES[n % 7], amount=amount)
        for n in range(count)
        for amount in [f"{n * 37 % 900 + 1}.{n % 89 + 10}"]
    ]


def statement(listed, *, per_page=30, wrapped=False):
    """Return the pages' texts. A `wrapped` row has its amount on a second line."""
    form = "{day} {payee}\n{amount}" if wrapped else "{day} {payee} {amount}"
    lines = "\n".join(["Holder: Acme Ltd", *(form.format(**dict(row)) for row in listed)])
    lines = [*lines.splitlines(), "Closing: 77001.25"]
    pages = [lines[start : start + per_page] for start in range(0, len(lines), per_page)]
    return [
        "\n".join(["Date Payee Amount", "Brought forward 5.55", *page, f"Page {number}"])
        for number, page in enumerate(pages, 1)
    ]


def rows_in(text):
    """Read rows as a model would: a row that is cut off gives the fields that are there."""
    found = []
    for line in text.splitlines():
        match = ROW.fullmatch(line.strip(" |"))
        if not match or not match[0]:
            continue
        if not match["day"] and found and found[-1]["amount"] is None:
            found[-1]["amount"] = match["amount"]
        else:
            found.append(match.groupdict())
    return found


class Filling:
    """Gives a list its rows, and any other field the text after its name and a colon, or null.

    An answer of more than `most_rows` is cut off. `change` may alter an answer before it is sent.
    """

    def __init__(self, most_rows=None, change=None):
        self.most_rows, self.change, self.asked = most_rows, change, []

    def __call__(self, request):
        if not request.schema:
            return None
        self.asked.append(request)
        listed, answer = rows_in(request.text), {}
        for name, field in request.schema["properties"].items():
            stated = re.search(rf"(?im)^{name}: (.*)", request.text)
            answer[name] = listed if field.get("type") == "array" else stated and stated[1]
        if self.change:
            answer = self.change(answer, request) or answer
        if self.most_rows is not None and len(listed) > self.most_rows:
            return FakeReply(json.dumps(answer)[:50], finish_reason="length")
        return json.dumps(answer)
