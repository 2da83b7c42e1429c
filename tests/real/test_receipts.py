"""Photos of real receipts, read by real OCR and a real model.

    make test-real ARGS="-k receipts -s" SROIE=path/to/ICDAR-2019-SROIE RECEIPTS=32

The photos are not ours to ship, so this runs only if `SROIE` names a checkout of
`zzzDavid/ICDAR-2019-SROIE`. Of every twentieth receipt, it takes the first `RECEIPTS`.
A value is wrong if it differs from its label: a text in its letters and digits.
"""

import os
import re
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from benchmarks.grounding.documents import labels_of_receipt
from interfaze_core.documents import Extractor

FOLDER = Path(os.environ.get("SROIE", "")).absolute() / "data"
PHOTOS = [photo for photo in sorted(FOLDER.glob("img/*.jpg")) if int(photo.stem) % 20 == 0]

pytestmark = pytest.mark.skipif("SROIE" not in os.environ, reason="SROIE names no folder")


class Receipt(BaseModel):
    company: str | None = Field(description="The shop's name")
    day: date | None = Field(description="The day of the purchase. Receipts print it day first")
    address: str | None = Field(description="The shop's address")
    total: float | None = Field(description="The amount to pay")


def comparable(value):
    return value if isinstance(value, float) else re.sub(r"[\W_]", "", str(value).casefold())


@pytest.mark.timeout(100 * len(PHOTOS))
def test_wrong_values_are_flagged_more_often_than_right_ones(real):
    photos = PHOTOS[: int(os.environ.get("RECEIPTS", 3))]
    assert photos, f"{FOLDER} has no photos."
    extractor = Extractor(
        Receipt, model="interfaze-1-lite", max_tokens=300, max_concurrency=1, continue_on_error=True
    )
    counts = Counter()
    for photo, found in zip(photos, extractor.extract(photos), strict=True):
        labels = labels_of_receipt(FOLDER / "key" / f"{photo.stem}.json")
        labels["day"] = labels.pop("date")
        counts["failed"] += found.data is None
        for name, value in found.data or ():
            if value is not None and name in labels:
                verdict = "right" if comparable(value) == comparable(labels[name]) else "wrong"
                counts[verdict] += 1
                counts[f"{verdict} and flagged"] += name in found.doubts
                print(photo.stem, name, verdict, found.evidence[name].status, value, sep=" | ")
    print(dict(counts))
    assert counts["right"]
    assert counts["wrong"], "Take more receipts."
    assert (
        counts["wrong and flagged"] / counts["wrong"]
        > counts["right and flagged"] / counts["right"]
    )
