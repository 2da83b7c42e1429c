"""DOC, RTF and ODT files, each of which is one page."""

import pytest

from tests.documents.convert.files import SAMPLES, open_document, result_of, text_style, texts

pytestmark = pytest.mark.usefixtures("fake")


async def test_they_load_from_a_folder_with_no_request(fake, load, write):
    write("in/a.odt", (SAMPLES / "rules.odt").read_bytes())
    write("in/b.rtf", rb"{\rtf1\ansi Caf\'e9 rules}")
    write("in/c.doc", rb"{\rtf1\ansi An export}")
    assert await load.texts("in") == ["No pets", "Café rules", "An export"]
    assert fake.requests == []


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (rb"{\v 000}950", "950"),
        (rb"\v 000\v0 {\b 9}{\i 50}", "950"),
        (rb"{\strike $500} $480{\super 2}", "~~$500~~ $480<sup>2</sup>"),
        (rb"{\deleted 500} 480", "~~500~~ 480"),
        (rb"C:\\v\\super", r"C:\v\super"),
        (rb"Rent\chatn{\*\annotation Ask Ann}", "Rent[^1]\n\n[^1]: Ask Ann"),
        (
            rb'{\field{\*\fldinst HYPERLINK "https://example.com/a"}{\fldrslt Lease}}',
            "[Lease](https://example.com/a)",
        ),
    ],
)
def test_rtf_gives_what_a_reader_sees(body, text):
    assert texts(rb"{\rtf1\ansi " + body + b"}") == [text]


def test_odt_gives_what_a_reader_sees():
    styles = (
        text_style("hidden", 'text:display="none"')
        + text_style("raised", 'style:text-position="super 58%"')
        + text_style("struck", 'style:text-line-through-style="solid"')
    )
    body = (
        '<text:h text:outline-level="1">Rents</text:h><text:p>'
        '<text:span text:style-name="struck">$500</text:span> '
        '<text:span text:style-name="hidden">000</text:span>$480'
        '<text:span text:style-name="raised">2</text:span>'
        "<office:annotation><text:p>Ask Ann</text:p></office:annotation></text:p>"
    )
    assert texts(open_document("text", body, styles)) == [
        "# Rents\n\n~~$500~~ $480<sup>2</sup>\n\n## Comments\n\n- Ask Ann"
    ]


def test_a_doc_is_read_and_what_it_misreads_is_told():
    result = result_of(SAMPLES / "marked.doc")
    assert "[Lease](https://example.com/a) Rent" in result.passages[0].text
    for flaw in ("superscripts", "hidden text", "tracked deletions", "comments"):
        assert flaw in result.warnings[0]


def test_another_program_s_file_with_word_s_suffix_is_skipped(write):
    write("in/a.doc", b"\xffWPC\0\1\2")
    assert result_of("in").skipped == {"in/a.doc": "unsupported type"}
