"""The FastAPI example on a loopback port, and a browser's page that shows it."""

import runpy
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from tests.support.browser import offline_page

EXAMPLE = Path(__file__).parents[2] / "examples/fastapi_chat.py"


@contextmanager
def chat_page(**options):
    config = uvicorn.Config(runpy.run_path(str(EXAMPLE))["app"], log_config=None, ws="none")
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        try:
            with offline_page(**options) as page:
                page.context.set_offline(False)  # It would refuse loopback too.
                page.goto(f"http://127.0.0.1:{listening.getsockname()[1]}")
                yield page
        finally:
            server.should_exit = True
            thread.join()


def ask(page, question, *files):
    """Each file is a name and the bytes of a PDF."""
    uploads = [{"name": n, "mimeType": "application/pdf", "buffer": data} for n, data in files]
    page.set_input_files("[name=files]", uploads)
    page.fill("[name=text]", question)
    page.click("form button")
    page.wait_for_selector("form button:enabled")
