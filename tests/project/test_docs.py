"""Runs every Python example. A page's examples run in order, and share their variables."""

import ast
import asyncio
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.documents.reading import numbered, pdf_with
from tests.support.samples import WAV

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("libs/*/README.md")),
]
EXAMPLE = re.compile(r"^ *```python\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
FILES = {"lease.pdf": pdf_with(numbered(2)), "call.wav": WAV}


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=name
)
def test_examples_run(fake, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path, tmp_path / "scans"):
        folder.mkdir(exist_ok=True)
        for filename, data in FILES.items():
            (folder / filename).write_bytes(data)
        Image.new("RGB", (100, 100), "white").save(folder / "receipt.png")
    variables = {"__name__": "__main__"}
    for example in EXAMPLE.findall(page.read_text()):
        code = compile(example, name(page), "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if inspect.iscoroutine(result := eval(code, variables)):
            # LlamaIndex leaves a loop of its own set on the thread, which `asyncio.run` would drop.
            with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
                runner.run(result)
        for test in [key for key in variables if key.startswith("test_")]:
            variables.pop(test)(fake)
    assert fake.requests


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def demo(folder):
    command = [sys.executable, ROOT / "examples/demo.py"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_the_demo_with_no_key_says_that_it_is_scripted(tmp_path):
    output = demo(tmp_path)
    assert "scripted" in output.splitlines()[0]
    headings = re.findall(r"^(\w+):", output, re.MULTILINE)
    assert " ".join(headings) == (
        "Precontext Reasoning Usage Tool Reasoning Answer Usage Answer Sources "
        "Extracted Flagged Review"
    )
    assert "90 payments, with 272 of 273 fields verified" in output
    assert re.search(r"Flagged: payments\[36\].amount .* another row", output)
    assert (tmp_path / "dist/review.html").read_text().count("<img") == 3


def test_the_demo_with_a_key_calls_the_configured_service(fake, tmp_path):
    assert "scripted" not in demo(tmp_path)
    assert [r.headers["authorization"] for r in fake.requests] == ["Bearer fake-interfaze-key"] * 4
