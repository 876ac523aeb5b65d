"""`graph-fix`: repairs a frozen graph, checks and verifies the result, and only then writes it."""

from collections.abc import Mapping, Sequence

from droidtf.checks.repair_commands import REPLACE_OPS, graph_fixes
from droidtf.checks.usage.compare import compare
from droidtf.checks.usage.names import resolve
from droidtf.checks.usage.stated import stated_usage
from droidtf.commands.graph_fix import Repairer, Request
from droidtf.core.errors import DroidtfError, InputError
from droidtf.core.findings import Finding, Result, Severity, Unchecked
from droidtf.core.records import asdict, replace
from droidtf.core.report import Report, Section
from droidtf.core.tensors import Spec
from droidtf.io import output_guard
from droidtf.io.blobs import StrPath
from droidtf.io.writing import write_atomically
from droidtf.models.model import Model
from droidtf.runtimes.tensorflow import RUNTIME
from droidtf.runtimes.tensorflow.checks.runtime import check_graph_runtime
from droidtf.runtimes.tensorflow.checks.structure import INPUT_TYPE, find_faults
from droidtf.runtimes.tensorflow.checks.validity import check_graph
from droidtf.runtimes.tensorflow.graphdef.graph import FrozenGraph
from droidtf.runtimes.tensorflow.repair.annotations import remove_stale_annotations
from droidtf.runtimes.tensorflow.repair.casts import insert_casts
from droidtf.runtimes.tensorflow.repair.constants import Constant, build_in, parse_constant
from droidtf.runtimes.tensorflow.repair.downgrade import downgrade
from droidtf.runtimes.tensorflow.repair.draft import Change, Draft

_STATES = {True: "", False: ", unverified", None: ", an exact copy: there was nothing to repair"}


class _Repairer(Repairer):
    def repair(self, model: Model, request: Request) -> Report:
        if not isinstance(model, FrozenGraph):
            return super().repair(model, request)
        if request.replace_ops and not request.releases:
            raise InputError(
                "--replace-ops needs --runtime tensorflow-android:VERSION, to know which ops are too new"
            )
        if other := next((each for each in request.releases if each.runtime is not RUNTIME), None):
            raise InputError(f"{other} does not load frozen graphs; state a version of tensorflow-android")
        return _fix(model, request)


PART = _Repairer()


def _fix(graph: FrozenGraph, wanted: Request) -> Report:
    output, reads, feeds = wanted.output, wanted.reads, wanted.feeds
    output_guard.reserve(output, output_guard.GRAPH)
    report = Report(inputs=[graph.source.path], outputs=[str(output)])
    report.checked["models"] = 1
    report.add(_obstacles(graph, reads, feeds))
    if report.errors:
        return _refused(report, output)
    constants = _constants(graph, wanted.constants, [*feeds, *reads])
    repaired, changes = _repair(graph, wanted, constants)
    report.add(_remaining(repaired, wanted))
    if report.errors:
        return _refused(report, output)
    verified = _verify(graph, repaired, wanted, constants, report) if changes else None
    if not report.passed(strict=wanted.strict):
        report.conclusions.append(f"{output} was not written, because --strict allows none of the above.")
        return report
    write_atomically(output, repaired.source.read(), output_guard.GRAPH)
    report.sections.append(_section(changes, output, verified=verified))
    report.conclusions.append(f"Wrote {output}{_STATES[verified]}.")
    if changes:
        report.conclusions.append(f"Ship it in place of {graph.name}, under the name that the app loads.")
    return report


def _obstacles(graph: FrozenGraph, reads: Sequence[Spec], feeds: Sequence[Spec]) -> list[Result]:
    """Names that are not in the graph, or faults that leave it unfit to edit. A feed may mend a type."""
    if any(fault.kind != INPUT_TYPE for fault in find_faults(graph)):
        return list(check_graph(graph))
    return resolve(graph, stated_usage(graph, feeds, reads)).results


def _constants(graph: FrozenGraph, texts: Mapping[str, str], used: Sequence[Spec]) -> list[Constant]:
    if unknown := next((name for name in texts if not graph.find_input(name)), None):
        inputs = ", ".join(f"`{tensor.name}`" for tensor in graph.inputs) or "none"
        raise InputError(f"--const {unknown}: the graph has no such node; its inputs are {inputs}")
    tensors = {tensor: text for name, text in texts.items() if (tensor := graph.find_input(name))}
    if both := next((spec for spec in used if graph.find_input(spec.tensor) in tensors), None):
        raise InputError(f"`{both.tensor}` is given to --const and to --feeds or --reads; keep one")
    return [parse_constant(tensor, text) for tensor, text in tensors.items()]


def _repair(
    graph: FrozenGraph, wanted: Request, constants: Sequence[Constant]
) -> tuple[FrozenGraph, list[Change]]:
    draft = Draft(graph)
    changes = [Change(graph.name, "is written as binary, the only form that Android loads")] * graph.is_text
    changes += remove_stale_annotations(draft)
    changes += downgrade(draft, wanted.releases, replace_ops=wanted.replace_ops)
    changes += (change for constant in constants for change in build_in(draft, constant))
    # Casts come second, because an older op may have fewer outputs.
    draft = Draft(draft.result())
    changes += insert_casts(draft, wanted.feeds, wanted.reads, wanted.releases)
    return draft.result(), changes


def _remaining(repaired: FrozenGraph, wanted: Request) -> list[Result]:
    """What is wrong with the graph stops the repair. What is left for the app to mend does not."""
    usage = stated_usage(repaired, wanted.feeds, wanted.reads, wanted.releases)
    for_the_app = (each for each in compare(repaired, usage).results if isinstance(each, Finding))
    return [
        *check_graph(repaired, [usage]),
        *(result for release in wanted.releases for result in check_graph_runtime(repaired, release)),
        *(replace(finding, severity=finding.severity.at_most(Severity.WARNING)) for finding in for_the_app),
    ]


def _refused(report: Report, output: StrPath) -> Report:
    report.conclusions.append(f"{output} was not written, because it would still fail as above.")
    if any(REPLACE_OPS in fix.options for fix in graph_fixes(report.errors)):
        report.conclusions.append("Add --replace-ops to this command to use older ops where there are any.")
    return report


def _verify(
    graph: FrozenGraph, repaired: FrozenGraph, wanted: Request, constants: Sequence[Constant], report: Report
) -> bool:
    reason = "verification was switched off"
    if wanted.verify:
        from droidtf.runtimes.tensorflow.repair.verification import verify

        verdict = verify(graph, repaired, wanted.feeds, wanted.reads, constants)
        reason = verdict["detail"]
        if verdict["outcome"] == "different":
            raise DroidtfError(
                f"{graph.source}: nothing was written, because the repair failed its test: {reason}"
            )
        if verdict["outcome"] == "same":
            report.conclusions.append(f"Verified: {reason}.")
            return True
    report.add([Unchecked("unchecked-repair", graph.name, f"the result is unverified: {reason}")])
    return False


def _section(changes: Sequence[Change], output: StrPath, *, verified: bool | None) -> Section:
    return Section(
        "repairs",
        "Repairs" if changes else "No repairs",
        rows=tuple((change.subject, change.description) for change in changes),
        notes=tuple(f"note: {change.subject}: {change.caveat}" for change in changes if change.caveat),
        data={"output": str(output), "verified": verified, "changes": list(map(asdict, changes))},
    )
