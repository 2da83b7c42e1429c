"""Checks what has yet to pass in an agent's state, and says what to write there."""

import asyncio
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
        before = state["messages"]
        after = list(before)
        answered = last_answer(before)
        passed: list[str] = []
        dropped: dict[str, None] = {}
        refused: list[Verdict] = []
        for each, verdict in zip(new, verdicts, strict=True):
            if verdict:
                passed += each.digests
                continue
            dropped |= dict.fromkeys(record.files_to_drop(each))
            at = _position(each.message, before)
            if at is not None:
                after[at] = _emptied(before[at])
            # A client that sends its whole history sends what was blocked in earlier turns too.
            if is_sending or (at is not None and at > answered):
                refused.append(verdict)
        written = replacements(before, after)
        if refused:
            written.append(self.refusal(refused))
        changes = {PASSED: passed, KEY: dropped, "messages": written}
        update: Update = {key: value for key, value in changes.items() if value}
        if refused:
            update |= {BLOCKED: self.exit_behavior, "jump_to": "end"}
            if "structured_response" in state:
                update["structured_response"] = None
        return update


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
