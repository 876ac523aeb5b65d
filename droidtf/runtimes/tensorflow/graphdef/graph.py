"""A GraphDef as a model: any of its tensors can be fed or read."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from droidtf.core.tensors import Shape
from droidtf.models.expected_pixels import ExpectedPixels, from_structure
from droidtf.models.model import Model, Tensor
from droidtf.runtimes.tensorflow.graphdef import pixels, protos
from droidtf.runtimes.tensorflow.graphdef.node import CONTROL, Node, Port, parse_port
from droidtf.runtimes.tensorflow.graphdef.shapes import evident_shape

PLACEHOLDERS = frozenset({"Placeholder", "PlaceholderV2"})
"""The ops that fail unless they are fed."""
INPUT_OPS = PLACEHOLDERS | {"PlaceholderWithDefault"}

# Up to this producer version, Placeholder stored an unknown shape and a scalar alike.
_LAST_AMBIGUOUS_PRODUCER = 21


class FrozenGraph(Model, kw_only=True, dict=True):
    """`inputs` are the placeholders, with and without a default. `outputs` are only the likely ones."""

    nodes: Mapping[str, Node]
    repeated_names: tuple[str, ...]
    """Names that several nodes have. `nodes` holds the first of each."""
    functions: Mapping[str, frozenset[str]]
    """The ops in each function of the graph's library."""
    producer: int
    """The GraphDef version that wrote the graph. Freezing often resets it to 0."""
    is_text: bool
    """Saved in protobuf's text format, which no Android runtime loads."""

    @property
    def wrong_form(self) -> str | None:
        text = "is a graph in text form, and TensorFlow Mobile parses only the binary form"
        return text if self.is_text else None

    def lacks_only_output(self, name: str) -> bool:
        return self.find_output(name.rpartition(":")[0]) is not None

    def find_input(self, key: str | int) -> Tensor | None:
        return self.find_output(key)

    def find_output(self, key: str | int) -> Tensor | None:
        """Any tensor, under one spelling: `y:0` is named `y`. A node may be named by a number."""
        port = parse_port(str(key))
        node = self.nodes.get(port.node)
        if node is None or (node.output_types is not None and port.output >= len(node.output_types)):
            return None
        return describe(node, port.output, self.producer)

    def tensor_names(self) -> Iterable[str]:
        # TensorFlow names an op's constant operand `add/y` or `mul/x`, and no app means those.
        for node in (node for node in self.nodes.values() if node.op != "Const"):
            count = 1 if node.output_types is None else len(node.output_types)
            yield from (str(Port(node.name, output)) for output in range(count))

    def inner_tensors(self) -> Iterable[Tensor]:
        return filter(None, map(self.find_output, self.nodes))

    def unfed_inputs(self, fed: Collection[Tensor], read: Collection[Tensor]) -> tuple[Tensor, ...]:
        needed = self.needed_nodes([tensor.name for tensor in fed], [tensor.name for tensor in read])
        return tuple(tensor for tensor in self.inputs if tensor.op in PLACEHOLDERS and tensor.name in needed)

    def evident_shape(self, output: Tensor, fed: Mapping[Tensor, Shape | None]) -> Shape | None:
        shapes = {parse_port(tensor.name): shape for tensor, shape in fed.items()}
        return evident_shape(self.nodes, parse_port(output.name), ChainMap(shapes, self._declared_shapes))

    def implied_pixels(self, tensor: Tensor) -> ExpectedPixels | None:
        layers = pixels.FirstLayers(self.nodes, self.consumers, None if self.is_text else self.source)
        return from_structure(layers.after(tensor.name), pixels.family(self.nodes, tensor.name))

    @cached_property
    def _declared_shapes(self) -> dict[Port, Shape | None]:
        return {Port(tensor.name): tensor.shape for tensor in self.inputs}

    def needed_nodes(self, fed: Iterable[str], read: Iterable[str]) -> set[str]:
        """The nodes that run to compute `read`. A feed cuts off what is upstream of it."""
        cut = set(map(parse_port, fed))
        # TensorFlow also moves the control edges of a fed placeholder to the feed.
        cut |= {Port(port.node, CONTROL) for port in cut if self._is_placeholder(port.node)}
        needed: set[str] = set()
        pending = list(map(parse_port, read))
        while pending:
            port = pending.pop()
            if port not in cut and port.node not in needed and port.node in self.nodes:
                needed.add(port.node)
                pending += self.nodes[port.node].inputs
        return needed

    def is_behind_every_output(self, nodes: Iterable[Node]) -> bool:
        """Whether each likely output depends on one of `nodes`."""
        reached = {node.name for node in nodes}
        pending = list(reached)
        while pending:
            new = set(self.consumers.get(pending.pop(), ())) - reached
            reached |= new
            pending += new
        return all(parse_port(tensor.name).node in reached for tensor in self.outputs)

    @cached_property
    def consumers(self) -> Mapping[str, Sequence[str]]:
        """For each node that has any, the node at the end of each of its edges."""
        consumers: dict[str, list[str]] = {}
        for node in self.nodes.values():
            for port in node.inputs:
                consumers.setdefault(port.node, []).append(node.name)
        return consumers

    def type_of(self, port: Port) -> int | None:
        """A tensor's DataType number, if the tensor exists and its type is known."""
        types = self.nodes[port.node].output_types if port.node in self.nodes else None
        return types[port.output] if types and 0 <= port.output < len(types) else None

    def wanted_types(self, port: Port) -> set[int]:
        """The DataType numbers that the nodes which take a tensor expect it to have."""
        takers = (self.nodes[name] for name in set(self.consumers.get(port.node, ())))
        pairs = (pair for node in takers for pair in zip(node.inputs, node.input_types() or (), strict=False))
        return {code for given, code in pairs if given == port}

    def _is_placeholder(self, name: str) -> bool:
        return name in self.nodes and self.nodes[name].op in INPUT_OPS


def describe(node: Node, output: int, producer: int) -> Tensor:
    dtype = protos.to_dtype(node.output_types[output]) if node.output_types else None
    return Tensor(str(Port(node.name, output)), dtype, _stored_shape(node, output, producer), node.op)


def _stored_shape(node: Node, output: int, producer: int) -> Shape | None:
    if node.op in INPUT_OPS and "shape" in node.attrs:
        shape = protos.to_shape(node.attrs["shape"].shape)
        if shape != () or node.op != "Placeholder" or producer > _LAST_AMBIGUOUS_PRODUCER:
            return shape
    if node.op == "Const" and "value" in node.attrs:
        return protos.to_shape(node.attrs["value"].tensor.tensor_shape)
    recorded = node.attrs["_output_shapes"].list.shape if "_output_shapes" in node.attrs else ()
    return protos.to_shape(recorded[output]) if output < len(recorded) else None
