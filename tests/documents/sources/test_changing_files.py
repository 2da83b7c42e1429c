"""A file that is written while it loads is an error, and leaves nothing false in the cache."""

import os
import random
import shutil
from pathlib import Path

import pytest

from interfaze_core.documents import Loader
from tests.documents.office import zip_of
from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.documents.service import Echo
from tests.documents.split.test_pictures import look, tiff
from tests.support.samples import PNG
from tests.support.sounds import listen, recording


def pdf(word):
    return pdf_with([text.replace("lease", word) for text in numbered(40)], noise=2000)


def archive(word):
    noise = random.Random(0).randbytes(20_000)
    return zip_of({f"{n}.png": PNG + noise + f"#{word} {n}".encode() for n in range(12)}, 0)


KINDS = {
    "pdf": lambda: (pdf("lease"), pdf("house"), PdfReading()),
    "tif": lambda: (tiff(1, 2, 3), tiff(3, 1, 2), look),
    "wav": lambda: (recording(30), recording(30)[:44] + recording(30)[:43:-1], listen),
    "zip": lambda: (archive("lease"), archive("house"), Echo()),
}
OPTIONS = {"pages_per_request": 5, "max_file_bytes": 30_000, "max_concurrency": 1}


def emptied(path, other):
    path.write_bytes(b"")


def overwritten(path, other):
    path.write_bytes(other)


def replaced(path, other):
    Path("new").write_bytes(other)
    os.replace("new", path)


def overwritten_with_its_old_date(path, other):
    before = path.stat()
    path.write_bytes(other.ljust(before.st_size)[: before.st_size])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def result_of(path, **options):
    [result] = Loader(continue_on_error=True, **OPTIONS, **options).results(path)
    return result


def during_the_first_request(fake, change, script):
    def first(request):
        if len(fake.requests) == 1:
            change()
        return script(request)

    fake.script(first)


@pytest.mark.parametrize("change", [emptied, overwritten, replaced, overwritten_with_its_old_date])
@pytest.mark.parametrize("kind", KINDS)
def test_a_file_that_changes_is_an_error_and_the_cache_stays_true(fake, write, kind, change):
    data, other, script = KINDS[kind]()
    path = Path(write(f"file.{kind}", data))
    during_the_first_request(fake, lambda: change(path, other), script)
    error = result_of(path, cache_dir="cache").error
    assert "changed while it was being read" in str(error)
    assert "damaged" not in str(error)
    assert error.is_retryable
    path.write_bytes(data)
    assert result_of(path, cache_dir="cache").passages == result_of(path).passages != []


@pytest.mark.parametrize("kind", KINDS)
def test_new_permissions_are_no_change(fake, write, kind):
    data, _, script = KINDS[kind]()
    path = Path(write(f"file.{kind}", data))
    during_the_first_request(fake, lambda: path.chmod(0o400), script)
    assert result_of(path).error is None


@pytest.mark.parametrize("data", [PNG + b"#Rent", pdf_with(["Rent"])], ids=["png", "pdf"])
def test_a_file_may_be_moved_once_it_has_been_sent(fake, write, data):
    path = write("file", data)
    during_the_first_request(fake, lambda: shutil.move(path, "done"), PdfReading(otherwise=Echo()))
    assert [passage.text for passage in result_of(path).passages] == ["Rent"]
