"""Indexes a folder of scans and recordings, and answers a question with pages and times.

Install numpy and set INTERFAZE_API_KEY, then: python examples/langchain_folder.py FOLDER "QUESTION"
"""

import re
import sys
import zlib

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from langchain_interfaze import ChatInterfaze, InterfazeLoader

INSTRUCTIONS = "Answer from these sources alone. After each fact, cite its source, like [1]."


class WordCounts(Embeddings):
    """Matches by shared words, so that this needs no second service. Use your embedding model."""

    def embed_query(self, text: str) -> list[float]:
        counts = [0.0] * 4096
        for word in re.findall(r"\w+", text.casefold()):
            counts[zlib.crc32(word.encode()) % len(counts)] += 1
        return counts

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def citation(document: Document) -> str:
    where = document.metadata
    if "start_seconds" in where:
        return "{source}, {start_seconds:.0f}-{end_seconds:.0f} s".format(**where)
    return ("{source}, page {page_label}" if "page_label" in where else "{source}").format(**where)


def main(folder: str, question: str) -> None:
    loader = InterfazeLoader(folder, cache_dir=".interfaze-cache", show_progress=True)
    store = InMemoryVectorStore.from_documents(loader.load(), WordCounts())

    found = dict(enumerate(store.similarity_search(question), 1))
    sources = "\n\n".join(f"Source {number}:\n{doc.page_content}" for number, doc in found.items())
    answer = ChatInterfaze().invoke(f"{INSTRUCTIONS}\n\n{sources}\n\nQuestion: {question}").text

    print(answer)
    for number, document in found.items():
        if f"[{number}]" in answer:
            print(f"[{number}] {citation(document)}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
