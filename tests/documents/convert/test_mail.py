"""Mail: the headers and the body, and then each attachment."""

import base64

import compressed_rtf
import pytest
from asn1crypto.cms import ContentInfo

from interfaze_core.documents import Loader
from tests.documents.convert.files import (
    SAMPLES,
    by_source,
    result_of,
    scan,
    texts,
)
from tests.documents.office import (
    compound_file,
    mail_of,
    outlook_storage,
    zip_of,
)
from tests.documents.service import Echo

pytestmark = pytest.mark.usefixtures("fake")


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


def test_headers_and_file_names_are_read_in_the_mail_s_charset(write):
    wider = base64.b64encode("朱镕基".encode("gbk")).decode()
    mail = (
        f"From: Иван <a@example.com>\nSubject: =?gb2312?B?{wider}?= =?iso-8859-1?Q?5=80?=\n"
        "Content-Type: multipart/mixed; boundary=b\n\n"
        "--b\nContent-Type: text/plain; charset=windows-1251; format=flowed; delsp=yes\n\n"
        "При \nвет\n"
        '--b\nContent-Disposition: attachment; filename="Счёт 01/02.txt"\n\n950\n'
        "--b\nContent-Type: message/delivery-status\n\nStatus: 5.1.1\n--b--\n"
    )
    assert by_source(result_of(write("a.eml", mail.encode("cp1251")))) == {
        "a.eml": "From: Иван <a@example.com>\nSubject: 朱镕基5€\n\nПривет\n\nStatus: 5.1.1",
        "a.eml/Счёт 01_02.txt": "950",
    }


def test_a_body_that_cannot_be_read_costs_no_attachment(write):
    mail = mail_of(("a.txt", "text/plain", b"Kept"), body="BODY").as_bytes()
    result = result_of(write("a.eml", mail.replace(b"BODY", b"a\x01\x81\x8d\xff b")))
    assert by_source(result)["a.eml/a.txt"] == "Kept"
    assert "a.eml/body could not be loaded" in str(result.error)


def test_each_mail_of_a_mailbox_is_read(write):
    mails = [mail_of(("a.txt", "text/plain", word)).as_bytes() for word in (b"One", b"Two")]
    write("Inbox", b"".join(b"From - Mon Jan 4 2027\n" + mail + b"\n" for mail in mails))
    found = by_source(result_of("Inbox"))
    assert (found["Inbox/1.eml/a.txt"], found["Inbox/2.eml/a.txt"]) == ("One", "Two")


RUSSIAN = "Арендатор обязуется вносить плату до пятого числа."


@pytest.mark.parametrize(
    ("values", "text", "said"),
    [
        (
            {0x1013: f"<p>{RUSSIAN}".encode("cp1251"), 0x3FDE: 65001},
            f"Subject: Rent\n\n{RUSSIAN}",
            "",
        ),
        ({0x1009: b"LZFu"}, "Subject: Rent", "only in RTF"),
    ],
)
def test_an_outlook_message_is_told_by_its_bytes(values, text, said):
    result = result_of(compound_file(outlook_storage({0x37: "Rent", **values}, bytes(32))))
    assert result.passages[0].text == text
    assert [said in warning for warning in result.warnings] == [True] * bool(said)


def test_a_signed_outlook_message_keeps_its_attachments():
    body, attached = result_of(SAMPLES / "signed.msg").passages
    assert (body.text, attached.text) == ("Subject: Lease\n\nSee the lease.", "Rent is 900.\n")


def test_a_sender_is_no_path_in_a_directory():
    assert texts(SAMPLES / "sent.msg")[0].startswith("From: Ann <ann@example.com>\n")


def test_a_mail_that_was_saved_as_utf16_is_still_a_mail():
    assert texts(SAMPLES / "saved.eml") == ["From: a@example.com\nSubject: Hi\n\nNo pets"]


def test_a_body_that_is_only_in_rtf_is_read():
    packed = compressed_rtf.compress(rb"{\rtf1\ansi Caf\'e9 rules}")
    message = compound_file(outlook_storage({0x37: "Rent", 0x1009: packed}, bytes(32)))
    assert texts(message) == ["Subject: Rent\n\nCafé rules"]


def test_a_mail_that_is_signed_as_a_whole_is_opened(write):
    inner = mail_of(("a.txt", "text/plain", b"Rent is 900")).as_bytes()
    signed = {
        "version": "v1",
        "digest_algorithms": [],
        "encap_content_info": {"content_type": "data", "content": inner},
        "signer_infos": [],
    }
    mail = mail_of()
    sealed = ContentInfo({"content_type": "signed_data", "content": signed}).dump()
    mail.set_content(sealed, "application", "pkcs7-mime")
    assert by_source(result_of(write("a.eml", mail.as_bytes())))["a.eml/a.txt"] == "Rent is 900"
