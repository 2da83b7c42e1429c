"""An XLSX or PPTX file, as the parts and links of the Open Packaging Conventions.

Office takes a part's name in any letter case, and has a second set of namespaces for its Strict
format. openpyxl and python-pptx know neither, so they get a copy in the one form that they do know.
"""

import io
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from ..._extras import needing
from ..._media import types
from .._sources.files import File
from .job import Job
from .zips import CONTENT_TYPES, is_embedded, open_archive, read_member

_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_SHOW_OR_TEMPLATE = re.compile(r"(?:presentationml|powerpoint)\.(?:slideshow|template).*\.main")


def parse_xml(markup: bytes) -> Any:
    """Return the root element. No entity is resolved."""
    with needing("office", "Reading an Office file or a book"):
        from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(markup, parser)


def write_xml(root: Any) -> bytes:
    """Return an element's markup."""
    from lxml import etree

    return bytes(etree.tostring(root, encoding="utf-8"))


def is_on(value: str | None) -> bool:
    """Whether an attribute says yes, in either of XML's spellings."""
    return value in ("1", "true")


def link_id(element: Any) -> str:
    """Return an element's `r:id`, which names the link that it follows, if it has one."""
    return next((value for key, value in element.items() if key.endswith("}id")), "")


class Relationship(NamedTuple):
    """A link from a part. Its target is the path of another, or an address outside the file."""

    kind: str
    target: str


class Package:
    """The parts of an Office file, under paths in lower case."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {_normalize_path(member.filename): member for member in archive.infolist()}

    def __contains__(self, path: str) -> bool:
        return path in self._members

    def part(self, path: str) -> bytes:
        """Return a part's markup."""
        markup = read_member(self._archive, self._members[path])
        return _STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", markup)

    def links(self, path: str) -> dict[str, Relationship]:
        """Return a part's links under their ids. With no path, those of the file itself."""
        folder, name = posixpath.split(path)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self:
            return {}
        links = {}
        for link in parse_xml(self.part(listing)):
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, _normalize_path(target))).lstrip(
                    "/"
                )
            kind = link.get("Type", "").rpartition("/")[2]
            links[link.get("Id")] = Relationship(kind, target)
        return links

    def linked(self, path: str, kind: str) -> list[str]:
        """Return the paths of the parts of one kind that a part links to."""
        targets = (link.target for link in self.links(path).values() if link.kind == kind)
        return [target for target in targets if target in self]

    def copy(self, changes: Mapping[str, Callable[[bytes], bytes]]) -> IO[bytes]:
        """Return the file for a library to read, with no pictures or videos.

        Args:
            changes: Under a part's path, a function that rewrites its markup.
        """
        file = io.BytesIO()
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as copy:
            for path, member in self._members.items():
                if is_embedded(member):
                    copy.writestr(path, b"")
                elif path == CONTENT_TYPES.lower():
                    copy.writestr(CONTENT_TYPES, _normalize_content_types(self.part(path)))
                elif path.endswith(".rels"):
                    copy.writestr(path, _normalize_links(self.part(path)))
                elif path in changes:
                    copy.writestr(path, changes[path](self.part(path)))
                else:
                    copy.writestr(path, self.part(path))
        file.seek(0)
        return file


@contextmanager
def open_package(file: File, job: Job) -> Iterator[Package]:
    """Open an Office file, within the limits."""
    with open_archive(file, job, is_document=True) as archive:
        yield Package(archive)


def _normalize_path(name: str) -> str:
    return name.replace("\\", "/").lower()


def _normalize_content_types(markup: bytes) -> bytes:
    root = parse_xml(markup)
    for part in root.iterfind("{*}Override"):
        part.set("PartName", _normalize_path(part.get("PartName", "")))
        # python-pptx refuses a slide show or a template, though only this label differs.
        if _SHOW_OR_TEMPLATE.search(part.get("ContentType", "")):
            part.set("ContentType", f"{types.PPTX}.main+xml")
    return write_xml(root)


def _normalize_links(markup: bytes) -> bytes:
    root = parse_xml(markup)
    for link in root:
        if link.get("TargetMode") != "External":
            link.set("Target", _normalize_path(link.get("Target", "")))
    return write_xml(root)
