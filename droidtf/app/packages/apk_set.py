"""Reads the APKs in a folder, in bundletool's `.apks` archive, or in an `.xapk`."""

import json
import posixpath

from droidtf.app.app import App, with_unchecked
from droidtf.app.packages.apk import Apk, app_from_apks, join_splits, open_apk, with_siblings
from droidtf.app.packages.layout import Files
from droidtf.app.unreadable import ambiguous, unreadable
from droidtf.core.errors import InputError
from droidtf.core.findings import Unchecked
from droidtf.core.records import replace
from droidtf.core.variants import variant_names
from droidtf.io.archives import read_archive
from droidtf.io.blobs import Blob

_GRADLE_LISTING = "output-metadata.json"


def apk_paths(files: Files) -> list[str]:
    return [path for path in files if path.lower().endswith(".apk") and "/._" not in f"/{path}"]


def read_apk_set(files: Files, variant: str | None = None) -> list[App]:
    apks: dict[str, Apk] = {}
    failures: list[tuple[Blob, InputError]] = []
    current, left_out = _current_outputs(files, variant)
    for path in current:
        try:
            apks[path] = open_apk(files[path], read_archive(files[path]))
        except InputError as error:
            failures.append((files[path], error))
    if failures and not apks:
        raise failures[0][1]
    apps: list[App] = []
    if "toc.pb" in files:
        apps, listed = _bundletool_variants(files["toc.pb"], apks)
        left_out += (
            _mismatches(files["toc.pb"], listed, {path: files[path] for path in current}) if apps else []
        )
    unchecked = tuple(unreadable(*failure) for failure in failures)
    apps = [_without(app, unchecked) for app in apps or join_splits(list(apks.values()))]
    return with_unchecked(apps, [*left_out, *ambiguous(files)])


def _without(app: App, broken: tuple[Unchecked, ...]) -> App:
    """A broken APK may have been one of the app's splits."""
    return replace(app, unchecked=app.unchecked + broken, lacks_splits=True) if broken else app


def _current_outputs(files: Files, variant: str | None) -> tuple[list[str], list[Unchecked]]:
    """Where the Android Gradle Plugin lists what it built, any other APK in that folder is only named."""
    folders: dict[str, dict[str, Blob]] = {}
    for path in apk_paths(files):
        folders.setdefault(posixpath.dirname(path), {})[path] = files[path]
    current: list[str] = []
    left_out: list[Unchecked] = []
    for folder, present in folders.items():
        listing = files.get(posixpath.join(folder, _GRADLE_LISTING))
        built_variant, names = _read_listing(listing) if listing else (None, set())
        if variant and built_variant and variant.lower() not in variant_names(built_variant):
            continue
        listed = {posixpath.join(folder, name) for name in names}
        # A later step may have renamed all the outputs, as signing them does.
        if listing is None or listed.isdisjoint(present):
            current += present
        else:
            current += [path for path in present if path in listed]
            left_out += _mismatches(listing, listed, present)
    return current, left_out


def _mismatches(listing: Blob, listed: set[str], present: Files) -> list[Unchecked]:
    unlisted = InputError(
        f"{listing.name} does not list it, so it was not read; delete it, or name it by itself"
    )
    absent = "this APK is listed, but is not there"
    return [
        *(unreadable(blob, unlisted) for path, blob in present.items() if path not in listed),
        *(
            Unchecked("unchecked-entry", posixpath.basename(path), absent, (listing.at("app"),))
            for path in sorted(listed - present.keys())
        ),
    ]


def _read_listing(blob: Blob) -> tuple[str | None, set[str]]:
    try:
        listing = json.loads(blob.text())
        return str(listing["variantName"]), {str(element["outputFile"]) for element in listing["elements"]}
    except (ValueError, LookupError, TypeError, RecursionError, InputError):
        return None, set()


def _bundletool_variants(table: Blob, apks: dict[str, Apk]) -> tuple[list[App], set[str]]:
    """With the paths that it lists. Field numbers are those of `BuildApksResult` in commands.proto."""
    from droidtf.app.packages.proto import Message

    named: set[str] = set()

    def listed(apk_sets: list[Message]) -> list[Apk]:
        paths = [description.text(2) for apk_set in apk_sets for description in apk_set.messages(2)]
        named.update(paths)
        return [apks[path] for path in paths if path in apks]

    try:
        result = Message(table.read())
        asset_packs = listed(result.messages(3))
        variants = [listed(variant.messages(2)) for variant in result.messages(1)]
    except ValueError:
        raise InputError(f"{table}: bundletool's table of contents is damaged") from None
    # Variants differ in how they pack the same files. Those of splits hold every ABI; standalone APKs, one.
    of_splits = [members for members in variants if members[1:]]
    apps = [app_from_apks([*members, *asset_packs]) for members in of_splits or variants if members]
    distinct: dict[frozenset[tuple[str, bool]], App] = {}
    for app in apps:
        distinct.setdefault(frozenset((file.folder, file.blob.compressed) for file in app.native_files), app)
    return with_siblings(list(distinct.values())), named
