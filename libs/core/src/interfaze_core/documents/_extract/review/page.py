"""The review page. Its script holds no text of the user's, and reads all from attributes."""

import base64
import hashlib
from importlib.resources import files

from ..findings import Findings
from ..original import Original
from ..schema import Schema
from .fields import FieldList
from .markup import escaped
from .sheets import ReviewSheets

# The Content Security Policy: the page loads nothing, and runs only its own script.
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

_EDITOR = """<div id=editor hidden><label for=entry>Value of <code id=edited></code></label>
<textarea id=entry rows=1 dir=auto spellcheck=false aria-describedby=problem></textarea>
<p id=problem role=alert></p>
<div class=actions><button id=accept class=primary>Confirm</button>
<button id=remove>Remove row</button><button id=undo>Undo</button></div>
<p class=keys><kbd>Enter</kbd> edits, then accepts. <kbd>C</kbd> confirms.
<kbd>Esc</kbd> goes back.</p>
</div>
<div id=saving><button id=save class=primary disabled>Save corrections</button>
<details><summary>As JSON</summary><output id=json>{}</output></details></div>"""


def review_page(found: Findings, original: Original, schema: Schema | None) -> str:
    """Return the page for an extraction. Its schema, if known, gives the fields their types."""
    sheets = ReviewSheets(found, original)
    fields = FieldList(found, sheets, schema)
    has_doubts = bool(found.error or found.doubts)
    verified = sum(item.verified for item in found.evidence.values())
    script, style = _resource("review.js"), _resource("review.css")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}; script-src 'sha256-{digest}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Review of {escaped(found.source)}</title><style>{style}</style></head><body>
<header><h1>{escaped(found.source)}</h1>
<span class="verdict {"bad" if has_doubts else "good"}">{_verdict(found)}</span>
<span class=quiet>{verified:,} of {len(found.evidence):,} fields verified</span></header>
<nav aria-label="Fields"><input type=search
placeholder="Filter. Arrow keys move through the fields."
aria-label="Filter the fields"><div id=fields>{fields.html()}</div>{_EDITOR}</nav>
<main tabindex=0 aria-label="Document"><p id=hint role=status></p>{"".join(sheets.html())}</main>
<script>{script}</script></body></html>"""


def _verdict(found: Findings) -> str:
    if found.error:
        return "Failed"
    return "Needs review" if found.doubts else "No doubts"


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
