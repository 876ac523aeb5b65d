"""Everything that is checked of one model: its graph, its runtime, and each use that the app makes of it."""

from collections.abc import Mapping, Sequence

from droidtf.checks.loading.compatibility import Compatibility, check_runtime, unknown_runtime
from droidtf.checks.loading.unreadable import check_form
from droidtf.checks.possibilities import doubted
from droidtf.checks.repair_commands import joint_fix
from droidtf.checks.usage.compare import Comparison, compare
from droidtf.checks.usage.names import resolve
from droidtf.checks.usage.replay_plan import Outcome, Ran, plan_replay
from droidtf.checks.usage.stated import release_for, stated_usage
from droidtf.commands.graph_check.model_section import model_section
from droidtf.core.records import replace
from droidtf.core.releases import Release
from droidtf.core.report import Report
from droidtf.core.tensors import Spec
from droidtf.core.usage import Usage
from droidtf.io.blobs import Blob, StrPath
from droidtf.models.model import Model, Tensor
from droidtf.models.reader import open_model


def graph_check(
    path: StrPath,
    reads: Sequence[Spec] = (),
    feeds: Sequence[Spec] = (),
    releases: Sequence[Release] = (),
    run: bool = False,
) -> Report:
    model = open_model(path)
    usages = [stated_usage(model, feeds, reads, releases)] if feeds or reads or run else []
    report = check_model(
        model, usages, releases, is_given=True, is_unmodified=bool(releases), in_app=False, run=run
    )
    report.add(check_form(model, releases))
    report.conclusions += joint_fix(model, report.errors)
    if not feeds and not reads:
        report.conclusions.append("No use was stated: add --feeds and --reads to compare the app's side.")
    return report


def check_model(
    model: Model,
    usages: Sequence[Usage],
    releases: Sequence[Release],
    *,
    is_given: bool,
    is_unmodified: bool,
    in_app: bool,
    run: bool,
    in_code: Sequence[Usage] = (),
    only_in_tasks: bool = False,
    is_load_seen: bool = False,
    assets: Mapping[str, Blob] | None = None,
) -> Report:
    """`is_given` and `is_unmodified` are as for `check_runtime`. The uses `in_code` are judged elsewhere.

    So are the ops of a model that is `only_in_tasks`, since an SDK brings its own build of the runtime.
    """
    report = Report()
    report.checked["models"] = report.seen["models"] = 1
    compatibility = model.format.home.part(Compatibility)
    flaws = list(compatibility.flaws(model, [*usages, *in_code]))
    flaws += () if is_load_seen else compatibility.needs(model, assets)
    if not in_app and not any(usage.reads for usage in usages):
        flaws += compatibility.awkward_outputs(model)
    report.add(doubted(flaws, None if is_given or only_in_tasks else "no call was seen to load the model"))
    # A graph that cannot load has nothing more to show by running.
    run = run and not report.errors
    if not only_in_tasks:
        report.add(check_runtime(model, releases, is_given=is_given, is_unmodified=is_unmodified))
        report.add(unknown_runtime(model, releases) if in_app else ())
    observed: dict[str, Tensor] = {}
    for usage in usages:
        comparison, outputs = compare_usage(model, usage, releases, run=run)
        report.add(comparison.results)
        report.seen["tensors"] += len(comparison.checked)
        report.checked["tensors"] += sum(comparison.checked)
        observed |= outputs
    report.sections.append(model_section(model, [*usages, *in_code], observed))
    return report


def compare_usage(
    model: Model, usage: Usage, releases: Sequence[Release], *, run: bool
) -> tuple[Comparison, Mapping[str, Tensor]]:
    """The comparison, and the outputs that a real run gave."""
    usage = replace(usage, release=usage.release or release_for(model, releases))
    outcome = _replay(model, usage) if run else None
    return compare(model, usage, outcome), outcome.outputs if isinstance(outcome, Ran) else {}


def _replay(model: Model, usage: Usage) -> Outcome:
    from droidtf.replay.replay import replay

    return replay(model, plan_replay(resolve(model, usage)))
