"""Mail: the headers and the body as one page, and then each attachment."""

import base64
import email
import email.errors
import email.policy
import mimetypes
import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from email.message import Message
from typing import Any

from ..._errors import InvalidInputError
from ..._extras import MissingExtraError, needing
from ..._media import types
from ..._media.text import charset_in, decode, decode_labelled, is_utf8, is_utf16, read_as
from .._sources import Skipped, Unreadable
from .._sources.files import File
from .._stages import Text
from .html import declared_charset, to_markdown
from .job import Item, Job, Note, page
from .text import text_of

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_MARKUP = re.compile(rb"<style[^<]*|<[^<>]*>", re.IGNORECASE)
_BODIES = ("text/plain", "text/html", "message/delivery-status", "multipart/")
_ENCODED_WORD = re.compile(r"(?<==\?)[\w-]+(?=\?[BQ]\?)", re.IGNORECASE)
_MAILBOX_LINE = re.compile(rb"^From \S+ .*\d.*\n(?=[\w-]+:)", re.MULTILINE)
# The first charset that a mail names within so many bytes is taken for that of its bare headers.
_HEAD = 2**16
_ENCODED = ("base64", "quoted-printable")
_SEALED = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_SEALED_HEADERS = (
    b"Content-Type: application/pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n"
)
_SEQUENCE = b"\x30"  # How ASN.1 begins.
_FOLDER = re.compile(r"\A(?:.*\\|(?:\.*/)+)")


class _Policy(email.policy.EmailPolicy):  # type: ignore[type-arg, unused-ignore]
    """Reads headers as mail programs do: they may be in a wider charset than they say, or bare."""

    charset: str | None = None

    def header_fetch_parse(self, name: str, value: str) -> Any:
        raw = value.encode(errors="surrogateescape")
        with suppress(UnicodeError, LookupError):
            value = raw.decode() if is_utf8(raw) else decode_labelled(raw, self.charset).text
        value = _ENCODED_WORD.sub(lambda label: read_as(label[0]), value)
        return super().header_fetch_parse(name, value)


def read_eml(file: File, job: Job) -> Iterator[Item]:
    """Yield a mail in the Internet's format, or each of those in a mailbox."""
    data = file.read()
    # An editor or PowerShell has saved it anew, whatever charset its parts still name.
    is_resaved = is_utf16(data)
    data = (decode(data).text.encode() if is_resaved else data).removeprefix(BOM_UTF8).lstrip()
    if _MAILBOX_LINE.match(data) and len(mails := _MAILBOX_LINE.split(data)[1:]) > 1:
        job.admit(len(data), len(mails))
        for number, mail in enumerate(mails, 1):
            yield File(job.name_for(file.name, f"{number}.eml"), mail, in_folder=True)
        return
    message = _parsed(data, job)
    del data
    parts = list(_leaves(message))
    if is_resaved:
        _relabel_as_utf8(parts)
    body = yield from _bodies(filter(_is_body, parts), file.name, job)
    if any(isinstance(d, email.errors.CloseBoundaryNotFoundDefect) for d in message.defects):
        yield Note("It ends too early, so its last part may be cut short.")
    yield letter(file.name, {name: _header(message, name) for name in _HEADERS}, body)
    yield from _attachments([part for part in parts if not _is_body(part)], file.name, job)


def _parsed(data: bytes, job: Job) -> Message:
    job.admit(len(data), data.lower().count(b"\ncontent-type:"))
    charset = job.options.encoding or charset_in(data[:_HEAD].decode("latin-1"))
    # A forwarded mail is written out again, and its headers must come through that unchanged.
    policy = _Policy().clone(refold_source="none", charset=charset)  # type: ignore[call-arg, unused-ignore]
    return email.message_from_bytes(data, policy=policy)


def _relabel_as_utf8(parts: list[Any]) -> None:
    for part in parts:
        if part.get("Content-Transfer-Encoding", "").lower() not in _ENCODED:
            part.set_param("charset", "utf-8")


def _bodies(parts: Iterable[Any], mail: str, job: Job) -> Generator[Item, None, str]:
    """Return the parts of a body as one text, and yield what is wrong with any."""
    texts = []
    for part in parts:
        try:
            text, notes = _body(part, job)
        except InvalidInputError as error:  # The attachments may still be read.
            yield Unreadable(job.name_for(mail, "body"), error)
            continue
        yield from notes
        texts.append(text.strip())
    return "\n\n".join(filter(None, texts))


def signed_content(data: bytes, name: str, job: Job) -> tuple[str, list[Item]]:
    """Return the body and the attachments in what Outlook keeps of a signed mail."""
    job.admit(0, data.lower().count(b"\ncontent-type:"))
    if data.startswith(_SEQUENCE):
        data = _SEALED_HEADERS + base64.encodebytes(data)
    parts = list(_leaves(email.message_from_bytes(data, policy=_Policy())))
    texts = [_body(part, job)[0].strip() for part in parts if _is_body(part)]
    attached = [part for part in parts if not _is_body(part)]
    return "\n\n".join(texts), list(_attachments(attached, name, job))


def _attachments(parts: list[Any], mail: str, job: Job) -> Iterator[Item]:
    for number, part in enumerate(parts, 1):
        mime, charset = part.get_content_type(), part.get_content_charset()
        name = job.name_for(mail, attachment_name(part.get_filename(), number, mime))
        stated = f"{mime}; charset={charset}" if charset else mime
        if mime in _SEALED:
            yield Skipped(name, "encrypted, or signed and needs the extra office")
        else:
            yield File(name, _content(part), in_folder=True, stated_type=stated)


def _unsealed(sealed: bytes) -> bytes:
    """Return the MIME entity that S/MIME has signed. The signature is not checked."""
    with needing("office", "Reading a signed mail"):
        from asn1crypto.cms import ContentInfo

    envelope = ContentInfo.load(sealed)
    if envelope["content_type"].native != "signed_data":
        raise ValueError("it is encrypted")
    return bytes(envelope["content"]["encap_content_info"]["content"].native)


def _body(part: Any, job: Job) -> tuple[str, list[Note]]:
    content, is_html = _content(part), part.get_content_subtype() == "html"
    label = part.get_content_charset() or (declared_charset(content) if is_html else None)
    text, notes = text_of(content, None if label else job.options.encoding, label)
    if is_html:
        text, more = from_html(text)
        return text, notes + more
    if str(part.get_param("format")).lower() == "flowed":  # A line that ends in a space goes on.
        joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        text = re.sub(r"(?<!^--) \n(?=[^>\n])", joint, text, flags=re.MULTILINE)
    return text, notes


def letter(name: str, headers: Mapping[str, str | None], body: str) -> Text:
    """Return a mail's own page."""
    values = {key: " ".join(value.split()) for key, value in headers.items() if value}
    lines = "\n".join(f"{key}: {value}" for key, value in values.items())
    return Text(name, page(f"{lines}\n\n{body}".strip(), title=values.get("Subject")))


def from_html(markup: str) -> tuple[str, list[Note]]:
    """Return a body as Markdown, or as it is if the library for that is missing."""
    try:
        text, _, notes = to_markdown(markup)
    except MissingExtraError as error:
        return markup, [Note(f"It was loaded with its markup. {error}")]
    return text, notes


def attachment_name(given: str | None, number: int, mime: str | None) -> str:
    """Return an attachment's name with no folder, or make one up."""
    known = types.canonical(mime)
    suffix = (mimetypes.guess_extension(mime or "") or types.extension(known)) if known else ""
    # A slash is more often part of a date than of a path.
    return _FOLDER.sub("", given or "").replace("/", "_").strip() or f"attachment {number}{suffix}"


def header_text(value: str) -> str:
    """Return a header's value with its encoded words decoded."""
    return str(_Policy().header_fetch_parse("Subject", value))


def _header(message: Message, name: str) -> str:
    try:
        return ", ".join(map(str, message.get_all(name, [])))
    # The parser raises on some malformed addresses.
    except Exception:
        return ", ".join(header_text(v) for key, v in message.raw_items() if key.title() == name)


def _leaves(part: Any) -> Iterator[Any]:
    """Yield the parts that hold content. Of a body's alternative forms, only one counts."""
    if part.get_content_type() in _SEALED:
        with suppress(ValueError, TypeError, MissingExtraError):
            part = email.message_from_bytes(_unsealed(_content(part)), policy=part.policy)
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    forms = [list(_leaves(child)) for child in part.get_payload()]
    if part.get_content_subtype() != "alternative":
        yield from (leaf for form in forms for leaf in form)
        return
    yield from _fullest([list(filter(_is_body, form)) for form in forms])
    yield from (leaf for form in forms for leaf in form if not _is_body(leaf))


def _fullest(bodies: list[list[Any]]) -> list[Any]:
    """The plain form comes first, but may be empty or only ask for another mail program."""
    sizes = [sum(map(_count_words, body)) for body in bodies]
    for body, size in zip(bodies, sizes, strict=True):
        if 2 * size >= max(sizes):
            return body
    return []


def _count_words(part: Any) -> int:
    return len(_MARKUP.sub(b" ", _content(part)).split())


def _is_body(part: Any) -> bool:
    # A "multipart" that has no parts is damaged, and all that it holds is shown as text.
    is_text = part.get_content_type().startswith(_BODIES)
    return is_text and not part.is_attachment() and not part.get_filename()


def _content(part: Any) -> bytes:
    if not part.is_multipart():
        return bytes(part.get_payload(decode=True) or b"")
    inner = b"\n".join(message.as_bytes() for message in part.get_payload())
    if part.get("Content-Transfer-Encoding", "").lower() == "base64":
        return base64.b64decode(inner + b"==")  # The standard forbids it here, but mailers do it.
    return inner
