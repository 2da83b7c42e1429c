import re
import runpy
import sys
from pathlib import Path

import pytest

from tests.documents.service import by_type
from tests.support.samples import PDF, PNG, WAV

EXAMPLES = Path(__file__).parents[2] / "examples"
FACTS = ("rent is 950", "Deposit paid", "boiler is mended")


def cite_the_facts(request):
    """Stand in for a model that cites whichever numbered sources hold the facts."""
    if request.task:
        return by_type(request)
    sources = re.findall(r"Source (\d+):\n(.*?)(?=Source \d+:|$)", request.text, re.DOTALL)
    return " ".join(f"{fact} [{n}]." for fact in FACTS for n, text in sources if fact in text)


@pytest.mark.parametrize("name", ["langchain_folder.py", "llamaindex_folder.py"])
def test_a_folder_is_indexed_and_the_answer_cites_pages_and_times(
    fake, write, monkeypatch, capsys, caplog, name
):
    fake.script(cite_the_facts)
    files = {"my lease.PDF": PDF, "reçu": PNG, "call 1.wav": WAV, ".hidden.png": PNG, "a.py": b"1"}
    for filename, data in files.items():
        write(f"flat/{filename}", data)
    question = "How much rent and deposit, and when is the boiler mended?"
    monkeypatch.setattr(sys, "argv", [name, "flat", question])

    runpy.run_path(str(EXAMPLES / name), run_name="__main__")

    answer, *citations = capsys.readouterr().out.splitlines()
    cited = dict(citation.split(" ", 1) for citation in citations)
    assert [cited[mark] for mark in re.findall(r"\[\d+\]", answer)] == [
        "flat/my lease.PDF, page 2",
        "flat/reçu, page 1",
        "flat/call 1.wav, 65-72 s",
    ]
    assert "Skipped flat/.hidden.png" in caplog.text
    assert "Skipped flat/a.py" in caplog.text
