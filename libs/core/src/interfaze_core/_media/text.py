"""Text files: telling them from binary ones, and bringing them to UTF-8."""

import codecs
import re
import warnings
from contextlib import suppress
from typing import NamedTuple

from .legacy_encodings import guess_encoding

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_XML_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CHARSET = re.compile(r";\s*charset=\"?([\w-]+)", re.IGNORECASE)
# What is labelled so is mostly written in a wider encoding, and browsers read it that way.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "x-sjis": "cp932",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
    "windows-874": "cp874",
    "big5": "cp950",
    "iso-8859-8-i": "cp1255",
    "unicode-1-1-utf-7": "utf-7",
}
_SAMPLE = 4096


def looks_like_text(head: bytes) -> bool:
    """Whether the start of a file holds no control character, in its likely encoding."""
    sample = head[:_SAMPLE]
    return not _CONTROL.search(sample.decode(_evident_encoding(sample) or "latin-1", "replace"))


class Decoded(NamedTuple):
    """A file's text. `doubt` says so if its encoding is only a guess."""

    text: str
    doubt: str | None = None


def charset_in(content_type: str | None) -> str | None:
    """Return the charset that a content type names."""
    found = _CHARSET.search(content_type or "")
    return found[1] if found else None


def decode(data: bytes, charset: str | None = None) -> Decoded:
    """Decode a text file, or raise `UnicodeError` or `LookupError` rather than damage it."""
    if encoding := _evident_encoding(data[:_SAMPLE]) or charset:
        return Decoded(data.decode(encoding))
    with suppress(UnicodeDecodeError):
        is_jis = data.isascii() and b"\x1b$B" in data
        return Decoded(data.decode("iso2022_jp" if is_jis else "utf-8"))
    if declared := _XML_ENCODING.match(data[:200].decode("latin-1")):
        return Decoded(data.decode(declared[2]))
    decoded = _mended_utf8(data) or _guessed(data)
    if _CONTROL.search(decoded.text.replace("\0", "")):
        raise UnicodeError("it is neither UTF-8 nor in another known encoding")
    return decoded


def decode_labelled(data: bytes, label: str | None) -> Decoded:
    """Decode text that came with a charset, which may well be wrong or unknown."""
    name = (label or "").lower()
    # These are what programs say by default, whatever they write.
    if name and name not in ("us-ascii", "ascii", "iso-8859-1", "latin1"):
        with suppress(UnicodeError, LookupError):
            return decode(data, read_as(name))
    return decode(data)


def read_as(label: str) -> str:
    """Return the encoding that text with this label is likely to be in."""
    return "cp1252" if label.lower() == "iso-8859-1" else _SUPERSETS.get(label.lower(), label)


def to_utf8(data: bytes, charset: str | None) -> bytes:
    """Re-encode a text file, or raise `UnicodeError` or `LookupError` rather than damage it."""
    text, doubt = decode(data, charset)
    if doubt and "\ufffd" in data.decode("cp1252", "replace"):
        # A few bytes that no Western text has may be no text at all, and a reply is paid for.
        raise UnicodeError("its encoding cannot be told")
    if doubt:
        advice = "Give its type with a charset, such as 'text/plain; charset=gbk'."
        warnings.warn(f"A text file is attached. {doubt} {advice}", UnicodeWarning, stacklevel=2)
    declared = _XML_ENCODING.match(text)
    if declared and declared[2].upper() != "UTF-8":
        text = f"{declared[1]}UTF-8{text[declared.end() :]}"
    return text.encode()


def _mended_utf8(data: bytes) -> Decoded | None:
    """Read UTF-8 that has a few bytes pasted in from elsewhere."""
    lenient = data.decode(errors="surrogateescape")
    start = _NOT_ASCII.search(lenient)
    sample = lenient[start.start() if start else 0 :][: 2**20]
    if len(_NOT_ASCII.findall(sample)) <= 2 * len(_STRAY_BYTE.findall(sample)):
        return None
    with suppress(UnicodeError):
        return Decoded(_STRAY_BYTE.sub(_as_windows_1252, lenient))
    return None


def _as_windows_1252(stray: re.Match[str]) -> str:
    return bytes([ord(stray[0]) - 0xDC00]).decode("cp1252")


def _guessed(data: bytes) -> Decoded:
    encoding, is_sure = guess_encoding(data)
    doubt = f"Its encoding is not certain: it was read as {encoding}."
    return Decoded(data.decode(encoding), None if is_sure else doubt)


def _evident_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows as NULs that lie nearly all in the even or in the odd bytes.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(1, len(head) / 20, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
