"""`client.models`."""

from collections.abc import AsyncIterator, Generator
from typing import Any, Unpack
from urllib.parse import quote

from openai.pagination import AsyncPage, SyncPage
from openai.types import Model

from .. import _json
from .._errors import InvalidInputError
from .._request.build import build_http_options
from .._request.options import RequestOptions
from .._transport.loop import aget, get
from .._transport.protocols import HttpResponse
from .._transport.sender import Sender
from .backend import Backend


class _Lookup:
    """A request for one model, or for all."""

    def __init__(self, backend: Backend, model: str | None, options: RequestOptions) -> None:
        if model == "":
            raise InvalidInputError("The model's name is empty.")
        self._key = "data" if model is None else "id"
        path = "/models" if model is None else f"/models/{quote(model, safe='')}"
        self._sender = Sender(
            backend.settings, path, build_http_options(backend.settings, options), backend.pool
        )

    def get(self) -> dict[str, Any]:
        return self._read(*get(self._sender))

    async def aget(self) -> dict[str, Any]:
        return self._read(*await aget(self._sender))

    def _read(self, response: HttpResponse, content: bytes) -> dict[str, Any]:
        try:
            body = _json.loads(content)
        except ValueError:
            body = None
        if isinstance(body, dict) and body.get("error"):
            raise self._sender.failures.from_error_frame(response, content, None)
        if not isinstance(body, dict) or self._key not in body:
            raise self._sender.failures.invalid(response, "it describes no model", content)
        return body


class Models:
    """The service's models. Methods take `timeout`, `extra_headers` and `extra_query`."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def list(self, **options: Unpack[RequestOptions]) -> SyncPage[Model]:
        """Return all models."""
        return SyncPage[Model].construct(**_Lookup(self._backend, None, options).get())

    def retrieve(self, model: str, **options: Unpack[RequestOptions]) -> Model:
        """Return one model. A self-hosted server has only `list`."""
        return Model.construct(**_Lookup(self._backend, model, options).get())


class AsyncModelList:
    """Await it for the page, or iterate it with `async for`."""

    def __init__(self, lookup: _Lookup) -> None:
        self._lookup = lookup

    def __await__(self) -> Generator[Any, None, AsyncPage[Model]]:
        return self._page().__await__()

    async def __aiter__(self) -> AsyncIterator[Model]:
        for model in (await self._page()).data:
            yield model

    async def _page(self) -> AsyncPage[Model]:
        return AsyncPage[Model].construct(**await self._lookup.aget())


class AsyncModels:
    """The service's models. Methods take `timeout`, `extra_headers` and `extra_query`."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def list(self, **options: Unpack[RequestOptions]) -> AsyncModelList:
        """Return all models."""
        return AsyncModelList(_Lookup(self._backend, None, options))

    async def retrieve(self, model: str, **options: Unpack[RequestOptions]) -> Model:
        """Return one model. A self-hosted server has only `list`."""
        return Model.construct(**await _Lookup(self._backend, model, options).aget())
