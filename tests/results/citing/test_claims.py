"""`cite` cuts an answer into claims, which are plain data."""

import json
import pickle
from dataclasses import asdict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from interfaze_core import InvalidInputError
from interfaze_core.results import Claim, OcrResult, cite
from tests.documents.layout.scans import scan, typed


def texts(answer):
    claims = cite(answer, [])
    assert all(answer[claim.start : claim.end] == claim.text for claim in claims)
    return [claim.text for claim in claims]


@pytest.mark.parametrize(
    "sentences",
    [
        ["The rent is 950.", "It is due on Monday!", "Is it paid?"],
        ["Dr. J. K. Lee of Acme Inc. signed No. 5 on Jan. 3, e.g. at 9 a.m. sharp.", "So did I."],
        ["She lives in the U.S.", "The flat is let."],
        ['He said "it is 4.5%."', "**That is all.**", "Really."],
        ["The rent is due. [1]", "The deposit is held.[2][3]", "Done."],
        ["Die Miete ist am 3. Mai fällig.", "Sie beträgt 950 Euro."],
        ["किराया 950 है।", "जमा 1900 है।"],
    ],
)
def test_a_claim_for_each_sentence(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_sentences_need_no_spaces():
    assert texts("家賃は950円です。敷金は二か月分です。") == [
        "家賃は950円です。",
        "敷金は二か月分です。",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_claim_for_each_item_and_row(newline):
    answer = """## Costs

They are:
1. Rent of 950
2. A deposit. It is held.
   - Keys
• Bins

| Item | Cost |
| --- | --- |
| Gas | 40 |

---
### Up 12% in all"""
    assert texts(answer.replace("\n", newline)) == [
        "They are:",
        "Rent of 950",
        "A deposit.",
        "It is held.",
        "Keys",
        "Bins",
        "| Gas | 40 |",
        "Up 12% in all",
    ]


@pytest.mark.parametrize(
    "code",
    [
        "```python\nx = 12\n\ny = 3.\n```",
        "~~~\n12\n~~~",
        "      ```\n      x = 12\n      ```",
        "    x = 12",
    ],
)
def test_code_blocks_are_left_alone(code):
    assert texts(f"Run this.\n\n{code}\n\nThen stop.") == ["Run this.", "Then stop."]


def test_a_code_block_that_is_cut_off_runs_to_the_end():
    assert texts("Run this.\n```\nx = 12") == ["Run this."]


def test_an_endless_sentence_is_cut():
    pieces = texts("and a1 " * 500)
    assert (len(pieces), " ".join(pieces)) == (3, ("and a1 " * 500).strip())


def test_an_answer_must_be_text():
    with pytest.raises(InvalidInputError, match="must be text, not a dict"):
        cite({"rent": 950}, [])


_PIECES = [
    "12",
    "1,950.00",
    " ",
    "\n",
    "|",
    "- ",
    ".",
    "May",
    "`",
    "*",
    "(",
    ")",
    "%",
    "円",
    "ß",
    "½",
    "٣",
    "-",
    "A",
    "$",
    "#",
    ":",
]
_TEXTS = st.lists(st.sampled_from(_PIECES) | st.text(max_size=2), max_size=25).map("".join)


@given(_TEXTS, _TEXTS)
def test_any_text_gives_spans_in_order_and_figures_as_written(answer, source):
    end = 0
    for claim in cite(answer, [source, answer[::2]]):
        assert end <= claim.start < claim.end
        assert answer[claim.start : claim.end] == claim.text
        assert all(figure and figure in claim.text for figure in claim.unverified)
        end = claim.end


def test_a_claim_survives_json_pickle_and_pydantic():
    [claim] = cite("The rent is 950, not 990.", OcrResult(scan(typed("The rent is 950."))))
    assert claim.matches[0].boxes
    assert b"_citing" not in pickle.dumps(claim)
    assert pickle.loads(pickle.dumps(claim)) == claim
    adapter = TypeAdapter(Claim)
    assert adapter.validate_json(adapter.dump_json(claim)) == claim
    assert adapter.validate_json(json.dumps(asdict(claim))) == claim
