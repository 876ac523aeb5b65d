"""Runs every check of an installation, folder by folder and library by library."""

from collections.abc import Iterable, Iterator

from droidtf.app.abis import ABIS
from droidtf.app.elf.library import Library
from droidtf.checks.native import platform
from droidtf.checks.native.cpu import check_compiler_flags, check_instructions
from droidtf.checks.native.dependencies import check_dependencies
from droidtf.checks.native.faults import Fault, merge_faults
from droidtf.checks.native.gaps import Gaps, check_abis
from droidtf.checks.native.headers import linker_rejects
from droidtf.checks.native.identity import not_elf, wrong_architecture
from droidtf.checks.native.installation import Folder, Installation, is_for_dsp
from droidtf.checks.native.packing import check_packing, check_resource_tables, check_segments
from droidtf.checks.native.placement import check_placement
from droidtf.checks.native.symbols import Linker
from droidtf.checks.native.target_sdk import check_target_sdk
from droidtf.checks.native.vendor import check_vendor_libraries
from droidtf.core.findings import Result, Unchecked
from droidtf.core.records import Record

# No current tool builds for less, so an unknown minSdk matters only above this.
_OLDEST_IN_USE = 21


class Verdict(Record):
    results: list[Result]
    faults: list[Fault]
    """Those that a device which the app admits would meet."""
    gaps: Gaps
    oldest_api: int | None
    """The API level from which the required libraries load, if they need any."""


def judge(installation: Installation) -> Verdict:
    gaps = Gaps(installation)
    found: list[Fault | Result] = [*gaps.faults()]
    of_loaded: list[Fault | Result] = []
    for folder in installation.live:
        explained = {*gaps.lacking[folder], *installation.misplaced_from(folder)}
        found += check_packing(installation, folder)
        for library in folder:
            own = list(_check_library(library, folder, installation, explained))
            found += own
            of_loaded += own if installation.is_loaded(library, folder) else ()
    faults = [fault for fault in found if isinstance(fault, Fault) and fault.applies(installation.min_sdk)]
    limiting = _limiting(fault for fault in of_loaded if isinstance(fault, Fault))
    results = [
        *check_placement(installation),
        *merge_faults(faults, installation),
        *check_abis(installation),
        *check_resource_tables(installation),
        *check_target_sdk(installation),
        *check_compiler_flags(installation.app),
        *(result for result in found if not isinstance(result, Fault)),
        *(library.problem for library in installation.libraries if library.problem),
        *_unknown_min_sdk(limiting, installation),
    ]
    return Verdict(results, faults, gaps, limiting.needs_api if limiting else None)


def _check_library(
    library: Library, folder: Folder, installation: Installation, explained: set[str]
) -> Iterator[Fault | Result]:
    """Stops where the linker would, so that one cause gives one finding."""
    elf = library.elf
    if library.problem or is_for_dsp(library):
        return
    if elf is None:
        yield not_elf(library, folder, installation)
    elif fault := wrong_architecture(library, elf, folder, installation):
        yield fault
    elif elf.damage:
        yield from linker_rejects(library, elf, folder, installation)
    elif elf.is_obscured:
        reason = "its dynamic table could not be followed; a packer may have changed it"
        yield Unchecked("unchecked-symbol", library.name, reason, (library.at(),))
        yield from check_segments(library, elf, folder, installation)
    elif any(platform.is_desktop(name) and name not in folder for name in elf.needed):
        yield from check_dependencies(library, folder, installation, explained)
    else:
        yield from _without_implied(
            [
                *Linker(library, elf, folder, installation).check(),
                *check_dependencies(library, folder, installation, explained),
                *linker_rejects(library, elf, folder, installation),
            ]
        )
        yield from check_segments(library, elf, folder, installation)
        yield from check_vendor_libraries(library, folder, installation)
        yield from check_instructions(library, folder, installation)


def _without_implied(found: Iterable[Fault | Unchecked]) -> Iterator[Fault | Unchecked]:
    """A library built for a newer API level has that level's format too, which is no second cause."""
    built_for = 0
    for each in found:
        if not isinstance(each, Fault) or not each.needs_api:
            yield each
        elif each.rule != "linker-rejects" or each.needs_api > built_for:
            built_for = max(built_for, each.needs_api)
            yield each


def _limiting(faults: Iterable[Fault]) -> Fault | None:
    """The fault that asks for the newest API level."""
    binding = (fault for fault in faults if (fault.needs_api or 0) > ABIS[fault.abi].first_api)
    return max(binding, key=lambda fault: fault.needs_api or 0, default=None)


def _unknown_min_sdk(limiting: Fault | None, installation: Installation) -> Iterator[Unchecked]:
    if installation.min_sdk is None and limiting and (limiting.needs_api or 0) > _OLDEST_IN_USE:
        reason = (
            f"the libraries need API {limiting.needs_api}, and the app's minSdk is not known; give --min-sdk"
        )
        yield Unchecked("unchecked-min-sdk", "minSdk", reason, limiting.locations)
