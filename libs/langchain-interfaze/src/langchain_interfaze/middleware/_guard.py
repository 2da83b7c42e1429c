"""`InterfazeGuardMiddleware`.

Input is checked in nodes of its own, outside the model's call, so that no retry or fallback can
go round a block. A block is first written to the state, and raised only at the end of the run:
a node that raises writes nothing, and the blocked text would stay.
"""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, Literal, NotRequired, Unpack, cast

from langchain.agents.middleware import (
    AgentMiddleware,
    AgentState,
    ModelRequest,
    ModelResponse,
    hook_config,
)
from langchain.agents.middleware.types import (
    ExtendedModelResponse,
    PrivateStateAttr,
    TracePolicy,
    omit_payload,
)
from langchain_core.callbacks import CallbackManager
from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables.config import ensure_config, patch_config, var_child_runnable_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import Runtime
from langgraph.types import Command

from interfaze_core import (
    GuardError,
    InvalidInputError,
    Reply,
    SettingsOptions,
    Verdict,
)

from .._errors import to_model_error
from ._checks import Checker, digest_of
from ._texts import KEY, texts_in
from ._updates import last_answer, replacements, with_id

Update = dict[str, Any]

_REMOVED = "[A guard removed this message.]"


class GuardState(AgentState[Any]):
    """This is a stored format."""

    interfaze_checked: NotRequired[Annotated[dict[str, str], PrivateStateAttr]]
    """A digest of each message that has passed, by its id."""
    interfaze_checked_files: NotRequired[Annotated[list[str], PrivateStateAttr]]
    """The ids of the attachments whose text has passed."""
    interfaze_blocked: NotRequired[Annotated[bool, PrivateStateAttr]]
    """Whether this run ends with a refusal."""


class InterfazeGuardMiddleware(AgentMiddleware[GuardState, Any]):
    """Checks each new user message with Interfaze's guard, once, before any model sees it.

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
        new = self._new_or_changed(state)
        return {"interfaze_blocked": False} | self._judged(state, new, self._checker.check(new))

    @hook_config(can_jump_to=["end"])
    async def abefore_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update:
        """Check the input."""
        new = self._new_or_changed(state)
        return {"interfaze_blocked": False} | self._judged(
            state, new, await self._checker.acheck(new)
        )

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check what has come since: tool results, files' texts, and what a person added."""
        if state.get("interfaze_blocked"):  # An agent that must call a tool would ask again.
            return {"jump_to": "end"}
        new = self._added(state)
        return self._judged(state, new, self._checker.check(new)) or None

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check what has come since: tool results, files' texts, and what a person added."""
        if state.get("interfaze_blocked"):  # An agent that must call a tool would ask again.
            return {"jump_to": "end"}
        new = self._added(state)
        return self._judged(state, new, await self._checker.acheck(new)) or None

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any] | ExtendedModelResponse[Any]:
        """Check the model's message before it is streamed or stored."""
        if not self.check_output:
            return handler(request)
        with _unstreamed():
            response = handler(request)
        return self._passed(response, self._checker.check(response.result[:1]))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any] | ExtendedModelResponse[Any]:
        """Check the model's message before it is streamed or stored."""
        if not self.check_output:
            return await handler(request)
        with _unstreamed():
            response = await handler(request)
        return self._passed(response, await self._checker.acheck(response.result[:1]))

    @hook_config(can_jump_to=["end"])
    def after_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check the result of a tool that ended the run, and raise a block if asked to."""
        new = self._added(state)
        return self._ended(state, new, self._checker.check(new))

    @hook_config(can_jump_to=["end"])
    async def aafter_agent(self, state: GuardState, runtime: Runtime[Any]) -> Update | None:
        """Check the result of a tool that ended the run, and raise a block if asked to."""
        new = self._added(state)
        return self._ended(state, new, await self._checker.acheck(new))

    def _guarded(self, state: GuardState) -> list[AnyMessage]:
        roles = ("human", "chat", "tool") if self.check_tool_results else ("human", "chat")
        return [message for message in state["messages"] if message.type in roles]

    def _new_or_changed(self, state: GuardState) -> list[AnyMessage]:
        # A client can send new text under the id of a message that has passed.
        passed = state.get("interfaze_checked", {})
        return [m for m in self._guarded(state) if passed.get(m.id or "") != digest_of(m)]

    def _added(self, state: GuardState) -> list[AnyMessage]:
        passed = state.get("interfaze_checked", {})
        files = set(state.get("interfaze_checked_files", ()))
        return [
            message
            for message in self._guarded(state)
            if (message.id not in passed or not files.issuperset(_files_in([message])))
            and message.additional_kwargs.get("lc_source") != "summarization"
        ]

    def _judged(self, state: GuardState, new: list[AnyMessage], verdicts: list[Verdict]) -> Update:
        if not new:
            return {}
        judged = {id(message): verdict for message, verdict in zip(new, verdicts, strict=True)}
        before, after = state["messages"], list(state["messages"])
        passed = dict(state.get("interfaze_checked", {}))
        blocked: dict[int, Verdict] = {}
        for at, message in enumerate(before):
            if (verdict := judged.get(id(message))) is not None:
                after[at] = with_id(message if verdict else _emptied(message))
                passed[str(after[at].id)] = digest_of(after[at])
                blocked |= {} if verdict else {at: verdict}
        files = {*state.get("interfaze_checked_files", ())}
        files |= _files_in([message for message in new if judged[id(message)]])
        update: Update = {"interfaze_checked": passed, "interfaze_checked_files": sorted(files)}
        if KEY in state and (dropped := _files_in([before[at] for at in blocked]) - files):
            update[KEY] = dict.fromkeys(dropped)
        written = replacements(before, after)
        # A client that sends its whole history sends what was blocked in earlier turns too.
        answered = last_answer(before)
        if now := [verdict for at, verdict in blocked.items() if at > answered]:
            written.append(self._refusal(now))
            update |= {"interfaze_blocked": True, "jump_to": "end"}
            if "structured_response" in state:
                update["structured_response"] = None
        return update | {"messages": written} if written else update

    def _passed(
        self, response: ModelResponse[Any], verdicts: list[Verdict]
    ) -> ModelResponse[Any] | ExtendedModelResponse[Any]:
        if all(verdicts):
            return response
        blocked: Command[Any] = Command(update={"interfaze_blocked": True})
        return ExtendedModelResponse(ModelResponse([self._refusal(verdicts)]), blocked)

    def _ended(
        self, state: GuardState, new: list[AnyMessage], verdicts: list[Verdict]
    ) -> Update | None:
        update = self._judged(state, new, verdicts)
        if self.exit_behavior == "error" and "jump_to" in update:
            return update  # The jump comes back here, with the block written.
        if self.exit_behavior == "error" and state.get("interfaze_blocked"):
            last = cast(AIMessage, state["messages"][-1])
            reply = Reply(
                guard_codes=list(last.response_metadata.get("guard", ())), refusal=last.text
            )
            raise to_model_error(GuardError(last.text, reply=reply), last)
        update.pop("jump_to", None)
        # What other middleware made of a message during the run needs no second check.
        judged = {id(message) for message in new}
        passed = {m.id: digest_of(m) for m in self._guarded(state) if m.id and id(m) not in judged}
        passed = update.get("interfaze_checked", {}) | passed
        if passed != state.get("interfaze_checked", {}):
            update["interfaze_checked"] = passed
        return update or None

    def _refusal(self, verdicts: list[Verdict]) -> AIMessage:
        guard = {code: name for verdict in verdicts for code, name in verdict.categories.items()}
        categories = ", ".join(guard.values()) or "content that could not be cleared"
        return AIMessage(
            self.violation_message.replace("{categories}", categories),
            response_metadata={"guard": guard, "normalized_finish_reason": "refusal"},
        )


def _files_in(messages: Sequence[AnyMessage]) -> set[str]:
    return {text.id for text in texts_in(messages)}


def _emptied(message: AnyMessage) -> AnyMessage:
    """Return one to take its place: models want roles to alternate, and calls answered."""
    dropped: Update = {"artifact": None, "status": "error"} if message.type == "tool" else {}
    return message.model_copy(update={"content": _REMOVED, "additional_kwargs": {}, **dropped})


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
