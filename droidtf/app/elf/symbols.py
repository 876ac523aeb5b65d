"""Reads a library's dynamic table, and the symbols, versions and relocations to which it points."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import repeat, takewhile
from typing import Any, NamedTuple

from droidtf.core.records import Record, field


class Tag(IntEnum):
    NEEDED = 1
    PLTRELSZ = 2
    HASH = 4
    STRTAB = 5
    SYMTAB = 6
    RELA = 7
    RELASZ = 8
    SONAME = 14
    REL = 17
    RELSZ = 18
    DEBUG = 21
    TEXTREL = 22
    JMPREL = 23
    FLAGS = 30
    RELR = 36
    ANDROID_REL = 0x6000000F
    ANDROID_RELA = 0x60000011
    ANDROID_RELR = 0x6FFFE000
    GNU_HASH = 0x6FFFFEF5
    VERSYM = 0x6FFFFFF0
    FLAGS_1 = 0x6FFFFFFB
    VERDEF = 0x6FFFFFFC
    VERDEFNUM = 0x6FFFFFFD
    VERNEED = 0x6FFFFFFE
    VERNEEDNUM = 0x6FFFFFFF


_LOCAL, _WEAK = 0, 2
_VERSION_INDEX = 0x7FFF
# Names may share their endings, but not so much that they add up to many times the file.
_NAME_BYTES_PER_BYTE = 8


class Import(NamedTuple):
    name: str
    version: str | None = None
    library: str | None = None
    """The library in which the version is to be found."""

    def __str__(self) -> str:
        return f"{self.name}@{self.version}" if self.version else self.name


class Symbols(Record):
    imports: tuple[Import, ...] = ()
    """What the linker must find: undefined symbols that are not weak and that a relocation uses."""
    exports: frozenset[str] = frozenset()
    versions: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The versions of each export that has any."""
    relocation_types: frozenset[int] = frozenset()

    def defines(self, wanted: Import) -> bool:
        versions = self.versions.get(wanted.name)
        return wanted.name in self.exports and (
            not wanted.version or not versions or wanted.version in versions
        )


class Dynamic:
    """The dynamic table. A stray pointer raises `LookupError`, `ValueError` or `struct.error`."""

    def __init__(self, data: bytes, bits: int, loads: Sequence[tuple[int, int, int]], address: int) -> None:
        self.data = data
        self.is_64_bit = bits == 64
        self._loads = loads
        layout = "QQ" if self.is_64_bit else "II"
        start = self.offset(address)
        rows = self.rows(layout, start, (len(data) - start) // struct.calcsize(layout))
        entries = list(takewhile(lambda entry: entry[0], rows))
        self.tags: dict[int, int] = dict(entries)
        self.needed: list[int] = [value for tag, value in entries if tag == Tag.NEEDED]
        self._strings = self.table(Tag.STRTAB)
        self._name_budget = _NAME_BYTES_PER_BYTE * len(data)

    def offset(self, address: int) -> int:
        for start, size, offset in self._loads:
            if start <= address < start + size:
                return offset + address - start
        raise ValueError("the address is in no segment")

    def table(self, tag: Tag) -> int:
        return self.offset(self.tags[tag])

    def string(self, index: int) -> str:
        start = self._strings + index
        end = self.data.index(0, start, start + self._name_budget)
        self._name_budget -= end - start
        return self.data[start:end].decode("utf-8", "replace")

    def unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack_from("<" + layout, self.data, offset)

    def rows(self, layout: str, offset: int, count: int) -> Iterator[Any]:
        end = offset + count * struct.calcsize("<" + layout)
        if end > len(self.data):
            raise ValueError("the table ends past the end of the file")
        return struct.iter_unpack("<" + layout, memoryview(self.data)[offset:end])


def read_symbols(dynamic: Dynamic) -> Symbols:
    used, relocation_types = _relocations(dynamic)
    # Packed tables are not unpacked here, so any symbol may be used in them.
    is_packed = Tag.ANDROID_REL in dynamic.tags or Tag.ANDROID_RELA in dynamic.tags
    count = max(hashed_symbol_count(dynamic), max(used, default=0) + 1)
    rows = dynamic.rows("IBxH16x" if dynamic.is_64_bit else "I8xBxH", dynamic.table(Tag.SYMTAB), count)
    indexes = (
        dynamic.rows("H", dynamic.table(Tag.VERSYM), count) if Tag.VERSYM in dynamic.tags else repeat((1,))
    )
    defined, needed = _defined_versions(dynamic), _needed_versions(dynamic)
    imports, exports = [], set()
    versions: dict[str, list[str]] = {}
    for number, ((name, info, section), (index,)) in enumerate(zip(rows, indexes, strict=False)):
        if info >> 4 == _LOCAL:
            continue
        if section:
            exports.add(text := dynamic.string(name))
            if version := defined.get(index & _VERSION_INDEX):
                versions.setdefault(text, []).append(version)
        elif info >> 4 != _WEAK and (is_packed or number in used):
            imports.append(Import(dynamic.string(name), *needed.get(index & _VERSION_INDEX, ())))
    return Symbols(tuple(imports), frozenset(exports), versions, relocation_types)


def hashed_symbol_count(dynamic: Dynamic) -> int:
    if Tag.HASH in dynamic.tags:
        count: int = dynamic.unpack("4xI", dynamic.table(Tag.HASH))[0]
        return count
    if Tag.GNU_HASH not in dynamic.tags:
        return 0
    start = dynamic.table(Tag.GNU_HASH)
    bucket_count, first_hashed, bloom_words = dynamic.unpack("III", start)
    buckets = start + 16 + bloom_words * (8 if dynamic.is_64_bit else 4)
    last: int = max(dynamic.rows("I", buckets, bucket_count), default=(0,))[0]
    if last < first_hashed:
        return int(first_hashed)
    # The lowest bit marks the end of a chain, and the last chain ends with the last symbol.
    while not dynamic.unpack("I", buckets + 4 * (bucket_count + last - first_hashed))[0] & 1:
        last += 1
    return last + 1


def _relocations(dynamic: Dynamic) -> tuple[set[int], frozenset[int]]:
    """Their symbols and their types. Linkers leave unused symbols behind, which bionic never looks up."""
    # bionic reads RELA on 64-bit ABIs and REL on the others.
    layout, shift, table, size = (
        ("8xQ8x", 32, Tag.RELA, Tag.RELASZ) if dynamic.is_64_bit else ("4xI", 8, Tag.REL, Tag.RELSZ)
    )
    infos: set[tuple[int]] = set()
    for table_tag, size_tag in ((table, size), (Tag.JMPREL, Tag.PLTRELSZ)):
        if count := dynamic.tags.get(size_tag, 0) // struct.calcsize("<" + layout):
            infos.update(dynamic.rows(layout, dynamic.table(table_tag), count))
    return {info >> shift for (info,) in infos}, frozenset(info % (1 << shift) for (info,) in infos)


def _defined_versions(dynamic: Dynamic) -> dict[int, str]:
    versions = {}
    for offset in _chain(dynamic, Tag.VERDEF, Tag.VERDEFNUM, next_at=16):
        index, first_name = dynamic.unpack("4xH6xI", offset)
        if index > 1:  # The first stands for the library itself.
            versions[index] = dynamic.string(dynamic.unpack("I", offset + first_name)[0])
    return versions


def _needed_versions(dynamic: Dynamic) -> dict[int, tuple[str, str]]:
    versions: dict[int, tuple[str, str]] = {}
    for offset in _chain(dynamic, Tag.VERNEED, Tag.VERNEEDNUM, next_at=12):
        count, library, first = dynamic.unpack("2xHII", offset)
        for entry in _linked(dynamic, offset + first, count, next_at=12):
            index, name = dynamic.unpack("6xHI", entry)
            if index in versions:
                raise ValueError("two versions have the same index")
            versions[index] = dynamic.string(name), dynamic.string(library)
    return versions


def _chain(dynamic: Dynamic, table: Tag, count: Tag, *, next_at: int) -> Iterator[int]:
    if table in dynamic.tags:
        yield from _linked(dynamic, dynamic.table(table), dynamic.tags.get(count, 0), next_at=next_at)


def _linked(dynamic: Dynamic, offset: int, count: int, *, next_at: int) -> Iterator[int]:
    """The offsets of entries that each hold, at `next_at`, the distance to the next."""
    for _ in range(min(count, _VERSION_INDEX)):
        yield offset
        (step,) = dynamic.unpack("I", offset + next_at)
        if not step:
            return
        offset += step
