"""The stand-in, seen through the plain openai SDK, so that our client has no part in it."""

import datetime
import json
import os
import subprocess
import sys
from typing import Literal

import jsonschema
import openai
import pytest
from pydantic import BaseModel, Field

from interfaze_core.testing import FakeError, FakeInterfaze, FakeReply, FakeToolCall
from tests.support.samples import image_part
from tests.support.wire import HI, OCR, function

SHOW = {"x-show-additional-info": "true"}


def create(fake, messages=HI, api_key="key", **options):
    with openai.OpenAI(base_url=fake.base_url, api_key=api_key, max_retries=0) as client:
        result = client.chat.completions.create(model="interfaze-1", messages=messages, **options)
        return [chunk.to_dict() for chunk in result] if options.get("stream") else result.to_dict()


def content(completion):
    return completion["choices"][0]["message"]["content"]


def deltas(chunks):
    return [choice["delta"].get("content") for chunk in chunks for choice in chunk["choices"]]


def system(*texts):
    return [*({"role": "system", "content": text} for text in texts), *HI]


def test_values_answer_in_order_then_replies_are_canned(fake):
    fake.script("one", FakeError(503, "Busy"))
    assert content(create(fake)) == "one"
    with pytest.raises(openai.InternalServerError, match="Busy"):
        create(fake)
    assert "canned" in content(create(fake))
    assert [request.text for request in fake.requests] == ["Hi"] * 3


def test_a_function_answers_from_then_on(fake):
    fake.script("one", lambda request: request.text.upper())
    assert [content(create(fake)) for _ in range(3)] == ["one", "HI", "HI"]


def test_a_fault_in_the_script_is_not_lost():
    fake = FakeInterfaze(lambda request: 1 / 0)
    with pytest.raises(ZeroDivisionError), fake, pytest.raises(openai.InternalServerError):
        create(fake)


@pytest.mark.parametrize("mistake", [{"unsafe": "S1"}, {"precontext": OCR}, {"tool_calls": [{}]}])
def test_a_mistake_in_a_reply_is_refused(mistake):
    with pytest.raises(TypeError, match="must be"):
        FakeReply(**mistake)


def test_a_hosted_stream(fake):
    fake.script(lambda _: FakeReply("a b", reasoning="hm", precontext=[OCR]))
    plain = create(fake, stream=True)
    assert deltas(plain) == ["<think>", "hm", "</think>", "a", " b", None]
    assert not any("usage" in c or "role" in c["choices"][0]["delta"] for c in plain)

    full = create(fake, stream=True, extra_headers=SHOW, stream_options={"include_usage": True})
    block = json.dumps([OCR], separators=(",", ":"))
    assert deltas(full)[0] == f"<precontext> {block} </precontext>"
    assert (full[-1]["choices"], "usage" in full[-1]) == ([], True)


def test_a_lite_stream(fake):
    fake.dialect = "lite"
    fake.script(FakeReply(tool_calls=[FakeToolCall("f", {"a": 1})], interfaze_context=HI))
    first, call, last = create(fake, stream=True)
    assert first["choices"][0]["delta"] == {"role": "assistant", "content": ""}
    assert call["choices"][0]["delta"]["tool_calls"][0]["function"]["arguments"] == '{"a":1}'
    assert (last["model"], last["interfaze_context"]) == ("interfaze-lite", HI)
    assert last["usage"]["total_tokens"] > 0


@pytest.mark.parametrize(
    ("options", "refused_by"),
    [
        ({"temperature": 1.5}, "hosted"),
        ({"max_tokens": 32_001}, "hosted lite"),
        ({"presence_penalty": 3}, "lite"),
        ({"messages": []}, "hosted lite"),
        (
            {"messages": [{"role": "user", "content": [{"type": "text", "text": ""}]}]},
            "hosted lite",
        ),
        (
            {"messages": [{"role": "user", "content": [image_part("https://a.test/a.gif")]}]},
            "hosted lite",
        ),
        (
            {"messages": [{"role": "assistant", "content": [{"type": "text", "text": "a"}]}]},
            "hosted",
        ),
        ({"messages": [{"role": "tool", "content": [image_part("https://a.test/a")]}]}, "hosted"),
        ({"messages": [{"role": "user", "content": [image_part("a.png")]}]}, "hosted lite"),
        (
            {"messages": [{"role": "user", "content": [image_part("data:image/png;base64,@")]}]},
            "hosted lite",
        ),
        (
            {"messages": [{"role": "user", "content": [image_part("data:image/gif;base64,AAAA")]}]},
            "hosted lite",
        ),
        (
            {
                "messages": [
                    {"role": "user", "content": [{"type": "file", "file": {"file_id": "a"}}]}
                ]
            },
            "hosted lite",
        ),
        ({"messages": system("<task>orc</task>")}, "hosted lite"),
        ({"messages": system("<task>web_search</task>")}, "lite"),
        ({"messages": system("<task>ocr</task><task>ocr</task>")}, "lite"),
        ({"messages": system("Hi.", "<task>orc</task>")}, "lite"),
        ({"seed": 1, "n": 3, "extra_body": {"unknown": 1}}, ""),
    ],
)
def test_it_refuses_what_the_service_refuses(either, options, refused_by):
    if either.dialect in refused_by:
        with pytest.raises(openai.BadRequestError):
            create(either, **options)
    else:
        assert len(create(either, **options)["choices"]) == 1


def test_stop_is_ignored_and_only_lite_obeys_tool_choice(either):
    assert "reply" in content(create(either, stop="canned"))
    forced = create(either, tools=[function("f")], tool_choice="required")
    assert (forced["choices"][0]["finish_reason"] == "tool_calls") == (either.dialect == "lite")


def test_only_hosted_fences_a_json_object(either):
    text = content(create(either, response_format={"type": "json_object"}))
    assert text.startswith("```json\n" if either.dialect == "hosted" else "{")


def test_a_task_answers_with_its_result(either):
    either.script(FakeReply(precontext=[OCR]))
    completion = create(either, system("<task>ocr</task>"))
    assert json.loads(content(completion)) == OCR
    assert ("precontext" in completion) == (either.dialect == "lite")


def test_a_guard_blocks_only_for_codes_that_were_asked_for(fake):
    fake.script(lambda _: FakeReply("fine", unsafe=["S1_IMAGE", "S2", "S3"]))
    assert content(create(fake, system("<guard>s2, S1_IMAGE</guard>"))) == "unsafe S2 S1_IMAGE"
    assert content(create(fake, system("<guard>ALL, S9</guard>"))) == "fine"
    assert content(create(fake)) == "fine"


def test_a_wrong_key_is_a_401_that_speaks_of_quota(fake):
    fake.api_key = "right"
    with pytest.raises(openai.AuthenticationError) as caught:
        create(fake, api_key="wrong")
    assert caught.value.code == "insufficient_quota"


class Node(BaseModel):
    label: str = Field(min_length=9)
    day: datetime.date
    kind: Literal["a", "b"]
    share: float = Field(gt=0, lt=1)
    age: int = Field(ge=18, multiple_of=5)
    pair: tuple[int, str]
    children: list["Node"]
    parent: "Node | None"


class Tree(BaseModel):
    nodes: list[Node] = Field(min_length=2)


def test_unscripted_data_fits_the_schema(fake):
    schema = Tree.model_json_schema()
    described = {"type": "json_schema", "json_schema": {"name": "tree", "schema": schema}}
    text = content(create(fake, response_format=described))
    jsonschema.validate(json.loads(text), schema)
    assert len(Tree.model_validate_json(text).nodes) == 2


def test_the_command_serves_until_it_is_stopped():
    command = [sys.executable, "-m", "interfaze_core.testing", "--dialect", "lite"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ) as process:
        try:
            url = process.stdout.readline().strip().removeprefix("INTERFAZE_BASE_URL=")
            with openai.OpenAI(base_url=url, api_key="any") as client:
                assert [model.id for model in client.models.list()] == ["interfaze-lite"]
        finally:
            process.terminate()
