"""`make bench`: prints the tables of docs/performance.md, and draws its chart."""

import argparse
import os
import platform
import subprocess
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from operator import truediv
from pathlib import Path

from . import chart
from .measure import Bench, Run, Timing

MB = 2**20
CONTENDERS = ("floor", "ours", "stock", "vendor")
COLUMNS = ("Floor", "Ours", "Stock", "Vendor")
# The title, then interface, workload, size, and calls in a round.
WORKLOADS = {
    "LangChain, stream of 4,000 deltas": ("langchain", "stream", 4000, 1),
    "LangChain, 200 messages of 200 characters": ("langchain", "history", 200, 20),
    "LangChain, 200 messages of 3,000 characters": ("langchain", "history", 3000, 10),
    "LangChain, 4.5 MB of OCR precontext": ("langchain", "ocr", 4_500_000, 3),
    "LangChain, one-line call": ("langchain", "one_line", 1, 100),
    "LlamaIndex, stream of 4,000 deltas": ("llamaindex", "stream", 4000, 1),
    "LlamaIndex, 200 messages of 200 characters": ("llamaindex", "history", 200, 20),
    "LlamaIndex, 200 messages of 3,000 characters": ("llamaindex", "history", 3000, 10),
    "`text_deltas()`, 4,000 deltas": ("client", "stream", 4000, 1),
}
INTERFACES = {"client": "Client", "langchain": "LangChain", "llamaindex": "LlamaIndex"}
# The title, then the reply and its smaller size in bytes.
GROWTH = {
    "Precontext block": ("precontext", 450_000),
    "Think block": ("think", 25_000),
    "Tool arguments": ("arguments", 25_000),
    "Text full of `<`": ("angles", 25_000),
    "Structured object": ("object", 25_000),
}
DOCUMENTS = ("pdfs", "recordings", "large_runs", "attachments")
SECTIONS = ("compare", "load", "growth", *DOCUMENTS)


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in (head, ["---"] * len(head)):
        print("| " + " | ".join(cells) + " |")
    for cells in rows:
        print("| " + " | ".join(cells) + " |", flush=True)
    print()


def cells(values: Sequence[float], unit: float, width: int = 4) -> list[str]:
    """Format to three digits or so, and fill the row."""
    scaled = [value / unit for value in values]
    shown = [f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}" for value in scaled]
    return shown + [""] * (width - len(shown))


def timing_cells(timings: Sequence[Timing], unit: float, width: int = 4) -> list[str]:
    """Give the least round, and the median in brackets."""
    least, median = (cells(column, unit, width) for column in zip(*timings, strict=True))
    return [low and f"{low} ({middle})" for low, middle in zip(least, median, strict=True)]


def compare(bench: Bench, picture: Path) -> None:
    times, cpu_rows, memory_rows = {}, [], []
    for title, (interface, workload, size, repeats) in WORKLOADS.items():
        contenders = CONTENDERS if interface == "langchain" else CONTENDERS[:3]
        runs = [Run(interface, name, workload, size, repeats) for name in contenders]
        cpu = bench.cpu(runs, more_rounds=3)
        times[title] = {name: each.least for name, each in zip(contenders, cpu, strict=True)}
        ratio = "{:.1f}x ({:.1f}x)".format(*map(truediv, cpu[2], cpu[1]))
        cpu_rows.append([title, *timing_cells(cpu, 1e-3), ratio])
        memory_rows.append([title, *cells(bench.peak(runs), MB)])
    table(["CPU, ms: least (median)", *COLUMNS, "Stock / ours"], cpu_rows)
    runs = [Run("langchain", name, "file", 20 * MB) for name in CONTENDERS[1:]]
    memory_rows.append(["LangChain, sending a 20 MB file", "", *cells(bench.peak(runs), MB, 3)])
    table(["Peak memory, MB", *COLUMNS], memory_rows)
    chart.draw(times, picture)


def load(bench: Bench) -> None:
    peers = CONTENDERS[1:]
    runs = [Run("langchain", name, "together", n, 500 // n) for n in (50, 500) for name in peers]
    cpu = bench.cpu(runs)
    table(
        ["LangChain, CPU, ms: least (median)", *COLUMNS[1:]],
        [
            ["One of 50 streams at once", *timing_cells(cpu[:3], 50e-3, 3)],
            ["One of 500 streams at once", *timing_cells(cpu[3:], 500e-3, 3)],
            ["Import, and build a model", *timing_cells(bench.start_up(peers), 1e-3, 3)],
        ],
    )


def growth(bench: Bench) -> None:
    def ratios(interface: str, workload: str, size: int) -> str:
        runs = [Run(interface, "ours", workload, size * n, 10 // n) for n in (1, 10)]
        pairs = [timing.least for timing in bench.cpu(runs)], bench.peak(runs)
        return " / ".join(f"{large / small:.1f}x" for small, large in pairs)

    table(
        ["Ten times the input: CPU / memory", "From", *INTERFACES.values()],
        (
            [title, f"{size // 1000} kB", *(ratios(name, workload, size) for name in INTERFACES)]
            for title, (workload, size) in GROWTH.items()
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vendor-python", required=True)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--chart", type=Path, default=Path("dist/performance.png"))
    arguments = parser.parse_args()
    arguments.chart.parent.mkdir(exist_ok=True)
    # Tracing or a proxy would add its own cost, and send the calls elsewhere.
    for name in list(os.environ):
        if name.startswith(("LANGSMITH_", "LANGCHAIN_")) or name.upper().endswith("_PROXY"):
            del os.environ[name]

    packages = (
        "openai langchain-core langchain-openai llama-index-core llama-index-llms-openai-like"
    )
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    print(", ".join(f"{name} {version(name)}" for name in packages.split()), end="\n\n", flush=True)
    with Bench(arguments.vendor_python, arguments.rounds) as bench:
        if "compare" in arguments.only:
            compare(bench, arguments.chart)
        if "load" in arguments.only:
            load(bench)
        if "growth" in arguments.only:
            growth(bench)
    for name in DOCUMENTS:
        if name in arguments.only:
            # Apart, since a child's peak memory starts from that of its parent.
            subprocess.run([sys.executable, "-m", f"{__package__}.{name}"], check=True)
            print(flush=True)


main()
