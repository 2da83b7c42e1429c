"""Runs three examples: on the service if INTERFAZE_API_KEY is set, otherwise on the stand-in."""

import asyncio
import os
from pathlib import Path

import demo_statement

from interfaze_core.testing import FakeInterfaze, FakeReply, FakeToolCall

PAGE = "Form W-9 (Rev. March 2024). Request for Taxpayer Identification Number and Certification"

SCRIPT = [
    FakeReply(
        precontext=[{"name": "ocr", "result": {"extracted_text": PAGE}}],
        reasoning="The heading names the form. I should ask where such forms are filed.",
        tool_calls=[FakeToolCall("find_folder", {"form": "W-9"})],
    ),
    FakeReply(
        "This is a Form W-9, a request for a taxpayer number. File it under Suppliers/Tax.",
        reasoning="The tool gave the folder, so I can answer.",
    ),
    FakeReply(
        "The rent is 950 a month, and it is due on the first. Paying late costs 45.",
        reasoning="Clause 4 gives both the sum and the day.",
    ),
    demo_statement.script,
]


def run_examples() -> None:
    import extract_statement
    import langgraph_agent
    import llamaindex_query

    print("\n== LangGraph agent ==")
    asyncio.run(langgraph_agent.main())
    print("\n== LlamaIndex query engine ==")
    llamaindex_query.main()
    print("\n== Extraction with evidence ==")
    pdf = Path("dist/statement.pdf")
    pdf.parent.mkdir(exist_ok=True)
    demo_statement.write_pdf(pdf)
    extract_statement.main(pdf)


if __name__ == "__main__":
    if os.environ.get("INTERFAZE_API_KEY", "").strip():
        print("INTERFAZE_API_KEY is set, so these calls go to the service.")
        run_examples()
    else:
        print(
            "No INTERFAZE_API_KEY: the replies below are scripted, and come from a local stand-in."
        )
        with FakeInterfaze(*SCRIPT) as fake:
            os.environ["INTERFAZE_BASE_URL"] = fake.base_url
            run_examples()
