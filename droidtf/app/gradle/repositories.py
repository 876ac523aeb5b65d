"""The artifacts of Maven repositories that are folders, which the tree shows as well as any other file."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from droidtf.app.gradle.script.configuration import Configuration
from droidtf.app.gradle.script.library import as_path
from droidtf.app.gradle.script.values import as_text
from droidtf.app.gradle.tree import first_file, is_folder, optional_file
from droidtf.app.unreadable import Tolerant
from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.io.blobs import Blob

_BLOCKS = ("repositories", "dependencyResolutionManagement.repositories")


class LocalArtifact(Record):
    file: Path | None
    needs: tuple[str, ...]
    """The coordinates that its POM brings into an app."""
    is_known: bool
    """False for a range of versions, or one whose files are not where they belong."""


def local_repositories(configuration: Configuration, base: Path) -> Iterator[Path]:
    patterns = (block + end for block in _BLOCKS for end in (".maven.url", ".maven"))
    for setting in (setting for pattern in patterns for setting in configuration.changes(pattern)):
        url = as_text(setting.options.get("url") or next(iter(setting.values), None)) or "://"
        path = url.removeprefix("file://").removeprefix("file:")
        if "://" not in path and (folder := as_path(path, base)) and is_folder(folder):
            yield folder


def find_artifact(coordinate: str, repositories: Sequence[Path], reader: Tolerant) -> LocalArtifact | None:
    """`None` if no repository has any version of it."""
    name_part, _, extension = coordinate.partition("@")
    group, name, version, classifier, *_ = *name_part.split(":"), "", "", ""
    stem = f"{name}-{version}"
    files = [
        f"{stem}{classifier and '-'}{classifier}.{each}"
        for each in ([extension] if extension else ["aar", "jar"])
    ]
    places = (repository.joinpath(*group.split("."), name) for repository in repositories)
    homes = [place for place in places if group and name and is_folder(place)]
    for folder in (home / version for home in homes if version):
        file, pom = first_file(folder, *files), optional_file(folder / f"{stem}.pom", reader)
        # `@aar` asks for the artifact alone.
        needs = () if extension or not pom else reader.read(partial(_needs, has_file=bool(file)), pom)
        if file or pom:
            return LocalArtifact(file, needs or (), is_known=needs is not None)
    return LocalArtifact(None, (), is_known=False) if homes else None


def _needs(blob: Blob, *, has_file: bool) -> tuple[str, ...] | None:
    """`None` where the POM speaks of a file that was not found."""
    try:
        project = ElementTree.fromstring(blob.text().lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{blob}: is not well-formed XML: {error}") from None
    if not has_file and _text(project, "packaging") != "pom":
        return None
    return tuple(
        ":".join(_text(dependency, key) for key in ("groupId", "artifactId", "version"))
        for dependency in project.iterfind("{*}dependencies/{*}dependency")
        if _text(dependency, "scope") in ("", "compile", "runtime")
        and _text(dependency, "optional") != "true"
    )


def _text(element: ElementTree.Element, key: str) -> str:
    return element.findtext(f"{{*}}{key}", "").strip()
