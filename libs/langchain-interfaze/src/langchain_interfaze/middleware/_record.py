"""The record of what has passed a guard.

It holds digests of the content itself, with the codes. An id or a mark counts for nothing, since a
sender can write any.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, NotRequired

from langchain.agents.middleware import AgentState
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AnyMessage, HumanMessage

from ._checks import sender_of
from ._texts import AttachmentText, kept_texts, texts_in, with_wholes

PASSED = "interfaze_passed"
BLOCKED = "interfaze_blocked"
REMOVED = "[A guard removed this message.]"


def _joined(known: list[str], more: list[str]) -> list[str]:
    return list(dict.fromkeys([*known, *more]))


class GuardState(AgentState[Any]):
    """This is a stored format."""

    interfaze_passed: NotRequired[Annotated[list[str], PrivateStateAttr, _joined]]
    """A digest of each message and each attachment's text, with the codes that it passed."""
    interfaze_blocked: NotRequired[Annotated[str | bool, PrivateStateAttr]]
    """If this run ends with a refusal, the `exit_behavior` of its guard. 0.2 wrote `True`."""
    interfaze_checked: NotRequired[Annotated[dict[str, str], PrivateStateAttr]]
    """Written by 0.2 alone: a digest of the content of each message that passed, by its id."""


class Unchecked(NamedTuple):
    """A message that has yet to pass."""

    message: AnyMessage
    whole: AnyMessage
    """The same, with all the text that a model can look up in place of each cut one."""
    digests: list[str]
    """What the record gains if it passes."""


class Record:
    """What has passed some codes, in one state."""

    def __init__(self, state: Mapping[str, Any], codes: Sequence[str]) -> None:
        self._codes = sorted(set(codes))
        self._passed = set(state.get(PASSED, ()))
        self._released = state.get("interfaze_checked", {})
        self._kept = {text.id: text for text in kept_texts(state)}

    def unchecked(self, messages: Sequence[AnyMessage], roles: Sequence[str]) -> list[Unchecked]:
        """Return what has yet to pass: messages, and kept texts whose message is gone."""
        found = []
        gone = dict(self._kept)
        for message in messages:
            whole = with_wholes(message, self._kept)
            for text in texts_in([whole]):
                if gone.get(text.id) == text:
                    del gone[text.id]
            if message.type in roles:
                found += self._unless_passed(message, whole)
        for alone in map(_alone, gone.values()):
            found += self._unless_passed(alone, alone)
        return found

    def files_to_drop(self, blocked: Unchecked) -> list[str]:
        """Return the ids of a blocked message's kept texts, but for those that passed before."""
        kept = [self._kept[text.id] for text in texts_in([blocked.whole]) if text.id in self._kept]
        return [text.id for text in kept if self._digest(_alone(text)) not in self._passed]

    def _unless_passed(self, message: AnyMessage, whole: AnyMessage) -> list[Unchecked]:
        digest = self._digest(whole)
        if digest in self._passed:
            return []
        if not sender_of(message) and (message.content == REMOVED or self._passed_in_0_2(message)):
            return []
        files = [self._digest(_alone(text)) for text in texts_in([whole])]
        return [Unchecked(message, whole, [digest, *files])]

    def _passed_in_0_2(self, message: AnyMessage) -> bool:
        if (known := self._released.get(message.id)) is None:
            return False
        return bool(known == hashlib.sha256(ascii(message.content).encode()).hexdigest()[:32])

    def _digest(self, message: AnyMessage) -> str:
        digest = hashlib.sha256()
        for piece in _pieces([self._codes, message.type, sender_of(message), message.content]):
            digest.update(piece)
        return digest.hexdigest()[:32]


def _alone(text: AttachmentText) -> AnyMessage:
    return HumanMessage([text.as_block()])


def _pieces(value: object) -> Iterator[bytes]:
    """Spell out a value so that no other gives the same bytes, and fast: it may hold a file."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        yield b"[%d:" % len(value)
        for item in value:
            yield from _pieces(item)
    else:
        data = value if isinstance(value, bytes) else str(value).encode(errors="surrogatepass")
        yield b"%d:" % len(data)
        yield data
