"""`InterfazeAttachmentMiddleware`.

Files are read in the earliest hook, and long texts are cut in the latest. So middleware that acts
in between, such as PII's, sees all of the text, whatever the order of the list.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Unpack, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    ToolCallRequest,
    TracePolicy,
    omit_payload,
)
from langchain_core.messages import AnyMessage, ToolMessage
from langgraph.config import get_stream_writer
from langgraph.runtime import Runtime
from langgraph.types import Command

from interfaze_core import InterfazeError, InvalidInputError
from interfaze_core.documents import AttachmentOptions, AttachmentReader

from .._chat.citations import without_citations
from .._documents.attachments import BOXES, aread_with, read_with
from ._gates import Blocked, gates_in
from ._judge import Update
from ._lookup import DESCRIPTION, listing, lookup_tool
from ._sources import SOURCES, boxes_in, cited, for_the_result, without_boxes
from ._texts import (
    KEY,
    TOOL,
    AttachmentState,
    AttachmentText,
    kept_texts,
    merged,
    texts_in,
    unkept,
    with_starts,
)
from ._updates import last_answer, messages_in, replacements, with_messages

ToolOutput = ToolMessage | Command[Any]

_WITH_FILES = ("human", "tool")


class InterfazeAttachmentMiddleware(AgentMiddleware[AttachmentState, Any]):
    """Reads each document and recording once, and puts its text in the state in its place.

    It works in front of any model. A file that cannot be read becomes a note for the model. An
    outage raises its error and leaves the file in the state, for the next run to read.
    While it reads, `stream_mode="custom"` gives each file's `pages_done`.

    ```python
    agent = create_agent(model, middleware=[InterfazeAttachmentMiddleware()])
    ```

    Args:
        max_chars: Of a longer text, the model gets this much, and a tool for the rest.
        citations: Annotate each answer with the sources that say it, as `add_citations` does. It
            keeps the boxes, unless `include_boxes=False`.
        **options: A loader's options. `images=True` and `videos=True` read those too. Otherwise
            they are read only for a model whose profile says that it cannot take them.
    """

    __module__ = "langchain_interfaze.middleware"  # The path that pickles name.

    state_schema = AttachmentState
    trace_policy = TracePolicy(process_inputs=omit_payload)

    citations = False  # For those that were pickled without it.

    def __init__(
        self,
        *,
        max_chars: int = 20_000,
        citations: bool = False,
        **options: Unpack[AttachmentOptions],
    ) -> None:
        if not isinstance(max_chars, int) or max_chars < 1:
            raise InvalidInputError(f"max_chars must be 1 or more, not {max_chars!r}.")
        self.max_chars = max_chars
        self.tools = [lookup_tool(max_chars)]
        self.citations = citations
        if citations:
            options.setdefault("include_boxes", True)
        self._reader = AttachmentReader(**cast(Any, options))

    def __getstate__(self) -> dict[str, Any]:
        # The tool is a closure, which cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "tools"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.tools = [lookup_tool(self.max_chars)]

    def before_agent(self, state: AttachmentState, runtime: Runtime[Any]) -> Update | None:
        """Read the files in the input."""
        return _update(state, _read(self._reader, state["messages"])) or None

    async def abefore_agent(self, state: AttachmentState, runtime: Runtime[Any]) -> Update | None:
        """Read the files in the input."""
        messages = await _aread(self._reader, state["messages"])
        return await asyncio.to_thread(_update, state, messages) or None

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolOutput]
    ) -> ToolOutput:
        """Read a tool's files before they are stored."""
        output = handler(request)
        # To raise here would lose the result, and run the tool again. The model's turn tries anew.
        with suppress(InterfazeError):
            output = with_messages(output, iter(_read(self._reader, messages_in(output))))
        return output

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolOutput]]
    ) -> ToolOutput:
        """Read a tool's files before they are stored."""
        output = await handler(request)
        with suppress(InterfazeError):
            output = with_messages(output, iter(await _aread(self._reader, messages_in(output))))
        return output

    def before_model(self, state: AttachmentState, runtime: Runtime[Any]) -> Update | None:
        """Read the files that came in any other way."""
        old, new = _split_at_last_answer(state["messages"])
        return _update(state, old + _read(self._reader, new)) or None

    async def abefore_model(self, state: AttachmentState, runtime: Runtime[Any]) -> Update | None:
        """Read the files that came in any other way."""
        old, new = _split_at_last_answer(state["messages"])
        messages = old + await _aread(self._reader, new)
        return await asyncio.to_thread(_update, state, messages) or None

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        """Read what this model cannot take, and cut long texts."""
        reader = self._reader_for(request)
        whole = _read(reader, request.messages) if reader else request.messages
        request, update = self._prepare(request, whole)
        for gate in gates_in(request) if reader else ():
            if refusal := gate.refusal(request):
                return ExtendedModelResponse(refusal)
        response = handler(request)
        if self.citations:
            response = cited(response, request)
        return _with_update(response, update)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        """Read what this model cannot take, and cut long texts."""
        reader = self._reader_for(request)
        whole = await _aread(reader, request.messages) if reader else request.messages
        request, update = await asyncio.to_thread(self._prepare, request, whole)
        for gate in gates_in(request) if reader else ():
            if refusal := await gate.arefusal(request):
                return ExtendedModelResponse(refusal)
        response = await handler(request)
        if self.citations:
            response = await asyncio.to_thread(cited, response, request)
        return _with_update(response, update)

    def _reader_for(self, request: ModelRequest[Any]) -> AttachmentReader | None:
        """Return a reader for the media that this model cannot take, if there are any."""
        profile = getattr(request.model, "profile", None) or {}
        lacking = {}
        if profile.get("image_inputs") is False:
            lacking["images"] = True
        if profile.get("video_inputs") is False:
            lacking["videos"] = True
        return self._reader.model_copy(update=lacking) if lacking else None

    def _prepare(
        self, request: ModelRequest[Any], whole: list[AnyMessage]
    ) -> tuple[ModelRequest[Any], Update]:
        """Return the request with its long texts cut, and the update that keeps them whole.

        `whole` is the request's messages, with their files read.
        """
        stored = _stored_as_read(request, whole)
        new_texts = unkept([*whole, *stored], request.state)
        new_boxes = boxes_in([*whole, *stored])
        # A guard that checks this request finds the rest of each cut text in its state.
        state: Any = dict(request.state)
        state[KEY] = merged(state.get(KEY, {}), new_texts)
        state[BOXES] = state.get(BOXES, {}) | new_boxes

        messages = [without_citations(with_starts(message, self.max_chars)) for message in whole]
        visible = {text.id for text in texts_in(messages) if not text.is_cut}
        kept = kept_texts(state)
        tools = self._tools_for(request, [*kept, *texts_in(whole)], visible)
        update = {
            "messages": self._messages_to_store(request.state["messages"], stored),
            KEY: new_texts,
            BOXES: new_boxes,
            SOURCES: for_the_result(kept, visible, state),
        }
        return request.override(messages=messages, tools=tools, state=state), _as_update(update)

    def _messages_to_store(
        self, before: list[AnyMessage], after: list[AnyMessage]
    ) -> list[AnyMessage]:
        """Return the messages that differ from the state's, once their texts are cut."""
        changed = []
        for old, whole in zip(before, after, strict=True):
            new = with_starts(without_boxes(whole), self.max_chars)
            if new is not old and new.id:
                changed.append(new)
        return changed

    def _tools_for(
        self, request: ModelRequest[Any], texts: list[AttachmentText], visible: set[str]
    ) -> list[Any]:
        """Offer the look-up tool only for what the model cannot see, and have it name that."""
        tools = [tool for tool in request.tools if getattr(tool, "name", None) != TOOL]
        hidden = {text.id: text for text in texts if text.id not in visible}
        if hidden:
            description = f"{DESCRIPTION} The files: {listing(hidden.values())}."
            tools.append(self.tools[0].model_copy(update={"description": description}))
        return tools


def _stored_as_read(request: ModelRequest[Any], whole: list[AnyMessage]) -> list[AnyMessage]:
    """Return the state's messages, with the files read in those that the request has unchanged.

    Other middleware may have changed or left out a message for this request alone.
    """
    read = {id(old): new for old, new in zip(request.messages, whole, strict=True)}
    return [read.get(id(message), message) for message in request.state["messages"]]


def _with_update(response: ModelResponse[Any], update: Update) -> ExtendedModelResponse[Any]:
    if isinstance(response, Blocked) or not update:  # It would bring back what a guard removed.
        return ExtendedModelResponse(response)
    return ExtendedModelResponse(response, Command(update=update))


def _split_at_last_answer(messages: list[AnyMessage]) -> tuple[list[AnyMessage], list[AnyMessage]]:
    at = last_answer(messages) + 1
    return messages[:at], messages[at:]


def _read(reader: AttachmentReader, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    return [read_with(reader, m, _report) if m.type in _WITH_FILES else m for m in messages]


async def _aread(reader: AttachmentReader, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    return [await aread_with(reader, m, _report) if m.type in _WITH_FILES else m for m in messages]


def _report(progress: dict[str, Any]) -> None:
    with suppress(RuntimeError):  # A hook was called outside a graph.
        get_stream_writer()({"type": "interfaze_attachment", **progress})


def _update(state: AttachmentState, messages: list[AnyMessage]) -> Update:
    changed = replacements(state["messages"], list(map(without_boxes, messages)))
    return _as_update(
        {"messages": changed, KEY: unkept(messages, state), BOXES: boxes_in(messages)}
    )


def _as_update(changes: Update) -> Update:
    return {key: value for key, value in changes.items() if value}
