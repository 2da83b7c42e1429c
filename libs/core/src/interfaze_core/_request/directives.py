"""Tasks and guards, which the service reads from tags in the system message.

Retrieved documents are often pasted into that message, so text may add a guard but never weaken
one, and a `<task>` tag counts only where a message's author would have put it.
"""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._service import GUARD_CODES, TASK_NAMES
from .._settings import check_guard, check_task, split_codes

_GUARD_TAG = re.compile(r"<guard>([^<]*)</guard>")
_OPENING_TASK_TAG = re.compile(r"\s*<task>\s*(\w+)\s*</task>", re.IGNORECASE)
# The service reads a task tag in any case, and a guard tag only in lower case.
_LIVE_TAG = re.compile(r"<(/?(?:(?i:task)|guard))>")
# A self-hosted server takes a text like "[audio ref-0] ..." for its own note, and skips it.
_LIKE_A_NOTE = re.compile(r"\[\w+ ref-")


@dataclass(frozen=True, slots=True)
class SystemPrompt:
    """The one system message, and the directives in it."""

    text: str
    task: str | None
    guard: tuple[str, ...]


def system_prompt(texts: Iterable[str], task: object, guard: object) -> SystemPrompt:
    """Merge system messages and directives. The hosted service reads only the first message."""
    chosen, codes = check_task(task), check_guard(guard)
    prompts = []
    for original in texts:
        text = _GUARD_TAG.sub(lambda tag: _take_guard(tag, codes), original)
        text, chosen = _take_task(text, chosen)
        if text != original:
            text = text.strip()
        if "<guard>" in text:
            warnings.warn(
                "A <guard> tag in a system message holds something other than guard codes, so it "
                "is sent as escaped text. Its known codes still apply.",
                stacklevel=2,
            )
        if text:
            prompts.append(_LIVE_TAG.sub(r"&lt;\1&gt;", text))
    return _with_directives(prompts, chosen, codes)


def _with_directives(prompts: list[str], task: str | None, codes: list[str]) -> SystemPrompt:
    # ALL works only on its own.
    guard = ("ALL",) if "ALL" in codes else tuple(dict.fromkeys(codes))
    lines = []
    if task:
        lines.append(f"<task>{task}</task>")
    if guard:
        lines.append(f"<guard>{', '.join(guard)}</guard>")
    if prompts:
        lines.append("\n\n".join(prompts))
    return SystemPrompt("\n".join(lines), task, guard)


def checkable(turn: dict[str, Any]) -> dict[str, Any]:
    """Return a turn in which a guard passes over none of the user's text."""
    if turn.get("role") != "user":
        return turn
    content = turn.get("content") or ""
    if isinstance(content, str):
        return {**turn, "content": _unlike_a_note(content)}
    parts = [
        {**part, "text": _unlike_a_note(part["text"])} if "text" in part else part
        for part in content
    ]
    return {**turn, "content": parts}


def _unlike_a_note(text: str) -> str:
    return f" {text}" if _LIKE_A_NOTE.match(text) else text


def _take_task(text: str, chosen: str | None) -> tuple[str, str | None]:
    """Return a text without its opening task tag, and the task. No tag overrides a `chosen` one."""
    if not (opening := _OPENING_TASK_TAG.match(text)):
        return text, chosen
    named = opening[1].lower()
    if named in TASK_NAMES and chosen in (None, named):
        return text[opening.end() :], named
    return text, chosen


def _take_guard(tag: re.Match[str], codes: list[str]) -> str:
    """Add a tag's known codes to `codes`. The tag stays in the text if it holds anything else."""
    found = split_codes(tag[1])
    known = [code for code in found if code in GUARD_CODES]
    codes += known
    return "" if known and known == found else tag[0]
