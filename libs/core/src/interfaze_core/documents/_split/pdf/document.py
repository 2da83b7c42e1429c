"""A PDF that is open for cutting. Little more of it is in memory than the pages being cut."""

import io
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.errors import DependencyError
from pypdf.generic import NameObject, PdfObject, StreamObject

from ...._errors import InternalInputError, InvalidInputError
from ..._stages import Annotations
from .annotations import annotations_of, has_hidden_layers, unread_content
from .trimming import content_of, objects_of, trim_catalog, trim_page

# A request holds several copies of its part, so parts stay well under the service's limit.
_PART_BYTES = 4 * 2**20
# What a cut adds to the objects that it copies: once, and for each of them.
_FILE_OVERHEAD, _OBJECT_OVERHEAD = 1000, 50
# Streams are forgotten past either of these. Those that pages share are read again.
_HELD_BYTES, _HELD_STREAMS = 4 * 2**20, 200
# The operators that paint: text, an XObject, an inline image, a shading, a fill or a stroke.
_PAINTS = re.compile(rb"""(?<![\w/])(T[jJ]|Do|BI|sh|[fFbBsS]\*?|['"])(?!\w)""")
# The operators that show text, after their operand.
_WRITES = re.compile(rb"""[)>\]]\s*(T[jJ]|['"])(?!\w)""")


class DamagedError(InternalInputError):
    """pypdf cannot parse the file."""


class Group(NamedTuple):
    """Pages that go together, and about how many bytes a PDF of them has."""

    pages: tuple[int, ...]
    size: int


class _ForgetfulPdfReader(PdfReader):
    """A reader that can drop its cached streams. pypdf would in the end hold the whole file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._streams: list[tuple[int, int]] = []
        self._stream_bytes = 0
        super().__init__(file)

    def cache_indirect_object(
        self, generation: int, idnum: int, obj: PdfObject | None
    ) -> PdfObject | None:
        if isinstance(obj, StreamObject):
            self._streams.append((generation, idnum))
            self._stream_bytes += _size(obj)
        return super().cache_indirect_object(generation, idnum, obj)

    def forget_streams(self) -> None:
        if self._stream_bytes > _HELD_BYTES or len(self._streams) > _HELD_STREAMS:
            for key in self._streams:
                self.resolved_objects.pop(key, None)
            self._streams, self._stream_bytes = [], 0


class PdfFile:
    """A parsed PDF, which any thread may use while its file is open. Pages count from 1."""

    def __init__(self, file: IO[bytes], password: str | None) -> None:
        self.password: str | None = None
        """Set only if the file does not open without it."""
        self._lock = threading.Lock()
        self._sizes: dict[int, int] = {}
        try:
            self._reader = _ForgetfulPdfReader(file)
            if self._reader.is_encrypted and not self._reader.decrypt(""):
                self._unlock(password)
            self._pages = list(self._reader.pages)
            stated = _stated_pages(self._reader)
        except (InvalidInputError, OSError):
            raise
        except DependencyError:
            raise _needs_cryptography() from None
        # A damaged file can make pypdf raise anything.
        except Exception as error:
            raise _damaged(repr(error)) from None
        self.total = len(self._pages)
        if not self.total:
            raise _damaged("it has no pages")
        if stated > self.total:
            # pypdf passes over a lost page, which would give all later ones a wrong number.
            raise _damaged(f"only {self.total} of its {stated} pages can be found")

    def _unlock(self, password: str | None) -> None:
        if not password:
            raise InvalidInputError("It is locked. Give its password as password=.")
        if not self._reader.decrypt(password):
            raise InvalidInputError("It is locked, and the password= that was given is wrong.")
        self.password = password

    def groups(self, pages: list[int], most: int, limit: int) -> Iterator[Group]:
        """Yield the pages in groups of at most so many, whose cuts stay under a limit of bytes.

        A page that is over the limit is a group of its own.
        """
        group: list[int] = []
        held: set[int] = set()
        size = budget = 0
        for page in pages:
            needs = self._object_sizes(page)
            more = sum(needs[key] for key in needs.keys() - held)
            if group and (len(group) == most or size + more > budget):
                yield Group(tuple(group), size)
                group = []
            size += more
            if not group:
                held, size = set(), _FILE_OVERHEAD + sum(needs.values())
                # Large fonts that all pages share must not leave each page on its own.
                budget = min(limit, max(_PART_BYTES, size * 3 // 2))
            group.append(page)
            held.update(needs)
        if group:
            yield Group(tuple(group), size)

    def cut(self, pages: Sequence[int], limit: int) -> bytes | None:
        """Return a PDF of some pages, with no lock. `None` if it is too large or cannot be made."""
        with self._suppress_damage():
            writer, file = PdfWriter(), io.BytesIO()
            originals = [self._trimmed_page(number) for number in pages]
            needed = {key: obj for page in originals for key, obj in objects_of(page)}
            estimate = sum(self._size_of(key, obj) for key, obj in needed.items())
            # The estimate is rough, so only a cut that is far too large is not even tried.
            if estimate > 2 * limit:
                return None
            for page in originals:
                writer.add_page(page)
            for name, value in trim_catalog(self._reader.root_object, originals).items():
                writer.root_object[NameObject(name)] = value.clone(writer)
            writer.write(file)
            _free_streams(writer, needed.values())
            return file.getvalue() if file.tell() <= limit else None
        return None

    def annotations(self, number: int) -> Annotations:
        """Return a page's comments and links. Ask before it is cut, which drops its links."""
        with self._suppress_damage():
            return annotations_of(self._pages[number - 1])
        return Annotations()

    def unread_content(self) -> tuple[str, ...]:
        """Return warnings of what the file holds beside its pages."""
        with self._suppress_damage():
            return tuple(unread_content(self._reader.root_object))
        return ()

    def has_hidden_layers(self) -> bool:
        """Say whether some of what its pages hold may be switched off."""
        with self._suppress_damage():
            return has_hidden_layers(self._reader.root_object)
        return False

    def paints(self, number: int) -> bool:
        """Say whether a page may put anything on the paper."""
        with self._suppress_damage():
            page = self._trimmed_page(number)
            return bool(page.get("/Annots") or _PAINTS.search(content_of(page)))
        return True

    def writes(self, number: int) -> bool:
        """Say whether a page is seen to have text of its own, which a scan or a photo has not."""
        with self._suppress_damage():
            return bool(_WRITES.search(content_of(self._pages[number - 1])))
        return False

    def _object_sizes(self, number: int) -> dict[int, int]:
        """Return the size of each object that a page needs, by the object's number.

        The page itself is under its negated number. One that cannot be read counts as endless,
        so that it is a group of its own.
        """
        with self._suppress_damage():
            page = self._trimmed_page(number)
            sizes = {key: self._size_of(key, obj) for key, obj in objects_of(page)}
            return {-number: _size(page) + _OBJECT_OVERHEAD, **sizes}
        return {-number: sys.maxsize}

    def _trimmed_page(self, number: int) -> PageObject:
        page = self._pages[number - 1]
        trim_page(page)
        return page

    def _size_of(self, key: int, obj: PdfObject) -> int:
        if key not in self._sizes:
            self._sizes[key] = _size(obj) + _OBJECT_OVERHEAD
        return self._sizes[key]

    @contextmanager
    def _suppress_damage(self) -> Iterator[None]:
        """Leave the block if pypdf cannot read a page, which pdfium may still draw."""
        with self._lock:
            try:
                yield
            except DependencyError:
                raise _needs_cryptography() from None
            except OSError:
                raise
            except Exception:
                return
            finally:
                self._reader.forget_streams()


def _free_streams(writer: PdfWriter, originals: Iterable[PdfObject]) -> None:
    """Empty a writer's streams. It is full of cycles, so they would wait for the collector."""
    for original in originals:
        if isinstance(original, StreamObject):
            # For an object that the writer has already, `clone` returns that copy.
            copy = original.clone(writer)
            if isinstance(copy, StreamObject):
                StreamObject.set_data(copy, b"")


class _ByteCounter(io.BytesIO):
    """A file that keeps only the number of bytes written to it."""

    size = 0

    def write(self, data: Any, /) -> int:
        self.size += len(data)
        return len(data)


def _size(obj: PdfObject) -> int:
    counter = _ByteCounter()
    obj.write_to_stream(counter)
    return counter.size


def _stated_pages(reader: PdfReader) -> int:
    tree = reader.root_object["/Pages"].get_object()
    count = tree.get("/Count") if isinstance(tree, dict) else None
    return count if isinstance(count, int) else 0


def _damaged(reason: str) -> DamagedError:
    return DamagedError(f"It is damaged, so its pages cannot be cut out to be sent: {reason}.")


def _needs_cryptography() -> InvalidInputError:
    return InvalidInputError(
        "It is encrypted, and opening it, with or without password=, needs the package "
        "cryptography, which is missing."
    )
