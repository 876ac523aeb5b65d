"""Reads each of an app's native libraries once, and keeps its facts rather than its bytes."""

from collections.abc import Collection

from droidtf.app.app import App, NativeFile
from droidtf.app.elf.headers import Elf, parse_elf
from droidtf.app.elf.instructions import Feature, unguarded_features
from droidtf.app.unreadable import unreadable
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import Record
from droidtf.io.archives import stored_offset
from droidtf.io.progress import track


class Library(Record, eq=False):
    file: NativeFile
    elf: Elf | None = None
    head: bytes = b""
    strings: frozenset[str] = frozenset()
    """Which of the strings that were asked for occur in its bytes."""
    data_offset: int | None = None
    """Where it starts in its archive, if it is stored there uncompressed."""
    problem: Unchecked | None = None
    """Why its bytes could not be read."""
    cpu_features: tuple[Feature, ...] = ()
    """What it uses beyond its ABI's baseline, without asking the CPU."""

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def exports(self) -> frozenset[str]:
        return self.elf.symbols.exports if self.elf else frozenset()

    @property
    def needed(self) -> tuple[str, ...]:
        return self.elf.needed if self.elf else ()

    def at(self, label: str = "") -> Location:
        return self.file.blob.at("lib", label)


def read_libraries(app: App, strings: Collection[str] = ()) -> list[Library]:
    """One at a time, so that memory follows the largest library."""
    return [_read(file, strings) for file in track(app.native_files, "Reading libraries")]


def _read(file: NativeFile, strings: Collection[str]) -> Library:
    try:
        data = file.blob.read()
    except InputError as error:
        return Library(file, problem=unreadable(file.blob, error))
    found = frozenset(string for string in strings if string.encode("utf-8", "replace") in data)
    elf = parse_elf(data)
    features = unguarded_features(data, elf) if elf else ()
    return Library(file, elf, data[:512], found, stored_offset(file.blob), cpu_features=features)
