"""What an app's Gradle scripts say, beyond the files that they package."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Generic, TypeVar

from droidtf.app.compression import Compression
from droidtf.app.keep_rules import Shrinking
from droidtf.core.findings import Edit, Location, Unchecked
from droidtf.core.records import Record, field
from droidtf.core.releases import Version
from droidtf.io.blobs import Blob

T = TypeVar("T")


class AbiFilter(Record):
    """One name that `abiFilters`, or the `include` of ABI splits, lets through."""

    name: str
    location: Location


class OmittedLibrary(Record):
    """A library that is in the project's tree, and that a line of a script keeps out of the package."""

    abi: str
    name: str
    blob: Blob
    cause: Location
    proven: bool = True
    """False where the build may package it by another route, such as a CMake import."""
    keeping: tuple[Edit, ...] = ()
    """The edit that packages its folder again."""


class OmittedAsset(Record):
    """A file that lies among the assets, and that the app does not find under its name."""

    blob: Blob
    fate: str
    """What the build does, to follow the words `the build`."""
    advice: str


class NativeSources(Record):
    """C and C++ files, with the app's headers that they include."""

    listed: tuple[Blob, ...] = ()
    unlisted: tuple[Blob, ...] = ()
    """Those beside the script that it was not seen to name."""
    unchecked: tuple[Unchecked, ...] = ()


class Constants(Generic[T]):
    """Values that the build generates for the code, each worked out when it is first asked for."""

    def __init__(self, find: Callable[[str], T | None] = lambda _: None) -> None:
        self._find = find
        self._found: dict[str, T | None] = {}

    def __call__(self, name: str) -> T | None:
        if name not in self._found:
            self._found[name] = self._find(name)
        return self._found[name]

    def agrees_with(self, other: "Constants[T]") -> bool:
        """In all that `other` has been asked."""
        return all(self(name) == value for name, value in other._found.items())


class Build(Record, kw_only=True):
    variant: str | None = None
    module_folder: Path | None = None
    script: str | None = None
    module_package: str | None = None
    module_variants: tuple[str, ...] = ()
    module_variants_known: bool = False
    """False if a plugin or a loop that was not followed may declare more."""
    agp_version: Version | None = None
    """That of the Android Gradle Plugin."""
    demands_unique_namespaces: Location | None = None
    """The app's script, if its plugin refuses two libraries that have one namespace."""
    is_library: bool = False
    """The module builds an AAR, so the app that uses it may add and filter anything."""
    dependencies: tuple[str, ...] = ()
    """Maven coordinates, whose libraries and assets the project tree does not show."""
    jars: tuple[Blob, ...] = ()
    """The jars that the build takes from the tree, with the `classes.jar` of each local AAR."""
    dependencies_known: bool = True
    """False if the scripts add a dependency that could not be followed, which could be anything."""
    packaging_known: bool = True
    """False if the app may package other libraries of the tree than `App.native_files`."""
    feature_modules: frozenset[str] = frozenset()
    """By name. A bundle holds them; each has an APK of its own."""
    shrinking: Shrinking | None = None
    builds_native_code: bool = False
    native_scripts: str = ""
    """The text of the CMake and ndk-build scripts."""
    native_sources: Callable[[], NativeSources] = NativeSources
    generates_assets: bool = False
    """The build may add assets: by a task, or in a part of it that was not followed."""
    has_asset_tasks: bool = False
    """A task is seen that could download or make one."""
    string_resource: Constants[str] = field(default_factory=Constants)
    build_config_field: Constants[str | int] = field(default_factory=Constants)
    omitted_assets: Mapping[str, OmittedAsset] = field(default_factory=dict)
    compression: Compression | None = None
    """`None` if the scripts leave it open."""
    abi_filters: tuple[AbiFilter, ...] = ()
    """Empty if every ABI is packaged."""
    filtered_libraries: tuple[OmittedLibrary, ...] = ()
    """What `abi_filters` keeps out."""
    only_apks_are_filtered: bool = False
    """The filters are ABI splits, which a bundle ignores."""
    replaced_libraries: tuple[OmittedLibrary, ...] = ()
    """What lies in a folder that an assignment to `jniLibs.srcDirs` dropped."""
    unlisted_libraries: tuple[OmittedLibrary, ...] = ()
    """What lies in a folder such as `libs/`, which no source set names."""
