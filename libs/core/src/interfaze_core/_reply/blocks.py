"""Finding where a `<think>` or `<precontext>` block ends, looking at each character once."""

import re

THINK, THINK_END = "<think>", "</think>"
PRECONTEXT, PRECONTEXT_END = "<precontext>", "</precontext>"

_STRING_BODY = r'(?:[^"\\]++|\\.)*+'
_REST_OF_STRING = re.compile(_STRING_BODY, re.DOTALL)
# Whole strings, and the characters that JSON has outside strings. "<" is not one of them.
_JSON_RUN = re.compile(rf'(?:[\s\[\]{{}}:,0-9+\-.EeINafilnrstuy]++|"{_STRING_BODY}")*+', re.DOTALL)


def partial_start(text: str, start: int, tag: str) -> int:
    """Return where a piece of `tag` begins that `text` ends with, or else `len(text)`."""
    at = text.rfind("<", max(start, len(text) - len(tag) + 1))
    return at if at >= 0 and tag.startswith(text[at:]) else len(text)


class JsonScanner:
    """Skips over JSON that arrives in pieces, without parsing it."""

    def __init__(self) -> None:
        self._in_string = False

    def scan(self, text: str, position: int) -> tuple[int, bool]:
        """Return how far the JSON reaches, and whether something else begins there."""
        while True:
            pattern = _REST_OF_STRING if self._in_string else _JSON_RUN
            run = pattern.match(text, position)
            position = run.end() if run else position
            if not text.startswith('"', position):
                return position, position < len(text) and not self._in_string
            self._in_string = not self._in_string
            position += 1
