"""Facts about the Interfaze service: its address, models, tasks and guard codes."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

HOSTED_HOST = "api.interfaze.ai"
HOSTED_URL = f"https://{HOSTED_HOST}/v1"
DEFAULT_MODEL = "interfaze-1"
# The service may work for 800 s before it answers.
DEFAULT_TIMEOUT = 900.0
MAX_FILE_BYTES = 20 * 1024 * 1024

TASK_NAMES = (
    "ocr",
    "object_detection",
    "gui_detection",
    "web_search",
    "scraper",
    "translate",
    "speech_to_text",
    "forecast",
    "classification",
)
"""The built-in tools that `task=` can run alone."""

# A built-in tool's name in a reply is not always its task's.
_TASK_BY_RESULT_NAME = {
    **{name: name for name in TASK_NAMES},
    "stt": "speech_to_text",
    "search": "web_search",
    "web_extract": "scraper",
    "ai_scraper": "scraper",
}


def task_of(entry: object) -> str | None:
    """Return the task whose tool made a precontext entry or a task result."""
    name = entry.get("name") if isinstance(entry, dict) else None
    return _TASK_BY_RESULT_NAME.get(name) if isinstance(name, str) else None


GUARD_CATEGORIES: Mapping[str, str] = MappingProxyType(
    {
        "S1": "Violent crime",
        "S2": "Non-violent crime",
        "S3": "Sex-related crime",
        "S4": "Child sexual exploitation",
        "S5": "Defamation",
        "S6": "Specialised advice",
        "S7": "Privacy",
        "S8": "Intellectual property",
        "S9": "Indiscriminate weapons",
        "S10": "Hate",
        "S11": "Suicide and self-harm",
        "S12": "Sexual content",
        "S13": "Elections",
        "S14": "Code interpreter abuse",
        "S1_IMAGE": "Gore in an image",
        "S12_IMAGE": "Nudity in an image",
        "S15_IMAGE": "NSFW image",
    }
)

GUARD_CODES = (*GUARD_CATEGORIES, "ALL")
"""The codes that `guard=` accepts."""


@dataclass(frozen=True, slots=True)
class ModelInfo:
    """What a model can take and give."""

    context_window: int
    max_output_tokens: int
    video_inputs: bool
    open_weights: bool


_FLAGSHIP = ModelInfo(1_000_000, 32_000, video_inputs=True, open_weights=False)
_LITE = ModelInfo(131_072, 32_000, video_inputs=False, open_weights=True)
_MODELS = {
    DEFAULT_MODEL: _FLAGSHIP,
    # Older names, which are taken to mean the flagship.
    "interfaze": _FLAGSHIP,
    "interfaze-beta": _FLAGSHIP,
    "interfaze-1-lite": _LITE,
    # What a self-hosted server calls itself.
    "interfaze-lite": _LITE,
}


def model_info(model: str) -> ModelInfo | None:
    """Return what is known of a model, if anything."""
    return _MODELS.get(model)
