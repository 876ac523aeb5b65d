"""One input type for a file, an archive entry and bytes in memory."""

import contextlib
import io
import json
import mmap
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path
from typing import BinaryIO

from droidtf.core import limits
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Span
from droidtf.io.reads import note_read

StrPath = str | os.PathLike[str]

# Less is as quickly read, and Windows locks a file for as long as any of it is mapped.
LEAST_MAPPED_BYTES = 2**20
_OPENING_BYTES = 4096

_DRAFTS: ContextVar[Mapping[str, bytes] | None] = ContextVar("drafts", default=None)


@contextlib.contextmanager
def drafted(contents: Mapping[str, bytes]) -> Iterator[None]:
    """Within this, the files with these real paths are read as if they held these bytes."""
    token = _DRAFTS.set(contents)
    try:
        yield
    finally:
        _DRAFTS.reset(token)


class Blob(ABC):
    """Bytes that know where they came from. A blob holds no file open between calls."""

    path: str
    entry: str | None = None
    """Its path in the archive at `path`. `!` separates nested archives."""
    member: str | None = None
    """Its path in the innermost archive."""
    size: int
    compressed: bool = False

    @abstractmethod
    def open(self) -> BinaryIO:
        """A seekable stream, which the caller closes."""

    @cached_property
    def answers(self) -> dict[Hashable, object]:
        return {}

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def head(self, count: int = 512) -> bytes:
        return _opening(self)[:count] if count <= _OPENING_BYTES else self._first_bytes(count)

    def _first_bytes(self, count: int) -> bytes:
        with self.open() as stream:
            return stream.read(count)

    def view(self) -> memoryview:
        """All of the bytes, mapped rather than copied where that is possible."""
        return memoryview(self.read())

    def text(self) -> str:
        limits.enforce(self.size, limits.TEXT_FILE_BYTES, "bytes of text", str(self))
        return decode_text(self.read())

    def unicode_text(self) -> str:
        """For a file whose every letter counts. Windows-1252 is often valid GBK too, so neither is taken."""
        text, data = self.text(), self.read()
        try:
            data.decode(unicode_form(data))
        except UnicodeDecodeError:
            raise InputError(f"{self}: its encoding is not UTF-8 or UTF-16; save it as UTF-8") from None
        return text

    @property
    def name(self) -> str:
        return self.member.rpartition("/")[2] if self.member else os.path.basename(self.path)  # noqa: PTH119

    def at(self, role: str, label: str = "", line: int | None = None) -> Location:
        return Location(self.path, self.entry, line, label, role)

    def __str__(self) -> str:
        return self.at("").place


@lru_cache(maxsize=1)
def _opening(blob: Blob) -> bytes:
    """Each format in turn asks for an asset's first bytes, and a game has tens of thousands of assets."""
    return blob._first_bytes(_OPENING_BYTES)


class FileBlob(Blob):
    def __init__(self, path: StrPath) -> None:
        self.path = os.fspath(path)
        try:
            status = os.stat(path)  # noqa: PTH116 (a project has tens of thousands of these)
        except FileNotFoundError:
            raise InputError(f"{self.path}: no such file") from None
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read: {error.strerror}") from None
        except ValueError:
            raise InputError(f"{self.path}: is not a possible name for a file") from None
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder, " if stat.S_ISDIR(status.st_mode) else ""
            raise InputError(f"{self.path}: is {kind}not a regular file")
        self.size = status.st_size
        self._draft = drafts.get(os.path.realpath(path)) if (drafts := _DRAFTS.get()) else None
        if self._draft is not None:
            self.size = len(self._draft)

    def open(self) -> BinaryIO:
        note_read(self.path)
        if self._draft is not None:
            return io.BytesIO(self._draft)
        try:
            return Path(self.path).open("rb")
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read: {error.strerror}") from None

    def view(self) -> memoryview:
        if self.size >= LEAST_MAPPED_BYTES:
            # Some shared folders of containers and virtual machines cannot be mapped.
            with self.open() as stream, contextlib.suppress(OSError, ValueError):
                return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        return super().view()


class MemoryBlob(Blob):
    def __init__(self, data: bytes, path: str = "<bytes>") -> None:
        self.path = path
        self.size = len(data)
        self._data = data

    def open(self) -> BinaryIO:
        return io.BytesIO(self._data)


def unicode_form(head: bytes) -> str:
    """The encoding that a text's first bytes announce, or else `utf-8`."""
    return json.detect_encoding(head)


def decode_text(data: bytes) -> str:
    """Decode text as editors and shells save it (UTF-8, UTF-16, GBK), with `\\n` for line ends."""
    text = data.decode(text_encoding(data), "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def decode_as_utf8(data: bytes) -> str:
    """Decode text as an app does that takes it for UTF-8, with `\\n` for line ends."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8", "replace").read()


def text_encoding(data: bytes) -> str:
    encoding = unicode_form(data)
    # Most files are ASCII, and need not wait for the import.
    if encoding == "utf-8" and not data.isascii():
        from charset_normalizer import from_bytes

        # With a sample of one letter only validity decides. Its statistics take some UTF-8 for GBK.
        match = from_bytes(
            data,
            cp_isolation=["utf_8", "gb18030"],
            steps=1,
            chunk_size=1,
            threshold=99,
            preemptive_behaviour=False,
        ).best()
        encoding = match.encoding if match else encoding
    return encoding


def spanned_text(span: Span) -> str:
    """Empty if the file is gone."""
    with contextlib.suppress(InputError), FileBlob(span.path).open() as stream:
        stream.seek(span.start)
        return stream.read(span.end - span.start).decode(errors="replace")
    return ""
