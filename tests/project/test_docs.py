"""Runs every Python example. A page's examples run in order, and share their variables."""

import ast
import asyncio
import importlib
import inspect
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from PIL import Image

from interfaze_core._extras import how_to_install
from tests.documents.reading import numbered, pdf_with
from tests.support.samples import WAV

ROOT = Path(__file__).parents[2]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/**/*.md")),
    *sorted(ROOT.glob("libs/*/README.md")),
]
EXAMPLE = re.compile(r"^ *```python\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text())]
PROGRAMS = [page for page in WITH_EXAMPLES if page.parent.name in ("quickstart", "recipes")]
PROGRAMS.append(ROOT / "docs/testing.md")  # Its examples are tests, which only pytest runs.
GUIDES = [page for page in WITH_EXAMPLES if page not in PROGRAMS]
FILES = {"lease.pdf": pdf_with(numbered(2)), "call.wav": WAV}


def name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def _among_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path, tmp_path / "scans"):
        folder.mkdir(exist_ok=True)
        for filename, data in FILES.items():
            (folder / filename).write_bytes(data)
        Image.new("RGB", (100, 100), "white").save(folder / "receipt.png")


@pytest.mark.usefixtures("_among_files")
@pytest.mark.parametrize("page", PROGRAMS, ids=name)
def test_a_recipe_or_quickstart_is_a_whole_program(fake, page):
    program = "\n".join(EXAMPLE.findall(page.read_text()))
    Path("program.py").write_text(program)
    has_tests = "\ndef test_" in program
    command = [sys.executable, *(["-m", "pytest"] if has_tests else []), "program.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " passed" in done.stdout if has_tests else fake.requests


@pytest.mark.usefixtures("_among_files")
@pytest.mark.parametrize("page", GUIDES, ids=name)
def test_examples_run(fake, page):
    variables = {"__name__": "__main__"}
    for example in EXAMPLE.findall(page.read_text()):
        code = compile(example, name(page), "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        if inspect.iscoroutine(result := eval(code, variables)):
            # LlamaIndex leaves a loop of its own set on the thread, which `asyncio.run` would drop.
            with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
                runner.run(result)
    assert variables.get("fake", fake).requests  # A page may start a stand-in of its own.


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_no_command_asks_a_registry_for_our_packages():
    files = [*PAGES, *ROOT.glob("examples/*.py"), *ROOT.glob("libs/*/src/**/*.py")]
    ours = r"(?<![/\w-])(?:interfaze-core|langchain-interfaze|llama-index-interfaze)(?!\S* @)"
    asking = re.compile(rf"pip install[^`#\n]*{ours}")
    assert asking.search('pip install "interfaze-core[pdf]"')
    assert [name(file) for file in files if asking.search(file.read_text())] == []


@pytest.mark.parametrize("extra", ["audio", "images"])
def test_a_missing_extra_gives_the_command_for_its_libraries(extra):
    project = tomllib.loads((ROOT / "libs/core/pyproject.toml").read_text())["project"]
    command = shlex.split(how_to_install(extra).partition("Run: pip install ")[2])
    assert sorted(command) == sorted(project["optional-dependencies"][extra])


def test_the_middleware_gives_the_command_for_langchain(monkeypatch):
    project = tomllib.loads((ROOT / "libs/langchain-interfaze/pyproject.toml").read_text())
    langchain, _langgraph = project["project"]["optional-dependencies"]["middleware"]
    monkeypatch.setitem(sys.modules, "langchain.agents.middleware", None)
    monkeypatch.delitem(sys.modules, "langchain_interfaze.middleware", raising=False)
    with pytest.raises(ImportError, match=f'pip install "{langchain}"'):
        importlib.import_module("langchain_interfaze.middleware")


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
    assert 'cited: lease.pdf, page 2: "The rent is 950 a month' in output
    assert re.findall(r"no source has the (\S+)", output) == ["45"]
    assert "90 payments, with 272 of 273 fields verified" in output
    assert re.search(r"Flagged: payments\[36\].amount .* another row", output)
    assert (tmp_path / "dist/review.html").read_text().count("<img") == 3


def test_the_demo_with_a_key_calls_the_configured_service(fake, tmp_path):
    assert "scripted" not in demo(tmp_path)
    assert [r.headers["authorization"] for r in fake.requests] == ["Bearer fake-interfaze-key"] * 4
