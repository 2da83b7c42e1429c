"""How the folders and the checkpoint in `stored_v1` were made. It needs the code of release 0.1.

PYTHONPATH=<that code's three src folders> python -m tests.project.make_stored_v1 <new folder>
"""

import pickle
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.caches import InMemoryCache
from langgraph.checkpoint.sqlite import SqliteSaver
from llama_index.llms.interfaze import Interfaze as LLM
from llama_index.readers.interfaze import InterfazeReader
from llama_index.retrievers.interfaze import InterfazeSearchRetriever as IndexRetriever
from llama_index.tools.interfaze import InterfazeToolSpec

import interfaze_core as core
import langchain_interfaze as lc
from interfaze_core import documents, results
from interfaze_core.testing import FakeError, FakeInterfaze, FakeRaw, FakeReply, FakeToolCall
from tests.project.stored import CACHED_CALLS, PORT, SCAN, STATUSES, TOOL, Lease

BOUNDS = {"bounds": {"top_left": {"x": 1, "y": 2}, "bottom_right": {"x": 30, "y": 9}}}
WORDS = [{"text": "Rent", "confidence": 0.9, **BOUNDS}]
PAGE = {"page": 1, "width": 90, "text": "Rent", "lines": [{"text": "Rent", "words": WORDS}]}
RESULTS = {
    "ocr": {"extracted_text": "Rent", "sections": [PAGE]},
    "speech_to_text": {"text": "Rent", "chunks": [{"text": "Rent", "timestamp": [0, 1]}]},
    "web_search": [{"title": "Rent", "url": "https://example.com/"}],
    "ai_scraper": {"scraped_content": {"text": ["Rent"]}, "meta": {"title": "Rent"}},
    "translate": {"translated_text": "Rent"},
    "object_detection": {"detected_objects": [{"label": "Rent", **BOUNDS}]},
    "forecast": {"predictions": [{"date": "2000-01-01", "value": 950}]},
}
PRECONTEXT = [{"name": name, "result": result} for name, result in RESULTS.items()]
ANSWER = FakeReply('{"rent": 950}', reasoning="Clause 4.", precontext=PRECONTEXT)
ASK = [{"role": "user", "content": "Rent?"}]
GONE = "https://example.com/gone.pdf"


def callers(fake, settings):
    model, llm = lc.ChatInterfaze(**settings), LLM(**settings)
    loaders = {
        "Loader": documents.Loader(continue_on_error=True, **settings),
        "InterfazeLoader": lc.InterfazeLoader(SCAN, continue_on_error=True, **settings),
        "InterfazeReader": InterfazeReader(continue_on_error=True, **settings),
    }
    for loader in loaders.values():
        fake.script(FakeError(400, "Gone"))
        list(loader.passages(GONE))
    toolbox = documents.Toolbox(max_chars=500, **settings)
    return loaders | {
        "Settings": core.Settings(**settings),
        "Call": core.Call(core.Settings(**settings), ASK, {"temperature": 0.5}),
        "Call_streamed": core.Call(
            core.Settings(**settings),
            ASK,
            {"tools": [TOOL], "tool_choice": "required", "stop": "END"},
            stream=True,
        ),
        "WebSearch": documents.WebSearch(k=1, **settings),
        "Toolbox": toolbox,
        "Tool": toolbox.plain_tools()[0],
        "ChatInterfaze": model,
        "ChatInterfaze_bound": model.bind_tools([TOOL], extra_headers={"x-bound": "1"}),
        "ChatInterfaze_structured": model.with_structured_output(Lease),
        "ChatInterfaze_structured_raw": model.with_structured_output(
            Lease.model_json_schema(), method="function_calling", include_raw=True
        ),
        "langchain_retriever": lc.InterfazeSearchRetriever(k=1, **settings),
        "InterfazeToolkit": lc.InterfazeToolkit(**settings),
        "llamaindex_llm": llm,
        "llamaindex_structured": llm.as_structured_llm(Lease),
        "llamaindex_retriever": IndexRetriever(k=1, **settings),
        "InterfazeToolSpec": InterfazeToolSpec(**settings),
        "llamaindex_tool": InterfazeToolSpec(**settings).to_tool_list()[0],
    }


def values(fake, settings):
    fake.script(ANSWER, ANSWER, FakeReply(tool_calls=[FakeToolCall("pay", {"rent": 950})]))
    chat = core.Interfaze(**settings).chat.completions
    completion = chat.create(messages=ASK)
    reply = core.Call(core.Settings(**settings), ASK).reply()
    called = core.Call(core.Settings(**settings), ASK, {"tools": [TOOL]}).reply()
    found = results.get_results(PRECONTEXT)
    page = found.ocr[0].pages[0]
    (match,) = found.ocr[0].find("Rent")
    objects = [
        *(completion, completion.precontext[0], reply, called.tool_calls[0]),
        *(core.TextDelta("Rent"), core.ReasoningDelta("Rent"), core.PrecontextDelta(PRECONTEXT)),
        *(core.ToolCallDelta(0, "{}", "call-1", "pay"), core.ReplyDone(reply)),
        core.Attachment("file", b"%PDF-1.4 rent", filename="lease.pdf"),
        *(core.OutputSchema(Lease), core.model_info("interfaze-1-lite")),
        *(found, found.ocr[0], page, page.lines[0], page.lines[0].words[0], match, match.box),
        *(found.transcripts[0], found.transcripts[0].segments[0], found.search_hits[0]),
        *(found.scraped[0], found.translations[0], found.detections[0]),
        *(found.detections[0].objects[0], found.forecasts[0], found.forecasts[0].predictions[0]),
        *(documents.LoadWarning("Rent"), fake.requests[-1], ANSWER),
        *(FakeToolCall("pay", {"rent": 950}), FakeError(404, "Rent"), FakeRaw("Rent", status=404)),
    ]
    fake.script(FakeReply(precontext=PRECONTEXT[:1]), FakeReply(precontext=PRECONTEXT[:1]))
    objects += documents.Loader(**settings).passages(SCAN)
    objects.append(documents.Toolbox(**settings).plain_tools()[0].run(SCAN))
    return {type(value).__name__: value for value in objects}


def errors(fake, settings):
    def raised(call, step, **arguments):
        fake.script(step)
        try:
            call(**arguments)
        except core.InterfazeError as error:
            return error
        raise AssertionError(f"{step} raised nothing")

    chat, model = core.Interfaze(**settings).chat.completions, lc.ChatInterfaze(**settings)
    steps = [FakeError(status, "Rent") for status in STATUSES]
    found = [raised(chat.create, step, messages=ASK) for step in steps]
    request, response = found[0].request, found[0].response
    reply = core.Reply(text="Rent")
    for name in core.__all__:
        kind = getattr(core, name)
        if not name.endswith("Error") or any(type(error) is kind for error in found):
            continue
        if issubclass(kind, core.APIError):
            found.append(kind("Rent", request=request, response=response))
        elif issubclass(kind, core.ReplyError):
            found.append(kind("Rent", reply=reply))
        else:
            found.append(kind("Rent", source=GONE) if kind is core.SourceError else kind("Rent"))
    stored = {type(error).__name__: error for error in found}

    from langchain_interfaze._errors import to_model_error

    for error in found:
        if type(translated := to_model_error(error, None)) is not type(error):
            stored[f"langchain_{type(error).__name__}"] = translated
    parse = {"messages": ASK, "response_format": Lease}
    filtered, cut = (FakeReply("Rent", finish_reason=why) for why in ("content_filter", "length"))
    return stored | {
        "parse_invalid": raised(chat.parse, '{"rent": "Rent"}', **parse),
        "parse_filtered": raised(chat.parse, filtered, **parse),
        "parse_cut": raised(chat.parse, cut, **parse),
        "chain_invalid": raised(model.with_structured_output(Lease).invoke, "Rent", input="Rent?"),
    }


def cache(fake, settings):
    kept = InMemoryCache()
    for call in CACHED_CALLS:
        fake.script(ANSWER)
        call({"cache": kept, "base_url": settings["base_url"]})
    return {"langchain_cache": kept}


def checkpoint(fake, settings, file):
    fake.dialect = "lite"
    context = {"role": "tool", "tool_call_id": "ocr-1", "content": "Rent 950"}
    fake.script(
        FakeReply("950.", reasoning="Clause 4.", precontext=PRECONTEXT, interfaze_context=[context])
    )
    with closing(sqlite3.connect(file, check_same_thread=False)) as connection:
        agent = create_agent(lc.ChatInterfaze(**settings), checkpointer=SqliteSaver(connection))
        agent.invoke({"messages": ["Rent?"]}, {"configurable": {"thread_id": "1"}})
        connection.execute("PRAGMA journal_mode=DELETE")


def main(folder):
    with FakeInterfaze(port=PORT) as fake:
        settings = {"base_url": fake.base_url, "api_key": "stored-key", "max_retries": 0}
        settings["zero_data_retention"] = True
        for make in (callers, values, errors, cache):
            (folder / make.__name__).mkdir(parents=True)
            for name, value in make(fake, settings).items():
                (folder / make.__name__ / f"{name}.pickle").write_bytes(pickle.dumps(value, 4))
        checkpoint(fake, settings, folder / "langgraph_checkpoint.sqlite")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
