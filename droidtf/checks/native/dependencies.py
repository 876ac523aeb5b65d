"""missing-dependency, and the other ways in which a DT_NEEDED entry fails."""

from collections.abc import Collection, Iterator

from droidtf.app.app import App
from droidtf.app.elf.library import Library
from droidtf.checks.native import platform
from droidtf.checks.native.faults import Fault
from droidtf.checks.native.installation import Folder, Installation, base_name
from droidtf.checks.native.wording import aside, dlopen_failed, not_found
from droidtf.core.findings import Severity, Subject
from droidtf.core.records import Record

_SYSTEM_FOLDERS = ("/system/", "/vendor/", "/apex/")


class _Problem(Record):
    subject: Subject | str
    message: str
    fix: str
    ceiling: Severity = Severity.ERROR
    rule: str = "missing-dependency"
    crash: str | None = None
    needs_api: int | None = None
    condition: str = ""


def check_dependencies(
    library: Library, folder: Folder, installation: Installation, explained: Collection[str]
) -> Iterator[Fault]:
    """`explained` names the libraries whose absence another rule reports."""
    desktop = [name for name in library.needed if platform.is_desktop(name) and name not in folder]
    for needed in desktop[:1] or (name for name in library.needed if name not in explained):
        problem = (
            _desktop_build(library, needed) if desktop else _problem(library, needed, folder, installation)
        )
        if problem:
            yield Fault(
                rule=problem.rule,
                severity=installation.severity(library, folder).at_most(problem.ceiling),
                subject=problem.subject,
                abi=folder.abi.name,
                message=problem.message,
                crash=problem.crash or not_found(needed, library.name),
                fix=problem.fix,
                locations=(library.at(f"needs {needed}"),),
                needs_api=problem.needs_api,
                condition=problem.condition,
            )


def _problem(library: Library, needed: str, folder: Folder, installation: Installation) -> _Problem | None:
    name = base_name(needed)
    if name != needed and not needed.startswith(_SYSTEM_FOLDERS):
        return _build_path(library, needed, folder, installation)
    if name in folder:
        return _not_yet_installed(library, folder.libraries[name])
    public = platform.public_libraries().get(name)
    if public and not (platform.is_exempt(name) and installation.from_target(24) is Severity.WARNING):
        return _Problem(
            Subject(library.name, name),
            f"`{library.name}` needs `{name}`, which Android has from API {public.api}",
            f"Raise minSdk to {public.api}, or open {name} with dlopen where it exists.",
            needs_api=public.api,
        )
    if platform.is_vendor(name) or name in installation.app.manifest.native_libraries:
        return None
    if _other_engine(name, folder) and library not in folder.required:
        return None
    if name in folder.by_soname:
        return _other_file_name(library, name, folder.by_soname[name])
    if platform.is_private(name) or name != needed:
        return _private(library, name, installation)
    if library.elf and library.elf.is_program and not installation.is_loaded(library, folder):
        return _absent_for_program(library, name)
    return _absent(library, name, folder, installation)


def _desktop_build(library: Library, needed: str) -> _Problem:
    return _Problem(
        library.name,
        f"`{library.name}` is built for desktop Linux: it needs `{needed}`, which Android does not have",
        f"Package a build of {library.name} made with the Android NDK. Adding {needed} will not help.",
    )


def _build_path(library: Library, needed: str, folder: Folder, installation: Installation) -> _Problem:
    name = base_name(needed)
    # For 32-bit code in an app that targets less than 23, the linker still strips the folder.
    is_forgiven = folder.abi.bits == 32 and (name in folder or not installation.app.is_whole)
    return _Problem(
        Subject(library.name, name),
        f"`{library.name}` asks for `{name}` by a path on the build machine, `{needed}`",
        f"Give {name} a SONAME (-Wl,-soname,{name}) and link {library.name} again. "
        "In CMake, set IMPORTED_NO_SONAME on a prebuilt library that has none.",
        ceiling=installation.from_target(23) if is_forgiven else Severity.ERROR,
        condition=installation.from_api(23),
    )


def _not_yet_installed(library: Library, dependency: Library) -> _Problem | None:
    module = dependency.file.on_demand_module
    if module in (None, library.file.on_demand_module):
        return None
    return _Problem(
        dependency.name,
        f"`{library.name}` needs `{dependency.name}`, which comes only with the on-demand module `{module}`",
        f"Move {dependency.name} to the base module, or install `{module}` before loading {library.name}.",
        ceiling=Severity.WARNING,
    )


def _other_file_name(library: Library, name: str, dependency: Library) -> _Problem:
    return _Problem(
        name,
        f"`{library.name}` needs `{name}`, which is packaged under another name, `{dependency.name}`",
        f"Load {dependency.name} first, or make its SONAME its file name and link {library.name} again.",
        ceiling=Severity.WARNING,
    )


def _private(library: Library, name: str, installation: Installation) -> _Problem:
    app = installation.app
    gate = installation.from_target(24) if platform.is_exempt(name) else Severity.ERROR
    refused = "from targetSdk 24" if platform.is_exempt(name) else "to apps"
    return _Problem(
        Subject(library.name, "private"),
        f"`{library.name}` needs `{name}`, a private part of Android that is closed {refused}",
        f"Link {library.name} to the NDK's libraries only, or package your own build of {name}.",
        ceiling=gate if app.is_whole and not app.manifest.is_system else Severity.WARNING,
        rule="linker-rejects",
        crash=dlopen_failed(
            f'library "{name}" needed or dlopened by "{library.name}" is not accessible for the namespace'
        ),
        condition=installation.from_api(24),
    )


def _other_engine(name: str, folder: Folder) -> str | None:
    return min((other for other in platform.alternatives_to(name) if other in folder), default=None)


def _who_may_supply(name: str, folder: Folder, app: App) -> str | None:
    if any(asset.rpartition("/")[2] == name for asset in app.assets):
        return "the app may first load the copy among its assets"
    if engine := _other_engine(name, folder):
        return f"the app may use only {engine}"
    if not app.is_whole:
        return "another dependency may supply it"
    return "the device's own image may have it" if app.manifest.is_system else None


def _absent_for_program(program: Library, name: str) -> _Problem:
    return _Problem(
        program.name,
        f"the program `{program.name}` needs `{name}`, which is neither packaged nor part of Android",
        "If the app unpacks what the program needs and sets LD_LIBRARY_PATH, ignore this finding.",
        ceiling=Severity.WARNING,
        crash=f'CANNOT LINK EXECUTABLE "{program.name}": library "{name}" not found',
    )


def _absent(library: Library, name: str, folder: Folder, installation: Installation) -> _Problem:
    doubt = _who_may_supply(name, folder, installation.app)
    if name == "libc++_shared.so":
        fix = "Build with -DANDROID_STL=c++_shared, or copy the NDK's libc++_shared.so into jniLibs."
    elif platform.is_ndk_runtime(name):
        fix = f"Package {name} from the NDK that built {library.name}, or link that runtime statically."
    else:
        fix = f"Package {name} beside {library.name}."
    message = f"`{library.name}` needs `{name}`, which is neither packaged nor part of Android{aside(doubt)}"
    return _Problem(name, message, fix, ceiling=Severity.WARNING if doubt else Severity.ERROR)
