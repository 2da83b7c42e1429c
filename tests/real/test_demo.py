"""`make demo FILE=`."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.real.scans import INVOICE, scan

ROOT = Path(__file__).parents[2]


def demo(file, *more):
    command = ["make", "--no-print-directory", "demo", f"FILE={file}", *more]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_with_no_key_it_runs_on_the_engines_and_says_so(tmp_path):
    file = scan(tmp_path / "Ann's $5 (copy) #1.pdf", INVOICE)
    done = demo(os.path.relpath(file, ROOT), "QUESTION=What's the total?")
    assert done.returncode == 0, done.stderr
    opening, _, chat, query, extraction = done.stdout.split("\n== ")
    assert "not Interfaze, and are far weaker" in opening
    assert "417.50" in chat.partition("Answer:")[2]
    assert "417.50" in query.partition("Answer:")[2].partition("Source: page 1")[0]
    assert "total: 417.5 (" in extraction
    assert "'417.50' on page 1" in extraction


def test_with_a_key_it_calls_the_configured_service_and_pays_for_ocr_once(fake, tmp_path):
    done = demo(scan(tmp_path / "invoice.png", INVOICE))
    assert done.returncode == 0, done.stderr
    assert "engines" not in done.stdout
    assert [request.task for request in fake.requests] == ["ocr", None, None, None]


def test_a_long_text_is_cut_and_that_is_said(fake, tmp_path):
    (tmp_path / "long.txt").write_text("The rent is due. " * 1000)
    done = demo(tmp_path / "long.txt")
    assert done.returncode == 0, done.stderr
    assert "only the first 6,000" in done.stdout
    assert max(len(request.text) for request in fake.requests) < 6100


@pytest.mark.parametrize(
    ("name", "said"), [("missing.pdf", "There is no file at"), ("blank.png", "No text was found")]
)
def test_a_file_that_gives_nothing_ends_it_with_the_reason(real, tmp_path, name, said):
    scan("blank.png", [])
    done = demo(tmp_path / name)
    assert done.returncode != 0
    assert said in done.stderr
    assert "Traceback" not in done.stderr
