"""Assembles tool calls from fragments, however a server numbers them."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any

from .._json import well_formed
from .events import ToolCall, ToolCallDelta
from .filters import SurrogateJoiner


def new_call_id() -> str:
    """Make an id for a call that came without one of its own."""
    return f"call_{uuid.uuid4().hex[:24]}"


@dataclass
class _Draft:
    wire_id: str
    wire_index: int | None
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    joiner: SurrogateJoiner = field(default_factory=SurrogateJoiner)
    # Both are set when the call is announced, which waits for its name.
    index: int = -1
    id: str = ""
    named_again: bool = False
    """Whether its name came again with nothing else. What follows tells if that began a call."""

    def call(self) -> ToolCall:
        return ToolCall(self.id, self.name, "".join(self.pieces))

    def is_complete(self) -> bool:
        ends_well = bool(self.pieces) and self.pieces[-1].rstrip()[-1:] in ("}", "")
        return ends_well and self.call().parse_arguments() is not None


class ToolCallAssembler:
    """Gives each call its own index, counted from 0, and a unique id."""

    def __init__(self) -> None:
        self._drafts: list[_Draft] = []
        # The latest call with an index and an id. `None` and "" each stand for any.
        self._latest: dict[tuple[int | None, str], _Draft] = {}
        self._announced: dict[str, _Draft] = {}

    def feed(self, fragment: dict[str, Any], *, whole: bool, position: int) -> list[ToolCallDelta]:
        """Take the item at a position of `tool_calls`. In a `whole` reply, each is a call."""
        function = fragment.get("function")
        function = function if isinstance(function, dict) else {}
        wire_id, name = _string(fragment.get("id")), _string(function.get("name"))
        index = fragment.get("index")
        index = index if isinstance(index, int) else None
        arguments = function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)
        if not (wire_id or name or arguments):
            return []

        draft = None if whole else self._continued(index, wire_id, name, arguments)
        # One delta that says nothing but a name, twice, calls a tool with no arguments twice.
        twice = draft and position and not (wire_id or arguments or draft.wire_id or draft.pieces)
        if draft and draft.named_again and _begins_another(draft, arguments):
            name, draft = draft.name, None
        if draft is None or twice:
            draft = _Draft(wire_id, index)
            self._drafts.append(draft)
            self._latest[None, ""] = self._latest[index, ""] = draft
            self._note_id(draft, wire_id)
        elif not draft.wire_id:
            self._note_id(draft, wire_id)
        if name or (draft.named_again and arguments.strip()):
            draft.named_again = bool(draft.pieces) and not (wire_id or arguments.strip())
        draft.name = draft.name or name
        return self._extend(draft, draft.joiner.feed(arguments), announce=bool(draft.name))

    def flush(self, *, cut: bool) -> list[ToolCallDelta]:
        """End the calls. Empty arguments mean `{}`, unless the reply was `cut` short."""
        deltas = []
        last_begun = max((at for at, draft in enumerate(self._drafts) if draft.pieces), default=0)
        for position, draft in enumerate(self._drafts):
            rest = draft.joiner.flush()
            may_be_cut = cut and position >= last_begun
            if not may_be_cut and not (draft.call().arguments + rest).strip():
                rest = "{}"
            deltas += self._extend(draft, rest, announce=True)
        return deltas

    def calls(self) -> list[ToolCall]:
        """Return the calls so far."""
        return [draft.call() for draft in self._announced.values()]

    def _continued(
        self, index: int | None, wire_id: str, name: str, arguments: str
    ) -> _Draft | None:
        """Find the call that a fragment belongs to, unless it begins a new one."""
        if (draft := self._latest.get((index, wire_id))) is None:
            latest = self._latest.get((index, ""))
            # A new id begins a call only if it brings a name.
            return latest if latest and not (name and latest.name) else None
        if not name or not draft.name:
            return draft
        # Some servers repeat the name in every fragment.
        return None if name != draft.name or _begins_another(draft, arguments) else draft

    def _note_id(self, draft: _Draft, wire_id: str) -> None:
        if wire_id:
            draft.wire_id = wire_id
            self._latest[None, wire_id] = self._latest[draft.wire_index, wire_id] = draft

    def _extend(self, draft: _Draft, arguments: str, *, announce: bool) -> list[ToolCallDelta]:
        if arguments:
            draft.pieces.append(arguments)
        if draft.id:
            return [ToolCallDelta(draft.index, arguments)] if arguments else []
        if not announce:
            return []
        usable = draft.wire_id and draft.wire_id not in self._announced
        draft.id = draft.wire_id if usable else new_call_id()
        draft.index = len(self._announced)
        self._announced[draft.id] = draft
        return [ToolCallDelta(draft.index, "".join(draft.pieces), draft.id, draft.name)]


def _begins_another(draft: _Draft, arguments: str) -> bool:
    return arguments.lstrip().startswith("{") and draft.is_complete()


def _string(value: Any) -> str:
    return well_formed(value) if isinstance(value, str) else ""
