"""The work of the service's built-in tools, in LangChain's standard forms."""

import hashlib
from collections.abc import Iterator
from typing import Any


def citations(precontext: list[Any]) -> list[dict[str, Any]]:
    """Return an annotation for each web source. The service ties none to words of the answer."""
    searches = [entry for entry in precontext if _may_be_a_search(entry)]
    if not searches:
        return []
    from interfaze_core.results import web_sources

    return [
        {"type": "citation", "url": hit.url, **({"title": hit.title} if hit.title else {})}
        for hit in web_sources(searches)
        if hit.url.lower().startswith(("http://", "https://"))
    ]


def server_tool_ids(entries: list[Any], start: int) -> list[str]:
    """Return an id for each entry, the same streamed or not. The first is number `start`."""
    return [
        "srvtool_" + hashlib.sha256(ascii((at, entry)).encode()).hexdigest()[:16]
        for at, entry in enumerate(entries, start)
    ]


def server_tool_blocks(entries: list[Any], ids: list[str]) -> Iterator[dict[str, Any]]:
    """Yield a call and its result for each run. The service does not report the arguments."""
    for entry, call_id in zip(entries, ids, strict=False):
        if isinstance(entry, dict) and entry.get("name") and "result" in entry:
            result = entry["result"]
            has_failed = isinstance(result, dict) and result.get("error")
            yield {"type": "server_tool_call", "id": call_id, "name": entry["name"], "args": {}}
            yield {
                "type": "server_tool_result",
                "tool_call_id": call_id,
                "status": "error" if has_failed else "success",
                "output": result,
            }


def _may_be_a_search(entry: object) -> bool:
    result = entry.get("result") if isinstance(entry, dict) else None
    return isinstance(result, list) or (isinstance(result, dict) and "results" in result)
