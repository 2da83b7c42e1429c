"""Results that have no boxes: speech, search, scraping, translation and forecasts."""

import json
from functools import cached_property
from typing import Any

from ._view import View, field, items, number, string, text_in


class Segment(View):
    """A stretch of speech, from one word to a whole turn."""

    @property
    def text(self) -> str:
        """What was said."""
        return text_in(self.raw).strip()

    @property
    def start(self) -> float | None:
        """In seconds."""
        return self._time(0)

    @property
    def end(self) -> float | None:
        """In seconds."""
        return self._time(1)

    @property
    def speaker(self) -> str | None:
        """A label such as `SPEAKER_00`, if speakers were asked for."""
        return string(field(self.raw, "speaker")) or None

    def _time(self, index: int) -> float | None:
        times = field(self.raw, "timestamp")
        return number(times[index]) if isinstance(times, list) and len(times) > index else None


class Transcript(View):
    """The speech in one recording."""

    @property
    def text(self) -> str:
        """All that was said."""
        return text_in(self.raw).strip() or " ".join(segment.text for segment in self.segments)

    @cached_property
    def segments(self) -> list[Segment]:
        """Its stretches, in order."""
        return [Segment(chunk) for chunk in items(field(self.raw, "chunks"))]

    @property
    def speakers(self) -> list[str]:
        """The speakers' labels, in the order in which they first speak."""
        return list(dict.fromkeys(s.speaker for s in self.segments if s.speaker))


class SearchHit(View):
    """One web page that a search found."""

    @property
    def url(self) -> str:
        """Its address."""
        return string(field(self.raw, "url"))

    @property
    def title(self) -> str:
        """Its title."""
        return string(field(self.raw, "title"))

    @property
    def description(self) -> str:
        """The search engine's summary."""
        return string(field(self.raw, "description"))

    @property
    def text(self) -> str:
        """The most text there is: the page's content, else its summary and snippets, else title."""
        short = [self.description, *map(text_in, items(field(self.raw, "snippets")))]
        content = text_in(self.raw, "content").strip()
        return content or "\n".join(dict.fromkeys(filter(str.strip, short))) or self.title


class ScrapedPage(View):
    """What was taken from one web page."""

    @property
    def title(self) -> str:
        """The page's title."""
        return string(field(field(self.raw, "meta"), "title"))

    @cached_property
    def fields(self) -> dict[str, list[str]]:
        """The texts found for each field. The service names the fields after the prompt."""
        content = self.raw if isinstance(self.raw, str) else field(self.raw, "scraped_content")
        named = content if isinstance(content, dict) else {"content": content}
        found = {name: texts for name, value in named.items() if (texts := _texts(value))}
        return found or self._element_fields()

    def _element_fields(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for element in items(field(self.raw, "scraped_elements")):
            name = string(field(element, "key")) or "content"
            results = items(field(element, "results"))
            if texts := _texts([text_in(result) for result in results]):
                found.setdefault(name, []).extend(texts)
        return found

    @property
    def text(self) -> str:
        """All the texts, under the names of their fields if there are several."""
        blocks = {name: "\n".join(texts) for name, texts in self.fields.items()}
        if len(blocks) == 1:
            return next(iter(blocks.values()))
        return "\n\n".join(f"{name}:\n{block}" for name, block in blocks.items())


def _texts(value: Any) -> list[str]:
    texts = (v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in items(value))
    return [text for text in texts if text.strip()]


class Translation(View):
    """Translated text."""

    @property
    def texts(self) -> list[str]:
        """One translation for each text that was given."""
        value = self.raw if isinstance(self.raw, str) else field(self.raw, "translated_text")
        return [string(text) for text in items(value)]

    @property
    def text(self) -> str:
        """The translations, one to a line."""
        return "\n".join(self.texts)

    @property
    def source_language(self) -> str | None:
        """An ISO 639-1 code, or `auto-detected`."""
        return string(field(self.raw, "source_language")) or None

    @property
    def target_language(self) -> str | None:
        """An ISO 639-1 code."""
        return string(field(self.raw, "target_language")) or None


class Prediction(View):
    """One point of a forecast."""

    @property
    def date(self) -> str | None:
        """As the service wrote it, such as `2027-03-01 00:00:00`."""
        return string(field(self.raw, "date")) or None

    @property
    def value(self) -> float | None:
        """The value expected then."""
        return number(field(self.raw, "value"))


class Forecast(View):
    """The continuation of a time series."""

    @cached_property
    def predictions(self) -> list[Prediction]:
        """Its points, oldest first."""
        return [Prediction(point) for point in items(field(self.raw, "predictions"))]
