"""Reads APKs, and joins splits to their base as the installer does."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from droidtf.app.abis import ABIS
from droidtf.app.app import App, Kind, Manifest
from droidtf.app.manifest import read_compiled_manifest
from droidtf.app.packages.layout import Files, below, bitcode_files, dex_files, native_files
from droidtf.app.packages.releases import marked_releases
from droidtf.app.packages.resources import raw_resources
from droidtf.app.unreadable import Tolerant, ambiguous
from droidtf.core.errors import InputError
from droidtf.core.findings import Unchecked
from droidtf.core.records import Record, replace
from droidtf.io.archives import stored_offset
from droidtf.io.blobs import Blob


class Apk(Record, eq=False):
    blob: Blob
    files: Files
    manifest: Manifest


def open_apk(blob: Blob, files: Files) -> Apk:
    if "AndroidManifest.xml" not in files:
        raise InputError(f"{blob}: is a zip archive with no AndroidManifest.xml, so it is no Android package")
    return Apk(blob, files, read_compiled_manifest(files["AndroidManifest.xml"]))


def join_splits(apks: Sequence[Apk]) -> list[App]:
    """One app for each base. An APK made for one ABI is a base, and so a whole app."""
    sets = {apk: [apk] for apk in apks if not apk.manifest.split}
    orphans: dict[str | None, list[Apk]] = {}
    for split in (apk for apk in apks if apk.manifest.split):
        bases = _bases_of(split, sets)
        for base in bases:
            sets[base].append(split)
        if not bases:
            orphans.setdefault(split.manifest.package, []).append(split)
    return with_siblings([app_from_apks(members) for members in (*sets.values(), *orphans.values())])


def _bases_of(split: Apk, bases: Iterable[Apk]) -> list[Apk]:
    def closeness(base: Apk) -> tuple[bool, bool]:
        same_folder = Path(base.blob.path).parent == Path(split.blob.path).parent
        return base.manifest.version_code == split.manifest.version_code, same_folder

    candidates = [base for base in bases if base.manifest.package == split.manifest.package]
    closest = max(map(closeness, candidates), default=None)
    return [base for base in candidates if closeness(base) == closest]


def with_siblings(apps: Sequence[App]) -> list[App]:
    """Show each app the libraries of the same package's APKs for other ABIs."""

    def abis(app: App) -> set[str]:
        return {file.folder for file in app.native_files} & ABIS.keys()

    def with_own(app: App) -> App:
        same_package = (other for other in apps if other.manifest.package == app.manifest.package)
        siblings = [other for other in same_package if abis(app) and abis(app).isdisjoint(abis(other))]
        return replace(app, sibling_files=tuple(file for other in siblings for file in other.native_files))

    return [with_own(app) for app in apps]


def app_from_apks(apks: Sequence[Apk]) -> App:
    """The app that `apks` make when they are installed together."""
    base = next((apk for apk in apks if not apk.manifest.split), apks[0])
    libraries = tuple(file for apk in apks for file in native_files(apk.files, "lib", _on_demand(apk, apks)))
    resources = raw_resources([apk.files for apk in apks])
    tables = [apk.files["resources.arsc"] for apk in apks if "resources.arsc" in apk.files]
    reader = Tolerant()
    misnamed = (item for apk in apks for item in ambiguous(apk.files))
    missing = _missing_splits(base, len(apks), bool(libraries))
    return App(
        name=base.blob.name + (f" with {len(apks) - 1} split{'s' * (len(apks) > 2)}" if apks[1:] else ""),
        kind=Kind.APK,
        path=base.blob.path,
        manifest=base.manifest,
        native_files=libraries,
        assets={name: blob for apk in apks for name, blob in below(apk.files, "assets").items()},
        raw_resources=resources.files,
        raw_resource_ids=resources.names,
        unread_tables=resources.unread,
        has_asset_packs=bool(base.manifest.split) or "asset-delivery.properties" in base.files,
        dex_files=tuple(dex for apk in apks for dex in dex_files(apk.files)),
        releases=marked_releases(base.files),
        unmappable_tables=tuple(table for table in tables if reader.read(_is_unmappable, table)),
        bitcode_files=bitcode_files(base.files),
        splits=frozenset(apk.manifest.split for apk in apks if apk.manifest.split),
        lacks_splits=missing is not None,
        unchecked=tuple(filter(None, (missing, *reader.unchecked, *misnamed))),
    )


def _is_unmappable(table: Blob) -> bool:
    offset = stored_offset(table)
    return offset is None or offset % 4 != 0


def _on_demand(apk: Apk, apks: Sequence[Apk]) -> str | None:
    module = (apk.manifest.split or "").partition(".config.")[0]
    return (
        module if any(other.manifest.split == module and other.manifest.on_demand for other in apks) else None
    )


def _missing_splits(base: Apk, apk_count: int, has_libraries: bool) -> Unchecked | None:
    wants_splits = base.manifest.requires_abi_split or (base.manifest.requires_some_split and apk_count == 1)
    if base.manifest.split:
        reason = f"the split `{base.manifest.split}` came without its base APK"
    elif wants_splits and not has_libraries:
        reason = "this base APK came without the splits that it requires, and does not run alone"
    else:
        return None
    subject = base.manifest.package or "splits"
    return Unchecked("unchecked-splits", subject, f"{reason}; name the whole set", (base.blob.at("app"),))
