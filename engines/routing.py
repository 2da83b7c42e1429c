"""Hands a request to the engines that it needs. Each is set up and loaded on first use."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from interfaze_core.testing import FakeError, FakeReply, FakeRequest

from .attachments import Attachment, split_message
from .errors import SetupError, UnreadableError, UnsupportedError
from .language import LanguageModel
from .ocr import Ocr
from .speech import Speech

_TASKS = ("ocr", "speech_to_text", "stt")
_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/yaml")
_SOUND_TYPES = ("audio/", "video/")

_language_model = cache(LanguageModel)
_ocr = cache(Ocr)
_speech = cache(Speech)


def answer(request: FakeRequest) -> FakeReply | FakeError:
    """Run the request's task, or else answer its chat."""
    try:
        if request.guard:
            raise UnsupportedError("These engines have no guard.")
        return _run_task(request.task, request) if request.task else _chat(request)
    except (SetupError, UnsupportedError) as error:
        return FakeError(400, str(error))


def _run_task(task: str, request: FakeRequest) -> FakeReply:
    if task not in _TASKS:
        raise UnsupportedError(f"These engines do not run the task {task}.")
    prompt, files = split_message(request.messages[-1])
    if not files:
        raise UnsupportedError(f"The task {task} needs a file.")
    return FakeReply(precontext=[_run_tool(task, file, _asked_pages(prompt)) for file in files])


def _chat(request: FakeRequest) -> FakeReply | FakeError:
    messages = [{"role": "system", "content": request.system}] if request.system else []
    precontext = []
    for message in request.messages:
        if message["role"] in ("system", "developer"):
            continue
        text, files = split_message(message)
        contents = []
        for file in files:
            if file.mime.startswith(_TEXT_TYPES):
                contents.append(file.data.decode(errors="replace"))
            else:
                entry = _run_tool("stt" if file.mime.startswith(_SOUND_TYPES) else "ocr", file)
                precontext.append(entry)
                contents.append(_text_in(entry["result"]))
        messages.append({"role": message["role"], "content": "\n\n".join([*contents, text])})
    reply = _language_model().answer(messages, request.body)
    return reply if isinstance(reply, FakeError) else replace(reply, precontext=precontext)


def _run_tool(name: str, file: Attachment, pages: range | None = None) -> dict[str, Any]:
    """Return an entry of precontext. As on the service, a tool's failure is its result."""
    try:
        result = _ocr().read(file.data, pages) if name == "ocr" else _speech().transcribe(file.data)
    except UnreadableError as error:
        result = {"error": str(error)}
    return {"name": name, "result": result}


def _text_in(result: dict[str, Any]) -> str:
    return next(result[key] for key in ("extracted_text", "text", "error") if key in result)


def _asked_pages(prompt: str) -> range | None:
    asked = re.search(r"pages (\d{1,9}) to (\d{1,9})", prompt)
    return range(int(asked[1]), int(asked[2]) + 1) if asked else None
