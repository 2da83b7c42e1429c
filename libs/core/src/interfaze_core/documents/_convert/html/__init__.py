"""HTML as Markdown. Nothing in it is run or fetched.

`css.py` finds the declarations that apply to an element, and `styles.py` says what they do to its
text. `tree.py` takes out what is hidden and has markdownify write the rest, with the help of
`tables.py`. A page that is too large or too deep for a tree is read by `plain.py`.
"""

import re
from collections.abc import Callable, Iterator

from ...._extras import MissingExtraError, needing
from ...._media.text import charset_in, is_utf8
from ..._sources.files import File
from ..._stages import Text
from ..job import Item, Job, Note, page
from ..text import decode_text
from .plain import plain_text
from .styles import Styles
from .tree import Tree

_DECLARED_CHARSET = re.compile(
    rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE
)
# HTML wants the charset in the first kilobyte, but real pages have it after long scripts.
_CHARSET_WITHIN = 2**16
# Group 1 is the content of a <style> that is not for print, and group 2 a <link>'s attributes.
_STYLE_SHEET = re.compile(
    r"<style\b(?![^<>]*\bprint\b)[^<>]*>(.*?)(?:</style|\Z)|<link\b(?=[^<>]*stylesheet)([^<>]*)>",
    re.IGNORECASE | re.DOTALL,
)
_ADDRESS = re.compile(r"""href\s*=\s*["']([^"']*)""", re.IGNORECASE)
# A parsed tag takes about a kilobyte.
_MOST_TAGS = 150_000
# Menus and notices that pages hide are seldom longer.
_FEW_CHARACTERS = 200


def read_html(file: File, job: Job) -> Iterator[Item]:
    """Yield a web page as one page."""
    data = file.read()
    label = charset_in(file.stated_type) or declared_charset(data)
    markup, notes = decode_text(data, job.options.encoding, label)
    try:
        text, title, more = to_markdown(markup)
    except MissingExtraError as error:
        if file.in_folder:
            raise
        text, title, more = markup, "", [Note(f"It was loaded with its markup. {error}")]
    yield from (*notes, *more)
    yield Text(file.name, page(text, title=title))


def declared_charset(data: bytes) -> str | None:
    """Return the charset that a page says it is in, unless its bytes show that to be wrong."""
    found = _DECLARED_CHARSET.search(data[:_CHARSET_WITHIN])
    if found is None:
        return None
    # An editor that saves a page as UTF-8 leaves its declaration as it was.
    if not data.isascii() and is_utf8(data):
        return None
    label = found[1].decode().lower()
    # A page whose declaration could be read as ASCII is not in UTF-16.
    if label.startswith(("utf-16", "unicode")):
        return None
    return label


def to_markdown(
    markup: str, style_sheet_at: Callable[[str], str | None] = lambda _: None
) -> tuple[str, str, list[Note]]:
    """Return a page's text, its title, and any warning.

    Args:
        markup: The page.
        style_sheet_at: Gives the style sheet at an address, if it is at hand, as in a book.
    """
    with needing("office", "Reading HTML"):
        import bs4  # noqa: F401
        import lxml  # noqa: F401
        import markdownify  # noqa: F401
        import tinycss2  # noqa: F401

    markup = re.sub(r"<\?xml[^>]*>|\0", "", markup)
    styles = _styles(markup, style_sheet_at)
    opening_tags = markup.count("<") - markup.count("</")
    if opening_tags > _MOST_TAGS:
        warning = f"It has over {_MOST_TAGS:,} tags, so it was read as plain text, not as Markdown."
        return plain_text(markup, styles), "", [Note(warning)]
    tree = Tree(markup, styles)
    try:
        text = tree.markdown(spare_cells=_MOST_TAGS)
    except RecursionError:  # markdownify calls itself for each level of nesting.
        text = plain_text(markup, styles)
    notes = []
    # A script may be meant to show it.
    if tree.hidden_characters > max(len(text), _FEW_CHARACTERS):
        notes.append(Note("Most of its text is hidden, and was left out."))
    return text, tree.title, notes


def _styles(markup: str, style_sheet_at: Callable[[str], str | None]) -> Styles:
    sheets: list[str | None] = []
    for inline, link in _STYLE_SHEET.findall(markup):
        address = _ADDRESS.search(link)
        sheets.append(style_sheet_at(address[1]) if address else inline)
    has_every_sheet = all(sheet is not None and "@import" not in sheet for sheet in sheets)
    return Styles(filter(None, sheets), has_every_sheet)
