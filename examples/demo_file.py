"""Runs the main job on your own file: on the service if INTERFAZE_API_KEY is set.

With no key, it runs on the small open engines in `engines/`. Either way:
make demo FILE=receipt.jpg QUESTION="What is the total?"
"""

import os
import sys
import textwrap
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from langchain_core.documents import Document
from llama_index.core import VectorStoreIndex
from llama_index.core.node_parser import SentenceSplitter
from llama_index.llms.interfaze import Interfaze
from llama_index.readers.interfaze import InterfazeReader
from pydantic import BaseModel, Field

from engines import embeddings, language
from engines.errors import SetupError
from engines.script import Engines
from interfaze_core import InterfazeError
from interfaze_core.documents import Extractor
from interfaze_core.results import Evidence
from interfaze_core.testing import FakeInterfaze
from langchain_interfaze import ChatInterfaze, InterfazeLoader

QUESTION = "What kind of document is this, and who is it from?"
# These keep a run short and cheap, and within a small model's context.
PAGES = "1-2"
MOST_CHARACTERS = 6000
ANSWERING = {"temperature": 0, "max_tokens": 200}
REVIEW_PAGE = Path("dist/review.html")


class Facts(BaseModel):
    issuer: str | None = Field(description="The company or person that issued the document")
    date: str | None = Field(description="The date of the document, as it is written")
    total: float | None = Field(description="The total amount to pay")


def load(file: Path, reading: dict[str, Any]) -> list[Document]:
    print(f"\n== Loading {file.name} (of a file with pages, only {PAGES}) ==", flush=True)
    documents = InterfazeLoader(file, **reading).load()
    documents = [document for document in documents if document.page_content.strip()]
    if not documents:
        sys.exit(f"No text was found in {file}, so there is nothing to ask about.")
    return documents


def chat(text: str, question: str) -> None:
    print(f"\n== ChatInterfaze ==\nQuestion: {question}\nAnswer: ", end="", flush=True)
    for chunk in ChatInterfaze(**ANSWERING).stream(f"{text}\n\n{question}"):
        print(chunk.text, end="", flush=True)
    print()


def query(file: Path, question: str, reading: dict[str, Any]) -> None:
    print(f"\n== LlamaIndex query engine ==\nQuestion: {question}", flush=True)
    index = VectorStoreIndex.from_documents(
        InterfazeReader(**reading).load_data(file),
        transformations=[SentenceSplitter(chunk_size=256, chunk_overlap=32)],
        embed_model=embeddings.LlamaIndexMiniLM(),
    )
    response = index.as_query_engine(llm=Interfaze(**ANSWERING)).query(question)
    print(f"Answer: {response}")
    for node in response.source_nodes:
        page = f"page {node.metadata['page_label']}, " if "page_label" in node.metadata else ""
        print(f'Source: {page}"{textwrap.shorten(node.text, 70)}"')


def extract(source: Path | bytes, reading: dict[str, Any]) -> None:
    print("\n== Extraction with evidence ==", flush=True)
    [result] = Extractor(Facts, **reading, **ANSWERING).extract(source)
    for name, value in result.data:
        found = "nothing" if value is None else f"{value!r} ({describe(result.evidence[name])})"
        print(f"{name}: {found}")
    for name, doubt in result.doubts.items():
        print(f"Flagged: {name or 'the document'}. {doubt}")
    REVIEW_PAGE.parent.mkdir(exist_ok=True)
    REVIEW_PAGE.write_text(result.to_html(), encoding="utf-8")
    print(f"Review: {REVIEW_PAGE}")
    print("Evidence shows where a value stands, and not that the model chose the right one.")


def describe(evidence: Evidence) -> str:
    if not (match := evidence.match):
        return evidence.status
    page = f" on page {match.page}" if match.page else ""
    return f"{evidence.status}: {match.text!r}{page}"


def run(file: Path, question: str) -> None:
    # With a cache, the three steps that read the file pay for it once.
    with TemporaryDirectory() as cache:
        reading = {"pages": PAGES, "cache_dir": cache}
        text = "\n\n".join(document.page_content for document in load(file, reading))
        print(f'Read {len(text):,} characters: "{textwrap.shorten(text, 200)}"')
        opening = text[:MOST_CHARACTERS]
        is_whole = opening == text
        if not is_whole:
            print(f"The chat and the extraction get only the first {MOST_CHARACTERS:,}.")
        chat(opening, question)
        query(file, question, reading)
        extract(file if is_whole else opening.encode(), reading)


def run_on_engines(file: Path, question: str) -> None:
    print("No INTERFAZE_API_KEY: this runs on small open engines, on your machine.")
    print("They are not Interfaze, and are far weaker. Expect wrong answers.", flush=True)
    language.prepare()
    with Engines() as engines, FakeInterfaze(engines, record=False) as fake:
        os.environ["INTERFAZE_BASE_URL"] = fake.base_url
        run(file, question)


def main(path: str = "", question: str = "") -> None:
    file = Path(os.path.expanduser(path))
    if not file.is_file():
        sys.exit(f"There is no file at {file.absolute()}. Run: make demo FILE=path/to/a/file")
    question = question or QUESTION
    try:
        if os.environ.get("INTERFAZE_API_KEY", "").strip():
            print("INTERFAZE_API_KEY is set, so your file goes to the service, which bills it.")
            run(file, question)
        else:
            run_on_engines(file, question)
    except (InterfazeError, SetupError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
