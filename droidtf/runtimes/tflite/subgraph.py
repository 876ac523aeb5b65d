"""The nodes of one TFLite subgraph, and what can be trusted about its tensors."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from droidtf.core.records import replace
from droidtf.core.tensors import DType, Shape
from droidtf.models.first_layers import unpack
from droidtf.models.flatbuffer import Table, item
from droidtf.models.model import Quantization, Tensor
from droidtf.runtimes.tflite import schema

DETECTION_OP = "TFLite_Detection_PostProcess"
# Of its boxes, classes, scores and count.
_DETECTION_RANKS = (3, 2, 2, 1)
# fmt: off
_KEEPS_SHAPE = frozenset({
    "CAST", "DEQUANTIZE", "L2_NORMALIZATION", "LOGISTIC", "LOG_SOFTMAX", "QUANTIZE", "RELU", "RELU6",
    "SOFTMAX", "TANH",
})
_KINDS: dict[DType | None, str] = {
    DType.FLOAT32: "f", DType.FLOAT16: "e", DType.INT8: "b", DType.UINT8: "B",
    DType.INT32: "i", DType.INT64: "q",
}
# fmt: on
_NORMALIZES = frozenset({"ADD", "CAST", "DEQUANTIZE", "DIV", "MUL", "QUANTIZE", "SUB"})
_MOST_STEPS = 16
_HIGHEST_RANK = 8


class OpCode(NamedTuple):
    name: str
    version: int
    is_custom: bool


class Node(NamedTuple):
    op: str
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    table: Table

    @property
    def gives_rows(self) -> bool:
        """Whether it is a dense layer that cuts its input, of whatever rank, into rows."""
        if self.op != "FULLY_CONNECTED":
            return False
        options = self.table.table(schema.Operator.OPTIONS)
        return not (options and options.integer(schema.FullyConnectedOptions.KEEP_NUM_DIMS, "B"))


class Subgraph:
    def __init__(self, table: Table, op_codes: Sequence[OpCode], buffers: Sequence[memoryview]) -> None:
        self._buffers = buffers
        self.inputs = table.integers(schema.SubGraph.INPUTS)
        self.outputs = table.integers(schema.SubGraph.OUTPUTS)
        self.nodes = [_node(operator, op_codes) for operator in table.tables(schema.SubGraph.OPERATORS)]
        self._tensors = table.tables(schema.SubGraph.TENSORS)
        if self._tensors:
            self.input(0)  # Converters put it last in the file, so reading it finds a cut.

    def input(self, index: int) -> Tensor:
        table = item(self._tensors, index, "tensor")
        stored = table.integers(schema.Tensor.SHAPE)
        declared = table.integers(schema.Tensor.SHAPE_SIGNATURE) or stored
        # Without `has_rank`, a scalar and a tensor of unknown rank are stored alike.
        has_rank = declared or table.integer(schema.Tensor.HAS_RANK, "B")
        return Tensor(
            name=table.text(schema.Tensor.NAME) or f"#{index}",
            dtype=schema.DTYPES.get(table.integer(schema.Tensor.TYPE, "b")),
            shape=tuple(size if size >= 0 else None for size in declared) if has_rank else None,
            allocated_shape=tuple(size if size >= 0 else None for size in stored),
            quantization=_quantization(table.table(schema.Tensor.QUANTIZATION)),
        )

    def output(self, index: int) -> Tensor:
        producer = self.producers.get(index)
        tensor = replace(self.input(index), op=producer.op if producer else None)
        if tensor.shape is None or index in self._shaped_at_run_time:
            return replace(tensor, shape=None, allocated_shape=None)
        return tensor

    def pinned_shape(self, index: int, *, through_joins: bool = True) -> Shape | None:
        """What the last layer's weights or settings fix of an output's shape, whatever is fed."""
        node = self.producers.get(index)
        for _ in range(_MOST_STEPS):
            if node is None or node.op not in _KEEPS_SHAPE or not node.inputs:
                break
            node = self.producers.get(node.inputs[0])
        stored = self.output(index).shape
        if node is None or not stored:
            return None
        heads = set(node.inputs) if through_joins and node.op == "CONCATENATION" else ()
        widths = [(self.pinned_shape(head, through_joins=False) or (None,))[-1] for head in heads]
        if node.gives_rows or node.op in ("CONV_2D", "DEPTHWISE_CONV_2D") or (widths and all(widths)):
            return (None,) * (len(stored) - 1) + stored[-1:]
        if node.op == "RESHAPE" and len(node.inputs) == 2:
            return self._constant_shape(node.inputs[1])
        return stored if node.op == DETECTION_OP else None

    def flat_inputs(self) -> set[int]:
        """The inputs that meet nothing but scaling on their way to a dense layer or a reshape."""
        needing_rank = set(self.outputs)
        for node in reversed(self.nodes):
            flattens = node.gives_rows or node.op == "RESHAPE"
            if not flattens and not (node.op in _NORMALIZES and needing_rank.isdisjoint(node.outputs)):
                needing_rank.update(node.inputs)
        return set(self.inputs) - needing_rank

    def takers(self, index: int) -> list[Node]:
        return [node for node in self.nodes if index in node.inputs]

    def constant(self, index: int) -> tuple[float, ...] | None:
        """The numbers of a small constant, as they are stored."""
        table = item(self._tensors, index, "tensor")
        buffer = table.integer(schema.Tensor.BUFFER, "I")
        if not buffer or table.has(schema.Tensor.SPARSITY):
            return None
        return unpack(item(self._buffers, buffer, "buffer"), _KINDS.get(self.input(index).dtype))

    def scales(self, index: int) -> tuple[float, ...]:
        table = item(self._tensors, index, "tensor").table(schema.Tensor.QUANTIZATION)
        return table.floats(schema.Quantization.SCALE) if table else ()

    def _constant_shape(self, index: int) -> Shape | None:
        sizes = self.constant(index) if self.input(index).dtype is DType.INT32 else None
        if not sizes or len(sizes) > _HIGHEST_RANK:
            return None
        return tuple(int(size) if size > 0 else None for size in sizes)

    @cached_property
    def producers(self) -> dict[int, Node]:
        return {index: node for node in self.nodes for index in node.outputs}

    @cached_property
    def _shaped_at_run_time(self) -> set[int]:
        """The detection op is converted from a stub, whose shapes it keeps and passes on."""
        unknown: set[int] = set()
        for node in self.nodes:
            if not unknown.isdisjoint(node.inputs) or (node.op == DETECTION_OP and self._is_stub(node)):
                unknown.update(node.outputs)
        return unknown

    def _is_stub(self, node: Node) -> bool:
        return tuple(len(self.input(index).shape or ()) for index in node.outputs) != _DETECTION_RANKS


def _node(operator: Table, op_codes: Sequence[OpCode]) -> Node:
    code = item(op_codes, operator.integer(schema.Operator.CODE_INDEX, "I"), "operator code")
    inputs, outputs = operator.integers(schema.Operator.INPUTS), operator.integers(schema.Operator.OUTPUTS)
    return Node(code.name, inputs, outputs, operator)


def _quantization(table: Table | None) -> Quantization | None:
    """One scale for the whole tensor, which is all that the Java API can express."""
    if table is None:
        return None
    scales = table.floats(schema.Quantization.SCALE)
    zero_points = table.integers(schema.Quantization.ZERO_POINT, "q")
    if len(scales) == len(zero_points) == 1 and 0 < scales[0] < math.inf:
        return Quantization(scales[0], zero_points[0])
    return None
