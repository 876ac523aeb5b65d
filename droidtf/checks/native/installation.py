"""An app's libraries as the installer lays them out: the folders, and which device takes which."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property

from droidtf.app.abis import ABIS, Abi
from droidtf.app.app import App, Kind
from droidtf.app.elf.library import Library
from droidtf.checks.native import platform
from droidtf.checks.native.devices import DEVICES, Device
from droidtf.checks.native.wording import series
from droidtf.core.findings import Severity
from droidtf.core.records import Record

_EM_HEXAGON = 164
_ANY_NAME_API = 36


def is_loadable_name(name: str) -> bool:
    return re.fullmatch(r"lib[A-Za-z0-9+,\-.=_]+\.so", name) is not None


class Folder:
    """The libraries of one ABI. A process sees no others."""

    def __init__(self, abi: Abi, libraries: Iterable[Library]) -> None:
        self.abi = abi
        self.libraries: dict[str, Library] = {}
        for library in libraries:
            self.libraries.setdefault(library.name, library)
        self._closures: dict[Library, Collection[Library]] = {}

    def __iter__(self) -> Iterator[Library]:
        return iter(self.libraries.values())

    def __contains__(self, name: str) -> bool:
        return name in self.libraries

    @cached_property
    def by_soname(self) -> dict[str, Library]:
        return {library.elf.soname: library for library in self if library.elf and library.elf.soname}

    def find(self, needed: str) -> Library | None:
        """The library that a DT_NEEDED entry means, even if the linker would not find it by that name."""
        return self.libraries.get(base_name(needed)) or self.by_soname.get(needed)

    def closure(self, library: Library) -> Collection[Library]:
        """`library` and all that it needs here, breadth first."""
        if library not in self._closures:
            found, queue = {library: None}, [library]
            for member in queue:
                new = [each for name in member.needed if (each := self.find(name)) and each not in found]
                found |= dict.fromkeys(new)
                queue += new
            self._closures[library] = found
        return self._closures[library]

    @cached_property
    def loaders(self) -> dict[Library, list[Library]]:
        """For each library, those whose loading brings it in, itself included."""
        loaders: dict[Library, list[Library]] = {library: [] for library in self}
        for root in self:
            for member in self.closure(root):
                loaders[member].append(root)
        return loaders

    @cached_property
    def global_group(self) -> list[Library]:
        """What lends its symbols to all the others. A packaged program does so to whatever it opens."""
        return [each for each in self if each.elf and (each.elf.is_global or each.elf.is_program)]

    def needing(self, name: str) -> list[Library]:
        return self._dependents.get(name, [])

    @cached_property
    def _dependents(self) -> dict[str, list[Library]]:
        dependents: dict[str, list[Library]] = {}
        for library in self:
            for name in library.needed:
                dependents.setdefault(name, []).append(library)
        return dependents

    @cached_property
    def required(self) -> set[Library]:
        """A packaged library is presumed to be loaded, unless it is known to be optional."""
        roots = (library for library in self if not platform.why_optional(library.name) and is_code(library))
        return {member for root in roots for member in self.closure(root)}


def base_name(needed: str) -> str:
    return re.split(r"[/\\]", needed)[-1]


def is_code(library: Library) -> bool:
    """Whether it is a shared library, rather than data or a program under a library's name."""
    return library.elf is not None and not library.elf.is_program and not is_for_dsp(library)


def has_jni(library: Library) -> bool:
    return any(name == "JNI_OnLoad" or name.startswith("Java_") for name in library.exports)


def is_for_dsp(library: Library) -> bool:
    """Qualcomm's SDKs put Hexagon code among the libraries, for the DSP to load."""
    return library.elf is not None and library.elf.header.machine == _EM_HEXAGON


class Installation(Record, dict=True):
    app: App
    libraries: Sequence[Library]
    min_sdk: int | None
    target_sdk: int | None
    loaded: Collection[str] = ()
    """The file names that the app's code is known to load."""
    is_loaded_by_abi: Callable[[str], bool] = lambda _: False
    """Whether the code loads the library of this name only after a test of the ABI."""

    @cached_property
    def folders(self) -> dict[str, Folder]:
        placed = [library for library in self.libraries if self.is_installed(library)]
        members = {name: [library for library in placed if library.file.folder == name] for name in ABIS}
        return {name: Folder(ABIS[name], libraries) for name, libraries in members.items() if libraries}

    @cached_property
    def choices(self) -> dict[Device, str | None]:
        only_32_bit = bool(self.app.bitcode_files)
        return {device: device.choose(self.folders, only_32_bit=only_32_bit) for device in DEVICES}

    @cached_property
    def live(self) -> list[Folder]:
        """The folders that some device picks."""
        return [folder for name, folder in self.folders.items() if name in self.choices.values()]

    @cached_property
    def misplaced(self) -> list[Library]:
        return [library for library in self.libraries if not self.is_installed(library)]

    def misplaced_from(self, folder: Folder) -> set[str]:
        """The names that `folder` lacks only because its copy lies in the wrong place."""
        machine = folder.abi.machine
        return {each.name for each in self.misplaced if not each.elf or each.elf.header.machine == machine}

    def is_installed(self, library: Library) -> bool:
        return library.file.folder in ABIS and (is_loadable_name(library.name) or self._keeps(library.name))

    def _keeps(self, odd_name: str) -> bool:
        """Whether a name that is not `lib*.so` still reaches the device."""
        if self.app.kind is Kind.APK:
            manifest = self.app.manifest
            stays_in_apk = manifest.extract_native_libs is not True
            return manifest.debuggable or stays_in_apk or (self.min_sdk or 0) >= _ANY_NAME_API
        # The build packages any `*.so`, and may leave it in the APK.
        return odd_name.endswith(".so")

    def is_loaded(self, library: Library, folder: Folder) -> bool:
        """Whether the app is presumed, or seen, to load it."""
        if library in folder.required:
            return True
        return not platform.why_optional(library.name) and (library.name in self.loaded or has_jni(library))

    def severity(self, library: Library, folder: Folder) -> Severity:
        """The most that a fault in `library` can be."""
        return self.ceiling if self.is_loaded(library, folder) else Severity.WARNING

    @property
    def ceiling(self) -> Severity:
        """A project's scripts may leave open what is packaged. A built package never does."""
        build = self.app.unbuilt
        return Severity.WARNING if build and not build.packaging_known else Severity.ERROR

    def from_target(self, level: int) -> Severity:
        """The severity of what fails once the app targets `level`. No app targets less than its minSdk."""
        return Severity.ERROR if max(self.target_sdk or 0, self.min_sdk or 0) >= level else Severity.WARNING

    def from_api(self, level: int) -> str:
        """In words, the devices of `level` and later. Empty if the app admits no others."""
        return f"from API {level}" if level > (self.min_sdk or 0) else ""

    def devices_on(self, abis: Collection[str]) -> str:
        """In words, the devices that pick one of `abis`."""
        devices = [device for device, abi in self.choices.items() if abi in abis]
        if all(abi in abis for abi in self.choices.values() if abi):
            return "all devices"
        names = [device.name for device in devices]
        return series(device.name for device in devices if device.kind_of not in names)
