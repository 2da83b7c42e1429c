import ipaddress
import json
import re
import threading
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow.parquet as pq
import pytest

from interfaze_core.testing import FakeError
from tests.documents.service import bytes_in, ocr, ran, section
from tests.support.samples import PNG

pytestmark = pytest.mark.timeout(1800)


def write_scans(texts):
    Path("scans").mkdir()
    for number, text in enumerate(texts):
        Path(f"scans/{number:02}.png").write_bytes(PNG + f"#{text}".encode())


def text_in(request):
    return bytes_in(request).rpartition(b"#")[2].decode()


def read(request):
    if not request.task:
        return json.dumps({"total": int(re.search(r"Total (\d+)", request.text)[1])})
    text = text_in(request)
    return FakeError(400, "Unreadable") if text == "bad" else ran("ocr", ocr(section(text)))


def rows():
    return sorted(pq.read_table("out").to_pylist(), key=lambda row: row["source"])


def is_loopback(address):
    ip = ipaddress.ip_address(address.ip)
    return (getattr(ip, "ipv4_mapped", None) or ip).is_loopback


def test_every_file_comes_out_once_though_a_worker_is_killed(fake, start):
    texts = [f"{'held' if number % 4 == 3 else 'plain'} {number}" for number in range(48)]
    write_scans([*texts[:-1], "bad"])
    Path("scans/.hidden").write_text("Not wanted")
    held, released = [], threading.Event()

    def hold_the_last_of_each_batch(request):
        if text_in(request).startswith("held") and not released.is_set():
            held.append(text_in(request))
            released.wait()
        return read(request)

    fake.script(hold_the_last_of_each_batch)
    example = start("scans", "out", "--batch-size", "4", "--cache", "cache")
    try:
        # Each worker is then in the middle of a batch, with three of its files paid for.
        example.wait_until(
            lambda: len(held) == 2 and len(list(Path().glob("cache/*/*.jsonl"))) == 6
        )
        port, connections = urlsplit(fake.base_url).port, list(example.connections())
        workers = {who for who, found in connections if found.raddr and found.raddr.port == port}
        assert len(workers) == 2
        workers.pop().kill()
    finally:
        released.set()

    assert example.exit_code() == 0, example.output
    *loaded, failed = found = rows()
    assert [Path(row["source"]).name for row in found] == [f"{n:02}.png" for n in range(48)]
    assert [[p["text"] for p in json.loads(row["data"])] for row in loaded] == [
        [text] for text in texts[:-1]
    ]
    assert {(row["error"], row["needs_review"]) for row in loaded} == {(None, False)}
    assert "Unreadable" in failed["error"]
    # The rest of the lost batch came from the cache.
    [again] = Counter(map(text_in, fake.requests)) - Counter([*texts[:-1], "bad"])
    assert again in held
    assert len(fake.requests) == 49
    assert [found for _, found in connections if not is_loopback(found.laddr)] == []


def test_extracting_within_one_rate_limit(fake, start):
    write_scans(["bad", *(f"Total {number}" for number in range(1, 12))])
    schema = {"type": "object", "properties": {"total": {"type": "integer"}}}
    Path("schema.json").write_text(json.dumps(schema))
    times = []
    fake.script(lambda request: times.append(time.monotonic()) or read(request))

    options = ["--schema", "schema.json", "--batch-size", "1", "--requests-per-second", "2"]
    example = start("scans", "out", *options)

    assert example.exit_code() == 0, example.output
    failed, *extracted = rows()
    assert [json.loads(row["data"]) for row in extracted] == [{"total": n} for n in range(1, 12)]
    assert all(row["cost"] > 0 and not row["needs_review"] for row in extracted)
    assert "Unreadable" in failed["error"]
    # One of the two workers sends 12 of the 23, a second apart. A slow machine only adds to it.
    assert len(times) == 23
    assert times[-1] - times[0] > 8


def test_no_credits_end_the_job(fake, start):
    write_scans(range(40))
    fake.script(lambda request: FakeError(402, "No credits left"))

    example = start("scans", "out", "--batch-size", "1")

    assert example.exit_code() != 0
    assert "No credits left" in example.output
    assert not list(Path().glob("out/*.parquet"))
