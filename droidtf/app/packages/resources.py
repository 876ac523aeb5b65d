"""Finds raw resources through the resource table, since a release build renames their files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import Generic, NamedTuple, TypeVar

from droidtf.app.packages.chunks import DAMAGE, STRING_POOL, TYPE_STRING, Chunk, StringPool, read_chunk
from droidtf.app.unreadable import unreadable
from droidtf.core.errors import InputError
from droidtf.core.findings import Unchecked
from droidtf.core.records import Record
from droidtf.io.blobs import Blob

K = TypeVar("K")
V = TypeVar("V")

_PACKAGE, _TYPE = 0x0200, 0x0201
_SPARSE, _SHORT_OFFSETS = 0x01, 0x02
_COMPLEX_ENTRY, _COMPACT_ENTRY = 0x01, 0x08


class _Resource(Record):
    id: int | None
    name: str
    path: str


class RawResources(NamedTuple):
    files: Mapping[str, Blob]
    names: Mapping[int, str]
    unread: Mapping[str, Unchecked]


def raw_resources(modules: Sequence[Mapping[str, Blob]]) -> RawResources:
    """No table is read until a part of the result is used."""

    @cache
    def read() -> RawResources:
        unread: dict[str, Unchecked] = {}
        blobs: dict[str, Blob] = {}
        names: dict[int, str] = {}
        for files in modules:
            for resource in _resources(files, unread):
                if resource.path not in files or resource.id in names:
                    continue
                # A table with collapsed names gives every resource the same one.
                collapsed = resource.id is not None and resource.name in blobs
                name = f"{resource.name}_{resource.id:08x}" if collapsed else resource.name
                blobs.setdefault(name, files[resource.path])
                if resource.id is not None:
                    names[resource.id] = name
        return RawResources(blobs, names, unread)

    return RawResources(
        _Lazy(lambda: read().files), _Lazy(lambda: read().names), _Lazy(lambda: read().unread)
    )


def _resources(files: Mapping[str, Blob], unread: dict[str, Unchecked]) -> Iterable[_Resource]:
    binary = files.get("resources.arsc")
    if table := binary or files.get("resources.pb"):
        try:
            if table is not binary:
                return list(_from_proto_table(table.read()))
            return list(_from_binary_table(read_chunk(table.view())))
        except (*DAMAGE, InputError):
            cause = InputError("cannot be read, so a model among the raw resources may have been missed")
            unread[str(table)] = unreadable(table, cause)
    # The paths still name the resources, unless the build shortened them.
    paths = [path for prefix in ("res/raw/", "res/raw-") for path in files if path.startswith(prefix)]
    return [_Resource(None, PurePosixPath(path).name.partition(".")[0], path) for path in paths]


def _from_binary_table(table: Chunk) -> Iterator[_Resource]:
    values = None
    for chunk in table.children():
        if chunk.kind == STRING_POOL:
            values = StringPool(chunk)
        elif chunk.kind == _PACKAGE and values:
            yield from _from_package(chunk, values)


def _from_package(package: Chunk, values: StringPool) -> Iterator[_Resource]:
    package_id, types_at, keys_at = package.unpack("I256xI4xI", 8)
    types, keys = (StringPool(read_chunk(package.data[offset:])) for offset in (types_at, keys_at))
    first_type_id = 1 + (package.unpack("I", 284)[0] if package.header_size >= 288 else 0)
    for chunk in package.children():
        if chunk.kind != _TYPE:
            continue
        type_id, flags, count, start = chunk.unpack("BB2xII", 8)
        if type_id < first_type_id or types[type_id - first_type_id] != "raw":
            continue
        for index, offset in _entry_offsets(chunk, flags, count):
            key, kind, data = _entry(chunk, start + offset)
            if kind == TYPE_STRING:
                yield _Resource(package_id << 24 | type_id << 16 | index, keys[key], values[data])


def _entry_offsets(chunk: Chunk, flags: int, count: int) -> list[tuple[int, int]]:
    if flags & _SPARSE:
        pairs = chunk.unpack(f"{2 * count}H", chunk.header_size)
        return [(index, 4 * offset) for index, offset in zip(pairs[::2], pairs[1::2], strict=True)]
    unit, scale, absent = ("H", 4, 0xFFFF) if flags & _SHORT_OFFSETS else ("I", 1, 0xFFFFFFFF)
    offsets = chunk.unpack(f"{count}{unit}", chunk.header_size)
    return [(index, scale * offset) for index, offset in enumerate(offsets) if offset != absent]


def _entry(chunk: Chunk, position: int) -> tuple[int, int | None, int]:
    """The index of the entry's name, and the type and data of its value."""
    size, flags, key = chunk.unpack("HHI", position)
    if flags & _COMPACT_ENTRY:
        return size, flags >> 8, key
    if flags & _COMPLEX_ENTRY:
        return key, None, 0
    kind, data = chunk.unpack("3xBI", position + size)
    return key, kind, data


def _from_proto_table(data: bytes) -> Iterator[_Resource]:
    """Field numbers are those of `ResourceTable` in aapt2's Resources.proto."""
    from droidtf.app.packages.proto import Message

    for package in Message(data).messages(2):
        for kind in (kind for kind in package.messages(3) if kind.text(2) == "raw"):
            first_id = package.message(1).integer(1) << 24 | kind.message(1).integer(1) << 16
            for entry in kind.messages(3):
                for value in entry.messages(6):
                    path = value.message(2, 4, 5).text(1)
                    yield _Resource(first_id | entry.message(1).integer(1), entry.text(2), path)


class _Lazy(Mapping[K, V], Generic[K, V]):
    def __init__(self, load: Callable[[], Mapping[K, V]]) -> None:
        self._load = load

    @cached_property
    def _items(self) -> Mapping[K, V]:
        return self._load()

    def __getitem__(self, key: K) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)
