"""Faults of a fed or read value itself: its byte order, its class, its state, how it was filled."""

from collections.abc import Callable, Iterator

from droidtf.checks.usage.buffer_rules import check_buffer
from droidtf.checks.usage.pixel_rules import PixelCase, Trial, check_pixels
from droidtf.checks.usage.shapes import completed
from droidtf.checks.usage.source_edits import mending
from droidtf.checks.usage.usage_rules import DefectCase, UsageRules
from droidtf.code.facts import Flaw, Run, Transfer
from droidtf.core.findings import Finding, Location, Severity, Subject
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.models.model import Model, Tensor

_FRACTIONAL = (DType.FLOAT32, DType.FLOAT64)


def check_defects(model: Model, run: Run, trial: Trial | None = None) -> Iterator[Finding]:
    for transfers, is_feed in ((run.feeds, True), (run.reads, False)):
        for transfer in transfers:
            if tensor := _tensor_of(model, run, transfer, is_feed):
                in_model = model.source.at("model", f"{tensor.name} ({tensor.dtype})")
                for finding, own in _findings(model, run, transfer, tensor, is_feed, trial):
                    places = [*transfer.access.locations[:1], *own, *transfer.access.locations[1:]]
                    unique = {place.place: place for place in places}
                    yield replace(finding, locations=(in_model, *unique.values()))


def _findings(
    model: Model, run: Run, transfer: Transfer, tensor: Tensor, is_feed: bool, trial: Trial | None
) -> Iterator[tuple[Finding, tuple[Location, ...]]]:
    subject = Subject(model.name, tensor.name)
    if defect := transfer.defect:
        explain = _FINDINGS.get(defect.flaw, run.runtime.part(UsageRules).explain)
        if finding := explain(DefectCase(subject, tensor, defect, is_feed)):
            yield finding, defect.locations
    for fault in transfer.faults:
        if finding := check_buffer(subject, tensor, fault):
            yield finding, fault.locations
    if transfer.pixels:
        shape = completed(tensor.shape, transfer.access.shape) or transfer.access.shape
        for finding in check_pixels(PixelCase(model, tensor, transfer.pixels, shape), trial):
            yield finding, finding.locations


def _tensor_of(model: Model, run: Run, transfer: Transfer, is_feed: bool) -> Tensor | None:
    key = transfer.access.tensor
    if key is None or not (transfer.defect or transfer.faults or transfer.pixels):
        return None
    signature = model.signatures.get(run.usage.signature or next(iter(model.signatures), ""))
    if signature and run.usage.signature is not None:
        return (signature.inputs if is_feed else signature.outputs).get(str(key))
    return model.find_input(key) if is_feed else model.find_output(key)


def _big_endian(case: DefectCase) -> Finding | None:
    # Packing the bytes of a one-byte tensor several at a time can be meant.
    if case.tensor.dtype is None or (case.tensor.dtype.size or 1) == 1:
        return None
    return Finding(
        "byte-order",
        Severity.ERROR,
        case.subject,
        f"{case.handling} while it is big-endian, so the {'model' if case.is_feed else 'app'} gets "
        "every value with its bytes reversed",
        effect="the answers are wrong, and nothing crashes",
        remedy="call .order(ByteOrder.nativeOrder()) on the buffer where it is allocated",
    ).with_edits(mending(case.defect.mend))


def _element_type(case: DefectCase) -> Finding | None:
    used, dtype = case.defect.element, case.tensor.dtype
    if dtype is None or dtype.size is None or dtype is used:
        return None
    # An integer can hold packed pixels, a float16's bits, or the low half of a wider one.
    if used not in _FRACTIONAL and dtype not in _FRACTIONAL:
        return None
    return Finding(
        case.dtype_rule,
        Severity.WARNING,
        case.subject,
        f"{case.handling}, but the model {'takes' if case.is_feed else 'produces'} {dtype}",
        effect="the runtime counts only bytes, so the answers are wrong and nothing crashes",
        remedy=f"{'put' if case.is_feed else 'get'} the values as {dtype}",
    )


_FINDINGS: dict[Flaw, Callable[[DefectCase], Finding | None]] = {
    Flaw.BIG_ENDIAN: _big_endian,
    Flaw.ELEMENT_TYPE: _element_type,
}
