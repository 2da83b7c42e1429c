"""An object of each public class, in the state that use leaves it in."""

import asyncio
import importlib
import io
import json
import struct
import sys
from pathlib import Path
from typing import is_typeddict
from unittest.mock import patch

from llama_index.readers.interfaze import TrimBoxes
from llama_index.tools.interfaze import InterfazeToolSpec
from openpyxl import Workbook

import interfaze_core as core
from interfaze_core import documents, inputs, results
from interfaze_core.testing import FakeError, FakeReply
from langchain_interfaze import ChatInterfaze
from langchain_interfaze.middleware import InterfazeGuardMiddleware
from tests.documents.office import saved, zip_of
from tests.documents.reading import PdfReading
from tests.project import make_stored_v1 as v1
from tests.project.stored import ASK, CALLERS, JSON, SCAN, Lease, Tenancy, answer

LEASE = Path(__file__).parent / "stored_v2" / "lease.pdf"
"""Its pages say "Tenant: Ada Byron" and "Rent: 950"."""

TENANCY = {"tenant": "Ada Byron", "rent": 950, "deposit": 1900}


def read_and_fill(request):
    return json.dumps(TENANCY) if request.schema else PdfReading()(request)


def callers(fake, settings):
    """The kinds of caller that 0.1 had, each after a call."""
    made = v1.callers(fake, settings)
    for name, caller in made.items():
        fake.script(answer)
        CALLERS[name](caller)
    return made


def workers(fake, settings):
    """The other things that make requests, each after a call."""
    fake.script(read_and_fill)
    pdf = LEASE.read_bytes()
    loader = documents.Loader(continue_on_error=True, requests_per_second=50, **settings)
    asyncio.run(_drain(loader.apassages([pdf, "gone.pdf"])))
    extractor = documents.Extractor(Tenancy, instructions="In euros.", **settings)
    list(extractor.extract(pdf))
    reader = documents.AttachmentReader(images=True, **settings)
    reader.read([inputs.file(pdf, filename="lease.pdf")])
    client, async_client = core.Interfaze(**settings), core.AsyncInterfaze(**settings)
    asyncio.run(async_client.chat.completions.create(messages=ASK))
    # Release 0.2 cannot pickle a sync client that has sent a request. Its parts are made on use.
    for each in (client, async_client):
        assert all((each.chat, each.models, each.tasks, each.completions))
    guard = InterfazeGuardMiddleware("S1", check_output=True, **settings)
    made = [loader, extractor, reader, client, async_client, guard]
    model = ChatInterfaze(**settings)
    return {type(worker).__name__: worker for worker in made} | {
        "ChatInterfaze_evidence": model.with_structured_output(Tenancy, include_evidence=True),
        "llamaindex_tools": InterfazeToolSpec(**settings).to_tool_list(),
    }


async def _drain(passages):
    return [passage async for passage in passages]


def outcomes(fake, settings):
    """What the loader, the extractor and the client give, beyond the values that 0.1 had."""
    fake.script(read_and_fill)
    loader = documents.Loader(continue_on_error=True, include_boxes=True, **settings)
    extractor = documents.Extractor(Tenancy, continue_on_error=True, **settings)
    (extraction,) = extractor.extract(upload())
    (loaded,) = loader.results(upload())
    made = {
        "Extraction": extraction,
        "Extraction_failed": next(extractor.extract("gone.pdf")),
        "Evidence": extraction.evidence["rent"],
        "Claim": results.cite("The rent is 950.", "Rent 950")[0],
        "Usage": extraction.usage,
        "LoadResult": loaded,
        "LoadResult_failed": next(loader.results("gone.pdf")),
        "Plan": loader.plan([upload(), SCAN]),
        "TrimBoxes": TrimBoxes(),
    }
    client = core.Interfaze(**settings)
    fake.script(JSON, FakeReply(unsafe=["S1"]))
    parsed = client.chat.completions.parse(messages=ASK, response_format=Lease)
    return made | {
        "ParsedInterfazeChatCompletion": parsed,
        "Verdict": client.tasks.guard("Rent?"),
    }


def upload(data=None, name="lease.pdf"):
    file = io.BytesIO(data or LEASE.read_bytes())
    file.name = name
    return file


def failures(fake, settings):
    """The errors whose class has no public name."""
    fake.script(lambda request: FakeError(401, "Rent"))
    loader = documents.Loader(**settings)
    nested = b"Rent"
    for _ in range(12):
        nested = zip_of({"inner.zip": nested})
    first_page = documents.Loader(pages="1", **settings)
    # A TIFF whose two pages each have one tag, and so no size.
    tiff = struct.pack("<4sI" + "H12xI" * 2, b"II*\0", 8, 1, 26, 1, 0)
    workbook = upload(saved(Workbook()), "rents.xlsx")
    with patch.dict(sys.modules, openpyxl=None):
        lacking = _raised(lambda: list(loader.passages(workbook)))
    return {
        "missing_extra": lacking,
        "over_limit": _raised(lambda: list(loader.passages(nested))),
        "damaged_pdf": _raised(lambda: list(first_page.passages(b"%PDF-1.4 Rent"))),
        "damaged_picture": _raised(lambda: list(loader.passages(tiff))),
        "refused_load": _raised(lambda: list(loader.passages(SCAN))),
        "bad_setting": _raised(lambda: documents.Loader(max_concurrency=-1, **settings)),
    }


def _raised(call):
    try:
        call()
    except core.InterfazeError as error:
        return error
    raise AssertionError("It raised nothing.")


FOLDERS = (callers, v1.values, v1.errors, v1.cache, workers, outcomes, failures)


def public_classes():
    """Return each public class by its path. A `TypedDict` is none, since its objects are dicts."""
    found = {}
    for file in sorted((Path(__file__).parent / "public").glob("*.txt")):
        module = importlib.import_module(file.stem)
        for name in module.__all__:
            value = getattr(module, name)
            if isinstance(value, type) and not is_typeddict(value):
                found[f"{file.stem}.{name}"] = value
    return found


def settings_for(fake):
    reach = {"base_url": fake.base_url, "api_key": "stored-key", "max_retries": 0}
    return reach | {"zero_data_retention": True}
