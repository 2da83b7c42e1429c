"""A guard's check inside the model's call, where other middleware can still add text.

A guard that is listed first has had its turn when the attachment middleware reads a video there.
So it leaves its gate in the request, and that middleware goes through it once more.
"""

from typing import Any, cast

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain.agents.middleware.types import ExtendedModelResponse
from langgraph.types import Command

from interfaze_core import Verdict

from ._judge import Judge, State, Update
from ._record import BLOCKED, PASSED
from ._texts import KEY

_GATES = "interfaze_gates"


class Blocked(ModelResponse[Any]):
    """A guard's refusal of a request, which no model has seen."""


class Gate:
    """One guard, for one call of the model. Once it has blocked, it blocks each retry too."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._update: Update = {PASSED: []}
        self._blocked: Blocked | None = None

    def refusal(self, request: ModelRequest[Any]) -> Blocked | None:
        """Return what is to stand in place of the answer, if the request is blocked."""
        if not self._blocked:
            self._note(self._judge.check(self._state_of(request), request.messages))
        return self._blocked

    async def arefusal(self, request: ModelRequest[Any]) -> Blocked | None:
        """Do as `refusal`."""
        if not self._blocked:
            self._note(await self._judge.acheck(self._state_of(request), request.messages))
        return self._blocked

    def outcome(
        self, response: ModelResponse[Any], verdicts: list[Verdict]
    ) -> ExtendedModelResponse[Any]:
        """Return the call's result, given the verdicts on its answer."""
        if not all(verdicts):
            response = ModelResponse([self._judge.refusal(verdicts)])
            self._update[BLOCKED] = self._judge.exit_behavior
        update = {key: value for key, value in self._update.items() if value}
        command: Command[Any] | None = Command(update=update) if update else None
        return ExtendedModelResponse(self._blocked or response, command)

    def _state_of(self, request: ModelRequest[Any]) -> State:
        state: State = request.state
        return {**state, PASSED: [*state.get(PASSED, ()), *self._update[PASSED]]}

    def _note(self, update: Update) -> None:
        self._update[PASSED] += update.get(PASSED, [])
        if BLOCKED in update:
            # The model's node ends the run and clears its structured response by itself.
            self._update |= {key: update.get(key) for key in (BLOCKED, KEY, "messages")}
            self._blocked = Blocked(update["messages"][-1:])


def gates_in(request: ModelRequest[Any]) -> list[Gate]:
    """Return the gates of the guards that a request has been through."""
    return cast(list[Gate], request.state.get(_GATES, []))


def with_gate(request: ModelRequest[Any], gate: Gate) -> ModelRequest[Any]:
    """Return the request with one more gate. It is in a copy of the state, which is not stored."""
    state: Any = {**request.state, _GATES: [*gates_in(request), gate]}
    return request.override(state=state)
