"""Whatever a server sends, the outcome is a reply or one of our errors."""

import asyncio
import json
import pickle

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from interfaze_core import InterfazeError
from interfaze_core.testing import FakeRaw
from tests.support.callers import CALLERS
from tests.support.wire import DONE, ask, frame, text

PIECES = [
    b"data:",
    b"event: error",
    b"\n",
    b"\r",
    b"\n\n",
    b"{",
    b"}",
    b"[",
    b'"',
    b"\xff",
    b"\xef\xbb\xbf",
]
PIECES += [piece.encode() for piece in (text("a"), frame(finish="stop"), DONE)]

strings = st.text(max_size=4) | st.sampled_from(
    ["\ud83c", "<think>", "{}", '{"a":', "stop", "length"]
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | strings,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(strings, inner, max_size=2),
    max_leaves=4,
)


def shaped(**fields):
    """Objects with some of these fields, each well or badly typed."""
    optional = {name: st.one_of(good, good, good, anything) for name, good in fields.items()}
    return st.fixed_dictionaries({}, optional=optional)


calls = shaped(
    index=st.integers(-1, 2), id=strings, function=shaped(name=strings, arguments=strings)
)
deltas = shaped(
    role=strings,
    content=strings,
    refusal=strings,
    tool_calls=st.lists(calls, max_size=3),
    interfaze_context=anything,
)
choices = shaped(
    index=st.just(0), delta=deltas, message=deltas, finish_reason=strings, logprobs=anything
)
counts = shaped(
    prompt_tokens=st.integers(),
    total_tokens=st.integers(),
    prompt_tokens_details=shaped(cached_tokens=st.integers()),
)
frames = st.builds(
    lambda first, rest: {"choices": [first], **rest},
    choices,
    shaped(
        choices=anything,
        usage=counts,
        reasoning=strings,
        precontext=anything,
        id=strings,
        model=strings,
        vcache=anything,
        created=anything,
    ),
)


def outcome(fake, body, run):
    fake.script(body)
    try:
        return run()
    except InterfazeError as error:
        return pickle.loads(pickle.dumps(error))


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=5), max_size=12))
@example([b"\xef\xbb\xbf" * 2 + b"data: {\n\n"])
def test_any_bytes_give_the_same_outcome_however_they_are_cut(fake, pieces):
    body = b"".join(pieces)

    def run():
        return ask(stream=True, max_retries=0).text

    at_once = outcome(fake, FakeRaw([body]), run)
    bytewise = outcome(fake, FakeRaw([bytes([byte]) for byte in body]), run)
    assert type(at_once) is type(bytewise)
    assert isinstance(at_once, InterfazeError) or at_once == bytewise


@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")
@pytest.mark.filterwarnings("ignore:The token limit was reached")
@pytest.mark.parametrize("name", CALLERS)
@given(st.lists(frames, min_size=1, max_size=4), st.booleans())
def test_ill_typed_frames(fake, name, frames, stream):
    records = [f"data: {json.dumps(each)}\n\n" for each in frames]
    body = FakeRaw([*records, frame(finish="stop")] if stream else json.dumps(frames[0]))
    call = CALLERS[name](False, max_retries=0)
    result = outcome(fake, body, lambda: asyncio.run(call(stream=stream)))
    if not isinstance(result, InterfazeError):
        assert isinstance(result.text, str)
        assert json.dumps(vars(result), ensure_ascii=False).encode()
        assert len({call[0] for call in result.calls}) == len(result.calls)
