"""A request that has been checked and built, and is ready to send."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import pydantic_core

from .._errors import InvalidInputError
from .._reply.decoder import DecodeOptions
from .._reply.forced import RequiredCall


# Pickles hold the fields of these two by name, so a new one needs a default.
@dataclass(frozen=True)
class HttpOptions:
    """All that goes with a request apart from its body."""

    headers: dict[str, Any] = field(repr=False)
    query: dict[str, Any] = field(repr=False)
    timeout: Any
    max_retries: int
    stream_chunk_timeout: float | None


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    """One request, and how to read its reply."""

    body: dict[str, Any] = field(repr=False)
    http: HttpOptions
    task: str | None
    stream: bool
    decoding: DecodeOptions
    required: RequiredCall | None
    raw_chunks: bool = False
    """Whether the caller gets the service's own chunks, in place of events."""

    def to_plain(self) -> dict[str, Any]:
        """Return it as a pickle holds it, with none of our classes."""
        return vars(self) | {
            "http": vars(self.http),
            "decoding": asdict(self.decoding),
            "required": asdict(self.required) if self.required else None,
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        """Undo `to_plain`."""
        parts: dict[str, Any] = {
            "http": HttpOptions(**plain["http"]),
            "decoding": DecodeOptions(**plain["decoding"]),
            "required": RequiredCall(**plain["required"]) if plain["required"] else None,
        }
        return cls(**plain | parts)

    def encode(self) -> bytes:
        """Return the body as JSON."""
        try:
            return pydantic_core.to_json(self.body)
        except pydantic_core.PydanticSerializationError:
            pass
        try:
            # Lone surrogates, as in a file name that was not UTF-8, can still go as escapes.
            return json.dumps(self.body).encode()
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"The request cannot be written as JSON: {error}.") from None
