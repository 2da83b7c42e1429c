"""The results that version 0.3 stored still open. Never change a stored file."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from interfaze_core import SourceError
from interfaze_core.documents import Extraction
from tests.project.stored import Tenancy
from tests.project.used import LEASE

STORED = Path(__file__).parent / "stored_v3" / "results"


def checkpoint():
    return JsonPlusSerializer().loads_typed(
        ("msgpack", (STORED / "checkpoint.msgpack").read_bytes())
    )


OPENERS = {
    "checkpoint": lambda: checkpoint()["extraction"],
    "JSON": lambda: Extraction.from_dict(
        json.loads((STORED / "Extraction.json").read_text()), Tenancy
    ),
    "pickle": lambda: pickle.loads((STORED / "Extraction.pickle").read_bytes()),
}


@pytest.mark.parametrize("opened", OPENERS.values(), ids=OPENERS)
def test_an_extraction_can_be_shown_and_corrected(opened):
    extraction = opened()
    assert extraction.data == Tenancy(tenant="Ada King", rent=950, deposit=1900)
    assert extraction.corrections == [{"path": "tenant", "old": "Ada Byron", "new": "Ada King"}]
    assert (extraction.evidence["rent"].match.page, extraction.usage.requests) == (2, 2)
    assert extraction.to_html(LEASE).count("<img") == 2
    assert extraction.needs_review
    assert not extraction.correct({"deposit": 1900}).needs_review


def test_errors_and_load_results_are_themselves():
    state = checkpoint()
    loaded, not_loaded = state["loaded"]
    assert (loaded.passages[1].text, loaded.pages[1].number) == ("Rent: 950", 2)
    for failed in (state["failed"], not_loaded):
        assert (type(failed.error), failed.error.source) == (SourceError, "gone.pdf")


def test_a_checkpoint_gives_the_class_to_a_process_that_made_no_extractor():
    program = (
        "from tests.project.test_stored_v3_results import checkpoint\n"
        "print(repr(checkpoint()['extraction'].correct({'rent': 1}).data))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=STORED.parents[3], capture_output=True, text=True
    )
    assert done.stdout.startswith("Tenancy(tenant='Ada King', rent=1,"), done.stderr
