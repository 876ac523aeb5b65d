"""Reads an MNN model. The file gives its inputs in full, but only the names of its outputs."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from droidtf.core import registry
from droidtf.core.tensors import DType
from droidtf.io.blobs import Blob
from droidtf.models.errors import UnreadableModelError
from droidtf.models.flatbuffer import FlatBufferError, Table, item
from droidtf.models.model import Model, Tensor
from droidtf.runtimes.mnn import RUNTIME

# Slots of the tables Net, Op and Input in MNN.fbs.
_BIZ_CODE, _OPS, _OUTPUT_NAMES, _TENSOR_NAMES = 0, 3, 4, 7
_OP_INPUTS, _OP_PARAMETER_TAG, _OP_PARAMETER, _OP_OUTPUTS, _OP_TYPE = 0, 1, 2, 4, 5
_DIMS, _DTYPE, _LAYOUT = 0, 1, 2

_INPUT_PARAMETER = 21
_LAYOUTS = {0: "NCHW", 1: "NHWC", 2: "NC4HW4"}
# As the runtime allocates them: it has no float64, int64 or bool.
_DTYPES = {
    **dict.fromkeys((1, 2), DType.FLOAT32),
    **dict.fromkeys((3, 9, 10, 13), DType.INT32),
    **dict.fromkeys((4, 12), DType.UINT8),
    **dict.fromkeys((5, 15), DType.INT16),
    **dict.fromkeys((6, 11), DType.INT8),
    **dict.fromkeys((16, 17), DType.UINT16),
    14: DType.BFLOAT16,
}


class MnnModel(Model, kw_only=True):
    """A session keeps any tensor that its `saveTensors` names, so any can be read."""

    tensors: Mapping[str, Tensor]

    def find_output(self, key: str | int) -> Tensor | None:
        return self.tensors.get(key) if isinstance(key, str) else super().find_output(key)

    def tensor_names(self) -> Iterable[str]:
        return self.tensors


class _Op(NamedTuple):
    type: str
    inputs: list[str]
    outputs: list[Tensor]


def recognises(blob: Blob) -> bool:
    """MNN files have no identifier, so one by another name counts only if it reads as a whole model."""
    try:
        net = Table.root(memoryview(blob.head()))
        if not (net.has(_OPS) and net.has(_TENSOR_NAMES)):
            return False
        return blob.name.lower().endswith(".mnn") or bool(_read(blob, blob.name).inputs)
    except FlatBufferError:
        return False


def read(blob: Blob, name: str) -> MnnModel:
    try:
        return _read(blob, name)
    except FlatBufferError as error:
        raise UnreadableModelError(f"{blob}: is an MNN model that is cut short or damaged: {error}") from None


def _read(blob: Blob, name: str) -> MnnModel:
    net = Table.root(blob.view(), str(blob))
    net.text(_BIZ_CODE)  # The converter puts it last in the file, so reading it finds a cut.
    names = net.texts(_TENSOR_NAMES)
    ops = [_read_op(table, names) for table in net.tables(_OPS)]
    tensors = {tensor.name: tensor for op in ops for tensor in op.outputs}
    declared = [output for output in net.texts(_OUTPUT_NAMES) if output in tensors]
    return MnnModel(
        format=registry.formats()["mnn"],
        name=name,
        source=blob,
        inputs=tuple(tensor for op in ops if op.type == "Input" for tensor in op.outputs),
        outputs=tuple(tensors[output] for output in declared or _unconsumed(ops)),
        ops=Counter(op.type for op in ops),
        tensors=tensors,
    )


def _read_op(table: Table, names: list[str]) -> _Op:
    code = table.integer(_OP_TYPE, "i")
    op = RUNTIME.table("ops.json")["ops"].get(str(code), f"OpType_{code}")
    # A negative index is an optional input that is left out.
    inputs = [item(names, index, "tensor") for index in table.integers(_OP_INPUTS) if index >= 0]
    outputs = [item(names, index, "tensor") for index in table.integers(_OP_OUTPUTS)]
    parameter = table.table(_OP_PARAMETER)
    if parameter and table.integer(_OP_PARAMETER_TAG, "B") == _INPUT_PARAMETER:
        return _Op(op, inputs, [_read_input(parameter, output) for output in outputs])
    return _Op(op, inputs, [Tensor(output, None, None, op) for output in outputs])


def _read_input(parameter: Table, name: str) -> Tensor:
    return Tensor(
        name,
        _DTYPES.get(parameter.integer(_DTYPE, "i", default=1)),
        tuple(size if size > 0 else None for size in parameter.integers(_DIMS)) or None,
        layout=_LAYOUTS.get(parameter.integer(_LAYOUT, "b", default=2)),
    )


def _unconsumed(ops: list[_Op]) -> list[str]:
    consumed = {name for op in ops for name in op.inputs}
    computed = (tensor.name for op in ops if op.type not in ("Input", "Const") for tensor in op.outputs)
    return [name for name in computed if name not in consumed]
