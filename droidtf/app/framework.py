"""What a cross-platform framework adds to an Android app, or builds in the place of one."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import ClassVar, NamedTuple

from droidtf.core.findings import Edit, Location, Unchecked
from droidtf.core.plugins import Plugin
from droidtf.core.registry import Format
from droidtf.io.blobs import Blob

SCRIPT_SUFFIXES = (".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs")


class Absence(NamedTuple):
    """Why a file that the code names is not packaged, in the terms of the framework's own files."""

    name: str
    """As the framework's code spells it."""
    cause: str
    remedy: str
    location: Location
    doubt: str | None = None
    """Why it may be packaged after all."""
    edits: tuple[Edit, ...] = ()
    doubt_outlasts_build: bool = False
    """Even a whole package that lacks it proves nothing."""
    is_fetched: bool = False
    """A script of the project names it, and so may download it before the build."""


class FrameworkProject(ABC):
    platform: ClassVar[str]
    """Where its code runs, as in the name of a runtime's `calls_PLATFORM`."""

    folder: Path
    is_app: bool
    """False for a package that only other projects run."""
    assets: Mapping[str, Blob]
    """By the name that `AssetManager.open` takes."""
    raw_resources: Mapping[str, Blob] = MappingProxyType({})
    sources: Mapping[str, Blob]
    """By the name under which its language imports each."""
    imports: Mapping[tuple[str, str], str] = MappingProxyType({})
    """Where the build resolves imports: the source or raw resource that each source's specifier names."""
    unreached: Collection[str] = ()
    """The sources to which no import was seen to lead."""
    plugins: Sequence[Plugin]
    """Every package that it depends on."""
    plugin_artifacts: Mapping[str, Location] = MappingProxyType({})
    """The GROUP:NAME of what the installed plugins depend on, where droidtf has no descriptor for them."""
    expected_formats: Mapping[Format, Location] = MappingProxyType({})
    """The kinds of model that its build is set up to package."""
    local_packages: Sequence[Path]
    """The folders of those in its own tree, whose assets and sources are among its own."""
    plugin_copies: Sequence[Path] = ()
    """The folders of its own copies of plugins that droidtf knows. They are no projects to check."""
    unchecked: Sequence[Unchecked]

    @property
    def coordinates(self) -> list[str]:
        """The runtimes that its plugins add to the Android build."""
        return [coordinate for plugin in self.plugins for coordinate in plugin.coordinates]

    @abstractmethod
    def absence(self, asset: str) -> Absence | None:
        """For a name that is not among the assets. `None` if that is not the framework's to package."""
