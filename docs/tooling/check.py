"""An MkDocs hook that fails a strict build if the reference lacks a public name or argument.

It compares the built pages with the imported code, and so does not trust the generator.
"""

import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mkdocs.config.defaults import MkDocsConfig

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from docs.tooling.pages import CLIENT_PARTS, is_made_for_users  # noqa: E402
from tests.project.surface import arguments, is_ours, surface  # noqa: E402

log = logging.getLogger("mkdocs.hooks.check")
HEADING = re.compile(r'<h\d id="([\w.]+)" class="doc doc-heading".*?</h\d>', re.DOTALL)
SIGNATURE = re.compile(r'<div class="[^"]*doc-signature.*?</div>', re.DOTALL)


def on_post_build(config: MkDocsConfig) -> None:
    """Warn of each fault."""
    for listing in sorted(ROOT.glob("tests/project/public/*.txt")):
        page = Path(config.site_dir, "reference", listing.stem, "index.html")
        for fault in _faults(listing.stem, page.read_text()):
            log.warning("%s: %s", listing.stem, fault)


def _faults(module: str, html: str) -> Iterator[str]:
    _, *parts = HEADING.split(SIGNATURE.sub("", html.partition("</article>")[0]))
    texts = (re.sub(r"<[^>]*>", " ", part) for part in parts[1::2])
    entries = dict(zip(parts[::2], texts, strict=True))

    def entry(path: str) -> str | None:
        owner, _, name = path.rpartition(".")
        is_part = owner in CLIENT_PARTS
        return entries.get(f"{CLIENT_PARTS[owner]}.{name}" if is_part else f"{module}.{path}")

    public = surface(module)
    for path, target in public.items():
        owner, _, name = path.rpartition(".")
        text = entry(path)
        if text is None:
            # A field may be a row in its class's table, and a module has a page of its own.
            if not _names(entry(owner), name) and f"{module}.{path}" not in sys.modules:
                yield f"{path} is not in the reference"
        elif target and not _is_described_elsewhere(public.get(owner), name, text):
            for argument in _passed_by_users(target):
                if not _names(text, argument) and not (entry(f"{path}.{argument}") or "").strip():
                    yield f"{path} does not describe {argument}"


def _is_described_elsewhere(owner: type | None, name: str, text: str) -> bool:
    """Whether it is the twin of another method, or overrides one of a framework."""
    bases = owner.__mro__ if owner else ()
    return "Do as " in text or any(hasattr(base, name) for base in bases if not is_ours(base))


def _passed_by_users(target: Any) -> list[str]:
    if is_made_for_users(target):
        return []
    return [
        name
        for name, argument in arguments(target).parameters.items()
        if argument.kind not in (argument.VAR_KEYWORD, argument.VAR_POSITIONAL)
        and name not in ("self", "cls")
        and not name.startswith("_")
    ]


def _names(text: str | None, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", text or "", re.IGNORECASE))
