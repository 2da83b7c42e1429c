"""MkDocs hooks that make a reference page for each public module, and a page for each example."""

import importlib
import inspect
import json
import pkgutil
import re
from pathlib import Path
from typing import is_typeddict

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

from interfaze_core import AsyncInterfazeStream, InterfazeStream, Settings

ROOT = Path(__file__).parents[2]
MODULES = re.findall(r"^\| `([\w.]+)` \|", (ROOT / "docs/reference.md").read_text(), re.MULTILINE)

# Users reach these through a public name, but never import them.
CLIENT_PARTS = {
    "Interfaze.chat.completions": "interfaze_core._client.chat.Completions",
    "Interfaze.tasks": "interfaze_core._client.tasks.Tasks",
    "Interfaze.models": "interfaze_core._client.models.Models",
    "AsyncInterfaze.chat.completions": "interfaze_core._client.chat.AsyncCompletions",
    "AsyncInterfaze.tasks": "interfaze_core._client.tasks.AsyncTasks",
    "AsyncInterfaze.models": "interfaze_core._client.models.AsyncModels",
}
CLIENT_OPTIONS = {
    "CallOptions": "interfaze_core._request.options.CallOptions",
    "ChatOptions": "interfaze_core._request.options.ChatOptions",
    "CreateOptions": "interfaze_core._request.options.CreateOptions",
    "RequestOptions": "interfaze_core._request.options.RequestOptions",
    "CopyOptions": "interfaze_core._client.client.CopyOptions",
}


def on_config(config: MkDocsConfig) -> None:
    """Put the modules in the navigation."""
    [section] = [entry["Reference"] for entry in config.nav if "Reference" in entry]
    section += [{module: f"reference/{module}.md"} for module in MODULES]


def on_files(files: Files, config: MkDocsConfig) -> None:
    """Add the pages."""
    for module in MODULES:
        files.append(File.generated(config, f"reference/{module}.md", content=_reference(module)))
    for example in ROOT.glob("examples/*.py"):
        text = f"# {example.name}\n\n````python\n{example.read_text()}````\n"
        path = f"examples/{example.stem}.md"
        files.append(
            File.generated(config, path, content=text, inclusion=InclusionLevel.NOT_IN_NAV)
        )


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Point the links that are written for the repository at the pages that are made here."""
    if page.file.src_uri == "reference.md":
        return re.sub(r"(?m)^\| `([\w.]+)`", r"| [`\1`](reference/\1.md)", markdown)
    return re.sub(r"\]\(\.\./((?:\.\./)*examples/\w+)\.py\)", r"](\1.md)", markdown)


def _reference(name: str) -> str:
    module = importlib.import_module(name)
    paths = {member: f"{name}.{member}" for member in module.__all__}
    if name == "interfaze_core":
        paths |= CLIENT_PARTS | CLIENT_OPTIONS
    members = {heading: pkgutil.resolve_name(path) for heading, path in paths.items()}
    entries = [
        f"::: {paths[heading]}\n    options: {json.dumps(_options(heading, members[heading]))}"
        for heading in sorted(paths, key=lambda heading: _rank(heading, members[heading]))
        if not inspect.ismodule(members[heading])
    ]
    return "\n\n".join([f"# {name}", module.__doc__ or "", *entries])


def _options(heading: str, member: object) -> dict[str, object]:
    hidden = ["_.*", "model_config", "model_post_init"]
    # `arguments.py` shows these fields and keys, more briefly than as members.
    if is_typeddict(member):
        hidden += member.__annotations__
    elif inspect.isclass(member) and issubclass(member, Settings) and member is not Settings:
        hidden += member.model_fields
    return {
        "heading": heading,
        "toc_label": heading,
        "filters": [f"!^({'|'.join(hidden)})$"],
        "merge_init_into_class": heading not in CLIENT_PARTS and not is_made_for_users(member),
        "show_bases": inspect.isclass(member) and issubclass(member, Exception),
    }


def is_made_for_users(member: object) -> bool:
    """Whether it is a class that users get and do not call, so that its constructor is left out."""
    kinds = (Exception, InterfazeStream, AsyncInterfazeStream)
    return inspect.isclass(member) and issubclass(member, kinds)


def _rank(name: str, member: object) -> tuple[bool, bool, str]:
    """Put the main classes first, and the errors last."""
    is_error = inspect.isclass(member) and issubclass(member, Exception)
    return is_error, not name.startswith(("Interfaze", "ChatInterfaze")), name.lower()
