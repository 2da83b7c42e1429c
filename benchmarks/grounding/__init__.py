"""How well `ground` traces labelled values, beside LangExtract's aligner if that is installed.

    python -m benchmarks.grounding FOLDER

FOLDER holds checkouts of `ICDAR-2019-SROIE`, `invoice2data` and `extract-bench`. A receipt's boxes
or a PDF's text layer stand for the OCR result, and the labels for a model's answer, with ISO dates
and numbers as numbers. So this measures grounding alone, not reading or extraction.

- A value is **true** if it is printed, by a rule that does not use `ground`. All of a receipt's
  labels and all dates are. A number is if some word has its digits, whatever the sign, and a text
  if each of its words is in the document. Of a report's items only `value` counts, since the other
  fields are the annotators' codes. It is **found** if it has a match.
- **Changed**: each true date gets another day, and each true number or string of digits gets
  another digit at one place, with three seeds. The target is for changes that are not printed, by
  the rule above. One that gives another printed value does stand in the document, and is caught
  only in a list; the next row of the table counts these too.
- **Repeated** values are printed on several lines. An item's **own row** goes from its name, which
  must be printed once, down to the next item's name, and for at most three lines. A total is
  **beside its label** if it is level with a word such as "total", and with none that makes it
  another total, as in "Sub-total" or "Total qty". It counts if it is printed so.
- **Swapped**: one field of two neighbouring items of an invoice or table, where both values are
  true and differ. Each swap is a run of its own, and both values count.
- **CPU** is for a statement with 30 rows on a page and two fields in a row.

The rules were tuned on part of the documents. The others are **held out**: receipts whose number
is no multiple of 4, and PDFs that are not in `TUNED`.

LangExtract is given each value as a string, and its exact matches count as verified. It needs
minutes for a whole report, so both are compared on a **sample**: all receipts, invoices and tables,
and 20 evenly spaced values of each report.
"""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path

from .documents import Document, documents_in
from .measures import Aligner, cpu_seconds, measure, sample_of, with_ground, with_langextract

ROWS = {
    "found": ("True values found", "99.5%"),
    "verified": ("True values verified", "96%"),
    "changed": ("One digit or the day changed, to a value not printed: not verified", "99.5%"),
    "changed to any": ("The same, with changes that give another printed value", ""),
    "placed": ("Repeated values in their own row, or beside their label", "97%"),
    "swapped": ("Swapped between neighbouring rows: not verified", "90%"),
}


def report(folder: Path) -> None:
    """Print the table for the data sets in a folder."""
    documents = list(documents_in(folder))
    if not documents:
        raise SystemExit(f"{folder} holds none of the data sets.\n\n{__doc__}")
    columns: dict[str, Counter[tuple[str, bool]]] = {
        title: Counter() for title in ("`ground`, tuned", "`ground`, held out")
    }
    if has_peer := bool(find_spec("langextract")):
        columns |= {"`ground`, sample": Counter(), "LangExtract, sample": Counter()}
    for document in documents:
        ours = _counts(document, with_ground)
        columns["`ground`, held out" if document.held_out else "`ground`, tuned"] += ours
        if has_peer:
            sample = sample_of(document)
            columns["`ground`, sample"] += (
                ours if sample is document else _counts(sample, with_ground)
            )
            columns["LangExtract, sample"] += _counts(sample, with_langextract)
    print(f"| | Target | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 2)}")
    for key, (title, target) in ROWS.items():
        shares = (_share(counts[key, True], counts[key, False]) for counts in columns.values())
        print(f"| {title} | {target} | {' | '.join(shares)} |")
    print("\n| Pages | Fields | CPU of `ground` |\n| --- | --- | --- |")
    for pages in (30, 120, 480):
        print(f"| {pages} | {60 * pages:,} | {cpu_seconds(pages):.1f} s |")


def _counts(document: Document, aligner: Aligner) -> Counter[tuple[str, bool]]:
    return Counter((outcome.measure, outcome.passed) for outcome in measure(document, aligner))


def _share(passed: int, failed: int) -> str:
    return f"{passed / (passed + failed):.1%} of {passed + failed:,}" if passed + failed else "none"
