import json
import runpy
from pathlib import Path

from fastapi.testclient import TestClient

from interfaze_core.testing import FakeError, FakeReply
from tests.documents.reading import PdfReading, pdf_with

EXAMPLE = Path(__file__).parents[2] / "examples/fastapi_chat.py"


def service(request):
    if request.guard:
        unsafe = ["S1"] * ("hurt" in request.text)
        return FakeError(401) if "fail" in request.text else FakeReply("Ok", unsafe=unsafe)
    return "It is 950." if "The rent is 950" in str(request.messages) else "I do not know."


def test_a_chat_keeps_its_upload_over_a_restart(fake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fake.script(reading := PdfReading(otherwise=service))
    lease = ("lease.pdf", pdf_with(["The rent is 950"], noise=2_000_000), "application/pdf")

    def say(text, **files):
        with TestClient(runpy.run_path(str(EXAMPLE))["app"]) as client:
            lines = client.post("/threads/1", data={"text": text}, files=files).text.splitlines()
        return "".join(json.loads(line[5:]) for line in lines if line.startswith("data:"))

    assert say("Rent?", files=lease) == "It is 950."
    assert "Violent crime" in say("I will hurt them")
    assert say("And the rent?") == "It is 950."
    assert say("fail") == "AuthenticationError"
    assert len(reading.sent) == 1
    assert sum(file.stat().st_size for file in tmp_path.glob("threads.db*")) < 1_000_000
