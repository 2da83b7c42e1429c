"""Interfaze as a LlamaIndex LLM."""

from ._capture import capture
from ._citations import citations
from ._llm import Interfaze

__all__ = ["Interfaze", "capture", "citations"]
