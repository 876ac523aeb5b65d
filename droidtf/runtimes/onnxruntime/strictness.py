"""ONNX Runtime's Java API. The messages are those of release 1.17.

TENSOR: a feed is an OnnxTensor of `dtype` and `shape`, with `capacity` if it is made from a
buffer. A read is the cast of `getValue()`: its `dtype`, and its rank as a `shape` of `None`s.
TYPED_BUFFER, BYTE_BUFFER: a read through `getFloatBuffer()` and its like, with `dtype`.
"""

from collections.abc import Sequence

from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact, Unit
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Tensor

_THROWN = "ai.onnxruntime.OrtException: "
_REFUSED = f"{_THROWN}Error code - ORT_INVALID_ARGUMENT - message: "
_ADVICE = "Please fix either the inputs/outputs or the model."
_HALVES = (DType.FLOAT16, DType.BFLOAT16)
_UNSIGNED = {
    DType.INT8: DType.UINT8,
    DType.INT16: DType.UINT16,
    DType.INT32: DType.UINT32,
    DType.INT64: DType.UINT64,
}
# Java has one type for both signs, and half floats come out as floats or as their bits.
_READ_ALIKE = (
    *_UNSIGNED.items(),
    (DType.UINT8, DType.INT8),
    *((dtype, half) for dtype in (DType.FLOAT32, DType.INT16) for half in _HALVES),
)


def _wrong_type(model: Value, app: Value) -> str:
    return (
        f"{_REFUSED}Unexpected input data type. Actual: (tensor({app.c_type})) , "
        f"expected: (tensor({model.c_type}))"
    )


def _wrong_rank(model: Value, app: Value) -> str:
    return f"{_REFUSED}Invalid rank for input: {model.name} Got: {app.rank} Expected: {model.rank} {_ADVICE}"


def _wrong_dimensions(model: Value, app: Value) -> str:
    indices = "".join(
        f" index: {axis} Got: {got} Expected: {expected}"
        for axis, (got, expected) in enumerate(zip(app.shape or (), model.shape or (), strict=False))
        if None not in (got, expected) and got != expected
    )
    return (
        f"{_REFUSED}Got invalid dimensions for input: {model.name} "
        f"for the following indices{indices} {_ADVICE}"
    )


def _wrong_length(model: Value, app: Value) -> str:
    return (
        f"{_THROWN}Shape {model.dims}, requires {model.size} elements but the buffer has {app.size} elements."
    )


def _wrong_cast(model: Value, app: Value) -> str:
    cast = replace(app, dtype=app.dtype or model.dtype, shape=model.shape if app.shape is None else app.shape)
    given = replace(model, shape=cast.shape if model.shape is None else model.shape)
    return f"java.lang.ClassCastException: {given.java_type} cannot be cast to {cast.java_type}"


def _unknown(direction: Direction, key: str | int, names: Sequence[str]) -> str:
    if isinstance(key, int):
        return f"java.lang.IndexOutOfBoundsException: Index: {key}, Size: {len(names)}"
    return f"{_THROWN}Unknown {direction.noun} name {key}, expected one of [{', '.join(names)}]"


def _create_tensor(value: Value) -> str:
    lengths = ", ".join(value.lengths)
    shape = f"longArrayOf({lengths})" if value.kotlin else f"new long[] {{{lengths}}}"
    if value.dtype in (DType.FLOAT32, DType.FLOAT64, *_UNSIGNED):
        arguments = f"{value.title}Buffer.wrap(data), {shape}"
    elif value.dtype is DType.STRING:
        arguments = f"strings, {shape}"
    else:
        arguments = f"byteBuffer, {shape}, OnnxJavaType.{value.c_type.upper()}"
    return value.declare("OnnxTensor", f"OnnxTensor.createTensor(env, {arguments})")


def _cast(value: Value) -> str:
    if value.kotlin:
        return value.declare("", f'result.get("{value.name}").get().value as {value.kotlin_type}')
    java_type = value.java_type.removeprefix("java.lang.")
    return value.declare(java_type, f'({java_type}) result.get("{value.name}").get().getValue()')


def _get_buffer(value: Value) -> str:
    getter = f"{value.primitive}Buffer" if value.kotlin else f"get{value.title}Buffer()"
    return value.declare(f"{value.title}Buffer", f"tensor.{getter}")


_FEED = Demands(
    needs=(Fact.DTYPE, Fact.SHAPE),
    line=_create_tensor,
    dtype=Consequence(_wrong_type),
    too_small=Consequence(_wrong_length),
    too_large=Consequence(_wrong_length),
    shapes_tensor=True,
    rank=Consequence(_wrong_rank),
    dimension=Consequence(_wrong_dimensions),
)
_UNEXPECTED_SIZE = Consequence(severity=Severity.WARNING, effect="the app gets another size than it expects")

SESSION = Contract(
    feeds={
        Container.TENSOR: _FEED,
        Container.BYTE_BUFFER: replace(_FEED, needs=(Fact.SIZE,), unit=Unit.BYTES, shapes_tensor=False),
    },
    reads={
        Container.TENSOR: Demands(
            needs=(Fact.DTYPE, Fact.RANK),
            line=_cast,
            dtype=Consequence(_wrong_cast),
            alike=_READ_ALIKE,
            rank=Consequence(_wrong_cast),
            dimension=_UNEXPECTED_SIZE,
        ),
        Container.TYPED_BUFFER: Demands(
            needs=(Fact.DTYPE,),
            line=_get_buffer,
            dtype=Consequence(
                lambda _model, _app: "java.lang.NullPointerException", effect="the buffer is null"
            ),
            alike=_READ_ALIKE,
        ),
        Container.BYTE_BUFFER: Demands(needs=(), unit=Unit.BYTES, too_small=_UNEXPECTED_SIZE),
    },
    unknown=_unknown,
    unfed=Consequence(
        lambda model, _app: (
            f"{_THROWN}Error code - ORT_RUNTIME_EXCEPTION - message: ... Missing Input: {model.name}"
        )
    ),
    failed_run=lambda message: _THROWN + message,
)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        return SESSION

    def stated(self, access: Access, usage: Usage, direction: Direction, tensor: Tensor | None) -> Access:
        return access if access.container else replace(access, container=Container.TENSOR, capacity=None)


PART = _Strictness()
