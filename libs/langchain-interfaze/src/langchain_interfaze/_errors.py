"""Core's errors as LangChain's `ModelError`s, so that its retries and fallbacks know them.

Each class is still the core error, and so still the openai one.
"""

from langchain_core import exceptions as lc
from langchain_core.messages import AIMessage

import interfaze_core as core

from ._pickling import pickled_as


# fmt: off
class APIError(core.APIError, lc.ModelAPIError): ...
class APIStatusError(core.APIStatusError, lc.ModelError): ...
class BadRequestError(core.BadRequestError, lc.ModelInvalidRequestError): ...
class ContextOverflowError(core.ContextOverflowError, lc.ContextOverflowError): ...
class AuthenticationError(core.AuthenticationError, lc.ModelAuthenticationError): ...
class InsufficientCreditsError(core.InsufficientCreditsError, lc.ModelPermissionDeniedError): ...
class PermissionDeniedError(core.PermissionDeniedError, lc.ModelPermissionDeniedError): ...
class NotFoundError(core.NotFoundError, lc.ModelNotFoundError): ...
class ConflictError(core.ConflictError, lc.ModelError): ...
class RequestTooLargeError(core.RequestTooLargeError, lc.ModelInvalidRequestError): ...
class UnprocessableEntityError(core.UnprocessableEntityError, lc.ModelInvalidRequestError): ...
class RateLimitError(core.RateLimitError, lc.ModelRateLimitError): ...
class InternalServerError(core.InternalServerError, lc.ModelAPIError): ...
class APIConnectionError(core.APIConnectionError, lc.ModelConnectionError): ...
class APITimeoutError(core.APITimeoutError, lc.ModelTimeoutError): ...
class IncompleteStreamError(
    core.IncompleteStreamError, lc.IncompleteStreamError, lc.ModelConnectionError
): ...
class InvalidResponseError(core.InvalidResponseError, lc.ModelAPIError): ...
class InvalidInputError(core.InvalidInputError, lc.ModelInvalidRequestError): ...
class BudgetExceededError(core.BudgetExceededError, lc.ModelError): ...
class GuardError(core.GuardError, lc.ModelRefusalError): ...
class ToolCallError(core.ToolCallError, lc.ModelError): ...
class StructuredOutputError(core.StructuredOutputError, lc.OutputParserException): ...
class LengthFinishReasonError(core.LengthFinishReasonError, lc.OutputParserException): ...
# fmt: on


_BY_CORE_CLASS: dict[type, type[core.InterfazeError]] = {
    core.APIError: APIError,
    core.APIStatusError: APIStatusError,
    core.BadRequestError: BadRequestError,
    core.ContextOverflowError: ContextOverflowError,
    core.AuthenticationError: AuthenticationError,
    core.InsufficientCreditsError: InsufficientCreditsError,
    core.PermissionDeniedError: PermissionDeniedError,
    core.NotFoundError: NotFoundError,
    core.ConflictError: ConflictError,
    core.RequestTooLargeError: RequestTooLargeError,
    core.UnprocessableEntityError: UnprocessableEntityError,
    core.RateLimitError: RateLimitError,
    core.InternalServerError: InternalServerError,
    core.APIConnectionError: APIConnectionError,
    core.APITimeoutError: APITimeoutError,
    core.IncompleteStreamError: IncompleteStreamError,
    core.InvalidResponseError: InvalidResponseError,
    core.InvalidInputError: InvalidInputError,
    core.BudgetExceededError: BudgetExceededError,
    core.GuardError: GuardError,
    core.ToolCallError: ToolCallError,
    core.StructuredOutputError: StructuredOutputError,
    core.LengthFinishReasonError: LengthFinishReasonError,
}
for _core_class, _class in _BY_CORE_CLASS.items():
    pickled_as(_core_class.__name__)(_class)


def to_model_error(
    error: core.InterfazeError, raw_message: AIMessage | None
) -> core.InterfazeError:
    """Return the same error as one of the classes above, with its reply as `raw_message`."""
    cls = _BY_CORE_CLASS.get(type(error), type(error))
    translated = cls.__new__(cls, *error.args)
    vars(translated).update(vars(error), raw_message=raw_message)
    if isinstance(translated, lc.OutputParserException):
        text = error.reply.text if error.reply else None
        vars(translated).update(llm_output=text, observation=None, send_to_llm=False)
    return translated.with_traceback(error.__traceback__)
