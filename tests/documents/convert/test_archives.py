"""ZIP archives, whose members take the same path as any file."""

import os
import pickle
import struct
import tracemalloc
import zipfile

import pytest

from interfaze_core import SourceError
from interfaze_core.documents import Loader, LoadWarning
from tests.documents.convert.files import by_source, result_of, scan
from tests.documents.office import epub_of, with_part, zip_of
from tests.documents.service import Echo

pytestmark = pytest.mark.usefixtures("fake")


async def test_members_run_side_by_side_and_one_may_fail(fake, load, write):
    fake.script(echo := Echo(at_once=3))
    inner = zip_of({"c.png": scan("bad"), "d.png": scan("d")})
    write("a.zip", zip_of({"a.png": scan("a"), "b.zip": inner, "e.png": scan("e")}))
    assert await load.texts("a.zip", continue_on_error=True, max_concurrency=3) == list("ade")
    error = load.loader.failures["a.zip"]
    assert "a.zip/b.zip/c.png could not be loaded" in str(error)
    assert (error.__cause__.status_code, echo.most, len(fake.requests)) == (400, 3, 4)
    with pytest.raises(SourceError, match=r"c\.png"):
        await load("a.zip")


def test_a_result_covers_the_members_and_can_be_pickled(fake, write):
    fake.script(Echo())
    members = {"a.png": scan("a"), "b.txt": " ", "c.txt": "Broken", "__MACOSX/._a.png": "x"}
    write("a.zip", zip_of(members, zipfile.ZIP_STORED).replace(b"Broken", b"broken"))
    with pytest.warns(LoadWarning):
        [result] = Loader(continue_on_error=True).results("a.zip")
    result = pickle.loads(pickle.dumps(result))
    assert [page.text for page in result.pages] == ["a"]
    assert result.warnings == ["b.txt: No text was found in it."]
    assert result.skipped == {"a.zip/__MACOSX/._a.png": "hidden"}
    assert "a.zip/c.txt could not be loaded. It is damaged" in str(result.error)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_s_name_is_only_a_label(write, method):
    write("in/a.zip", zip_of({"../up.txt": "Up " * 999, "/up.txt": "Root"}, method))
    assert [(p.metadata["source"], p.text) for p in Loader().passages("in")] == [
        ("in/a.zip/up.txt", "Up " * 999),
        ("in/a.zip/up (2).txt", "Root"),
    ]
    assert (os.listdir(), os.listdir("in")) == (["in"], ["a.zip"])


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp866", "Документы/Договор аренды.txt"),
        ("cp866", "Счёт.txt"),
        ("cp850", "café.txt"),
        ("cp932", "見積書/表計算ソフトについて.txt"),
        ("gbk", "房屋租赁合同.txt"),
        ("cp850", "Größe São Paulo.txt"),
        ("utf-8", "Été.txt"),
    ],
)
def test_a_member_s_name_is_read_in_its_code_page(write, encoding, name):
    raw = name.encode(encoding)
    write("a.zip", zip_of({"?" * len(raw): "Text"}, 0).replace(b"?" * len(raw), raw))
    assert by_source(result_of("a.zip")) == {f"a.zip/{name}": "Text"}


def test_aes_is_named_and_no_password_is_asked_for():
    data = bytearray(zip_of({"a.txt": "Locked"}, zipfile.ZIP_STORED))
    entry = data.index(b"PK\1\2")
    data[entry + 8], data[entry + 10] = 1, 99
    assert "locked with AES" in str(result_of(bytes(data), password="right").error)


def nested(levels):
    return zip_of({"a.zip": nested(levels - 1)} if levels > 1 else {"a.txt": "Deep"})


def stating(size, data):
    """Return an archive whose last member claims that size."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


@pytest.mark.parametrize(
    ("build", "said"),
    [
        (lambda: nested(11), "limit of 10 levels"),
        (lambda: zip_of({str(n): "" for n in range(50_001)}, 0), "limit of 50,000 members"),
        (lambda: stating(2**31, zip_of({"a.txt": "a"})), "expands to 2,147,483,648 bytes"),
        (lambda: zip_of({"a.zip": stating(2**31, zip_of({"a.txt": "a"}))}), "expands to"),
        (lambda: stating(9, zip_of({"a.txt": bytes(2**26)})), "damaged"),
        (lambda: with_part(epub_of({}, "a"), "b/text/a .xhtml", lambda _: bytes(2**25)), "expands"),
    ],
    ids=["depth", "members", "size", "inner size", "false size", "book"],
)
def test_too_much_is_refused_in_little_memory(build, said):
    data = build()
    tracemalloc.start()
    try:
        with pytest.raises(SourceError, match=said):
            list(Loader().passages(data))
        assert tracemalloc.get_traced_memory()[1] < 40 * 2**20
    finally:
        tracemalloc.stop()


def test_nesting_up_to_the_limit_loads():
    assert [passage.text for passage in Loader().passages(nested(10))] == ["Deep"]


def test_a_plan_counts_each_member(fake):
    plan = Loader().plan(zip_of({"a.png": scan("a"), "b.zip": zip_of({"b.png": scan("b")})}))
    assert (plan.files, plan.requests, fake.requests) == (1, 2, [])
