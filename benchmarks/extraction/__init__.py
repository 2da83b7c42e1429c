"""What `Extractor` loses, repeats, spends and flags, behind a model that never misreads.

    python -m benchmarks.extraction FOLDER

FOLDER holds checkouts of `extract-bench` and, for the last row, `ICDAR-2019-SROIE`. A PDF is read
from its text layer. The **model** is a script that answers each request with those of the labels
that its text states: a row if the text has the row's rarest printed value, and any other field if
the text has its value. What is printed nowhere comes with the document's last words. An answer of
more than 32,000 tokens is cut off. So this measures the windows, the merge and the flags. It cannot
show how well a model reads, or whether it reads a long text as well as a short one.

- **Rows** are the items of the innermost lists, and are right if every field equals its label.
- **Input tokens** are the stand-in's, one for four characters. They are set against one request for
  each document, with its schema and its text and nothing else. Where the labels do not fit their
  schema, the answer fails and is asked for twice.
- Every value is true, so every **doubt** is a false alarm, or is on a label that is not printed.
- A receipt's **cash, tax or subtotal** is the last amount that is level with such a word and not
  with another of them, if it differs from the total. It is given to `ground` as `total`.

The rules were tuned on the documents in `TUNED`, and on receipts whose number is a multiple of 4.
The others are **held out**.
"""

from collections import Counter
from pathlib import Path

from . import receipts
from .documents import measure

TUNED = ("adp_10q", "ma_2023_sw_M-table1", "adbe_credit", "[fan24]")
_PARTS = ("Tuned", "Held out", "All")


def report(folder: Path) -> None:
    """Print the table for the data sets in a folder."""
    pdfs = sorted(folder.glob("extract-bench/dataset/*/*/pdf+gold/*.pdf"))
    if not pdfs:
        raise SystemExit(f"{folder} has no checkout of extract-bench.\n\n{__doc__}")
    counts = {part: Counter[str]() for part in _PARTS}
    measured = [(not pdf.stem.startswith(TUNED), measure(pdf)) for pdf in pdfs]
    for is_held_out, found in [*measured, *receipts.measure(folder)]:
        counts["Held out" if is_held_out else "Tuned"].update(found)
        counts["All"].update(found)
    columns = [_column(counts[part]) for part in _PARTS]
    print(f"| | {' | '.join(_PARTS)} |\n|{' --- |' * (len(_PARTS) + 1)}")
    for title in columns[0]:
        print(f"| {title} | {' | '.join(column[title] for column in columns)} |")


def _column(count: Counter[str]) -> dict[str, str]:
    return {
        "Documents, and those whose labels do not fit their schema": (
            f"{count['documents']}, {count['unfit']}"
        ),
        "Rows: precision": _share(count["right rows"], count["given rows"]),
        "Rows: recall": _share(count["right rows"], count["true rows"]),
        "Requests to the model": str(count["requests"]),
        "Input tokens, against one request for each document": (
            f"{count['tokens'] / max(1, count['least tokens']):.2f}x"
        ),
        "The same, where the labels fit their schema": (
            f"{count['tokens if fit'] / max(1, count['least tokens if fit']):.2f}x"
        ),
        "Doubts on true values": f"{count['doubts']:,} on {count['values']:,}",
        "A receipt's cash, tax or subtotal given as `total`: verified": _share(
            count["wrong totals verified"], count["wrong totals"]
        ),
        "Its true total: verified": _share(count["true totals verified"], count["true totals"]),
    }


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} of {whole:,}" if whole else "none"
