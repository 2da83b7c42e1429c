"""A query engine streams its answer, which is then cited and checked for its figures."""

from llama_index.core import Document, SummaryIndex
from llama_index.llms.interfaze import Interfaze

from interfaze_core.results import cite

LEASE = {
    "2": "Clause 4. The rent is 950 a month, due on the first day of the month.",
    "5": "Clause 9. Either party may end the lease with two months' notice.",
}


def main() -> None:
    pages = [
        Document(text=text, metadata={"source": "lease.pdf", "page_label": number})
        for number, text in LEASE.items()
    ]
    index = SummaryIndex.from_documents(pages)
    engine = index.as_query_engine(llm=Interfaze(reasoning_effort="low"), streaming=True)

    response = engine.query("How much is the rent, and when is it due?")
    print("\nAnswer: ", end="")
    answer = ""
    for token in response.response_gen:
        print(token, end="", flush=True)
        answer += token
    print(f"\nSources: {len(response.source_nodes)}")
    for claim in cite(answer, response):
        for match in claim.matches:
            print(f'  cited: {match.source}, page {match.page}: "{match.text}"')
        for figure in claim.unverified:
            print(f'  unverified: no source has the {figure} in "{claim.text}"')


if __name__ == "__main__":
    main()
