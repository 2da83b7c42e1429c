"""Builds archives, books and mail."""

import io
import struct
import zipfile
from email.message import EmailMessage


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def zip_of(members, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, data in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, data)
    return file.getvalue()


def with_part(data, name, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    return zip_of(parts | {name: change(parts.get(name))})


def epub_of(chapters, order):
    items = "".join(f'<item id="{n}" href="text/{n}%20.xhtml"/>' for n in sorted(order))
    spine = "".join(f'<itemref idref="{n}"/>' for n in order)
    page = (
        '<?xml version="1.0" encoding="utf-8"?><html xmlns="http://www.w3.org/1999/xhtml">'
        '<head><title/><script src="a.js"/></head><body>{}</body></html>'
    )
    return zip_of(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
            'container"><rootfiles><rootfile full-path="b/book.opf"/></rootfiles></container>',
            "b/book.opf": '<package xmlns="http://www.idpf.org/2007/opf">'
            f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"b/text/{name} .xhtml": page.format(body) for name, body in chapters.items()},
        }
    )


def mail_of(*attachments, body="See attached.", subject="Your lease"):
    """Each attachment is a name, a MIME type and bytes."""
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "a@example.com", "b@example.com", subject
    mail.set_content(body)
    for name, mime, data in attachments:
        mail.add_attachment(data, *mime.split("/"), filename=name)
    return mail


def outlook_storage(properties, header, **storages):
    """Return the streams of a message, a recipient or an attachment."""
    streams, table = dict(storages), header
    for number, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 3, number, 6, value)
            continue
        kind, data = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        table += struct.pack("<HHIQ", kind, number, 6, len(data))
        streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
    return {**streams, "__properties_version1.0": table}


def compound_file(root):
    """Write nested dicts of small streams in Microsoft's compound format."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_table = [], bytearray(), []

    def chain(start, count):
        return [*range(start + 1, start + count), end]

    def add(name, value):
        entry = {"name": name, "next": free, "child": free, "start": end, "size": 0, "kind": 1}
        entries.append(entry)
        index = len(entries) - 1
        if isinstance(value, dict):
            for child in value.items():
                added = add(*child)
                entries[added]["next"], entry["child"] = entry["child"], added
        else:
            entry.update(kind=2, start=len(small_table), size=len(value))
            small_table.extend(chain(len(small_table), -(-len(value) // 64)))
            small.extend(value + bytes(-len(value) % 64))
        return index

    def directory():
        return b"".join(
            struct.pack(
                "<64sHBBIII36xIQ",
                *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1),
                *(free, e["next"], e["child"], e["start"], e["size"]),
            )
            for e in entries
        )

    add("Root Entry", root)
    entries[0].update(kind=5, start=1, size=len(small))
    table, body, places = [0xFFFFFFFD], b"", []
    for data in (bytes(small), struct.pack(f"<{len(small_table)}I", *small_table), directory()):
        places.append((len(table), -(-len(data) // 512)))
        table += chain(*places[-1])
        body += data + bytes(-len(data) % 512)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, places[2][0], 0, 4096, *places[1], end, 0, 0
    )
    sectors = struct.pack(f"<{len(table)}I", *table)
    return header.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + body
