import pytest
from langchain_core.messages import HumanMessage
from llama_index.core import ChatPromptTemplate
from llama_index.core.llms import ChatMessage, DocumentBlock, TextBlock
from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel, Field, create_model

from engines import ocr
from interfaze_core import inputs
from interfaze_core.documents import Extractor
from langchain_interfaze import ChatInterfaze
from tests.real.scans import DPI, INVOICE, centre_of, scan

BRIEF = {"temperature": 0, "max_tokens": 100}
ASK = "Give the supplier, the invoice number and the total as JSON."


class Invoice(BaseModel):
    supplier: str
    invoice_number: int
    total: float


EXPECTED = Invoice(supplier="Harbour Bakery", invoice_number=58213, total=417.5)


@pytest.fixture
def invoice(real):
    return scan("invoice.pdf", INVOICE)


def test_the_extractor_fills_a_schema_and_shows_where_each_value_was_drawn(invoice):
    [found] = Extractor(Invoice, **BRIEF).extract(invoice)
    assert (found.data, found.doubts) == (EXPECTED, {})
    left, top, right, bottom = found.evidence["total"].match.box.rect
    scale = DPI / ocr.DPI
    centre = (left + right) / 2 * scale, (top + bottom) / 2 * scale
    assert centre == pytest.approx(centre_of("417.50", INVOICE), abs=15)


def test_langchain_extracts_from_an_attached_scan_with_evidence(invoice):
    model = ChatInterfaze(**BRIEF).with_structured_output(Invoice, include_evidence=True)
    result = model.invoke([HumanMessage([ASK, inputs.file(invoice)])])
    assert result["parsed"] == EXPECTED
    assert [evidence.verified for evidence in result["evidence"].values()] == [True] * 3


def test_llamaindex_extracts_from_an_attached_scan(invoice):
    question = ChatMessage(blocks=[TextBlock(text=ASK), DocumentBlock(path=invoice)])
    assert (
        Interfaze(**BRIEF).structured_predict(Invoice, ChatPromptTemplate([question])) == EXPECTED
    )


def asking_for(description):
    """The field's name says nothing, so only a model that reads its description can fill it."""
    return create_model("Fact", number=(int, Field(description=description)))


NOTE = "Greta is 41 years old and was born in the year 1985."
FACTS = {"Her age": 41, "The year of birth": 1985}


def test_lite_reads_the_descriptions_of_any_structured_request(real):
    model = ChatInterfaze(model="interfaze-1-lite", **BRIEF)
    for description, number in FACTS.items():
        assert model.with_structured_output(asking_for(description)).invoke(NOTE).number == number
