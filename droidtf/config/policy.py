"""Applies a config's severities and ignores to a report."""

import os
from collections.abc import Iterator
from pathlib import Path

from droidtf.config.config import Config, DeclaredModel, Ignore
from droidtf.config.fields import matches, names_every_variant, names_variant, suggestion
from droidtf.core.findings import Finding, Location, Result, Severity, Unchecked
from droidtf.core.records import replace
from droidtf.core.report import Report
from droidtf.core.variants import variant_names


def apply_config(report: Report, config: Config) -> Report:
    """A copy of `report` with the config's severities and ignores applied, and its unused ignores added."""
    ignores = [ignore for ignore in config.ignores if names_variant(ignore.variants, report.variants)]
    unused = [
        _unused(ignore, report)
        for ignore in ignores
        if ignore.rule in report.exhausted
        and not any(_covers(ignore, item, report) for item in report.results)
    ]
    applied = replace(report)
    applied.add([*unused, *_unknown_variants(config, report)])
    applied.findings = [_graded(finding, config) for finding in applied.findings]
    if config.path:
        applied.configs = [str(config.path)]
        applied.conclusions = [*report.conclusions, f"Settings are from {config.path}."]
    return applied.without(lambda result: _reason(result, ignores, report))


def _graded(finding: Finding, config: Config) -> Finding:
    if finding.rule not in config.severities:
        return finding
    parts = tuple(_graded(part, config) for part in finding.parts)
    return replace(finding, severity=config.severities[finding.rule], parts=parts)


def _unknown_variants(config: Config, report: Report) -> Iterator[Result]:
    if not report.declared_variants:
        return
    known = report.declared_variants | (report.variants if report.may_have_more_variants else set())
    entries: tuple[DeclaredModel | Ignore, ...] = (*config.models, *config.ignores)
    for entry in entries:
        for name in (name for name in entry.variants if not names_variant([name], known)):
            if report.may_have_more_variants:
                reason = (
                    "the config names this variant, which the scripts that could be followed do not declare"
                )
                yield Unchecked("unchecked-declaration", name, reason, (entry.location,))
            else:
                yield _unknown_variant(name, known, entry.location)


def _unknown_variant(name: str, known: set[str], location: Location) -> Finding:
    guess = suggestion(name, {each for variant in known for each in variant_names(variant)})
    return Finding(
        "unknown-variant",
        Severity.WARNING,
        name,
        f"the config names the variant `{name}`, which the project lacks, so the entry does nothing for it",
        remedy=guess or f"name a variant, a flavour or a build type, such as `{min(known)}`",
        locations=(location,),
    )


def _reason(result: Result, ignores: list[Ignore], report: Report) -> str | None:
    """A result that several variants share is hidden only if it is ignored in each of them."""
    covering = [ignore for ignore in ignores if _covers(ignore, result, report)]
    named = [pattern for ignore in covering for pattern in ignore.variants or ["*"]]
    return covering[0].reason if covering and names_every_variant(named, report.variants_of(result)) else None


def _covers(ignore: Ignore, result: Result, report: Report) -> bool:
    if ignore.rule != result.rule or (ignore.subject and not matches(ignore.subject, result.subject)):
        return False
    if not names_variant(ignore.variants, report.variants_of(result)):
        return False
    if ignore.path is None:
        return True
    patterns = (ignore.path, f"{ignore.path.rstrip('/')}/*")
    paths = _paths(result, report, Path(ignore.location.path).parent)
    return any(matches(pattern, path) for path in paths for pattern in patterns)


def _paths(result: Result, report: Report, folder: Path) -> Iterator[str]:
    """Where the result is: inside a package, and below the config's folder."""
    root = os.path.realpath(folder)
    for location in result.locations:
        if location.entry:
            # `!` may end the name of an inner archive, or be a part of the file's own.
            yield from (location.entry, location.entry.rpartition("!")[2])
        for file in filter(None, (location.path, report.checked_in.get((location.path, location.entry)))):
            path = Path(os.path.realpath(file))
            yield (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _unused(ignore: Ignore, report: Report) -> Finding:
    target = ignore.subject or ignore.path
    others = [result.subject for result in report.results if result.rule == ignore.rule]
    fix = "remove the entry, or give it `variants` if only another variant needs it"
    return Finding(
        "unused-ignore",
        Severity.WARNING,
        ":".join(filter(None, (ignore.rule, target))),
        f"the ignore of {ignore.rule}{f' for `{target}`' if target else ''} matches no finding",
        remedy=f"this run has {ignore.rule} for `{'`, `'.join(others[:3])}`; name one, or {fix}"
        if others
        else fix,
        locations=(ignore.location,),
    )
