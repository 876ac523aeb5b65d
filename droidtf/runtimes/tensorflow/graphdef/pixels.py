"""The first layers of a frozen graph, and the exports whose pixels are documented."""

import re
from collections.abc import Iterator, Mapping, Sequence

from droidtf.core.records import Record
from droidtf.core.tensors import DType, Shape, element_count
from droidtf.io.blobs import Blob
from droidtf.models import first_layers, wire
from droidtf.models.expected_pixels import SIGNED, ExpectedPixels, from_family
from droidtf.models.first_layers import Layer, Operation
from droidtf.runtimes.tensorflow.graphdef import protos
from droidtf.runtimes.tensorflow.graphdef.node import Node

# fmt: off
_OPERATIONS: dict[str, Operation] = {
    "Add": "+", "AddV2": "+", "BiasAdd": "+", "Sub": "-", "Mul": "*", "Div": "/", "RealDiv": "/",
}
_MOVES_PIXELS = frozenset({
    "Cast", "ExpandDims", "Identity", "MirrorPad", "Pad", "Reshape", "ResizeBilinear",
    "ResizeNearestNeighbor", "Squeeze", "Transpose",
})
# fmt: on
_ACTIVATIONS = frozenset({"Elu", "LeakyRelu", "MaxPool", "Relu", "Relu6", "Tanh"})
_NODE_FIELD, _NAME_FIELD = 1, 1
_VARIANCE_INPUT = 4


class FirstLayers(Record):
    nodes: Mapping[str, Node]
    consumers: Mapping[str, Sequence[str]]
    binary_file: Blob | None
    """Where to find the values of the large constants, which `nodes` lack."""

    def after(self, name: str) -> Iterator[Layer]:
        """From the node `name`, for as long as one node takes the picture."""
        for _ in range(first_layers.MOST_LAYERS):
            node = self._only_taker(name)
            if node is None:
                return
            if node.op not in _MOVES_PIXELS:
                layer = self._layer(node, name)
                if layer is None:
                    return
                yield layer
            name = node.name

    def _only_taker(self, name: str) -> Node | None:
        takers = [self.nodes[each] for each in self.consumers.get(name, ()) if self.nodes[each].op != "Shape"]
        return takers[0] if len(takers) == 1 else None

    def _layer(self, node: Node, picture: str) -> Layer | None:
        if len(node.inputs) < 2 or (node.op not in _OPERATIONS and node.op != "Conv2D"):
            return None
        is_left = node.inputs[0].node != picture
        values, shape = self._constant(node.inputs[0 if is_left else 1].node)
        if node.op in _OPERATIONS:
            return first_layers.rescale(_OPERATIONS[node.op], values, is_left=is_left)
        return first_layers.convolution(values, shape, "HWIO", self._factors(node))

    def _factors(self, layer: Node) -> list[float]:
        """What the next nodes multiply a layer's outputs by. Empty if that is not known."""
        node = self._only_taker(layer.name)
        if node and _OPERATIONS.get(node.op) == "+":
            node = self._only_taker(node.name)
        if node and node.op.startswith("FusedBatchNorm") and len(node.inputs) > _VARIANCE_INPUT:
            return first_layers.normalising_factors(self._constant(node.inputs[_VARIANCE_INPUT].node)[0])
        return [1.0] if node and node.op in _ACTIVATIONS else []

    def _constant(self, name: str) -> tuple[Sequence[float] | None, Shape | None]:
        node = self.nodes.get(name)
        # Freezing leaves the Identity through which a variable was read.
        if node and node.op == "Identity" and node.inputs:
            node = self.nodes.get(node.inputs[0].node)
        if node is None or node.op != "Const" or "value" not in node.attrs:
            return None, None
        tensor = node.attrs["value"].tensor
        shape = protos.to_shape(tensor.tensor_shape)
        is_small = (element_count(shape) or 0) <= first_layers.MOST_WEIGHTS
        if protos.to_dtype(tensor.dtype) is not DType.FLOAT32 or not is_small:
            return None, None
        if not tensor.float_val and not tensor.tensor_content:
            tensor = self._whole_tensor(node.name) or tensor
        return list(tensor.float_val) or first_layers.unpack(tensor.tensor_content, "f"), shape

    def _whole_tensor(self, name: str) -> protos.Message | None:
        from google.protobuf.message import DecodeError

        if self.binary_file is None:
            return None
        data, opening = self.binary_file.view(), wire.delimited(_NAME_FIELD, name.encode())
        for field in wire.fields(data):
            if field.number == _NODE_FIELD and data[field.value : field.value + len(opening)] == opening:
                try:
                    return (
                        protos.new("NodeDef").FromString(data[field.value : field.end]).attr["value"].tensor
                    )
                except DecodeError:
                    return None
        return None


def family(nodes: Mapping[str, Node], name: str) -> ExpectedPixels | None:
    if name != "input":
        return None
    is_mobilenet = any(each.startswith("MobilenetV1/") for each in nodes)
    if is_mobilenet and "input_1/BottleneckInputPlaceholder" in nodes and "final_result" in nodes:
        return from_family("a MobileNet from TensorFlow's retrain.py", SIGNED)
    if any(re.fullmatch(r"(Mobilenet|Inception)V\d/Predictions/Reshape_1", each) for each in nodes):
        return from_family("a classifier from TF-Slim's export_inference_graph.py", SIGNED)
    return None
