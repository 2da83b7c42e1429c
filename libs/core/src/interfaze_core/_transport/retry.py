"""How long to wait before a retry: as the server asks, or else exponential backoff with jitter."""

import random
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from .._errors import APIConnectionError, APIError, APIStatusError

# The backoff is the openai SDK's: these seconds, less up to a quarter at random.
_FIRST_DELAY = 0.5
_LONGEST_BACKOFF = 8.0
_SMALLEST_SHARE = 0.75
# Far past the longest backoff. It only keeps the power from overflowing.
_MOST_DOUBLINGS = 10
# If the server asks for more seconds than this, the call would seem to hang, so it fails at once.
_LONGEST_RETRY_AFTER = 120.0


def retry_delay(error: APIError, retries_made: int) -> float | None:
    """Return the seconds to wait, or `None` if the caller should have the error now."""
    # A failure under HTTP 200 may have been billed, so repeating it is the caller's decision.
    if not error.is_retryable or not isinstance(error, APIStatusError | APIConnectionError):
        return None
    asked = _retry_after(error.response.headers) if isinstance(error, APIStatusError) else None
    if asked is not None and asked >= 0:
        return asked if asked <= _LONGEST_RETRY_AFTER else None
    doublings = min(retries_made, _MOST_DOUBLINGS)
    backoff = min(_FIRST_DELAY * 2.0**doublings, _LONGEST_BACKOFF)
    return backoff * random.uniform(_SMALLEST_SHARE, 1)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Read OpenAI's `retry-after-ms`, or `Retry-After` as seconds or a date (RFC 9110, 10.2.3)."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            return float(headers[name]) * unit
        except (KeyError, ValueError):
            continue
    try:
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    except (KeyError, ValueError, OverflowError):
        return None
