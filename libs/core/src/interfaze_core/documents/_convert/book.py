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
from .job import CAPTION_LENGTH, Item, Job, page, warn_of_scans
from .text import decode_text
from .zips import open_archive, parse_member, read_member

_ENCRYPTION = "META-INF/encryption.xml"
_PICTURE = re.compile(r"<(?:\w+:)?(?:img|image)\s")


class _Book:
    """The files of a book. Its links often differ from their names in letter case."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.lower(): name for name in archive.namelist()}

    def read(self, path: str) -> bytes | None:
        """Return a file's content, if the book has it."""
        name = self._names.get(path.lower())
        return None if name is None else read_member(self._archive, name)

    def style_sheet(self, chapter: str, link: str) -> str | None:
        """Return the style sheet that a chapter links to, if the book has it."""
        data = self.read(_resolve(chapter, link))
        return None if data is None else data.decode(errors="replace")

    def encrypted_paths(self) -> set[str]:
        """Return the paths of what is encrypted. A book with no DRM may list its fonts here."""
        name = self._names.get(_ENCRYPTION.lower())
        if name is None:
            return set()
        references = parse_member(self._archive, name).iterfind(".//{*}CipherReference")
        return {unquote(reference.get("URI", "")) for reference in references}


def read_book(file: File, job: Job) -> Iterator[Item]:
    """Yield each chapter."""
    scans = []
    with open_archive(file, job, is_document=True) as archive:
        book = _Book(archive)
        chapters = _spine(archive)
        if book.encrypted_paths().intersection(chapters):
            raise InvalidInputError("It is locked by DRM. Use a copy without that.")
        for number, path in enumerate(chapters, 1):
            data = book.read(path)
            if data is None:
                problem = InvalidInputError("The book lists this chapter, but does not hold it.")
                yield Unreadable(job.name_for(file.name, path), problem)
                continue
            markup, notes = decode_text(data, None, declared_charset(data))
            text, title, html_notes = to_markdown(markup, partial(book.style_sheet, path))
            yield from notes + html_notes
            if _may_be_a_scan(path, markup, text):
                scans.append(number)
            yield Text(file.name, page(text, number, len(chapters), title=title))
    yield from warn_of_scans("chapters", scans)


def _may_be_a_scan(path: str, markup: str, text: str) -> bool:
    if len(text) > CAPTION_LENGTH or "cover" in path.lower():
        return False
    return _PICTURE.search(markup) is not None


def _spine(archive: ZipFile) -> list[str]:
    """Return the chapters' paths in reading order, which EPUB calls the spine."""
    container = parse_member(archive, "META-INF/container.xml")
    package_path = container.find(".//{*}rootfile").get("full-path")
    package = parse_member(archive, package_path)
    links = {item.get("id"): item.get("href") for item in package.iterfind(".//{*}item")}
    paths = []
    for entry in package.iterfind(".//{*}itemref"):
        link, _, _fragment = links[entry.get("idref")].partition("#")
        paths.append(_resolve(package_path, link))
    return list(dict.fromkeys(paths))  # A chapter that is listed twice is read once.


def _resolve(base: str, link: str) -> str:
    """Return the path that a relative link in the file at `base` leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link)))
