"""How long to wait before a request is repeated."""

import random
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from .._errors import APIConnectionError, APIError, APIStatusError

_FIRST_DELAY = 0.5
_LONGEST_BACKOFF = 8.0
_LONGEST_RETRY_AFTER = 120.0


def retry_delay(error: APIError, retries_made: int) -> float | None:
    """Return the seconds to wait, or `None` if the caller should have the error now."""
    # A failure under HTTP 200 may have been billed, so repeating it is the caller's decision.
    if not error.is_retryable or not isinstance(error, APIStatusError | APIConnectionError):
        return None
    asked = _retry_after(error.response.headers) if isinstance(error, APIStatusError) else None
    if asked is not None and asked >= 0:
        return asked if asked <= _LONGEST_RETRY_AFTER else None
    backoff = min(_FIRST_DELAY * 2.0 ** min(retries_made, 10), _LONGEST_BACKOFF)
    return backoff * random.uniform(0.75, 1)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            return float(headers[name]) * unit
        except (KeyError, ValueError):
            continue
    try:
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    except (KeyError, ValueError, OverflowError):
        return None
