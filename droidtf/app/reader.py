"""Recognises what a path is by its content, and hands it to the reader for that kind."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from droidtf.app.app import App, with_unchecked
from droidtf.app.packages.aar import is_aar, read_aar
from droidtf.app.packages.apk import Apk, join_splits, open_apk
from droidtf.app.packages.apk_set import apk_paths, read_apk_set
from droidtf.app.packages.folder import PACKAGE_SUFFIXES, list_files, read_library_trees
from droidtf.app.packages.releases import with_packaged_releases
from droidtf.app.unreadable import Tolerant
from droidtf.core import registry
from droidtf.core.errors import InputError
from droidtf.core.records import replace
from droidtf.io.archives import is_archive, read_archive
from droidtf.io.blobs import Blob, FileBlob, StrPath
from droidtf.io.sniff import Impostor, sniff

_KINDS = "an APK, AAB, AAR, APK set, jniLibs folder or Gradle project"


def read_apps(paths: Iterable[StrPath], *, variant: str | None = None) -> list[App]:
    """The apps at `paths`. APKs that are named one by one still join their base."""
    parts: list[App | Apk] = []
    for path in dict.fromkeys(map(Path, paths)):
        parts += _read_folder(path, variant) if path.is_dir() else _read_package(FileBlob(path))
    return [with_packaged_releases(app) for app in _joined(parts)]


def _joined(parts: Sequence[App | Apk]) -> list[App]:
    apps = [part for part in parts if isinstance(part, App)]
    return apps + join_splits([part for part in parts if isinstance(part, Apk)])


def _read_package(blob: Blob) -> Sequence[App | Apk]:
    if not is_archive(blob):
        raise InputError(f"{blob}: {_what_instead(blob)}")
    files = read_archive(blob)
    if "BundleConfig.pb" in files or "base/manifest/AndroidManifest.xml" in files:
        from droidtf.app.packages.bundle import read_bundle

        return [read_bundle(blob, files)]
    if is_aar(files) and not blob.name.lower().endswith(".apk"):
        return [read_aar(blob, files)]
    if "AndroidManifest.xml" not in files and apk_paths(files):
        apps = read_apk_set(files)
        return [replace(app, name=f"{blob.name} ({app.name})" if apps[1:] else blob.name) for app in apps]
    return [open_apk(blob, files)]


def _what_instead(blob: Blob) -> str:
    impostor = sniff(blob.head())
    if impostor is Impostor.ELF:
        return "is a single native library; name the folder that holds its ABI folder"
    if impostor:
        return f"is {impostor}"
    if blob.name.endswith((".gradle", ".gradle.kts")):
        return "is a Gradle script; name its folder"
    is_model = registry.is_named_as_model(blob.name)
    return f"is not {_KINDS}" + ("; for a model, run `droidtf graph-check`" if is_model else "")


def read_project_tree(folder: Path, variant: str | None) -> list[App]:
    """The apps of every kind of project in and below the folder."""
    from droidtf.app.frameworks import apps_without_module, project_root, without_plugin_copies
    from droidtf.app.gradle.reader import NoModuleError, is_project, read_projects

    folder = project_root(folder)
    try:
        apps = read_projects(folder, variant=variant) if is_project(folder) else []
    except NoModuleError:
        if apps := apps_without_module(folder, [], variant):
            return without_plugin_copies(apps)
        raise
    return without_plugin_copies(apps + apps_without_module(folder, apps, variant))


def _read_folder(folder: Path, variant: str | None) -> list[App]:
    if apps := read_project_tree(folder, variant):
        return apps
    reader = Tolerant()
    files = list_files(folder, reader)
    apps = read_apk_set(files, variant)
    if variant and apk_paths(files) and not apps:
        raise InputError(f"{folder}: holds no APK of the variant `{variant}`")
    for blob in (blob for path, blob in files.items() if path.lower().endswith(PACKAGE_SUFFIXES)):
        apps += _joined(reader.read(_read_package, blob) or [])
    apps += read_library_trees(folder, files)
    if reader.unchecked and not apps:
        raise InputError(f"{reader.unchecked[0].locations[0].place}: {reader.unchecked[0].reason}")
    if not apps:
        raise InputError(
            f"{folder}: holds no APK, AAB, AAR, native library or Gradle, Flutter or React Native project"
        )
    return with_unchecked(apps, reader.unchecked)
