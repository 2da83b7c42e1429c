"""`InterfazeToolkit`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit, StructuredTool, ToolException

import interfaze_core as core
from interfaze_core.documents import Tool, Toolbox

from .._child_runs import achild_runs, child_runs
from .convert import model_errors

# What a model can mend by calling differently. A wrong key or an outage is raised to the program.
_FOR_THE_MODEL = (
    core.InvalidInputError,
    core.ReplyError,
    core.BadRequestError,
    core.RequestTooLargeError,
    core.UnprocessableEntityError,
)


class InterfazeToolkit(Toolbox, BaseToolkit):
    """OCR, transcription, search, scraping, translation, detection and forecasts, for any agent.

    ```python
    agent = create_agent(model, tools=InterfazeToolkit().get_tools())
    ```
    """

    __module__ = "langchain_interfaze"  # The path that pickles name.

    def get_tools(self) -> list[BaseTool]:
        """Return the tools. The model gets compact text, and the full result is the artifact."""
        return [_to_langchain(tool) for tool in self.plain_tools()]


def _to_langchain(tool: Tool) -> BaseTool:
    def run(*args: Any, **kwargs: Any) -> tuple[str, dict[str, Any]]:
        with child_runs(), _tool_errors():
            result = tool.run(*args, **kwargs)
        return result.text, result.raw

    async def arun(*args: Any, **kwargs: Any) -> tuple[str, dict[str, Any]]:
        async with achild_runs():
            with _tool_errors():
                result = await tool.arun(*args, **kwargs)
        return result.text, result.raw

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.arguments,
        func=run,
        coroutine=arun,
        response_format="content_and_artifact",
        handle_tool_error=True,
        handle_validation_error=str,
    )


@contextmanager
def _tool_errors() -> Iterator[None]:
    with model_errors():
        try:
            yield
        except _FOR_THE_MODEL as error:
            raise ToolException(str(error)) from error
