"""Which inference runtimes a package holds, and the versions that their libraries reveal."""

import re
from collections.abc import Sequence

from droidtf.app.abis import ABIS
from droidtf.app.app import App, NativeFile
from droidtf.app.packages.layout import Files
from droidtf.core import registry
from droidtf.core.errors import InputError
from droidtf.core.records import replace
from droidtf.core.registry import Artifact
from droidtf.core.releases import Release, Version, parse_version


def marked_releases(files: Files) -> tuple[Release, ...]:
    return tuple(release for release in _every_artifact() if release.traits.marker in files)


def with_packaged_releases(app: App) -> App:
    """Add the releases that only the app's libraries show."""
    declared = {release.runtime for release in app.releases if not release.traits.provider}
    found = []
    for release in (each for each in _every_artifact() if each.runtime not in declared):
        copies = [f for f in app.native_files if f.name == release.traits.library and f.folder in ABIS]
        if copies:
            found.append(replace(release, version=_version(copies, release.traits)))
    return replace(app, releases=(*app.releases, *found))


def _every_artifact() -> list[Release]:
    return [Release(artifact, None) for artifact in registry.artifacts()]


def _version(copies: Sequence[NativeFile], artifact: Artifact) -> Version | None:
    if artifact.version_pattern is None:
        return None
    blob = min((file.blob for file in copies), key=lambda blob: blob.size)
    try:
        data = blob.head(artifact.version_within or blob.size)
    except InputError:
        return None  # The check of the libraries reports it.
    versions = set(re.findall(artifact.version_pattern.encode(), data))
    return parse_version(versions.pop().decode()) if len(versions) == 1 else None
