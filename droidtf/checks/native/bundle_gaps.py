"""abi-gap in the folders that ABI splits keep out of a project's APKs, and not out of its bundle."""

from collections.abc import Iterator

from droidtf.app.app import NativeFile
from droidtf.app.elf.library import read_libraries
from droidtf.checks.native.faults import Fault, merge_faults
from droidtf.checks.native.gaps import Gaps
from droidtf.checks.native.installation import Installation
from droidtf.core.findings import Doubt, Finding, Severity
from droidtf.core.records import replace


def check_bundle_gaps(apks: Installation) -> Iterator[Finding]:
    """These are warnings, because the project may publish only its APKs."""
    app, build = apks.app, apks.app.unbuilt
    if not build or not build.only_apks_are_filtered or not build.filtered_libraries:
        return
    files = tuple(NativeFile(each.abi, each.name, each.blob) for each in build.filtered_libraries)
    bundle = replace(apks, libraries=[*apks.libraries, *read_libraries(replace(app, native_files=files))])
    reported = {name for names in Gaps(apks).lacking.values() for name in names}
    faults = (
        replace(fault, severity=Severity.WARNING, fix=_fix(fault))
        for fault in Gaps(bundle).faults()
        if fault.abi not in apks.folders and fault.subject not in reported
    )
    doubt = Doubt("only a bundle has this gap, as ABI splits do not limit it", build.abi_filters[0].location)
    yield from (finding.doubted(doubt) for finding in merge_faults(faults, bundle))


def _fix(fault: Fault) -> str:
    """The usual advice does not build: the plugin refuses `abiFilters` beside ABI splits."""
    exclusion = f'packagingOptions {{ jniLibs.excludes.add("lib/{fault.abi}/**") }}'
    return f"Add {fault.subject} for {fault.abi}.\nOr keep that ABI out of the bundle too:\n  {exclusion}"
