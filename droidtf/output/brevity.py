"""Makes one entry of the results that have one cause, and keeps the list of what was not checked short."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from droidtf.core.findings import Finding, Unchecked
from droidtf.core.records import replace

_MOST_SUBJECTS = 8
_LINES_FOR_EACH_RULE = 2


class Topic(NamedTuple):
    """The unchecked items of one rule."""

    rule: str
    shown: Sequence[Unchecked]
    hidden: int


def by_reason(items: Iterable[Unchecked]) -> list[tuple[Unchecked, int]]:
    """One item for all that share a rule and a reason, with their number."""
    groups: dict[tuple[str, str], list[Unchecked]] = {}
    for item in items:
        groups.setdefault((item.rule, item.reason), []).append(item)
    joined = []
    for (rule, reason), group in groups.items():
        subjects = list(dict.fromkeys(item.subject for item in group))
        rest = f" and {len(subjects) - _MOST_SUBJECTS:,} more" if subjects[_MOST_SUBJECTS:] else ""
        locations = tuple(dict.fromkeys(location for item in group for location in item.locations))
        about = ", ".join(subjects[:_MOST_SUBJECTS]) + rest
        joined.append((Unchecked(rule, about, reason, locations), len(group)))
    return joined


def topics(items: Iterable[Unchecked], lines: int) -> Iterator[Topic]:
    """Every rule is shown, with its commonest reason. The lines that are left go to the next commonest."""
    ranked = sorted(by_reason(items), key=lambda entry: -entry[1])
    firsts = {entry[0].rule: entry for entry in reversed(ranked)}
    others = [entry for entry in ranked if entry is not firsts[entry[0].rule]]
    spare = max(0, lines - _LINES_FOR_EACH_RULE * len(firsts))
    for rule in sorted(firsts):
        shown = [item for item, _ in (firsts[rule], *others[:spare]) if item.rule == rule]
        yield Topic(rule, shown, sum(count for item, count in others[spare:] if item.rule == rule))


def across_apps(findings: Iterable[Finding]) -> Iterator[Finding]:
    """One finding for the apps that have the very same."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        groups.setdefault(
            (finding.rule, finding.severity, finding.subject, finding.message, finding.fix), []
        ).append(finding)
    for first, *rest in groups.values():
        locations = tuple(dict.fromkeys(place for each in (first, *rest) for place in each.locations))
        apps = {each.app for each in (first, *rest)}
        where = (f"{len(apps)} apps",) if len(apps) > 1 else first.only_in
        yield replace(first, locations=locations, only_in=where) if rest else first


def sharing_a_fix(findings: Iterable[Finding]) -> Iterator[list[Finding]]:
    runs = groupby(findings, key=lambda each: (each.rule, each.severity, each.fix or each.subject))
    return (list(run) for _, run in runs)
