"""Removes the secrets of a request's URLs from what the service says about them."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from .. import _json
from .._url_secrets import replaced, replacements
from .events import Reply

_URL = re.compile(r"""https?://[^\s"<>]+""", re.IGNORECASE)
# Where else a reply may quote a URL, apart from its text.
_OTHER_FIELDS = ("reasoning", "refusal", "precontext", "interfaze_context", "debug", "headers")


def secrets_in(content: Any) -> dict[str, str]:
    """Return `replacements` for every URL in a request's messages."""
    return replacements(_urls(content))


def without_echoes(reply: Reply, secrets: dict[str, str]) -> Reply:
    """Return a task's reply without these secrets."""
    clean = partial(scrubbed, secrets=secrets)
    try:
        answer = _json.loads(reply.text)
    except ValueError:
        text = replaced(reply.text, secrets)
    else:
        cleaned = clean(answer)
        text = reply.text if cleaned == answer else json.dumps(cleaned, ensure_ascii=False)
    others = {name: clean(getattr(reply, name)) for name in _OTHER_FIELDS}
    return replace(reply, text=text, **others)


def _urls(value: Any) -> Iterator[str]:
    if isinstance(value, str) and not value.startswith("data:"):
        if _URL.match(value) and "\n" not in value:
            yield value  # A file's URL may have spaces.
        yield from (url.rstrip(".,;:!?)]'") for url in _URL.findall(value))
    elif isinstance(value, dict):
        yield from _urls(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _urls(item)


def scrubbed(value: Any, secrets: dict[str, str]) -> Any:
    """Do as `without_echoes`, for a JSON value."""
    if isinstance(value, str):
        return replaced(value, secrets)
    if isinstance(value, list):
        return [scrubbed(item, secrets) for item in value]
    if isinstance(value, dict):
        return {replaced(key, secrets): scrubbed(item, secrets) for key, item in value.items()}
    return value
