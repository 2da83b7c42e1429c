"""Text files: telling them from binary ones, and bringing them to UTF-8."""

import codecs
import re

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
_SAMPLE = 4096


def looks_like_text(head: bytes) -> bool:
    """Whether the start of a file holds no control character, in its likely encoding."""
    sample = head[:_SAMPLE]
    return not _CONTROL.search(sample.decode(_evident_encoding(sample) or "latin-1", "replace"))


def to_utf8(data: bytes, charset: str | None) -> bytes:
    """Re-encode a text file, or raise `UnicodeError` or `LookupError` rather than damage it."""
    if encoding := _evident_encoding(data[:_SAMPLE]) or charset:
        text = data.decode(encoding)
    else:
        try:
            text = data.decode()
        except UnicodeDecodeError:
            declared = _XML_ENCODING.match(data[:200].decode("latin-1"))
            text = data.decode(declared[2]) if declared else _from_windows_1252(data)
    declared = _XML_ENCODING.match(text)
    if declared and declared[2].upper() != "UTF-8":
        text = f"{declared[1]}UTF-8{text[declared.end() :]}"
    return text.encode()


def _from_windows_1252(data: bytes) -> str:
    lenient = data.decode(errors="surrogateescape")
    strays = len(_STRAY_BYTE.findall(lenient))
    if len(_NOT_ASCII.findall(lenient)) > 2 * strays:
        # UTF-8 with a few bytes pasted in from elsewhere.
        text = _STRAY_BYTE.sub(
            lambda stray: bytes([ord(stray[0]) - 0xDC00]).decode("cp1252"), lenient
        )
    else:
        text = data.decode("cp1252")
    if _CONTROL.search(text):
        raise UnicodeError("it is neither UTF-8 nor Windows-1252")
    return text


def _evident_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows as NULs that lie nearly all in the even or in the odd bytes.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(1, len(head) / 20, 10 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
