"""The settings of whatever sends many requests: loaders, retrievers and tools."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field, PrivateAttr, field_serializer, field_validator

from ..._errors import InvalidInputError
from ..._settings import Settings
from ..._url_secrets import without_login
from .pace import Pace


class PacedSettings(Settings):
    """Settings with a rate limit, which all the calls of one object share."""

    _live_fields: ClassVar[tuple[str, ...]] = (*Settings._live_fields, "rate_limiter")

    requests_per_second: float | None = Field(default=None, gt=0)
    """The most requests to start in a second, evenly spaced. Retries count."""

    rate_limiter: Any = Field(default=None, exclude=True, repr=False)
    """A rate limiter of LangChain or LlamaIndex, which is asked before each request and retry."""

    _pace: Pace = PrivateAttr(default_factory=Pace)

    @field_validator("rate_limiter")
    @classmethod
    def _check_rate_limiter(cls, limiter: Any) -> Any:
        if limiter is not None and not callable(getattr(limiter, "acquire", None)):
            raise InvalidInputError(
                "rate_limiter must be a rate limiter of LangChain or LlamaIndex. "
                "For a number, use requests_per_second."
            )
        return limiter


class CachedSettings(PacedSettings):
    """Settings with a rate limit and a cache."""

    cache_dir: Path | str | None = None
    """A folder or an fsspec URL in which to keep results, so that nothing is paid for twice."""

    @field_validator("cache_dir", mode="before")
    @classmethod
    def _keep_urls_as_text(cls, folder: Any) -> Any:
        is_url = isinstance(folder, str) and "://" in folder
        return Path(folder) if isinstance(folder, str | os.PathLike) and not is_url else folder

    @field_serializer("cache_dir")
    def _dump_cache_dir(self, folder: Path | str | None) -> str | None:
        # As text, since LlamaIndex hands a plain dump to `json`.
        return None if folder is None else without_login(str(folder))

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        for name, value in super().__repr_args__():
            is_url = name == "cache_dir" and isinstance(value, str)
            yield name, without_login(value) if is_url else value
