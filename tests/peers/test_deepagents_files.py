"""deepagents filters files by the model's class, so the docs give forms that it lets through."""

import base64
import json

import pytest
from deepagents import create_deep_agent
from langchain_core.messages import HumanMessage

from interfaze_core import inputs
from langchain_interfaze import ChatInterfaze
from tests.support.samples import PDF, WAV

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
CSV = b"unit,rent\n4B,950\n"


def reaches_the_service(fake, block, data):
    create_deep_agent(ChatInterfaze()).invoke({"messages": [HumanMessage(["Read this.", block])]})
    return base64.b64encode(data).decode() in json.dumps(fake.requests[-1].messages)


@pytest.mark.parametrize(
    ("data", "mime"), [(CSV, "text/csv"), (WAV, "audio/wav"), (b"PK\x03\x04 lease", DOCX)]
)
def test_a_file_passes_as_a_data_uri(fake, data, mime):
    assert reaches_the_service(fake, {"type": "file", "url": inputs.data_url(data, mime)}, data)


def test_the_profile_lets_pdfs_and_recordings_through(fake):
    assert reaches_the_service(fake, inputs.file(PDF), PDF)
    assert reaches_the_service(fake, inputs.audio(WAV), WAV)


@pytest.mark.xfail(strict=True, reason="deepagents allows it only for ChatOpenAI")
def test_a_file_passes_as_base64(fake):
    assert reaches_the_service(fake, inputs.file(CSV, filename="rents.csv"), CSV)
