"""`pubspec.yaml` and `pubspec.lock`."""

import os
from functools import lru_cache
from pathlib import Path

import yaml

from droidtf.core.errors import InputError
from droidtf.core.findings import Location
from droidtf.core.records import Record, field
from droidtf.io.blobs import Blob

Node = yaml.Node | None


class Dependency(Record):
    constraint: str
    location: Location
    folder: Path | None = None
    is_hosted: bool = True


class AssetEntry(Record):
    path: str
    location: Location
    flavours: tuple[str, ...] = ()
    platforms: tuple[str, ...] = ()
    is_transformed: bool = False

    def covers(self, key: str) -> bool:
        """A folder stands for its own files, and not for those of its subfolders."""
        return self.path in (key, key[: key.rfind("/") + 1])


class Pubspec(Record, kw_only=True):
    folder: Path
    location: Location
    """Of its `assets:`, or else of the file."""
    name: str = ""
    version: str = ""
    dependencies: dict[str, Dependency] = field(default_factory=dict)
    overrides: dict[str, Dependency] = field(default_factory=dict)
    assets: tuple[AssetEntry, ...] = ()
    members: tuple[str, ...] = ()
    """The folders of the workspace whose root it is."""
    is_member: bool = False


class Locked(Record):
    version: str
    location: Location
    is_hosted: bool
    is_for_development: bool


def read_pubspec(folder: Path, blob: Blob) -> Pubspec:
    top = _fields(_parse(blob))
    assets = _fields(top.get("flutter")).get("assets")
    return Pubspec(
        folder=folder,
        location=blob.at("build", line=assets.start_mark.line + 1 if assets else None),
        name=_text(top.get("name")),
        version=_text(top.get("version")),
        dependencies=_dependencies(folder, blob, top.get("dependencies")),
        overrides=_dependencies(folder, blob, top.get("dependency_overrides")),
        assets=tuple(_entry(blob, node) for node in _items(assets)),
        members=tuple(map(_text, _items(top.get("workspace")))),
        is_member=_text(top.get("resolution")) == "workspace",
    )


def read_lock(blob: Blob) -> dict[str, Locked]:
    locked = {}
    for name, node in _fields(_fields(_parse(blob)).get("packages")).items():
        fields = _fields(node)
        version, kind, source = (_text(fields.get(key)) for key in ("version", "dependency", "source"))
        at = blob.at("build", f"{name} {version}", fields.get("version", node).start_mark.line + 1)
        locked[name] = Locked(version, at, source == "hosted", kind == "direct dev")
    return locked


def _dependencies(folder: Path, blob: Blob, node: Node) -> dict[str, Dependency]:
    found = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        fields = _fields(value)
        constraint, path = _text(fields.get("version", value)), _text(fields.get("path"))
        found[_text(key)] = Dependency(
            constraint,
            blob.at("build", f"{_text(key)}: {constraint}".removesuffix(": "), key.start_mark.line + 1),
            Path(os.path.normpath(folder / path.replace("\\", "/"))) if path else None,
            is_hosted=not path and "git" not in fields,
        )
    return found


def _entry(blob: Blob, node: yaml.Node) -> AssetEntry:
    fields = _fields(node)
    path = _text(fields.get("path", node))
    return AssetEntry(
        path.removeprefix("./"),
        blob.at("build", path, node.start_mark.line + 1),
        tuple(map(_text, _items(fields.get("flavors")))),
        tuple(map(_text, _items(fields.get("platforms")))),
        bool(_items(fields.get("transformers"))),
    )


def _parse(blob: Blob) -> Node:
    try:
        # Dart's parser takes a tab between tokens, and PyYAML does not.
        return _composed(blob.text().replace("\t", " "))
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{blob}: is not valid YAML{line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{blob}: is not valid YAML") from None


@lru_cache(maxsize=256)
def _composed(text: str) -> Node:
    """Each variant of each project in a repository reads the packages that they share."""
    node: Node = yaml.compose(text, yaml.SafeLoader)
    return node


def _fields(node: Node) -> dict[str, yaml.Node]:
    return {_text(key): value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def _items(node: Node) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _text(node: Node) -> str:
    return str(node.value) if isinstance(node, yaml.ScalarNode) else ""
