"""`InterfazeGuardMiddleware`.

Input is checked in nodes of its own, outside the model's call, so that no retry or fallback can
go round a block. Only what other middleware adds after those is checked inside the call. A block
is first written to the state, and raised only at the end of the run: a node that raises writes
nothing, and the blocked text would stay.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Literal, Unpack, cast

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, hook_config
from langchain.agents.middleware.types import ExtendedModelResponse, TracePolicy, omit_payload
from langchain_core.callbacks import CallbackManager
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables.config import ensure_config, patch_config, var_child_runnable_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import Runtime

from interfaze_core import GuardError, InvalidInputError, Reply, SettingsOptions

from .._errors import to_model_error
from ._checks import Checker
from ._gates import Gate, with_gate
from ._judge import Judge, Update
from ._record import BLOCKED, GuardState


class InterfazeGuardMiddleware(AgentMiddleware[GuardState, Any]):
    """Checks each new or changed user message with Interfaze's guard, before a model sees it.

    Blocked text is taken out of the state. If a check fails, its error is raised and nothing goes
    through.

    ```python
    agent = create_agent(model, middleware=[InterfazeGuardMiddleware(guard="S1, S10")])
    ```

    Args:
        guard: The categories to block, from `interfaze_core.GUARD_CODES`.
        check_output: Check the model's messages too. They are then not streamed token by token.
        check_tool_results: Check what tools return too.
        exit_behavior: `"end"` ends the turn with a refusal. `"error"` then also raises
            `GuardError`, which is a `ModelRefusalError`.
        violation_message: The refusal's text. `{categories}` stands for those that matched.
        **settings: How to reach Interfaze.
    """

    __module__ = "langchain_interfaze.middleware"  # The path that pickles name.

    state_schema = GuardState
    trace_policy = TracePolicy(process_inputs=omit_payload)

    def __init__(  # type: ignore[misc]
        self,
        guard: str | Sequence[str] = "ALL",
        check_output: bool = False,
        check_tool_results: bool = False,
        *,
        exit_behavior: Literal["end", "error"] = "end",
        violation_message: str = "I can't help with that. It was flagged for: {categories}.",
        **settings: Unpack[SettingsOptions],
    ) -> None:
        if exit_behavior not in ("end", "error"):
            raise InvalidInputError(f"exit_behavior is 'end' or 'error', not {exit_behavior!r}.")
        self.check_output = check_output
        self.check_tool_results = check_tool_results
        self.exit_behavior = exit_behavior
        self.violation_message = violation_message
        self._checker = Checker(guard, dict(settings))

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update:
        """Check the input."""
        return {BLOCKED: False} | self._judge.check(state)

    @hook_config(can_jump_to=["end"])
    async def abefore_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update:
        """Check the input."""
        return {BLOCKED: False} | await self._judge.acheck(state)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check what has come since: tool results, files' texts, and what a person added."""
        if state.get(BLOCKED):  # An agent that must call a tool would ask again.
            return {"jump_to": "end"}
        return self._judge.check(state) or None

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check what has come since: tool results, files' texts, and what a person added."""
        if state.get(BLOCKED):  # An agent that must call a tool would ask again.
            return {"jump_to": "end"}
        return await self._judge.acheck(state) or None

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        """Check what later middleware added, and the answer before it is streamed or stored."""
        gate = Gate(self._judge)
        with _unstreamed() if self.check_output else nullcontext():
            response = gate.refusal(request) or handler(with_gate(request, gate))
        return gate.outcome(response, self._checker.check(self._output_in(response)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ExtendedModelResponse[Any]:
        """Check what later middleware added, and the answer before it is streamed or stored."""
        gate = Gate(self._judge)
        with _unstreamed() if self.check_output else nullcontext():
            response = await gate.arefusal(request) or await handler(with_gate(request, gate))
        return gate.outcome(response, await self._checker.acheck(self._output_in(response)))

    @hook_config(can_jump_to=["end"])
    def after_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check the result of a tool that ended the run, and raise a block if asked to."""
        return self._ended(state, self._judge.check(state))

    @hook_config(can_jump_to=["end"])
    async def aafter_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check the result of a tool that ended the run, and raise a block if asked to."""
        return self._ended(state, await self._judge.acheck(state))

    @property
    def _judge(self) -> Judge:
        roles = ("human", "chat", "tool") if self.check_tool_results else ("human", "chat")
        return Judge(self._checker, roles, self.violation_message, self.exit_behavior)

    def _output_in(self, response: ModelResponse[Any]) -> list[BaseMessage]:
        """Return the model's message if that is to be checked. A guard's refusal is not."""
        answers = response.result[:1] if self.check_output else []
        return [answer for answer in answers if "guard" not in answer.response_metadata]

    def _ended(self, state: GuardState, update: Update) -> Update | None:
        if self.exit_behavior == "error" and "jump_to" in update:
            return update  # The jump comes back here, with the block written.
        if self.exit_behavior == "error" and state.get(BLOCKED) in ("error", True):
            last = cast(AIMessage, state["messages"][-1])
            reply = Reply(
                guard_codes=list(last.response_metadata.get("guard", ())), refusal=last.text
            )
            raise to_model_error(GuardError(last.text, reply=reply), last)
        update.pop("jump_to", None)
        return update or None


@contextmanager
def _unstreamed() -> Iterator[None]:
    """Keep the tokens of the calls in the block out of `stream_mode="messages"`."""
    config = ensure_config()
    callbacks = CallbackManager.configure(config.get("callbacks"), inheritable_tags=[TAG_NOSTREAM])
    before = var_child_runnable_config.set(patch_config(config, callbacks=callbacks))
    try:
        yield
    finally:
        var_child_runnable_config.reset(before)
