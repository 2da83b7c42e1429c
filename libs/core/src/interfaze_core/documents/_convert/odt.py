"""OpenDocument texts."""

from collections.abc import Iterator

from .._sources.files import File
from .anydoc_markdown import AnydocWriter, parse
from .job import Item, Job, single_page
from .markdown import blocks, section
from .opendocument import open_document, take_comments


def read_odt(file: File, job: Job) -> Iterator[Item]:
    """Yield the file as one page, with its comments at the end."""
    with open_document(file, job) as document:
        comments = take_comments(document.body)
        has_picture = document.body.find(".//{*}image") is not None
        body = AnydocWriter(parse(document.packed(), "odt")).whole()
    text = blocks(body, section("Comments", comments))
    yield from single_page(file, job, text, has_picture=has_picture)
