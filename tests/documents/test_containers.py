"""Mail and archives, whose members take the same path as any file."""

import os
import pickle
import struct
import tracemalloc
import zipfile

import pytest

from interfaze_core import SourceError
from interfaze_core.documents import Loader, LoadWarning
from tests.documents.office import (
    compound_file,
    epub_of,
    mail_of,
    outlook_storage,
    with_part,
    zip_of,
)
from tests.documents.service import Echo
from tests.support.samples import PNG

pytestmark = pytest.mark.usefixtures("fake")


def scan(text):
    return PNG + f"#{text}".encode()


def found(loaded):
    return [(metadata["source"], text) for text, metadata in loaded]


async def test_a_mail_gives_its_body_and_then_its_attachments(fake, load, write):
    fake.script(Echo())
    mail = mail_of(
        ("a.png", "image/png", scan("one")),
        ("a.png", "application/octet-stream", scan("two")),
        ("more.zip", "application/zip", zip_of({"in/b.txt": "three", "c.exe": b"MZ\0\1"})),
        subject="Loyer d'été",
    )
    mail.add_attachment("Да", charset="koi8-r", filename="ответ.txt")
    mail.add_attachment(mail_of(body="Earlier", subject="Old"))
    people = "From: a@example.com\nTo: b@example.com\n"
    assert found(await load(write("mail.eml", mail.as_bytes()))) == [
        ("mail.eml", f"{people}Subject: Loyer d'été\n\nSee attached."),
        ("mail.eml/a.png", "one"),
        ("mail.eml/a (2).png", "two"),
        ("mail.eml/more.zip/in/b.txt", "three"),
        ("mail.eml/ответ.txt", "Да\n"),
        ("mail.eml/attachment 5.eml", f"{people}Subject: Old\n\nEarlier"),
    ]
    assert len(set(load.ids)) == 6
    assert load.loader.skipped == {"mail.eml/more.zip/c.exe": "unsupported type"}


@pytest.mark.parametrize(
    ("plain", "body"),
    [("The rent is 950", "The rent is 950"), (" ", None), ("Use HTML", None)],
)
def test_one_form_of_a_body_is_read(write, plain, body):
    mail = mail_of(body=plain)
    mail.add_alternative("The rent is <b>950</b> now", subtype="html")
    [passage] = Loader().passages(write("a.eml", mail.as_bytes()))
    assert passage.text.partition("\n\n")[2] == (body or "The rent is **950** now")


def test_an_outlook_message_gives_the_same(fake, write):
    fake.script(Echo())
    inner = outlook_storage({0x37: "Old", 0x1013: b"<b>Earlier</b>"}, bytes(24))
    parts = {
        "__recip_version1.0_#00000000": {0x3001: "Lettings", 0x39FE: "b@example.com", 0xC15: 2},
        "__attach_version1.0_#00000000": {0x3707: "a.png", 0x3701: scan("one"), 0x3705: 1},
    }
    storages = {name: outlook_storage(values, bytes(8)) for name, values in parts.items()}
    storages["__attach_version1.0_#00000001"] = outlook_storage(
        {0x3001: "Old", 0x3705: 5}, bytes(8), **{"__substg1.0_3701000D": inner}
    )
    values = {0x37: "Loyer d'été", 0x1000: "See\r\nattached.", 0xC1F: "a@example.com"}
    write("a.msg", compound_file(outlook_storage(values, bytes(32), **storages)))
    assert {p.metadata["source"]: p.text for p in Loader().passages("a.msg")} == {
        "a.msg": "From: <a@example.com>\nCc: Lettings <b@example.com>\nSubject: Loyer d'été\n\n"
        "See\nattached.",
        "a.msg/a.png": "one",
        "a.msg/Old": "Subject: Old\n\n**Earlier**",
    }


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
