"""The best text for each page of an OCR result. No I/O."""

from collections import Counter

from ...results import Line, OcrResult, Page, Word
from ...results._rows import is_right_to_left, runs_in_rows
from .columns import Row, in_reading_order
from .markdown_pages import cut_markdown, join_markdown


def page_texts(result: OcrResult) -> list[str]:
    """Return one text for each of the result's pages.

    It is the page's share of the Markdown, which a self-hosted server gives. A page that has only
    plain text is put in rows, since the hosted service's lines are not in order.
    """
    pages = result.pages
    texts = [page.text for page in pages]
    if not pages or _adds_nothing(result.text, "\n\n".join(texts)):
        return list(map(_in_rows, pages))
    if not result.total_pages and not any(page.number or page.lines for page in pages):
        return join_markdown(result.text, texts)
    return [
        _in_rows(page) if markdown is None or _adds_nothing(markdown, page.text) else markdown
        for page, markdown in zip(pages, cut_markdown(result.text, texts), strict=True)
    ]


def _adds_nothing(markdown: str, text: str) -> bool:
    has_more_blocks = markdown.strip().count("\n\n") > text.count("\n\n")
    return not has_more_blocks and _unspaced(markdown) == _unspaced(text)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def _in_rows(page: Page) -> str:
    unplaced, rows = runs_in_rows(page)
    right_to_left = is_right_to_left(page.text)
    spellings = {key: text for line in page.lines for key, text in _spellings(line).items()}
    texts = [line.text for line in unplaced]
    for row in in_reading_order(rows, right_to_left=right_to_left):
        texts.append(_row_text(row, spellings, right_to_left))
        texts += [line.text for run in row for line in run.followers]
    texts = [text for text in texts if text.strip()]
    given = [line.text for line in page.lines if line.text.strip()]
    if list(map(_unspaced, texts)) == list(map(_unspaced, given)):
        return page.text
    return "\n".join(texts + _left_over(page.text, given))


def _row_text(row: Row, spellings: dict[int, str], right_to_left: bool) -> str:
    line = row[0].line
    if all(run.line is line for run in row) and sum(len(r.items) for r in row) >= len(line.words):
        return line.text
    runs = row[::-1] if right_to_left else row
    texts = ("".join(spellings[id(item)] for item in run.items).strip() for run in runs)
    return " ".join(filter(None, texts))


def _spellings(line: Line) -> dict[int, str]:
    """Share a line's text out among its words, by their ids, with its own spaces and marks."""
    items: list[Word | Line] = [*line.words] or [line]
    text, starts, position = line.text, [], 0
    for item in items:
        start = text.find(item.text, position)
        if start < 0:
            # The words are spelled or ordered otherwise, so the line stays in one piece.
            return {id(other): "" for other in items} | {id(items[0]): text}
        starts.append(start)
        position = start + len(item.text)
    cuts = zip(items, [0, *starts[1:]], [*starts[1:], len(text)], strict=True)
    return {id(item): text[start:end] for item, start, end in cuts}


def _left_over(text: str, lines: list[str]) -> list[str]:
    """Return what a page's text has and its lines lack."""
    if not Counter(_unspaced(text)) - Counter(_unspaced("".join(lines))):
        return []
    known = Counter(word for line in lines for word in line.split())
    rows = []
    for row in text.splitlines():
        words = []
        for word in row.split():
            known[word] -= 1
            if known[word] < 0:
                words.append(word)
        rows.append(" ".join(words))
    return [row for row in rows if row]
