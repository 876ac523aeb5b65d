"""Gives a name the dtype that the app uses, while the rest of the graph keeps the dtype that it had.

The node is renamed, and a new node takes its name. A Cast gets only SrcT and DstT, which every release knows.
"""

from collections.abc import Iterator, Mapping, Sequence

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.core.releases import Release
from droidtf.core.tensors import DType, Spec
from droidtf.runtimes.tensorflow.graphdef.graph import INPUT_OPS, PLACEHOLDERS, FrozenGraph
from droidtf.runtimes.tensorflow.graphdef.node import CONTROL, Node, Port, parse_port
from droidtf.runtimes.tensorflow.graphdef.protos import base_type, to_dtype, type_code
from droidtf.runtimes.tensorflow.repair import conversions
from droidtf.runtimes.tensorflow.repair.draft import Change, Draft
from droidtf.runtimes.tensorflow.repair.facade import Facade, Output, build_facade


class _Stated(Record):
    """One output of a node, as the app uses it."""

    port: Port
    model: DType
    app: DType
    fed: bool


def insert_casts(
    draft: Draft, feeds: Sequence[Spec], reads: Sequence[Spec], releases: Sequence[Release]
) -> Iterator[Change]:
    for name, outputs in _by_node(draft.graph, feeds, reads).items():
        node = draft.graph.nodes[name]
        if all(stated.model is stated.app for stated in outputs.values()):
            continue
        if node.op in PLACEHOLDERS and outputs[0].fed:
            yield _retype_placeholder(draft, outputs[0])
        else:
            yield from _wrap(draft, node, outputs, releases)


def _by_node(
    graph: FrozenGraph, feeds: Sequence[Spec], reads: Sequence[Spec]
) -> dict[str, dict[int, _Stated]]:
    nodes: dict[str, dict[int, _Stated]] = {}
    for spec, fed in [*((spec, True) for spec in feeds), *((spec, False) for spec in reads)]:
        port = parse_port(spec.tensor)
        model = to_dtype(graph.type_of(port) or 0)
        # A ByteBuffer is fed as uint8, and takes whatever is read into it.
        app = spec.dtype or (DType.UINT8 if fed else model)
        if app is None:
            continue
        if model is None:
            op = graph.nodes[port.node].op
            raise InputError(f"`{port}` cannot be cast, because droidtf does not know what type {op} gives")
        first = nodes.setdefault(port.node, {}).setdefault(port.output, _Stated(port, model, app, fed))
        if spec.dtype not in (None, first.app):
            raise InputError(f"`{port}` is stated as {first.app} and as {spec.dtype}; a name has one dtype")
    return nodes


def _cast(draft: Draft, node: str, name: str, source: Port, types: tuple[DType, DType]) -> Port:
    return draft.add(node, name, "Cast", [source], SrcT=_type(types[0]), DstT=_type(types[1]))


def _type(dtype: DType) -> dict[str, int]:
    return {"type": type_code(dtype)}


def _retype_placeholder(draft: Draft, stated: _Stated) -> Change:
    draft.edit(stated.port.node).attr["dtype"].type = type_code(stated.app)
    if draft.graph.wanted_types(stated.port) == {type_code(stated.app)}:
        return Change(str(stated.port), f"is {stated.app} again, as the nodes that take it expect")
    return _cast_back(draft, stated)


def _cast_back(draft: Draft, stated: _Stated, consequence: str | None = None) -> Change:
    """Put a Cast between a name that the app feeds and the nodes that take it."""
    port = stated.port
    conversions.require_castable(str(port), stated.app, stated.model)
    name = draft.unused_name(f"{port.node}/as_{stated.model}")
    draft.repoint(port, _cast(draft, port.node, name, port, (stated.app, stated.model)))
    caveats = filter(None, (conversions.caveat(draft.graph, port, stated.app, stated.model), consequence))
    description = f"is fed as {stated.app}, and `{name}` casts it to {stated.model}"
    return Change(str(port), description, "; ".join(caveats) or None)


def _wrap(
    draft: Draft, node: Node, uses: Mapping[int, _Stated], releases: Sequence[Release]
) -> Iterator[Change]:
    renamed = draft.edit(node.name).name = draft.unused_name(f"{node.name}/original")
    outputs = {k: Output(Port(renamed, k), base_type(code)) for k, code in enumerate(node.output_types or ())}
    changed = {k: stated for k, stated in uses.items() if stated.model is not stated.app}
    for k, stated in changed.items():
        name = node.name if len(outputs) == 1 else draft.unused_name(f"{node.name}/as_{stated.app}")
        outputs[k] = Output(_converted(draft, node, stated, name, outputs[k].source), type_code(stated.app))
    facade = Facade([0]) if len(outputs) == 1 else build_facade(draft, node, outputs, set(uses), releases)
    fed = {k for k, stated in uses.items() if stated.fed}
    # Whoever feeds one output is likely to feed the others, so those stay between the name and its takers.
    through_name = fed | (set(facade.kept) - uses.keys() if fed else set())
    for k in {CONTROL, *outputs} - through_name:
        draft.repoint(Port(node.name, k), Port(renamed, k))
    for stated in changed.values():
        if stated.fed:
            yield _cast_back(draft, stated, "every run must now feed it" if _needs_feed(stated) else None)
        else:
            description = f"is cast from {stated.model} to {stated.app}; the {node.op} is now `{renamed}`"
            caveat = conversions.caveat(draft.graph, stated.port, stated.model, stated.app)
            yield Change(str(stated.port), description, caveat)
    yield from facade.changes


def _converted(draft: Draft, node: Node, stated: _Stated, name: str, source: Port) -> Port:
    """A tensor of the app's dtype that stands for `source`."""
    conversions.require_castable(str(stated.port), stated.model, stated.app)
    if stated.fed and _needs_feed(stated):
        return draft.add(node.name, name, "Placeholder", [], dtype=_type(stated.app))
    if not stated.fed:
        if node.op in INPUT_OPS:
            raise InputError(f"`{stated.port}` is an input; to change its dtype, state it with --feeds")
        conversions.require_meaning(draft.graph, stated.port, stated.app)
    return _cast(draft, node.name, name, source, (stated.model, stated.app))


def _needs_feed(stated: _Stated) -> bool:
    """The graph's own value would not survive the app's dtype, and a run had better fail than use it."""
    return conversions.loss(stated.model, stated.app) is not None
