"""The texts of attachments in an agent's state. `AttachmentReader` gives their form.

Each is kept whole under a key of its own, which summarisation leaves alone. It is compressed there,
because some checkpointers, such as SQLite's, write the whole state at every step.
"""

import html
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, NotRequired

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import OmitFromInput, PrivateStateAttr
from langchain_core.messages import AnyMessage, BaseMessage
from langgraph.channels import UntrackedValue

KEY = "interfaze_attachments"
TOOL = "interfaze_read_attachment"

_CUT = "[Cut here"
_FRAME = re.compile(
    r'<attachment name="([^"]*)" id="(\w+)"( cut="true")?>\n(.*)\n</attachment>', re.DOTALL
)


def merged(kept: Mapping[str, bytes], changes: Mapping[str, bytes | None]) -> dict[str, bytes]:
    """Return the kept texts after some changes, in which `None` removes one."""
    return {key: text for key, text in {**kept, **changes}.items() if text is not None}


def _joined(kept: Mapping[str, str], more: Mapping[str, str]) -> dict[str, str]:
    return {**kept, **more}


class AttachmentState(AgentState[Any]):
    """This is a stored format. `ground` and `cite` read it too."""

    interfaze_attachments: NotRequired[Annotated[dict[str, bytes], PrivateStateAttr, merged]]
    """By each attachment's id, its framed text in UTF-8 and zlib."""
    interfaze_boxes: NotRequired[Annotated[dict[str, str], PrivateStateAttr, _joined]]
    """By the same id, the boxes of its words, as core packs them."""
    interfaze_sources: NotRequired[
        Annotated[list[dict[str, str]], OmitFromInput, UntrackedValue(list, guard=False)]
    ]
    """In a run's result and in no checkpoint: the `text` and `boxes` that its messages lack."""


class AttachmentText(NamedTuple):
    """One attachment's text."""

    name: str
    id: str
    body: str
    is_cut: bool

    def framed(self) -> str:
        """Return it as it stands in a message."""
        cut = ' cut="true"' if self.is_cut else ""
        opening = f'<attachment name="{html.escape(self.name)}" id="{self.id}"{cut}>'
        return f"{opening}\n{self.body}\n</attachment>"

    def as_block(self) -> dict[str, str]:
        """Return it as a content block."""
        return {"type": "text", "text": self.framed()}

    def is_longer_than(self, max_chars: int) -> bool:
        """Whether it is whole, and too long to be shown so."""
        return len(self.body) > max_chars and not self.is_cut

    def start(self, max_chars: int) -> "AttachmentText":
        """Return its start, and a note on how to get the rest."""
        note = (
            f"{_CUT}, at {max_chars:,} of {len(self.body):,} characters. For the rest, call "
            f'{TOOL} with name="{self.id}" and pages, start_seconds, search or offset={max_chars}.]'
        )
        return self._replace(body=f"{self.body[:max_chars]}\n{note}", is_cut=True)


def parse(block: object) -> AttachmentText | None:
    """Return the text in a block, if that is an attachment's."""
    text = block.get("text") if isinstance(block, dict) else block
    if not isinstance(text, str):
        return None
    if not (found := _FRAME.fullmatch(text)):
        return None
    name, attachment_id, cut, body = found.groups()
    return AttachmentText(html.unescape(name), attachment_id, body, bool(cut))


def texts_in(messages: Sequence[BaseMessage]) -> Iterator[AttachmentText]:
    """Yield the attachments' texts in some messages."""
    for message in messages:
        if isinstance(message.content, list) and message.type in ("human", "tool"):
            yield from filter(None, map(parse, message.content))


def kept_texts(state: Mapping[str, Any]) -> list[AttachmentText]:
    """Return the attachments that a state keeps, the latest last."""
    return list(filter(None, map(_unpacked, (state.get(KEY) or {}).values())))


def unkept(messages: Sequence[BaseMessage], state: Mapping[str, Any]) -> dict[str, bytes]:
    """Return the whole texts that the state lacks, or has as they were before a redaction."""
    kept = state.get(KEY) or {}
    whole = {text.id: text for text in texts_in(messages) if not text.is_cut}
    return {
        key: zlib.compress(text.framed().encode(errors="replace"))
        for key, text in whole.items()
        if key not in kept or _unpacked(kept[key]) != text
    }


def with_wholes(message: AnyMessage, kept: Mapping[str, AttachmentText]) -> AnyMessage:
    """Undo `with_starts`. A block that only imitates the start of a kept text stays as it is."""
    if not any(text.is_cut for text in texts_in([message])):
        return message
    return message.model_copy(update={"content": [_whole(b, kept) for b in message.content]})


def _whole(block: Any, kept: Mapping[str, AttachmentText]) -> Any:
    text = parse(block)
    if text is None or (whole := kept.get(text.id)) is None:
        return block
    is_its_start = whole.start(text.body.rfind(f"\n{_CUT}")) == text
    return whole.as_block() if is_its_start else block


def _unpacked(packed: bytes) -> AttachmentText | None:
    return parse(zlib.decompress(packed).decode())


def with_starts(message: AnyMessage, max_chars: int) -> AnyMessage:
    """Return the message itself, or a copy with only the start of each long text."""
    if not any(text.is_longer_than(max_chars) for text in texts_in([message])):
        return message
    content = [_start(block, max_chars) for block in message.content]
    return message.model_copy(update={"content": content})


def _start(block: Any, max_chars: int) -> Any:
    text = parse(block)
    if text is None or not text.is_longer_than(max_chars):
        return block
    return text.start(max_chars).as_block()
