"""The plugins through which a cross-platform app reaches a runtime, and the release that each one brings."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from droidtf.core import registry
from droidtf.core.findings import Location
from droidtf.core.known_faults import caveats, coordinate_of
from droidtf.core.records import Record
from droidtf.core.registry import Runtime
from droidtf.core.releases import Release, Version, find_release, format_version, parse_version

ANY_VERSION: tuple[Version, Version] = ((0, 0, 0), (10**6, 0, 0))


class Plugin(Record):
    name: str
    versions: tuple[Version, Version]
    """The oldest that the project may get, and the first that it cannot."""
    location: Location
    upgrade: str
    """How to ask for another `{version}` of it, in the project's own files."""
    is_published: bool = True
    """False for a copy from a folder or a repository, which may bring anything."""

    @property
    def runtime(self) -> Runtime | None:
        """The descriptor that says what it brings, if there is one."""
        described = (each for each in registry.runtimes().values() if each.plugin)
        return next(
            (each for each in described if any(fnmatchcase(self.name, p) for p in each.signs["plugins"])),
            None,
        )

    def is_before(self, version: Version) -> bool | None:
        """`None` if the project allows versions on both sides."""
        return True if self.versions[1] <= version else False if self.versions[0] >= version else None

    @property
    def asset_prefixes(self) -> list[str]:
        """What it may put before the name of an asset that it is asked to load."""
        prefix = self.runtime.plugin.get("asset_prefix") if self.runtime else None
        is_old = self.is_before(parse_version(prefix["before"]) or ANY_VERSION[0]) if prefix else False
        return [*([] if is_old else [""]), *([prefix["text"]] if prefix and is_old is not False else [])]

    @property
    def coordinates(self) -> list[str]:
        """The Maven artifacts that it may bring, with a version only where that is certain."""
        table = self._brings
        ends = [*list(table)[1:], ANY_VERSION[1]]
        allowed = zip(table.items(), ends, strict=False)
        found = {
            each for (start, each), end in allowed if start < self.versions[1] and self.versions[0] < end
        }
        newest = self.runtime and parse_version(self.runtime.plugin.get("newest", ""))
        if len(found) == 1 and self.is_published and newest and self.is_before(successor(newest)):
            return [each for each in found if each]
        return sorted({":".join(each.split(":")[:2]) for each in found if each})

    def brings(self, release: Release) -> bool:
        """False for a release that the app's own build puts in the place of the plugin's."""
        own = filter(None, map(find_release, self.coordinates))
        return any(each == release or (each.runtime is release.runtime and not each.version) for each in own)

    def upgrade_to(self, wanted: Iterable[Release]) -> str | None:
        """How to get its first later version that brings one of these releases, or a newer one."""
        least = {each.artifact: each.version for each in wanted if each.version}
        return self.upgrade_until(
            lambda each: (each.version or ()) >= least.get(each.artifact, ANY_VERSION[1])
        )

    def upgrade_until(self, will_do: Callable[[Release], bool]) -> str | None:
        for version, coordinate in self._brings.items():
            release = find_release(coordinate)
            if release and release.version and version > self.versions[0] and will_do(release):
                request = self.upgrade.format(name=self.name, version=format_version(version))
                return f"{request}, which brings {release}{caveats(coordinate_of(release))}"
        return None

    @property
    def _brings(self) -> dict[Version, str]:
        table = self.runtime.plugin["brings"] if self.runtime else {}
        return {parse_version(since) or ANY_VERSION[0]: coordinate for since, coordinate in table.items()}

    def __str__(self) -> str:
        low, high = self.versions
        return f"{self.name} {format_version(low)}" if high == successor(low) else self.name


class BroughtRelease(Release, eq=False):
    """A release that only another version of a plugin changes."""

    plugin: Plugin


def successor(version: Version) -> Version:
    return version[0], version[1], version[2] + 1


def attributed(releases: Iterable[Release], plugins: Iterable[Plugin]) -> tuple[Release, ...]:
    def attribute(release: Release) -> Release:
        plugin = next((plugin for plugin in plugins if plugin.brings(release)), None)
        return BroughtRelease(release.artifact, release.version, plugin) if plugin else release

    return tuple(map(attribute, releases))


def plugin_remedy(release: Release, wanted: Iterable[Release], otherwise: str) -> str | None:
    """The fix for a release that is too old, if a plugin brings it."""
    if not isinstance(release, BroughtRelease):
        return None
    if upgrade := release.plugin.upgrade_to(wanted):
        return f"{upgrade}; or {otherwise}"
    return f"{otherwise}; no version of {release.plugin.name} is known to bring a release that loads it"
