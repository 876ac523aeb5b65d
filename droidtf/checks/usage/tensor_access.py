"""One feed or read beside the tensor that it touches, and the wording that their findings share."""

from collections.abc import Sequence

from droidtf.checks.usage.contract import Consequence, Demands, Direction, Unit
from droidtf.checks.usage.source_snippets import Value
from droidtf.core.findings import Finding, Location, Remedy, Severity, Subject, Unchecked, Variable
from droidtf.core.records import Record, replace
from droidtf.core.tensors import Shape, byte_count, element_count, format_shape
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Model, Tensor


class TensorAccess(Record, eq=False):
    model: Model
    usage: Usage
    direction: Direction
    access: Access
    tensor: Tensor
    demands: Demands

    @property
    def subject(self) -> Subject:
        return Subject(self.model.name, self.tensor.name)

    @property
    def label(self) -> str:
        """The tensor as the app names it."""
        if isinstance(self.access.tensor, int):
            return f"{self.direction.noun} {self.access.tensor} (`{self.tensor.name}`)"
        return f"`{self.access.tensor or self.tensor.name}`"

    @property
    def locations(self) -> tuple[Location, ...]:
        return (locate(self.model, self.tensor), *(self.access.locations or self.usage.locations))

    def size_of(self, shape: Shape | None) -> int | None:
        """The tensor's size at that shape, in the unit of the access's `capacity`."""
        if self.demands.unit is Unit.BYTES:
            return byte_count(self.tensor.dtype, shape)
        if self.demands.unit is Unit.LABELS and shape is not None:
            return next((size for size in shape if size != 1), 1)
        return element_count(shape)

    def model_side(self, shape: Shape | None) -> Value:
        kotlin = any(
            (location.entry or location.path).lower().endswith(".kt") for location in self.locations[1:]
        )
        key = self.access.tensor
        name = key if isinstance(key, str) and self.usage.signature is None else self.tensor.name
        variable = self._variable() or Variable(self.direction.noun)
        return Value(name, self.tensor.dtype, shape, self.size_of(shape), variable, kotlin)

    def _variable(self) -> Variable | None:
        """What the app assigns its array or buffer to, where the source shows that."""
        assigned = (location.assigns for location in self.access.locations if location.role == "alloc")
        return None if self.access.container is Container.TENSOR else next(assigned, None)

    def line(self, shape: Shape | None) -> str:
        """Source code that suits the tensor at that shape, or words where there is no such line."""
        if self.demands.line and self.tensor.dtype:
            return self.demands.line(self.model_side(shape))
        return f"{self.direction} it as {format_shape(shape)}"

    def finding(
        self,
        rule: str,
        consequence: Consequence,
        shape: Shape | None,
        message: str,
        *,
        causes: Sequence[str] = (),
        fix: Remedy = None,
    ) -> Finding:
        """The finding for a difference, where the tensor has `shape`."""
        app = Value(self.tensor.name, self.access.dtype, self.access.shape, self.access.capacity)
        return Finding(
            rule,
            consequence.severity,
            self.subject,
            message,
            consequence.crash(self.model_side(shape), app) if consequence.crash else None,
            fix or self.line(shape),
            self.locations,
            causes=tuple(causes),
            effect=consequence.effect,
        )

    def unchecked(self, rule: str, reason: str) -> Unchecked:
        return Unchecked(rule, self.subject, reason, self.locations)


def locate(model: Model, tensor: Tensor) -> Location:
    parts = [tensor.op, tensor.dtype, None if tensor.shape is None else format_shape(tensor.shape)]
    details = " ".join(filter(None, parts))
    return model.source.at("model", f"{tensor.name} ({details})" if details else tensor.name)


def softened(consequence: Consequence) -> Consequence:
    """The same consequence, where it is only likely."""
    return replace(consequence, severity=consequence.severity.at_most(Severity.WARNING))


def amount(count: int, unit: Unit) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"
