"""How well pages keep their tables and their order, beside liteparse.

    python -m benchmarks.layout FOLDER [--ocr DIR]

FOLDER holds `icdar-2013`, with each PDF's `*-str.xml`, and a checkout of `extract-bench`. Each PDF
goes through `Loader` in two ways. With **the text layer**, `text_layer=True` reads it, and the
pages that it will not trust are answered as in the second way. With **words and boxes**, the
stand-in answers the OCR task with the PDF's own words and their boxes, and nothing else.

- **Tables** is the measure of the ICDAR 2013 competition, on whole documents. Each pair of
  neighbouring cells that hold text, across or down, is a relation. Only letters and digits count.
  Precision and recall are taken by document, and F1 of their means. The rules were tuned on the
  documents with an odd number, and the others are **held out**.
- **Line breaks**: a break is inside a sentence if, in the PDF's own order, a line of five words or
  more ends in a letter or a comma, and the next one stands right below it and starts in lower case.
  It stays together if the last and the first twelve letters follow each other in the page's text.
  The PDFs are those of `extract-bench`.
- The same **from real OCR** reads the first pages of those PDFs with the small engine in `engines`.
  A break counts only if OCR read both of its ends. `--ocr` keeps the results for the next run.
- A **page of references** has at least five lines that start with a number in square brackets. It
  is in order if those numbers rise in its text.
- A page **loses or repeats** if its text does not have exactly the letters and digits that went in.
- **CPU** is the least of three rounds over all the PDFs, for the pages that have good text.
- **Retrieval** asks of each quarterly report one question for each labelled figure that is printed
  and has three digits or more, such as "What was the net income in FY2025 Q2?". MiniLM ranks the
  chunks. A question is answered if a top chunk has the figure, and **with its date** if that chunk
  also names a period's last day. `SentenceSplitter` cuts the same Markdown pages.
"""

from pathlib import Path

from . import order, readers, retrieval, tables


def report(folder: Path, ocr: Path | None) -> None:
    """Print the table for the data sets in a folder."""
    labelled = sorted(folder.glob("icdar-2013/*.pdf"))
    prose = sorted(folder.glob("extract-bench/**/*.pdf"))
    if not (labelled and prose):
        raise SystemExit(f"{folder} lacks one of the data sets.\n\n{__doc__}")
    names = list(readers.READERS)
    read = {name: {pdf: readers.READERS[name](pdf) for pdf in labelled + prose} for name in names}
    rows = {
        "Tables, F1": [f"{tables.f1(labelled, read[name]):.3f}" for name in names],
        "Tables, F1 of the held out": [
            f"{tables.f1(tables.held_out(labelled), read[name]):.3f}" for name in names
        ],
        "Line breaks that stay together": [order.together(prose, read[name]) for name in names],
        "Pages of references out of order": [order.references(prose, read[name]) for name in names],
        "Pages that lose or repeat": [
            order.changed(labelled + prose, read[name]) for name in names
        ],
    }
    print(f"| | {' | '.join(names)} |\n|{' --- |' * (len(names) + 1)}")
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(cells)} |")
    ours, theirs, pages = readers.cpu_seconds(labelled + prose)
    print(f"\nCPU for {pages} pages: {ours:.1f} s, {ours / theirs:.2f}x liteparse's {theirs:.1f} s")
    if ocr:
        laid_out, own = order.together_after_ocr(prose, ocr)
        print(f"Line breaks that stay together after real OCR: {laid_out}. In its own order: {own}")
    retrieval.report(folder)
