"""Baselines: the results that an app already had when it adopted the gate."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from droidtf.config.baseline_file import VERSION, Entry, encode_entries, read_entries
from droidtf.config.fields import names_variant
from droidtf.core.findings import Finding, Location, Origin, Result, Severity, Subject, Unchecked, parts_of
from droidtf.core.records import replace
from droidtf.core.report import Ignored, Report, narrowed
from droidtf.io import output_guard
from droidtf.io.blobs import StrPath
from droidtf.io.repository import repository_root
from droidtf.io.writing import write_atomically

_Accepted = dict[tuple[str, str], list[Entry]]
"""By rule and subject."""


def apply_baseline(report: Report, path: StrPath) -> Report:
    """A copy of `report` without what the baseline lists, and with a note for each stale entry."""
    version, entries = read_entries(path)
    accepted = _by_subject(entries)
    rest = replace(report, findings=[], unchecked=[], ignored=list(report.ignored))
    left = []
    for result in report.results:
        if new := _new_parts(result, accepted, report):
            left.append(narrowed(result, new))
        else:
            rest.ignored.append(Ignored(result, "in the baseline"))
    rest.add([*left, *(_stale(entry, path) for entry in _gone(accepted, report))])
    used = (entry for result in report.results for entry in accepted.get((result.rule, result.subject), ()))
    if any(entry.anywhere for entry in (entries if version < VERSION else used)):
        rest.add([_outdated(path)])
    return rest


def write_baseline(
    report: Report, path: StrPath, *, command: str = "check", variant: str | None = None
) -> int:
    """Record the report's results, and return their number. What another run recorded is kept."""
    # Reading first also refuses to replace a file that is not a baseline.
    old = read_entries(path)[1] if Path(path).is_file() and Path(path).stat().st_size else []
    current = [
        replace(_entry(parts, report), count=count, command=command, variants=(variant,) if variant else ())
        for result in report.results
        for parts, count in _alike(result)
    ]
    present = _by_subject(current)
    kept = (
        _without_variant(entry, report, variant) if _is_superseded(entry, report, command, present) else entry
        for entry in old
    )
    write_atomically(path, encode_entries(_joined([*filter(None, kept), *current])), output_guard.BASELINE)
    return len(report.results)


def _by_subject(entries: Iterable[Entry]) -> _Accepted:
    accepted: _Accepted = {}
    for entry in entries:
        accepted.setdefault((entry.rule, entry.subject), []).append(entry)
    return accepted


def _alike(result: Result) -> Iterator[tuple[list[Result], int]]:
    """The parts that an entry cannot tell apart, the most severe first, and how many they count for."""
    groups: dict[Hashable, list[Result]] = defaultdict(list)
    for part in sorted(parts_of(result), key=lambda part: _severity(part).rank):
        groups[replace(part.occurrence, site=None)].append(part)
    return ((parts, len({each for part in parts for each in _items(part)})) for parts in groups.values())


def _items(part: Result) -> Iterable[Hashable]:
    """Its call, or else each place that went unchecked."""
    is_of_places = isinstance(part, Unchecked) and part.occurrence.site is None
    return part.locations if is_of_places and part.locations else [part.occurrence.site]


def _severity(part: Result) -> Severity:
    return part.severity if isinstance(part, Finding) else Severity.ERROR


def _entry(parts: list[Result], report: Report) -> Entry:
    part, at = parts[0], parts[0].occurrence
    origin = at.origin or _sole_origin(report)
    entry = Entry(part.rule, part.subject, origin.module, origin.package, at.call, at.abi)
    return replace(entry, symbols=at.symbols, severity=_severity(part), input=origin.input)


def _sole_origin(report: Report) -> Origin:
    """For a result that belongs to no app, such as one of `graph-check`: its path in the repository."""
    if report.origins or not report.inputs:
        return Origin()
    file, here = Path(os.path.realpath(report.inputs[0])), Path.cwd().resolve()
    root = repository_root(here) or here
    shared = next((folder for folder in file.parents if root.is_relative_to(folder)), file.anchor)
    return Origin(input=file.relative_to(shared).as_posix())


def _new_parts(result: Result, accepted: _Accepted, report: Report) -> list[Result]:
    entries = accepted.get((result.rule, result.subject), [])
    new = []
    for parts, count in _alike(result):
        origin = parts[0].occurrence.origin
        variants = [origin.variant] if origin and origin.variant else report.variants_of(result)
        fitting = [e for e in entries if _describes(e, parts[0]) and _reaches(e, parts[0], count)]
        # A package that does not say which variant it is has none, and so passes.
        if not fitting or not all(any(names_variant(e.variants, [v]) for e in fitting) for v in variants):
            new += parts
    return new


def _describes(entry: Entry, part: Result) -> bool:
    at = part.occurrence
    return entry.anywhere or ((entry.call, entry.abi) == (at.call, at.abi) and _is_of(entry, at.origin))


def _reaches(entry: Entry, part: Result, count: int) -> bool:
    """Whether the fault has grown no worse."""
    is_known = set(part.occurrence.symbols) <= set(entry.symbols)
    return entry.anywhere or (
        is_known and count <= entry.count and _severity(part).rank >= entry.severity.rank
    )


def _is_of(entry: Entry, origin: Origin | None) -> bool:
    """A package alone does not show its module, so only what both sides know is compared."""
    pairs = ((entry.module, origin.module), (entry.package, origin.package)) if origin else ()
    return all(recorded == seen for recorded, seen in pairs if recorded and seen)


def _has_input_of(entry: Entry, report: Report) -> bool:
    if entry.input is None:
        return True
    origins = report.origins or {_sole_origin(report)}
    return any(origin.input == entry.input and _is_of(entry, origin) for origin in origins)


def _gone(accepted: _Accepted, report: Report) -> Iterator[Entry]:
    present: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in (*report.results, *(each.result for each in report.ignored)):
        present[result.rule, result.subject] += parts_of(result)
    for key, entries in accepted.items():
        for entry in entries if key[0] in report.exhausted else ():
            could_show = _has_input_of(entry, report) and names_variant(entry.variants, report.variants)
            if could_show and not any(_describes(entry, part) for part in present[key]):
                yield entry


def _is_superseded(entry: Entry, report: Report, command: str, present: _Accepted) -> bool:
    """Whether this run has the last word on the entry. One of version 1 does not say which run made it."""
    if entry.anywhere:
        return (entry.rule, entry.subject) in present
    return entry.command == command and _has_input_of(entry, report)


def _without_variant(entry: Entry, report: Report, variant: str | None) -> Entry | None:
    """What is left of an entry for the variants that this run did not check."""
    if not entry.variants:
        return entry if variant else None
    checked = [name for name in entry.variants if names_variant([name], report.variants)]
    others = tuple(name for name in entry.variants if name not in ([variant] if variant else checked))
    return replace(entry, variants=others) if others else None


def _joined(entries: Iterable[Entry]) -> Iterator[Entry]:
    """One entry for those that differ only in their variants."""
    groups: dict[Entry, set[str | None]] = defaultdict(set)
    for entry in entries:
        groups[replace(entry, variants=())].update(entry.variants or [None])
    for entry, names in groups.items():
        yield entry if None in names else replace(entry, variants=tuple(sorted(filter(None, names))))


def _stale(entry: Entry, path: StrPath) -> Finding:
    where = ", ".join(filter(None, (entry.module, entry.call, entry.abi)))
    again = f", or run `droidtf {entry.command}` again with --write-baseline" if entry.command else ""
    return Finding(
        "stale-baseline",
        Severity.NOTE,
        Subject(entry.rule, entry.subject),
        f"the baseline lists {entry.rule} for `{entry.subject}`{where and f' ({where})'}, "
        "which is no longer found",
        remedy=f"remove the entry{again}, so that the fault cannot come back unseen",
        locations=(Location(str(path), role="config"),),
    )


def _outdated(path: StrPath) -> Finding:
    return Finding(
        "old-baseline",
        Severity.NOTE,
        Path(path).name,
        "the baseline has entries of version 1, which also hide their fault in a new call, app or ABI",
        remedy="run the same command once with --write-baseline, "
        "on a revision whose findings are all accepted",
        locations=(Location(str(path), role="config"),),
    )
