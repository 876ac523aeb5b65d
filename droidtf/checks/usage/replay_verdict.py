"""Turns what a real runtime did into verdicts: `run-failed`, and resized inputs settled either way."""

from collections.abc import Sequence

from droidtf.checks.usage.contract import Direction
from droidtf.checks.usage.names import Use
from droidtf.checks.usage.output_shape import OutputShape
from droidtf.checks.usage.reads import check_extent
from droidtf.checks.usage.replay_plan import Blame, Failed, Guess, Ran, ReplayPlan
from droidtf.checks.usage.resizing import Resize, fed_shape, resize_of
from droidtf.checks.usage.strictness import contract_of
from droidtf.checks.usage.tensor_access import TensorAccess
from droidtf.core.findings import Doubt, Finding, Result, Severity, Unchecked
from droidtf.core.records import replace
from droidtf.core.tensors import element_count, format_shape
from droidtf.models.model import Tensor

_READ_RULES = ("read-shape", "label-count")
_FIXES = {
    Blame.FED_SHAPES: "feed the shapes that the model was built for, or export it again for these",
    Blame.MODEL: "give the open dimensions sizes that the model's ops accept, or export it again",
    Blame.UNCLEAR: "try the model in the runtime's Python package, on the app's real data",
}


def discounted(use: Use, ran: Ran) -> Ran:
    """Opens each dimension that may be empty only because made-up values hold nothing to detect."""
    batched = any(tensor.shape and tensor.shape[0] is None for tensor in use.side(Direction.FEED).values())
    stored = {tensor.name: tensor.shape or () for tensor in use.side(Direction.READ).values()}

    def discount(output: Tensor) -> Tensor:
        if output.shape is None or 0 not in output.shape:
            return output
        fixed = {
            axis for axis, size in enumerate(stored.get(output.name, ())) if size or (batched and not axis)
        }
        sizes = (size if size or axis in fixed else None for axis, size in enumerate(output.shape))
        return replace(output, shape=tuple(sizes))

    return Ran({name: discount(output) for name, output in ran.outputs.items()})


def settle_success(use: Use, ran: Ran, results: Sequence[Result]) -> list[Result]:
    """A resize is harmless, unless it spoils an output or only happens to fit."""
    doubts = _doubts(use, results)
    rest = [result for result in results if result not in doubts]
    if not doubts:
        return rest
    spoilt = _spoilt_reads(use, rest)
    if spoilt:
        effect = f"then {spoilt[0].statement}"
        proven = [_proven(doubt, effect, spoilt[0].crash, spoilt[0].severity) for doubt in doubts]
        return [*proven, *(result for result in rest if result not in spoilt)]
    for name, output in ran.outputs.items():
        if element_count(output.shape) == 0:
            effect = f"then `{name}` comes out empty ({format_shape(output.shape)})"
            return [*(_proven(doubt, effect, None) for doubt in doubts), *rest]
    misplaced = {feed.subject for feed in use.feeds if _is_misplaced(feed)}
    effect = "the model runs, but on values in the wrong places"
    return [*(replace(doubt, effect=effect) for doubt in doubts if doubt.about in misplaced), *rest]


def _is_misplaced(feed: TensorAccess) -> bool:
    """Whether it has the input's axes in another order, or the shape of another input."""
    fed = fed_shape(feed)
    own, given = ([size for size in shape or () if size and size > 1] for shape in (feed.tensor.shape, fed))
    others = (tensor.initial_shape for tensor in feed.model.inputs if tensor != feed.tensor)
    return (own != given and sorted(own) == sorted(given)) or (
        resize_of(feed) is Resize.OTHER and fed in others
    )


def settle_failure(use: Use, plan: ReplayPlan, failed: Failed, results: Sequence[Result]) -> list[Result]:
    locations = (use.model.source.at("model"), *use.usage.locations)
    if failed.blame is Blame.DESKTOP:
        reason = ": ".join(filter(None, [failed.summary, failed.message]))
        return [*results, Unchecked("unchecked-run", use.model.name, reason, locations)]
    certain = failed.blame is not Blame.UNCLEAR and plan.guess is Guess.NONE
    crash = contract_of(use.usage).failed_run(failed.message) if failed.message else None
    doubts = _doubts(use, results)
    if doubts and certain and failed.blame is Blame.FED_SHAPES:
        proven = (_proven(doubt, failed.effect, crash) for doubt in doubts)
        return [*proven, *(result for result in results if result not in doubts)]
    shapes = ", ".join(f"`{given.tensor.name}` as {format_shape(given.shape)}" for given in plan.inputs)
    finding = Finding(
        "run-failed",
        Severity.ERROR if certain else Severity.WARNING,
        use.model.name,
        f"{failed.summary}, fed {shapes}" if shapes else failed.summary,
        crash,
        _FIXES[failed.blame],
        locations,
    )
    return [*results, finding.doubted(Doubt(failed.doubt)) if failed.doubt else finding]


def _doubts(use: Use, results: Sequence[Result]) -> list[Finding]:
    """The findings about resized inputs, which only a run can settle."""
    resized = {feed.subject for feed in use.feeds if resize_of(feed) not in (Resize.NONE, Resize.UNKNOWN)}
    return [r for r in results if isinstance(r, Finding) and r.rule == "feed-shape" and r.about in resized]


def _spoilt_reads(use: Use, results: Sequence[Result]) -> list[Finding]:
    """The reads that fail now, though they suit the shape that the model stores."""
    suited = {
        read.subject
        for read in use.reads
        if not any(check_extent(read, OutputShape(read.tensor.shape, read.tensor.initial_shape)))
    }
    return [r for r in results if isinstance(r, Finding) and r.rule in _READ_RULES and r.about in suited]


def _proven(doubt: Finding, effect: str, crash: str | None, severity: Severity = Severity.ERROR) -> Finding:
    return replace(doubt, severity=severity, effect=effect, crash=crash)
