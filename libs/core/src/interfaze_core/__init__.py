"""An independent client for Interfaze, and the core of its framework integrations."""

from contextlib import suppress as _suppress
from importlib import metadata as _metadata

from . import inputs
from ._call import Call
from ._client.client import AsyncInterfaze, Interfaze
from ._client.streams import AsyncInterfazeStream, InterfazeStream
from ._client.types import InterfazeChatCompletion, ParsedInterfazeChatCompletion, Precontext
from ._cost import Usage, track_usage
from ._errors import (
    APIConnectionError,
    APIError,
    APIStatusError,
    APITimeoutError,
    AuthenticationError,
    BadRequestError,
    BudgetExceededError,
    ConflictError,
    ContextOverflowError,
    GuardError,
    IncompleteStreamError,
    InsufficientCreditsError,
    InterfazeError,
    InternalServerError,
    InvalidInputError,
    InvalidResponseError,
    LengthFinishReasonError,
    NotFoundError,
    PermissionDeniedError,
    RateLimitError,
    ReplyError,
    RequestTooLargeError,
    SourceError,
    StructuredOutputError,
    TaskError,
    ToolCallError,
    UnprocessableEntityError,
)
from ._media.attachment import Attachment
from ._options import SettingsOptions
from ._outcome import Reply, ToolCall
from ._pickling import publish as _publish
from ._pickling import restore as _restore  # noqa: F401
from ._reply.events import (
    Event,
    PrecontextDelta,
    ReasoningDelta,
    ReplyDone,
    TextDelta,
    ToolCallDelta,
)
from ._service import GUARD_CODES, TASK_NAMES, ModelInfo, model_info
from ._settings import Settings
from ._structured import OutputSchema, empty_task_schema, response_format
from ._tasks.compact import compact_precontext
from ._tasks.guard import Verdict
from ._unread import unread_pages

__all__ = [
    "GUARD_CODES",
    "TASK_NAMES",
    "APIConnectionError",
    "APIError",
    "APIStatusError",
    "APITimeoutError",
    "AsyncInterfaze",
    "AsyncInterfazeStream",
    "Attachment",
    "AuthenticationError",
    "BadRequestError",
    "BudgetExceededError",
    "Call",
    "ConflictError",
    "ContextOverflowError",
    "Event",
    "GuardError",
    "IncompleteStreamError",
    "InsufficientCreditsError",
    "Interfaze",
    "InterfazeChatCompletion",
    "InterfazeError",
    "InterfazeStream",
    "InternalServerError",
    "InvalidInputError",
    "InvalidResponseError",
    "LengthFinishReasonError",
    "ModelInfo",
    "NotFoundError",
    "OutputSchema",
    "ParsedInterfazeChatCompletion",
    "PermissionDeniedError",
    "Precontext",
    "PrecontextDelta",
    "RateLimitError",
    "ReasoningDelta",
    "Reply",
    "ReplyDone",
    "ReplyError",
    "RequestTooLargeError",
    "Settings",
    "SettingsOptions",
    "SourceError",
    "StructuredOutputError",
    "TaskError",
    "TextDelta",
    "ToolCall",
    "ToolCallDelta",
    "ToolCallError",
    "UnprocessableEntityError",
    "Usage",
    "Verdict",
    "compact_precontext",
    "empty_task_schema",
    "inputs",
    "model_info",
    "response_format",
    "track_usage",
    "unread_pages",
]

with _suppress(_metadata.PackageNotFoundError):  # The source may be copied, and not installed.
    __version__ = _metadata.version("interfaze-core")

_publish(__name__)
