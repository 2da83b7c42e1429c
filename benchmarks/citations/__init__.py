"""How well `cite` finds the sources of an answer, beside MiniLM's nearest sentence.

    python -m benchmarks.citations FOLDER

FOLDER holds `wice/dev.jsonl` and a checkout of `extract-bench`. MiniLM needs `.venv-real`.

WiCE has sentences of Wikipedia, the pages that they cite, and the sets of sentences that its
annotators marked. The `supported` claims are used. The rules were tuned on every second one, and on
the partly supported claims. The others are **held out**.

- **The first quote** is right if it is in any marked set. A claim with no quote is a miss.
- **F1** is that of the quoted sentences against the set that fits them best, as a mean over claims.
- **Unrelated** pages are those of five other articles. MiniLM quotes its nearest sentence if the
  cosine is 0.4 or more.
- A **true figure** is a number or an English date that the claim has once, and the page in the
  same form. It is **changed** in a last digit, to a number that the page does not have.

The filings are the quarterly reports of `extract-bench`, read from their text layers.

- A **labelled figure** is one of the data set's, with three digits or more, that is printed. Its
  sentence is like "The net income in FY2025 Q2 was 1,691." The first quote must have the figure.
- A **repeated figure** stands in several rows that differ in label or header. Its sentence gives
  one row's label and the column's header. The first quote must be such a row, on a page that has
  it under that header. The tables are as we laid them out.
- **CPU** is the least of three rounds, for 20 such sentences and for 20 sentences of the
  agreements, against the first pages of the reports and the agreements.
"""

from pathlib import Path

from . import filings, wice


def report(folder: Path) -> None:
    """Print the tables for the data sets in a folder."""
    claims = folder / "wice/dev.jsonl"
    reports = sorted(folder.glob("extract-bench/dataset/finance/10kq/pdf+gold/*.pdf"))
    agreements = sorted(folder.glob("extract-bench/dataset/finance/credit_agreement/**/*.pdf"))
    if not (claims.exists() and reports and agreements):
        raise SystemExit(f"{folder} lacks one of the data sets.\n\n{__doc__}")
    wice.report(claims)
    filings.report(reports, agreements)
