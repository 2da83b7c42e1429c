"""All the sheets as one folded text, which knows the word and the row at each position."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._geometry import around
from .._matching import folded
from .._ocr import Line, Match, Page, Word
from .._rows import rows_of
from .._texts import Segment
from .sources import Sheet, plain_lines

_LONGEST_SENTENCE = 40
# A space that does not break groups a number's digits.
_WORD = re.compile(r"(?:\S+|(?<=\d)[\u00a0\u2009\u202f](?=\d{3}(?!\d)))+")


class Token(NamedTuple):
    """One word, or what else stands between two spaces."""

    text: str
    origin: Word | Line | Segment
    """What gives it a box, a confidence or times."""
    sheet: Sheet
    row: int
    start: int
    end: int


class Place(NamedTuple):
    """Where a value stands."""

    start: int
    end: int
    tokens: Sequence[int]
    status: str


class Document:
    """Lines are in the service's order. Rows go across a page, and are counted through them all."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.tokens: list[Token] = []
        self.rows: list[list[int]] = []
        """The tokens of each row, from the left."""
        self.parts: list[tuple[int, int]] = []
        """The start and end of each source, since each writes its dates and numbers its own way."""
        self._pieces: list[str] = []
        self._length = 0
        for index, sheet in enumerate(sheets):
            start = self._length
            if isinstance(sheet.content, Page):
                self._add_page(sheet, sheet.content)
            else:
                self._add_speech(sheet, sheet.content)
            if index and sheets[index - 1].source == sheet.source:
                start = self.parts.pop()[0]
            self.parts.append((start, self._length))
        self.text = "".join(self._pieces)
        self._starts = [token.start for token in self.tokens]
        self.columns = {token: n for row in self.rows for n, token in enumerate(row)}
        """How many tokens stand before each in its row."""

    def token_at(self, position: int) -> int:
        """Return the token that holds a position in the text."""
        return bisect_right(self._starts, position) - 1

    def place(self, start: int, end: int, status: str) -> Place:
        """Return the place of a stretch of the text."""
        return Place(start, end, range(self.token_at(start), self.token_at(end - 1) + 1), status)

    def is_one_figure(self, place: Place) -> bool:
        """Say whether a number is neither a part of one, nor made of two columns."""
        start, end = self.tokens[place.tokens[0]].start, self.tokens[place.tokens[-1]].end
        if " " not in self.text[start:end]:
            return True
        if " " in self.text[start : place.start] + self.text[place.end : end]:
            return False
        return not any(
            self._ends_a_cell(token)
            for token in place.tokens[:-1]
            if re.match(r"\d \d", self.text[self.tokens[token].end - 1 : place.end])
        )

    def row_of(self, place: Place) -> int:
        """Return the row in which a place begins."""
        return self.tokens[place.tokens[0]].row

    def words(self, tokens: Sequence[int]) -> str:
        """Return the folded text of some tokens."""
        return " ".join(self.text[self.tokens[n].start : self.tokens[n].end] for n in tokens)

    def followers(self, token: int) -> list[int]:
        """Return the tokens with which a text can go on: in the line, the row, or the cell."""
        here = self.tokens[token]
        following = [token + 1] if token + 1 < len(self.tokens) else []
        row, column = self.rows[here.row], self.columns[token]
        following += row[column + 1 : column + 2]
        if self._ends_a_cell(token):
            first = token
            while first and not self._ends_a_cell(first - 1):
                first -= 1
            for below in self.rows[here.row + 1 : here.row + 3]:
                following += self._under(first, token, below)
            if column + 1 == len(row) and here.row + 1 < len(self.rows):
                following += self.rows[here.row + 1][:1]
        return list(dict.fromkeys(following))

    def match(self, place: Place) -> Match:
        """Describe a place. If it runs on to another page, the box is that on the first."""
        tokens = [self.tokens[token] for token in place.tokens]
        text, sheet = " ".join(token.text for token in tokens), tokens[0].sheet
        origins = [token.origin for token in tokens if token.sheet is sheet]
        if not isinstance(sheet.content, Page):
            said = [origin for origin in origins if isinstance(origin, Segment)]
            return Match(text, None, None, None, said[0].start, said[-1].end, sheet.source)
        read = [origin for origin in origins if not isinstance(origin, Segment)]
        corners = [corner for origin in read if (box := origin.box) for corner in box.corners]
        scores = [score for origin in read if (score := origin.confidence) is not None]
        box, confidence = around(corners) if corners else None, min(scores, default=None)
        return Match(text, sheet.content.number, box, confidence, source=sheet.source)

    def edges(self, token: int) -> tuple[float, float, float, float] | None:
        """Return the left, top, right and bottom of a token, if it has a box."""
        origin = self.tokens[token].origin
        box = None if isinstance(origin, Segment) else origin.box
        return box.rect if box else None

    def _ends_a_cell(self, token: int) -> bool:
        if self.text[self.tokens[token].end] == "\n":
            return True
        here, after = self.edges(token), self.edges(token + 1)
        return bool(here and after and after[0] - here[2] > here[3] - here[1])

    def _under(self, first: int, last: int, row: list[int]) -> list[int]:
        left, right = self.edges(first), self.edges(last)
        for token in row if left and right else ():
            if left and right and (box := self.edges(token)) and box[2] > left[0]:
                return [token] if box[0] < right[2] else []
        return []

    def _add_page(self, sheet: Sheet, page: Page) -> None:
        rows = rows_of(page)
        first_row, first_token = len(self.rows), len(self.tokens)
        row_of = {id(item): first_row + n for n, row in enumerate(rows) for item in row}
        tokens = {}
        for line in page.lines:
            for item in list[Word | Line](line.words) or [line]:
                tokens[id(item)] = self._add(item.text, item, sheet, row_of[id(item)])
            self._end_line()
        self.rows += [[token for item in row for token in tokens[id(item)]] for row in rows]
        # Words that OCR could not place may be only in the line's text, or in the page's.
        known = "".join(token.text for token in self.tokens[first_token:])
        words = {token.text for token in self.tokens[first_token:]}
        unplaced = [line for line in page.lines if line.words]
        for line in (*unplaced, *map(Line, plain_lines(page.text))):
            split = line.text.split()
            if any(word not in words and word not in known for word in split):
                words.update(split if page.lines else ())
                self.rows.append(list(self._add(line.text, line, sheet, len(self.rows))))
                self._end_line()

    def _add_speech(self, sheet: Sheet, segments: Sequence[Segment]) -> None:
        for sentence in _sentences(segments):
            row = len(self.rows)
            self.rows.append([n for s in sentence for n in self._add(s.text, s, sheet, row)])
            self._end_line()

    def _add(self, text: str, origin: Word | Line | Segment, sheet: Sheet, row: int) -> range:
        first = len(self.tokens)
        for word in _WORD.findall(text):
            if plain := folded(word).strip():
                end = self._length + len(plain)
                self.tokens.append(Token(word, origin, sheet, row, self._length, end))
                self._pieces += (plain, " ")
                self._length = end + 1
        return range(first, len(self.tokens))

    def _end_line(self) -> None:
        if self._pieces:
            self._pieces[-1] = "\n"


def _sentences(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    """Group segments, which may be single words, into what stands for a row in speech."""
    sentence: list[Segment] = []
    for segment in segments:
        if sentence and (
            sentence[-1].text.endswith((*".?!。",))
            or sentence[-1].speaker != segment.speaker
            or len(sentence) == _LONGEST_SENTENCE
        ):
            yield sentence
            sentence = []
        sentence.append(segment)
    yield sentence
