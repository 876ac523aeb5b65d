"""What expressions evaluate to, and the settings that running a script leaves behind."""

from collections import ChainMap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import TypeAlias

from droidtf.app.gradle.script.syntax import Block
from droidtf.core.findings import Location
from droidtf.core.records import Record

Names = tuple[str, ...]


class Unknown(Record):
    start: str = ""
    """How it begins, if it is a string of which that much is known."""


class Reference(Record):
    """An object of Gradle's or a plugin's, by the names that lead to it: `android.sourceSets.main`."""

    path: Names


class FileTree(Record):
    folder: Path
    includes: Names
    excludes: Names


class Closure(Record, eq=False):
    block: Block
    variables: "ChainMap[str, Value]"
    script: str


@dataclass(eq=False)
class Project:
    folder: Path
    name: str
    properties: "ChainMap[str, Value]"
    """Its own `ext`, then what it inherits."""
    parent: "Project | None" = None
    constants: "dict[Names, Value]" = field(default_factory=dict)
    """Version catalogs, by accessor."""

    @property
    def root(self) -> "Project":
        return self.parent or self


Value: TypeAlias = (
    "str | int | bool | Path | list[Value] | dict[str, Value]"
    " | Unknown | Reference | FileTree | Closure | Project | None"
)
UNKNOWN = Unknown()


class Action(Enum):
    SET = auto()
    """`x = v`, `setX(v)`, `x.set(v)`, `x.clear()`"""
    ADD = auto()
    """`x v`, `x(v)`, `x += v`, `x.add(v)`"""
    REMOVE = auto()
    OPEN = auto()
    """`x { … }`"""


class Setting(Record):
    """One thing that a script does to Gradle's objects, the same in both languages."""

    path: Names
    action: Action
    values: tuple[Value, ...]
    certain: bool
    """False under a condition that could not be decided."""
    location: Location

    @property
    def options(self) -> dict[str, Value]:
        """The named arguments."""
        return options_of(self.values)


def options_of(values: Iterable[Value]) -> dict[str, Value]:
    return next((value for value in values if isinstance(value, dict)), {})


def flatten(values: Iterable[Value]) -> Iterator[Value]:
    for value in values:
        if isinstance(value, list):
            yield from flatten(value)
        else:
            yield value


def as_text(value: Value) -> str | None:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Path):
        return value.as_posix()
    return str(value) if isinstance(value, str | int) else None


def truth(value: Value) -> bool | None:
    return None if isinstance(value, Unknown | Reference) else bool(value)
