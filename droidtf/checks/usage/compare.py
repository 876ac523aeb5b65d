"""Compares one usage with its model."""

from collections.abc import Sequence

from droidtf.checks.usage import feeds, reads
from droidtf.checks.usage.contract import Direction
from droidtf.checks.usage.coverage import find_gap
from droidtf.checks.usage.dtypes import check_dtype
from droidtf.checks.usage.names import Use, check_run_names, check_unfed, resolve
from droidtf.checks.usage.order import judge_in_order
from droidtf.checks.usage.output_shape import OutputShape, after_run, predict_shape
from droidtf.checks.usage.replay_plan import Failed, Outcome, Ran, plan_replay
from droidtf.checks.usage.replay_verdict import discounted, settle_failure, settle_success
from droidtf.checks.usage.strictness import Strictness
from droidtf.checks.usage.tensor_access import TensorAccess
from droidtf.checks.usage.traced import traced_outcome
from droidtf.checks.usage.usage_rules import UsageRules
from droidtf.core.findings import Finding, Result, Severity, Unchecked
from droidtf.core.records import Record, replace
from droidtf.core.usage import Usage
from droidtf.models.model import Model, Tensor


class Comparison(Record):
    results: list[Result]
    checked: tuple[bool, ...]
    """For each feed and then each read, whether enough was known to decide it."""


def compare(model: Model, usage: Usage, outcome: Outcome | None = None) -> Comparison:
    """`outcome` is what the real runtime made of `plan_replay`, if it was run."""
    runtime = usage.api.runtime
    if not runtime.has(Strictness.module):
        reason = f"droidtf does not know which values {runtime} accepts"
        unchecked = Unchecked("unchecked-tensor", model.name, reason, usage.locations)
        return Comparison([unchecked], (False,) * len(usage.feeds + usage.reads))
    use = resolve(model, usage)
    outcome = outcome or traced_outcome(use)
    ran = discounted(use, outcome) if isinstance(outcome, Ran) else None
    observed = _with_observed_dtypes(use, ran) if ran else use
    results = [
        *use.results,
        *check_run_names(use),
        *check_unfed(use),
        *runtime.part(UsageRules).check(use),
        *_check_feeds(use),
        *_check_reads(observed, ran),
    ]
    if ran:
        results = settle_success(use, ran, results)
    elif isinstance(outcome, Failed):
        results = settle_failure(use, plan_replay(use), outcome, results)
    return _with_gaps(observed, results)


def _with_observed_dtypes(use: Use, ran: Ran) -> Use:
    def typed(tensor: Tensor) -> Tensor:
        return replace(tensor, dtype=tensor.dtype or ran.outputs.get(tensor.name, tensor).dtype)

    # An input that declares no dtype has just taken the app's.
    fed = [replace(f, tensor=replace(f.tensor, dtype=f.tensor.dtype or f.access.dtype)) for f in use.feeds]
    return replace(use, feeds=fed, reads=[replace(read, tensor=typed(read.tensor)) for read in use.reads])


def _check_feeds(use: Use) -> list[Result]:
    def judge(feed: TensorAccess) -> list[Result]:
        return [
            *check_dtype(feed, use.feeds + use.reads),
            *feeds.check_size(feed),
            *feeds.check_shape(feed, use.reads),
        ]

    return judge_in_order(use.feeds, use.model.inputs, judge)


def _check_reads(use: Use, ran: Ran | None) -> list[Result]:
    # A feed of the wrong dtype is refused before it can resize anything.
    accepted = [feed for feed in use.feeds if not any(check_dtype(feed))]

    def expected(tensor: Tensor) -> OutputShape:
        static = predict_shape(use, tensor, accepted)
        if ran is None or tensor.name not in ran.outputs:
            return static
        return after_run(static, ran.outputs[tensor.name].shape, plan_replay(use).guess)

    def judge(read: TensorAccess) -> list[Result]:
        return [*check_dtype(read, use.feeds + use.reads), *reads.check_extent(read, expected(read.tensor))]

    return judge_in_order(use.reads, use.model.outputs, judge)


def _with_gaps(use: Use, results: Sequence[Result]) -> Comparison:
    """Add what could not be compared. A tensor that has a finding to explain it needs no such remark."""
    failed = {r.about for r in results if isinstance(r, Finding) and r.severity is Severity.ERROR}
    gaps = {p: gap for p in use.feeds + use.reads if p.subject not in failed and (gap := find_gap(p))}
    vague = failed | {gap.about for gap in gaps.values()}
    if any(result.rule == "feed-shape" for result in results):
        vague |= {read.subject for read in use.reads}
    kept = [r for r in results if r.rule != "unchecked-size" or r.about not in vague]
    undecided = {(resolved.direction, resolved.access) for resolved in gaps}
    sides = {Direction.FEED: use.usage.feeds, Direction.READ: use.usage.reads}
    checked = tuple(
        access.tensor is not None and (direction, access) not in undecided
        for direction, accesses in sides.items()
        for access in accesses
    )
    return Comparison([*kept, *gaps.values()], checked)
