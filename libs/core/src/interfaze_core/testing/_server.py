"""The stand-in itself: its routes, its script and its record of requests."""

import json
import threading
from collections import deque
from typing import Any, Self

from ._canned import canned_reply
from ._http import Server
from ._rules import first_fault
from ._script import (
    Dialect,
    FakeError,
    FakeRaw,
    FakeReply,
    FakeRequest,
    ScriptedResponse,
    ScriptStep,
)
from ._wire import as_json, render_error, render_reply

_MODELS = {"hosted": ("interfaze-1", "interfaze-1-lite"), "lite": ("interfaze-lite",)}


class FakeInterfaze:
    """An HTTP server on loopback that behaves like Interfaze. Use it in a `with` block.

    Args:
        steps: The script. See `script`.
        dialect: `"hosted"` for the hosted service, `"lite"` for the self-hosted server.
        api_key: If set, any other key is refused. Hosted lets a request with no key through.
        port: By default, any free port.
        record: Whether to keep each request in `requests`.
    """

    def __init__(
        self,
        *steps: ScriptStep,
        dialect: Dialect = "hosted",
        api_key: str | None = None,
        port: int = 0,
        record: bool = True,
    ) -> None:
        if dialect not in _MODELS:
            raise ValueError(f"Unknown dialect {dialect!r}. Choose 'hosted' or 'lite'.")
        self.dialect = dialect
        self.api_key = api_key
        self.requests: list[FakeRequest] = []
        """Every request so far, refused ones too."""
        self._port = port
        self._record = record
        self._lock = threading.Lock()
        self._server: Server | None = None
        self._script_error: Exception | None = None
        self.script(*steps)

    def script(self, *steps: ScriptStep) -> None:
        """Replace the script.

        Each value answers one chat request, in order; a string stands for a `FakeReply` with that
        text. A function of the request answers all requests from then on. Where it returns `None`,
        and after the last value, replies are canned.
        """
        for step in steps:
            if not callable(step):
                _check_response(step)
        self._steps = deque(steps)

    @property
    def base_url(self) -> str:
        """The URL to give a client."""
        return f"http://127.0.0.1:{self._running().server_address[1]}/v1"

    @property
    def open_connections(self) -> int:
        """How many connections are open now."""
        return len(self._running().connections)

    def __enter__(self) -> Self:
        self._server = Server(self._port, self._respond)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._running().stop()
        self._server = None
        # The client saw only an HTTP 500, which could hide a failed assertion in the script.
        error, self._script_error = self._script_error, None
        if error:
            raise error

    def _running(self) -> Server:
        if self._server is None:
            raise RuntimeError("FakeInterfaze is not running. Use it in a `with` block.")
        return self._server

    def _respond(
        self, method: str, path: str, headers: dict[str, str], body: bytes, connection: int
    ) -> FakeRaw:
        request = FakeRequest(method, path, headers, _parse(body), connection, self.dialect)
        if self._record:
            self.requests.append(request)
        try:
            return self._render(self._route(request), request)
        except Exception as error:
            self._script_error = error
            return render_error(FakeError(500, f"The script raised {error!r}"), request)

    def _render(self, response: ScriptedResponse, request: FakeRequest) -> FakeRaw:
        if isinstance(response, FakeRaw):
            return response
        if isinstance(response, FakeError):
            return render_error(response, request)
        reply = FakeReply(response) if isinstance(response, str) else response
        if reply.delay and self._server:
            self._server.stopping.wait(reply.delay)
        return render_reply(reply, request)

    def _route(self, request: FakeRequest) -> ScriptedResponse:
        hosted = self.dialect == "hosted"
        route = f"{request.method} {request.path.partition('?')[0]}"
        if not hosted and route == "GET /health":
            return as_json({"status": "ok"})
        if not self._accepts(request.headers.get("authorization")):
            return FakeError(401, "Invalid API key", code="insufficient_quota")
        if route == "POST /v1/chat/completions":
            if fault := first_fault(request):
                return FakeError(*fault, code="invalid_request")
            return self._next_response(request)
        if route == "GET /v1/models":
            models = [_model(name, hosted=hosted) for name in _MODELS[self.dialect]]
            return as_json({"object": "list", "data": models})
        if hosted and route.startswith("GET /v1/models/"):
            return _one_hosted_model(route.removeprefix("GET /v1/models/"))
        return FakeError(404, "Not found")

    def _accepts(self, authorization: str | None) -> bool:
        if not self.api_key or authorization == f"Bearer {self.api_key}":
            return True
        # The hosted service has a quota for requests with no key.
        return self.dialect == "hosted" and not authorization

    def _next_response(self, request: FakeRequest) -> ScriptedResponse:
        with self._lock:
            step = self._steps[0] if self._steps else None
            if step is not None and not callable(step):
                self._steps.popleft()
        response = step(request) if callable(step) else step
        return canned_reply(request) if response is None else _check_response(response)


def _check_response(response: object) -> ScriptedResponse:
    if not isinstance(response, str | FakeReply | FakeError | FakeRaw):
        raise TypeError(
            f"A scripted reply is a str, FakeReply, FakeError or FakeRaw, not {response!r}."
        )
    return response


def _parse(body: bytes) -> dict[str, Any]:
    try:
        value = json.loads(body)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _one_hosted_model(name: str) -> ScriptedResponse:
    if name not in _MODELS["hosted"]:
        return FakeError(404, "No such model", code="model_not_found")
    return as_json(_model(name, hosted=True))


def _model(name: str, *, hosted: bool) -> dict[str, str]:
    model = {"id": name, "object": "model", "owned_by": "interfaze"}
    return {**model, "name": name} if hosted else model
