"""Gathers the sources in messages and in an agent's state, of whichever framework."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from ..._url_secrets import public_url
from .._collect import attribute, get_results, role_of
from .._ocr import OcrResult
from .._page_models import Unplaced
from .._texts import Transcript
from .._view import View
from .frames import Frame, frames_in, pages_in
from .naming import AttachedFile, files_in, name_of_scan, name_of_speech

# The LangChain adapter writes these keys of the state. The first is in a message's metadata too.
_BOXES_KEY = "interfaze_boxes"
_ATTACHMENTS_KEY = "interfaze_attachments"
_SOURCES_KEY = "interfaze_sources"

_INPUT_ROLES = ("human", "user", "tool")


class Conversation:
    """What some messages give a model to read."""

    def __init__(self) -> None:
        self._files: list[AttachedFile] = []
        """Those that went to the service as they are."""
        self._frames: dict[str, Frame] = {}
        """Those that were read first, and went as text."""
        self._boxes: dict[str, str] = {}
        self._url_by_call: dict[str, str] = {}
        self._url_by_result: dict[int, str] = {}

    def add_state(self, state: Mapping[str, Any]) -> None:
        """Take the texts that the attachment middleware keeps beside the messages."""
        self._boxes |= state.get(_BOXES_KEY) or {}
        for kept in (state.get(_ATTACHMENTS_KEY) or {}).values():
            self.add_text(zlib.decompress(kept).decode())
        for shown in state.get(_SOURCES_KEY) or ():
            self.add_text(shown["text"], shown["boxes"])

    def add_message(self, message: Any) -> None:
        """Take a message's attachments and tool calls. Anything that is no message is ignored."""
        for call in _as_list(attribute(message, "tool_calls")):
            url = attribute(attribute(call, "args"), "url")
            if isinstance(url, str):
                self._url_by_call[attribute(call, "id")] = public_url(url)
        if role_of(message) not in _INPUT_ROLES:
            return
        self._boxes |= attribute(attribute(message, "response_metadata"), _BOXES_KEY) or {}
        for block in _as_list(attribute(message, "blocks") or attribute(message, "content")):
            self._add_block(block)
        if url := self._url_by_call.get(attribute(message, "tool_call_id")):
            for entry in get_results(message).raw:
                self._url_by_result[id(entry.get("result"))] = url

    def _add_block(self, block: Any) -> None:
        text = block if isinstance(block, str) else attribute(block, "text")
        if isinstance(text, str) and self.add_text(text):
            return
        self._files += files_in(block, text)

    def add_text(self, text: str, boxes: str = "") -> bool:
        """Take the attachments in a text, and say whether it has any."""
        frames = list(frames_in(text))
        for frame in frames:
            # The whole text of a file wins over a copy that was cut.
            if frame.id not in self._frames or not frame.is_cut:
                self._frames[frame.id] = frame
            if own := getattr(text, "boxes", boxes):
                self._boxes[frame.id] = own
        return bool(frames)

    def url_of(self, result: View) -> str | None:
        """Return the URL that a tool was called with, if the result came from such a call."""
        return self._url_by_result.get(id(result.raw))

    def file_name_of(self, result: OcrResult | Transcript) -> str | None:
        """Return the name of the attached file that a result was read from, if that can be told."""
        if isinstance(result, OcrResult):
            return name_of_scan(result, self._files)
        return name_of_speech(self._files)

    def pages(self) -> Iterator[Unplaced]:
        """Yield the pages of the files that were read, each file once."""
        for key, frame in self._frames.items():
            yield from pages_in(frame, self._boxes.get(key, ""))


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value] if value else []
