"""An agent reads a document by URL and calls a tool, showing its work as it goes."""

import asyncio

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool

from langchain_interfaze import ChatInterfaze

DOCUMENT = "https://www.irs.gov/pub/irs-pdf/fw9.pdf"


@tool
def find_folder(form: str) -> str:
    """Find the folder in which our office files a form, given its number."""
    return "Suppliers/Tax" if "W-9" in form.upper() else "Unsorted"


async def main() -> None:
    agent = create_agent(ChatInterfaze(reasoning_effort="low"), tools=[find_folder])
    question = HumanMessage(
        [
            {"type": "text", "text": "Which form is this? Call find_folder to see where it goes."},
            {"type": "file", "url": DOCUMENT},
        ]
    )

    section = None

    def show(heading: str, text: object) -> None:
        nonlocal section
        print(text if heading == section else f"\n{heading}: {text}", end="", flush=True)
        section = heading

    async for event in agent.astream_events({"messages": [question]}):
        if event["event"] == "on_chat_model_stream":
            chunk = event["data"]["chunk"]
            for entry in chunk.additional_kwargs.get("precontext", []):
                show("Precontext", f"[{entry.get('name')}] {str(entry.get('result'))[:120]} ")
            if reasoning := chunk.additional_kwargs.get("reasoning_content"):
                show("Reasoning", reasoning)
            if chunk.text:
                show("Answer", chunk.text)
            if usage := chunk.usage_metadata:
                show("Usage", f"{usage['input_tokens']} tokens in, {usage['output_tokens']} out")
        elif event["event"] == "on_tool_end":
            show(
                "Tool",
                f"{event['name']}({event['data']['input']}) -> {event['data']['output'].text}",
            )
    print()


if __name__ == "__main__":
    asyncio.run(main())
