"""What the stored files and their tests share. The pickles name its models at this path."""

import pickle
from pathlib import Path

from pydantic import BaseModel

import interfaze_core as core
from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze

STORED = Path(__file__).parent / "stored_v1"
PORT = 18950
SCAN = "https://example.com/lease.pdf"
STATUSES = (400, 401, 402, 403, 404, 409, 413, 418, 422, 429, 500)


class Lease(BaseModel):
    rent: int


class Tenancy(BaseModel):
    tenant: str
    rent: int
    deposit: int


TOOL = {"type": "function", "function": {"name": "pay", "parameters": Lease.model_json_schema()}}

CACHED_CALLS = [
    lambda given: ChatInterfaze(**given).invoke("Rent?"),
    lambda given: ChatInterfaze(
        temperature=0, guard="S1", parse_tags=False, default_headers={"x-a": "1"}, **given
    ).invoke("Rent?", stop=["END"]),
    lambda given: ChatInterfaze(**given).bind_tools([TOOL]).invoke("Rent?"),
    lambda given: (
        ChatInterfaze(**given).with_structured_output(Lease, include_raw=True).invoke("Rent?")
    )["raw"],
]


ASK = [{"role": "user", "content": "Rent?"}]
JSON = '{"rent": 950}'
OCR = {"extracted_text": JSON, "sections": [{"page": 1, "text": JSON}]}
HITS = [{"description": JSON, "url": f"https://example.com/{n}"} for n in (1, 2)]


def only(items):
    (item,) = items
    return item


# Each makes one request, and returns the text that `answer` put in the reply.
CALLERS = {
    "Settings": lambda settings: core.Call(settings, ASK).reply().text,
    "Call": lambda call: call.reply().text,
    "Call_streamed": lambda call: call.reply().tool_calls[0].arguments,
    "Loader": lambda loader: only(loader.passages(SCAN)).text,
    "InterfazeLoader": lambda loader: only(loader.load()).page_content,
    "InterfazeReader": lambda reader: only(reader.load_data(SCAN)).text,
    "WebSearch": lambda search: only(search.search("rent")).text,
    "Toolbox": lambda toolbox: toolbox.plain_tools()[0].run(SCAN).text,
    "Tool": lambda tool: tool.run(SCAN).text,
    "ChatInterfaze": lambda model: model.invoke("Rent?").content,
    "ChatInterfaze_bound": lambda model: model.invoke("Rent?").tool_calls[0]["args"],
    "ChatInterfaze_structured": lambda chain: list(chain.stream("Rent?"))[-1].rent,
    "ChatInterfaze_structured_raw": lambda chain: chain.invoke("Rent?")["parsed"],
    "langchain_retriever": lambda retriever: only(retriever.invoke("rent")).page_content,
    "InterfazeToolkit": lambda toolkit: toolkit.get_tools()[0].invoke({"url": SCAN}),
    "llamaindex_llm": lambda llm: llm.complete("Rent?").text,
    "llamaindex_structured": lambda llm: llm.complete("Rent?").raw.rent,
    "llamaindex_retriever": lambda retriever: only(retriever.retrieve("rent")).text,
    "InterfazeToolSpec": lambda spec: spec.to_tool_list()[0].call(url=SCAN).content,
    "llamaindex_tool": lambda tool: tool.call(url=SCAN).content,
}


def answer(request):
    if request.task:
        result = OCR if request.task == "ocr" else HITS
        return FakeReply(precontext=[{"name": request.task, "result": result}])
    if request.body.get("tools"):
        return FakeReply(tool_calls=[FakeToolCall("pay", JSON)])
    return JSON


def stored_again(value):
    return pickle.loads(pickle.dumps(value))


def names_in(folder, release="stored_v1"):
    return sorted(file.stem for file in (STORED.with_name(release) / folder).glob("*.pickle"))


def opened(name, fake=None, release="stored_v1"):
    """Open a stored pickle. With a stand-in, the port in its URL becomes the stand-in's."""
    data = (STORED.with_name(release) / f"{name}.pickle").read_bytes()
    if fake:
        port = fake.base_url.removesuffix("/v1").rpartition(":")[2]
        data = data.replace(f"127.0.0.1:{PORT}".encode(), f"127.0.0.1:{port:0>5}".encode())
    return pickle.loads(data)
