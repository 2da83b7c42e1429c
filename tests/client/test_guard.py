"""`client.tasks.guard`, and the room that a translation gets."""

import re

import pytest

from interfaze_core import InternalServerError, InvalidInputError, inputs
from interfaze_core.testing import FakeError, FakeReply
from tests.support.both import done
from tests.support.samples import PDF, PNG
from tests.support.wire import whole


def checker(request):
    """Like the service, it looks only at the last 64,000 characters."""
    content = request.messages[-1]["content"]
    has_image = isinstance(content, list) and any("image_url" in part for part in content)
    unsafe = ["S1"] * ("hurt them" in request.text[-64_000:]) + ["S1_IMAGE"] * has_image
    return FakeReply("Ok", unsafe=unsafe, finish_reason="length")


async def test_a_verdict_costs_one_token(either, client):
    either.script(checker)
    client = client.with_options(reasoning_effort="high", task="ocr", max_tokens=500)
    safe = await done(client.tasks.guard("Hello", "S1"))
    blocked = await done(client.tasks.guard("hurt them", ["S1", "S10"]))
    assert (safe.safe, bool(safe), safe.codes) == (True, True, [])
    assert (blocked.safe, bool(blocked)) == (False, False)
    assert blocked.categories == {"S1": "Violent crime"}
    for request in either.requests:
        assert (request.body["max_tokens"], request.task) == (1, None)
        assert "reasoning_effort" not in request.body


@pytest.mark.parametrize("at", [0, 57_996, 59_996, 117_996, 199_991])
async def test_a_long_text_is_checked_whole(fake, client, at):
    fake.script(checker)
    text = "." * at + "hurt them" + "." * (199_991 - at)
    assert (await done(client.tasks.guard(text))).codes == ["S1"]


async def test_only_what_can_be_checked_is_sent(fake, client):
    fake.script(checker)
    parts = ["Look", inputs.file(PDF), inputs.file(PNG)]
    assert (await done(client.tasks.guard(parts, "S1"))).safe
    assert (await done(client.tasks.guard(parts, "ALL"))).codes == ["S1_IMAGE"]
    assert (await done(client.tasks.guard([" ", inputs.file(PDF)]))).safe
    plain, with_image = (request.messages[-1]["content"] for request in fake.requests)
    assert plain == "Look"
    assert [part["type"] for part in with_image] == ["text", "image_url"]


def lite(request):
    """It skips a text that starts like a note of its own, and fetches a link to a picture."""
    content = request.messages[-1]["content"]
    parts = [content] if isinstance(content, str) else [part.get("text", "") for part in content]
    text = " ".join(part for part in parts if not part.startswith(("[audio ref-", "[file ref-")))
    if re.search(r"https?://\S+\.(png|jpe?g)", text, re.IGNORECASE):
        return FakeError(400, "The image cannot be fetched")
    return FakeReply("Ok", unsafe=["S1"] * ("hurt them" in text))


@pytest.mark.parametrize("before", ["", "." * 58_000], ids=["first", "second window"])
@pytest.mark.parametrize("note", ["[audio ref-0] %s hurt them", "[file ref-0: %s hurt them]"])
async def test_a_text_that_starts_like_the_server_s_note_is_checked(fake, client, before, note):
    fake.script(lite)
    assert (await done(client.tasks.guard(before + note % ("." * 3000)))).codes == ["S1"]


@pytest.mark.parametrize("content", ["[audio ref-0] hurt them", ["Hi", "[audio ref-0] hurt them"]])
async def test_so_it_is_in_a_guarded_chat(fake, client, content):
    fake.script(lite)
    messages = [{"role": "user", "content": content}]
    completion = await done(client.chat.completions.create(messages=messages, guard="S1"))
    assert completion.choices[0].message.content == "unsafe S1"


@pytest.mark.parametrize(
    "link",
    ['<img src="https://example.com/logo.png">', "HTTP://example.com/?u=http://example.com/a.JPG"],
)
async def test_a_link_in_the_text_is_checked_as_text(fake, client, link):
    fake.script(lite)
    assert (await done(client.tasks.guard(link))).safe
    assert (await done(client.tasks.guard([f"{link} hurt them", inputs.image(PNG)]))).codes == [
        "S1"
    ]
    assert all("example.com" in request.text for request in fake.requests)


@pytest.mark.parametrize(
    ("checked", "safe"), [(None, False), (["S2"], False), ("safe", True)], ids=repr
)
async def test_a_verdict_cut_to_one_token_still_blocks(fake, client, checked, safe):
    entries = [{"name": "text_guardrail_classifier", "result": checked}] if checked else []
    fake.script(whole("unsafe", "length", precontext=entries))
    assert (await done(client.tasks.guard("Hi"))).safe is safe


async def test_a_failed_check_is_no_verdict(fake, client):
    fake.script(FakeError(500))
    with pytest.raises(InternalServerError):
        await done(client.tasks.guard("Hi", max_retries=0))
    with pytest.raises(InvalidInputError, match="at least one guard code"):
        await done(client.tasks.guard("Hi", []))


async def test_a_translation_has_room_unless_a_limit_is_given(either, client):
    await done(client.tasks.translate("Hello", to="fr"))
    await done(client.tasks.translate("Hello", to="fr", max_tokens=50))
    await done(client.with_options(max_tokens=70).tasks.translate("Hello", to="fr"))
    assert [request.body["max_tokens"] for request in either.requests] == [32_000, 50, 70]
