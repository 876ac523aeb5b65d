"""What is wrong with one tensor, and how many files with one cause become one finding."""

from collections import Counter
from collections.abc import Iterable, Iterator

from droidtf.core.findings import Advice, Finding, Location, Result, Severity, Subject, Unchecked
from droidtf.core.records import Record, replace

_EXAMPLES = 5


class Fault(Record):
    rule: str
    severity: Severity | None
    """`None` for something that could not be decided."""
    cause: str
    """Ends the subject. Files with the same rule and cause share the first one's message."""
    message: str
    fix: Advice | str | None = None
    crash: str | None = None
    detail: str = ""
    """What is particular to this file."""


class Tally:
    """Groups files by cause, in memory that does not grow with their number."""

    def __init__(self, subject: Subject | str, *sides: Location) -> None:
        self._subject = subject
        self._sides = sides
        self._files = 0
        self._counts: Counter[tuple[str, str]] = Counter()
        self._groups: dict[tuple[str, str], tuple[Fault, list[Location]]] = {}

    def add(self, file: Location, faults: Iterable[Fault]) -> None:
        self._files += 1
        for fault in faults:
            self._counts[fault.rule, fault.cause] += 1
            _, examples = self._groups.setdefault((fault.rule, fault.cause), (fault, []))
            if len(examples) < _EXAMPLES:
                examples.append(replace(file, label=fault.detail or file.label))

    def results(self) -> Iterator[Result]:
        for key, (fault, examples) in self._groups.items():
            subject = Subject(self._subject, fault.cause)
            share = f" ({self._counts[key]:,} of {self._files:,} files)" if self._files > 1 else ""
            if fault.severity is None:
                yield Unchecked(fault.rule, subject, fault.message + share, tuple(examples))
            else:
                sides = (*self._sides, *examples)
                yield Finding(
                    fault.rule, fault.severity, subject, fault.message + share, fault.crash, fault.fix, sides
                )
