"""Reads an ONNX file into an OnnxModel."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from droidtf.core import registry
from droidtf.core.records import replace
from droidtf.core.tensors import Shape
from droidtf.io.blobs import Blob
from droidtf.models import wire
from droidtf.models.errors import UnreadableModelError
from droidtf.models.expected_pixels import ExpectedPixels, from_structure
from droidtf.models.model import Model, Tensor, Trace
from droidtf.runtimes.onnxruntime import pixels, schema
from droidtf.runtimes.onnxruntime.external import ExternalFile, find_external_files
from droidtf.runtimes.onnxruntime.features import Features, features_of
from droidtf.runtimes.onnxruntime.graph import Graph
from droidtf.runtimes.onnxruntime.node_forms import NodeForm, forms_of
from droidtf.runtimes.onnxruntime.ranks import Ranks
from droidtf.runtimes.onnxruntime.schema import DEFAULT_DOMAIN, Message

_HEAD_BYTES = 2**18
_MODEL_VERSION_FIELD, _GRAPH_FIELD = 5, 7
_NODE_FIELD, _OUTPUT_FIELD = 1, 12
_OP_TYPE_FIELD = 4
_OP_TYPE = re.compile(rb"[A-Za-z_][\w.:]*")


class SessionModel(Model, kw_only=True):
    """In either of the formats that ONNX Runtime loads."""

    op_domains: Mapping[str, frozenset[str]]
    """The ops of each domain, but for those that the model's own functions define."""
    optional_inputs: frozenset[str]
    """The inputs that a run can do without: those of an optional type, and those that no node takes."""

    def unfed_inputs(self, fed: Collection[Tensor], read: Collection[Tensor]) -> tuple[Tensor, ...]:
        return tuple(t for t in super().unfed_inputs(fed, read) if t.name not in self.optional_inputs)


class OnnxModel(SessionModel, kw_only=True):
    ir_version: int
    opsets: Mapping[str, int]
    """By domain."""
    external_files: tuple[ExternalFile, ...]
    node_forms: Mapping[NodeForm, str]
    features: Mapping[str, Features]
    """By input."""

    def details(self) -> Mapping[str, Any]:
        return {
            "ir_version": self.ir_version,
            "opsets": {domain: v for domain, v in self.opsets.items() if domain in self.op_domains},
            "external_data": [file.location for file in self.external_files],
        }

    def detail_lines(self) -> Iterator[str]:
        facts = self.details()
        opsets = ", ".join(f"{domain} opset {version}" for domain, version in facts["opsets"].items())
        yield f"versions: IR {self.ir_version}, {opsets}"
        if self.external_files:
            yield f"external data: {', '.join(facts['external_data'])}"

    def trace(self, fed: Mapping[Tensor, tuple[int, ...]]) -> Trace:
        refusals = (
            self.features[t.name].refusal(shape) for t, shape in fed.items() if t.name in self.features
        )
        return next(filter(None, refusals), None)

    def implied_pixels(self, tensor: Tensor) -> ExpectedPixels | None:
        try:
            graph = Graph(self.source)
            return from_structure(pixels.layers(graph, tensor.name), pixels.family(graph.model, tensor.name))
        except wire.WireError:
            return None


def recognises(blob: Blob) -> bool:
    """Judged by the first bytes, so that a model that is cut short still counts."""
    head = memoryview(blob.head(_HEAD_BYTES))
    try:
        for field in wire.fields(head, partial=True):
            if (field.number, field.wire_type) == (_GRAPH_FIELD, wire.DELIMITED):
                return _is_graph(head[field.value : field.end])
            if field.start and (field.wire_type == wire.DELIMITED) == (field.number == _MODEL_VERSION_FIELD):
                return False
    except wire.WireError:
        return False
    return False


def _is_graph(head: memoryview) -> bool:
    first = next(wire.fields(head, partial=True), None)
    if first is None or first.wire_type != wire.DELIMITED:
        return False
    if first.number != _NODE_FIELD:
        return any(field.number == _OUTPUT_FIELD for field in wire.fields(head, partial=True))
    node = head[first.value : first.end]
    op_types = (node[f.value : f.end] for f in wire.fields(node, partial=True) if f.number == _OP_TYPE_FIELD)
    return _OP_TYPE.fullmatch(next(op_types, b"")) is not None


def read(blob: Blob, name: str) -> OnnxModel:
    try:
        message = schema.parse_model(blob)
        # The opsets follow the graph, so a file cut between the two is still a valid protobuf.
        if not message.opset_import:
            raise wire.WireError("it names no opset")
    except wire.WireError as error:
        raise UnreadableModelError(
            f"{blob}: is an ONNX model that is cut short or damaged: {error}"
        ) from None
    return _build(message, blob, name)


def _build(message: Message, blob: Blob, name: str) -> OnnxModel:
    graph = message.graph
    nodes = [node for body in (graph, *message.functions) for node in _all_nodes(body.node)]
    producers = {output: node.op_type for node in graph.node for output in node.output}
    constants = {tensor.name for tensor in _initializers(graph)}
    taken = {name for node in nodes for name in node.input} | {value.name for value in graph.output}
    ranks, functions = Ranks(graph), {(f.domain, f.name) for f in message.functions}
    return OnnxModel(
        format=registry.formats()["onnx"],
        name=name,
        source=blob,
        # Python can replace an initializer that is listed as an input. The Java API refuses its name.
        inputs=tuple(_tensor(value) for value in graph.input if value.name not in constants),
        optional_inputs=frozenset(
            value.name
            for value in graph.input
            if value.name not in taken or value.type.HasField("optional_type")
        ),
        outputs=tuple(
            _output(value, producers.get(value.name), ranks.of(value.name)) for value in graph.output
        ),
        ops=Counter(node.op_type for node in nodes),
        ir_version=message.ir_version,
        opsets={opset.domain or DEFAULT_DOMAIN: opset.version for opset in message.opset_import},
        op_domains=ops_by_domain({(node.domain, node.op_type) for node in nodes} - functions),
        node_forms=forms_of(n for n in _all_nodes(graph.node) if (n.domain, n.op_type) not in functions),
        features=features_of(graph),
        external_files=find_external_files(_stored_tensors(graph, nodes), blob),
    )


def _all_nodes(nodes: Iterable[Message]) -> Iterator[Message]:
    """With those in the branches of If, Loop and Scan."""
    for node in nodes:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _all_nodes(attribute.g.node)


def _initializers(graph: Message) -> list[Message]:
    return [*graph.initializer, *(sparse.values for sparse in graph.sparse_initializer)]


def _stored_tensors(graph: Message, nodes: list[Message]) -> Iterator[Message]:
    yield from _initializers(graph)
    for attribute in (attribute for node in nodes for attribute in node.attribute):
        if attribute.HasField("t"):
            yield attribute.t
        elif attribute.HasField("g"):
            yield from _initializers(attribute.g)


def ops_by_domain(used: Iterable[tuple[str, str]]) -> dict[str, frozenset[str]]:
    domains: dict[str, set[str]] = {}
    for domain, op in sorted(used):
        domains.setdefault(domain or DEFAULT_DOMAIN, set()).add(op)
    return {domain: frozenset(ops) for domain, ops in domains.items()}


def _tensor(value: Message, op: str | None = None) -> Tensor:
    """A sequence, a map or an optional has neither dtype nor shape."""
    tensor_type = value.type.tensor_type
    return Tensor(value.name, schema.DTYPES.get(tensor_type.elem_type), _shape(tensor_type), op)


def _output(value: Message, op: str | None, rank: int | None) -> Tensor:
    """Editing a graph often leaves the old shape on an output, and the runtime goes by the nodes."""
    tensor = _tensor(value, op)
    is_stale = rank is not None and tensor.shape is not None and len(tensor.shape) != rank
    return replace(tensor, shape=(None,) * (rank or 0)) if is_stale else tensor


def _shape(tensor_type: Message) -> Shape | None:
    if not tensor_type.HasField("shape"):
        return None
    return tuple(dim.dim_value if dim.dim_value > 0 else None for dim in tensor_type.shape.dim)
