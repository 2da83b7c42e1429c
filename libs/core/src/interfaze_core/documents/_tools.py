"""The service's tasks as tools for any model's agent."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .._errors import InterfazeError, InvalidInputError
from .._media.source import is_url
from .._settings import Settings
from .._tasks.reader import Attempts
from .._tasks.requests import WITH_SPEAKERS, TaskRequest, ask
from . import _tool_texts as texts


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class UrlArguments(_Arguments):
    url: str = Field(description="A public http(s) URL. Local paths are not read.")


class FindArguments(UrlArguments):
    find: str = Field(default="", description="What to look for. Leave it empty for everything.")


class SearchArguments(_Arguments):
    query: str = Field(description="What to search for.")


class TranslateArguments(_Arguments):
    text: str = Field(description="The text to translate.")
    to: str = Field(description="The target language, by name or ISO 639-1 code.")


class ForecastArguments(UrlArguments):
    periods: int = Field(default=10, description="How many steps to predict.")
    unit: str = Field(default="days", description="The length of a step, such as days or months.")


@dataclass(frozen=True, slots=True)
class ToolResult:
    """What a tool returned. As a string it is `text`."""

    text: str
    """For the model: compact, and marked where it was cut."""
    raw: dict[str, Any] = field(repr=False)
    """All of it: `name` and `result`, and `results` if the service ran the task several times."""

    def __str__(self) -> str:
        return self.text


class _Recipe(NamedTuple):
    description: str
    arguments: type[BaseModel]
    request: Callable[[Any], TaskRequest]
    text_for_model: Callable[[list[Any]], Iterable[str]]


def _finding(arguments: FindArguments) -> dict[str, Any]:
    return {"prompt": f"Find this: {arguments.find}"} if arguments.find.strip() else {}


# The prefix matters: on Lite, a tool named like a built-in one captures the calls meant for that.
_RECIPES = {
    "interfaze_ocr": _Recipe(
        "Read the text in an image, a PDF or a Word file.",
        UrlArguments,
        lambda given: ask.ocr(given.url),
        texts.pages,
    ),
    "interfaze_transcribe": _Recipe(
        "Write down the speech in a recording or a video, with times and speakers.",
        UrlArguments,
        lambda given: ask.transcribe(given.url, prompt=WITH_SPEAKERS),
        texts.speech,
    ),
    "interfaze_web_search": _Recipe(
        "Search the web. Returns each hit's title, URL and summary.",
        SearchArguments,
        lambda given: ask.web_search(given.query),
        texts.hits,
    ),
    "interfaze_scrape": _Recipe(
        "Get the content of a web page, or parts of it.",
        FindArguments,
        lambda given: ask.scrape(given.url, **_finding(given)),
        texts.web_page,
    ),
    "interfaze_translate": _Recipe(
        "Translate text into another language.",
        TranslateArguments,
        lambda given: ask.translate(given.text, to=given.to),
        texts.translations,
    ),
    "interfaze_object_detection": _Recipe(
        "Find objects in an image or a PDF. Returns each one's label and box in pixels.",
        FindArguments,
        lambda given: ask.object_detection(given.url, **_finding(given)),
        texts.objects,
    ),
    "interfaze_gui_detection": _Recipe(
        "Find buttons, fields and icons in a screenshot. Returns each one's box in pixels.",
        FindArguments,
        lambda given: ask.gui_detection(given.url, **_finding(given)),
        texts.objects,
    ),
    "interfaze_forecast": _Recipe(
        "Continue the time series in a CSV file of dates and values.",
        ForecastArguments,
        lambda given: ask.forecast(given.url, periods=given.periods, unit=given.unit),
        texts.predictions,
    ),
}


class Toolbox(Settings):
    """The settings that a set of tools shares."""

    max_chars: int = Field(default=8000, ge=100)
    """The most text that the model gets from one call."""

    def plain_tools(self) -> list["Tool"]:
        """Return every tool, in no framework's form."""
        return [Tool(name, self) for name in _RECIPES]


@dataclass(frozen=True, slots=True)
class Tool:
    """One tool, from `Toolbox.plain_tools`."""

    name: str
    _toolbox: Toolbox = field(repr=False, hash=False)

    @property
    def description(self) -> str:
        """What the model is told of it."""
        return _RECIPES[self.name].description

    @property
    def arguments(self) -> type[BaseModel]:
        """The schema of its arguments."""
        return _RECIPES[self.name].arguments

    def run(self, /, *args: Any, **kwargs: Any) -> ToolResult:
        """Run it with the arguments that a model chose."""
        with self._bounding_errors():
            request = self._request(args, kwargs)
            return self._result(request.task, request.run(self._toolbox))

    async def arun(self, /, *args: Any, **kwargs: Any) -> ToolResult:
        """Run it with the arguments that a model chose."""
        with self._bounding_errors():
            request = self._request(args, kwargs)
            return self._result(request.task, await request.arun(self._toolbox))

    def _request(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> TaskRequest:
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
        return _RECIPES[self.name].request(given)

    def _result(self, task: str, attempts: Attempts) -> ToolResult:
        results, warning = attempts
        text = "\n".join(_RECIPES[self.name].text_for_model(results)).strip()
        # A model can read a result of a form that we do not know.
        text = text or (json.dumps(results, ensure_ascii=False) if results else texts.NOTHING)
        text = f"[{warning}]\n{text}" if warning else text
        entries = [{"name": task, "result": result} for result in results or [None]]
        raw = {**entries[0], "results": entries} if len(entries) > 1 else entries[0]
        return ToolResult(texts.cut(text, self._toolbox.max_chars), raw)

    @contextmanager
    def _bounding_errors(self) -> Iterator[None]:
        # Agents hand an error's text to the model too, and it may quote a whole web page.
        try:
            yield
        except InterfazeError as error:
            error.args = (texts.cut(str(error), self._toolbox.max_chars),)
            raise
