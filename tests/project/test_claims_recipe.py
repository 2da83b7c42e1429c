"""The claims intake of the manual, with a restart while it waits for a person."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.documents.extract.pipeline.test_mixed_packets import sorting
from tests.documents.filling import Filling
from tests.documents.reading import PdfReading, pdf_with
from tests.project.test_docs import EXAMPLE, ROOT

SCHEMAS, GRAPH, _, WORKFLOW, _ = EXAMPLE.findall(
    (ROOT / "docs/recipes/claims-intake.md").read_text()
)
PAGES = [
    "INVOICE\nNumber: A-17\nTotal: 650.00",
    "LETTER\nDear all",
    "PASSPORT\nName: Ada Byron\nBorn: 1985-12-10",
]
REPORT = """
import json
def report(documents):
    print(json.dumps([[x.kind, repr(x.data), x.needs_review, x.corrections] for x in documents]))
"""
MENDED = [
    [
        "invoice",
        "Invoice(number='A-17', total=Decimal('650.00'))",
        False,
        [{"path": "total", "old": "560.00", "new": "650.00"}],
    ],
    [None, "None", True, []],
    [
        "id",
        "Identity(name='Ada Byron', born=datetime.date(1985, 12, 10))",
        False,
        [{"path": "born", "old": None, "new": "1985-12-10"}],
    ],
]


@pytest.fixture(autouse=True)
def _claim(fake, tmp_path, monkeypatch):
    """The model misreads the total, and gives no date of birth, which fails validation."""

    def erring(answer, request):
        return answer | ({"total": "560.00"} if "total" in answer else {"born": None})

    monkeypatch.chdir(tmp_path)
    Path("claim.pdf").write_bytes(pdf_with(PAGES))
    filling = Filling(change=erring)
    fake.script(PdfReading(otherwise=lambda request: sorting(request) or filling(request)))


def in_a_new_process(*parts):
    Path("intake.py").write_text("\n".join([SCHEMAS, REPORT, *parts]))
    done = subprocess.run([sys.executable, "intake.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "allowed_msgpack_modules" not in done.stderr
    return done.stdout


def test_langgraph(fake):
    thread = 'thread = {"configurable": {"thread_id": "1"}}'
    asked = in_a_new_process(
        GRAPH,
        thread,
        'state = graph.invoke({"file": "claim.pdf"}, thread)',
        'print(list(state["__interrupt__"][0].value["document"].doubts))',
    )
    assert asked == "['total']\n"
    sent = len(fake.requests)
    answered = in_a_new_process(
        GRAPH,
        thread,
        """
document = graph.get_state(thread).interrupts[0].value["document"]
assert document.to_html("claim.pdf").count("<img") == 1
state = graph.invoke(Command(resume={"changes": {"total": "much"}}), thread)
assert "valid decimal" in state["__interrupt__"][0].value["problem"]
for changes in ({"total": "650.00"}, {"born": "1985-12-10"}):
    state = graph.invoke(Command(resume={"changes": changes}), thread)
report(state["documents"])
""",
    )
    assert (json.loads(answered), len(fake.requests)) == (MENDED, sent)
    stored = b"".join(file.read_bytes() for file in Path().glob("claims.sqlite*"))
    assert (b"Ada Byron" in stored, b"%PDF" in stored, b"Dear all" in stored) == (
        True,
        False,
        False,
    )


def test_llamaindex(fake):
    stop = """
import asyncio
async def main():
    handler = Intake(timeout=None).run(file="claim.pdf")
    async for event in handler.stream_events():
        if isinstance(event, Doubtful):
            print(json.dumps(handler.ctx.to_dict()))
            await handler.cancel_run()
asyncio.run(main())
"""
    go_on = """
import asyncio, pathlib
async def main():
    workflow = Intake(timeout=None)
    stored = json.loads(pathlib.Path("context.json").read_text())
    handler = workflow.run(ctx=Context.from_dict(workflow, stored))
    handler.ctx.send_event(HumanResponseEvent(changes={"total": "650.00"}))
    async for event in handler.stream_events():
        if isinstance(event, Doubtful) and event.document.kind == "id":
            handler.ctx.send_event(HumanResponseEvent(changes={"born": "1985-12-10"}))
    report(await handler)
asyncio.run(main())
"""
    Path("context.json").write_text(in_a_new_process(WORKFLOW, stop))
    sent = len(fake.requests)
    assert (json.loads(in_a_new_process(WORKFLOW, go_on)), len(fake.requests)) == (MENDED, sent)
