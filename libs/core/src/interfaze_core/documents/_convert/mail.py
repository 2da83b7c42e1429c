"""Mail in the Internet's format (EML and mbox): one page for headers and body, then attachments."""

import base64
import email.errors
import mimetypes
import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator, Mapping
from email.message import Message
from typing import Any

from ..._errors import InvalidInputError
from ..._extras import MissingExtraError
from ..._media import types
from ..._media.text import charset_in, decode, is_utf16
from .._sources import Skipped, Unreadable
from .._sources.files import File
from .._stages import Text
from . import mime
from .html import declared_charset, to_markdown
from .job import Item, Job, Note, page
from .text import decode_text

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
# In an mbox file (RFC 4155), such a line comes before the headers of each mail.
_MAILBOX_LINE = re.compile(rb"^From \S+ .*\d.*\n(?=[\w-]+:)", re.MULTILINE)
# The first charset that a mail names within so many bytes is taken for that of its raw headers.
_CHARSET_WITHIN = 2**16
_ASCII_TRANSFER_ENCODINGS = ("base64", "quoted-printable")
# In format=flowed (RFC 3676) a line that ends in a space goes on, unless it is the "-- " before a
# signature. We keep the break before a quoted or an empty line.
_SOFT_LINE_BREAK = re.compile(r"(?<!^--) \n(?=[^>\n])", re.MULTILINE)
# Outlook keeps S/MIME's binary data with no headers. It begins with the tag of an ASN.1 SEQUENCE.
_ASN1_SEQUENCE = b"\x30"
_SMIME_HEADERS = (
    b"Content-Type: application/pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n"
)
# The folders of a Windows path, or a leading "/", "./" or "../".
_FOLDER = re.compile(r"\A(?:.*\\|(?:\.*/)+)")


def read_eml(file: File, job: Job) -> Iterator[Item]:
    """Yield a mail's own page and its attachments, or each mail in a mailbox as a file."""
    data = file.read()
    # An editor or PowerShell has saved it anew, whatever charset its parts still name.
    is_resaved = is_utf16(data)
    if is_resaved:
        data = decode(data).text.encode()
    data = data.removeprefix(BOM_UTF8).lstrip()

    if mails := _split_mailbox(data):
        job.admit(len(data), len(mails))
        for number, mail in enumerate(mails, 1):
            yield File(job.name_for(file.name, f"{number}.eml"), mail, in_folder=True)
        return

    job.admit(len(data), _count_parts(data))
    charset = job.options.encoding or charset_in(data[:_CHARSET_WITHIN].decode("latin-1"))
    message = mime.parse(data, charset)
    del data  # The message holds a copy, and this generator lives on while attachments load.
    parts = list(mime.leaf_parts(message))
    if is_resaved:
        _relabel_as_utf8(parts)

    body = yield from _read_body(parts, file.name, job)
    if _is_truncated(message):
        yield Note("It ends too early, so its last part may be cut short.")
    headers = {name: mime.header(message, name) for name in _HEADERS}
    yield mail_page(file.name, headers, body)
    yield from _attachments(parts, file.name, job)


def signed_content(data: bytes, name: str, job: Job) -> tuple[str, list[Item]]:
    """Return the body and the attachments in what Outlook keeps of a signed mail."""
    job.admit(0, _count_parts(data))
    if data.startswith(_ASN1_SEQUENCE):
        data = _SMIME_HEADERS + base64.encodebytes(data)
    parts = list(mime.leaf_parts(email.message_from_bytes(data, policy=mime.LenientPolicy())))
    texts = []
    for part in filter(mime.is_body, parts):
        text, _ = _decode_body_part(part, job)
        texts.append(text.strip())
    return "\n\n".join(texts), list(_attachments(parts, name, job))


def mail_page(name: str, headers: Mapping[str, str | None], body: str) -> Text:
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


def attachment_name(given: str | None, number: int, content_type: str | None) -> str:
    """Return an attachment's name with no folder, or make one up."""
    # A slash is more often part of a date than of a path.
    if name := _FOLDER.sub("", given or "").replace("/", "_").strip():
        return name
    suffix = ""
    if known := types.canonical(content_type):
        suffix = mimetypes.guess_extension(content_type or "") or types.extension(known)
    return f"attachment {number}{suffix}"


def _split_mailbox(data: bytes) -> list[bytes]:
    """Return the mails in a mailbox, or nothing if this is a single mail."""
    if not _MAILBOX_LINE.match(data):
        return []
    mails = _MAILBOX_LINE.split(data)[1:]
    return mails if len(mails) > 1 else []


def _count_parts(data: bytes) -> int:
    """Count a mail's parts with no parsing, so that too many are refused before they are built."""
    return data.lower().count(b"\ncontent-type:")


def _is_truncated(message: Message) -> bool:
    no_last_boundary = email.errors.CloseBoundaryNotFoundDefect
    return any(isinstance(defect, no_last_boundary) for defect in message.defects)


def _relabel_as_utf8(parts: list[Any]) -> None:
    """Correct the charsets of a mail that was saved anew. A part in base64 kept its own bytes."""
    for part in parts:
        if mime.transfer_encoding(part) not in _ASCII_TRANSFER_ENCODINGS:
            part.set_param("charset", "utf-8")


def _read_body(parts: list[Any], mail: str, job: Job) -> Generator[Item, None, str]:
    """Return the parts of the body as one text, and yield what is wrong with any."""
    texts = []
    for part in filter(mime.is_body, parts):
        try:
            text, notes = _decode_body_part(part, job)
        except InvalidInputError as error:  # The attachments may still be read.
            yield Unreadable(job.name_for(mail, "body"), error)
            continue
        yield from notes
        texts.append(text.strip())
    return "\n\n".join(filter(None, texts))


def _decode_body_part(part: Any, job: Job) -> tuple[str, list[Note]]:
    content = mime.content(part)
    is_html = part.get_content_subtype() == "html"
    label = part.get_content_charset()
    if is_html and not label:
        label = declared_charset(content)
    # The user's encoding is only for parts that name none, since each part may have its own.
    encoding = None if label else job.options.encoding
    text, notes = decode_text(content, encoding, label)
    if is_html:
        text, html_notes = from_html(text)
        return text, notes + html_notes
    if str(part.get_param("format")).lower() == "flowed":
        deletes_space = str(part.get_param("delsp")).lower() == "yes"
        text = _SOFT_LINE_BREAK.sub("" if deletes_space else " ", text)
    return text, notes


def _attachments(parts: list[Any], mail: str, job: Job) -> Iterator[Item]:
    """Yield each part that does not belong to the body."""
    attached = [part for part in parts if not mime.is_body(part)]
    for number, part in enumerate(attached, 1):
        content_type = part.get_content_type()
        name = job.name_for(mail, attachment_name(part.get_filename(), number, content_type))
        if content_type in mime.SMIME_TYPES:
            yield Skipped(name, "encrypted, or signed and needs the extra office")
            continue
        if charset := part.get_content_charset():
            content_type += f"; charset={charset}"
        yield File(name, mime.content(part), in_folder=True, stated_type=content_type)
