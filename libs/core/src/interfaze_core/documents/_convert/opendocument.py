"""An OpenDocument file, made ready for a library that knows nothing of what its styles hide."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from zipfile import ZipFile

from ..._errors import InvalidInputError
from .._sources.files import File
from .job import Job
from .markdown import struck, superscript
from .ooxml import parse_xml, write_xml
from .zips import open_archive, part_of

OFFICE, STYLE, TABLE, TEXT, DRAW, PRESENTATION = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text", "drawing", "presentation")
)
_CONTENT, _STYLES, _MANIFEST = "content.xml", "styles.xml", "META-INF/manifest.xml"
_RAISED = re.compile(r"super|[1-9]")
_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_MOST_SPACES = 100
_DEEPEST_STYLE = 20


class StyleEffects(NamedTuple):
    """What a style does that changes the meaning of a text."""

    is_hidden: bool
    is_raised: bool
    is_struck: bool


class OpenDocument:
    """A file's content, without its hidden text and with marks around its superscripts."""

    def __init__(self, archive: ZipFile) -> None:
        names = archive.namelist()
        # A formula or a chart is a document of its own, in a folder.
        self._parts = {
            name: part_of(archive, name)
            for name in names
            if name in ("mimetype", _MANIFEST, _STYLES) or name.endswith(_CONTENT)
        }
        if b"encryption-data" in self._parts.get(_MANIFEST, b""):
            raise InvalidInputError("It is locked with a password. Use a copy without that.")
        self._root = parse_xml(self._parts.pop(_CONTENT))
        self.body = self._root.find(f"{OFFICE}body")[0]
        shared = [parse_xml(self._parts[_STYLES])] if _STYLES in self._parts else []
        self._styles = {
            style.get(f"{STYLE}name"): style
            for root in (*shared, self._root)
            for style in root.iter(f"{STYLE}style")
        }
        self._looks: dict[str | None, StyleEffects] = {}
        self._show_as_seen()

    def look(self, name: str | None) -> StyleEffects:
        """Return what the style of this name does."""
        if name not in self._looks:
            found = self._properties(name)
            self._looks[name] = StyleEffects(
                found.get(f"{TEXT}display") == "none"
                or found.get(f"{PRESENTATION}visibility") == "hidden",
                _RAISED.match(found.get(f"{STYLE}text-position", "")) is not None,
                found.get(f"{STYLE}text-line-through-style", "none") != "none",
            )
        return self._looks[name]

    def packed(self) -> bytes:
        """Return the file as it now is, with no pictures."""
        with ZipFile(file := io.BytesIO(), "w") as copy:
            for name, data in self._parts.items():
                copy.writestr(name, data)
            copy.writestr(_CONTENT, write_xml(self._root))
        return file.getvalue()

    def _properties(self, name: str | None) -> dict[str, str]:
        found: dict[str, str] = {}
        for _ in range(_DEEPEST_STYLE):
            if (style := self._styles.get(name)) is None:
                break
            for properties in style:
                found = {**properties.attrib, **found}
            name = style.get(f"{STYLE}parent-style-name")
        return found

    def _show_as_seen(self) -> None:
        is_sheet = self.body.tag == f"{OFFICE}spreadsheet"
        for element in list(
            self.body.iter(f"{TEXT}span", f"{TEXT}p", f"{TEXT}h", f"{TEXT}section")
        ):
            look = self.look(element.get(f"{TEXT}style-name"))
            if look.is_hidden or element.get(f"{TEXT}display") == "none":
                element.clear(keep_tail=True)
            elif element.tag == f"{TEXT}span" and not len(element) and element.text:
                if look.is_raised:
                    element.text = superscript(element.text)
                # anydoc marks it in texts and slides.
                if look.is_struck and is_sheet:
                    element.text = struck(element.text)


@contextmanager
def open_document(file: File, job: Job) -> Iterator[OpenDocument]:
    """Open the file, within the limits."""
    with open_archive(file, job, is_document=True) as archive:
        yield OpenDocument(archive)


def take_comments(element: Any) -> list[str]:
    """Take the comments out of an element, where they would run into its text, and return them."""
    comments = []
    for comment in element.findall(".//{*}annotation"):
        comments.append(" ".join(map(text_in, comment.iter(f"{TEXT}p"))))
        comment.clear(keep_tail=True)
    return comments


def text_in(element: Any) -> str:
    """Return the text of a paragraph, or of something in one."""
    if element.tag in _SPACES:
        return _SPACES[element.tag] * min(int(element.get(f"{TEXT}c", 1)), _MOST_SPACES)
    inner = (text_in(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
