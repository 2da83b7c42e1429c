"""What a model may pass to each tool."""

from pydantic import BaseModel, ConfigDict, Field


class _Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class UrlArguments(_Arguments):
    url: str = Field(description="A public http(s) URL. Local paths are not read.")


class OcrArguments(UrlArguments):
    pages: str = Field(
        default="",
        description='Which pages to read, such as "3-5" or "12-". Empty means from the first.',
        coerce_numbers_to_str=True,
    )
    offset: int = Field(default=0, ge=0, description="How many characters of those pages to skip.")


class TranscribeArguments(UrlArguments):
    start_seconds: float = Field(default=0, ge=0, description="Where in the recording to start.")


class FindArguments(UrlArguments):
    find: str = Field(default="", description="What to look for. Leave it empty for everything.")


class SearchArguments(_Arguments):
    query: str = Field(description="What to search for.")


class TranslateArguments(_Arguments):
    text: str = Field(description="The text to translate.")
    to: str = Field(description="The target language, by name or ISO 639-1 code.")


class ForecastArguments(UrlArguments):
    periods: int = Field(default=10, description="How many steps to predict.")
    unit: str = Field(default="days", description="The length of a step, such as days or months.")
