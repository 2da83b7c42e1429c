"""The parser behind `with_structured_output`."""

import json
from collections.abc import AsyncIterator, Iterator
from typing import Any

import pydantic
from langchain_core.messages import AIMessage, BaseMessage, BaseMessageChunk
from langchain_core.output_parsers import BaseTransformOutputParser
from langchain_core.outputs import ChatGeneration, Generation
from langchain_core.runnables import AddableDict, ensure_config

from interfaze_core import InterfazeError, OutputSchema, StructuredOutputError

from .._errors import to_model_error
from .._pickling import pickled_as
from .evidence import as_kept, sources_of
from .inbound import INVALID_ARGUMENTS, to_reply


@pickled_as("structured parser")
class StructuredParser(BaseTransformOutputParser[Any]):
    """Streams growing objects that are not validated, and then the last, which is."""

    model_config = pydantic.ConfigDict(arbitrary_types_allowed=True)

    output: OutputSchema
    model_class: Any = None
    tool_name: str | None = None
    """If set, the object is in the arguments of a call of this tool, not in the text."""
    include_raw: bool = False
    include_evidence: bool = False

    def __setstate__(self, state: dict[Any, Any]) -> None:
        state["__dict__"].setdefault("include_evidence", False)  # Version 0.1 had no such field.
        super().__setstate__(state)

    @property
    def OutputType(self) -> Any:
        """The type of the result."""
        return dict if self.include_raw else self.model_class or Any

    def parse(self, text: str) -> Any:
        """Parse an answer's text."""
        return self._result(AIMessage(text))

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> Any:
        """Parse a whole message."""
        first = result[0]
        if isinstance(first, ChatGeneration):
            return self._result(first.message)
        return self.parse(first.text)

    def _transform(self, input: Iterator[str | BaseMessage]) -> Iterator[Any]:
        reader = _StreamReader(self)
        for chunk in input:
            yield from reader.feed(chunk)
        yield from reader.flush()

    async def _atransform(self, input: AsyncIterator[str | BaseMessage]) -> AsyncIterator[Any]:
        reader = _StreamReader(self)
        async for chunk in input:
            for item in reader.feed(chunk):
                yield item
        for item in reader.flush():
            yield item

    def _result(self, message: BaseMessage) -> Any:
        if not self.include_raw:
            return self._object(message)
        raw = as_kept(message)
        result: dict[str, Any] = {"raw": raw, "parsed": None, "parsing_error": None}
        try:
            result["parsed"] = self._object(raw)
        except InterfazeError as error:
            result["parsing_error"] = error
        if self.include_evidence:
            result["evidence"] = self._evidence(result["parsed"], message)
        return result

    def _evidence(self, parsed: Any, message: BaseMessage) -> dict[str, Any]:
        if parsed is None:
            return {}
        from interfaze_core.results import ground

        schema = self.output.response_format["json_schema"]["schema"]
        if isinstance(parsed, str | int | float):
            parsed = {"result": parsed}  # A bare value has no path of its own.
        elif self.output.is_wrapped:
            schema = {**schema["properties"]["result"], "$defs": schema.get("$defs", {})}
        if hasattr(parsed, "parse_obj") and not isinstance(parsed, pydantic.BaseModel):
            parsed = parsed.dict()  # A pydantic.v1 model.
        return ground(parsed, sources_of(message), schema=schema)

    def _object(self, message: BaseMessage) -> Any:
        assert isinstance(message, AIMessage)
        calls = [*message.tool_calls, *message.invalid_tool_calls]
        if calls and self.tool_name is None:
            return None  # The model wants one of the caller's tools run first.
        arguments = _arguments_of(calls, self.tool_name)
        text = str(message.text) if arguments is None else arguments
        reply = to_reply(message, text)
        try:
            parsed = self.output.parse(reply)
            if self.tool_name and arguments is None:
                raise StructuredOutputError(
                    f"The model did not call {self.tool_name}.", reply=reply
                )
        except InterfazeError as error:
            if isinstance(error, StructuredOutputError) and _is_selecting_tools():
                return _as_malformed_selection(text)
            raise to_model_error(error, message) from error.__cause__
        return parsed


class _StreamReader:
    def __init__(self, parser: StructuredParser) -> None:
        self._parser = parser
        self._previews = parser.output.previews()
        self._chunks: list[Any] = []
        # LangChain adds up a step's lists and strings, so partial ones would end in the result.
        is_addable = parser.output.is_wrapped and parser.model_class is None
        self._shows_partials = not (parser.tool_name or is_addable)

    def feed(self, chunk: str | BaseMessage) -> Iterator[Any]:
        message = AIMessage(chunk) if isinstance(chunk, str) else chunk
        self._chunks.append(message)
        if self._parser.include_raw:
            yield AddableDict(raw=as_kept(message))
        elif isinstance(message, BaseMessageChunk) and message.text and self._shows_partials:
            preview = self._previews.feed(message.text)
            if preview is not None:
                yield preview

    def flush(self) -> Iterator[Any]:
        first, *rest = self._chunks
        message = first + rest if rest else first
        result = self._parser.parse_result([ChatGeneration(message=message)])
        if self._parser.include_raw:
            yield AddableDict({key: value for key, value in result.items() if key != "raw"})
        else:
            yield result


def _arguments_of(calls: list[Any], tool_name: str | None) -> str | None:
    """Return the arguments of a tool's first call as the model wrote them, valid JSON or not."""
    arguments = next((call["args"] for call in calls if call["name"] == tool_name), None)
    if arguments is None:
        return None
    if isinstance(arguments, str):
        return arguments.removeprefix(INVALID_ARGUMENTS)
    return json.dumps(arguments)


def _is_selecting_tools() -> bool:
    """`LLMToolSelectorMiddleware` retries and falls back on a bad value, but not on an error."""
    return ensure_config()["metadata"].get("lc_source") == "tool_selection"


def _as_malformed_selection(text: str) -> Any:
    """Return the answer's value, or its text if the selector would take that value for good."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return text if isinstance(value, dict) and isinstance(value.get("tools"), list) else value
