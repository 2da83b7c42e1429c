from langchain_core.messages import HumanMessage

from interfaze_core import inputs
from langchain_interfaze import ChatInterfaze
from tests.real.scans import INVOICE, centre_of, scan


def test_a_real_answer_about_a_scan_is_cited_to_its_box(real):
    question = HumanMessage(["What is the total?", inputs.image(scan("invoice.png", INVOICE))])
    answer = ChatInterfaze(citations=True, temperature=0, max_tokens=40).invoke([question])
    [total] = {
        (one["title"], *one["extras"]["boxes"][0])
        for one in answer.content_blocks[-1]["annotations"]
        if "417.50" in one["cited_text"]
    }
    name, left, top, right, bottom = total
    x, y = centre_of("417.50", INVOICE)
    assert (name, left < x < right, top < y < bottom) == ("invoice.png", True, True)
    assert "417.50" in answer.text
    assert not any("417.50" in figure for figure in answer.response_metadata["unverified"])
