"""Finds the file that an import names, as Metro does for Android."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from droidtf.app.framework import SCRIPT_SUFFIXES
from droidtf.app.gradle.tree import first_file, is_file, optional_file
from droidtf.app.react_native.packages import Packages
from droidtf.app.react_native.scripts import read_json, table, texts, without_comments
from droidtf.app.unreadable import Tolerant
from droidtf.io.blobs import Blob

_ENDINGS = [platform + suffix for suffix in SCRIPT_SUFFIXES for platform in (".android", ".native", "")]
_BABEL = ("babel.config.js", "babel.config.cjs", "babel.config.json", ".babelrc", ".babelrc.js")
_ALIASES = re.compile(r"""alias['"]?\s*:\s*\{([^{}]*)""")
_ALIAS = re.compile(r"""(?<![^\s,])['"]?([\w@~#/-]++)['"]?\s*:[^'":]{0,60}['"](\.[^'"\0]*)['"]""")
_MOST_EXTENDED = 8


def package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def script_at(path: Path) -> Path | None:
    if path.suffix in SCRIPT_SUFFIXES and is_file(path):
        return path
    names = (f"{stem}{ending}" for stem in (path, path / "index") for ending in _ENDINGS)
    return next(filter(is_file, map(Path, names)), None)


class Resolver:
    def __init__(self, packages: Packages, reader: Tolerant) -> None:
        self._packages = packages
        self._reader = reader
        folder = packages.own.folder
        config = first_file(folder, "tsconfig.json", "jsconfig.json")
        self._aliases = [*self._of_babel(folder), *(self._of_typescript(config) if config else ())]
        self._aliases.sort(key=lambda alias: -len(alias[0].partition("*")[0]))

    def places(self, importer: Path, specifier: str) -> list[Path]:
        """Where it may be, without the endings that Metro tries. Empty for an installed package."""
        found = [importer.parent / specifier] if specifier.startswith(".") else self._named(specifier)
        paths = (Path(os.path.normpath(path)) for path in found)
        return [path for path in paths if "node_modules" not in path.parts[len(importer.parent.parts) :]]

    def _named(self, specifier: str) -> list[Path]:
        name = package_of(specifier)
        if local := self._packages.local.get(name):
            mains = (m for key in ("react-native", "source", "main") for m in texts(local.fields.get(key)))
            inside = specifier[len(name) + 1 :]
            return [
                local.folder / each
                for each in ((inside, f"src/{inside}") if inside else (*mains, "src", "."))
            ]
        if name in self._packages.plugins or self._packages.undeclared(name).runtime:
            return []
        found = []
        for pattern, target in self._aliases:
            head, star, tail = pattern.partition("*")
            if specifier == pattern or (star and specifier.startswith(head) and specifier.endswith(tail)):
                path = Path(target.replace("*", specifier.removeprefix(head).removesuffix(tail)))
                # A pattern that takes any name also takes those of installed packages.
                found += [path] if head or is_file(path) or script_at(path) else []
        return found

    def _of_babel(self, folder: Path) -> Iterator[tuple[str, str]]:
        config = first_file(folder, *_BABEL)
        text = self._reader.read(Blob.text, optional_file(config, self._reader)) if config else None
        for aliases in _ALIASES.findall(without_comments(text or "")):
            for name, target in _ALIAS.findall(aliases):
                yield name, str(folder / target)
                yield f"{name}/*", str(folder / target / "*")

    def _of_typescript(self, config: Path, depth: int = 0) -> Iterator[tuple[str, str]]:
        fields = self._reader.read(read_json, optional_file(config, self._reader)) or {}
        options = table(fields.get("compilerOptions"))
        bases = [config.parent / base for base in texts(options.get("baseUrl"))]
        for pattern, targets in table(options.get("paths")).items():
            yield from ((pattern, str((*bases, config.parent)[0] / target)) for target in texts(targets))
        yield from (("*", str(base / "*")) for base in bases)
        parents = [each for each in texts(fields.get("extends")) if each.startswith(".")]
        if parents and "paths" not in options and depth < _MOST_EXTENDED:
            parent = config.parent / f"{parents[-1].removesuffix('.json')}.json"
            yield from self._of_typescript(parent, depth + 1)
