"""EPUB books: a page for each chapter, in reading order."""

import posixpath
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from ..._errors import InvalidInputError
from ..._extras import needing
from .._files import File
from .._sources import Unreadable
from .._stages import Text
from .html import declared_charset, to_markdown
from .job import Item, Job, page
from .text import text_of
from .zips import open_archive, part_of

_ENCRYPTION = "META-INF/encryption.xml"


def read_book(file: File, job: Job) -> Iterator[Item]:
    """Yield each chapter."""
    with open_archive(file, job, is_document=True) as archive:
        chapters, present = _spine(archive), set(archive.namelist())
        if _ENCRYPTION in present:
            locked = _xml(archive, _ENCRYPTION).iterfind(".//{*}CipherReference")
            if {unquote(part.get("URI", "")) for part in locked}.intersection(chapters):
                raise InvalidInputError("It is locked by DRM. Use a copy without that.")
        for number, path in enumerate(chapters, 1):
            if path not in present:
                problem = InvalidInputError("The book lists this chapter, but does not hold it.")
                yield Unreadable(job.name_for(file.name, path), problem)
                continue
            data = part_of(archive, path)
            markup, notes = text_of(data, None, declared_charset(data))
            text, title = to_markdown(markup)
            yield from notes
            yield Text(file.name, page(text, number, len(chapters), title=title))


def _spine(archive: ZipFile) -> list[str]:
    path = _xml(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = _xml(archive, path)
    links = {item.get("id"): item.get("href") for item in package.iterfind(".//{*}item")}
    listed = (links[entry.get("idref")] for entry in package.iterfind(".//{*}itemref"))
    folder = posixpath.dirname(path)
    paths = (posixpath.join(folder, unquote(link.partition("#")[0])) for link in listed)
    return list(dict.fromkeys(map(posixpath.normpath, paths)))


def _xml(archive: ZipFile, path: str) -> Any:
    with needing("office", "Reading a book"):
        from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped, unused-ignore]

    return fromstring(part_of(archive, path))
