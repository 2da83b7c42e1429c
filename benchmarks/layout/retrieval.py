"""Whether a question about a filing's figure retrieves a chunk that can answer it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import BaseNode, MetadataMode
from llama_index.readers.interfaze import InterfazeReader

from interfaze_core.testing import FakeInterfaze

# MiniLM reads 256 tokens, which is about this much of a filing.
_TOKENS, _CHARACTERS = 256, 900
_TOP = (1, 3, 5)
_DATE = re.compile(r"(?i)(?:june|may|november|december) 3[01]")


class Question(NamedTuple):
    text: str
    figure: re.Pattern[str]


def report(folder: Path) -> None:
    from engines.embeddings import embed

    hits: dict[str, list[list[bool]]] = {}
    sizes: dict[str, list[int]] = {}
    for pdf in sorted(folder.glob("extract-bench/dataset/finance/10kq/pdf+gold/*.pdf")):
        splits = _splits(pdf)
        whole = " ".join(node.get_content() for node in splits["`chunk_size`"])
        questions = [q for q in _questions(pdf) if q.figure.search(whole)]
        asked = np.array([embed(question.text) for question in questions])
        for name, nodes in splits.items():
            vectors = np.array([embed(node.get_content(MetadataMode.EMBED)) for node in nodes])
            sizes.setdefault(name, []).extend(len(node.get_content()) for node in nodes)
            for question, scores in zip(questions, asked @ vectors.T, strict=True):
                best = [nodes[n].get_content() for n in np.argsort(-scores)[: max(_TOP)]]
                has = [bool(question.figure.search(text)) for text in best]
                dated = [h and bool(_DATE.search(text)) for h, text in zip(has, best, strict=True)]
                hits.setdefault(name, []).append([any(x[:k]) for x in (has, dated) for k in _TOP])
    titles = [f"{what}, top {k}" for what in ("Figure", "With its date") for k in _TOP]
    print(f"\n| | Mean characters | {' | '.join(titles)} |\n|{' --- |' * (len(titles) + 2)}")
    for name, rows in hits.items():
        shares = " | ".join(f"{fmean(column):.0%}" for column in zip(*rows, strict=True))
        print(f"| {name}, {len(rows)} questions | {fmean(sizes[name]):.0f} | {shares} |")


def _splits(pdf: Path) -> dict[str, list[BaseNode]]:
    with FakeInterfaze() as fake:
        options = {"base_url": fake.base_url, "text_layer": True}
        pages = InterfazeReader(**options).load_data(pdf)
        chunks = InterfazeReader(chunk_size=_CHARACTERS, **options).load_data(pdf)
    for page in pages:
        # The splitter counts what the LLM sees against its size, and the path may be long.
        page.excluded_llm_metadata_keys = list(page.metadata)
    splitter = SentenceSplitter(chunk_size=_TOKENS, chunk_overlap=20)
    return {"`chunk_size`": [*chunks], "`SentenceSplitter`": splitter(pages)}


def _questions(pdf: Path) -> Iterator[Question]:
    labels = json.loads(pdf.with_suffix(".gold.json").read_text("utf-8"))
    for section, fields in labels.items():
        for name, items in fields.items() if section != "meta" else ():
            for item in items or ():
                digits = f"{abs(item['value'] or 0):,}".removesuffix(".0")
                if len(re.sub(r"\D", "", digits)) >= 3:
                    segment = item.get("segment_name") or "NA"
                    of = "" if segment == "NA" else f" of {segment}"
                    text = f"What was the {name.replace('_', ' ')}{of} in {item['data_period']}?"
                    figure = rf"(?<![\d.,]){re.escape(digits)}(?:\.?0)?(?![.,]?\d)"
                    yield Question(text, re.compile(figure))
