"""What an extraction keeps of its source, to show it later."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from ..._errors import InvalidInputError, message_of
from ..._media import types
from ..._media.pictures import open_picture
from ..._pickling import restore, restores
from .._convert.detect import detect_source
from .._passages import Passage
from .._sources import Source
from .._sources.files import File, Stored
from .._split.pdf.rendering import Viewer

# A page of print is legible at this size, and takes about 100 KB.
_MOST_PIXELS = 1100 * 1500
_JPEG_QUALITY = 55
# A picture that is nearly small enough is not worth resampling.
_LARGEST_SCALE_TO_RESIZE = 0.99
_FEATURE = "Showing a page"


@dataclass(frozen=True, slots=True)
class PageImage:
    """A page as a JPEG."""

    data: bytes = field(repr=False)
    width: int
    height: int


@dataclass(frozen=True, repr=False)
class Original:
    """A source's text with its boxes, and the way back to its file.

    A stored extraction has only `sha256`. Checkpoints of version 0.2 hold this class, whole.
    """

    passages: Sequence[Passage] = ()
    file: File | None = None
    sha256: str = ""
    password: SecretStr | None = None
    spans: Mapping[str, tuple[int, int, int]] = field(default_factory=dict)
    """For each field's path, the index of its match's passage, and its start and end there."""

    @classmethod
    def of(cls, source: Source, passages: list[Passage], password: SecretStr | None) -> "Original":
        """Keep a source. Its file is kept only if it has pages that were read as pictures."""
        is_scan = any(
            "boxes" in p.metadata and p.metadata["source"] == source.name for p in passages
        )
        if not (is_scan and isinstance(source, File)):
            return cls(passages)
        if isinstance(source.content, Path):
            source = replace(source, content=source.content.absolute())
        try:
            return cls(passages, source, source.sha256(), password)
        except InvalidInputError:
            return cls(passages)

    @property
    def size(self) -> int:
        """About how many bytes of memory it holds."""
        content = self.file.content if self.file else None
        texts = (len(p.text) + len(str(p.metadata.get("boxes", ""))) for p in self.passages)
        return sum(texts) + (len(content) if isinstance(content, bytes) else 0)

    def __reduce__(self) -> tuple[Any, ...]:
        # Without the password, and without a file system, which may hold a login.
        file = self.file
        arguments: tuple[Any, ...] = ("original", self.passages, self.sha256)
        if file and not isinstance(file.content, Stored):
            arguments += (file.name, file.content, file.stated_type)
        return restore, arguments, {"spans": self.spans}

    def pictures(self, pages: Sequence[int]) -> tuple[dict[int, PageImage], str | None]:
        """Return pictures of the file's pages, and why some are missing."""
        made: dict[int, PageImage] = {}
        if self.file is None or not pages:
            return made, None
        try:
            if self.sha256 and self.file.sha256() != self.sha256:
                return made, "The file has changed since it was read."
            made.update(zip(pages, self._pictures(self.file, pages), strict=False))
        # A file system and a decoder raise errors of their own.
        except Exception as error:
            return made, message_of(error)
        return made, None

    def _pictures(self, file: File, pages: Sequence[int]) -> Iterator[PageImage]:
        mime = getattr(detect_source(file), "mime", None) or ""
        if mime == types.PDF:
            password = self.password.get_secret_value() if self.password else None
            viewer = Viewer(file, file.size(), password, max(pages))
            try:
                yield from viewer.each(pages, _FEATURE, _render_pdf_page)
            except InvalidInputError:
                raise InvalidInputError(
                    "The PDF is locked or damaged. to_html takes its password."
                ) from None
        elif mime.startswith("image/"):
            with file.open() as stream, open_picture(stream, mime) as picture:
                import PIL.Image

                offsets = picture.pages()
                for page in pages:
                    upright, _ = picture.encode(offsets[page - 1], 4 * _MOST_PIXELS)
                    yield _as_jpeg(PIL.Image.open(io.BytesIO(upright)))


@restores("original")
def _restored(
    passages: Sequence[Passage],
    sha256: str,
    name: str = "",
    content: Path | bytes | None = None,
    stated_type: str | None = None,
) -> Original:
    file = None if content is None else File(name, content, stated_type=stated_type)
    return Original(passages, file, sha256)


def _render_pdf_page(page: Any) -> PageImage:
    width, height = page.get_size()
    with closing(page.render(scale=(_MOST_PIXELS / max(1, width * height)) ** 0.5)) as bitmap:
        return _as_jpeg(bitmap.to_pil())


def _as_jpeg(image: Any) -> PageImage:
    image = image.convert("RGB")
    scale = (_MOST_PIXELS / (image.width * image.height)) ** 0.5
    if scale < _LARGEST_SCALE_TO_RESIZE:
        image = image.resize((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    output = io.BytesIO()
    image.save(output, "JPEG", quality=_JPEG_QUALITY, optimize=True)
    return PageImage(output.getvalue(), image.width, image.height)
