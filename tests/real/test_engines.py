"""The engines answer as the service does, and say what they cannot do."""

from pathlib import Path

import openai
import pytest

import interfaze_core as core
from engines.errors import UnreadableError
from engines.ocr import Ocr
from interfaze_core.documents import Loader
from langchain_interfaze import ChatInterfaze
from tests.real.scans import scan


def test_ocr_reads_the_pages_that_are_asked_for_at_144_dpi(tmp_path):
    pdf = scan(tmp_path / "scan.pdf", ["First page"], ["Second page"], [])
    result = Ocr().read(pdf.read_bytes(), range(2, 9))
    second, blank = result["sections"]
    # The pages are 6 inches by 4.
    assert (second["page"], second["width"], second["height"]) == (2, 864, 576)
    assert (result["total_pages"], result["height"]) == (3, 2 * 576)
    assert [word["text"] for word in second["lines"][0]["words"]] == ["Second", "page"]
    assert blank["lines"] == []


@pytest.mark.parametrize("data", [b"%PDF-1.7 and no more", b"no picture"])
def test_ocr_refuses_what_it_cannot_open(data):
    with pytest.raises(UnreadableError):
        Ocr().read(data)


def test_a_schema_is_a_grammar_and_adds_nothing_to_the_prompt(real):
    schema = {"type": "object", "properties": {"zebra": {"const": 7}}, "required": ["zebra"]}
    request = {"model": "any", "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 20}
    with openai.OpenAI(base_url=real.base_url, api_key="none") as client:
        free = client.chat.completions.create(**request)
        bound = client.chat.completions.create(
            **request, response_format=core.response_format(schema)
        )
    assert "".join(bound.choices[0].message.content.split()) == '{"zebra":7}'
    assert bound.usage.prompt_tokens == free.usage.prompt_tokens


@pytest.mark.parametrize(
    ("options", "said"), [({"task": "translate"}, "task translate"), ({"guard": ["S1"]}, "guard")]
)
def test_what_the_engines_lack_is_refused_and_never_canned(real, options, said):
    with pytest.raises(core.BadRequestError, match=said):
        ChatInterfaze(**options).invoke("Hello")


def test_a_url_is_refused_and_not_fetched(real):
    with pytest.raises(core.SourceError, match="fetch no URL"):
        list(Loader().passages(f"{real.base_url}/scan.pdf"))
    assert [request.method for request in real.requests] == ["POST"]


def test_a_damaged_recording_is_a_failed_task(real):
    Path("call.wav").write_bytes(b"RIFF\0\0\0\0WAVEfmt and no more")
    with pytest.raises(core.SourceError, match="cannot be decoded"):
        list(Loader().passages("call.wav"))
