"""A query engine streams its answer about a few documents."""

from llama_index.core import Document, SummaryIndex
from llama_index.llms.interfaze import Interfaze

LEASE = [
    "Clause 4. The rent is 950 a month, due on the first day of the month.",
    "Clause 9. Either party may end the lease with two months' notice.",
]


def main() -> None:
    index = SummaryIndex.from_documents([Document(text=clause) for clause in LEASE])
    engine = index.as_query_engine(llm=Interfaze(reasoning_effort="low"), streaming=True)

    response = engine.query("How much is the rent, and when is it due?")
    print("\nAnswer: ", end="")
    for token in response.response_gen:
        print(token, end="", flush=True)
    print(f"\nSources: {len(response.source_nodes)}")


if __name__ == "__main__":
    main()
