"""The packages that a React Native project depends on: those in its own tree, and the version of each."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from droidtf.app.gradle.tree import blob_at, first_file, is_file, optional_file
from droidtf.app.react_native.locks import locked_versions
from droidtf.app.react_native.scripts import line_of, read_json, table, texts, without_comments
from droidtf.app.react_native.versions import allowed
from droidtf.app.unreadable import Tolerant
from droidtf.core.findings import Location
from droidtf.core.plugins import ANY_VERSION, Plugin
from droidtf.core.records import Record, replace
from droidtf.io.blobs import Blob
from droidtf.io.walk import walk

_UPGRADE = 'in package.json, depend on `"{name}": "^{version}"`'
_ARTIFACT = re.compile(r"""['"]([\w.-]++:[\w.-]++):""")
_WORKSPACE = "pnpm-workspace.yaml"


class Package(Record):
    folder: Path
    fields: dict[str, Any]
    text: str

    def listed(self, key: str) -> dict[str, str]:
        return {name: each for name, each in table(self.fields.get(key)).items() if isinstance(each, str)}

    def locate(self, name: str) -> Location:
        line = line_of(self.text, f'"{name}":')
        label = f"{name}: {self.listed('dependencies').get(name, '')}".removesuffix(": ")
        return blob_at(self.folder / "package.json").at("build", label, line)


class Packages:
    def __init__(self, folder: Path, reader: Tolerant) -> None:
        self._reader = reader
        self.own = self._read(folder)
        above = (self._read(each, Tolerant()) for each in folder.parents)
        self.root = next(filter(_is_workspace, above), self.own)
        self.local: dict[str, Package] = {}
        """Without the plugins that droidtf knows, whose code is not followed."""
        self.plugins: dict[str, Plugin] = {}
        members = {name: each for each in self._members() for name in texts(each.fields.get("name"))}
        pending = [self.own]
        for package in pending:
            listed = package.listed("dependencies")
            for name, constraint in (package.listed("devDependencies") | listed).items():
                if name in self.plugins:
                    continue
                self.plugins[name] = self._plugin(package, name, constraint)
                kind, _, path = constraint.partition(":")
                is_linked = kind in ("file", "link", "portal") and "\0" not in path
                local = self._read(package.folder / path) if is_linked else members.get(name)
                if local and local.fields and self.plugins[name].runtime is None:
                    self.local[name] = local
                    pending.append(local)

    def _read(self, folder: Path, reader: Tolerant | None = None) -> Package:
        reader, folder = reader or self._reader, Path(os.path.normpath(folder))
        blob = optional_file(folder / "package.json", reader)
        return Package(folder, reader.read(read_json, blob) or {}, Tolerant().read(Blob.text, blob) or "")

    def _members(self) -> Iterator[Package]:
        """A package of the workspace's tree that has a dependency's name is taken to be that dependency."""
        if _is_workspace(self.root):
            for found in walk(self.root.folder, "package.json".__eq__, holds_no_scripts):
                yield self._read(found.path.parent, Tolerant())

    def _plugin(self, package: Package, name: str, constraint: str) -> Plugin:
        """A package manager keeps a locked version only while that meets the constraint."""
        plugin = Plugin(name, ANY_VERSION, package.locate(name), _UPGRADE)
        if plugin.runtime is None:
            return plugin
        forced = self.root.listed("resolutions") | self.root.listed("overrides")
        forced |= table(table(self.root.fields.get("pnpm")).get("overrides"))
        constraint = next((each for each in texts(forced.get(name)) if not each.startswith("$")), constraint)
        if re.search("[:/]", constraint) and not constraint.startswith("catalog:"):
            return replace(plugin, is_published=False)
        low, high = ANY_VERSION if ":" in constraint else allowed(constraint)
        member = Path(os.path.relpath(package.folder, self.root.folder)).as_posix()
        found = [
            allowed(version)
            for folder in dict.fromkeys((self.own.folder, self.root.folder))
            for version in locked_versions(folder, member, name, constraint, self._reader)
        ]
        locked = [each for each in found if low <= each[0] and each[1] <= high] or [(low, high)]
        return replace(plugin, versions=(min(locked)[0], max(locked)[1]))

    def artifacts(self) -> Iterator[tuple[str, Location]]:
        """What the Android build scripts of the other plugins name, where those are installed."""
        for name in (
            name for name, plugin in self.plugins.items() if not plugin.runtime and "\0" not in name
        ):
            installed = (each.folder / "node_modules" / name for each in (self.own, self.root))
            for folder in dict.fromkeys([self.local[name].folder] if name in self.local else installed):
                if script := first_file(folder / "android", "build.gradle", "build.gradle.kts"):
                    text = without_comments(Tolerant().read(Blob.text, blob_at(script)) or "")
                    yield from ((each, self.plugins[name].location) for each in _ARTIFACT.findall(text))

    def undeclared(self, name: str) -> Plugin:
        """One that the code imports, and that reaches the app in some other way."""
        return Plugin(name, ANY_VERSION, self.own.locate(name), _UPGRADE, is_published=False)


def _is_workspace(package: Package) -> bool:
    return "workspaces" in package.fields or is_file(package.folder / _WORKSPACE)


def holds_no_scripts(folder: Path) -> bool:
    """None that the app's authors wrote for the device."""
    return folder.name in ("node_modules", "android", "ios", "build", "dist", "__tests__", "__mocks__")
