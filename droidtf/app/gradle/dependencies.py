"""Everything that a variant depends on: other modules, files in the tree, and Maven artifacts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from droidtf.app.globs import glob_matches
from droidtf.app.gradle.maven import resolved_releases
from droidtf.app.gradle.repositories import find_artifact
from droidtf.app.gradle.script.library import as_path
from droidtf.app.gradle.script.values import Action, FileTree, Reference, Setting, Unknown, Value, as_text
from droidtf.app.gradle.source_sets import MULTIPLATFORM_SETS, Part
from droidtf.app.gradle.tree import files_below, first_file, is_file
from droidtf.app.gradle.variants import matching_variant
from droidtf.app.gradle.workspace import Workspace
from droidtf.app.unreadable import Tolerant
from droidtf.core.findings import Location
from droidtf.core.records import replace
from droidtf.core.releases import find_release, parse_version

_PACKAGED = ("implementation", "api", "compile", "runtimeOnly", "apk")
_WITHOUT_FILES = frozenset(("platform", "enforcedPlatform", "kotlin", "compose"))
_ARCHIVES = (".aar", ".jar")


@dataclass
class Dependencies:
    parts: list[Part]
    """The module itself, then those that it depends on."""
    files: list[Path] = field(default_factory=list)
    published: list[Path] = field(default_factory=list)
    """The files that come from a Maven repository in a folder."""
    coordinates: list[str] = field(default_factory=list)
    """Without a version where that is not known."""
    remote: list[str] = field(default_factory=list)
    """The coordinates whose files the tree does not show."""
    doubts: list[Location] = field(default_factory=list)
    reader: Tolerant = field(default_factory=Tolerant)
    """Knows what could not be read in the folders of a `fileTree` or a repository."""


def read_dependencies(part: Part, workspace: Workspace, brought: Sequence[str] = ()) -> Dependencies:
    """`brought` are the coordinates that a framework's plugins add."""
    return _Resolver(part, workspace).resolve(brought)


class _Resolver:
    def __init__(self, main: Part, workspace: Workspace) -> None:
        self._main = main
        self._workspace = workspace
        self._found = Dependencies([main])
        self._modules = {main.module}
        self._repositories = workspace.repositories(main.module)
        self._published: dict[str, Path | None] = {}
        """The file of each coordinate that a local repository has."""

    def resolve(self, brought: Sequence[str]) -> Dependencies:
        self._found.coordinates += brought
        for setting in self._main.configuration.changes("android.dynamicFeatures|assetPacks"):
            self._add_all([Reference(("project", as_text(name) or "?")) for name in setting.values], setting)
        for part in self._found.parts:  # It grows as modules are found.
            for setting in _declarations(part):
                self._add_all([self._locate(value, part) for value in setting.values], setting)
        self._found.published = self._newest_published()
        self._found.remote = [each for each in self._found.coordinates if each not in self._published]
        self._open_forced_versions()
        return self._found

    def _add_all(self, values: list[Value], setting: Setting) -> None:
        found = [self._add(value, setting.certain) for value in values]
        if not all(found):
            self._found.doubts.append(replace(setting.location, label="a dependency that cannot be found"))
        elif not setting.certain and not all(isinstance(value, str | Unknown) for value in values):
            self._found.doubts.append(replace(setting.location, label="a dependency under a condition"))

    def _add(self, value: Value, certain: bool) -> bool:
        match value:
            case str(text) if certain:
                return self._add_coordinate(text)
            case str(text) | Unknown(text) if text.count(":") >= 2:
                return self._add_coordinate(":".join(text.split(":")[:2]))
            case Path() if is_file(value):
                self._add_files([value])
            case FileTree():
                self._add_files(_files_of(value, self._found.reader))
            case Reference(("project", path)):
                return self._add_module(path)
            case Reference(("projects", *accessor)):
                return self._add_module(self._workspace.path_of_accessor(tuple(accessor)))
            case Reference(path):
                return bool(_WITHOUT_FILES.intersection(path))
            case _:
                return False
        return True

    def _add_coordinate(self, first: str) -> bool:
        """With all that it needs, as far as the build's local repositories tell."""
        pending, is_known = [first], True
        for coordinate in pending:  # It grows as POMs are read.
            self._found.coordinates.append(coordinate)
            if coordinate not in self._published and (
                artifact := find_artifact(coordinate, self._repositories, self._found.reader)
            ):
                self._published[coordinate] = artifact.file
                pending += artifact.needs
                is_known &= artifact.is_known
        return is_known

    def _newest_published(self) -> list[Path]:
        """A file lies in the folder of its version, and that in the folder of its artifact."""
        files = [
            file for file in dict.fromkeys(self._published.values()) if file and file.suffix in _ARCHIVES
        ]
        by_age = sorted(files, key=lambda file: parse_version(file.parent.name) or ())
        newest = {file.parent.parent: file.parent for file in by_age}
        return [file for file in files if newest[file.parent.parent] == file.parent]

    def _add_files(self, files: list[Path]) -> None:
        self._found.files += [
            f for f in files if f.suffix.lower() in _ARCHIVES and f not in self._found.files
        ]

    def _add_module(self, path: str) -> bool:
        module = self._workspace.module_at(path)
        if module is None:
            return False
        if module not in self._modules:
            self._modules.add(module)
            variant = matching_variant(self._main.variant, self._main.configuration, module.configuration)
            self._found.parts.append(Part(module, variant))
            # Android Studio wraps an imported AAR in a module: artifacts.add("default", file("x.aar")).
            for setting in module.configuration.changes("artifacts"):
                if files := [value for value in setting.values if isinstance(value, Path)]:
                    self._add_all([*files], setting)
        return True

    def _locate(self, value: Value, part: Part) -> Value:
        """Turn map notation into a coordinate, and a name in a `flatDir` repository into its file."""
        if isinstance(value, dict):
            value = _coordinate(value)
        if not isinstance(value, str):
            return value
        coordinate, _, extension = value.partition("@")
        group, name, version, *_ = *coordinate.split(":"), "", ""
        if group and version:
            return value
        suffixes = [f".{extension}"] if extension else _ARCHIVES
        names = [stem + suffix for stem in (f"{name}-{version}", name) for suffix in suffixes]
        files = (first_file(folder, *names) for folder in self._flat_folders(part))
        return next(filter(None, files), value if group and not extension else Unknown())

    def _flat_folders(self, part: Part) -> list[Path]:
        stated = part.configuration.collection("repositories.flatDir.dirs|dir").texts
        folders = (as_path(text, part.module.folder) for text in (*stated, "libs"))
        return [*filter(None, folders), self._workspace.folder / "libs"]

    def _open_forced_versions(self) -> None:
        """A resolution strategy or a constraint that names a runtime may choose any version of it."""
        for setting in self._main.configuration.strays("resolutionStrategy|constraints"):
            for word in (*setting.path, *filter(None, map(as_text, setting.values))):
                if release := find_release(word):
                    declared = resolved_releases(self._found.coordinates)
                    self._found.coordinates += [
                        each.artifact for each in declared if each.artifact == release.artifact
                    ]


def _declarations(part: Part) -> list[Setting]:
    prefixes = [name for name in (*part.variant.source_sets, *MULTIPLATFORM_SETS) if name != "main"]
    names = {*_PACKAGED, *(prefix + kind[0].upper() + kind[1:] for prefix in prefixes for kind in _PACKAGED)}
    declarations = []
    for setting in part.configuration.settings:
        match setting.path, setting.values:
            case ("dependencies", "add"), (str(name), *values) if name in names:
                declarations.append(replace(setting, values=tuple(values)))
            case ("dependencies", name), _ if name in names and setting.action is not Action.OPEN:
                declarations.append(setting)
            case ("kotlin", *_, "androidMain" | "commonMain", "dependencies", name), _ if name in names:
                declarations.append(setting)
            case ("dependencies" | "?", *words), _ if "?" in setting.path and names.intersection(words):
                declarations.append(replace(setting, values=(Unknown(),)))
    return declarations


def _coordinate(notation: dict[str, Value]) -> Value:
    group, name, version, extension = (
        as_text(notation.get(key, "")) for key in ("group", "name", "version", "ext")
    )
    if group is None or not name:
        return Unknown()
    if version is None:
        return Unknown(f"{group}:{name}:")
    return re.sub("@$", "", f"{group}:{name}:{version}@{extension or ''}")


def _files_of(tree: FileTree, reader: Tolerant) -> list[Path]:
    return [
        tree.folder / name
        for name in files_below(tree.folder, reader, _ARCHIVES)
        if any(glob_matches(pattern, name) for pattern in tree.includes or ("**",))
        and not any(glob_matches(pattern, name) for pattern in tree.excludes)
    ]
