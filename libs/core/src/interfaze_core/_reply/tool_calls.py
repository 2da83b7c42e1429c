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


@dataclass(slots=True)
class _Fragment:
    """One item of a delta's `tool_calls`."""

    id: str
    index: int | None
    name: str
    arguments: str


@dataclass
class _PartialCall:
    """A call as far as it has come. `wire_id` and `wire_index` are what the server gave it."""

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

    def to_call(self) -> ToolCall:
        return ToolCall(self.id, self.name, "".join(self.pieces))

    def is_complete(self) -> bool:
        # The last piece is looked at first, to save parsing the arguments at every fragment.
        ends_well = bool(self.pieces) and self.pieces[-1].rstrip()[-1:] in ("}", "")
        return ends_well and self.to_call().parse_arguments() is not None

    def note_name(self, fragment: _Fragment) -> None:
        if fragment.name:
            is_name_alone = not (fragment.id or fragment.arguments.strip())
            self.named_again = is_name_alone and bool(self.pieces)
            self.name = self.name or fragment.name
        elif self.named_again and fragment.arguments.strip():
            self.named_again = False


class ToolCallAssembler:
    """Gives each call its own index, counted from 0, and a unique id."""

    def __init__(self) -> None:
        self._calls: list[_PartialCall] = []
        # The latest call with an index and an id. `None` and "" each stand for any.
        self._latest: dict[tuple[int | None, str], _PartialCall] = {}
        self._announced: dict[str, _PartialCall] = {}

    def feed(self, item: dict[str, Any], *, whole: bool, position: int) -> list[ToolCallDelta]:
        """Take the item at a position of `tool_calls`. In a `whole` reply, each is a call."""
        fragment = _read_fragment(item)
        if not (fragment.id or fragment.name or fragment.arguments):
            return []
        call = self._begin(fragment) if whole else self._call_for(fragment, position)
        call.note_name(fragment)
        return self._extend(call, call.joiner.feed(fragment.arguments), announce=bool(call.name))

    def flush(self, *, cut: bool) -> list[ToolCallDelta]:
        """End the calls. Empty arguments mean `{}`, unless the reply was `cut` short."""
        deltas = []
        last_begun = max((at for at, call in enumerate(self._calls) if call.pieces), default=0)
        for position, call in enumerate(self._calls):
            rest = call.joiner.flush()
            may_be_cut = cut and position >= last_begun
            if not may_be_cut and not (call.to_call().arguments + rest).strip():
                rest = "{}"
            deltas += self._extend(call, rest, announce=True)
        return deltas

    def calls(self) -> list[ToolCall]:
        """Return the calls so far."""
        return [call.to_call() for call in self._announced.values()]

    def _call_for(self, fragment: _Fragment, position: int) -> _PartialCall:
        """Return the call that a stream's fragment continues or begins."""
        call = self._continued(fragment)
        if call is None:
            return self._begin(fragment)
        # One delta that says nothing but a name, twice, calls a tool with no arguments twice.
        if position > 0 and _are_only_names(call, fragment):
            return self._begin(fragment)
        if call.named_again and _begins_another(call, fragment):
            return self._begin(fragment, name=call.name)
        if not call.wire_id:
            self._note_id(call, fragment.id)
        return call

    def _continued(self, fragment: _Fragment) -> _PartialCall | None:
        """Find the call that a fragment belongs to, unless it begins a new one."""
        call = self._latest.get((fragment.index, fragment.id))
        if call is None:
            latest = self._latest.get((fragment.index, ""))
            # A new id begins a call only if it brings a name.
            if latest and latest.name and fragment.name:
                return None
            return latest
        if not fragment.name or not call.name:
            return call
        # Some servers repeat the name in every fragment.
        if fragment.name == call.name and not _begins_another(call, fragment):
            return call
        return None

    def _begin(self, fragment: _Fragment, name: str = "") -> _PartialCall:
        call = _PartialCall(fragment.id, fragment.index, name)
        self._calls.append(call)
        self._latest[None, ""] = self._latest[fragment.index, ""] = call
        self._note_id(call, fragment.id)
        return call

    def _note_id(self, call: _PartialCall, wire_id: str) -> None:
        if wire_id:
            call.wire_id = wire_id
            self._latest[None, wire_id] = self._latest[call.wire_index, wire_id] = call

    def _extend(self, call: _PartialCall, arguments: str, *, announce: bool) -> list[ToolCallDelta]:
        if arguments:
            call.pieces.append(arguments)
        if call.id:
            return [ToolCallDelta(call.index, arguments)] if arguments else []
        return [self._announce(call)] if announce else []

    def _announce(self, call: _PartialCall) -> ToolCallDelta:
        """Give a call its id and index, and return its first delta."""
        is_unique = call.wire_id and call.wire_id not in self._announced
        call.id = call.wire_id if is_unique else new_call_id()
        call.index = len(self._announced)
        self._announced[call.id] = call
        return ToolCallDelta(call.index, "".join(call.pieces), call.id, call.name)


def _read_fragment(item: dict[str, Any]) -> _Fragment:
    """Return an item's fields. One of the wrong type counts as missing."""
    function = item.get("function")
    if not isinstance(function, dict):
        function = {}
    index = item.get("index")
    if not isinstance(index, int):
        index = None
    arguments = function.get("arguments")
    if arguments is None:
        arguments = ""
    elif not isinstance(arguments, str):
        arguments = json.dumps(arguments)  # Some servers send the object, and not its JSON.
    return _Fragment(_string(item.get("id")), index, _string(function.get("name")), arguments)


def _are_only_names(call: _PartialCall, fragment: _Fragment) -> bool:
    return not (call.wire_id or call.pieces or fragment.id or fragment.arguments)


def _begins_another(call: _PartialCall, fragment: _Fragment) -> bool:
    return fragment.arguments.lstrip().startswith("{") and call.is_complete()


def _string(value: Any) -> str:
    return well_formed(value) if isinstance(value, str) else ""
