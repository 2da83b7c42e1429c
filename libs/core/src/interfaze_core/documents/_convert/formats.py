"""The types that are read here. A new one takes a file with its reader, and a line in `FORMATS`."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from ..._media import types
from .._sources.files import File
from . import archive, book, doc, html, mail, notebook, odt, outlook, rtf
from .job import Item, Job
from .sheets import calamine, ods, xls, xlsx
from .slides import odp, ppt, pptx

Reader = Callable[[File, Job], Iterator[Item]]


class Format(NamedTuple):
    """A type's reader, and the extensions that it has beside those in `types.KNOWN`."""

    read: Reader
    extensions: tuple[str, ...] = ()


FORMATS: dict[str | None, Format] = {
    types.PPTX: Format(pptx.read_pptx, ("pptm", "ppsx", "ppsm", "potx", "potm")),
    types.PPT: Format(ppt.read_ppt, ("ppt", "pps")),
    f"{types.OPENDOCUMENT}presentation": Format(odp.read_odp, ("odp", "otp")),
    types.XLSX: Format(xlsx.read_xlsx, ("xltx", "xltm")),
    types.XLS: Format(xls.read_xls, ("xlt",)),
    types.XLSB: Format(calamine.read_xlsb, ("xlsb",)),
    f"{types.OPENDOCUMENT}spreadsheet": Format(ods.read_ods, ("ods", "ots")),
    types.DOC: Format(doc.read_doc, ("doc",)),
    types.RTF: Format(rtf.read_rtf, ("rtf",)),
    f"{types.OPENDOCUMENT}text": Format(odt.read_odt, ("odt", "ott")),
    types.HTML: Format(html.read_html),
    types.EPUB: Format(book.read_book),
    "application/x-ipynb+json": Format(notebook.read_notebook, ("ipynb",)),
    types.EML: Format(mail.read_eml, ("mbox",)),
    types.MSG: Format(outlook.read_msg, ("oft",)),
    types.ZIP: Format(archive.read_archive),
}

# Extensions of documents that need no reader, as they are plain text. Source code is left out, so
# that loading a folder does not load a program.
_MARKUP = (
    *("rst", "rest", "tex", "latex", "ltx", "bib", "adoc", "asciidoc", "org", "textile", "typ"),
    *("wiki", "mediawiki", "creole", "rdoc", "pod", "texi", "texinfo"),
    *("mdx", "mkd", "mdown", "rmd", "qmd"),
)
_RECORDS = ("jsonl", "ndjson", "geojson", "psv", "tab", "ics", "vcf")
_SUBTITLES = ("vtt", "srt", "sbv", "ass", "ssa", "lrc", "ttml")
_XML = ("rss", "atom", "opml", "dita", "dbk", "nxml", "tei", "fb2", "xbrl")
_TEXT_EXTENSIONS = (*_MARKUP, *_RECORDS, *_SUBTITLES, *_XML)

_BY_EXTENSION = {
    **{extension: mime for mime, kind in FORMATS.items() for extension in kind.extensions},
    **dict.fromkeys(("docm", "dotx", "dotm"), types.DOCX),
}

FILE_SUFFIXES = (
    *(
        f".{extension}"
        for mime, extensions in types.KNOWN.items()
        if mime in FORMATS or not types.is_text(mime)
        for extension in extensions
    ),
    *(f".{extension}" for extension in (*_BY_EXTENSION, *_TEXT_EXTENSIONS)),
)
"""The suffixes of all that a loader reads, but for TXT, Markdown, CSV, JSON, XML and YAML."""


def is_supported(mime: str | None) -> bool:
    """Whether a type is read, either here or by the service."""
    return mime in types.KNOWN or mime in FORMATS


def type_of_name(name: str) -> str | None:
    """Return the type that a name's extension stands for, if a loader knows it."""
    return types.from_name(name) or _BY_EXTENSION.get(_extension(name))


def is_text_document(name: str) -> bool:
    """Whether a text with this name is prose or data, such as RST or subtitles, and no code."""
    return _extension(name) in _TEXT_EXTENSIONS


def _extension(name: str) -> str:
    return PurePosixPath(name).suffix[1:].lower()
