"""Tells whether the end of an answer so far lies inside Markdown code."""

import re

# A backtick or tilde run, with the escape before it; or a line break.
_MARK = re.compile(r"(\\?)(`+|~{3,})|\n")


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
        # A fence may open after the marks of a quote or a list item.
        if self._margin is not None:
            self._margin = None if text.strip(" \t\r>-*+.)0123456789") else self._margin + text

    def _end_line(self) -> None:
        if self._margin is not None and not self._in_fence:
            self._opener = ""
        self._margin = ""
        self._on_opening_line = False

    def _take_run(self, run: str, *, escaped: bool, word_follows: bool) -> None:
        margin, self._margin = None if escaped else self._margin, None
        if self._in_fence:
            lines_up = (
                margin is not None
                and not margin.strip(" \t>")
                and len(margin) < self._fence_indent + 4
            )
            may_close = self._on_opening_line or (lines_up and not word_follows)
            if may_close and run.startswith(self._opener):
                self._opener, self._in_fence = "", False
        elif run == self._opener:
            self._opener = ""
        elif margin is not None and len(run) >= 3:
            self._opener, self._in_fence, self._on_opening_line = run, True, True
            self._fence_indent = len(margin)
        elif not self._opener and run[0] == "`":
            self._opener = run[1:] if escaped else run
