"""Runs `Extractor` on one document of ExtractBench, and counts."""

import base64
import json
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jsonschema

from benchmarks.layout.readers import words_and_boxes
from interfaze_core import Interfaze
from interfaze_core.documents import Extraction, Extractor, Loader
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeRequest

from .model import Model, is_group

# Two threads would use PDFium at once: the stand-in's and the loader's.
_READING = {"text_layer": True, "max_concurrency": 1}


def measure(pdf: Path) -> Counter[str]:
    schema, labels = labelled(pdf)
    found, least_tokens = extracted(pdf, schema, labels)
    given, true = Counter(_rows(found.values)), Counter(_rows(labels))
    tokens = found.usage.by_task["chat"].input_tokens
    fits = jsonschema.Draft202012Validator(schema).is_valid(labels)
    return Counter(
        {
            "documents": 1,
            "unfit": not fits,
            "tokens if fit": tokens * fits,
            "least tokens if fit": least_tokens * fits,
            "given rows": given.total(),
            "true rows": true.total(),
            "right rows": (given & true).total(),
            "requests": found.usage.by_task["chat"].requests,
            "tokens": tokens,
            "least tokens": least_tokens,
            "doubts": len(found.doubts),
            "values": len(found.evidence),
        }
    )


def labelled(pdf: Path) -> tuple[Any, Any]:
    """Return a document's schema, and its labels without the keys that the schema lacks."""
    [schema_file] = pdf.parent.parent.glob("*-schema.json")
    schema = json.loads(schema_file.read_text("utf-8"))
    schema = schema.get("schema_definition", schema)
    return schema, _pruned(json.loads(pdf.with_suffix(".gold.json").read_text("utf-8")), schema)


def extracted(pdf: Path, schema: Any, labels: Any, **options: Any) -> tuple[Extraction, int]:
    """Return the extraction, and the input tokens of one plain request for the document."""
    with FakeInterfaze(_with_ocr(None)) as fake, warnings.catch_warnings(action="ignore"):
        pages = [page.text for page in Loader(base_url=fake.base_url, **_READING).passages(pdf)]
        text = "\n\n".join(pages)
        last_words = max(pages[-1].splitlines(), key=len)
        fake.script(_with_ocr(Model(labels, text, last_words)))
        options |= {"base_url": fake.base_url, "continue_on_error": True, **_READING}
        [found] = Extractor(schema, **options).extract(pdf)
        messages = [
            {"role": "system", "content": json.dumps(schema, ensure_ascii=False)},
            {"role": "user", "content": text},
        ]
        with Interfaze(base_url=fake.base_url) as client:
            plain = client.chat.completions.create(model="interfaze-1", messages=messages)
    return found, plain.usage.prompt_tokens


def _with_ocr(model: Model | None) -> Callable[[FakeRequest], FakeReply | None]:
    """Answer the pages whose text layer is not trusted with that layer's words and boxes."""

    def script(request: FakeRequest) -> FakeReply | None:
        if request.task != "ocr":
            return model(request) if model else None
        sent = next(part["file"] for part in request.messages[-1]["content"] if "file" in part)
        result = words_and_boxes(base64.b64decode(sent["file_data"].partition(",")[2]))
        return FakeReply(precontext=[{"name": "ocr", "result": result}])

    return script


def _pruned(value: Any, schema: Any) -> Any:
    if isinstance(value, list) and "items" in schema:
        return [_pruned(item, schema["items"]) for item in value]
    if isinstance(value, dict) and (fields := schema.get("properties")):
        return {name: _pruned(value[name], fields[name]) for name in value if name in fields}
    return value


def _rows(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, field in value.items():
            yield from _rows(field, f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            if is_group(item):
                yield from _rows(item, path)
            else:
                yield path, json.dumps(_without_nulls(item), sort_keys=True)


def _without_nulls(value: Any) -> Any:
    """A field that is null and one that is left out say the same."""
    if isinstance(value, dict):
        return {name: _without_nulls(x) for name, x in value.items() if x not in (None, [])}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
