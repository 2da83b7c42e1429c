"""An MkDocs hook that fails a strict build if the reference lacks a public name or argument.

It compares the built pages with the imported code, and so does not trust the generator.
"""

import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT))

from docs.tooling.pages import CLIENT_PARTS  # noqa: E402
from tests.project.surface import arguments, surface  # noqa: E402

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

    for path, target in surface(module).items():
        owner, _, name = path.rpartition(".")
        text = entry(path)
        if text is None:
            # A field may be a row in its class's table, and a module has a page of its own.
            if not _names(entry(owner), name) and f"{module}.{path}" not in sys.modules:
                yield f"{path} is not in the reference"
        elif target and "Do as " not in text:  # A twin points to the method that has them.
            for argument in arguments(target).parameters.values():
                is_own = argument.kind not in (argument.VAR_KEYWORD, argument.VAR_POSITIONAL)
                is_own = is_own and argument.name not in ("self", "cls")
                is_field = (entry(f"{path}.{argument.name}") or "").strip()
                if is_own and not is_field and not _names(text, argument.name):
                    yield f"{path} does not describe {argument.name}"


def _names(text: str | None, name: str) -> bool:
    return bool(re.search(rf"\b{name}\b", text or "", re.IGNORECASE))
