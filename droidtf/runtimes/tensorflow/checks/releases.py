"""What each sampled release of TensorFlow Mobile accepts, and what it refuses in a node."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from droidtf.checks.loading.sampling import parse_sample
from droidtf.core.records import Record
from droidtf.core.releases import Version
from droidtf.core.tensors import DType
from droidtf.runtimes.tensorflow import RUNTIME
from droidtf.runtimes.tensorflow.graphdef.node import Node
from droidtf.runtimes.tensorflow.graphdef.protos import Message, type_code

Value = int | str
"""A DataType number or a string: what an op's definition can limit."""
_Limits = Mapping[str, Sequence[Value]]


class Table(Record, dict=True):
    """A table of facts, which for each op lists the releases in which they changed."""

    name: str

    @cached_property
    def sampled(self) -> list[Version]:
        return list(map(parse_sample, RUNTIME.table(self.name)["sampled"]))

    def around(self, version: Version) -> list[Version]:
        """The sample of this version, or else the nearest on each side that has one."""
        below = [sample for sample in self.sampled if sample <= version][-1:]
        above = [sample for sample in self.sampled if sample >= version][:1]
        return list(dict.fromkeys(below + above))

    def covers(self, version: Version) -> bool:
        return self.sampled[0] <= version <= self.sampled[-1]

    def facts(self, op: str, release: Version) -> Any:
        changes = RUNTIME.table(self.name)["ops"].get(op, {})
        return next((changes[since] for since in reversed(changes) if parse_sample(since) <= release), None)


DEFINITIONS = Table("op-history.json")
KERNELS = Table("kernels.json")


class Form(NamedTuple):
    """All of a node that decides whether a release loads it. A large graph has few distinct ones."""

    op: str
    attrs: tuple[tuple[str, tuple[Value, ...]], ...]
    """Each attribute that the node sets, with its types or its string."""


def form_of(node: Node) -> Form:
    names = sorted(name for name in node.attrs if not name.startswith("_"))
    return Form(node.op, tuple((name, _values(node.attrs[name])) for name in names))


def _values(value: Message) -> tuple[Value, ...]:
    kind = value.WhichOneof("value")
    if kind == "type":
        return (value.type,)
    if kind == "s":
        return (value.s.decode(errors="replace"),)
    return tuple(value.list.type) if kind == "list" else ()


class Refusal(NamedTuple):
    """With no `attr`, of the op itself. With no `value`, of the attribute itself."""

    op: str
    attr: str | None = None
    value: Value | None = None


def definition_refusals(form: Form, release: Version) -> Iterator[Refusal]:
    accepted = DEFINITIONS.facts(form.op, release)
    if accepted is None:
        yield Refusal(form.op)
        return
    yield from (Refusal(form.op, attr) for attr, _ in form.attrs if attr not in accepted)
    yield from _outside(form, accepted)


def _outside(form: Form, limits: _Limits) -> Iterator[Refusal]:
    for attr, values in form.attrs:
        allowed = limits.get(attr)
        yield from (Refusal(form.op, attr, value) for value in values if allowed and value not in allowed)


class KernelGap(NamedTuple):
    refusal: Refusal
    offered: tuple[Value, ...] = ()
    """The types that the refused attribute could have."""
    at_import: bool = False
    """The Android build leaves the op or the type out of its definitions too."""


def kernel_gap(form: Form, version: Version, release: Version) -> KernelGap | None:
    """What `version` lacks to run the node, if it is like the sampled `release`."""
    facts = KERNELS.facts(form.op, release)
    if facts is None:
        # A sample that is older than the op says nothing about the op's kernels.
        is_older = DEFINITIONS.facts(form.op, release) is None
        return None if is_older else KernelGap(Refusal(form.op), at_import=True)
    if facts["kernels"] is None:
        return None
    kernels = _before_bool(facts["kernels"]) if version < KERNELS.sampled[0] else facts["kernels"]
    if not kernels:
        return KernelGap(Refusal(form.op))
    refused = next(_outside(form, facts["allowed"]), None)
    if refused is None and not all(any(_outside(form, kernel)) for kernel in kernels):
        return None
    refusal = refused or _nearest_miss(form, kernels)
    attr = str(refusal.attr)
    offered = {code for kernel in kernels for code in kernel.get(attr, facts["allowed"].get(attr, ()))}
    return KernelGap(refusal, tuple(sorted(offered - {refusal.value})), at_import=refused is not None)


def loads(form: Form, version: Version) -> bool:
    gaps = (kernel_gap(form, version, release) for release in KERNELS.around(version))
    return not any(definition_refusals(form, version)) and not any(gaps)


def _nearest_miss(form: Form, kernels: Sequence[_Limits]) -> Refusal:
    return min((list(_outside(form, kernel)) for kernel in kernels), key=len)[0]


def _before_bool(kernels: list[_Limits]) -> list[_Limits]:
    """Until 1.4, the macro in register_types.h that registers "all types" gave only float and int32."""
    all_types = [{"T": [type_code(dtype)]} for dtype in (DType.BOOL, DType.FLOAT32, DType.INT32)]
    from_macro = all(kernel in kernels for kernel in all_types)
    return [kernel for kernel in kernels if not from_macro or kernel != all_types[0]]
