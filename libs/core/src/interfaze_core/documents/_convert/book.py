"""EPUB books: a page for each chapter, in reading order."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote
from zipfile import ZipFile

from ..._errors import InvalidInputError
from .._sources import Unreadable
from .._sources.files import File
from .._stages import Text
from .html import declared_charset, to_markdown
from .job import CAPTION_LENGTH, Item, Job, page, pictures_left
from .text import text_of
from .zips import open_archive, part_of, xml_of

_ENCRYPTION = "META-INF/encryption.xml"
_PICTURE = re.compile(r"<(?:\w+:)?(?:img|image)\s")


def read_book(file: File, job: Job) -> Iterator[Item]:
    """Yield each chapter."""
    with open_archive(file, job, is_document=True) as archive:
        chapters, present = _spine(archive), {n.lower(): n for n in archive.namelist()}
        if _ENCRYPTION.lower() in present:
            locked = xml_of(archive, present[_ENCRYPTION.lower()]).iterfind(".//{*}CipherReference")
            if {unquote(part.get("URI", "")) for part in locked}.intersection(chapters):
                raise InvalidInputError("It is locked by DRM. Use a copy without that.")
        bare = []
        for number, path in enumerate(chapters, 1):
            if path.lower() not in present:
                problem = InvalidInputError("The book lists this chapter, but does not hold it.")
                yield Unreadable(job.name_for(file.name, path), problem)
                continue
            data = part_of(archive, present[path.lower()])
            markup, notes = text_of(data, None, declared_charset(data))
            text, title, more = to_markdown(markup, partial(_style_sheet, archive, present, path))
            yield from (*notes, *more)
            is_bare = len(text) <= CAPTION_LENGTH
            if is_bare and _PICTURE.search(markup) and "cover" not in path.lower():
                bare.append(number)
            yield Text(file.name, page(text, number, len(chapters), title=title))
    yield from pictures_left("chapters", bare)


def _style_sheet(archive: ZipFile, present: dict[str, str], chapter: str, link: str) -> str | None:
    path = posixpath.normpath(posixpath.join(posixpath.dirname(chapter), unquote(link))).lower()
    return part_of(archive, present[path]).decode(errors="replace") if path in present else None


def _spine(archive: ZipFile) -> list[str]:
    path = xml_of(archive, "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = xml_of(archive, path)
    links = {item.get("id"): item.get("href") for item in package.iterfind(".//{*}item")}
    listed = (links[entry.get("idref")] for entry in package.iterfind(".//{*}itemref"))
    folder = posixpath.dirname(path)
    paths = (posixpath.join(folder, unquote(link.partition("#")[0])) for link in listed)
    return list(dict.fromkeys(map(posixpath.normpath, paths)))
