"""Embeds text with MiniLM. Interfaze has no embeddings, and a vector index needs some."""

from functools import cache
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings
from llama_index.core.embeddings import BaseEmbedding
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from . import models

MODEL = "Xenova/all-MiniLM-L6-v2"
# The length at which the model's makers cut a text.
_MOST_TOKENS = 256


def prepare() -> Path:
    """Return the model's folder, which is downloaded on first use."""
    return models.fetch(MODEL, ["onnx/model.onnx", "tokenizer.json"])


def embed(text: str) -> list[float]:
    """Return a text's vector, of length 1."""
    tokenizer, session = _loaded()
    tokens = tokenizer.encode(text)
    inputs = {
        "input_ids": [tokens.ids],
        "attention_mask": [tokens.attention_mask],
        "token_type_ids": [tokens.type_ids],
    }
    [[vectors]] = session.run(["last_hidden_state"], inputs)
    mean = vectors.mean(axis=0)
    return (mean / np.linalg.norm(mean)).tolist()


@cache
def _loaded() -> tuple[Tokenizer, InferenceSession]:
    folder = prepare()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    return tokenizer, InferenceSession(folder / "onnx/model.onnx")


class LangChainMiniLM(Embeddings):
    """MiniLM for LangChain."""

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        """Return a vector for each text."""
        return [embed(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        """Return a question's vector."""
        return embed(text)


class LlamaIndexMiniLM(BaseEmbedding):
    """MiniLM for LlamaIndex."""

    def _get_text_embedding(self, text: str) -> list[float]:
        return embed(text)

    def _get_query_embedding(self, query: str) -> list[float]:
        return embed(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return embed(query)
