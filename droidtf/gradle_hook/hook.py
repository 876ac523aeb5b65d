"""Writes `gradle/droidtf.gradle` into a project, and says how to apply it."""

import hashlib
from enum import StrEnum
from pathlib import Path

from droidtf.app.gradle.selection import find_targets
from droidtf.app.gradle.tree import shown
from droidtf.core import registry
from droidtf.core.errors import InputError, OutputError
from droidtf.core.records import Record
from droidtf.io import output_guard
from droidtf.io.blobs import FileBlob, StrPath
from droidtf.io.writing import write_atomically

_SCRIPT = Path(__file__).with_name("droidtf.gradle")
_STAMP = "// Written by `droidtf gradle-hook`, which leaves an edited copy alone. Checksum: "
_GROOVY_LINE = 'apply from: "$rootDir/gradle/droidtf.gradle"'
_KOTLIN_LINE = 'apply(from = "$rootDir/gradle/droidtf.gradle")'


class Change(StrEnum):
    WRITTEN = "was written"
    UPDATED = "was updated"
    NONE = "is up to date"


class Installation(Record):
    script: Path
    change: Change
    lines_to_add: dict[Path, str]
    """For each app module's build script that does not apply the hook yet."""


def install_hook(project: StrPath, *, force: bool = False) -> Installation:
    """`project` is the root of a build, one of its app modules, or a folder with one build below it."""
    if not Path(project).is_dir():
        raise InputError(f"{project}: {'is not a folder' if Path(project).exists() else 'no such folder'}")
    builds: dict[Path, list[Path]] = {}
    for target in find_targets(project)[0]:
        if target.module.is_application:
            root = Path(shown(target.workspace.folder))
            builds.setdefault(root, []).append(Path(target.module.location.path))
    if not builds:
        raise InputError(f"{project}: holds no Gradle build with an Android app module")
    if len(builds) > 1:
        raise InputError(f"{project}: holds several Gradle builds; name one of {', '.join(map(str, builds))}")
    [(root, build_scripts)] = builds.items()
    script = root / "gradle" / _SCRIPT.name
    lines = {
        file: _KOTLIN_LINE if file.suffix == ".kts" else _GROOVY_LINE
        for file in build_scripts
        if not _applies_hook(file)
    }
    return Installation(script, _write(script, force=force), lines)


def _write(script: Path, *, force: bool) -> Change:
    artifacts = "".join(f"    '{name}',\n" for name in registry.artifacts())
    wanted = _stamped(FileBlob(_SCRIPT).text().replace("[ARTIFACTS]", f"[\n{artifacts}]"))
    present = FileBlob(script).text() if script.exists() else None
    if present == wanted:
        return Change.NONE
    if present and not force and present != _stamped(present.partition("\n")[2]):
        raise OutputError(f"{script}: has been edited; pass --force to replace it")
    write_atomically(script, wanted.encode(), output_guard.GRADLE_HOOK)
    return Change.WRITTEN if present is None else Change.UPDATED


def _stamped(body: str) -> str:
    """The checksum tells an older release's copy, which may be replaced, from an edited one."""
    return f"{_STAMP}{hashlib.sha256(body.encode()).hexdigest()[:16]}\n{body}"


def _applies_hook(build_script: Path) -> bool:
    lines = FileBlob(build_script).text().splitlines()
    return any(line.lstrip().startswith("apply") and _SCRIPT.name in line for line in lines)
