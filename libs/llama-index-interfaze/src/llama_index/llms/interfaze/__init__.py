"""Interfaze as a LlamaIndex LLM."""

from ._llm import Interfaze

__all__ = ["Interfaze"]
