"""Gathers the apps for `check`, and gives each what `--source`, `--mapping` and `--runtime` add."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from droidtf.app.app import App, Kind
from droidtf.app.gradle.reader import NoModuleError, read_module
from droidtf.app.reader import read_apps, read_project_tree
from droidtf.app.unreadable import Tolerant
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import replace
from droidtf.core.releases import Release
from droidtf.io.blobs import Blob, StrPath
from droidtf.io.walk import walk

_SOURCE_SUFFIXES = (".java", ".kt")


class Sourced(NamedTuple):
    app: App
    module: App | None
    """The module that the package was built from, if `--source` holds it."""


def gather_apps(
    paths: Sequence[StrPath], sources: Sequence[StrPath], *, variant: str | None
) -> list[Sourced]:
    if not paths and not sources:
        paths = ["."]
    trees = [tree for source in sources for tree in _read_source(Path(source), variant, alone=not paths)]
    modules = [tree for tree in trees if tree.kind is Kind.PROJECT]
    folders = [tree for tree in trees if tree.kind is not Kind.PROJECT]
    real_path = _path_resolver()
    if paths:
        return [_with_sources(app, modules, folders, real_path) for app in read_apps(paths, variant=variant)]
    return [_with_sources(app, [], folders, real_path) for app in modules or [_with_assets_of(folders)]]


def model_files(app: App) -> dict[str, Blob]:
    """The files that could be models, by the name that a config gives them."""
    return {**app.assets, **{f"res/raw/{name}": blob for name, blob in app.raw_resources.items()}}


def preferring(*choices: Sequence[Release]) -> tuple[Release, ...]:
    """Each runtime as the first of `choices` to know its version has it."""
    chosen: dict[tuple[str, bool], list[Release]] = {}
    for releases in choices:
        for role in dict.fromkeys(map(_role, releases)):
            offered = [release for release in releases if _role(release) == role]
            if role not in chosen or (_any_version(offered) and not _any_version(chosen[role])):
                chosen[role] = offered
    return tuple(release for releases in chosen.values() for release in releases)


def _role(release: Release) -> tuple[str, bool]:
    return release.runtime.name, release.traits.is_addon


def _any_version(releases: list[Release]) -> bool:
    return any(release.version for release in releases)


def _read_source(folder: Path, variant: str | None, *, alone: bool) -> list[App]:
    """Beside a package, each module is wanted once. Alone, each of its variants is an app."""
    if not folder.is_dir():
        raise InputError(f"{folder}: {'is not a folder' if folder.exists() else 'no such folder'} (--source)")
    if not alone and (module := read_module(folder, variant=variant)):
        return [module]
    if apps := _android_apps(folder, variant):
        modules = {app.path: app for app in apps}
        return apps if alone else [read_module(path, variant=variant) or app for path, app in modules.items()]
    reader = Tolerant()
    files = tuple(reader.files(walk(folder, lambda name: name.lower().endswith(_SOURCE_SUFFIXES))).values())
    if not files and reader.unchecked:
        raise InputError(f"{reader.unchecked[0].locations[0].place}: {reader.unchecked[0].reason} (--source)")
    if not files:
        raise InputError(f"{folder}: is not an Android module, and holds no Java or Kotlin file (--source)")
    app = App(name=str(folder), kind=Kind.FOLDER, path=str(folder), source_files=files)
    return [replace(app, unchecked=tuple(reader.unchecked))]


def _android_apps(folder: Path, variant: str | None) -> list[App]:
    try:
        return read_project_tree(folder, variant)
    except NoModuleError:
        return []  # A plain Java or Kotlin module is a folder of sources like any other.


def _path_resolver() -> Callable[[str], str]:
    """`realpath`, but it resolves each folder once."""

    @cache
    def resolve(path: str) -> str:
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114
            return os.path.realpath(path)
        return os.path.join(resolve(folder), name)  # noqa: PTH118

    return resolve


def _with_sources(
    app: App, modules: list[App], folders: list[App], real_path: Callable[[str], str]
) -> Sourced:
    module = _module_of(app, modules)
    trees = [app, *([module] if module else modules), *folders]
    files = {real_path(file.path): file for tree in trees for file in tree.source_files}
    # A package settles what its build scripts leave open, but not what an unread source file says.
    unread = (item for tree in trees[1:] for item in tree.unchecked if item.rule == "unchecked-entry")
    unchecked = (*app.unchecked, *app.unread_tables.values(), *unread)
    app = replace(app, source_files=tuple(files.values()), unchecked=unchecked)
    if module is None or app.kind is Kind.PROJECT:
        return Sourced(app, None)
    releases = preferring(app.releases, module.releases)
    app = replace(app, build=module.build, framework=module.framework, releases=releases)
    return Sourced(_beside_other_modules(app, module) if app.kind is Kind.APK else app, module)


def _beside_other_modules(apk: App, module: App) -> App:
    """The APK that `assemble` makes holds no feature module and no asset pack."""
    absent = sorted(module.build.feature_modules - apk.splits) if module.build else []
    if not absent:
        return replace(apk, has_asset_packs=apk.has_asset_packs or module.has_asset_packs)
    reason = "this feature module is not among the APKs, and may supply what they lack; check the bundle"
    unchecked = (Unchecked("unchecked-splits", name, reason, (Location(apk.path),)) for name in absent)
    return replace(apk, has_asset_packs=True, lacks_splits=True, unchecked=(*apk.unchecked, *unchecked))


def _module_of(app: App, modules: list[App]) -> App | None:
    """The module that holds the package, or has its application id, or is the only one."""
    inside = [
        module for module in modules if Path(app.path).resolve().is_relative_to(Path(module.path).resolve())
    ]
    named = [module for module in modules if module.manifest.package == app.manifest.package]
    return next((found[0] for found in (inside, named, modules) if len(found) == 1), None)


def _with_assets_of(folders: list[App]) -> App:
    """Plain source folders as one app, with the models that lie in them where a build would look."""
    assets: dict[str, Blob] = {}
    raw_resources: dict[str, Blob] = {}
    reader = Tolerant()
    for folder in folders:
        places = (found for found in walk(Path(folder.path), every_name=True) if _may_be_packaged(found.name))
        for name, blob in reader.files(places).items():
            parts = name.split("/")
            if "assets" in parts[:-1]:
                assets["/".join(parts[parts.index("assets") + 1 :])] = blob
            elif parts[-3:-1] == ["res", "raw"]:
                raw_resources[blob.name.partition(".")[0]] = blob
            elif parts[-2:-1] == ["ml"] and not name.endswith(_SOURCE_SUFFIXES):
                assets[blob.name] = blob
    return replace(folders[0], assets=assets, raw_resources=raw_resources, unchecked=tuple(reader.unchecked))


def _may_be_packaged(name: str) -> bool:
    return not {"assets", "raw", "ml"}.isdisjoint(name.split("/"))
