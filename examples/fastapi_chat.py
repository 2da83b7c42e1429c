"""A chat with uploads: FastAPI, server-sent events, a checkpointer and both middlewares.

pip install fastapi uvicorn python-multipart langgraph-checkpoint-sqlite  # and [middleware]
uvicorn --port 8080 fastapi_chat:app
curl -N localhost:8080/threads/1 -F text="What is the rent?" -F files=@lease.pdf
"""

import base64
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import FastAPI, Form, HTTPException, UploadFile
from fastapi.responses import StreamingResponse
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from interfaze_core import InterfazeError
from langchain_interfaze import ChatInterfaze, aread_attachments
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware, InterfazeGuardMiddleware


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with AsyncSqliteSaver.from_conn_string("threads.db") as checkpointer:
        app.state.agent = create_agent(
            ChatInterfaze(),  # or any other model
            middleware=[InterfazeGuardMiddleware(), InterfazeAttachmentMiddleware()],
            checkpointer=checkpointer,
        )
        yield


app = FastAPI(lifespan=lifespan)


async def block_for(upload: UploadFile) -> dict[str, Any]:
    kind = (upload.content_type or "").partition("/")[0]
    return {
        "type": kind if kind in ("image", "audio", "video") else "file",
        "base64": base64.b64encode(await upload.read()).decode(),
        "mime_type": upload.content_type,
        "filename": upload.filename,
    }


# A real app must check that the thread belongs to the caller.
@app.post("/threads/{thread}")
async def say(
    thread: str, text: Annotated[str, Form()], files: list[UploadFile] | None = None
) -> StreamingResponse:
    blocks = [{"type": "text", "text": text}, *[await block_for(file) for file in files or ()]]
    try:
        # Before the graph, so that no checkpoint or trace holds the bytes.
        message = await aread_attachments(HumanMessage(blocks), cache_dir=".interfaze-cache")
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
