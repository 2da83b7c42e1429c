"""Text files: telling them from binary ones, and bringing them to UTF-8."""

import codecs
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# Control characters, but for white space, the end-of-file mark of DOS, and escape.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_XML_ENCODING = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])([\w.-]+)""")
# UTF-16 and ISO-2022-JP can pass as UTF-8, but hold these.
_UNLIKE_UTF8 = (b"\0", b"\x1b$B")
_CHARSET = re.compile(r";\s*charset=\"?([\w-]+)", re.IGNORECASE)
# What is labelled so is mostly written in a wider encoding, and browsers read it that way.
_SUPERSETS = {
    "iso-8859-1": "cp1252",
    "latin1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "shift-jis": "cp932",
    "sjis": "cp932",
    "x-sjis": "cp932",
    "windows-31j": "cp932",
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-8859-9": "cp1254",
    "tis-620": "cp874",
    "euc-kr": "cp949",
    "ks_c_5601-1987": "cp949",
    "windows-874": "cp874",
    "big5": "cp950",
    "iso-8859-8-i": "cp1255",
    "unicode-1-1-utf-7": "utf-7",
}
# These are what programs say by default, also when they write UTF-8.
_DEFAULT_LABELS = ("us-ascii", "ascii", "iso-8859-1", "latin1")
# So many bytes are searched for control characters.
_SAMPLE = 4096
# Below this confidence from chardet, the user is told that the encoding is a guess.
_LEAST_CONFIDENCE = 0.1


def looks_like_text(head: bytes) -> bool:
    """Whether the start of a file holds no control character, in its likely encoding."""
    sample = head[:_SAMPLE]
    encoding = _marked_encoding(sample)
    if encoding is None and b"\0" in sample:  # Of all texts, only UTF-16 and UTF-32 have many.
        encoding = detect_encoding(sample).encoding
    return not _CONTROL.search(sample.decode(encoding or "latin-1", "replace"))


class Detected(NamedTuple):
    """What some bytes seem to be. They have no `encoding` if they are no text."""

    encoding: str | None
    is_sure: bool


def detect_encoding(data: bytes, among: Sequence[str] | None = None) -> Detected:
    """Ask chardet for the encoding of some bytes."""
    import chardet  # It is slow to import, and few programs need it.

    # By default it stops early, and a file's only accent may be on its last line.
    found = chardet.detect(data, max_bytes=len(data), include_encodings=among)
    return Detected(found["encoding"], found["confidence"] >= _LEAST_CONFIDENCE)


class Decoded(NamedTuple):
    """A file's text. `doubt` says so if its encoding is only a guess."""

    text: str
    doubt: str | None = None


def charset_in(content_type: str | None) -> str | None:
    """Return the charset that a content type names."""
    found = _CHARSET.search(content_type or "")
    return found[1] if found else None


def decode(data: bytes, charset: str | None = None) -> Decoded:
    """Decode a text file, or raise `UnicodeError` or `LookupError` rather than damage it.

    The first of these decides: a byte order mark, `charset`, valid UTF-8, an XML declaration, and
    chardet's guess.
    """
    if encoding := _marked_encoding(data) or charset:
        return Decoded(data.decode(encoding))
    if not any(sign in data for sign in _UNLIKE_UTF8):
        with suppress(UnicodeDecodeError):
            return Decoded(data.decode())
    if declared := _XML_ENCODING.match(data[:200].decode("latin-1")):
        with suppress(UnicodeError, LookupError):
            return Decoded(data.decode(likely_encoding(declared[2])))
    return _decode_by_guess(data)


def _decode_by_guess(data: bytes) -> Decoded:
    encoding, is_sure = detect_encoding(data)
    if encoding is None and is_utf8(data):
        return Decoded(data.decode())
    if encoding is None:
        raise UnicodeError("it is neither UTF-8 nor in another known encoding")
    text = data.decode(encoding, "replace")
    if is_sure and "\ufffd" not in text:
        return Decoded(text)
    return Decoded(text, f"Its encoding is not certain: it was read as {encoding}.")


def decode_labelled(data: bytes, label: str | None) -> Decoded:
    """Decode text that came with a charset, which may well be wrong or unknown."""
    if label and not (label.lower() in _DEFAULT_LABELS and is_utf8(data)):
        with suppress(UnicodeError, LookupError):
            return decode(data, likely_encoding(label))
    return decode(data)


def is_utf8(data: bytes) -> bool:
    """Whether some bytes are valid UTF-8, as those of other encodings hardly ever are."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def is_utf16(data: bytes) -> bool:
    """Whether a text that begins in ASCII is in UTF-16 or UTF-32, with a byte order mark or not."""
    return b"\0" in data[:4]


def likely_encoding(label: str) -> str:
    """Return the encoding that text with this label is likely to be in."""
    return _SUPERSETS.get(label.lower(), label)


def to_utf8(data: bytes, charset: str | None) -> bytes:
    """Re-encode a text file, or raise `UnicodeError` or `LookupError` rather than damage it."""
    text, doubt = decode(data, charset)
    if doubt:
        advice = "Give its type with a charset, such as 'text/plain; charset=gbk'."
        warnings.warn(f"A text file is attached. {doubt} {advice}", UnicodeWarning, stacklevel=2)
    declared = _XML_ENCODING.match(text)
    if declared and declared[2].upper() != "UTF-8":
        text = f"{declared[1]}UTF-8{text[declared.end() :]}"
    return text.encode()


def _marked_encoding(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
