"""Makes the page model from text that states its own structure. The text stays as it is.

`markdown.py` and `delimited.py` parse it. Where the service gives Markdown with OCR beside it,
`markdown_pages.py` cuts the Markdown into pages, and `alignment.py` gives its words their boxes.
"""

from ..model import PageModel
from .delimited import table_in
from .markdown import blocks_in


def from_text(text: str, name: str | None = None) -> PageModel:
    """Return the model of Markdown, of delimited text such as CSV, or of plain text.

    Args:
        text: Any text.
        name: Of its file, whose suffix may say that it is delimited.
    """
    table = table_in(text, name)
    return PageModel(text, (table,) if table else tuple(blocks_in(text)))
