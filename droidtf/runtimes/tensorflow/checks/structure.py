"""The faults for which TensorFlow refuses to import a graph, with the words that it uses."""

import re
from collections import Counter
from collections.abc import Iterator

from droidtf.checks.repair_commands import fix_command
from droidtf.core.findings import Remedy
from droidtf.core.records import Record
from droidtf.runtimes.tensorflow.graphdef.graph import PLACEHOLDERS, FrozenGraph
from droidtf.runtimes.tensorflow.graphdef.node import CONTROL, Node, Port
from droidtf.runtimes.tensorflow.graphdef.protos import base_type, to_dtype, type_name

INPUT_TYPE = "input-type"

_NODE_NAME = re.compile(r"[A-Za-z0-9._][A-Za-z0-9_.\-/>]*")
_MERGES = ("Merge", "RefMerge")
_EXPORT_AGAIN = "export the graph again; the tool that last rewrote it left it broken"


class Fault(Record):
    kind: str
    """Faults of one kind are likely to have one cause."""
    node: Node
    message: str
    crash: str
    fix: Remedy = _EXPORT_AGAIN


def find_faults(graph: FrozenGraph) -> Iterator[Fault]:
    for name in graph.repeated_names:
        message = f"several nodes are named `{name}`"
        yield Fault("repeated-name", graph.nodes[name], message, f"Node '{name}' is not unique")
    for node in graph.nodes.values():
        if not _NODE_NAME.fullmatch(node.name):
            crash = f"Node '{node.name}': Node name contains invalid characters"
            yield Fault("bad-name", node, f"`{node.name}` is not a valid name for a node", crash)
        yield from _edge_faults(graph, node)
        yield from _signature_faults(graph, node)
    yield from _cycle(graph)


def _edge_faults(graph: FrozenGraph, node: Node) -> Iterator[Fault]:
    after_control = False
    for port in node.inputs:
        source = graph.nodes.get(port.node)
        if source is None:
            message = f"`{node.name}` takes `{port}`, which is not in the graph"
            yield Fault("missing-input", node, message, f"Node '{node.name}': Unknown input node '{port}'")
        elif source.output_types is not None and port.output >= len(source.output_types):
            yield _missing_output(node, port, len(source.output_types))
        if after_control and port.output != CONTROL:
            message = f"`{node.name}` lists its input `{port}` after a control input"
            crash = f"Node '{node.name}': Control dependencies must come after regular dependencies"
            yield Fault("input-order", node, message, crash)
        after_control = port.output == CONTROL


def _missing_output(node: Node, port: Port, count: int) -> Fault:
    return Fault(
        "missing-output",
        node,
        f"`{node.name}` takes output {port.output} of `{port.node}`, which has {count or 'none'}",
        f"Node '{node.name}': Connecting to invalid output {port.output} of source node {port.node} "
        f"which has {count} outputs",
    )


def _signature_faults(graph: FrozenGraph, node: Node) -> Iterator[Fault]:
    if node.definition is None:
        return
    for attr in node.definition.required:
        if attr not in node.attrs:
            message = f"`{node.name}` lacks the attribute `{attr}`, which {node.op} requires"
            crash = f"NodeDef missing attr '{attr}' from Op<name={node.op}; ...>"
            yield Fault("missing-attr", node, message, crash)
            return
    expected = node.input_types()
    given = [port for port in node.inputs if port.output != CONTROL]
    if expected is None:
        return
    if len(expected) != len(given):
        message = f"{node.op} takes {len(expected)} inputs, but `{node.name}` has {len(given)}"
        names = ", ".join(map(type_name, expected))
        crash = f"NodeDef expected inputs '{names}' do not match {len(given)} inputs specified"
        yield Fault("input-count", node, message, crash)
        return
    for position, (port, wanted) in enumerate(zip(given, expected, strict=True)):
        actual = graph.type_of(port)
        if actual is not None and wanted not in (actual, base_type(actual)):
            yield _mistyped_input(node, position, actual, wanted)


def _mistyped_input(node: Node, position: int, actual: int, wanted: int) -> Fault:
    port = node.inputs[position]
    fix = _EXPORT_AGAIN
    if base_type(actual) == base_type(wanted):
        fix = "freeze a graph built for inference: this one still updates a variable that became a constant"
    return Fault(
        INPUT_TYPE,
        node,
        f"`{node.name}` takes {type_name(wanted)}, but its input `{port}` is {type_name(actual)}",
        f"Input {position} of node {node.name} was passed {type_name(actual)} from {port.node}:{port.output} "
        f"incompatible with expected {type_name(wanted)}.",
        fix,
    )


def restoring_inputs(graph: FrozenGraph) -> Remedy:
    """The fix, if there are placeholders of another type than all of their takers expect."""
    options = []
    for port in (Port(tensor.name) for tensor in graph.inputs if tensor.op in PLACEHOLDERS):
        wanted = graph.wanted_types(port)
        if len(wanted) == 1 and graph.type_of(port) not in wanted and (dtype := to_dtype(*wanted)):
            options.append(("--feeds", f"{port}:{dtype}"))
    cause = "optimize_for_inference makes every input float unless it is told otherwise"
    return (f"{cause}; undo that with:", fix_command(graph, *options)) if options else None


def _cycle(graph: FrozenGraph) -> Iterator[Fault]:
    """Order the nodes as TensorFlow does, where a Merge needs only one of its inputs to close a loop."""
    waiting: Counter[str] = Counter()
    for node in graph.nodes.values():
        count = sum(port.node in graph.nodes for port in node.inputs)
        waiting[node.name] = min(count, 1) if node.op in _MERGES else count
    ready = [name for name, count in waiting.items() if not count]
    while ready:
        for consumer in graph.consumers.get(ready.pop(), ()):
            waiting[consumer] -= 1
            if not waiting[consumer]:
                ready.append(consumer)
    if stuck := +waiting:
        node = _on_cycle(graph, stuck)
        yield Fault("cycle", node, f"`{node.name}` depends on itself", f"{len(stuck)} nodes in a cycle")


def _on_cycle(graph: FrozenGraph, stuck: Counter[str]) -> Node:
    """A stuck node may only be downstream of the cycle, so walk up until a node repeats."""
    name, seen = next(iter(stuck)), set()
    while name not in seen:
        seen.add(name)
        name = next(port.node for port in graph.nodes[name].inputs if port.node in stuck)
    return graph.nodes[name]
