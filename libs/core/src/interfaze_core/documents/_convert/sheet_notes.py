"""What lies on an XLSX sheet beside its cells, and which openpyxl's streaming reader leaves out."""

import posixpath
from typing import Any, NamedTuple
from zipfile import ZipFile

from .zips import xml_of

_WORKBOOK = "xl/workbook.xml"


class Beside(NamedTuple):
    """A sheet's comments and text boxes, and whether it has a picture."""

    notes: list[str]
    has_picture: bool


def beside_the_cells(archive: ZipFile) -> dict[str, Beside]:
    """Return what each sheet has, under its name."""
    present = set(archive.namelist())
    paths = _links(archive, present, _WORKBOOK)
    return {
        sheet.get("name"): _beside(archive, present, paths[link])
        for sheet in xml_of(archive, _WORKBOOK).iterfind("{*}sheets/{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and link in paths
    }


def _beside(archive: ZipFile, present: set[str], sheet: str) -> Beside:
    notes, has_picture = [], False
    for path in _links(archive, present, sheet, ("/comments", "/drawing")).values():
        part = xml_of(archive, path)
        has_picture |= part.find(".//{*}pic") is not None
        notes += [f"{c.get('ref')}: {_text(c)}" for c in part.iterfind(".//{*}comment")]
        notes += [
            " ".join(map(_text, box.iterfind("{*}p"))) for box in part.iterfind(".//{*}txBody")
        ]
    return Beside(notes, has_picture)


def _text(element: Any) -> str:
    return "".join(run.text or "" for run in element.iterfind(".//{*}t"))


def _links(
    archive: ZipFile, present: set[str], part: str, kinds: tuple[str, ...] = ("",)
) -> dict[str, str]:
    """Return the paths of the parts that a part links to, under their ids."""
    folder, name = posixpath.split(part)
    if (listing := f"{folder}/_rels/{name}.rels") not in present:
        return {}
    paths = {
        link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
        for link in xml_of(archive, listing)
        if link.get("Type", "").endswith(kinds)
    }
    return {key: path for key, path in paths.items() if path in present}
