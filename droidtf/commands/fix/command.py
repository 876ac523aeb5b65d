"""Checks, edits in memory and checks again until nothing is left to edit. Only then is anything written."""

import os
from pathlib import Path

from droidtf.commands.check.command import check
from droidtf.commands.fix.draft import Draft, Repair, repairs_of
from droidtf.commands.fix.patch import patch
from droidtf.config.config import Config
from droidtf.core.errors import InputError
from droidtf.core.findings import Edit, Finding, parts_of
from droidtf.core.records import replace
from droidtf.core.report import Report, Section
from droidtf.io.blobs import StrPath, drafted
from droidtf.io.writing import rewrite_all


def fix(
    project: StrPath = ".", *, variant: str | None = None, config: Config | None = None, dry_run: bool = False
) -> Report:
    """The report is of the project as it is after the edits."""
    if os.path.isfile(project):  # noqa: PTH113 (Path raises if forbidden)
        raise InputError(f"{project}: is a file; fix edits sources, so give it the project's folder")
    root = Path(os.path.realpath(project))
    report = first = check([project], variant=variant, config=config)
    draft, futile = Draft(), set[Repair]()
    while repairs := [each for each in repairs_of(report) if each.lies_in(root) and each not in futile]:
        draft.apply(repairs)
        with drafted(draft.new):
            before, report = report, check([project], variant=variant, config=config)
        if failed := _failed(draft, repairs, before, report):
            futile |= failed
            draft, report = Draft(), first
    if not dry_run:
        rewrite_all(draft.changes)
    outside = dict.fromkeys(
        path for each in repairs_of(report) if not each.lies_in(root) for path in each.paths
    )
    return replace(
        report,
        findings=list(map(_without_edits, report.findings)),
        sections=[*report.sections, *_sections(draft, dry_run)],
        conclusions=[
            *report.conclusions,
            *(f"{path} is outside {project}, so it was not edited." for path in outside),
            _outcome(draft, dry_run),
        ],
        patch=patch(draft.changes, root),
    )


def _failed(draft: Draft, latest: list[Repair], before: Report, after: Report) -> set[Repair]:
    """Those whose finding has stayed or come back, or has only moved, as to another model for one array."""
    new_rules = {rule for rule, _, _ in _unmendable(after) - _unmendable(before)}
    return set(draft.repairs).intersection(repairs_of(after)) | {r for r in latest if r.rule in new_rules}


def _unmendable(report: Report) -> set[tuple[str, str, str]]:
    parts = (part for finding in report.findings for part in parts_of(finding))
    return {(part.rule, part.subject, part.statement) for part in parts if not part.safe_edits}


def _without_edits(finding: Finding) -> Finding:
    """Those that are left were not made for a reason, and a dry run's are for a text that is not on disk."""
    words = tuple(each for each in finding.fixes if not isinstance(each, Edit))
    return replace(finding, remedy=words or finding.fix, parts=tuple(map(_without_edits, finding.parts)))


def _sections(draft: Draft, dry_run: bool) -> list[Section]:
    rows = tuple(
        dict.fromkeys((each.rule, each.subject, path) for each in draft.repairs for path in each.paths)
    )
    columns = ("rule", "subject", "file")
    data = {"dry_run": dry_run, "edits": [dict(zip(columns, row, strict=True)) for row in rows]}
    title = "Would fix" if dry_run else "Fixed"
    return [Section("fixed", title, columns, rows, data=data, shows_fault=True)] if rows else []


def _outcome(draft: Draft, dry_run: bool) -> str:
    if not draft.new:
        return "There is no safe edit to make."
    files = f"{len(draft.new):,} file{'s' * (len(draft.new) > 1)}"
    return f"The patch changes {files}. With it:" if dry_run else f"Changed {files}, and checked again."
