"""Reads an ExecuTorch program. The slots are those of its `program.fbs`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from droidtf.core import registry
from droidtf.core.tensors import DType, format_shape
from droidtf.io.blobs import Blob
from droidtf.models.errors import UnreadableModelError
from droidtf.models.flatbuffer import FlatBufferError, Table, item
from droidtf.models.model import Model, Signature, Tensor
from droidtf.runtimes.pytorch.reader import MAIN

_PLANS, _SEGMENTS = 1, 4
_NAME, _VALUES, _INPUTS, _OUTPUTS, _CHAINS, _OPERATORS, _DELEGATES = 0, 2, 3, 4, 5, 6, 7
_SCALAR_TYPE, _SIZES, _DYNAMISM = 0, 2, 8
_INSTRUCTIONS = 2
_TAG, _VALUE = 0, 1
_TENSOR_TAG, _KERNEL_CALL_TAG = 5, 1
_STATIC, _BOUNDED = 0, 1
_SEGMENT_BASE = slice(24, 32)
_DTYPES = {
    0: DType.UINT8,
    1: DType.INT8,
    2: DType.INT16,
    3: DType.INT32,
    4: DType.INT64,
    5: DType.FLOAT16,
    6: DType.FLOAT32,
    7: DType.FLOAT64,
    11: DType.BOOL,
    15: DType.BFLOAT16,
    27: DType.UINT16,
    28: DType.UINT32,
    29: DType.UINT64,
}


class Program(Model, kw_only=True):
    """A dynamic tensor has an open `shape`. Its `allocated_shape` is the largest that it may have."""

    backends: tuple[str, ...]

    def details(self) -> Mapping[str, Any]:
        return {"backends": self.backends}

    def detail_lines(self) -> Iterable[str]:
        for tensor in self.inputs + self.outputs:
            if tensor.allocated_shape:
                yield f"{tensor.name} is dynamic, up to {format_shape(tensor.allocated_shape)}"
        yield f"back ends: {', '.join(self.backends) or 'none'}"


def read(blob: Blob, name: str) -> Program:
    try:
        return _read(blob, name)
    except FlatBufferError as error:
        message = f"{blob}: is an ExecuTorch program that is cut short or damaged: {error}"
        raise UnreadableModelError(message) from None


def _read(blob: Blob, name: str) -> Program:
    root = Table.root(blob.view(), str(blob))
    _require_segments(root, blob)
    plans = root.tables(_PLANS)
    methods = {plan.text(_NAME): _method(plan) for plan in plans}
    main = methods.get(MAIN) or methods[item(sorted(methods), 0, "method")]
    backends = (delegate.text(_NAME) for plan in plans for delegate in plan.tables(_DELEGATES))
    return Program(
        format=registry.formats()["pte"],
        name=name,
        source=blob,
        inputs=tuple(main.inputs.values()),
        outputs=tuple(main.outputs.values()),
        ops=Counter(op for plan in plans for op in _kernel_calls(plan)),
        signatures=methods,
        backends=tuple(dict.fromkeys(backends)),
    )


def _require_segments(root: Table, blob: Blob) -> None:
    """The weights lie behind the FlatBuffer, from where an extended header says."""
    head = blob.head(_SEGMENT_BASE.stop)
    base = int.from_bytes(head[_SEGMENT_BASE], "little") if head[8:10] == b"eh" else 0
    sized = [segment for segment in root.tables(_SEGMENTS) if segment.integer(1, "Q")]
    end = max((base + segment.integer(0, "Q") + segment.integer(1, "Q") for segment in sized), default=0)
    if end > blob.size:
        raise FlatBufferError(f"it has {blob.size:,} bytes, but its weights end at byte {end:,}")


def _method(plan: Table) -> Signature:
    values = plan.tables(_VALUES)
    return Signature(
        _tensors("input", plan.integers(_INPUTS), values), _tensors("output", plan.integers(_OUTPUTS), values)
    )


def _tensors(side: str, indexes: Sequence[int], values: Sequence[Table]) -> dict[str, Tensor]:
    tensors = (_tensor(f"{side}_{at}", item(values, index, "value")) for at, index in enumerate(indexes))
    return {tensor.name: tensor for tensor in tensors}


def _tensor(name: str, value: Table) -> Tensor:
    table = value.table(_VALUE)
    if table is None or value.integer(_TAG, "B") != _TENSOR_TAG:
        return Tensor(name, None, None)
    dtype, sizes = _DTYPES.get(table.integer(_SCALAR_TYPE, "b")), table.integers(_SIZES)
    if any(size < 0 for size in sizes):
        raise FlatBufferError(f"{name} has a negative size")
    dynamism = table.integer(_DYNAMISM, "b")
    if dynamism == _STATIC:
        return Tensor(name, dtype, sizes)
    return Tensor(name, dtype, (None,) * len(sizes), allocated_shape=sizes if dynamism == _BOUNDED else None)


def _kernel_calls(plan: Table) -> Iterable[str]:
    names = [".".join(filter(None, (op.text(0), op.text(1)))) for op in plan.tables(_OPERATORS)]
    for instruction in (each for chain in plan.tables(_CHAINS) for each in chain.tables(_INSTRUCTIONS)):
        call = instruction.table(_VALUE)
        if call and instruction.integer(_TAG, "B") == _KERNEL_CALL_TAG:
            yield item(names, call.integer(0, "i"), "operator")
