import runpy
import sys
from pathlib import Path

import pytest

from tests.documents.service import by_type
from tests.support.samples import PDF, PNG, WAV

EXAMPLES = Path(__file__).parents[3] / "examples"
FACTS = ("rent is 950", "Deposit paid", "boiler is mended")


def state_the_facts(request):
    """Stand in for a model that states whichever of the facts it was given."""
    if request.task:
        return by_type(request)
    return " ".join(f"{fact.capitalize()}." for fact in FACTS if fact in request.text)


@pytest.mark.parametrize("name", ["langchain_folder.py", "llamaindex_folder.py"])
def test_a_folder_is_indexed_and_the_answer_cites_pages_and_times(
    fake, write, monkeypatch, capsys, caplog, name
):
    fake.script(state_the_facts)
    files = {"my lease.PDF": PDF, "reçu": PNG, "call 1.wav": WAV, ".hidden.png": PNG, "a.py": b"1"}
    for filename, data in files.items():
        write(f"flat/{filename}", data)
    question = "How much rent and deposit, and when is the boiler mended?"
    monkeypatch.setattr(sys, "argv", [name, "flat", question])

    runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    _, *citations = capsys.readouterr().out.splitlines()
    assert [citation.partition(": ")[0] for citation in citations] == [
        "flat/my lease.PDF, page 2",
        "flat/reçu, page 1",
        "flat/call 1.wav, 65-72 s",
    ]
    assert "Skipped flat/.hidden.png" in caplog.text
    assert "Skipped flat/a.py" in caplog.text
