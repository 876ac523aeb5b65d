"""What became of each input and output."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from droidtf.checks.changes.change import Change, Impact
from droidtf.checks.usage.shapes import completed
from droidtf.core.records import Record, replace
from droidtf.core.tensors import Shape, format_shape
from droidtf.models.model import Metadata, Model, Tensor


class Side(Record, dict=True):
    """A model's inputs, or its outputs."""

    model: Model
    is_input: bool

    @property
    def noun(self) -> str:
        return "input" if self.is_input else "output"

    @property
    def tensors(self) -> Sequence[Tensor]:
        return self.model.inputs if self.is_input else self.model.outputs

    def find(self, name: str) -> Tensor | None:
        return self.model.find_input(name) if self.is_input else self.model.find_output(name)

    def keyed(self, signature: str) -> Mapping[str, Tensor]:
        found = self.model.signatures[signature]
        return found.inputs if self.is_input else found.outputs

    def shape(self, tensor: Tensor) -> Shape | None:
        return (
            tensor.shape if self.is_input else completed(tensor.shape, self.model.evident_shape(tensor, {}))
        )

    @cached_property
    def identities(self) -> list[Sequence[object]]:
        """The ways to know each tensor again, the surest first. A converter renumbers its own names."""
        metadata = self.model.metadata or Metadata()
        keys = {t: key for name in self.model.signatures for key, t in self.keyed(name).items()}
        return [
            metadata.input_names if self.is_input else metadata.output_names,
            [keys.get(tensor) for tensor in self.tensors],
            [(tensor.name, tensor.dtype, tensor.initial_shape) for tensor in self.tensors],
            [(tensor.dtype, tensor.initial_shape) for tensor in self.tensors],
        ]


def pairs(old: Side, new: Side) -> list[tuple[str, Tensor, Tensor | None]]:
    """Each old tensor, with its label and what a caller gets in its place."""
    if old.model.format.tensors_by == "position":
        now = dict(enumerate(new.tensors))
        return [(f"{old.noun} {at}", tensor, now.get(at)) for at, tensor in enumerate(old.tensors)]
    return [(f"{old.noun} `{tensor.name}`", tensor, new.find(tensor.name)) for tensor in old.tensors]


def side_changes(old: Side, new: Side) -> Iterator[Change]:
    reordered, matched = _reordering(old, new), pairs(old, new)
    yield from filter(None, [reordered])
    added = [tensor for tensor in new.tensors if tensor not in [now for _, _, now in matched]]
    if not (reordered and old.model.format.tensors_by == "position"):
        for part, before, now in matched:
            if now is None:
                successor = f"`{added.pop(0).name}`" if len(added) == 1 else "gone"
                yield Change(part, "name", f"`{before.name}`", successor, Impact.BREAKS)
            else:
                yield from _tensor_changes(part, before, now, old, new)
    needed = new.model.unfed_inputs((), new.model.outputs) if new.is_input else ()
    for tensor in added:
        change = Change(f"{new.noun} `{tensor.name}`", "presence", "absent", "present")
        yield replace(change, impact=Impact.BREAKS, effect="it must be fed") if tensor in needed else change
    yield from _signature_changes(old, new, {before: now for _, before, now in matched})


def _reordering(old: Side, new: Side) -> Change | None:
    """Where callers go by position, and the same tensors stand in another order."""
    if old.model.format.tensors_by not in ("position", "either") or (
        old.is_input and old.model.format.tensors_by == "either"
    ):
        return None
    for before, now in zip(old.identities, new.identities, strict=True):
        if None not in before and len(set(before)) == len(before) == len(now) > 1 and set(before) == set(now):
            order = [before.index(identity) for identity in now]
            if order == sorted(order):
                return None
            looks_alike = old.identities[-1] == new.identities[-1]
            effect = f"the {old.noun}s changed places" + (", and nothing crashes" if looks_alike else "")
            texts = (", ".join(map(str, each)) for each in (sorted(order), order))
            impact = Impact.SILENT if looks_alike else Impact.BREAKS
            return Change(f"the {old.noun}s", "order", next(texts), next(texts), impact, effect)
    return None


def _tensor_changes(part: str, before: Tensor, now: Tensor, old: Side, new: Side) -> Iterator[Change]:
    if before.name != now.name:
        yield Change(part, "name", f"`{before.name}`", f"`{now.name}`")
    if before.dtype is not now.dtype:
        impact = Impact.BREAKS if before.dtype and now.dtype else Impact.UNKNOWN
        yield Change(part, "dtype", before.dtype or "unknown", now.dtype or "unknown", impact)
    elif before.quantization != now.quantization:
        effect = "code with the old scale and zero point gets wrong values"
        yield Change(part, "quantisation", _scaling(before), _scaling(now), Impact.SILENT, effect)
    shapes = old.shape(before), new.shape(now)
    if before.allocated_shape and before.allocated_shape != now.initial_shape:
        shapes = before.allocated_shape, now.initial_shape
    elif now.allocated_shape and now.allocated_shape != before.initial_shape:
        shapes = before.initial_shape, now.allocated_shape
    if shapes[0] != shapes[1]:
        impact = _impact_of_shapes(*shapes, is_input=old.is_input)
        yield Change(part, "shape", format_shape(shapes[0]), format_shape(shapes[1]), impact)
    if before.layout != now.layout:
        yield Change(part, "layout", before.layout or "none", now.layout or "none", Impact.SILENT)


def _scaling(tensor: Tensor) -> str:
    found = tensor.quantization
    return f"scale {found.scale:.6g} and zero point {found.zero_point}" if found else "none"


def _impact_of_shapes(before: Shape | None, now: Shape | None, *, is_input: bool) -> Impact:
    if before is None or now is None:
        return Impact.NONE if is_input and now is None else Impact.UNKNOWN
    sizes = list(zip(before, now, strict=False))
    if len(before) != len(now) or any(None not in pair and pair[0] != pair[1] for pair in sizes):
        return Impact.BREAKS
    # An input may accept more than it did, and an output may promise more.
    return (
        Impact.MAY_BREAK if any(a != b and (a if is_input else b) is None for a, b in sizes) else Impact.NONE
    )


def _signature_changes(old: Side, new: Side, compared: Mapping[Tensor, Tensor | None]) -> Iterator[Change]:
    for signature in (key for key in old.model.signatures if key in new.model.signatures):
        before, now = old.keyed(signature), new.keyed(signature)
        for key in dict.fromkeys([*before, *now]):
            part = f"{old.noun} `{key}` of signature `{signature}`"
            if key in before and key in now:
                if before[key] not in compared:
                    yield from _tensor_changes(part, before[key], now[key], old, new)
            elif old.model.format.tensors_by != "signature" or {**before, **now}[key] not in [
                *compared,
                *new.tensors,
            ]:
                breaks = key in before or old.is_input
                states = ("present", "absent") if key in before else ("absent", "present")
                effect = "code that runs the signature must change" if breaks else ""
                yield Change(part, "presence", *states, Impact.BREAKS if breaks else Impact.NONE, effect)
