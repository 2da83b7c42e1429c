"""A guard's check with no answer.

The service has no such mode: a safe request runs the model. So the model gets one token, and
nothing is sent that the guard would not look at.
"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._errors import InvalidInputError
from .._media.attachment import Attachment, identify, resolve
from .._reply.events import Reply
from .._request.parts import read_part
from .._settings import check_guard

# The service checks only the last 64,000 characters. The overlap keeps each sentence whole once.
_WINDOW = 60_000
_OVERLAP = 2_000
_ONLY_THE_CHECK = {
    "task": None,
    "reasoning_effort": None,
    "max_tokens": 1,
    # Its cache also answers for a prompt that is only similar.
    "bypass_cache": True,
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """What a guard made of some content. It is true if the content is safe."""

    safe: bool
    """Whether the content may pass."""
    codes: list[str] = field(default_factory=list)
    """The codes that matched. A long text is checked only as far as its first match."""

    @property
    def categories(self) -> dict[str, str]:
        """The codes that matched, each with its name."""
        return Reply(guard_codes=self.codes).guard_categories

    def __bool__(self) -> bool:
        return self.safe


def guard_calls(
    content: str | Iterable[Any], codes: str | Sequence[str], options: Mapping[str, Any]
) -> list[tuple[list[dict[str, Any]], dict[str, Any]]]:
    """Return the messages and options of each call that it takes to check all the content."""
    if not (checked := check_guard(codes)):
        raise InvalidInputError('Give at least one guard code, or "ALL".')
    parts = _read_parts(content)
    contents: list[Any] = _text_windows(parts)
    if _checks_images(checked) and (images := _images(parts)):
        # They go with the first window, or alone if there is no text.
        contents = [[*contents[:1], *images], *contents[1:]]
    options = {**_ONLY_THE_CHECK, **options, "guard": checked}
    return [([{"role": "user", "content": each}], options) for each in contents]


def verdict_of(reply: Reply) -> Verdict:
    """Return what a check's reply says."""
    checks = _classifier_results(reply)
    codes = list(reply.guard_codes)
    if not codes:
        for check in checks:
            if isinstance(check, list):
                codes += map(str, check)
    # The one token may cut a verdict short of its codes.
    is_cut_verdict = reply.text.strip() == "unsafe" and "safe" not in checks
    refused = reply.refusal or reply.finish_reason == "content_filter"
    return Verdict(not (codes or is_cut_verdict or refused), codes)


def _classifier_results(reply: Reply) -> list[Any]:
    """Return what the text classifier said each time it ran: "safe", or a list of codes."""
    return [
        entry.get("result")
        for entry in reply.precontext
        if isinstance(entry, dict) and entry.get("name") == "text_guardrail_classifier"
    ]


def _read_parts(content: str | Iterable[Any]) -> list[str | Attachment]:
    if isinstance(content, str | Mapping | Attachment) or not isinstance(content, Iterable):
        return [read_part(content)]
    return [read_part(part) for part in content]


def _text_windows(parts: list[str | Attachment]) -> list[str]:
    text = "\n".join(part for part in parts if isinstance(part, str))
    # The service would fetch what a link in the text names, and fail the check if that is gone.
    text = text.replace("://", ": //")
    starts = range(0, max(len(text) - _OVERLAP, 1), _WINDOW - _OVERLAP)
    windows = [text[start : start + _WINDOW] for start in starts]
    return [window for window in windows if window.strip()]


def _checks_images(codes: list[str]) -> bool:
    return any(code == "ALL" or code.endswith("_IMAGE") for code in codes)


def _images(parts: list[str | Attachment]) -> list[Attachment]:
    images = []
    for part in parts:
        if isinstance(part, Attachment) and (image := _as_image(part)):
            images.append(image)
    return images


def _as_image(attachment: Attachment) -> Attachment | None:
    """Return a picture as an image part, in whichever form it came, and `None` for other media."""
    if attachment.kind == "image":
        return attachment
    if attachment.kind != "file":
        return None
    try:
        mime = identify(attachment, sys.maxsize)[1] or ""
    except InvalidInputError:
        return None  # It has no content.
    if not mime.startswith("image/"):
        return None
    return Attachment("image", url=resolve(attachment, sys.maxsize).location)
