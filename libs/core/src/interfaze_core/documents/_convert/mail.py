"""Mail: the headers and the body as one page, and then each attachment."""

import base64
import email
import email.errors
import email.policy
import mimetypes
import re
from collections.abc import Iterator, Mapping
from email.message import EmailMessage
from pathlib import PureWindowsPath
from typing import Any

from ..._extras import MissingExtraError
from ..._media import types
from .._files import File
from .._stages import Text
from .html import declared_charset, to_markdown
from .job import Item, Job, Note, page
from .text import text_of

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_MARKUP = re.compile(rb"<style[^<]*|<[^<>]*>", re.IGNORECASE)
# A forwarded mail is written out again, and its headers must come through that unchanged.
_POLICY = email.policy.default.clone(refold_source="none")


def read_eml(file: File, job: Job) -> Iterator[Item]:
    """Yield a mail in the Internet's format."""
    data = file.read().removeprefix(b"\xef\xbb\xbf").lstrip()
    job.admit(len(data), data.lower().count(b"\ncontent-type:"))
    message = email.message_from_bytes(data, policy=_POLICY)
    del data
    texts, attached = [], []
    for part in _leaves(message):
        if not _is_body(part):
            attached.append(part)
            continue
        content, is_html = _content(part), part.get_content_subtype() == "html"
        label = part.get_content_charset() or (declared_charset(content) if is_html else None)
        text, notes = text_of(content, None if label else job.options.encoding, label)
        if is_html:
            text, more = from_html(text)
            notes += more
        yield from notes
        texts.append(text.strip())
    if any(isinstance(d, email.errors.CloseBoundaryNotFoundDefect) for d in message.defects):
        yield Note("It ends too early, so its last part may be cut short.")
    headers = {name: _header(message, name) for name in _HEADERS}
    yield letter(file.name, headers, "\n\n".join(filter(None, texts)))
    for number, part in enumerate(attached, 1):
        mime, charset = part.get_content_type(), part.get_content_charset()
        name = job.name_for(file.name, attachment_name(part.get_filename(), number, mime))
        stated = f"{mime}; charset={charset}" if charset else mime
        yield File(name, _content(part), in_folder=True, stated_type=stated)


def letter(name: str, headers: Mapping[str, str | None], body: str) -> Text:
    """Return a mail's own page."""
    values = {key: " ".join(value.split()) for key, value in headers.items() if value}
    lines = "\n".join(f"{key}: {value}" for key, value in values.items())
    return Text(name, page(f"{lines}\n\n{body}".strip(), title=values.get("Subject")))


def from_html(markup: str) -> tuple[str, list[Note]]:
    """Return a body as Markdown, or as it is if the library for that is missing."""
    try:
        return to_markdown(markup)[0], []
    except MissingExtraError as error:
        return markup, [Note(f"It was loaded with its markup. {error}")]


def attachment_name(given: str | None, number: int, mime: str | None) -> str:
    """Return an attachment's name with no folder, or make one up."""
    known = types.canonical(mime)
    suffix = (mimetypes.guess_extension(mime or "") or types.extension(known)) if known else ""
    return PureWindowsPath(given or "").name or f"attachment {number}{suffix}"


def _header(message: EmailMessage, name: str) -> str:
    try:
        return ", ".join(map(str, message.get_all(name, [])))
    # The parser raises on some malformed addresses.
    except Exception:
        return ", ".join(str(value) for key, value in message.raw_items() if key.title() == name)


def _leaves(part: Any) -> Iterator[Any]:
    """Yield the parts that hold content. Of a body's alternative forms, only one counts."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    forms = [list(_leaves(child)) for child in part.get_payload()]
    if part.get_content_subtype() != "alternative":
        yield from (leaf for form in forms for leaf in form)
        return
    bodies = [list(filter(_is_body, form)) for form in forms]
    sizes = [sum(len(_MARKUP.sub(b" ", _content(leaf)).split()) for leaf in b) for b in bodies]
    # The plain form comes first, but may be empty or only ask for another mail program.
    yield from next((b for b, n in zip(bodies, sizes, strict=True) if 2 * n >= max(sizes)), [])
    yield from (leaf for form in forms for leaf in form if not _is_body(leaf))


def _is_body(part: Any) -> bool:
    # A "multipart" that has no parts is damaged, and all that it holds is shown as text.
    is_text = part.get_content_type().startswith(("text/plain", "text/html", "multipart/"))
    return is_text and not part.is_attachment() and not part.get_filename()


def _content(part: Any) -> bytes:
    if not part.is_multipart():
        return bytes(part.get_payload(decode=True) or b"")
    inner = b"\n".join(message.as_bytes() for message in part.get_payload())
    if part.get("Content-Transfer-Encoding", "").lower() == "base64":
        return base64.b64decode(inner + b"==")  # The standard forbids it here, but mailers do it.
    return inner
