"""Mail in Outlook's MSG format, which Microsoft's [MS-OXMSG] describes. python-oxmsg parses it."""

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
from .mail import attachment_name, from_html, mail_page, signed_content
from .mime import decode_header
from .rtf import from_rtf
from .text import decode_text

# The ids of MAPI properties that python-oxmsg has no attribute for.
_MESSAGE_CLASS = 0x001A
_RECIPIENT_TYPE = 0x0C15
_SENDER_NAME = 0x0C1A
_RTF_BODY = 0x1009
_HTML_BODY = 0x1013
_DISPLAY_NAME = 0x3001
_SHORT_FILE_NAME = 0x3704
_SENDER_ADDRESSES = (0x5D01, 0x5D02, 0x5D0A)
# For each header: the type of its recipients, and the property that lists only their names.
_RECIPIENTS = {"To": (1, 0x0E04), "Cc": (2, 0x0E03), "Bcc": (3, 0x0E02)}
# Inside Exchange an address is a path in its directory, which tells a reader nothing.
_IN_EXCHANGE = re.compile(r"(?:^|<)/o=", re.IGNORECASE)

# The storage that holds an attached mail, and the stream that holds a mail's properties.
_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"
# That stream's header has 24 bytes in an attached mail, and 8 reserved ones more in a file.
_ATTACHED_HEADER_BYTES = 24
_RESERVED = bytes(8)


def read_msg(file: File, job: Job) -> Iterator[Item]:
    """Yield the mail's own page, and then each attachment."""
    with needing("office", "Reading an Outlook message"):
        from olefile import OleFileIO  # type: ignore[import-untyped, unused-ignore]
        from oxmsg.storage import Storage

    with file.open() as stream, OleFileIO(stream) as ole:
        # Streams may share their sectors, and so add up to far more than the file.
        job.admit(file.size(), expanded_bytes=sum(map(ole.get_size, ole.listdir())))
        storage = Storage.from_ole(ole)
    yield from _read_message(storage, file.name, job)


def _read_message(storage: Any, name: str, job: Job) -> Iterator[Item]:
    from oxmsg import Message

    message = Message(storage)
    body, notes = _body(message)
    yield from notes
    if signed := _signed_data(message):
        own_body, attached = signed_content(signed, name, job)
        yield mail_page(name, _headers(message), body or own_body)
        yield from attached
        return
    yield mail_page(name, _headers(message), body)
    job.admit(0, len(message.attachments))
    stored = zip(message.attachments, storage.iter_attachment_storages(), strict=True)
    for number, (attachment, attachment_storage) in enumerate(stored, 1):
        member = job.name_for(name, _name_of(attachment, number))
        yield from _read_attachment(attachment, attachment_storage, member, job)


def _body(message: Any) -> tuple[str, list[Note]]:
    """Return the body in the first form that the mail has: plain text, HTML or RTF."""
    if plain := (message.body or "").replace("\r\n", "\n").strip("\0 \n"):
        return plain, []
    markup, doubts = _html_body(message)
    if markup:
        body, notes = from_html(markup)
        return body, doubts + notes
    if packed := message.properties.binary_prop_value(_RTF_BODY):
        return _rtf_body(packed)
    return "", []


def _name_of(attachment: Any, number: int) -> str:
    others = map(attachment.properties.str_prop_value, (_SHORT_FILE_NAME, _DISPLAY_NAME))
    given = attachment.file_name or next(filter(None, others), None)
    return attachment_name(given, number, attachment.mime_type)


def _read_attachment(attachment: Any, storage: Any, name: str, job: Job) -> Iterator[Item]:
    inner = next((found for found in storage.storages if found.name == _ATTACHED_MESSAGE), None)
    if inner and any(stream.name == _PROPERTIES for stream in inner.streams):
        yield from _read_message(_as_top_level(inner), name, job.inside())
    elif inner or attachment.file_bytes is None:
        yield Skipped(name, "a link or an embedded object")
    else:
        yield File(name, attachment.file_bytes, in_folder=True, stated_type=attachment.mime_type)


def _signed_data(message: Any) -> bytes | None:
    """Return all that was signed, which Outlook keeps as the only attachment."""
    kind = message.properties.str_prop_value(_MESSAGE_CLASS) or ""
    if ".smime" in kind.lower() and len(message.attachments) == 1:
        return cast("bytes | None", message.attachments[0].file_bytes)
    return None


def _rtf_body(packed: bytes) -> tuple[str, list[Note]]:
    with needing("office", "Reading an Outlook message"):
        from compressed_rtf import decompress

    try:
        return from_rtf(decompress(packed)), []
    except InterfazeError:
        raise
    # The attachments may still be read.
    except Exception as error:
        return "", [Note(f"Its body is only in RTF, which is damaged ({error}).")]


def _html_body(message: Any) -> tuple[str, list[Note]]:
    try:
        return message.html_body or "", []
    except UnicodeError:  # It is not in the code page that it states.
        data = message.properties.binary_prop_value(_HTML_BODY) or b""
        return decode_text(data, None, declared_charset(data))


def _headers(message: Any) -> dict[str, str | None]:
    headers = {"From": _sender(message)}
    for header, (recipient_type, only_names) in _RECIPIENTS.items():
        people = _recipients(message, recipient_type)
        headers[header] = people or message.properties.str_prop_value(only_names)
    headers["Date"] = message.sent_date and format_datetime(message.sent_date)
    headers["Subject"] = message.subject
    return headers


def _recipients(message: Any, recipient_type: int) -> str:
    people = []
    for person in message.recipients:
        own_type = person.properties.int_prop_value(_RECIPIENT_TYPE) or 1  # By default, "To".
        if own_type == recipient_type:
            people.append(_person(person.name, person.email_address))
    return ", ".join(people)


def _sender(message: Any) -> str | None:
    sender = message.sender
    if not _IN_EXCHANGE.search(sender or ""):
        return sender and decode_header(sender)
    name = message.properties.str_prop_value(_SENDER_NAME) or ""
    addresses = map(message.properties.str_prop_value, _SENDER_ADDRESSES)
    return _person(name, next(filter(None, addresses), ""))


def _person(name: str, address: str) -> str:
    if not address or _IN_EXCHANGE.search(address):
        return name
    return f"{name} <{address}>"


def _as_top_level(storage: Any) -> Any:
    """Give an attached mail the header of a file, which is the only one that python-oxmsg reads."""
    streams = []
    for stream in storage.streams:
        if stream.name == _PROPERTIES:
            header = stream.bytes_[:_ATTACHED_HEADER_BYTES]
            properties = stream.bytes_[_ATTACHED_HEADER_BYTES:]
            stream = replace(stream, bytes_=header + _RESERVED + properties)
        streams.append(stream)
    return replace(storage, streams=tuple(streams))
