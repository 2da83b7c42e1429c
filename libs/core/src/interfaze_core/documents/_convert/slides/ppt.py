"""PPT files, of PowerPoint 97 to 2003."""

import re
from collections.abc import Iterator

from ..._sources.files import File
from ..anydoc_markdown import AnydocWriter, parse
from ..job import Item, Job, Note, single_page

# anydoc reports neither comments nor hidden slides, so we search the bytes for them in order to
# warn. This is the header of a Comment10Container, in Microsoft's [MS-PPT].
_COMMENT = b"\x0f\x00\xe0\x2e"
# A SlideShowSlideInfoAtom, as far as its byte of flags.
_SLIDE_FLAGS = re.compile(rb"\0\0\xf9\x03\x10\0\0\0.{10}(.)", re.DOTALL)
_IS_HIDDEN = 0x04
# anydoc quotes a slide's notes, with the placeholder for their page number.
_PAGE_NUMBER = re.compile(r"\n\n> \*$", re.MULTILINE)


def read_ppt(file: File, job: Job) -> Iterator[Item]:
    """Yield the file as one page, since anydoc does not say where a slide ends."""
    data = file.read()
    document = parse(data, "ppt")
    if _COMMENT in data:
        yield Note("Its comments are left out. Save it as PPTX to have them read.")
    if any(ord(flags) & _IS_HIDDEN for flags in _SLIDE_FLAGS.findall(data)):
        yield Note("Its hidden slides were read too. Save it as PPTX to have them left out.")
    if job.options.pages:
        yield Note("All of it was read, since its slides cannot be told apart. Save it as PPTX.")
    text = _PAGE_NUMBER.sub("", AnydocWriter(document).whole())
    yield from single_page(file, job, text, has_picture=bool(document.assets))
