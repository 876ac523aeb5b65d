"""A graph being repaired. A node that is not edited is copied byte for byte."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from droidtf.core.records import Record
from droidtf.io.blobs import MemoryBlob
from droidtf.models import wire
from droidtf.runtimes.tensorflow.graphdef import encoding, protos
from droidtf.runtimes.tensorflow.graphdef.graph import FrozenGraph
from droidtf.runtimes.tensorflow.graphdef.node import Port, parse_input
from droidtf.runtimes.tensorflow.graphdef.protos import Message
from droidtf.runtimes.tensorflow.graphdef.reader import NODE_FIELD, read


class Change(Record):
    subject: str
    description: str
    caveat: str | None = None
    """What the change may cost."""


def in_nodes(count: int) -> str:
    return "in 1 node" if count == 1 else f"in {count:,} nodes"


class Draft:
    """Nodes go by their names in the original graph, which must not repeat."""

    def __init__(self, graph: FrozenGraph) -> None:
        self.graph = graph
        if graph.is_text:
            parsed = encoding.parse_text(graph.source, "GraphDef")
            self._data = memoryview(parsed.SerializeToString(deterministic=True))
        else:
            self._data = graph.source.view()
        is_node = (
            f for f in wire.fields(self._data) if (f.number, f.wire_type) == (NODE_FIELD, wire.DELIMITED)
        )
        self._fields = dict(zip(graph.nodes, is_node, strict=True))
        self._edited: dict[str, Message] = {}
        self._added: defaultdict[str, list[Message]] = defaultdict(list)
        self._taken = set(graph.nodes)

    def original(self, name: str) -> Message:
        """The whole NodeDef, with its weights."""
        field, node = self._fields[name], protos.new("NodeDef")
        node.ParseFromString(bytes(self._data[field.value : field.end]))
        return node

    def edit(self, name: str) -> Message:
        if name not in self._edited:
            self._edited[name] = self.original(name)
        return self._edited[name]

    def add(self, after: str, name: str, op: str, inputs: list[Port], **attrs: Mapping[str, Any]) -> Port:
        """Add a node. Each attribute is the fields of an AttrValue."""
        node = protos.new("NodeDef", name=name, op=op, input=list(map(str, inputs)))
        for key, value in attrs.items():
            node.attr[key].CopyFrom(protos.new("AttrValue", **value))
        self.edit(after)
        self._added[after].append(node)
        return Port(name)

    def unused_name(self, wanted: str) -> str:
        name, number = wanted, 0
        while name in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name)
        return name

    def repoint(self, old: Port, new: Port) -> None:
        """Make the original graph's nodes that take `old` take `new`."""
        for consumer in set(self.graph.consumers.get(old.node, ())):
            if old in self.graph.nodes[consumer].inputs:
                inputs = self.edit(consumer).input
                inputs[:] = [str(new) if parse_input(name) == old else name for name in inputs]

    def result(self) -> FrozenGraph:
        """The graph as edited, in binary. Findings about it still name the original's file."""
        if not self._edited and not self.graph.is_text:
            return self.graph
        return read(MemoryBlob(self._serialize(), self.graph.source.path), self.graph.name)

    def _serialize(self) -> bytes:
        parts: list[bytes | memoryview] = []
        copied = 0
        for name in sorted(self._edited, key=lambda name: self._fields[name].start):
            parts.append(self._data[copied : self._fields[name].start])
            for node in (self._edited[name], *self._added[name]):
                parts.append(wire.delimited(NODE_FIELD, node.SerializeToString(deterministic=True)))
            copied = self._fields[name].end
        return b"".join([*parts, self._data[copied:]])
