"""Zip archives, read in place and within limits. Nothing is ever extracted to disk."""

import contextlib
import io
import struct
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import BinaryIO

from zlib_ng import zlib_ng as zlib  # It inflates twice as fast, and that is most of the work on a package.

from droidtf.core import limits
from droidtf.core.errors import InputError
from droidtf.io.blobs import LEAST_MAPPED_BYTES, Blob

_LOCAL_HEADER = struct.Struct("<26xHH")
_DIRECTORY_RECORD = b"PK\x01\x02"
_UTF8_NAME = 0x800
_CHUNK = 2**18
_BEST_RATIO = 1032


def is_archive(blob: Blob) -> bool:
    return blob.head(4) in (b"PK\x03\x04", b"PK\x05\x06")


def read_archive(blob: Blob) -> dict[str, "Entry"]:
    """The files of a zip archive, by name."""
    if isinstance(blob, Entry):
        limits.enforce(blob.depth, limits.ARCHIVE_NESTING, "archives around it", str(blob))
        blob.keep_inflated()
    listed = [(_name(info), info) for info in _directory(blob)]
    infos = dict(listed)
    inflation = blob.archive.inflation if isinstance(blob, Entry) else _Inflation(blob.size)
    archive = _Archive(blob, inflation, Counter(name for name, _ in listed))
    archive.inflation.add(blob, infos.values())
    return {name: Entry(archive, name, info) for name, info in infos.items() if not name.endswith("/")}


def ambiguous_entries(files: Mapping[str, Blob]) -> Iterator[tuple[Blob, str]]:
    """The entries of one archive that Android refuses for their names, each with the reason."""
    entries = [file for file in files.values() if isinstance(file, Entry)]
    if entries:
        with entries[0].archive.blob.open() as stream:
            yield from ((entry, why) for entry in entries if (why := entry.ambiguity(stream)))


def stored_offset(blob: Blob) -> int | None:
    """Where an uncompressed entry starts in its archive; `None` for any other blob."""
    return blob.data_offset if isinstance(blob, Entry) and not blob.compressed else None


def _directory(blob: Blob) -> list[zipfile.ZipInfo]:
    try:
        with blob.open() as stream, zipfile.ZipFile(_EntryCounter(stream, str(blob))) as archive:
            return archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError, struct.error):
        raise InputError(f"{blob}: the zip archive is cut short or damaged") from None


def _name(info: zipfile.ZipInfo) -> str:
    """Android takes a name as UTF-8 even if it is not marked so, and some packers do not mark it."""
    name = info.orig_filename  # `filename` depends on the platform, and on the version of Python.
    if not info.flag_bits & _UTF8_NAME and not name.isascii():
        with contextlib.suppress(UnicodeError):
            return name.encode("cp437").decode("utf-8")
    return name


class _EntryCounter:
    """Stands before zipfile, which reads the directory in one piece and parses all of it, however long."""

    def __init__(self, stream: BinaryIO, where: str) -> None:
        self._stream = stream
        self._where = where
        self.seek, self.tell = stream.seek, stream.tell

    def read(self, count: int = -1) -> bytes:
        data = self._stream.read(count)
        limits.enforce(data.count(_DIRECTORY_RECORD), limits.ARCHIVE_ENTRIES, "entries", self._where)
        return data


@dataclass
class _Inflation:
    """What an archive and those inside it may inflate to, together."""

    packed: int
    _total: int = 0
    _counted: set[str | None] = field(default_factory=set)

    def add(self, archive: Blob, infos: Iterable[zipfile.ZipInfo]) -> None:
        if archive.entry in self._counted:
            return
        # An entry that is past its own limit is never inflated, so it need not stop the rest.
        total = self._total + sum(
            info.file_size for info in infos if info.file_size <= _most_inflated(info, archive)
        )
        limits.enforce(total, limits.inflated_archive_bytes(self.packed), "bytes to inflate", str(archive))
        self._total = total
        self._counted.add(archive.entry)


def _most_inflated(info: zipfile.ZipInfo, archive: Blob) -> int:
    return limits.inflated_entry_bytes(min(info.compress_size, archive.size))


@dataclass
class _Archive:
    blob: Blob
    inflation: _Inflation
    copies: Counter[str]


class Entry(Blob):
    """A file inside an archive."""

    def __init__(self, archive: _Archive, name: str, info: zipfile.ZipInfo) -> None:
        outer = archive.blob
        self.archive = archive
        self.depth: int = outer.depth + 1 if isinstance(outer, Entry) else 1
        self.path = outer.path
        self.member = name
        self.entry = f"{outer.entry}!{name}" if outer.entry else name
        self.size = info.file_size
        self.compressed = info.compress_type != zipfile.ZIP_STORED
        self._info = info
        self._inflated: bytes | None = None

    @cached_property
    def data_offset(self) -> int:
        with self.archive.blob.open() as stream:
            return self._seek_data(stream)

    def ambiguity(self, stream: BinaryIO) -> str | None:
        """Why its name does not say which bytes are meant. `stream` is the archive's."""
        if (copies := self.archive.copies[self.member or ""]) > 1:
            return f"the archive has {copies} entries of this name, and only the last was read"
        try:
            name_length, _ = self._local_header(stream)
        except InputError as error:
            return error.cause_at(self)
        local = stream.read(name_length)
        if local == self._info.orig_filename.encode(
            "utf-8" if self._info.flag_bits & _UTF8_NAME else "cp437"
        ):
            return None
        return (
            f"its local header names it `{local.decode('utf-8', 'replace')}`, so Android refuses to read it"
        )

    def keep_inflated(self) -> None:
        """Inflate once and keep the bytes, for an entry that is read many times."""
        if self.compressed:
            self._inflated = self.read()

    def open(self) -> BinaryIO:
        if self._is_mapped:
            return io.BufferedReader(_ViewStream(self.view()))
        return io.BytesIO(self.read() if self.compressed else self._read(self.size))

    def _first_bytes(self, count: int) -> bytes:
        return self._read(min(count, self.size))

    def read(self) -> bytes:
        if self._inflated is not None:
            return self._inflated
        limits.enforce(
            self.size, _most_inflated(self._info, self.archive.blob), "bytes to inflate", str(self)
        )
        data = self._read(self.size)
        if zlib.crc32(data) != self._info.CRC:
            raise self._damaged()
        return data

    def view(self) -> memoryview:
        if self._is_mapped:
            return self.archive.blob.view()[self.data_offset : self.data_offset + self.size]
        return memoryview(self.read() if self.compressed else self._read(self.size))

    @property
    def _is_mapped(self) -> bool:
        return not self.compressed and self.size >= LEAST_MAPPED_BYTES

    def _local_header(self, stream: BinaryIO) -> tuple[int, int]:
        """Go to the entry's local name. Return its length, and that of the extra field after it."""
        if not 0 <= self._info.header_offset <= self.archive.blob.size - _LOCAL_HEADER.size:
            raise self._damaged()
        stream.seek(self._info.header_offset)
        header = stream.read(_LOCAL_HEADER.size)
        if len(header) < _LOCAL_HEADER.size or not header.startswith(b"PK\x03\x04"):
            raise self._damaged()
        return _LOCAL_HEADER.unpack(header)

    def _seek_data(self, stream: BinaryIO) -> int:
        """Go to where the data starts. Only the local header's lengths count: zipalign pads there."""
        offset = self._info.header_offset + _LOCAL_HEADER.size + sum(self._local_header(stream))
        length = self._info.compress_size if self.compressed else self.size
        if offset + length > self.archive.blob.size:
            raise self._damaged()
        return stream.seek(offset)

    def _read(self, count: int) -> bytes:
        if self._info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{self}: compressed with a method that Android cannot read")
        with self.archive.blob.open() as stream:
            self._seek_data(stream)
            data = self._inflate(stream, count) if self.compressed else stream.read(count)
        if len(data) != count:
            raise self._damaged()
        return data

    def _inflate(self, stream: BinaryIO, count: int) -> bytes:
        """Never more than `count` bytes, whatever the compressed stream holds."""
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        output = io.BytesIO()
        if _CHUNK < count <= self._info.compress_size * _BEST_RATIO:
            # One allocation: a buffer that grows leaves its old copies with the allocator.
            output.seek(count - 1)
            output.write(b"\0")
            output.seek(0)
        try:
            while (missing := count - output.tell()) and not inflater.eof:
                chunk = inflater.unconsumed_tail or stream.read(min(_CHUNK, count + 64))
                if not output.write(inflater.decompress(chunk, min(missing, 16 * _CHUNK))) and not chunk:
                    break
        except zlib.error:  # type: ignore[misc]  # Its stub has the class as an instance.
            raise self._damaged() from None
        output.truncate()
        return output.getvalue()

    def _damaged(self) -> InputError:
        return InputError(f"{self}: the archive entry is cut short or damaged")


class _ViewStream(io.RawIOBase):
    """A stream over mapped bytes, which `io.BytesIO` would copy."""

    def __init__(self, view: memoryview) -> None:
        self._view = view
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, len(self._view))[whence] + offset)
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        chunk = self._view[self._position : self._position + len(buffer)]
        buffer[: len(chunk)] = chunk
        self._position += len(chunk)
        return len(chunk)
