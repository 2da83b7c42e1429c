"""Tells whether the end of an answer so far lies inside Markdown code.

It follows CommonMark's "Code spans" and "Fenced code blocks", loosely, as models do.
"""

import re

# A backtick or tilde run, with the escape before it; or a line break.
_MARK = re.compile(r"(\\?)(`+|~{3,})|\n")
_SHORTEST_FENCE = 3
# A line that is indented by this much more than the opening fence is code, and cannot close it.
_CODE_INDENT = 4
# A fence may open after the marks of a block quote or a list item.
_CONTAINER_MARKS = " \t\r>-*+.)0123456789"


class CodeTracker:
    """Follows backtick spans and fences. Text is only examined when `in_code` is asked."""

    def __init__(self) -> None:
        self._unread: list[str] = []
        self._opener = ""
        self._in_fence = False
        self._on_opening_line = False
        self._fence_indent = 0
        # What stands before the first word of the line; `None` once that word has come.
        self._margin: str | None = ""

    def add(self, text: str) -> None:
        """Take more of the answer."""
        self._unread.append(text)

    def in_code(self) -> bool:
        """Whether a span or fence is open. A stray backtick is open until its paragraph ends."""
        text = "".join(self._unread)
        self._unread.clear()
        position = 0
        for mark in _MARK.finditer(text):
            self._pass_over(text[position : mark.start()])
            position = mark.end()
            if mark[2] is None:
                self._end_line()
            else:
                word_follows = text[position : position + 1].isalnum()
                self._take_run(mark[2], escaped=bool(mark[1]), word_follows=word_follows)
        self._pass_over(text[position:])
        return bool(self._opener)

    def _pass_over(self, text: str) -> None:
        if self._margin is None:
            return
        if text.strip(_CONTAINER_MARKS):
            self._margin = None
        else:
            self._margin += text

    def _end_line(self) -> None:
        if self._margin is not None and not self._in_fence:
            self._opener = ""
        self._margin = ""
        self._on_opening_line = False

    def _take_run(self, run: str, *, escaped: bool, word_follows: bool) -> None:
        """Open or close a span or a fence, at a run of backticks or tildes."""
        margin = None if escaped else self._margin
        self._margin = None
        if self._in_fence:
            if self._closes_fence(run, margin, word_follows=word_follows):
                self._opener = ""
                self._in_fence = False
        elif run == self._opener:
            self._opener = ""
        elif margin is not None and len(run) >= _SHORTEST_FENCE:
            self._opener = run
            self._in_fence = self._on_opening_line = True
            self._fence_indent = len(margin)
        elif not self._opener and run[0] == "`":
            self._opener = run[1:] if escaped else run

    def _closes_fence(self, run: str, margin: str | None, *, word_follows: bool) -> bool:
        if not run.startswith(self._opener):
            return False
        if self._on_opening_line:
            return True  # It was a span, such as ```x```.
        if margin is None or margin.strip(" \t>") or word_follows:
            return False
        return len(margin) < self._fence_indent + _CODE_INDENT
