"""Which native libraries of the tree a variant packages, and why the others are left out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from droidtf.app.abis import ABIS
from droidtf.app.app import NativeFile
from droidtf.app.build import AbiFilter, OmittedLibrary
from droidtf.app.edits.build_script import add_library_folder
from droidtf.app.globs import glob_matches
from droidtf.app.gradle import tasks
from droidtf.app.gradle.module import Module
from droidtf.app.gradle.script.configuration import Collection
from droidtf.app.gradle.script.values import Setting
from droidtf.app.gradle.source_sets import Part
from droidtf.app.gradle.tree import files_below
from droidtf.app.packages.layout import is_library_name
from droidtf.app.unreadable import Tolerant
from droidtf.core.findings import Edit, Location
from droidtf.core.records import Record, replace
from droidtf.core.remembering import remembered
from droidtf.io.walk import why_unreadable

_FILTERS = "abiFilters|abiFilter"
_PACKAGING = "android.packaging|packagingOptions"
# Where people put libraries, expecting the build to find them.
_USUAL_FOLDERS = ("libs", "jniLibs", "src/main/libs", "src/main/lib", "src/jniLibs")


class Libraries(Record):
    packaged: tuple[NativeFile, ...]
    filters: tuple[AbiFilter, ...]
    are_splits: bool
    filtered: tuple[OmittedLibrary, ...]
    replaced: tuple[OmittedLibrary, ...]
    unlisted: tuple[OmittedLibrary, ...]
    doubts: tuple[Location, ...]
    has_unknown_folders: bool
    """A jniLibs folder is set in a way that was not understood."""


def read_libraries(parts: Sequence[Part], from_archives: Sequence[NativeFile], reader: Tolerant) -> Libraries:
    """A module's excludes sift its own folders, and the app's everything. The first file of a path wins."""
    abis, sieves = _AbiFilters(parts[0]), [_Excludes(part) for part in parts]
    found: dict[tuple[str, str], NativeFile] = {}
    own = (
        file
        for part, sieve in zip(parts, sieves, strict=True)
        for folder in part.folders("jniLibs")
        for file in _libraries_in(folder, reader)
        if not sieve.drops(file.folder, file.name)
    )
    for file in (*own, *from_archives):
        if not sieves[0].drops(file.folder, file.name):
            found.setdefault((file.folder, file.name), file)
    filtered = [file for file in found.values() if abis.filters_out(file.folder)]
    certain = not parts[0].variant.guessed
    doubts = [*abis.doubts, *(doubt for sieve in sieves for doubt in sieve.doubts)]
    doubts += [doubt for part in parts for doubt in _folder_doubts(part)]

    def otherwise_kept(
        find: Callable[[Part, Tolerant], Iterator[OmittedLibrary]],
    ) -> tuple[OmittedLibrary, ...]:
        return tuple(
            lost
            for part, sieve in zip(parts, sieves, strict=True)
            for lost in find(part, reader)
            if not abis.filters_out(lost.abi)
            and not any(each.drops(lost.abi, lost.name) for each in (sieve, sieves[0]))
        )

    return Libraries(
        packaged=tuple(file for file in found.values() if not abis.filters_out(file.folder)),
        filters=abis.filters,
        are_splits=abis.are_splits,
        filtered=tuple(_omitted(file, abis.filters[0].location, proven=certain) for file in filtered),
        replaced=otherwise_kept(_replaced),
        unlisted=otherwise_kept(_unlisted),
        doubts=tuple(doubts),
        has_unknown_folders=any(part.doubts("jniLibs") for part in parts),
    )


class _Excludes:
    def __init__(self, part: Part) -> None:
        self._configuration = part.configuration
        self.doubts: list[Location] = []
        self._excluded = self._patterns("exclude|excludes")
        self._picked = self._patterns("pickFirst|pickFirsts")

    def drops(self, folder: str, name: str) -> bool:
        path = f"/lib/{folder}/{name}"
        excluded, picked = (
            any(glob_matches(p, path) for p in kind) for kind in (self._excluded, self._picked)
        )
        return excluded and not picked

    def _patterns(self, names: str) -> list[str]:
        collections = [
            self._configuration.collection(f"{_PACKAGING}{part}.{names}") for part in ("", ".jniLibs")
        ]
        self.doubts += [_at(doubt, "packaging") for collection in collections for doubt in collection.doubts]
        texts = (text for collection in collections for text in collection.texts)
        return [text if text.startswith(("/", "*")) else f"/{text}" for text in texts]


class _AbiFilters:
    def __init__(self, part: Part) -> None:
        self._configuration = part.configuration
        self.doubts: list[Location] = []
        filters = self._abi_filters(part)
        self.filters = filters or self._abi_splits()
        self.are_splits = self.filters != filters

    def filters_out(self, folder: str) -> bool:
        return folder in ABIS and bool(self.filters) and all(kept.name != folder for kept in self.filters)

    def _abi_filters(self, part: Part) -> tuple[AbiFilter, ...]:
        """A variant's filters are the union of those of its blocks."""
        collections = [self._configuration.collection(p) for p in part.variant.patterns(f"ndk.{_FILTERS}")]
        understood = (
            f"android.defaultConfig.ndk.{_FILTERS}",
            f"android.buildTypes|productFlavors.*.ndk.{_FILTERS}",
        )
        strays = self._configuration.strays(_FILTERS, *understood)
        # CMake's and ndk-build's own filters limit what is compiled, not what is packaged.
        self._doubt([stray for stray in strays if not {"cmake", "ndkBuild"} & set(stray.path)], "abiFilters")
        return self._as_filters(collections, "abiFilters")

    def _abi_splits(self) -> tuple[AbiFilter, ...]:
        block = "android.splits.abi"
        enabled = self._configuration.scalar(f"{block}.enable|isEnable")
        if not enabled or self._configuration.scalar(f"{block}.universalApk|isUniversalApk") is True:
            return ()
        if enabled is not True or self._configuration.find(f"{block}.exclude"):
            self._doubt(self._configuration.changes(f"{block}.enable|isEnable"), "the ABI splits")
            return ()
        resets = self._configuration.find(f"{block}.reset")
        return self._as_filters(
            [self._configuration.collection(f"{block}.include")] if resets else [], "splits"
        )

    def _as_filters(self, collections: list[Collection], what: str) -> tuple[AbiFilter, ...]:
        doubts = [doubt for collection in collections for doubt in collection.doubts]
        self._doubt(doubts, what)
        items = [] if doubts else [item for collection in collections for item in collection.items]
        return tuple(AbiFilter(item.text, _at(item.setting, what)) for item in items if item.setting)

    def _doubt(self, settings: list[Setting], what: str) -> None:
        self.doubts += [_at(setting, what) for setting in settings]


def _at(setting: Setting, label: str) -> Location:
    return replace(setting.location, label=label)


def _folder_doubts(part: Part) -> list[Location]:
    stated = [_at(setting, "the jniLibs folders") for setting in part.doubts("jniLibs")]
    return stated + [
        _at(setting, "a task that handles libraries") for setting in tasks.library_tasks(part.module)[:1]
    ]


def _libraries_in(root: Path, reader: Tolerant) -> Iterator[NativeFile]:
    files = files_below(root, reader)
    for path, blob in files.items():
        folder, _, name = path.rpartition("/")
        # The build ignores `libx.so.1`, which matters only if it has no `libx.so` beside it.
        is_spare = not name.endswith(".so") and f"{path.rpartition('.so')[0]}.so" in files
        if is_library_name(name) and not is_spare:
            yield NativeFile(folder, name, blob)


def _omitted(file: NativeFile, cause: Location, *, proven: bool) -> OmittedLibrary:
    return OmittedLibrary(file.folder, file.name, file.blob, cause, proven)


def _replaced(part: Part, reader: Tolerant) -> Iterator[OmittedLibrary]:
    for folder, setting in part.dropped_folders("jniLibs"):
        if files := [file for file in _libraries_in(folder, reader) if file.folder in ABIS]:
            imported = folder.name in tasks.native_scripts_text(part.module, reader)
            cause = _at(setting, "replaces the jniLibs folders")
            keeping = _keeping(part, folder, setting)
            yield from (
                replace(_omitted(file, cause, proven=not imported), keeping=keeping) for file in files
            )


def _keeping(part: Part, folder: Path, assignment: Setting) -> tuple[Edit, ...]:
    if not folder.is_relative_to(part.module.folder):
        return ()
    name, source_set = folder.relative_to(part.module.folder).as_posix(), assignment.path[2]
    return add_library_folder(part.module.location.path, source_set, name, assignment.location)


@remembered
def _usual_folders(module: Module) -> list[Path]:
    """Those at whose place something stands."""
    return [folder for name in _USUAL_FOLDERS if why_unreadable(folder := module.folder / name)]


def _unlisted(part: Part, reader: Tolerant) -> Iterator[OmittedLibrary]:
    listed = [*part.folders("jniLibs"), *(folder for folder, _ in part.dropped_folders("jniLibs"))]
    for folder in _usual_folders(part.module):
        files = (
            []
            if folder in listed
            else [file for file in _libraries_in(folder, reader) if file.folder in ABIS]
        )
        if files and folder.name not in tasks.native_scripts_text(part.module, reader):
            yield from (_omitted(file, part.module.location, proven=False) for file in files)
