"""Indexes a folder of scans and recordings, and answers a question with pages and times.

Set INTERFAZE_API_KEY, then: python examples/llamaindex_folder.py FOLDER "QUESTION"
"""

import sys

from llama_index.core import SimpleKeywordTableIndex
from llama_index.llms.interfaze import Interfaze, citations
from llama_index.readers.interfaze import InterfazeReader

PLACES = {
    "page": ", page {}",
    "start_seconds": ", {:.0f}",
    "end_seconds": "-{:.0f} s",
}


def main(folder: str, question: str) -> None:
    llm = Interfaze()
    reader = InterfazeReader(cache_dir=".interfaze-cache", show_progress=True)
    # By keywords, so that this needs no second service. A VectorStoreIndex works the same way.
    index = SimpleKeywordTableIndex.from_documents(
        reader.load_data(folder), llm=llm, max_keywords_per_chunk=200
    )

    response = index.as_query_engine(llm=llm).query(question)

    print(response)
    for block in citations(response):
        where = block.additional_location_info
        place = "".join(form.format(where[key]) for key, form in PLACES.items() if key in where)
        print(f"{block.source}{place}: {block.cited_content.text}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
