"""Jupyter notebooks: their prose, code and printed results, without the pictures' base64."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .._sources.files import File
from .._stages import Text
from .job import Item, Job, page
from .markdown import blocks
from .text import text_of


def read_notebook(file: File, job: Job) -> Iterator[Item]:
    """Yield a notebook as one page. One that is not in format 4 stays as it is."""
    text, notes = text_of(file.read(), None, None)
    yield from notes
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        text = blocks(*(block for cell in json.loads(text)["cells"] for block in _cell(cell)))
    yield Text(file.name, page(text))


def _cell(cell: dict[str, Any]) -> Iterator[str]:
    # Each text is a string or a list of lines.
    source = "".join(cell["source"])
    yield source.strip() if cell["cell_type"] == "markdown" else _fenced(source)
    for output in cell.get("outputs", ()):
        forms = output.get("data", {})
        if "text/markdown" in forms:
            yield "".join(forms["text/markdown"])
        elif "ename" in output:
            yield _fenced(f"{output['ename']}: {output['evalue']}")
        else:
            yield _fenced("".join(output.get("text") or forms.get("text/plain", "")))


def _fenced(code: str) -> str:
    fence = "````" if "```" in code else "```"
    return code.strip() and f"{fence}\n{code.rstrip()}\n{fence}"
