"""Extracts a bank statement from a PDF, and writes a page on which to review it."""

import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

from pydantic import BaseModel

from interfaze_core.documents import Extractor


class Payment(BaseModel):
    day: date
    payee: str
    amount: Decimal


class Statement(BaseModel):
    holder: str
    iban: str
    payments: list[Payment]
    closing_balance: Decimal


def main(pdf: Path) -> None:
    [result] = Extractor(Statement).extract(pdf)
    verified = sum(evidence.verified for evidence in result.evidence.values())
    print(
        f"Extracted: {len(result.data.payments)} payments, "
        f"with {verified} of {len(result.evidence)} fields verified"
    )
    for path, doubt in result.doubts.items():
        value = f" = {result.evidence[path].value}" if path in result.evidence else ""
        print(f"Flagged: {path}{value}. {doubt}")
    page = pdf.with_name("review.html")
    page.write_text(result.to_html(), encoding="utf-8")
    print(f"Review: {page}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
