"""What long and large PDFs cost to load, at the default settings.

Each load runs in a new process, against the stand-in in another, which counts the pages of each
part that it is sent and answers with a line for each. A load must give every page.

- Memory: the peak resident size of the process, for 500 MB of pages that are each one picture of
  random bytes, as a scan's pages are. The pages are of 1, 10 and 20 MB.
- CPU: the process's time in the load, with imports done, for 300 and 3,000 pages of text. The
  least of three runs.
- Wall time: 300 pages, where the stand-in takes 40 ms for each page of a request. The ideal is
  that time for the rounds that parts of 50 pages need at the concurrency, with nothing added.
"""

import base64
import io
import json
import math
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pypdf import PdfReader

from interfaze_core.documents import Loader
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeRequest

MB = 10**6
SECONDS_PER_PAGE = 0.04


def write_pdf(path: Path, pages: int, picture_bytes: int = 0) -> Path:
    """Write a PDF object by object, since a library would hold it all in memory."""
    side = math.isqrt(picture_bytes)
    offsets = []
    with path.open("wb") as file:

        def add(body: str, stream: bytes | None = None) -> None:
            offsets.append(file.tell())
            length = "" if stream is None else f"/Length {len(stream)}"
            file.write(f"{len(offsets)} 0 obj\n<<{body}{length}>>\n".encode())
            file.write(b"" if stream is None else b"stream\n%b\nendstream\n" % stream)
            file.write(b"endobj\n")

        file.write(b"%PDF-1.4\n")
        kids = " ".join(f"{4 + 3 * page} 0 R" for page in range(pages))
        add("/Type/Catalog/Pages 2 0 R")
        add(f"/Type/Pages/Count {pages}/Kids[{kids}]/MediaBox[0 0 612 792]")
        add("/Type/Font/Subtype/Type1/BaseFont/Helvetica")
        for page in range(pages):
            uses = f"/Font<</F 3 0 R>>/XObject<</I {6 + 3 * page} 0 R>>"
            add(f"/Type/Page/Parent 2 0 R/Contents {5 + 3 * page} 0 R/Resources<<{uses}>>")
            text = f"(The tenant pays the rent, says page {page + 1}) ' " * 40
            picture = "612 0 0 792 0 0 cm /I Do" if side else ""
            add("", f"BT /F 12 Tf 16 TL 72 740 Td {text} ET {picture}".encode())
            size = f"/Width {side}/Height {side}/BitsPerComponent 8"
            add(f"/Subtype/Image/ColorSpace/DeviceGray{size}", random.randbytes(side**2))
        start, count = file.tell(), len(offsets) + 1
        table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
        file.write(f"xref\n0 {count}\n0000000000 65535 f \n{table}".encode())
        file.write(f"trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF\n".encode())
    return path


def serve(seconds_per_page: float) -> None:
    def answer(request: FakeRequest) -> FakeReply:
        started = time.monotonic()
        data = request.messages[-1]["content"][-1]["file"]["file_data"].partition(",")[2]
        pages = len(PdfReader(io.BytesIO(base64.b64decode(data))).pages)
        sections = [{"page": page + 1, "text": "The rent is 950"} for page in range(pages)]
        left = max(0, started + pages * seconds_per_page - time.monotonic())
        return FakeReply(precontext=[{"name": "ocr", "result": {"sections": sections}}], delay=left)

    with FakeInterfaze(answer, dialect="lite", record=False) as fake:
        print(fake.base_url, flush=True)
        sys.stdin.read()


def load(url: str, path: str, pages: int) -> None:
    loader = Loader(base_url=url, api_key="none")
    list(loader.passages(write_pdf(Path(path).with_name("warm-up.pdf"), 1)))
    cpu, wall = time.process_time(), time.monotonic()
    labels = [passage.metadata["page_label"] for passage in loader.passages(path)]
    cpu, wall = time.process_time() - cpu, time.monotonic() - wall
    if labels != [str(page + 1) for page in range(pages)]:
        raise SystemExit(f"{path} did not load whole.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    print(json.dumps({"cpu": cpu, "wall": wall, "peak": peak}))


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "benchmarks.pdfs", *map(str, arguments)]


@contextmanager
def stand_in(seconds_per_page: float = 0) -> Iterator[str]:
    with subprocess.Popen(
        command("serve", seconds_per_page), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        assert server.stdout
        yield server.stdout.readline().strip()


def measure(url: str, pages: int, picture_bytes: int = 0, runs: int = 1) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = write_pdf(Path(folder, "file.pdf"), pages, picture_bytes)
        found = [
            json.loads(subprocess.check_output(command("load", url, path, pages)))
            for _ in range(runs)
        ]
    return {name: min(run[name] for run in found) for name in found[0]}


def report() -> None:
    """Print the table."""
    print("| PDF | Measured | Target |\n| --- | --- | --- |")
    with stand_in() as url:
        for pages in (500, 50, 25):
            peak = measure(url, pages, 500 * MB // pages)["peak"] / MB
            print(f"| Peak memory, 500 MB in {pages} pages | {peak:.0f} MB | under 400 MB |")
        few, many = (measure(url, pages, runs=3)["cpu"] for pages in (300, 3000))
        cpu = f"{many / few:.1f}x ({many:.2f} s, {few:.2f} s)"
        print(f"| CPU, 3,000 pages against 300 | {cpu} | at most 13x |")
    defaults = Loader(api_key="none")
    rounds = math.ceil(300 / defaults.pages_per_request / defaults.max_concurrency)
    ideal = rounds * defaults.pages_per_request * SECONDS_PER_PAGE
    with stand_in(SECONDS_PER_PAGE) as url:
        wall = measure(url, 300)["wall"]
    taken = f"{wall / ideal:.2f}x ({wall:.2f} s, {ideal:.2f} s)"
    print(f"| Wall time of 300 pages against the ideal | {taken} | at most 1.3x |")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve", seconds]:
            serve(float(seconds))
        case ["load", url, path, pages]:
            load(url, path, int(pages))
        case _:
            report()
