"""Finds the projects of cross-platform frameworks: around an Android module, or without one."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from droidtf.app.app import App, Kind
from droidtf.app.build import Build
from droidtf.app.framework import FrameworkProject
from droidtf.app.gradle.maven import resolved_releases
from droidtf.app.gradle.tree import is_file, shown
from droidtf.app.unreadable import Tolerant
from droidtf.core.findings import Location
from droidtf.core.records import Record, replace
from droidtf.io.blobs import Blob, FileBlob
from droidtf.io.paths import absolute
from droidtf.io.walk import walk

_NOT_SEARCHED = ("build", "node_modules", "ephemeral", "Pods", "site-packages")


class Framework(Record):
    marker: str
    """The file in the root of each project."""
    source_folder: str
    gradle_plugin: str
    """A pattern for the line of a build script that applies the framework."""
    read: Callable[[Path, str | None], FrameworkProject]
    """Reads the project in a folder, as one build variant."""
    sign: str = ""
    """A pattern that the marker's text has, where other kinds of project have such a file too."""

    def is_in(self, folder: Path) -> bool:
        if not is_file(folder / self.marker):
            return False
        text = Tolerant().read(Blob.text, FileBlob(folder / self.marker)) if self.sign else ""
        return re.search(self.sign, text or "") is not None


def _read_flutter(folder: Path, variant: str | None) -> FrameworkProject:
    from droidtf.app.flutter.project import FlutterProject

    return FlutterProject(folder, variant)


def _read_react_native(folder: Path, variant: str | None) -> FrameworkProject:
    from droidtf.app.react_native.project import ReactNativeProject

    return ReactNativeProject(folder)


FRAMEWORKS = (
    Framework("pubspec.yaml", "lib", r"dev\.flutter\.|flutter_tools/gradle/flutter\.gradle", _read_flutter),
    Framework(
        "package.json",
        "src",
        r"com\.facebook\.react\b|\b(react|native_modules|autolinking)\.gradle|applyNativeModules",
        _read_react_native,
        r'"(react-native|expo)"\s*:',
    ),
)


def _around(module: Path) -> Framework | None:
    """Every framework keeps its app module in a folder of `android/`."""
    if module.parent.name != "android":
        return None
    return next((each for each in FRAMEWORKS if each.is_in(module.parent.parent)), None)


def project_around(module: Path, variant: str | None) -> FrameworkProject | None:
    framework = _around(module)
    return framework.read(module.parent.parent, variant) if framework else None


def applies_framework(module: Path, place: Location) -> bool:
    """Whether a line of the module's script applies the framework whose project is read with it."""
    framework = _around(module)
    if framework is None or place.line is None:
        return False
    lines = (Tolerant().read(Blob.text, FileBlob(place.path)) or "").split("\n")
    return any(re.search(framework.gradle_plugin, line) for line in lines[place.line - 1 : place.line])


def project_root(folder: Path) -> Path:
    """The project whose sources the folder holds, or else the folder."""
    whole = absolute(folder)
    is_sources = any(whole.name == f.source_folder and f.is_in(whole.parent) for f in FRAMEWORKS)
    return Path(shown(whole.parent)) if is_sources else folder


def apps_without_module(top: Path, read: Sequence[App], variant: str | None) -> list[App]:
    """The projects in and below `top` that are no part of the apps already `read`."""
    wrapped = [app.framework for app in read if app.framework]
    # An Android project that shows no sign of a framework near its top is spared a second walk.
    near = (each.is_in(folder) for folder in _near(top) for each in FRAMEWORKS)
    if read and not wrapped and not any(near):
        return []
    done = {project.folder for project in wrapped}
    found = [each.read(folder, variant) for each, folder in _roots(absolute(top)) if folder not in done]
    used = {folder for project in (*wrapped, *found) for folder in project.local_packages}
    return [
        _as_app(project, variant)
        for project in found
        if project.is_app
        or (project.folder not in used and (project.coordinates or project.assets))
        or project.unchecked
    ]


def without_plugin_copies(apps: Sequence[App]) -> list[App]:
    """A patched copy of a plugin has a Gradle module and an example, which are no part of the app."""
    users = (app.framework for app in apps if app.framework)
    copies = [copy for user in users for copy in user.plugin_copies if not user.folder.is_relative_to(copy)]

    def is_in_copy(app: App) -> bool:
        folder = app.build.module_folder if app.build else None
        return folder is not None and any(map(absolute(folder).is_relative_to, copies))

    return [app for app in apps if not is_in_copy(app)]


def _near(top: Path) -> list[Path]:
    below = [folder for folder in top.glob("*/") if folder.name not in _NOT_SEARCHED]
    return [top, *below, *(inner for folder in below for inner in folder.glob("*/"))]


def _roots(top: Path) -> Iterator[tuple[Framework, Path]]:
    by_marker = {framework.marker: framework for framework in FRAMEWORKS}
    for path, _, problem in walk(top, by_marker.__contains__, lambda folder: folder.name in _NOT_SEARCHED):
        if problem is None and by_marker[path.name].is_in(path.parent):
            yield by_marker[path.name], path.parent


def _as_app(project: FrameworkProject, variant: str | None) -> App:
    build = Build(
        variant=variant or "release",
        module_folder=project.folder,
        is_library=not project.is_app,
        dependencies=tuple(project.coordinates),
    )
    path = shown(project.folder)
    app = App(
        name=project.folder.name if path == "." else path,
        kind=Kind.PROJECT,
        path=path,
        releases=resolved_releases(project.coordinates),
        build=build,
    )
    return with_framework(app, project)


def with_framework(app: App, project: FrameworkProject | None) -> App:
    """The framework and its plugins add native libraries, and choose ABIs, that no tree shows."""
    if project is None or app.build is None:
        return app
    build = replace(app.build, dependencies_known=False, packaging_known=False)
    assets, unchecked = {**app.assets, **project.assets}, (*app.unchecked, *project.unchecked)
    raw = {**app.raw_resources, **project.raw_resources}
    return replace(app, framework=project, build=build, assets=assets, raw_resources=raw, unchecked=unchecked)
