"""Keeps LangChain's cache from replaying what has to be asked again."""

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from langchain_core.caches import RETURN_VAL_TYPE, BaseCache
from langchain_core.globals import get_llm_cache
from langchain_core.messages import BaseMessage, SystemMessage
from langchain_core.outputs import ChatGeneration

from .settings import ChatSettings

if TYPE_CHECKING:
    from interfaze_core.results import Results

ModelT = TypeVar("ModelT", bound=ChatSettings)
_BYPASS_HEADER = "x-interfaze-bypass-cache"


def with_cache_for(model: ModelT, messages: list[BaseMessage], kwargs: Mapping[str, Any]) -> ModelT:
    """Return the model for one call, with the cache that this call may use."""
    cache = model.cache if isinstance(model.cache, BaseCache) else get_llm_cache()
    if cache is None or model.cache is False:
        return model
    own = copy.copy(model)
    if _bypasses_cache(model, kwargs):
        vars(own)["cache"] = False
    else:
        is_task = bool(kwargs.get("task", model.task)) or any(map(_has_task_tag, messages))
        vars(own)["cache"] = _WithoutFailures(cache, is_task=is_task)
    return own


def _bypasses_cache(model: ChatSettings, kwargs: Mapping[str, Any]) -> bool:
    if kwargs.get("bypass_cache", model.bypass_cache):
        return True
    headers = {**(model.default_headers or {}), **(kwargs.get("extra_headers") or {})}
    return any(name.lower() == _BYPASS_HEADER for name in headers)


def _has_task_tag(message: BaseMessage) -> bool:
    return isinstance(message, SystemMessage) and message.text.lstrip().lower().startswith("<task>")


class _WithoutFailures(BaseCache):
    """A failure comes as an ordinary reply. It is not stored, and one stored earlier is a miss."""

    def __init__(self, cache: BaseCache, *, is_task: bool) -> None:
        self._cache = cache
        self._is_task = is_task

    def lookup(self, prompt: str, llm_string: str) -> RETURN_VAL_TYPE | None:
        return self._usable(self._cache.lookup(prompt, llm_string))

    async def alookup(self, prompt: str, llm_string: str) -> RETURN_VAL_TYPE | None:
        return self._usable(await self._cache.alookup(prompt, llm_string))

    def update(self, prompt: str, llm_string: str, return_val: RETURN_VAL_TYPE) -> None:
        if self._usable(return_val):
            self._cache.update(prompt, llm_string, return_val)

    async def aupdate(self, prompt: str, llm_string: str, return_val: RETURN_VAL_TYPE) -> None:
        if self._usable(return_val):
            await self._cache.aupdate(prompt, llm_string, return_val)

    def clear(self, **kwargs: Any) -> None:
        self._cache.clear(**kwargs)

    def _usable(self, generations: RETURN_VAL_TYPE | None) -> RETURN_VAL_TYPE | None:
        messages = [each.message for each in generations or () if isinstance(each, ChatGeneration)]
        return None if any(map(self._has_failed, messages)) else generations

    def _has_failed(self, message: BaseMessage) -> bool:
        extras = message.additional_kwargs
        if extras.get("refusal") or not (self._is_task or extras.get("precontext")):
            return False
        from interfaze_core.results import Results, get_results

        results = get_results(message)
        # The service may run a tool again, so its last run counts.
        last_runs = {str(entry.get("name")): entry for entry in results.raw}
        if Results(list(last_runs.values())).errors:
            return True
        return self._is_task and "classification" not in last_runs and _is_empty(results)


def _is_empty(results: "Results") -> bool:
    if results.detections or results.forecasts:
        return False
    with_text: Sequence[Any] = (
        *results.ocr,
        *results.transcripts,
        *results.search_hits,
        *results.scraped,
        *results.translations,
    )
    return not any(result.text.strip() for result in with_text)
