"""`InterfazeToolSpec`."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, ClassVar, Literal, Unpack, cast

from llama_index.core.tools import ToolMetadata
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec

from interfaze_core.documents import PacingOptions, Toolbox


class ToolOptions(PacingOptions, total=False):
    """The fields of `ToolSettings`, and its other name for one."""

    max_chars: int
    artifacts: Literal["full", "compact"]
    cache_dir: str | PathLike[str] | None
    api_base: str | None


class ToolSettings(Toolbox):
    """Core's tools, with LlamaIndex's name for the base URL."""

    _aliases: ClassVar[Mapping[str, str]] = {"api_base": "base_url"}

    def __reduce__(self) -> tuple[Any, ...]:
        # As the public class: only the constructor needs the other names.
        return object.__new__, (Toolbox,), self.__getstate__()


class InterfazeToolSpec(BaseToolSpec):
    """OCR, transcription, search, scraping, translation, detection and forecasts, for any agent.

    The model gets compact text, and the full result is the output's `raw_output.raw`. Each tool is
    also a method, such as `interfaze_ocr`, with an async twin, such as `ainterfaze_ocr`.

    ```python
    agent = FunctionAgent(llm=llm, tools=InterfazeToolSpec().to_tool_list())
    ```

    Args:
        options: The fields of `interfaze_core.documents.Toolbox`, which include all settings.
    """

    __module__ = "llama_index.tools.interfaze"  # The path that pickles name.

    def __init__(self, **options: Unpack[ToolOptions]) -> None:
        toolbox = ToolSettings(**cast(Any, options))
        self._tools = {tool.name: tool for tool in toolbox.plain_tools()}
        self.spec_functions = [(name, f"a{name}") for name in self._tools]
        for name, tool in self._tools.items():
            setattr(self, name, tool.run)
            setattr(self, f"a{name}", tool.arun)

    def get_metadata_from_fn_name(
        self, fn_name: str, spec_functions: list[SPEC_FUNCTION_TYPE] | None = None
    ) -> ToolMetadata | None:
        """Return what the model is told of a tool."""
        tool = self._tools.get(fn_name.removeprefix("a"))
        if tool is None:
            return None
        return ToolMetadata(tool.description, tool.name, tool.arguments)
