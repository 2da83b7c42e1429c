"""The service's tasks as tools for any model's agent."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, PrivateAttr, ValidationError

from ..._errors import InterfazeError, InvalidInputError
from ..._media.source import is_url
from ..._tasks.compact import compact_precontext
from ..._tasks.reader import Attempts
from ..._tasks.requests import TaskRequest, ask
from .._run.recent import Recent
from .._run.settings import CachedSettings
from .._run.single import afinish, asend, finish, send
from .._stages import Work
from . import reading, texts
from .arguments import (
    FindArguments,
    ForecastArguments,
    OcrArguments,
    SearchArguments,
    TranscribeArguments,
    TranslateArguments,
    UrlArguments,
)


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool returned. As a string it is `text`."""

    text: str
    """For the model: compact, and marked where it was cut."""
    raw: dict[str, Any] = field(repr=False)
    """All of it: `name` and `result`, and `results` if the service ran the task several times."""

    def __str__(self) -> str:
        return self.text


class _TaskTool(NamedTuple):
    description: str
    arguments: type[BaseModel]
    request: Callable[[Any], TaskRequest]
    text_for_model: Callable[[list[Any]], Iterable[str]]


class _FileTool(NamedTuple):
    """A tool that reads a file as a loader does, and can go on where its text was cut."""

    description: str
    arguments: type[BaseModel]
    work: Callable[[Any, CachedSettings, reading.Memory, int], Work[reading.Reading]]


def _finding(arguments: FindArguments) -> dict[str, Any]:
    return {"prompt": f"Find this: {arguments.find}"} if arguments.find.strip() else {}


# The prefix matters: on a self-hosted server, a tool named like a built-in one captures its calls.
_TOOLS: dict[str, _TaskTool | _FileTool] = {
    "interfaze_ocr": _FileTool(
        "Read the text in an image, a PDF or a Word file.", OcrArguments, reading.read_pages
    ),
    "interfaze_transcribe": _FileTool(
        "Write down the speech in a recording or a video, with times and speakers.",
        TranscribeArguments,
        reading.read_speech,
    ),
    "interfaze_web_search": _TaskTool(
        "Search the web. Returns each hit's title, URL and summary.",
        SearchArguments,
        lambda given: ask.web_search(given.query),
        texts.hits,
    ),
    "interfaze_scrape": _TaskTool(
        "Get the content of a web page, or parts of it.",
        FindArguments,
        lambda given: ask.scrape(given.url, **_finding(given)),
        texts.web_page,
    ),
    "interfaze_translate": _TaskTool(
        "Translate text into another language.",
        TranslateArguments,
        lambda given: ask.translate(given.text, to=given.to),
        texts.translations,
    ),
    "interfaze_object_detection": _TaskTool(
        "Find objects in an image or a PDF. Returns each one's label and box in pixels.",
        FindArguments,
        lambda given: ask.object_detection(given.url, **_finding(given)),
        texts.objects,
    ),
    "interfaze_gui_detection": _TaskTool(
        "Find buttons, fields and icons in a screenshot. Returns each one's box in pixels.",
        FindArguments,
        lambda given: ask.gui_detection(given.url, **_finding(given)),
        texts.objects,
    ),
    "interfaze_forecast": _TaskTool(
        "Continue the time series in a CSV file of dates and values.",
        ForecastArguments,
        lambda given: ask.forecast(given.url, periods=given.periods, unit=given.unit),
        texts.predictions,
    ),
}


class Toolbox(CachedSettings):
    """The settings that a set of tools shares. `cache_dir` serves OCR and transcription."""

    max_chars: int = Field(default=8000, ge=100)
    """The most text that the model gets from one call."""

    artifacts: Literal["full", "compact"] = "full"
    """What the full result keeps. `"compact"` leaves out boxes, masks and the bodies of pages."""

    _memory: reading.Memory = PrivateAttr(default_factory=lambda: Recent(16))

    def plain_tools(self) -> list["Tool"]:
        """Return every tool, in no framework's form."""
        return [Tool(name, self) for name in _TOOLS]


@dataclass(frozen=True, slots=True)
class Tool:
    """One tool, from `Toolbox.plain_tools`."""

    name: str
    """What the model calls it, such as `interfaze_ocr`."""
    _toolbox: Toolbox = field(repr=False, hash=False)

    @property
    def description(self) -> str:
        """What the model is told of it."""
        return _TOOLS[self.name].description

    @property
    def arguments(self) -> type[BaseModel]:
        """The schema of its arguments."""
        return _TOOLS[self.name].arguments

    def run(self, /, *args: Any, **kwargs: Any) -> ToolResult:
        """Run it with the arguments that a model chose."""
        tool, toolbox = _TOOLS[self.name], self._toolbox
        with self._bounding_errors():
            given = self._checked(args, kwargs)
            if isinstance(tool, _FileTool):
                work = tool.work(given, toolbox, toolbox._memory, toolbox.max_chars)
                return self._result(*finish(work, toolbox))
            request = tool.request(given)
            return self._described(tool, request.task, send(request, toolbox))

    async def arun(self, /, *args: Any, **kwargs: Any) -> ToolResult:
        """Run it with the arguments that a model chose."""
        tool, toolbox = _TOOLS[self.name], self._toolbox
        with self._bounding_errors():
            given = self._checked(args, kwargs)
            if isinstance(tool, _FileTool):
                work = tool.work(given, toolbox, toolbox._memory, toolbox.max_chars)
                return self._result(*await afinish(work, toolbox))
            request = tool.request(given)
            return self._described(tool, request.task, await asend(request, toolbox))

    def _checked(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> BaseModel:
        names = list(self.arguments.model_fields)
        by_position = dict(zip(names, args, strict=False))
        if len(args) > len(names) or by_position.keys() & kwargs.keys():
            raise InvalidInputError(f"{self.name} takes {', '.join(names)}, each once.")
        try:
            given = self.arguments.model_validate(by_position | kwargs)
        except ValidationError as error:
            problems = ". ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())
            raise InvalidInputError(f"Bad arguments for {self.name}. {problems}.") from None
        if isinstance(given, UrlArguments) and not is_url(given.url):
            raise InvalidInputError("url must be an http(s) URL. Local files are never read.")
        return given

    def _described(self, tool: _TaskTool, task: str, attempts: Attempts) -> ToolResult:
        results, warning = attempts
        text = "\n".join(tool.text_for_model(results)).strip() or texts.as_it_came(results)
        text = f"[{warning}]\n{text}" if warning else text
        return self._result(task, results, texts.cut(text, self._toolbox.max_chars))

    def _result(self, task: str, results: list[Any], text: str) -> ToolResult:
        entries = [{"name": task, "result": result} for result in results or [None]]
        if self._toolbox.artifacts == "compact":
            entries = compact_precontext(entries)
        return ToolResult(text, {**entries[0], "results": entries} if entries[1:] else entries[0])

    @contextmanager
    def _bounding_errors(self) -> Iterator[None]:
        # Agents hand an error's text to the model too, and it may quote a whole web page.
        try:
            yield
        except InterfazeError as error:
            error.args = (texts.cut(str(error), self._toolbox.max_chars),)
            raise
