"""Facts about the Interfaze service: its address, models, tasks and guard codes."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

HOSTED_HOST = "api.interfaze.ai"
HOSTED_URL = f"https://{HOSTED_HOST}/v1"
DEFAULT_MODEL = "interfaze-1"
# The service may work for 800 s before it answers.
DEFAULT_TIMEOUT = 900.0
MAX_OUTPUT_TOKENS = 32_000
MAX_FILE_BYTES = 20 * 1024 * 1024
# What a self-hosted server reads of one PDF. The hosted limit is not known.
MAX_PAGES = 50


@dataclass(frozen=True, slots=True)
class Task:
    """A built-in tool that can be run alone, and the shape of its result."""

    name: str
    other_names: tuple[str, ...] = ()
    """What else a reply may call it."""
    own_fields: tuple[str, ...] = ()
    """Fields that hold its content, and that no other tool's result has."""
    common_fields: tuple[str, ...] = ()
    """Fields that hold its content, under names that anything might use."""
    bulky_fields: tuple[str, ...] = ()
    """What compact precontext leaves out, at any depth."""
    detects: bool = False
    """Whether it looks for things. To find none is an answer, and either detector may give it."""


_GEOMETRY = ("bounds", "polygon", "mask", "lines", "words")
_BOXES = (*_GEOMETRY, "top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y")

TASKS: Mapping[str, Task] = {
    task.name: task
    for task in (
        Task("ocr", (), ("extracted_text",), ("sections",), bulky_fields=_GEOMETRY),
        Task("object_detection", (), ("detected_objects",), bulky_fields=_BOXES, detects=True),
        Task("gui_detection", (), ("gui_elements",), bulky_fields=_BOXES, detects=True),
        Task("web_search", ("search",), bulky_fields=("content", "snippets")),
        Task(
            "scraper",
            ("web_extract", "ai_scraper"),
            ("scraped_content", "scraped_elements"),
            bulky_fields=("scraped_elements",),
        ),
        Task("translate", (), ("translated_text",)),
        Task("speech_to_text", ("stt",), ("chunks",), ("text",)),
        Task("forecast", (), ("predictions",)),
        Task("classification"),
    )
}

TASK_NAMES = tuple(TASKS)
"""The built-in tools that `task=` can run alone."""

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
    """The most tokens that a request and its answer can hold."""
    max_output_tokens: int
    """The most tokens in an answer."""
    video_inputs: bool
    """Whether it takes video."""
    open_weights: bool
    """Whether it can be self-hosted."""


_FLAGSHIP = ModelInfo(1_000_000, MAX_OUTPUT_TOKENS, video_inputs=True, open_weights=False)
_LITE = ModelInfo(131_072, MAX_OUTPUT_TOKENS, video_inputs=False, open_weights=True)
_MODELS = {
    DEFAULT_MODEL: _FLAGSHIP,
    # Older names, which are taken to mean the flagship.
    "interfaze": _FLAGSHIP,
    "interfaze-beta": _FLAGSHIP,
    "interfaze-1-lite": _LITE,
    "interfaze-1.1-lite": _LITE,
    # What a self-hosted server calls itself.
    "interfaze-lite": _LITE,
}


def model_info(model: str) -> ModelInfo | None:
    """Return what is known of a model, if anything."""
    return _MODELS.get(model)


_FLAGSHIP_PRICE = (1.50, 3.50)
PRICES: Mapping[str, tuple[float, float]] = {
    DEFAULT_MODEL: _FLAGSHIP_PRICE,
    "interfaze": _FLAGSHIP_PRICE,
    "interfaze-beta": _FLAGSHIP_PRICE,
    "interfaze-1-lite": (0.85, 1.50),
}
"""USD for a million input tokens and a million output tokens, as published in December 2026."""
