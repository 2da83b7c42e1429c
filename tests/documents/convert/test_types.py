"""How a file's type is told, and which types a folder skips."""

import base64
import io
import json
import re
import sys

import pytest
from llama_index.readers.interfaze import InterfazeReader
from PIL import Image

from interfaze_core import Attachment
from interfaze_core.documents import AttachmentReader, Loader, LoadWarning
from tests.documents.convert.files import (
    SAMPLES,
    deck,
    result_of,
    texts,
    workbook,
)
from tests.documents.office import (
    compound_file,
    epub_of,
    outlook_storage,
    zip_of,
)

pytestmark = pytest.mark.usefixtures("fake")


def test_an_excel_export_that_is_html_becomes_a_table(write):
    write("a.xls", b"<table><tr><td>Code<td>Rent<tr><td>007<td>950</table>")
    assert texts("a.xls") == ["| Code | Rent |\n| --- | --- |\n| 007 | 950 |"]


def test_other_formats_that_are_zip_files_are_not_taken_apart(write):
    write("in/a.jar", zip_of({"a.txt": "Licence"}))
    write("b.vsdx", zip_of({"[Content_Types].xml": "<Types/>", "visio/document.xml": "<a/>"}))
    assert result_of("in").skipped == {"in/a.jar": "unsupported type"}
    assert "Save it as a PDF" in str(result_of("b.vsdx").error)


def test_an_attachment_is_read_as_a_chat_reads_it():
    encoded = base64.b64encode(epub_of({"a": "Word"}, "a"))
    assert texts([Attachment("file", base64=encoded), Attachment("file", encoded)]) == ["Word"] * 2
    assert "no file store" in str(result_of(Attachment("file", file_id="file-1")).error)


def test_without_the_extra_a_folder_still_loads(write, monkeypatch):
    write("in/a.pptx", deck())
    write("in/b.txt", b"Notes")
    monkeypatch.setitem(sys.modules, "pptx", None)
    monkeypatch.setitem(sys.modules, "markdownify", None)
    assert len(list((loader := Loader()).passages("in"))) == 1
    assert "interfaze-core[office]" in loader.skipped["in/a.pptx"]
    assert "interfaze-core[office]" in str(result_of("in/a.pptx").error)
    with pytest.warns(LoadWarning, match="with its markup"):
        assert texts(write("a.html", b"<p>Hi")) == ["<p>Hi"]


def test_a_plain_install_skips_what_needs_an_extra_and_names_the_command(write, monkeypatch):
    pages = [Image.new("L", (9, 9)), Image.new("L", (9, 9))]
    pages[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    files = {
        "a.tiff": tiff.getvalue(),
        "a.pptx": deck(),
        "a.xlsx": workbook("xlsx", {(1, 1): 1}),
        "a.xls": workbook("xls", {(1, 1): 1}),
        "a.epub": epub_of({"a": "Word"}, "a"),
        "a.msg": compound_file(outlook_storage({0x37: "Rent"}, bytes(32))),
    }
    names = [write(f"in/{name}", data) for name, data in files.items()]
    write("in/a.html", b"<p>Word")
    absent = ("PIL", "pptx", "openpyxl", "xlrd", "olefile", "defusedxml", "markdownify")
    for module in [*absent, *(name for name in sys.modules if name.partition(".")[0] in absent)]:
        monkeypatch.setitem(sys.modules, module, None)
    assert list((loader := Loader()).passages("in")) == []
    assert [name for name, why in loader.skipped.items() if "pip install" in why] == sorted(
        [*names, "in/a.html"]
    )
    assert all("pip install" in str(result_of(name).error) for name in names)


@pytest.mark.parametrize("suffix", ["rst", "tex", "adoc", "org", "jsonl", "vtt", "SRT"])
def test_a_folder_loads_prose_and_skips_code(write, suffix):
    write(f"in/a.{suffix}", b"No pets")
    write("in/b.py", b"pets = 0")
    write(f"in/c.{suffix}", b"\0\1\2\3")
    loader = Loader()
    assert [passage.text for passage in loader.passages("in")] == ["No pets"]
    assert loader.skipped == dict.fromkeys(["in/b.py", f"in/c.{suffix}"], "unsupported type")
    assert f".{suffix.lower()}" in InterfazeReader().file_extractor()


def test_a_notebook_gives_its_cells_and_no_base64(write):
    shown = {"data": {"image/png": "iVBORw0K", "text/plain": ["950"]}}
    cells = [
        {"cell_type": "markdown", "source": ["# Rents\n", "By flat"]},
        {"cell_type": "code", "source": "rent", "outputs": [shown]},
    ]
    write("in/a.ipynb", json.dumps({"cells": cells}).encode())
    assert texts("in") == ["# Rents\nBy flat\n\n```\nrent\n```\n\n```\n950\n```"]


def test_without_the_extra_rtf_that_is_named_loads_with_its_markup(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    result = result_of(write("in/a.rtf", rb"{\rtf1 Hi}"))
    assert result.passages[0].text == r"{\rtf1 Hi}"
    assert "with its markup" in result.warnings[0]
    assert "pip install" in result_of("in").skipped["in/a.rtf"]


@pytest.mark.parametrize("name", ["rules.odt", "marked.doc", "strict.xlsx"])
def test_a_chat_s_attachment_is_read_here_too(fake, name):
    data = (SAMPLES / name).read_bytes()
    [passage] = result_of(Attachment("file", data, "application/octet-stream", name)).passages
    assert re.search("No pets|Rent", passage.text)
    assert fake.requests == []


def test_subtitles_that_are_named_load_despite_a_stray_nul(write):
    assert texts(write("a.vtt", "WEBVTT\n\nLe café\0 est prêt".encode())) == [
        "WEBVTT\n\nLe café est prêt"
    ]


@pytest.mark.parametrize("subtype", ["x-subrip", "x-tex", "x-ndjson", "rss+xml"])
def test_a_text_type_loads_under_its_usual_mime_type(fake, subtype):
    upload = Attachment("file", b"The rent is 950", f"application/{subtype}", filename="a.srt")
    assert "The rent is 950" in AttachmentReader().read([upload])[0]
