"""Joins the reports of several apps, and of each app's variants or APKs."""

from collections.abc import Collection, Iterable
from itertools import takewhile
from pathlib import Path

from droidtf.app.app import App, Kind
from droidtf.app.gradle.discovery import root_of
from droidtf.core.findings import Origin, occurring
from droidtf.core.records import replace
from droidtf.core.report import Report, join_builds
from droidtf.io.paths import absolute


def join_apps(parts: Iterable[tuple[App, Report]], among: Collection[App]) -> Report:
    """`among` is every app of the run. One cause gives one finding within an app, but not across apps."""
    builds: dict[str, list[Report]] = {}
    modules, apps = _module_names(among), []
    for app, part in parts:
        apps.append(app)
        builds.setdefault(app.identity, []).append(_from(_origin(app, part, modules), part))
    are_several = len({app.identity for app in among}) > 1
    report = Report()
    report.include(*(join_builds(each, name if are_several else None) for name, each in builds.items()))
    if all(app.build for app in apps):
        scripts = [app.build for app in apps if app.build]
        report.declared_variants = {name for build in scripts for name in build.module_variants}
        report.may_have_more_variants = not all(build.module_variants_known for build in scripts)
    return report


def _origin(app: App, part: Report, modules: dict[Path, str]) -> Origin:
    folder, has_sources = _folder(app), app.kind is not Kind.PROJECT and (app.build or app.source_files)
    return Origin(
        input=f"{app.kind} with sources" if has_sources else str(app.kind),
        module=modules[folder] if folder else None,
        package=_package(app),
        variant=min(part.variants, default=None),
        path=app.path,
    )


def _from(origin: Origin, part: Report) -> Report:
    return replace(
        part,
        findings=[occurring(finding, origin=origin) for finding in part.findings],
        unchecked=[occurring(item, origin=origin) for item in part.unchecked],
        origins={origin},
    )


def _folder(app: App) -> Path | None:
    return app.build.module_folder if app.build else absolute(app.path) if app.kind is Kind.FOLDER else None


def _package(app: App) -> str | None:
    """The module's own comes first, because a build type can add a suffix to the APK's."""
    return (app.build and app.build.module_package) or app.manifest.package or None


def _module_names(apps: Iterable[App]) -> dict[Path, str]:
    """Each folder from the root of its build. Copies in several builds start where their paths part."""
    namesakes: dict[tuple[Path, str | None], set[Path]] = {}
    for app in apps:
        if folder := _folder(app):
            namesakes.setdefault((folder.relative_to(root_of(folder)), _package(app)), set()).add(folder)
    names = {}
    for (name, _), folders in namesakes.items():
        levels = zip(*(folder.parts for folder in folders), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        for folder in folders:
            names[folder] = (Path(*folder.parts[shared:]) if len(folders) > 1 else name).as_posix()
    return names
