"""apk-check: will an app's native libraries install and load?"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from droidtf.app.app import App
from droidtf.app.elf.library import read_libraries
from droidtf.app.reader import read_apps
from droidtf.checks.classes.keeping import check_keep_rules
from droidtf.checks.known_faults import check_coordinates
from droidtf.checks.native.bundle_gaps import check_bundle_gaps
from droidtf.checks.native.gradle_scripts import check_build
from droidtf.checks.native.installation import Installation
from droidtf.checks.native.summary import conclusion, devices_section, matrix_section
from droidtf.checks.native.vendor import OPENCL, check_gpu_delegate
from droidtf.checks.native.verdict import judge
from droidtf.commands.check.exhausted_rules import native_rules
from droidtf.commands.check.join_apps import join_apps
from droidtf.config.config import Config
from droidtf.config.policy import apply_config
from droidtf.config.reader import find_config, read_config
from droidtf.core.records import replace
from droidtf.core.report import Report
from droidtf.io.blobs import StrPath

if TYPE_CHECKING:
    from droidtf.code.calls import Code
    from droidtf.commands.apk_check.needed_libraries import NativeCode


def apk_check(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    min_sdk: int | None = None,
    target_sdk: int | None = None,
    variant: str | None = None,
    config: Config | None = None,
) -> Report:
    """Check the native libraries of packages, folders or projects. The levels override the app's own.

    Without `config`, each app is checked under the nearest `droidtf.toml`.
    """
    apps = read_apps([paths] if isinstance(paths, str | os.PathLike) else paths, variant=variant)
    groups: dict[Path | None, list[tuple[App, Report]]] = {}
    for app in apps:
        part = check_native(app, min_sdk=min_sdk, target_sdk=target_sdk)
        part.add(app.unchecked)
        part.exhausted = native_rules(app)
        part.variants = {name for name in [app.build.variant if app.build else variant] if name}
        groups.setdefault(None if config else find_config(app.path), []).append((app, part))
    report = Report()
    for nearest, parts in groups.items():
        report.include(apply_config(join_apps(parts, among=apps), config or read_config(nearest)))
    return report


def check_native(
    app: App, code: "Code | None" = None, *, min_sdk: int | None = None, target_sdk: int | None = None
) -> Report:
    """`code` is the app's, where the caller has read it already."""
    libraries = read_libraries(app, strings={OPENCL})
    manifest, native_code = app.manifest, _native_code(app, code)
    installation = Installation(
        app, libraries, min_sdk or manifest.min_sdk, target_sdk or manifest.target_sdk
    )
    if native_code:
        installation = replace(
            installation, loaded=native_code.loaded, is_loaded_by_abi=native_code.is_loaded_by_abi
        )
    verdict = judge(installation)
    report = Report()
    report.add(
        [*check_build(app), *check_keep_rules(app), *verdict.results, *check_bundle_gaps(installation)]
    )
    uses_class = native_code.uses_class if native_code else lambda _: False
    report.add([*check_coordinates(installation, uses_class), *check_gpu_delegate(installation, uses_class)])
    report.add(native_code.check(installation) if native_code else ())
    report.checked["libraries"] = sum(library.problem is None for library in libraries)
    report.seen["libraries"] = len(libraries)
    if installation.folders:
        source = "--min-sdk" if min_sdk else "the build" if app.unbuilt else "the manifest"
        report.sections += [matrix_section(installation, verdict), devices_section(installation, verdict)]
        report.conclusions.append(conclusion(installation, verdict, report.errors, source))
    elif not libraries:
        where = " in its tree" if app.unbuilt else ""
        report.conclusions.append(f"{app.name} has no native libraries{where}.")
    report.routine = set() if report.errors else set(report.conclusions)
    return report


def _native_code(app: App, code: "Code | None") -> "NativeCode | None":
    """Importing the code analysis takes longer than checking a small package."""
    if not app.dex_files and not app.source_files:
        return None
    from droidtf.code.calls import Code
    from droidtf.commands.apk_check.needed_libraries import NativeCode

    return NativeCode(app, code or Code(app))
