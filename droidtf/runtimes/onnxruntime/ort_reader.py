"""Reads ONNX Runtime's own `.ort` format, a FlatBuffer. The slots are those of its ort.fbs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from droidtf.core import registry
from droidtf.io.blobs import Blob
from droidtf.models.errors import UnreadableModelError, UnsupportedModelError
from droidtf.models.flatbuffer import FlatBufferError, Table
from droidtf.models.model import Tensor
from droidtf.runtimes.onnxruntime.reader import SessionModel, ops_by_domain
from droidtf.runtimes.onnxruntime.schema import DTYPES

_VERSION, _MODEL = 0, 1
_GRAPH = 7
_INITIALIZERS, _VALUES, _NODES, _INPUTS, _OUTPUTS, _SPARSE_INITIALIZERS = 0, 1, 2, 5, 6, 7
_DOMAIN, _OP, _NODE_INPUTS, _NODE_OUTPUTS, _ATTRIBUTES = 2, 5, 8, 9, 10
_ATTRIBUTE_GRAPH = 7
_NAME, _TYPE, _RAW_DATA = 0, 2, 4
_KIND, _OF_KIND, _TENSOR_KIND = 1, 2, 1
_ELEMENT, _SHAPE, _LENGTH = 0, 1, 1
# The root table and the version come within this many bytes of a whole model.
_ROOT_BYTES = 32


class OrtModel(SessionModel, kw_only=True):
    format_version: int

    def details(self) -> Mapping[str, Any]:
        return {"format_version": self.format_version}

    def detail_lines(self) -> Iterator[str]:
        yield f"versions: ORT format {self.format_version}"


def read(blob: Blob, name: str) -> OrtModel:
    data = blob.view()
    if len(data) > _ROOT_BYTES and not _has_root(data):
        raise UnsupportedModelError(
            f"{blob}: is marked as an ORT-format model, but the rest is encrypted or scrambled; "
            "check the .onnx file that it was converted from"
        )
    try:
        return _read(Table.root(data, str(blob)), blob, name)
    except (FlatBufferError, RecursionError) as error:
        raise UnreadableModelError(
            f"{blob}: is an ORT-format model that is cut short or damaged: {error}"
        ) from None


def _has_root(data: memoryview) -> bool:
    try:
        return Table.root(data).has(_MODEL)
    except FlatBufferError:
        return False


def _read(root: Table, blob: Blob, name: str) -> OrtModel:
    version, graph = root.text(_VERSION), _below(root, _MODEL, _GRAPH)
    if graph is None:
        raise FlatBufferError("it has no graph")
    nodes = list(_all_nodes(graph))
    values = {value.text(_NAME): value for value in graph.tables(_VALUES)}
    producers = {
        output: node.text(_OP) for node in graph.tables(_NODES) for output in node.texts(_NODE_OUTPUTS)
    }
    constants = set(_constants(graph))
    inputs = [each for each in graph.texts(_INPUTS) if each not in constants]
    outputs = graph.texts(_OUTPUTS)
    taken = {each for node in nodes for each in node.texts(_NODE_INPUTS)}.union(outputs)
    return OrtModel(
        format=registry.formats()["ort"],
        name=name,
        source=blob,
        inputs=tuple(_tensor(each, values.get(each)) for each in inputs),
        outputs=tuple(_tensor(each, values.get(each), producers.get(each)) for each in outputs),
        ops=Counter(node.text(_OP) for node in nodes),
        op_domains=ops_by_domain((node.text(_DOMAIN), node.text(_OP)) for node in nodes),
        optional_inputs=frozenset(inputs) - taken,
        # The first releases wrote their own number here, such as 1.5.0.
        format_version=int(version) if version.isdecimal() and len(version) < 9 else 1,
    )


def _below(table: Table | None, *slots: int) -> Table | None:
    for slot in slots:
        table = table.table(slot) if table else None
    return table


def _all_nodes(graph: Table) -> Iterator[Table]:
    """With those in the branches of If, Loop and Scan."""
    for node in graph.tables(_NODES):
        yield node
        for attribute in node.tables(_ATTRIBUTES):
            if branch := attribute.table(_ATTRIBUTE_GRAPH):
                yield from _all_nodes(branch)


def _constants(graph: Table) -> Iterator[str]:
    sparse = (each.table(0) for each in graph.tables(_SPARSE_INITIALIZERS))
    for tensor in (*graph.tables(_INITIALIZERS), *filter(None, sparse)):
        tensor.view(_RAW_DATA)  # The weights are last in the file, so this finds a cut.
        yield tensor.text(_NAME)


def _tensor(name: str, value: Table | None, op: str | None = None) -> Tensor:
    type_ = _below(value, _TYPE)
    tensor_type = type_.table(_OF_KIND) if type_ and type_.integer(_KIND, "B") == _TENSOR_KIND else None
    if tensor_type is None:
        return Tensor(name, None, None, op)
    shape = tensor_type.table(_SHAPE)
    lengths = (_length(dimension.table(0)) for dimension in shape.tables(0)) if shape else None
    return Tensor(
        name, DTYPES.get(tensor_type.integer(_ELEMENT, "i")), tuple(lengths) if lengths else None, op
    )


def _length(dimension: Table | None) -> int | None:
    length = dimension.integer(_LENGTH, "q") if dimension else 0
    return length if length > 0 else None
