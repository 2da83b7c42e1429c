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
from .zips import open_archive, read_member

OFFICE, STYLE, TABLE, TEXT, DRAW, PRESENTATION = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text", "drawing", "presentation")
)
_CONTENT = "content.xml"
_STYLES = "styles.xml"
_MANIFEST = "META-INF/manifest.xml"
# A `style:text-position` begins with "super", "sub", or a percentage that is positive if raised.
_RAISED = re.compile(r"super|[1-9]")
# OpenDocument collapses white space, and writes what is to be kept as these elements.
_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
# One such element can stand for any number of spaces.
_MOST_SPACES = 100
# In a damaged file, styles may be each other's parents.
_DEEPEST_STYLE = 20
_STYLED_TAGS = (f"{TEXT}span", f"{TEXT}p", f"{TEXT}h", f"{TEXT}section")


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
            name: read_member(archive, name)
            for name in names
            if name in ("mimetype", _MANIFEST, _STYLES) or name.endswith(_CONTENT)
        }
        if b"encryption-data" in self._parts.get(_MANIFEST, b""):
            raise InvalidInputError("It is locked with a password. Use a copy without that.")
        self._root = parse_xml(self._parts.pop(_CONTENT))
        self.body = self._root.find(f"{OFFICE}body")[0]
        self._styles = {}
        if _STYLES in self._parts:
            self._styles = _styles_by_name(parse_xml(self._parts[_STYLES]))
        self._styles |= _styles_by_name(self._root)
        self._effects: dict[str | None, StyleEffects] = {}
        self._apply_styles()

    def effects_of(self, style_name: str | None) -> StyleEffects:
        """Return what the style of this name does."""
        if style_name not in self._effects:
            self._effects[style_name] = _effects(self._properties(style_name))
        return self._effects[style_name]

    def packed(self) -> bytes:
        """Return the file as it now is, with no pictures."""
        file = io.BytesIO()
        with ZipFile(file, "w") as copy:
            for name, data in self._parts.items():
                copy.writestr(name, data)
            copy.writestr(_CONTENT, write_xml(self._root))
        return file.getvalue()

    def _properties(self, name: str | None) -> dict[str, str]:
        """Return a style's properties, with those that it inherits."""
        found: dict[str, str] = {}
        for _ in range(_DEEPEST_STYLE):
            if (style := self._styles.get(name)) is None:
                break
            for properties in style:
                found = {**properties.attrib, **found}
            name = style.get(f"{STYLE}parent-style-name")
        return found

    def _apply_styles(self) -> None:
        """Remove the text that is hidden, and mark what is raised or struck out."""
        for element in list(self.body.iter(*_STYLED_TAGS)):
            effects = self.effects_of(element.get(f"{TEXT}style-name"))
            if effects.is_hidden or element.get(f"{TEXT}display") == "none":
                element.clear(keep_tail=True)
            elif element.tag == f"{TEXT}span" and len(element) == 0 and element.text:
                self._mark(element, effects)

    def _mark(self, span: Any, effects: StyleEffects) -> None:
        if effects.is_raised:
            span.text = superscript(span.text)
        # In texts and slides, anydoc reports this itself.
        if effects.is_struck and self.body.tag == f"{OFFICE}spreadsheet":
            span.text = struck(span.text)


def _styles_by_name(root: Any) -> dict[str | None, Any]:
    return {style.get(f"{STYLE}name"): style for style in root.iter(f"{STYLE}style")}


def _effects(properties: dict[str, str]) -> StyleEffects:
    hides_text = properties.get(f"{TEXT}display") == "none"
    hides_slide = properties.get(f"{PRESENTATION}visibility") == "hidden"
    return StyleEffects(
        is_hidden=hides_text or hides_slide,
        is_raised=_RAISED.match(properties.get(f"{STYLE}text-position", "")) is not None,
        is_struck=properties.get(f"{STYLE}text-line-through-style", "none") != "none",
    )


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
        count = int(element.get(f"{TEXT}c", 1))
        return _SPACES[element.tag] * min(count, _MOST_SPACES)
    inner = (text_in(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
