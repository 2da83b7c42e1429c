"""Indexes a folder of scans and recordings, and answers a question with pages and times.

Install numpy and set INTERFAZE_API_KEY, then: python examples/langchain_folder.py FOLDER "QUESTION"
"""

import re
import sys
import zlib

from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from langchain_interfaze import ChatInterfaze, InterfazeLoader, add_citations


class WordCounts(Embeddings):
    """Matches by shared words, so that this needs no second service. Use your embedding model."""

    def embed_query(self, text: str) -> list[float]:
        counts = [0.0] * 4096
        for word in re.findall(r"\w+", text.casefold()):
            counts[zlib.crc32(word.encode()) % len(counts)] += 1
        return counts

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def place(extras: dict) -> str:
    if "start_seconds" in extras:
        return "{source}, {start_seconds:.0f}-{end_seconds:.0f} s".format(**extras)
    return ("{source}, page {page}" if "page" in extras else "{source}").format(**extras)


def main(folder: str, question: str) -> None:
    loader = InterfazeLoader(folder, cache_dir=".interfaze-cache", show_progress=True)
    store = InMemoryVectorStore.from_documents(loader.load(), WordCounts())

    found = store.similarity_search(question)
    sources = "\n\n".join(document.page_content for document in found)
    prompt = f"Answer from these sources alone.\n\n{sources}\n\nQuestion: {question}"
    answer = add_citations(ChatInterfaze().invoke(prompt), found)

    print(answer.text)
    for citation in answer.content_blocks[-1].get("annotations", []):
        print(f"{place(citation['extras'])}: {citation['cited_text']}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
