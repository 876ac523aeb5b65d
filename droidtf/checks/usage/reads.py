"""`read-shape` and `label-count`."""

from collections.abc import Iterator

from droidtf.checks.usage.capacity import describe, holds_text, size_causes, size_consequence
from droidtf.checks.usage.contract import Consequence, Direction, Unit
from droidtf.checks.usage.mismatch_causes import explain_shapes
from droidtf.checks.usage.output_shape import OutputShape
from droidtf.checks.usage.shapes import adds_to, agree, completed
from droidtf.checks.usage.source_edits import resizing
from droidtf.checks.usage.tensor_access import TensorAccess, amount, softened
from droidtf.core.findings import Doubt, Finding, Result, Severity, Wording
from droidtf.core.records import replace
from droidtf.core.tensors import Shape, format_shape

_SPARE_LABELS = Consequence(severity=Severity.WARNING, effect="the labels may not be this model's")


def check_extent(read: TensorAccess, predicted: OutputShape) -> Iterator[Result]:
    """Compare with what is certain, then with what is likely, and say so if neither decides."""
    if holds_text(read):
        return
    certain, likely = predicted.certain, predicted.likely
    if finding := _mismatch(read, certain, likely) or _too_small_for_any(read, certain, likely):
        yield finding
    elif finding := _mismatch(_doubted(read), likely, likely):
        yield finding.doubted(Doubt(predicted.doubt, wording=Wording.CLAUSE))
    elif _states_more(read, likely) and not _fits(read, predicted.presumed):
        known = "no shape" if likely is None else f"only {format_shape(likely)}"
        reason = f"the model shows {known} for {read.label}; --run gives the true one"
        yield read.unchecked("unchecked-size", reason)


def _fits(read: TensorAccess, shape: Shape | None) -> bool:
    return not _states_more(read, shape) and not _mismatch(read, shape, shape)


def _mismatch(read: TensorAccess, shape: Shape | None, shown: Shape | None) -> Finding | None:
    held, demands = read.access.shape, read.demands
    if held is not None and shape is not None and shown is not None and not agree(held, shape):
        consequence = demands.dimension if len(held) == len(shape) else demands.rank
        if consequence:
            return _wrong_shape(read, consequence, held, shown)
    labelled = replace(read, demands=replace(demands, too_large=demands.too_large or _SPARE_LABELS))
    consequence = size_consequence(labelled if read.access.label_file else read, shape)
    return _wrong_size(read, consequence, shape) if consequence else None


def _too_small_for_any(read: TensorAccess, certain: Shape | None, likely: Shape | None) -> Finding | None:
    """Flat data that is too small even if every open dimension is 1."""
    if certain is None or read.demands.unit is Unit.LABELS:
        return None
    least = tuple(1 if size is None else size for size in certain)
    consequence = size_consequence(replace(read, demands=replace(read.demands, too_large=None)), least)
    return _wrong_size(read, consequence, completed(likely, least)) if consequence else None


def _doubted(read: TensorAccess) -> TensorAccess:
    demands = read.demands
    rank, dimension, too_small, too_large = (
        consequence and softened(consequence)
        for consequence in (demands.rank, demands.dimension, demands.too_small, demands.too_large)
    )
    return replace(
        read,
        demands=replace(demands, rank=rank, dimension=dimension, too_small=too_small, too_large=too_large),
    )


def _states_more(read: TensorAccess, shape: Shape | None) -> bool:
    if read.demands.dimension:
        return adds_to(read.access.shape, shape)
    return bool(read.demands.too_small) and read.access.capacity is not None and read.size_of(shape) is None


def _wrong_shape(read: TensorAccess, consequence: Consequence, held: Shape, shape: Shape) -> Finding:
    only_rank = held and all(size is None for size in held)
    stated = f"an array of rank {len(held)}" if only_rank else format_shape(held)
    message = f"the app reads {read.label} as {stated}, but the model produces {format_shape(shape)}"
    causes = explain_shapes(shape, held, Direction.READ)
    finding = read.finding("read-shape", consequence, shape, message, causes=causes)
    if len(held) == len(shape) and held[:-1] == shape[:-1]:
        finding = _with_new_length(read, finding, held[-1], shape[-1])
    # The labels are to blame only for the axis that they size.
    by_labels = (
        read.access.label_file and shape and len(held) == len(shape) and not agree(held[-1:], shape[-1:])
    )
    return _blame_labels(read, finding, shape[-1]) if by_labels else finding


def _wrong_size(read: TensorAccess, consequence: Consequence, shape: Shape | None) -> Finding:
    held, unit = read.access.capacity or 0, read.demands.unit
    verb = f"pairs {read.label} with" if unit is Unit.LABELS else f"reads {read.label} into"
    message = (
        f"the app {verb} {amount(held, unit)}, "
        f"but the model produces {read.size_of(shape):,} ({describe(read, shape)})"
    )
    finding = read.finding("read-shape", consequence, shape, message, causes=size_causes(read, shape))
    if unit is Unit.LABELS:
        return _blame_labels(read, finding, read.size_of(shape))
    if unit is Unit.VALUES and shape and read.size_of(shape) == shape[-1]:
        finding = _with_new_length(read, finding, held, shape[-1])
    return _blame_labels(read, finding, shape[-1]) if read.access.label_file and shape else finding


def _with_new_length(read: TensorAccess, finding: Finding, old: int | None, new: int | None) -> Finding:
    is_sure = finding.severity is Severity.ERROR and read.access.dtype == read.tensor.dtype
    return finding.with_edits(resizing(read.access.locations, old, new)) if is_sure else finding


def _blame_labels(read: TensorAccess, finding: Finding, classes: int | None) -> Finding:
    file = read.access.label_file
    fix = f"give {file} {classes} lines" if file else f"pass {classes} labels"
    lead = f"the lines of {file} do not match the model: " if file else ""
    return replace(
        finding, rule="label-count", statement=lead + finding.statement, remedy=f"{fix}, one for each class"
    )
