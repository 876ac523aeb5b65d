"""The scripts and assets that Metro puts into a project's bundle."""

import re
from collections.abc import Iterable
from pathlib import Path

from droidtf.app.framework import SCRIPT_SUFFIXES
from droidtf.app.gradle.tree import blob_at, is_file, is_folder
from droidtf.app.react_native.packages import Packages, holds_no_scripts
from droidtf.app.react_native.resolver import Resolver, package_of, script_at
from droidtf.app.react_native.scripts import specifiers, texts
from droidtf.app.unreadable import Tolerant
from droidtf.io.blobs import Blob
from droidtf.io.walk import walk

_NOT_FOR_THE_DEVICE = re.compile(r"\.(d|test|spec|config|ios|web)\.\w+$")


class Bundle:
    def __init__(self, packages: Packages, reader: Tolerant) -> None:
        self._packages = packages
        self._reader = reader
        self._resolver = Resolver(packages, reader)
        self._folder = packages.own.folder
        self._is_whole = True
        self.scripts: dict[Path, Blob] = {}
        self.imports: dict[tuple[Path, str], Path] = {}
        """What a script's specifier names: a script, or an asset that may be missing."""
        self.libraries: set[str] = set()
        self._follow(self._entries())
        self.has_entry = bool(self.scripts)
        reached = set(self.scripts)
        if not (self.has_entry and self._is_whole):
            self._follow(self._scripts_below(self._folder))
        self.unreached = set(self.scripts) - reached if self.has_entry else set()
        """Those that only an import which was not understood could bring in."""

    def _entries(self) -> list[Path]:
        names = (*texts(self._packages.own.fields.get("main")), "index", "App", "src/App")
        scripts = (script_at(self._folder / name) for name in names if "node_modules" not in name)
        routes = ("app", "src/app") if "expo-router" in self._packages.plugins else ()
        pages = [page for name in routes for page in self._scripts_below(self._folder / name)]
        return [*[script for script in scripts if script][:1], *pages]

    def _scripts_below(self, top: Path) -> list[Path]:
        def is_script(name: str) -> bool:
            return name.endswith(SCRIPT_SUFFIXES) and not _NOT_FOR_THE_DEVICE.search(name)

        found = walk(top, is_script, lambda each: holds_no_scripts(each) or is_file(each / "package.json"))
        return [Path(blob.path) for blob in self._reader.files(found).values()]

    def _follow(self, starts: Iterable[Path]) -> None:
        pending = list(starts)
        for script in pending:
            if script not in self.scripts:
                self.scripts[script] = blob_at(script)
                for specifier in specifiers(self._reader.read(Blob.text, self.scripts[script]) or ""):
                    if target := self._target(script, specifier):
                        self.imports[script, specifier] = target
                        pending += [target] if target.suffix in SCRIPT_SUFFIXES else []

    def _target(self, script: Path, specifier: str) -> Path | None:
        places = self._resolver.places(script, specifier)
        if found := next(filter(None, map(script_at, places)), None):
            return found
        assets = [place for place in places if place.suffix not in ("", *SCRIPT_SUFFIXES)]
        if assets:
            return next(filter(is_file, assets), assets[0])
        name = package_of(specifier)
        self.libraries.add(name)
        is_alias = not name[0:1].isalpha() or any(is_folder(self._folder / up / name) for up in (".", "src"))
        self._is_whole &= not places and (name in self._packages.plugins or not is_alias)
        return None
