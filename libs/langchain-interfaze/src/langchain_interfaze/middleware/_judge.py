"""Checks what has yet to pass in an agent's state, and says what to write there."""

import asyncio
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage

from interfaze_core import Verdict

from ._checks import Checker
from ._record import BLOCKED, PASSED, REMOVED, Record, Unchecked
from ._texts import KEY
from ._updates import last_answer, replacements

State = Mapping[str, Any]
Update = dict[str, Any]


@dataclass(frozen=True)
class Judge:
    """One guard. `sent` is the messages that are about to go to a model, if any are."""

    checker: Checker
    roles: Sequence[str]
    violation_message: str
    exit_behavior: str

    def check(self, state: State, sent: Sequence[AnyMessage] = ()) -> Update:
        """Return the update. If it ends the run, the last of its messages is the refusal."""
        record, new = self._unchecked(state, sent)
        verdicts = self.checker.check([each.whole for each in new])
        return self._update(state, record, new, verdicts, is_sending=bool(sent))

    async def acheck(self, state: State, sent: Sequence[AnyMessage] = ()) -> Update:
        """Do as `check`."""
        record, new = await asyncio.to_thread(self._unchecked, state, sent)
        verdicts = await self.checker.acheck([each.whole for each in new])
        return self._update(state, record, new, verdicts, is_sending=bool(sent))

    def refusal(self, verdicts: list[Verdict]) -> AIMessage:
        """Return the message that ends a blocked turn."""
        guard = {code: name for verdict in verdicts for code, name in verdict.categories.items()}
        categories = ", ".join(guard.values()) or "content that could not be cleared"
        return AIMessage(
            self.violation_message.replace("{categories}", categories),
            response_metadata={"guard": guard, "normalized_finish_reason": "refusal"},
            id=str(uuid.uuid4()),
        )

    def _unchecked(
        self, state: State, sent: Sequence[AnyMessage]
    ) -> tuple[Record, list[Unchecked]]:
        record = Record(state, self.checker.codes)
        messages = {id(message): message for message in (*state["messages"], *sent)}
        return record, record.unchecked(list(messages.values()), self.roles)

    def _update(
        self,
        state: State,
        record: Record,
        new: list[Unchecked],
        verdicts: list[Verdict],
        *,
        is_sending: bool,
    ) -> Update:
        found = _findings(state["messages"], record, zip(new, verdicts, strict=True))
        refused = found.all_blocks if is_sending else found.blocks_in_this_turn
        written = replacements(state["messages"], found.messages)
        if refused:
            written.append(self.refusal(refused))
        changes = {PASSED: found.passed, KEY: dict.fromkeys(found.dropped), "messages": written}
        update: Update = {key: value for key, value in changes.items() if value}
        if refused:
            update |= {BLOCKED: self.exit_behavior, "jump_to": "end"}
            if "structured_response" in state:
                update["structured_response"] = None
        return update


@dataclass
class _Ruling:
    """What the verdicts on some messages come to."""

    messages: list[AnyMessage]
    """The state's messages, with the blocked ones emptied."""
    passed: list[str] = field(default_factory=list)
    """The digests of what passed."""
    dropped: list[str] = field(default_factory=list)
    """The ids of the blocked attachments."""
    all_blocks: list[Verdict] = field(default_factory=list)
    blocks_in_this_turn: list[Verdict] = field(default_factory=list)
    """A client that sends its whole history sends what was blocked in earlier turns too."""


def _findings(
    stored: list[AnyMessage], record: Record, checked: Iterable[tuple[Unchecked, Verdict]]
) -> _Ruling:
    found = _Ruling(list(stored))
    answered = last_answer(stored)
    for each, verdict in checked:
        if verdict:
            found.passed += each.digests
            continue
        found.dropped += record.files_to_drop(each)
        found.all_blocks.append(verdict)
        at = _position(each.message, stored)
        if at is None:
            continue
        found.messages[at] = _emptied(stored[at])
        if at > answered:
            found.blocks_in_this_turn.append(verdict)
    return found


def _position(message: AnyMessage, stored: Sequence[AnyMessage]) -> int | None:
    """Find a message in the state, or the one of which other middleware made it."""
    for at, each in enumerate(stored):
        if each is message or (message.id and each.id == message.id):
            return at
    return None


def _emptied(message: AnyMessage) -> AnyMessage:
    """Return one to take its place: models want roles to alternate, and calls answered."""
    is_result = message.type == "tool"
    dropped: Update = {"artifact": None, "status": "error"} if is_result else {"name": None}
    return message.model_copy(update={"content": REMOVED, "additional_kwargs": {}, **dropped})
