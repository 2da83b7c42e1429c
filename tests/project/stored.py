"""What the stored files and their tests share. The pickles name `Lease` at this path."""

import pickle
from pathlib import Path

from pydantic import BaseModel

from langchain_interfaze import ChatInterfaze

STORED = Path(__file__).parent / "stored_v1"
PORT = 18950
SCAN = "https://example.com/lease.pdf"
STATUSES = (400, 401, 402, 403, 404, 409, 413, 418, 422, 429, 500)


class Lease(BaseModel):
    rent: int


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


def names_in(folder):
    return sorted(file.stem for file in (STORED / folder).glob("*.pickle"))


def opened(name, fake=None):
    """Open a stored pickle. With a stand-in, the port in its URL becomes the stand-in's."""
    data = (STORED / f"{name}.pickle").read_bytes()
    if fake:
        port = fake.base_url.removesuffix("/v1").rpartition(":")[2]
        data = data.replace(f"127.0.0.1:{PORT}".encode(), f"127.0.0.1:{port:0>5}".encode())
    return pickle.loads(data)
