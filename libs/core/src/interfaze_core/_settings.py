"""The settings that the client, the chat models and the loaders all share."""

import os
import warnings
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from ._errors import InvalidInputError, invalid_settings, unknown_argument
from ._login import move_login, tie_stored_login
from ._pickling import RunTimeState, can_pickle, with_defaults
from ._service import (
    DEFAULT_MODEL,
    DEFAULT_TIMEOUT,
    GUARD_CODES,
    HOSTED_HOST,
    HOSTED_URL,
    MAX_FILE_BYTES,
    TASK_NAMES,
)

_DEFAULT_RETRIES = 2  # As in the openai SDK.


class Settings(BaseModel):
    """How to reach Interfaze, and what to ask of it by default.

    It holds no connection, so it can be copied, pickled and shared between threads and loops.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, hide_input_in_errors=True)

    _aliases: ClassVar[Mapping[str, str]] = {}
    """Other names for fields, which a framework's users already pass."""

    _live_fields: ClassVar[tuple[str, ...]] = ("api_key", "http_client", "http_async_client")
    """Fields that may hold a live object, which a copy shares and a pickle may have to omit."""

    model: str = DEFAULT_MODEL
    """Any model name."""

    api_key: SecretStr | str | Callable[[], str] | Callable[[], Awaitable[str]] | None = Field(
        default=None, exclude=True, repr=False, validate_default=True
    )
    """The key, or a function that is asked for it on each request. Default: `INTERFAZE_API_KEY`."""

    base_url: str | None = Field(default=None, validate_default=True)
    """Default: `INTERFAZE_BASE_URL`, else the hosted service."""

    keyless: bool = False
    """Send no key, even if one is set, and use the service's quota for each IP address."""

    task: str | None = None
    """Run one built-in tool and get its raw result. One of `TASK_NAMES`."""

    guard: str | Sequence[str] | None = None
    """Block requests in these categories. From `GUARD_CODES`."""

    reasoning_effort: str | None = None
    """`low`, `medium` or `high`. The service does not reason without it."""

    temperature: float | None = None
    """From 0 to 1 on the hosted service."""

    top_p: float | None = None
    """From 0 to 1."""

    max_tokens: int | None = None
    """The most tokens to generate, up to 32,000."""

    show_additional_info: bool | None = None
    """Ask for precontext in streams. By default it is asked for wherever a stream is decoded."""

    bypass_cache: bool = False
    """Force a fresh run. The service's cache also matches prompts that are only similar."""

    bypass_moa: bool = False
    """Skip the router that picks built-in tools."""

    zero_data_retention: bool = False
    """Ask the service to keep nothing of the request."""

    parse_tags: bool = True
    """Take `<think>` and `<precontext>` blocks out of the answer."""

    timeout: Any = DEFAULT_TIMEOUT
    """Seconds to wait for the next bytes, or an httpx `Timeout`. `None` means the default."""

    stream_chunk_timeout: float | None = Field(default=None, ge=0)
    """End a stream that brings no content for this many seconds, whatever else it sends."""

    max_retries: int = Field(default=_DEFAULT_RETRIES, ge=0)
    """How often to repeat a request that failed before any output."""

    require_finish_signal: bool | None = True
    """Treat a stream with no finish reason as cut. Turn off for servers that send none."""

    max_file_bytes: int = Field(default=MAX_FILE_BYTES, gt=0)
    """The largest file to send inline."""

    max_response_bytes: int = Field(default=256 * 1024 * 1024, gt=0)
    """The largest response to read."""

    default_headers: Mapping[str, Any] | None = Field(default=None, exclude=True, repr=False)
    """Headers for every request. They are treated as secrets."""

    default_query: Mapping[str, Any] | None = None
    """Query parameters for every request."""

    proxy: str | None = Field(default=None, exclude=True, repr=False)
    """A proxy's URL. Without it, `HTTPS_PROXY` and the like apply."""

    http_client: Any = Field(default=None, exclude=True, repr=False)
    """An `httpx` or `httpx2` `Client` for sync calls, in place of the shared pool."""

    http_async_client: Any = Field(default=None, exclude=True, repr=False)
    """An `httpx` or `httpx2` `AsyncClient` for async calls, in place of the shared pool."""

    if not TYPE_CHECKING:  # Type checkers make the signature from the fields.

        def __init__(self, /, **settings: Any) -> None:
            # Before an adapter's validator could take it for a field of the request's body.
            if settings.get("admin_key") and "admin_key" not in type(self).model_fields:
                raise InvalidInputError(
                    'admin_key is a header here: pass default_headers={"x-admin-key": ...}.'
                )
            _validate(super().__init__, settings)

        def __setattr__(self, name: str, value: Any) -> None:
            # One field at a time, so no check here may depend on a field that is yet to be set.
            if name == "base_url":
                vars(self).update(move_login(self._resolve_base_url(value), self.default_headers))
                value = self.base_url
            elif name == "api_key":
                value = _given_key(value)
            elif name in Settings.model_fields and value is not None:
                alone = {"base_url": self.base_url, "keyless": True, name: value}
                value = getattr(Settings(**alone), name)
            super().__setattr__(name, value)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Return a copy, `deep` or not. The fields in `update` are checked as a new object's."""
        update = {self._aliases.get(name, name): value for name, value in (update or {}).items()}
        copy = super().model_copy(update=update, deep=deep)
        if changed := update.keys() & type(self).model_fields.keys():
            _validate_in_place(copy, changed)
        return copy

    @model_validator(mode="before")
    @classmethod
    def _check_names(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        checked: dict[str, Any] = {}
        for given, value in values.items():
            name = cls._aliases.get(given, given)
            if name not in cls.model_fields:
                advice = "docs/settings.md lists the settings."
                raise unknown_argument(cls.__name__, name, cls.model_fields, advice)
            # A `None` under one name must not undo the other: it could undo a private URL.
            if checked.get(name) is None:
                checked[name] = value
            elif value is not None and value != checked[name]:
                raise InvalidInputError(f"{name} was given twice, under two names. Keep one.")
        return checked

    @field_validator("api_key", mode="before")
    @classmethod
    def _resolve_api_key(cls, key: Any) -> Any:
        return _given_key(key) or _given_key(os.environ.get("INTERFAZE_API_KEY"))

    @field_validator("base_url", mode="before")
    @classmethod
    def _resolve_base_url(cls, url: Any) -> str:
        url = str(url or os.environ.get("INTERFAZE_BASE_URL", "")).strip() or HOSTED_URL
        if not _is_base_url(url):
            raise InvalidInputError(
                f"base_url must be an http(s) URL with no query, like {HOSTED_URL}. "
                "Its default is INTERFAZE_BASE_URL. Put query parameters in default_query."
            )
        return str(url.rstrip("/"))

    @field_validator("task", mode="before")
    @classmethod
    def _check_task(cls, task: Any) -> str | None:
        return check_task(task)

    @field_validator("guard", mode="before")
    @classmethod
    def _check_guard(cls, guard: Any) -> list[str] | None:
        return check_guard(guard) or None

    @field_validator("timeout")
    @classmethod
    def _check_timeout(cls, timeout: Any) -> Any:
        if hasattr(timeout, "as_dict"):
            # As plain numbers, which every framework can serialize.
            timeout = (timeout.connect, timeout.read, timeout.write, timeout.pool)
        limits = timeout if isinstance(timeout, tuple | list) else [timeout]
        # The fourth is the wait for a free connection, which may be no time at all.
        waits = limits[:3] if list(limits[3:]) == [0] else limits
        if not all(map(_is_time_limit, waits)):
            raise InvalidInputError(
                f"timeout must be a positive number of seconds, not {timeout!r}."
            )
        return timeout

    @field_validator("max_retries", mode="before")
    @classmethod
    def _default_retries(cls, retries: Any) -> Any:
        return _DEFAULT_RETRIES if retries is None else retries

    @model_validator(mode="after")
    def _move_login_to_headers(self) -> Self:
        vars(self).update(move_login(self.base_url or "", self.default_headers))
        return self

    @model_validator(mode="after")
    def _check_access(self) -> Self:
        hosted = urlsplit(self.base_url or HOSTED_URL).hostname == HOSTED_HOST
        if hosted and not (self.api_key or self.keyless or _has_login(self.default_headers)):
            raise InvalidInputError(
                "No API key. Set INTERFAZE_API_KEY or pass api_key=..., or pass keyless=True "
                "to use the service's quota for each IP address."
            )
        if self.proxy and (self.http_client or self.http_async_client):
            raise InvalidInputError("Set the proxy on your HTTP client, not beside it.")
        return self

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        memo = {} if memo is None else memo
        for name in self._live_fields:
            memo[id(getattr(self, name))] = getattr(self, name)
        return super().__deepcopy__(memo)

    def __getstate__(self) -> dict[str, Any]:
        # Not `super()`: LlamaIndex's version deletes what it cannot pickle from the live object.
        state = BaseModel.__getstate__(self)
        fields = state["__dict__"] = dict(state["__dict__"])
        for name in self._live_fields:
            if not can_pickle(fields[name]):
                warnings.warn(f"{name} cannot be pickled, so the copy is without it.", stacklevel=2)
                fields[name] = None
        if private := state["__pydantic_private__"]:
            state["__pydantic_private__"] = {
                name: value
                for name, value in private.items()
                if not isinstance(value, RunTimeState)
            }
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = with_defaults(type(self), state)
        tie_stored_login(state["__dict__"])
        super().__setstate__(state)
        # LlamaIndex's version runs the constructor, which forgets these.
        if private := state["__pydantic_private__"]:
            object.__setattr__(self, "__pydantic_private__", private)


def _validate(construct: Callable[..., None], settings: dict[str, Any]) -> None:
    try:
        return construct(**settings)
    except ValidationError as error:
        invalid = invalid_settings(error.title, error.errors())
    # Outside the handler, so that pydantic's error and its inputs are not kept as context.
    raise invalid


def _validate_in_place(copy: Settings, changed: set[str]) -> None:
    """Give a copy's changed fields the values that a new object would have.

    Pydantic's `model_copy` validates nothing.
    """
    cls = type(copy)
    given = copy.model_fields_set | {"api_key", "base_url", "default_headers"}
    given &= cls.model_fields.keys()
    new = cls.__new__(cls)
    # Not the class's own constructor, which may take other arguments.
    _validate(partial(BaseModel.__init__, new), {name: getattr(copy, name) for name in given})
    set_by_validators = {"base_url", "default_headers"} | (new.model_fields_set - given)
    for name in (changed | set_by_validators) - {"api_key"}:
        vars(copy)[name] = getattr(new, name)
    # A key that is taken away must not come back from the environment.
    vars(copy)["api_key"] = _given_key(copy.api_key)


def _is_base_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(has_address) and not (parts.query or parts.fragment) and url.isprintable()


def _is_time_limit(seconds: object) -> bool:
    return seconds is None or (isinstance(seconds, int | float) and seconds > 0)


def _has_login(headers: Mapping[str, Any] | None) -> bool:
    return any(name.lower() == "authorization" for name in headers or ())


def check_task(task: object) -> str | None:
    """Return a task's name as the service spells it."""
    if task is None:
        return None
    name = task.strip().lower() if isinstance(task, str) else None
    if name not in TASK_NAMES:
        raise InvalidInputError(f"Unknown task {task!r}. Choose one of: {', '.join(TASK_NAMES)}.")
    return name


def check_guard(guard: object) -> list[str]:
    """Return the codes of a string such as `"S1, S2"`, or of a list of them."""
    if guard is None:
        return []
    items = guard if isinstance(guard, Iterable) and not isinstance(guard, str) else [guard]
    codes = [code for item in items for code in split_codes(item)]
    for code in codes:
        if code not in GUARD_CODES:
            raise InvalidInputError(
                f"Unknown guard code {code!r}. Choose from: {', '.join(GUARD_CODES)}."
            )
    return codes


def split_codes(text: object) -> list[str]:
    """Return the guard codes in a text, known or not."""
    return (text if isinstance(text, str) else repr(text)).upper().replace(",", " ").split()


def clean_key(key: object) -> str:
    """Return a key without the white space around it. The error for a bad one never shows it."""
    if isinstance(key, SecretStr):
        key = key.get_secret_value()
    if key is None:
        return ""
    if not isinstance(key, str) or not (key.strip().isascii() and key.strip().isprintable()):
        raise InvalidInputError(
            "The API key must be a string of printable ASCII. "
            "Copy it again into api_key or INTERFAZE_API_KEY."
        )
    return key.strip()


def _given_key(key: object) -> Any:
    if callable(key):
        return key
    return SecretStr(cleaned) if (cleaned := clean_key(key)) else None
