"""Interfaze as a LlamaIndex LLM."""

from contextlib import suppress as _suppress
from importlib import metadata as _metadata

from . import _spans  # noqa: F401
from ._capture import capture
from ._citations import citations
from ._llm import Interfaze

__all__ = ["Interfaze", "capture", "citations"]

with _suppress(_metadata.PackageNotFoundError):  # The source may be copied, and not installed.
    __version__ = _metadata.version("llama-index-interfaze")
