"""The report on two models."""

from collections.abc import Iterable, Sequence

from droidtf.checks.changes.change import Change, Impact
from droidtf.checks.changes.models import model_changes
from droidtf.core.findings import Command, Finding, Location, Result, Severity, Subject, Unchecked
from droidtf.core.records import asdict
from droidtf.core.report import Report, Section
from droidtf.models.model import Model


def diff_models(old: Model, new: Model, *, run: bool) -> Report:
    changes = list(model_changes(old, new))
    report = Report()
    report.checked["models"] = 2
    sides = (old.source.at("old"), new.source.at("new"))
    check = Command(("droidtf", "check", "APP", "--model", new.source.path))
    fix = ("export it as the old one was, or change the app and run:", check)
    report.add(results_of(changes, "model-changed", new.name, sides, None if new.source.entry else fix))
    report.sections.append(changes_section(new.name, changes))
    if run:
        from droidtf.commands.diff.outputs import compare_outputs

        report.include(compare_outputs(old, new))
    elif not changes and not new.source.entry:
        report.conclusions.append("Weights are not compared; --run says how far the outputs differ.")
    return report


def results_of(
    changes: Iterable[Change],
    rule: str,
    name: str,
    sides: tuple[Location, ...],
    fix: tuple[str, Command] | None,
) -> Iterable[Result]:
    for change in (each for each in changes if each.impact is not Impact.NONE):
        about = Subject(name, change.what.replace("`", ""))
        statement = f"the {change.what} was {change.old}, and is now {change.new}"
        if change.impact is Impact.UNKNOWN:
            yield Unchecked("unchecked-tensor", about, statement, sides)
        else:
            severity = Severity.ERROR if change.impact is Impact.BREAKS else Severity.WARNING
            yield Finding(rule, severity, about, statement, None, fix, sides, effect=change.effect)


def changes_section(name: str, changes: Sequence[Change]) -> Section:
    """The table holds what no finding says."""
    rows = tuple((each.what, each.old, each.new) for each in changes if each.impact is Impact.NONE)
    title = f"Harmless changes in {name}" if rows else f"No {'other ' if changes else ''}change in {name}"
    data = {"name": name, "changes": [asdict(change) for change in changes]}
    return Section("changes", title, ("", "old", "new") if rows else (), rows, data=data)
