"""Presentations: a page for each slide."""

import gzip

import pytest
from pptx import Presentation

from interfaze_core.documents import Loader
from tests.documents.convert.files import (
    SAMPLES,
    by_source,
    deck,
    open_document,
    picture,
    result_of,
    texts,
)
from tests.documents.office import saved, with_part

pytestmark = pytest.mark.usefixtures("fake")


async def test_each_slide_is_a_document(fake, load, write):
    loaded = await load(write("a.pptx", deck()))
    assert [text for text, _ in loaded] == [
        "# Rents\n\nAbove\n\nBelow\n\n## Notes\n\nSpeak slowly",
        "| Flat | Rent |\n| --- | --- |\n| 4B\\|C | 950 |",
        "|  | Paid |\n| --- | --- |\n| 2027-01-01 |  |\n| 2027-02-01 | 2.5 |\n\n"
        "|  | Size |\n| --- | --- |\n| 3 | 40 |",
    ]
    assert loaded[0][1] == {
        "source": "a.pptx",
        "page_label": "1",
        "total_pages": 3,
        "title": "Rents",
    }
    assert [m["page_label"] for _, m in await load("a.pptx", pages="2-")] == ["2", "3"]
    assert fake.requests == []


def test_a_slide_show_loads_and_so_does_a_shape_with_an_equation():
    def wrap(xml):
        start, end = xml.rindex(b"<p:sp>"), xml.rindex(b"</p:sp>") + 7
        formula = (
            b'<m xmlns="urn:a14"><t xmlns="http://schemas.openxmlformats.org/officeDocument/2006/'
            b'math">=2</t></m></a:p>'
        )
        shape = xml[start:end].replace(b"</a:p>", formula)
        opening = b'<AlternateContent xmlns="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        return xml[:start] + opening + b"<Choice>%s</Choice></AlternateContent>" % shape + xml[end:]

    show = with_part(
        with_part(deck(), "ppt/slides/slide1.xml", wrap),
        "[Content_Types].xml",
        lambda xml: xml.replace(b"presentation.main", b"slideshow.main"),
    )
    assert texts(show)[0].startswith("# Rents\n\nAbove=2\n\nBelow")


def slide_with(*runs):
    """Each run is a text, and the attributes of its style."""
    presentation = Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[6])
    paragraph = slide.shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, style in runs:
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(style)
    return presentation, slide, paragraph


def test_a_raised_mark_and_a_struck_price_stay_apart():
    runs = [("$500", {"strike": "sngStrike"}), (" $480", {}), ("2", {"baseline": "30000"})]
    assert texts(saved(slide_with(*runs)[0])) == ["~~$500~~ $480<sup>2</sup>"]


def test_a_list_keeps_its_numbers_and_a_link_its_address():
    presentation, _, paragraph = slide_with(("Sign", {}))
    paragraph.runs[0].hyperlink.address = "https://example.com/lease"
    numbered = b'<a:p><a:pPr><a:buAutoNum type="alphaLcPeriod" startAt="3"/></a:pPr>'

    def change(xml):
        more = numbered + b"<a:r><a:t>Pay</a:t></a:r></a:p></p:txBody>"
        return xml.replace(b"<a:p>", numbered).replace(b"</p:txBody>", more)

    data = with_part(saved(presentation), "ppt/slides/slide1.xml", change)
    assert texts(data) == ["c. [Sign](https://example.com/lease)\nd. Pay"]


def test_a_comment_and_a_picture_s_description_are_kept():
    presentation, slide, _ = slide_with(("Plan", {}))
    slide.shapes.add_picture(picture(), 0, 99).element.nvPicPr.cNvPr.set("descr", "The yard")
    link = b'<Relationship Id="c" Type="http://example.com/comments" Target="../c.xml"/></Rel'
    rels = "ppt/slides/_rels/slide1.xml.rels"
    data = with_part(saved(presentation), rels, lambda xml: xml.replace(b"</Rel", link))
    data = with_part(data, "ppt/c.xml", lambda _: "<cmLst><cm><text>Ask Ann</text></cm></cmLst>")
    assert texts(data) == ["Plan\n\nThe yard\n\n## Comments\n\n- Ask Ann"]


def test_a_hidden_slide_or_shape_is_left_out(write):
    presentation, slide, _ = slide_with(("Shown", {}))
    (box := slide.shapes.add_textbox(0, 0, 9, 9)).text = "Draft"
    box.element.nvSpPr.cNvPr.set("hidden", "1")
    slide.shapes.add_textbox(2 * presentation.slide_width, 0, 9, 9).text = "Parked"
    hidden = presentation.slides.add_slide(presentation.slide_layouts[5])
    hidden.shapes.title.text = "Old"
    hidden.element.set("show", "0")
    result = result_of(write("a.pptx", saved(presentation)))
    assert by_source(result) == {"a.pptx": "Shown"}
    assert result.skipped == {"a.pptx/slide 2": "hidden"}


def test_an_opendocument_presentation_gives_the_same():
    def frame(role, text):
        box = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
        return f'<draw:frame presentation:class="{role}">{box}</draw:frame>'

    notes = f"<presentation:notes>{frame('notes', 'Slowly')}</presentation:notes>"
    body = (
        f"<draw:page>{frame('title', 'Rents')}{frame('subtitle', '$950')}{notes}</draw:page>"
        f"<draw:page>{frame('subtitle', 'End')}</draw:page>"
    )
    first, second = Loader().passages(open_document("presentation", body))
    assert first.text == "# Rents\n\n$950\n\n## Notes\n\nSlowly"
    assert (second.text, second.metadata["page_label"]) == ("End", "2")


def test_a_ppt_is_one_page_and_its_hidden_slide_is_told():
    result = result_of(gzip.decompress((SAMPLES / "hidden.ppt.gz").read_bytes()))
    [passage] = result.passages
    assert passage.text.endswith("> Slowly\n\n## HIDDEN\n\n## End\n\n- Bye")
    assert "hidden slides were read too" in result.warnings[0]
