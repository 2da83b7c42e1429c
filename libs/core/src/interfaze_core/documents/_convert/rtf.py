"""Files in the Rich Text Format."""

import re
from collections.abc import Iterator
from typing import Any

from ..._extras import MissingExtraError
from .._sources.files import File
from .anydoc_markdown import AnydocWriter, parse
from .job import Item, Job, Note, single_page
from .markdown import superscript
from .text import read_text

RTF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")

# anydoc reports bold and italic text, which we do not mark, but not what is hidden or raised. So
# before it reads a file, bold is made to stand for hidden, and italic for raised.
_NO_EFFECT = rb"\ul0"
_SUBSTITUTES = {
    b"b": _NO_EFFECT,
    b"i": _NO_EFFECT,
    b"v": rb"\b",
    b"super": rb"\i",
    b"up": rb"\i",
    b"nosupersub": rb"\i0",
    b"sub": rb"\i0",
    b"deleted": rb"\strike",
    # It drops comments, and keeps footnotes.
    b"chatn": rb"\chftn",
    b"annotation": rb"\footnote",
}
# An escaped backslash is matched too, so that the text after it is not taken for a control word.
_CONTROL_WORD = re.compile(rb"\\(?:\\|(?P<name>[a-z]+)(?P<value>-?\d*))")
_RAW_BYTES = re.compile(rb"\\bin\d")


def read_rtf(file: File, job: Job) -> Iterator[Item]:
    """Yield the file as one page. It may be plain text that only has such a name."""
    data = file.read()
    start = RTF_START.match(data)
    if start is None:
        yield from read_text(file, job)
        return
    try:
        text = from_rtf(data[start.end() :])
    except MissingExtraError as error:
        if file.in_folder and file.name.lower().endswith((".rtf", ".doc")):
            raise
        yield Note(f"It was loaded with its markup. {error}")
        yield from read_text(file, job)
    else:
        yield from single_page(file, job, text, has_picture=rb"\pict" in data)


def from_rtf(data: bytes) -> str:
    """Return RTF as Markdown."""
    if _RAW_BYTES.search(data):  # A picture's bytes could be taken for control words.
        return AnydocWriter(parse(data, "rtf")).whole()
    document = parse(_CONTROL_WORD.sub(_substitute, data), "rtf")
    return AnydocWriter(document, _apply_substitutes).whole()


def _substitute(word: re.Match[bytes]) -> bytes:
    if word["name"] not in _SUBSTITUTES:
        return word[0]
    is_off = word["value"] == b"0"
    return _SUBSTITUTES[word["name"]] + (b"0" if is_off else b"")


def _apply_substitutes(text: str, style: Any) -> str:
    """Return a run's text as it is shown, given what bold and italic now stand for."""
    is_hidden, is_raised = style.bold, style.italic
    if is_hidden:
        return ""
    return superscript(text) if is_raised else text
