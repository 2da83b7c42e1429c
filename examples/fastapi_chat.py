"""A chat with uploads and citations: FastAPI, server-sent events and both middlewares.

pip install fastapi uvicorn python-multipart langgraph-checkpoint-sqlite  # [middleware,pdf,images]
uvicorn --port 8080 fastapi_chat:app  # then open http://localhost:8080, or:
curl -N localhost:8080/threads/1 -F text="What is the rent?" -F files=@lease.pdf
"""

import asyncio
import base64
import hashlib
import json
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Form, HTTPException, UploadFile
from fastapi.responses import FileResponse, Response, StreamingResponse
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from interfaze_core import InterfazeError
from langchain_interfaze import ChatInterfaze, aread_attachments
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware, InterfazeGuardMiddleware

HERE, UPLOADS = Path(__file__).parent, Path("uploads")


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    await asyncio.to_thread(UPLOADS.mkdir, exist_ok=True)
    async with AsyncSqliteSaver.from_conn_string("threads.db") as checkpointer:
        app.state.agent = create_agent(
            ChatInterfaze(),  # or any other model
            middleware=[InterfazeGuardMiddleware(), InterfazeAttachmentMiddleware(citations=True)],
            checkpointer=checkpointer,
        )
        yield


app = FastAPI(lifespan=lifespan)


@app.get("/")
def page() -> FileResponse:
    return FileResponse(HERE / "fastapi_chat.html")


def kept(thread: str, name: str | None) -> Path:
    """Where an upload is kept, to show its pages. A client's names never become a path."""
    return UPLOADS / hashlib.sha256(ascii((thread, name)).encode()).hexdigest()


async def block_for(thread: str, upload: UploadFile) -> dict[str, Any]:
    data = await upload.read()
    await asyncio.to_thread(kept(thread, upload.filename).write_bytes, data)
    kind = (upload.content_type or "").partition("/")[0]
    return {
        "type": kind if kind in ("image", "audio", "video") else "file",
        "base64": base64.b64encode(data).decode(),
        "mime_type": upload.content_type,
        "filename": upload.filename,
    }


# A real app must check that the thread belongs to the caller.
@app.post("/threads/{thread}")
async def say(
    thread: str, text: Annotated[str, Form()], files: list[UploadFile] | None = None
) -> StreamingResponse:
    uploads = [await block_for(thread, file) for file in files or ()]
    message = HumanMessage([{"type": "text", "text": text}, *uploads])
    try:
        # Before the graph, so that no checkpoint or trace holds the bytes.
        message = await aread_attachments(message, include_boxes=True, cache_dir=".interfaze-cache")
    except InterfazeError as error:
        raise HTTPException(503, "The files cannot be read now. Try again.") from error
    return StreamingResponse(answer(thread, message), media_type="text/event-stream")


async def answer(thread: str, message: HumanMessage) -> AsyncIterator[str]:
    config = {"configurable": {"thread_id": thread}}
    chunks = app.state.agent.astream({"messages": [message]}, config, stream_mode="messages")
    try:
        async for chunk, _ in chunks:
            if isinstance(chunk, AIMessage) and chunk.text:
                yield f"data: {json.dumps(chunk.text)}\n\n"
    except InterfazeError as error:
        yield f"event: error\ndata: {json.dumps(type(error).__name__)}\n\n"


@app.get("/threads/{thread}/citations")
async def citations(thread: str) -> dict[str, Any]:
    """Those of the latest answer, which are known once it is whole."""
    state = await app.state.agent.aget_state({"configurable": {"thread_id": thread}})
    if not state.values:
        raise HTTPException(404, "There is no such thread.")
    last = state.values["messages"][-1]
    return {
        "text": last.text,
        "citations": [one for block in last.content_blocks for one in block.get("annotations", ())],
        "unverified": last.response_metadata.get("unverified", []),
    }


@app.get("/threads/{thread}/pages/{number}")
def page_picture(thread: str, number: int, name: str) -> Response:
    command = [sys.executable, HERE / "page_picture.py", kept(thread, name), str(number)]
    drawn = subprocess.run(command, capture_output=True, timeout=60)
    if drawn.returncode:
        raise HTTPException(404, "There is no picture of that page.")
    return Response(drawn.stdout, media_type="image/png")
