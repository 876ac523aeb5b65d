"""Every runtime and model format, from the descriptors in `droidtf/runtimes/`. No other code imports those.

A runtime's Python parts are modules in its folder. Each is optional, and is loaded on first use.
"""

import importlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Literal, TypeVar

from droidtf.core import catalog
from droidtf.core.records import Record, field

_FOLDER = Path(__file__).parent.parent / "runtimes"


class Part:
    """What one layer asks of a runtime. The base class answers for a runtime that has no such part."""

    module: ClassVar[str]
    """The module in the runtime's folder, whose `PART` is an instance of a subclass."""


PartT = TypeVar("PartT", bound=Part)


class Artifact(Record, kw_only=True):
    """A Maven artifact that holds the runtime, by the name that `--runtime` takes."""

    library: str | None = None
    """The native library that shows it in a package."""
    version_pattern: str | None = None
    """Finds the version among that library's bytes."""
    version_within: int | None = None
    """How many of the first bytes to search, if not all."""
    marker: str | None = None
    """A file in the package's root that shows it."""
    provider: str | None = None
    """What chooses its version on each device, if the build does not."""
    is_addon: bool = False
    """It goes beside another artifact, and does not stand in for one."""


class Desktop(Record, kw_only=True):
    """The desktop build in which `--run` replays a model."""

    label: str
    extra: str
    package: str


class UnreadFormat(Record):
    """A format that droidtf recognises, but does not read."""

    kind: str
    advice: str
    file_name: str = "(?!)"
    """A pattern for the end of the file's name."""
    head: str = "(?!)"
    """A pattern for its first bytes."""
    member: str = "(?!)"
    """For a zip archive, a pattern for the end of one entry's name."""

    def is_name(self, file: str) -> bool:
        return re.search(rf"(?i)({self.file_name})\Z", file) is not None

    def __str__(self) -> str:
        return f"{self.kind}, which droidtf does not read; {self.advice}"


class KeepRule(Record, eq=False, kw_only=True):
    """A rule that R8 needs for the runtime, and that its artifacts do not bring."""

    rule: str
    dependencies: Sequence[str]
    """Patterns for the GROUP:NAME of the artifacts that need it."""
    subject: str
    covers: str
    """In words."""
    example: str
    """A class that it keeps. Any rule of the app's that keeps this one will do."""
    extends: Sequence[str] = ()
    only_fields: bool = False
    crash: str


class Companion(Record, kw_only=True):
    """An artifact that another one needs, and does not depend on."""

    artifact: str
    of: str
    since: str
    package: str
    """An app that uses a class in this package needs it."""
    example: str
    """One of its classes."""
    also_in: Sequence[str] = ()


class Runtime(Record, eq=False, kw_only=True, dict=True):
    """One `runtime.toml`. Its name is that of its folder."""

    name: str
    label: str
    rank: int = 100
    """Its place in lists."""
    builds_on: Sequence[str] = ()
    """The runtimes whose folders this one may import."""
    part_of: str | None = None
    """The runtime whose signs it shares, being one of that runtime's APIs."""
    oracle: str = ""
    """The real build that its rules were tested against. Without one, what a task demands is not proven."""
    listed_calls: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """By platform and class, the methods that run a model in a way that is not followed."""
    own_assets: Sequence[str] = ()
    """Shell-style patterns for the models that its libraries bring, which are not the app's."""
    loads: Sequence[str] = ()
    """Formats, which other runtimes may define."""
    keywords: Sequence[str] = ()
    """A build script that holds one of these may change which release is packaged."""
    library_prefix: str | None = None
    """How the libraries in its Maven artifacts are named."""
    signs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Shell-style patterns for what shows that an app uses it: `dependencies` as GROUP:NAME, native
    `libraries`, Flutter and React Native `plugins`, and the lower-case words of a native build's script,
    `links`. `packages` are plain beginnings of class names."""
    crashes: Mapping[str, str] = field(default_factory=dict)
    """What it prints for a model that is `unreadable`, or `missing`. `{name}` is the file. A plugin
    also has `refused`, for a model that its runtime turns down with a `{reason}`."""
    plugin: Mapping[str, Any] = field(default_factory=dict)
    """For a Flutter or React Native plugin: the Maven artifact that it `brings` from each version on, the
    `newest` version that was read, the `asset_prefix` that older ones add to a name, and by rule the `fixes`
    that take the place of a Gradle or Java line."""
    artifacts: Mapping[str, Artifact] = field(default_factory=dict)
    desktop: Desktop | None = None
    formats: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The formats whose readers are in its folder, each with the fields of `Format`."""
    unread_formats: Sequence[UnreadFormat] = ()
    keep_rules: Sequence[KeepRule] = ()
    companions: Sequence[Companion] = ()

    @property
    def folder(self) -> Path:
        return _FOLDER / self.name

    def has(self, module: str) -> bool:
        return module in self._modules

    @property
    def follows_calls(self) -> bool:
        """Whether it has a `calls_PLATFORM` module for any platform."""
        return any(module.startswith("calls_") for module in self._modules)

    def module(self, name: str) -> ModuleType:
        return importlib.import_module(f"droidtf.runtimes.{self.name}.{name}")

    def part(self, kind: type[PartT]) -> PartT:
        part: PartT = self.module(kind.module).PART if self.has(kind.module) else kind()
        return part

    def table(self, file: str) -> Mapping[str, Any]:
        return catalog.table(self.folder / file)

    @cached_property
    def _modules(self) -> set[str]:
        return {entry.name.removesuffix(".py") for entry in self.folder.iterdir()}

    def __str__(self) -> str:
        return self.label


class Format(Record, eq=False, kw_only=True, dict=True):
    name: str
    label: str
    home: Runtime
    """The runtime whose folder reads, checks and replays it."""
    reader: str = "reader"
    """The module with `read(blob, name)`, and with `recognises(blob)` unless `opens_with` is proof."""
    opens_with: str = ""
    """A pattern that its first bytes fit. Its reader is not loaded for other files."""
    sureness: int
    """How little else its first bytes could be. The surest format is tried first."""
    suffixes: Sequence[str] = ()
    """Those that nothing but such a model has."""
    shared_suffixes: Sequence[str] = ()
    tensors_by: Literal["name", "position", "either", "signature"] = "either"
    """How people tell its tensors apart."""
    is_repairable: bool = False
    """By `graph-fix`."""
    assumed_dtype: str | None = None
    """What an app reads from an output whose dtype the file does not store."""
    untyped: str | None = None
    """Completes "TENSOR …" for one with no dtype, where running the model would not show one."""
    no_release: str = "none of the releases that droidtf knows loads it"
    """What `inspect` says in place of the oldest release."""
    conversion: str | None = None
    """How to make of it what its own runtime loads."""

    @cached_property
    def loaders(self) -> list[Runtime]:
        return [runtime for runtime in runtimes().values() if self.name in runtime.loads]

    @property
    def runtime(self) -> Runtime | None:
        """Its own runtime, if that loads it on Android."""
        return self.home if self.home in self.loaders else None

    def may_open_with(self, head: bytes) -> bool:
        return re.match(self.opens_with.encode(), head, re.DOTALL) is not None

    def __str__(self) -> str:
        return self.name


@cache
def runtimes() -> Mapping[str, Runtime]:
    found = map(_read_descriptor, _FOLDER.glob("*/runtime.toml"))
    return {runtime.name: runtime for runtime in sorted(found, key=lambda each: (each.rank, each.name))}


@cache
def formats() -> Mapping[str, Format]:
    return {
        name: Format(name=name, home=runtime, **fields)
        for runtime in runtimes().values()
        for name, fields in runtime.formats.items()
    }


@cache
def artifacts() -> Mapping[str, Runtime]:
    return {name: runtime for runtime in runtimes().values() for name in runtime.artifacts}


def format_labels() -> str:
    return _choice([kind.label for kind in formats().values()])


def extra_names() -> str:
    return _choice([runtime.desktop.extra for runtime in runtimes().values() if runtime.desktop])


def is_named_as_model(file: str) -> bool:
    read = tuple(s for kind in formats().values() for s in (*kind.suffixes, *kind.shared_suffixes))
    unread = (kind for runtime in runtimes().values() for kind in runtime.unread_formats)
    return file.lower().endswith(read) or any(kind.is_name(file) for kind in unread)


def _choice(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"


def modules_named(name: str) -> list[ModuleType]:
    """That part of every runtime that has it."""
    return [runtime.module(name) for runtime in runtimes().values() if runtime.has(name)]


def _read_descriptor(file: Path) -> Runtime:
    fields = tomllib.loads(file.read_text(encoding="utf-8"))
    return Runtime(
        name=file.parent.name,
        artifacts={name: Artifact(**each) for name, each in fields.pop("artifacts", {}).items()},
        desktop=Desktop(**fields.pop("desktop")) if "desktop" in fields else None,
        unread_formats=[UnreadFormat(**each) for each in fields.pop("unread_formats", ())],
        keep_rules=[KeepRule(**each) for each in fields.pop("keep_rules", ())],
        companions=[Companion(**each) for each in fields.pop("companions", ())],
        **fields,
    )
