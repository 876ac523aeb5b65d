"""Follows the shapes of a subgraph's inputs through its nodes, as the interpreter does when it allocates."""

from collections.abc import Mapping, Sequence

from droidtf.core.records import replace
from droidtf.core.tensors import DType, format_shape
from droidtf.models.model import Refusal, Tensor, Trace
from droidtf.runtimes.tflite import schema
from droidtf.runtimes.tflite.op_shapes import RULES, Known, Options, RefusedError, Sizes, output_of
from droidtf.runtimes.tflite.subgraph import Node, Subgraph

_MOST_INTEGERS = 16


def trace(graph: Subgraph, fed: Mapping[int, Sizes]) -> Trace:
    """`fed` has the shape of each input, by its index."""
    known: dict[int, Known | None] = {index: Known(shape) for index, shape in fed.items()}
    is_whole = True
    for number, node in enumerate(graph.nodes):
        output = None
        if node.op in RULES and len(node.outputs) == 1:
            indexes = [index for index in node.inputs if index != schema.NO_TENSOR]
            inputs = [each for at in indexes if (each := known[at] if at in known else _constant(graph, at))]
            try:
                if len(inputs) == len(indexes):
                    output = output_of(node.op, inputs, Options(node.table.table(schema.Operator.OPTIONS)))
            except RefusedError as error:
                return _refusal(number, node, [known.get(at) for at in indexes], error)
        is_whole = is_whole and output is not None
        known.update(dict.fromkeys(node.outputs, output))
    outputs = [_shaped(graph.output(index), each) for index in graph.outputs if (each := known.get(index))]
    return outputs if is_whole and len(outputs) == len(graph.outputs) else None


def _refusal(number: int, node: Node, computed: Sequence[Known | None], error: RefusedError) -> Refusal:
    """`computed` are the node's inputs, with `None` for each constant."""
    wanted, message = error.args
    shapes = " and ".join(format_shape(each.shape) for each in computed if each and each.values is None)
    # A shape that the graph computes is not known until the node runs.
    stage = "invoke" if node.op == "RESHAPE" and any(computed[1:]) else "prepare"
    return Refusal(
        f"node {number} ({node.op}) gets {shapes or 'another shape'} where it takes {wanted}",
        f"{message or '...'} Node number {number} ({node.op}) failed to {stage}.",
    )


def _constant(graph: Subgraph, index: int) -> Known | None:
    tensor = graph.input(index)
    shape = tuple(size for size in tensor.allocated_shape or () if size is not None)
    if shape != tensor.allocated_shape:
        return None
    is_list = tensor.dtype in (DType.INT32, DType.INT64) and sum(shape) <= _MOST_INTEGERS
    values = graph.constant(index) if is_list else None
    return Known(shape, tuple(map(int, values)) if values else None)


def _shaped(tensor: Tensor, known: Known) -> Tensor:
    return replace(tensor, shape=known.shape, allocated_shape=None)
