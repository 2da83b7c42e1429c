"""Jupyter notebooks: their prose, code and printed results, without the pictures' base64."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._sources.files import File
from .._stages import Text
from .job import Item, Job, page
from .markdown import blocks
from .text import decode_text


def read_notebook(file: File, job: Job) -> Iterator[Item]:
    """Yield a notebook as one page. One that is not in format 4 stays as it is."""
    text, notes = decode_text(file.read(), None, None)
    yield from notes
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        cells = json.loads(text)["cells"]
        text = blocks(*map(_cell_text, cells))
    yield Text(file.name, page(text))


def _cell_text(cell: dict[str, Any]) -> str:
    # In nbformat each text is a string or a list of lines, and `join` takes both.
    source = "".join(cell["source"])
    text = source.strip() if cell["cell_type"] == "markdown" else _code_block(source)
    return blocks(text, *map(_output_text, cell.get("outputs", ())))


def _output_text(output: dict[str, Any]) -> str:
    forms = output.get("data", {})
    if "text/markdown" in forms:
        return "".join(forms["text/markdown"])
    if "ename" in output:  # The cell raised an exception.
        return _code_block(f"{output['ename']}: {output['evalue']}")
    return _code_block("".join(output.get("text") or forms.get("text/plain", "")))


def _code_block(code: str) -> str:
    if not code.strip():
        return ""
    fence = "````" if "```" in code else "```"
    return f"{fence}\n{code.rstrip()}\n{fence}"
