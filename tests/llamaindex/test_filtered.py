"""A filtered answer is a refusal, not a missing tool call."""

import pytest
from llama_index.core.tools import FunctionTool
from llama_index.llms.interfaze import Interfaze

from interfaze_core import GuardError
from interfaze_core.testing import FakeReply


def test_a_required_call_that_is_filtered_is_not_asked_for_again(fake):
    fake.script(lambda _: FakeReply("The us", finish_reason="content_filter"))
    llm, tool = Interfaze(), FunctionTool.from_defaults(lambda: 1, name="pay", description="Pay.")
    with pytest.raises(GuardError, match="content filter"):
        llm.get_tool_calls_from_response(llm.chat_with_tools([tool], "Pay", tool_required=True))
    assert len(fake.requests) == 1
