"""Under gevent, all threads are one, in which asyncio allows one running loop."""

import subprocess
import sys
import textwrap

import pytest

from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.documents.service import Echo
from tests.support.clock import PATIENCE
from tests.support.samples import PNG

PATCH = "from gevent import monkey; monkey.patch_all()"
IMPORT = "from interfaze_core.documents import Loader"
PRELUDE = f"""
import asyncio, gevent

def load(*texts, **options):
    pictures = [{PNG!r} + b"#" + text.encode() for text in texts]
    return "".join(passage.text for passage in Loader(**options).passages(pictures))
"""


def run(program, start=(PATCH, IMPORT)):
    source = "\n".join([*start, PRELUDE, textwrap.dedent(program)])
    command = [sys.executable, "-W", "ignore:Monkey-patching", "-c", source]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout.split()


@pytest.mark.parametrize("start", [(PATCH, IMPORT), (IMPORT, PATCH)], ids=["early", "late"])
def test_loads_run_side_by_side(fake, start):
    fake.script(Echo(at_once=6))
    program = """
        jobs = [gevent.spawn(load, *texts, max_concurrency=2) for texts in ("abc", "def", "ghi")]
        print(*(job.get() for job in jobs))
    """
    assert run(program, start) == ["abc", "def", "ghi"]


def test_a_load_inside_a_load_with_a_rate_a_cache_and_a_pdf(fake, tmp_path):
    fake.script(PdfReading(otherwise=Echo()))
    (pdf := tmp_path / "a.pdf").write_bytes(pdf_with(numbered(4)))
    program = f"""
        loader = Loader(pages_per_request=1, requests_per_second=50, cache_dir={str(tmp_path)!r})
        for passage in loader.passages({str(pdf)!r}):
            print(load(passage.metadata["page_label"]))
    """
    assert run(program) == list("1234")


def test_no_other_greenlet_sees_a_running_loop(fake):
    """Django's ORM would refuse to work, and so would `asyncio.run`."""
    fake.script(Echo())
    program = """
        job, looks = gevent.spawn(load, *"abcdefgh"), set()
        while not job.ready():
            looks.add(asyncio._get_running_loop())
            gevent.sleep(0)
        print(job.get(), *looks)
    """
    assert run(program) == ["abcdefgh", "None"]


@pytest.mark.parametrize("where", ["asyncio.run(inside())", "beside()"])
def test_a_load_works_while_the_program_s_own_loop_runs(fake, where):
    fake.script(Echo())
    program = f"""
        async def inside():
            return load(*"abc")

        def beside():
            gevent.spawn(asyncio.run, asyncio.sleep(999))
            gevent.sleep(0.01)
            return load(*"abc")

        print({where})
    """
    assert run(program) == ["abc"]
