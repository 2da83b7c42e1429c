"""The first bytes of files of each type."""

import base64

PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(20)
JPEG = b"\xff\xd8\xff\xe0\x00\x10JFIF\x00" + bytes(20)
GIF = b"GIF89a\x01\x00\x01\x00\x80" + bytes(20)
AVIF = b"\x00\x00\x00\x1cftypavif\x00\x00\x00\x00avifmif1miaf" + bytes(20)
PDF = b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n"
WAV = b"RIFF\x24\x00\x00\x00WAVEfmt \x10" + bytes(20)
MP3 = b"ID3\x04\x00\x00\x00\x00\x00\x01" + bytes(20)
FLAC = b"fLaC\x00\x00\x00\x22\x10" + bytes(20)
MP4 = b"\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom" + bytes(20)


def b64(data):
    return base64.b64encode(data).decode()


def uri(mime, data):
    return f"data:{mime};base64,{b64(data)}"


def image_part(url):
    return {"type": "image_url", "image_url": {"url": url}}


def audio_part(data, subtype):
    return {"type": "input_audio", "input_audio": {"data": data, "format": subtype}}


def file_part(data, filename, mime):
    return {"type": "file", "file": {"file_data": data, "filename": filename, "format": mime}}


def data_in(part):
    """Return the bytes that a content part holds."""
    inner = part[part["type"]]
    location = inner.get("url") or inner.get("data") or inner["file_data"]
    return base64.b64decode(location.partition(",")[2])
