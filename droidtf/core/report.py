"""Everything that one run found, in a form that any renderer can print."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from droidtf.core.findings import Finding, Origin, Result, ResultT, Severity, Unchecked, parts_of
from droidtf.core.records import Record, replace

_Key = tuple[str, str, str | None]


class Section(Record):
    """Facts shown beside the findings, such as the ABI matrix or a model's tensors."""

    key: str
    """The JSON report lists the `data` of every section with this key under that key."""
    title: str
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    notes: tuple[str, ...] = ()
    data: Mapping[str, Any] = {}
    shows_fault: bool = False
    """A brief report keeps it."""


class Tally(NamedTuple):
    checked: Counter[str]
    seen: Counter[str]


class Ignored(Record):
    """A result that an ignore or a baseline took out of the report."""

    result: Result
    reason: str


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    checked: Counter[str] = field(default_factory=Counter)
    """How many things were checked, by plural noun: models, tensors, libraries, calls, files."""
    seen: Counter[str] = field(default_factory=Counter)
    """How many were found, for the nouns where some may go unchecked."""
    conclusions: list[str] = field(default_factory=list)
    """Closing sentences, such as the oldest API level that loads the app."""
    routine: set[str] = field(default_factory=set)
    """The conclusions that report no fault."""
    is_brief: bool = False
    """The text leaves out what was fine, unless it is asked to be verbose."""
    tallies: dict[str, Tally] = field(default_factory=dict)
    """By app, where there are several."""
    ignored: list[Ignored] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    """The files and folders that the run was given."""
    outputs: list[str] = field(default_factory=list)
    """Those that it was told to write, and that its sentences may name."""
    variants: set[str] = field(default_factory=set)
    """The build variants that were checked, where they are known."""
    declared_variants: set[str] = field(default_factory=set)
    """Every variant of the apps' modules. Empty unless the scripts of each were read."""
    may_have_more_variants: bool = False
    origins: set[Origin] = field(default_factory=set)
    """The builds that were checked."""
    configs: list[str] = field(default_factory=list)
    """The config files that were applied."""
    found_in: dict[_Key, set[str]] = field(default_factory=dict)
    """The variants behind each included result, by rule, subject and app."""
    exhausted: set[str] = field(default_factory=set)
    """The rules for which this run would have shown every finding. Only their ignores can be stale."""
    checked_in: dict[tuple[str, str | None], str] = field(default_factory=dict)
    """For a location's path and entry in a built package, the project's file that answers for it."""
    patch: bytes = b""
    """The edits of `fix`, as a unified diff."""

    def add(self, results: Iterable[Result]) -> None:
        """Add results. One cause gives one result, so those with the same rule and subject merge."""
        new = list(results)
        self.findings = _merged([*self.findings, *(r for r in new if isinstance(r, Finding))])
        self.findings.sort(key=lambda finding: finding.severity.rank)
        self.unchecked = _merged([*self.unchecked, *(r for r in new if isinstance(r, Unchecked))])

    def include(self, *others: "Report") -> None:
        """Take in other reports. Give them all at once: each call merges everything anew."""
        reports = (self, *others)
        self.add(result for other in others for result in other.results)
        self.sections = list({repr(each): each for report in reports for each in report.sections}.values())
        self.conclusions = list(dict.fromkeys(line for report in reports for line in report.conclusions))
        self.configs = list(dict.fromkeys(path for report in reports for path in report.configs))
        self.ignored = list(
            {_key(each.result): each for report in reports for each in report.ignored}.values()
        )
        for other in others:
            self.checked.update(other.checked)
            self.seen.update(other.seen)
            self.routine |= other.routine
            self.tallies |= other.tallies
            self.variants |= other.variants
            self.origins |= other.origins
            self.exhausted |= other.exhausted
            self.checked_in |= other.checked_in
            for result in other.results:
                self.found_in.setdefault(_key(result), set()).update(other.variants_of(result))

    def without(self, reason_to_ignore: Callable[[Result], str | None]) -> "Report":
        """A copy in which each result that is given a reason has moved to `ignored`."""
        reasons = [(result, reason_to_ignore(result)) for result in self.results]
        ignored = [Ignored(result, reason) for result, reason in reasons if reason]
        rest = replace(self, findings=[], unchecked=[], ignored=self.ignored + ignored)
        rest.add(result for result, reason in reasons if not reason)
        return rest

    def variants_of(self, result: Result) -> set[str]:
        return self.found_in.get(_key(result)) or self.variants

    @property
    def results(self) -> list[Result]:
        return [*self.findings, *self.unchecked]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    def passed(self, *, strict: bool = False) -> bool:
        """Whether there is no error and, if `strict`, no warning and nothing unchecked."""
        return not self.errors and not (strict and (self.warnings or self.unchecked))


def join_builds(builds: Sequence[Report], app: str | None) -> Report:
    """One report for the variants or APKs of one app. A finding that only some variants have says which."""
    joined = Report()
    joined.include(*builds)
    # Builds share their code and models, so each counts once, and as checked only if every build checked it.
    for noun in (noun for noun in ("models", "calls", "tensors") if joined.seen[noun]):
        joined.seen[noun] = max(build.seen[noun] for build in builds)
        joined.checked[noun] = joined.seen[noun] - max(b.seen[noun] - b.checked[noun] for b in builds)
    joined.tallies = {app: Tally(joined.checked.copy(), joined.seen.copy())} if app else {}

    def qualified(finding: Finding) -> Finding:
        variants = joined.variants_of(finding)
        return replace(
            finding, only_in=() if variants == joined.variants else tuple(sorted(variants)), app=app
        )

    return replace(
        joined,
        findings=list(map(qualified, joined.findings)),
        unchecked=[replace(item, app=app) for item in joined.unchecked],
        found_in={(rule, subject, app): found for (rule, subject, _), found in joined.found_in.items()},
    )


def narrowed(result: Result, parts: list[Result]) -> Result:
    """The result as it would be with only these of its parts."""
    return result if len(parts) == len(parts_of(result)) else replace(_as_one(parts), app=result.app)


def _key(result: Result) -> _Key:
    return result.rule, result.subject, result.app


def _merged(results: list[ResultT]) -> list[ResultT]:
    groups: dict[_Key, list[ResultT]] = {}
    for result in results:
        groups.setdefault(_key(result), []).append(result)
    return [_as_one(group) for group in groups.values()]


def _as_one(group: list[ResultT]) -> ResultT:
    """The most severe, with the places of all."""
    group.sort(key=lambda result: result.severity.rank if isinstance(result, Finding) else 0)
    locations = tuple(dict.fromkeys(location for result in group for location in result.locations))
    if len(group) == 1 and locations == group[0].locations:
        return group[0]
    parts = {(part, part.occurrence): part for result in group for part in parts_of(result)}
    changes: dict[str, Any] = {"locations": locations, "parts": tuple(parts.values())}
    return replace(group[0], **changes)
