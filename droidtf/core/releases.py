"""Releases of the inference runtimes, named as Maven names them."""

import re

from droidtf.core import registry
from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.core.registry import Artifact, Format, Runtime

Version = tuple[int, int, int]


class Release(Record):
    artifact: str
    version: Version | None
    """`None` where the build leaves it open, as with `+` or a nightly."""

    @property
    def runtime(self) -> Runtime:
        return registry.artifacts()[self.artifact]

    @property
    def traits(self) -> Artifact:
        return self.runtime.artifacts[self.artifact]

    def loads(self, kind: Format) -> bool:
        return self.runtime in kind.loaders

    def __str__(self) -> str:
        return f"{self.artifact}:{format_version(self.version)}" if self.version else self.artifact


def parse_version(text: str) -> Version | None:
    """The release that a Maven version pins, or `None` for a range or a nightly."""
    match = re.fullmatch(r"v?(\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?(?:-?(?:rc|alpha|beta)-?\d*)?", text.strip())
    version = (int(match[1]), int(match[2]), int(match[3] or 0)) if match else None
    return version if version != (0, 0, 0) else None


def format_version(version: Version) -> str:
    return ".".join(map(str, version))


def find_release(coordinate: str) -> Release | None:
    """The release that `[GROUP:]NAME[:VERSION][@aar]` names, if it names one."""
    parts = coordinate.strip().lower().partition("@")[0].split(":")
    for position, artifact in enumerate(parts[:2]):
        if artifact in registry.artifacts():
            return Release(artifact, parse_version(parts[position + 1]) if parts[position + 1 :] else None)
    return None


def parse_release(text: str) -> Release:
    release = find_release(text)
    if release is None:
        names = ", ".join(registry.artifacts())
        raise InputError(f"`{text}` is not a known runtime; write NAME:VERSION with one of {names}")
    return release
