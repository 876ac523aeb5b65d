"""Chooses the file and line of a repository at which a code host shows a result."""

from pathlib import Path

from droidtf.core.findings import Location, Result
from droidtf.core.records import Record
from droidtf.core.report import Report
from droidtf.output.paths import PortablePaths


class Anchor(Record):
    path: Path
    """Never absolute."""
    line: int | None


class Anchors:
    def __init__(self, report: Report, paths: PortablePaths) -> None:
        self._report = report
        self._paths = paths

    def of(self, result: Result) -> list[Anchor]:
        """At least one place, the best first: a line of source, then a file, then a package."""
        locations = [self._checked_in(location) for location in result.locations]
        locations.sort(key=lambda place: (place.entry is not None, place.line is None))
        locations = locations or [Location(next(iter(self._report.inputs), "."))]
        return list(dict.fromkeys(map(self._anchor, locations)))

    def _checked_in(self, location: Location) -> Location:
        files = self._report.checked_in
        path = files.get((location.path, location.entry)) or files.get((location.path, None))
        return Location(path) if path else location

    def _anchor(self, location: Location) -> Anchor:
        return Anchor(self._paths.of(location.path), None if location.entry else location.line)
