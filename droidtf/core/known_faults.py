"""The known faults of Maven artifacts, and the releases that a fix may name: `dependencies.toml`, typed."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple

from droidtf.core.catalog import facts
from droidtf.core.records import Record
from droidtf.core.releases import Release, Version, format_version, parse_version


class Coordinate(NamedTuple):
    artifact: str
    """GROUP:NAME."""
    version: Version

    @property
    def name(self) -> str:
        return self.artifact.partition(":")[2]

    def __str__(self) -> str:
        return f"{self.artifact}:{format_version(self.version)}"


class KnownFault(Record, kw_only=True):
    """The table's header says what each kind and field means."""

    artifacts: Sequence[str]
    kind: Literal["pages", "import", "min-sdk", "namespace", "class", "crash"]
    source: str
    since: str = ""
    until: str = ""
    abis: Sequence[str] = ("arm64-v8a", "x86_64")
    library: str = ""
    symbol: str = ""
    api: int = 0
    namespace: str = ""
    devices: str = ""

    def is_in(self, coordinate: Coordinate) -> bool:
        version = coordinate.version
        is_within = (
            (parse_version(self.since) or version) <= version <= (parse_version(self.until) or version)
        )
        return is_within and coordinate.artifact in self.artifacts

    @property
    def caveat(self) -> str:
        return {
            "pages": "has libraries for 4 KB pages",
            "namespace": "does not build under AGP 9's defaults",
            "class": f"lacks {self.symbol}",
            "crash": f"crashes on {self.devices}",
        }.get(self.kind, f"needs minSdk {self.api}")


@cache
def known_faults() -> Sequence[KnownFault]:
    return [KnownFault(**row) for row in facts("dependencies.toml")["faults"]]


def faults_of(coordinate: Coordinate) -> list[KnownFault]:
    return [fault for fault in known_faults() if fault.is_in(coordinate)]


def coordinate_of(release: Release) -> Coordinate | None:
    """`None` for a release whose version is open, or of whose artifact nothing is known."""
    artifacts = (artifact for fault in known_faults() for artifact in fault.artifacts)
    artifact = next((each for each in artifacts if each.endswith(f":{release.artifact}")), None)
    return Coordinate(artifact, release.version) if artifact and release.version else None


def recommended(
    current: Coordinate, will_do: Callable[[Coordinate], bool] = lambda _: True
) -> Coordinate | None:
    """The oldest sound release that is later than `current`, or that succeeds its artifact."""
    for row in facts("dependencies.toml")["recommended"]:
        for version in filter(None, map(parse_version, row["versions"])):
            is_later = row["artifact"] == current.artifact and version > current.version
            candidate = Coordinate(row["artifact"], version)
            if (is_later or current.artifact in row.get("replaces", ())) and will_do(candidate):
                return candidate
    return None


def caveats(coordinate: Coordinate | None) -> str:
    """What to say after the name of a release in a fix."""
    told = [fault.caveat for fault in faults_of(coordinate)] if coordinate else []
    return f" (it {' and '.join(told)})" if told else ""


def move_to(wanted: Coordinate, current: Coordinate) -> str:
    instead = f" in place of {current.name}" if wanted.artifact != current.artifact else ""
    return f"depend on {wanted}{caveats(wanted)}{instead}"


def upgrade(current: Release, oldest: Sequence[Release]) -> str | None:
    """How to get a sound release that is no older than its artifact's entry in `oldest`."""
    least = {each.artifact: each.version or () for each in oldest}
    start = coordinate_of(current) or next(filter(None, map(coordinate_of, oldest)), None)
    if start is None:
        return None
    # A variant of an artifact, such as one for a vendor's accelerator, has no row of its own.
    start = start if start.name == current.artifact else start._replace(version=(0, 0, 0))
    wanted = recommended(start, lambda each: each.version >= least.get(each.name, each.version))
    if wanted and (wanted.name in least or wanted.name != start.name):
        return move_to(wanted, start)
    return None
