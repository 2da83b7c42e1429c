"""Gives a receipt's cash, tax or subtotal as its total, and counts how often that is verified."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.grounding.documents import Word, level_with, ocr_result, receipts_in
from interfaze_core.results import ground

_OTHER_AMOUNTS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (r"\bcash\b", r"\b(?:gst|tax)\b(?!.*incl)", r"\bsub ?-?total")
]
_INCLUDES_TAX = re.compile(r"(?i)inc|with")
_AMOUNT = re.compile(r"(?i)(?:rm|\$)?(\d[\d,]*\.\d\d)")


def measure(folder: Path) -> Iterator[tuple[bool, Counter[str]]]:
    """Yield whether each receipt is held out, and its counts."""
    for receipt in receipts_in(folder):
        if not isinstance(total := receipt.data.get("total"), float):
            continue
        result = [ocr_result(receipt.words)]
        wrong = other_amounts(receipt.words) - {abs(total), 0}
        verified = {
            amount: ground({**receipt.data, "total": amount}, result)["total"].verified
            for amount in (total, *wrong)
        }
        counts = {
            "true totals": 1,
            "true totals verified": verified[total],
            "wrong totals": len(wrong),
            "wrong totals verified": sum(verified[amount] for amount in wrong),
        }
        yield receipt.held_out, Counter(counts)


def other_amounts(words: list[Word]) -> set[float]:
    found = {}
    for word in words:
        if amount := _AMOUNT.fullmatch(word.text):
            line = level_with(word.page, word.rect, words)
            named = [label for label in _OTHER_AMOUNTS if label.search(line)]
            if len(named) == 1 and not _INCLUDES_TAX.search(line):
                found[named[0]] = float(amount[1].replace(",", ""))
    return set(found.values())
