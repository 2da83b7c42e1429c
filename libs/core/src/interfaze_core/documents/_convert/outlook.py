"""Mail in Outlook's MSG format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from email.utils import format_datetime
from typing import Any, cast

from ..._errors import InterfazeError
from ..._extras import needing
from .._sources import Skipped
from .._sources.files import File
from .html import declared_charset
from .job import Item, Job, Note
from .mail import attachment_name, from_html, header_text, letter, signed_content
from .rtf import from_rtf
from .text import text_of

# The numbers of properties, and the names of streams, are those of [MS-OXMSG].
_DISPLAY_NAME, _SHORT_FILE_NAME, _RECIPIENT_TYPE, _RTF_BODY = 0x3001, 0x3704, 0x0C15, 0x1009
_HTML_BODY, _MESSAGE_CLASS, _SENDER_NAME = 0x1013, 0x001A, 0x0C1A
_SENDER_ADDRESSES = (0x5D01, 0x5D02, 0x5D0A)
_IN_EXCHANGE = re.compile(r"(?:^|<)/o=", re.IGNORECASE)
_RECIPIENTS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}
_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"


def read_msg(file: File, job: Job) -> Iterator[Item]:
    """Yield the mail's own page, and then each attachment."""
    with needing("office", "Reading an Outlook message"):
        from olefile import OleFileIO  # type: ignore[import-untyped, unused-ignore]
        from oxmsg.storage import Storage

    with file.open() as stream, OleFileIO(stream) as ole:
        # Streams may share their sectors, and so add up to far more than the file.
        job.admit(file.size(), 0, sum(ole.get_size(path) for path in ole.listdir()))
        storage = Storage.from_ole(ole)
    yield from _message(storage, file.name, job)


def _message(storage: Any, name: str, job: Job) -> Iterator[Item]:
    from oxmsg import Message

    message = Message(storage)
    body, notes = _body(message)
    yield from notes
    if signed := _signed(message):
        own_body, attached = signed_content(signed, name, job)
        yield letter(name, _headers(message), body or own_body)
        yield from attached
        return
    yield letter(name, _headers(message), body)
    job.admit(0, len(message.attachments))
    stored = zip(message.attachments, storage.iter_attachment_storages(), strict=True)
    for number, (attachment, kept) in enumerate(stored, 1):
        member = job.name_for(name, _name_of(attachment, number))
        yield from _attachment(attachment, kept, member, job)


def _body(message: Any) -> tuple[str, list[Note]]:
    """Return the first form that it has: plain text, HTML or RTF."""
    if plain := (message.body or "").replace("\r\n", "\n").strip("\0 \n"):
        return plain, []
    markup, doubts = _html(message)
    if markup:
        body, notes = from_html(markup)
        return body, doubts + notes
    packed = message.properties.binary_prop_value(_RTF_BODY)
    return _rtf(packed) if packed else ("", [])


def _name_of(attachment: Any, number: int) -> str:
    others = map(attachment.properties.str_prop_value, (_SHORT_FILE_NAME, _DISPLAY_NAME))
    given = attachment.file_name or next(filter(None, others), None)
    return attachment_name(given, number, attachment.mime_type)


def _attachment(attachment: Any, storage: Any, name: str, job: Job) -> Iterator[Item]:
    inner = next((found for found in storage.storages if found.name == _ATTACHED_MESSAGE), None)
    if inner and any(stream.name == _PROPERTIES for stream in inner.streams):
        yield from _message(_standing_alone(inner), name, job.inside())
    elif inner or attachment.file_bytes is None:
        yield Skipped(name, "a link or an embedded object")
    else:
        yield File(name, attachment.file_bytes, True, attachment.mime_type)


def _signed(message: Any) -> bytes | None:
    """Return all that was signed, which Outlook keeps as the only attachment."""
    kind = message.properties.str_prop_value(_MESSAGE_CLASS) or ""
    if ".smime" in kind.lower() and len(message.attachments) == 1:
        return cast("bytes | None", message.attachments[0].file_bytes)
    return None


def _rtf(packed: bytes) -> tuple[str, list[Note]]:
    with needing("office", "Reading an Outlook message"):
        from compressed_rtf import decompress

    try:
        return from_rtf(decompress(packed)), []
    except InterfazeError:
        raise
    # The attachments may still be read.
    except Exception as error:
        return "", [Note(f"Its body is only in RTF, which is damaged ({error}).")]


def _html(message: Any) -> tuple[str, list[Note]]:
    try:
        return message.html_body or "", []
    except UnicodeError:  # It is not in the code page that it states.
        data = message.properties.binary_prop_value(_HTML_BODY) or b""
        return text_of(data, None, declared_charset(data))


def _headers(message: Any) -> dict[str, str | None]:
    sent = message.sent_date
    headers = {"From": _sender(message)}
    for header, (kind, names) in _RECIPIENTS.items():
        people = [
            _person(person.name, person.email_address)
            for person in message.recipients
            if (person.properties.int_prop_value(_RECIPIENT_TYPE) or 1) == kind
        ]
        headers[header] = ", ".join(people) or message.properties.str_prop_value(names)
    return headers | {"Date": sent and format_datetime(sent), "Subject": message.subject}


def _sender(message: Any) -> str | None:
    sender = message.sender
    if not _IN_EXCHANGE.search(sender or ""):
        return sender and header_text(sender)
    name = message.properties.str_prop_value(_SENDER_NAME) or ""
    addresses = map(message.properties.str_prop_value, _SENDER_ADDRESSES)
    return _person(name, next(filter(None, addresses), ""))


def _person(name: str, address: str) -> str:
    """Inside Exchange an address is a path in its directory, which tells a reader nothing."""
    return name if not address or _IN_EXCHANGE.search(address) else f"{name} <{address}>"


def _standing_alone(storage: Any) -> Any:
    """Give an attached message the eight bytes by which its header is shorter than a file's."""
    streams = [
        replace(stream, bytes_=stream.bytes_[:24] + bytes(8) + stream.bytes_[24:])
        if stream.name == _PROPERTIES
        else stream
        for stream in storage.streams
    ]
    return replace(storage, streams=tuple(streams))
