"""PPT files, of PowerPoint 97 to 2003."""

from collections.abc import Iterator

from ..._files import File
from ..anydoc_markdown import Writer, parse
from ..job import Item, Job, Note, single_page

# The header of [MS-PPT]'s Comment10Container.
_COMMENT = b"\x0f\x00\xe0\x2e"


def read_ppt(file: File, job: Job) -> Iterator[Item]:
    """Yield the file as one page, since anydoc does not say where a slide ends."""
    data = file.read()
    document = parse(data, "ppt")
    if _COMMENT in data:
        yield Note("Its comments are left out. Save it as PPTX to have them read.")
    if job.options.pages:
        yield Note("All of it was read, since its slides cannot be told apart. Save it as PPTX.")
    yield from single_page(file, job, Writer(document).whole(), has_picture=bool(document.assets))
