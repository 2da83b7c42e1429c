"""DOC files, of Word 97 to 2003."""

import re
from collections.abc import Iterator

from ..._extras import needing
from .._sources.files import File
from .anydoc_markdown import AnydocWriter, parse
from .job import Item, Job, Note, single_page

# anydoc ignores these styles, so we search the bytes for them in order to warn. Microsoft's
# [MS-DOC] calls them sprmCIss, sprmCFVanish and sprmCFRMarkDel.
_IGNORED_STYLES = {
    re.compile(rb"\x48\x2a\x01"): "superscripts, which run into the text before them",
    re.compile(rb"\x3c\x08[\x01\x81]"): "hidden text, which is read like any other",
    re.compile(rb"\0\x08[\x01\x81][\x63\x04]\x48"): "tracked deletions, which are read too",
}
# Where the header has the length of all comments: [MS-DOC]'s ccpAtn.
_LENGTH_OF_COMMENTS = slice(0x5C, 0x60)


def read_doc(file: File, job: Job) -> Iterator[Item]:
    """Yield the file as one page, since it does not say where its pages end."""
    document = parse(file.read(), "doc")
    if flaws := _flaws(file):
        yield Note(f"It seems to have {'; '.join(flaws)}. Save it as ODT to avoid that.")
    text = AnydocWriter(document).whole()
    yield from single_page(file, job, text, has_picture=bool(document.assets))


def _flaws(file: File) -> list[str]:
    """Return what the file holds that anydoc misreads or leaves out."""
    with needing("office", "Reading DOC"):
        from olefile import OleFileIO

    with file.open() as stream, OleFileIO(stream) as ole:
        main = ole.openstream("WordDocument").read()
    flaws = [flaw for style, flaw in _IGNORED_STYLES.items() if style.search(main)]
    if any(main[_LENGTH_OF_COMMENTS]):
        flaws.append("comments, which are left out")
    return flaws
