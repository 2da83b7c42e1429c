"""Text files and their encodings."""

import base64

import pytest

from interfaze_core import Attachment
from interfaze_core.documents import Loader, LoadWarning
from tests.documents.convert.files import result_of

pytestmark = pytest.mark.usefixtures("fake")

RUSSIAN = (
    "Договор аренды квартиры. Арендатор обязуется вносить плату до пятого числа каждого месяца."
)
CLEAR = [
    ("cp1251", RUSSIAN),
    ("koi8_r", RUSSIAN),
    ("cp866", RUSSIAN),
    ("utf-16-le", RUSSIAN),
    ("utf-16-be", "The rent is 950 €."),
    ("gbk", "房屋租赁合同。承租人应当在每月五日之前支付租金，并且不得将房屋转租给其他人使用。"),
    ("big5", "房屋租賃合約。承租人應當在每月五日之前支付租金，並且不得將房屋轉租給其他人使用。"),
    (
        "shift_jis",
        "賃貸借契約書です。借主は毎月五日までに家賃を支払うものとします。ペットは禁止です。",
    ),
    (
        "euc_jp",
        "賃貸借契約書です。借主は毎月五日までに家賃を支払うものとします。ペットは禁止です。",
    ),
    ("iso2022_jp", "家賃を支払う"),
    (
        "euc_kr",
        "임대차 계약서입니다. 임차인은 매월 오일까지 임대료를 지급하여야 하며 이를 지켜야 합니다.",
    ),
    ("cp1253", "Ο ενοικιαστής πρέπει να πληρώνει το ενοίκιο μέχρι την πέμπτη ημέρα κάθε μήνα."),
    ("cp1256", "يلتزم المستأجر بدفع الإيجار في اليوم الخامس من كل شهر والمحافظة على الشقة."),
    ("cp1250", "Najemca zobowiązuje się płacić czynsz do piątego dnia każdego miesiąca."),
    ("cp1250", "Nájemce se zavazuje platit nájemné vždy do pátého dne příslušného měsíce."),
    (
        "cp1254",
        "Kiracı, kira bedelini her ayın beşinci gününe kadar ödemeyi sağlar, çünkü.",
    ),
    ("cp1252", "Le locataire s’engage à payer 950 € avant le cinquième jour de chaque mois."),
    # Valid UTF-8 and ASCII, some of which a detector takes for something else.
    *(
        ("utf-8", text)
        for text in (
            "é",
            "a +AGEAYgBj- b",
            "x ~{<:Ky2;S{#,NpJ)l6HK!#~} y",
            "\x1b[31mred\x1b[0m",
            "# coding: latin-1\né",
            "17;950.00\n" * 100_000 + "é",
        )
    ),
]
# Too little of these is outside ASCII for a detector to be sure.
UNCLEAR = [
    ("cp1250", "name,city\nAnna,Częstochowa\nJan,Kraków\n"),
    ("cp1252", "Größe: 40 m², 950 €"),
    ("cp1252", "Umlaute: äöü ÄÖÜ ß"),
    ("cp1252", "17;950.00\n" * 100_000 + "Café"),
    ("gbk", "租金 950"),
]


@pytest.mark.parametrize(("encoding", "text"), CLEAR, ids=lambda value: ascii(value[:12]))
def test_the_encoding_is_detected(write, encoding, text):
    data = text.encode(encoding)
    [result] = Loader().results(write("a.txt", data))
    assert (result.passages[0].text, result.warnings) == (text, [])
    sent = Attachment("file", data, filename="a.txt").to_part()["file"]["file_data"]
    assert base64.b64decode(sent.partition(",")[2]).decode() == text


@pytest.mark.parametrize(("encoding", "text"), UNCLEAR, ids=lambda value: ascii(value[:12]))
def test_a_doubt_is_told_and_can_be_settled(write, encoding, text):
    write("a.txt", text.encode(encoding))
    with pytest.warns(LoadWarning, match="not certain.*encoding="):
        list(Loader().passages("a.txt"))
    assert [p.text for p in Loader(encoding=encoding).passages("a.txt")] == [text]
    with pytest.warns(UnicodeWarning, match="not certain"):
        Attachment("file", text.encode(encoding), filename="a.txt").to_part()


def test_text_has_no_upload_limit(write):
    [passage] = Loader(max_file_bytes=10).passages(write("a.log", b"line\n" * 100))
    assert passage.text == "line\n" * 100


def test_passages_hold_no_nul():
    upload = Attachment("file", b"A long line of text with one\0 NUL", filename="a\0.txt")
    [passage] = Loader().passages(upload)
    assert (passage.text[-7:], passage.metadata["source"]) == ("one NUL", "a.txt")


def test_a_late_accent_in_a_large_file_is_not_dropped(write):
    with pytest.warns(LoadWarning, match="not certain"):
        [passage] = Loader().passages(write("a.csv", b"17;950.00\n" * 100_000 + b"Caf\xe9 du parc"))
    # Which letter the guess makes of it is the detector's affair.
    assert passage.text.encode("ascii", "replace").endswith(b"Caf? du parc")
    assert "\ufffd" not in passage.text


def test_utf8_that_is_cut_inside_a_character_is_read_with_a_warning(write):
    with pytest.warns(LoadWarning, match="not certain"):
        [passage] = Loader().passages(write("a.txt", RUSSIAN.encode()[:-2]))
    assert passage.text == RUSSIAN[:-2] + "\ufffd"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("label", ["iso-8859-1", "latin1"])
def test_a_stated_latin_1_is_honoured_unless_the_text_is_utf8(label, encoding):
    text = "Größe: 40 m², 950 €"
    upload = Attachment("file", text.encode(encoding), f"text/plain; charset={label}", "a.txt")
    assert [passage.text for passage in Loader().passages(upload)] == [text]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Faktura już zapłacona"),
        ("cp1250", "Nowe wiadomości"),
        ("cp1250", "Neplatné číslo"),
        ("cp1250", "A bérlő fizet"),
        ("cp1250", "Nije moguće platiti"),
        ("cp1250", "Comandă nouă"),
        ("iso8859_2", "Faktury zostaną"),
        ("big5", "停用"),
    ],
)
def test_a_short_text_is_read_right_or_a_doubt_is_told(fake, write, encoding, text):
    result = result_of(write("a.txt", text.encode(encoding)))
    assert result.passages[0].text == text or "not certain" in str(result.warnings)


def test_xml_may_be_in_a_wider_encoding_than_it_says(fake, write):
    text = '<?xml version="1.0" encoding="Shift_JIS"?><a>①はじめに</a>'
    assert result_of(write("a.xml", text.encode("cp932"))).passages[0].text == text
