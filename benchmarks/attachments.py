"""What a chat of five turns about one 10 MB PDF uploads and stores.

The PDF has 20 pages, each with 2,000 characters of text and a picture. The agent is
`create_agent(ChatInterfaze())` with LangGraph's SQLite checkpointer, whose file is measured.
The middleware compresses the text that it keeps, and this text shrinks far more than prose does.
"""

import base64
import tempfile
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from interfaze_core.testing import FakeInterfaze
from langchain_interfaze import ChatInterfaze, read_attachments
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware
from tests.documents.reading import PdfReading, pdf_with

PAGES = [
    "\n".join(
        f"Clause {page}.{line}: the tenant keeps the flat and its fittings in good order"
        for line in range(28)
    )
    for page in range(1, 21)
]


def chat(pdf: bytes, *, middleware: bool, read_first: bool) -> tuple[int, int]:
    """Return how many requests held the PDF, and the bytes of all checkpoints."""
    block = {
        "type": "file",
        "base64": base64.b64encode(pdf).decode(),
        "mime_type": "application/pdf",
    }
    with FakeInterfaze(PdfReading()) as fake, tempfile.TemporaryDirectory() as folder:
        url, path = fake.base_url, Path(folder, "threads.db")
        first = HumanMessage(["What is the rent?", block])
        with SqliteSaver.from_conn_string(str(path)) as saver:
            agent = create_agent(
                ChatInterfaze(base_url=url),
                middleware=[InterfazeAttachmentMiddleware(base_url=url)] if middleware else [],
                checkpointer=saver,
            )
            for message in [
                read_attachments(first, base_url=url) if read_first else first,
                *["Sure?"] * 4,
            ]:
                agent.invoke({"messages": [message]}, {"configurable": {"thread_id": "1"}})
        assert "Clause 1.0" in str(fake.requests[-1].messages) or not (middleware or read_first)
        uploads = sum("data:application/pdf" in str(request.messages) for request in fake.requests)
        return uploads, path.stat().st_size


def report() -> None:
    pdf = pdf_with(PAGES, noise=500_000)
    print(f"| Five turns, one {len(pdf) / 1e6:.0f} MB PDF | Uploads | Checkpoints, MB |")
    print("| --- | --- | --- |")
    for title, middleware, read_first in (
        ("The file stays in the message", False, False),
        ("The middleware", True, False),
        ("`read_attachments`", False, True),
        ("Both", True, True),
    ):
        uploads, stored = chat(pdf, middleware=middleware, read_first=read_first)
        print(f"| {title} | {uploads} | {stored / 1e6:.2f} |", flush=True)
    print()


if __name__ == "__main__":
    report()
