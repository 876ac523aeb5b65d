"""Reads a TFLite file into a TfliteModel."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from droidtf.core import registry
from droidtf.core.tensors import Shape
from droidtf.io.blobs import Blob
from droidtf.models.errors import UnreadableModelError, UnsupportedModelError
from droidtf.models.expected_pixels import ExpectedPixels, from_structure
from droidtf.models.flatbuffer import FlatBufferError, Table, item
from droidtf.models.model import Model, Refusal, Signature, Tensor, Trace
from droidtf.runtimes.tflite import RUNTIME, pixels, schema, tracing
from droidtf.runtimes.tflite.gpu import GpuFit, gpu_fit
from droidtf.runtimes.tflite.metadata import read_metadata
from droidtf.runtimes.tflite.subgraph import OpCode, Subgraph

# Converters write the root table first, well within this many bytes.
_ROOT_BYTES = 256


class TfliteModel(Model, kw_only=True, dict=True):
    op_codes: tuple[OpCode, ...]
    """All that the file lists. The interpreter refuses a builtin that it lacks even if no node uses it."""
    startup_ops: frozenset[str]
    """The ops that are sure to be prepared as the model loads. Another signature's wait until it is run."""
    pinned_shapes: Mapping[Tensor, Shape | None]
    flat_inputs: frozenset[Tensor]

    def evident_shape(self, output: Tensor, fed: Mapping[Tensor, Shape | None]) -> Shape | None:
        return self.pinned_shapes.get(output)

    def flattens(self, tensor: Tensor) -> bool:
        return tensor in self.flat_inputs

    def implied_pixels(self, tensor: Tensor) -> ExpectedPixels | None:
        try:
            for graph in self.subgraphs():
                for index in (index for index in graph.inputs if graph.input(index) == tensor):
                    return from_structure(
                        pixels.layers(graph, index), pixels.family(graph, tensor, self.source)
                    )
        except FlatBufferError:
            return None
        return None

    def trace(self, fed: Mapping[Tensor, tuple[int, ...]]) -> Trace:
        is_resized = any(shape != tensor.initial_shape for tensor, shape in fed.items())
        is_open = any(None in (tensor.shape or ()) for tensor in self.pinned_shapes)
        try:
            for graph in self.subgraphs() if is_resized or is_open else ():
                inputs = {graph.input(index): index for index in graph.inputs}
                if inputs.keys() == fed.keys():
                    found = tracing.trace(graph, {inputs[tensor]: shape for tensor, shape in fed.items()})
                    # The shapes that stand in for open dimensions need not work.
                    return found if is_resized or not isinstance(found, Refusal) else None
        except FlatBufferError:
            return None
        return None

    @cached_property
    def gpu(self) -> GpuFit | None:
        try:
            return gpu_fit(self.subgraphs()[0])
        except FlatBufferError:
            return None

    def details(self) -> Mapping[str, Any]:
        return {"gpu": {"on_cpu": dict(self.gpu.on_cpu), "dynamic": self.gpu.dynamic} if self.gpu else None}

    def detail_lines(self) -> Iterator[str]:
        if self.gpu:
            yield f"GPU delegate: {self.gpu}"

    def subgraphs(self) -> list[Subgraph]:
        """Read anew, so that a model keeps no file mapped."""
        root = Table.root(self.source.view(), str(self.source))
        return _subgraphs(root, self.op_codes, _buffers(root, self.source))


def read(blob: Blob, name: str) -> TfliteModel:
    data = blob.view()
    if len(data) > _ROOT_BYTES and not _has_root(data):
        raise UnsupportedModelError(
            f"{blob}: is marked as a TFLite model, but the rest is encrypted or scrambled; "
            "check the model as the converter wrote it"
        )
    try:
        return _read(Table.root(data, str(blob)), blob, name)
    except FlatBufferError as error:
        raise UnreadableModelError(
            f"{blob}: is a TFLite model that is cut short or damaged: {error}"
        ) from None


def _has_root(data: memoryview) -> bool:
    try:
        return Table.root(data).integer(schema.Model.VERSION, "I") == schema.VERSION
    except FlatBufferError:
        return False


def _read(root: Table, blob: Blob, name: str) -> TfliteModel:
    root.text(schema.Model.DESCRIPTION)  # Often last in the file, so reading it finds a cut.
    buffers = _buffers(root, blob)
    op_codes = tuple(map(_op_code, root.tables(schema.Model.OPERATOR_CODES)))
    subgraphs = _subgraphs(root, op_codes, buffers)
    main = item(subgraphs, 0, "subgraph")
    signatures = _signatures(root, subgraphs)
    at_startup = [main] if len(signatures) > 1 else subgraphs
    return TfliteModel(
        format=registry.formats()["tflite"],
        name=name,
        source=blob,
        inputs=tuple(map(main.input, main.inputs)),
        outputs=tuple(map(main.output, main.outputs)),
        ops=Counter(node.op for subgraph in subgraphs for node in subgraph.nodes),
        signatures=signatures,
        metadata=read_metadata(root, buffers, blob),
        op_codes=op_codes,
        startup_ops=frozenset(node.op for subgraph in at_startup for node in subgraph.nodes),
        pinned_shapes={each.output(at): each.pinned_shape(at) for each in subgraphs for at in each.outputs},
        flat_inputs=frozenset(each.input(at) for each in subgraphs for at in each.flat_inputs()),
    )


def _subgraphs(root: Table, op_codes: Sequence[OpCode], buffers: Sequence[memoryview]) -> list[Subgraph]:
    return [Subgraph(table, op_codes, buffers) for table in root.tables(schema.Model.SUBGRAPHS)]


def _buffers(root: Table, blob: Blob) -> list[memoryview]:
    return [_contents(buffer, blob.size) for buffer in root.tables(schema.Model.BUFFERS)]


def _contents(buffer: Table, file_size: int) -> memoryview:
    """A model past 2 GB keeps its weights behind the FlatBuffer. They are only checked to be there."""
    end = buffer.integer(schema.Buffer.OFFSET, "Q") + buffer.integer(schema.Buffer.SIZE, "Q")
    if end > file_size:
        raise FlatBufferError(f"it has {file_size:,} bytes, but its weights end at byte {end:,}")
    return buffer.view(schema.Buffer.DATA)


def _op_code(table: Table) -> OpCode:
    # Codes outgrew their byte, and converters since fill either field or both.
    code = max(
        table.integer(schema.OperatorCode.SHORT_CODE, "b"), table.integer(schema.OperatorCode.CODE, "i")
    )
    version = table.integer(schema.OperatorCode.VERSION, "i", default=1)
    if code == schema.CUSTOM_OP:
        return OpCode(table.text(schema.OperatorCode.CUSTOM_NAME), version, is_custom=True)
    names = RUNTIME.table("ops.json")["builtins"]
    return OpCode(names[code] if 0 <= code < len(names) else f"BUILTIN_{code}", version, is_custom=False)


def _signatures(root: Table, subgraphs: list[Subgraph]) -> Mapping[str, Signature]:
    signatures = {}
    for table in root.tables(schema.Model.SIGNATURES):
        subgraph = item(subgraphs, table.integer(schema.Signature.SUBGRAPH, "I"), "subgraph")
        signatures[table.text(schema.Signature.KEY)] = Signature(
            {key: subgraph.input(index) for key, index in _indexes(table, schema.Signature.INPUTS)},
            {key: subgraph.output(index) for key, index in _indexes(table, schema.Signature.OUTPUTS)},
        )
    return signatures


def _indexes(signature: Table, slot: int) -> list[tuple[str, int]]:
    return [
        (entry.text(schema.NamedIndex.NAME), entry.integer(schema.NamedIndex.INDEX, "I"))
        for entry in signature.tables(slot)
    ]
