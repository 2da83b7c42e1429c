"""A mail's headers and its tree of MIME parts, read as leniently as mail programs read them."""

import base64
import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from typing import Any

from ..._extras import MissingExtraError, needing
from ..._media.text import decode_labelled, is_utf8, likely_encoding

SMIME_TYPES = ("application/pkcs7-mime", "application/x-pkcs7-mime")
"""A part that is encrypted, or is wrapped in its signature."""
# A "multipart" is a leaf only if it is damaged. All that it holds is then shown as text.
_BODY_TYPES = ("text/plain", "text/html", "message/delivery-status", "multipart/")
# The charset in an encoded word (RFC 2047), such as the "gb2312" of "=?gb2312?B?...?=".
_ENCODED_WORD_CHARSET = re.compile(r"(?<==\?)[\w-]+(?=\?[BQ]\?)", re.IGNORECASE)
_MARKUP = re.compile(rb"<style[^<]*|<[^<>]*>", re.IGNORECASE)


class LenientPolicy(email.policy.EmailPolicy):  # type: ignore[type-arg, unused-ignore]
    """Decodes headers that hold raw bytes, or are in a wider charset than they say."""

    charset: str | None = None
    """That of raw bytes which are not UTF-8."""

    def header_fetch_parse(self, name: str, value: str) -> Any:
        raw = value.encode(errors="surrogateescape")
        with suppress(UnicodeError, LookupError):
            value = raw.decode() if is_utf8(raw) else decode_labelled(raw, self.charset).text
        value = _ENCODED_WORD_CHARSET.sub(lambda label: likely_encoding(label[0]), value)
        return super().header_fetch_parse(name, value)


def parse(data: bytes, header_charset: str | None) -> Message:
    """Return a mail's tree."""
    # A forwarded mail is written out again, and its headers must come through that unchanged.
    policy = LenientPolicy().clone(refold_source="none", charset=header_charset)  # type: ignore[call-arg, unused-ignore]
    return email.message_from_bytes(data, policy=policy)


def header(message: Message, name: str) -> str:
    """Return all the values of a header as one text."""
    try:
        return ", ".join(map(str, message.get_all(name, [])))
    # The parser in `email` raises on some malformed addresses.
    except Exception:
        values = [value for key, value in message.raw_items() if key.title() == name]
        return ", ".join(map(decode_header, values))


def decode_header(value: str) -> str:
    """Return a header's value with its encoded words decoded."""
    # As a subject it is free text, in which no address is parsed.
    return str(LenientPolicy().header_fetch_parse("Subject", value))


def leaf_parts(part: Any) -> Iterator[Any]:
    """Yield the parts that hold content. Of a body's alternative forms, only one is given."""
    if part.get_content_type() in SMIME_TYPES:
        with suppress(ValueError, TypeError, MissingExtraError):
            part = email.message_from_bytes(_unwrap_signed(content(part)), policy=part.policy)
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
    elif part.get_content_subtype() == "alternative":
        yield from _choose_alternative(part)
    else:
        for child in part.get_payload():
            yield from leaf_parts(child)


def is_body(part: Any) -> bool:
    """Whether a leaf is text that a mail program shows, and no attachment."""
    is_text = part.get_content_type().startswith(_BODY_TYPES)
    return is_text and not part.is_attachment() and not part.get_filename()


def content(part: Any) -> bytes:
    """Return a leaf's bytes, with their transfer encoding undone."""
    if not part.is_multipart():
        return bytes(part.get_payload(decode=True) or b"")
    # It is an attached mail, which `email` has parsed too.
    inner = b"\n".join(message.as_bytes() for message in part.get_payload())
    # RFC 2046 forbids base64 for an attached mail, so `email` does not decode it. Mailers use it.
    if transfer_encoding(part) == "base64":
        return base64.b64decode(inner + b"==")
    return inner


def transfer_encoding(part: Any) -> str:
    """Return a part's Content-Transfer-Encoding, in lower case."""
    return str(part.get("Content-Transfer-Encoding", "").lower())


def _choose_alternative(part: Any) -> Iterator[Any]:
    """Yield the body of one form of a multipart/alternative, and the attachments of all."""
    forms = [list(leaf_parts(child)) for child in part.get_payload()]
    yield from _first_full_body([list(filter(is_body, form)) for form in forms])
    for form in forms:
        yield from (leaf for leaf in form if not is_body(leaf))


def _first_full_body(bodies: list[list[Any]]) -> list[Any]:
    """Return the first body that has at least half as many words as the longest.

    The plain form comes first, but may be empty or only ask for another mail program.
    """
    sizes = [sum(map(_count_words, body)) for body in bodies]
    for body, size in zip(bodies, sizes, strict=True):
        if 2 * size >= max(sizes):
            return body
    return []


def _count_words(part: Any) -> int:
    return len(_MARKUP.sub(b" ", content(part)).split())


def _unwrap_signed(data: bytes) -> bytes:
    """Return the MIME entity that S/MIME has signed. The signature is not checked."""
    with needing("office", "Reading a signed mail"):
        from asn1crypto.cms import ContentInfo

    envelope = ContentInfo.load(data)
    if envelope["content_type"].native != "signed_data":
        raise ValueError("it is encrypted")
    return bytes(envelope["content"]["encap_content_info"]["content"].native)
