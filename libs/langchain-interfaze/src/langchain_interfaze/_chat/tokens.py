"""Token estimates that need no download. Interfaze publishes no tokenizer."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any

from interfaze_core import Attachment

_BYTES_PER_TOKEN = 4  # The usual rule of thumb for English.
_PER_MESSAGE = 4  # For the role, and the marks that a chat template puts around a message.
# The service reads media with its tools, so a file's size says little of what reaches the model.
# SummarizationMiddleware drops a whole history whose last message is over 4,000 tokens.
_PER_MEDIA = {"image": 1_000, "audio": 2_000, "file": 3_000, "video": 3_000}


def token_ids(text: str) -> list[int]:
    """Return one number for each estimated token."""
    data = text.encode(errors="replace")
    return [
        int.from_bytes(data[at : at + _BYTES_PER_TOKEN])
        for at in range(0, len(data), _BYTES_PER_TOKEN)
    ]


def count_text(text: str) -> int:
    """Return the length of `token_ids(text)`."""
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def count_messages(messages: Iterator[dict[str, Any]], count: Callable[[str], int]) -> int:
    """Estimate what core would send of these messages."""
    total = context = 0
    for message in messages:
        content = message["content"]
        parts = [content] if isinstance(content, str) else content
        total += _PER_MESSAGE + sum(_count_part(part, count) for part in parts)
        total += _count_json(message.get("tool_calls"), count)
        # It is replayed only until the next user message.
        replayed = _count_json(message.get("interfaze_context"), count)
        context = 0 if message["role"] == "user" else context + replayed
    return total + context


def _count_json(value: object, count: Callable[[str], int]) -> int:
    return count(json.dumps(value, ensure_ascii=False)) if value else 0


def _count_part(part: Any, count: Callable[[str], int]) -> int:
    if isinstance(part, str):
        return count(part)
    if isinstance(part, Attachment):
        if part.base64 and (part.format or "").startswith("text/"):
            decoded_size = len(part.base64) * 3 // 4
            return decoded_size // _BYTES_PER_TOKEN
        return _PER_MEDIA[part.kind]
    if "text" in part:
        return count(str(part["text"]))
    kind = str(part.get("type"))
    return next((tokens for media, tokens in _PER_MEDIA.items() if media in kind), 0)
