"""The user's own converters."""

import pytest

from tests.documents.convert.files import result_of, texts

pytestmark = pytest.mark.usefixtures("fake")


@pytest.mark.parametrize(
    ("key", "name", "data"),
    [
        ("application/pdf", "scan", b"%PDF-1.7 "),
        ("image/jpg", "a.jpeg", b"\xff\xd8\xff\xe0"),
        ("application/postscript", "a.ps", b"%!PS"),
        ("text/x-python", "a.py", b"print(1)"),
        (".dwg", "a.DWG", b"AC10\0\1"),
    ],
)
def test_the_user_s_converter_comes_first(fake, write, key, name, data):
    write(f"in/{name}", data)
    write("in/z.txt", b"Notes")
    assert texts("in", converters={key: bytes.hex}) == [data.hex(), "Notes"]
    assert texts("in", converters={key: lambda _: iter("ab")}) == ["a", "b", "Notes"]
    assert "gave a NoneType" in str(result_of(f"in/{name}", converters={key: lambda _: None}).error)
    assert fake.requests == []
