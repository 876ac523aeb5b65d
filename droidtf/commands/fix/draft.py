"""A project's files with edits applied, in memory."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from droidtf.core.findings import Edit, parts_of
from droidtf.core.records import replace
from droidtf.core.report import Report
from droidtf.io.blobs import drafted
from droidtf.io.editable import Editable
from droidtf.io.writing import Change


@dataclass(frozen=True)
class Repair:
    """The edits of one finding, which are made together. It stays equal while other edits move its place."""

    rule: str
    subject: str
    paths: tuple[str, ...]
    words: tuple[str, ...]
    """Those of its new text."""
    edits: tuple[Edit, ...] = field(compare=False)

    def lies_in(self, folder: Path) -> bool:
        return all(Path(edit.span.path).is_relative_to(folder) for edit in self.edits)


def repairs_of(report: Report) -> list[Repair]:
    return [
        Repair(
            part.rule,
            part.subject,
            tuple(dict.fromkeys(edit.span.path for edit in edits)),
            tuple(edits[-1].text.split()),
            tuple(map(_past_links, edits)),
        )
        for finding in report.findings
        for part in parts_of(finding)
        if (edits := part.safe_edits)
    ]


def _past_links(edit: Edit) -> Edit:
    return replace(edit, span=replace(edit.span, path=os.path.realpath(edit.span.path)))


@dataclass
class Draft:
    repairs: list[Repair] = field(default_factory=list)
    old: dict[str, bytes] = field(default_factory=dict)
    new: dict[str, bytes] = field(default_factory=dict)

    @property
    def changes(self) -> list[Change]:
        return [Change(Path(path), self.old[path], self.new[path]) for path in sorted(self.new)]

    def apply(self, repairs: Iterable[Repair]) -> None:
        """One that overlaps an earlier one is left for the next check to make anew."""
        by_file: dict[str, dict[Edit, None]] = {}
        for repair in repairs:
            if not any(_clash(a, b) for a in repair.edits for b in by_file.get(a.span.path, ())):
                self.repairs.append(repair)
                for edit in repair.edits:
                    by_file.setdefault(edit.span.path, {})[edit] = None
        with drafted(self.new):
            files = [Editable(path) for path in by_file]
        for file in files:
            self.old.setdefault(file.path, file.data)
            self.new[file.path] = file.with_edits(by_file[file.path])


def _clash(one: Edit, other: Edit) -> bool:
    """Two insertions at one place clash too: each may open the block that the other needs."""
    return one != other and one.span.start <= other.span.end and other.span.start <= one.span.end
