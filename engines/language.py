"""Answers with SmolLM2, on llama.cpp."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xllamacpp

from interfaze_core.testing import FakeError, FakeReply

from . import THREADS, models
from .convert import llama

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT_TOKENS = 8192
# As on a self-hosted server.
_DEFAULTS = {"temperature": 0, "top_p": 1, "max_tokens": 4096, "response_format": None}


def prepare() -> Path:
    """Return the model's file, which is made on first use."""
    folder = models.fetch(MODEL, ["*.json", "merges.txt", "model.safetensors"], llama.convert)
    return folder / llama.FILE_NAME


class LanguageModel:
    """The language model. It calls no tools."""

    def __init__(self) -> None:
        params = xllamacpp.CommonParams()
        params.model.path = str(prepare())
        params.n_ctx = CONTEXT_TOKENS
        params.n_parallel = 1
        params.cpuparams.n_threads = THREADS
        params.cpuparams_batch.n_threads = THREADS
        params.cache_ram_mib = 0
        params.verbosity = 0
        params.offline = True
        params.ui = False
        self._server = xllamacpp.Server(params)

    def answer(self, messages: list[Any], body: Mapping[str, Any]) -> FakeReply | FakeError:
        """Return the answer, token by token. A schema is only a grammar, and is not in the prompt.

        Args:
            messages: The chat, as plain text.
            body: The request, for its sampling options and its `response_format`.
        """
        request = {
            **{name: body.get(name) or default for name, default in _DEFAULTS.items()},
            "messages": messages,
            "stream": True,
            "stream_options": {"include_usage": True},
            # A reused prompt is computed in other batches, which can change the answer.
            "cache_prompt": False,
        }
        chunks: list[dict[str, Any]] = []
        self._server.handle_chat_completions(request, chunks.append)
        last = chunks.pop()
        if error := last.get("error"):
            return FakeError(error["code"], error["message"], type=error["type"])
        choices = [chunk["choices"][0] for chunk in chunks]
        return FakeReply(
            [text for choice in choices if (text := choice["delta"].get("content"))],
            finish_reason=choices[-1]["finish_reason"],
            usage=last["usage"],
        )
