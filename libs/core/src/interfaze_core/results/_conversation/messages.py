"""Gathers the sources in messages and in an agent's state, of whichever framework."""

import zlib
from collections.abc import Iterator, Mapping
from typing import Any

from ..._url_secrets import public_url
from .._collect import attribute, get_results
from .._page_models import Unplaced
from .frames import Frame, frames_in, pages_in
from .naming import AttachedFile, files_in

# The LangChain adapter writes these. The first is in a message's `response_metadata` too.
_BOXES, _KEPT, _SHOWN = "interfaze_boxes", "interfaze_attachments", "interfaze_sources"
_NOT_THE_MODEL = ("human", "user", "tool")


class Conversation:
    """What some messages give a model to read."""

    def __init__(self) -> None:
        self.files: list[AttachedFile] = []
        """Those that went to the service as they are."""
        self.addresses: dict[int, str] = {}
        """By the `id` of a tool's result, the URL that the tool was called with."""
        self._frames: dict[str, Frame] = {}
        self._boxes: dict[str, str] = {}
        self._called_with: dict[str, str] = {}

    def add_state(self, state: Mapping[str, Any]) -> None:
        """Take the texts that the attachment middleware keeps beside the messages."""
        self._boxes |= state.get(_BOXES) or {}
        for kept in (state.get(_KEPT) or {}).values():
            self.add_text(zlib.decompress(kept).decode())
        for shown in state.get(_SHOWN) or ():
            self.add_text(shown["text"], shown["boxes"])

    def add_message(self, message: Any) -> None:
        """Take a message's attachments. What is no message has none."""
        for call in _listed(attribute(message, "tool_calls")):
            if isinstance(url := attribute(attribute(call, "args"), "url"), str):
                self._called_with[attribute(call, "id")] = public_url(url)
        if (attribute(message, "role") or attribute(message, "type")) not in _NOT_THE_MODEL:
            return
        self._boxes |= attribute(attribute(message, "response_metadata"), _BOXES) or {}
        for block in _listed(attribute(message, "blocks") or attribute(message, "content")):
            text = block if isinstance(block, str) else attribute(block, "text")
            if not (isinstance(text, str) and self.add_text(text)):
                self.files += files_in(block, text)
        if url := self._called_with.get(attribute(message, "tool_call_id")):
            self.addresses |= {id(entry.get("result")): url for entry in get_results(message).raw}

    def add_text(self, text: str, boxes: str = "") -> bool:
        """Take the attachments in a text, and say whether it has any."""
        frames = list(frames_in(text))
        for frame in frames:
            if frame.id not in self._frames or not frame.is_cut:
                self._frames[frame.id] = frame
            if own := getattr(text, "boxes", boxes):
                self._boxes[frame.id] = own
        return bool(frames)

    def pages(self) -> Iterator[Unplaced]:
        """Yield the pages of the files that were read, each file once."""
        for key, frame in self._frames.items():
            yield from pages_in(frame, self._boxes.get(key, ""))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
