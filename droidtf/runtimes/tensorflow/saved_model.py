"""Reads the signatures of a SavedModel from its saved_model.pb or saved_model.pbtxt."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from droidtf.core import registry
from droidtf.core.errors import InputError
from droidtf.core.tensors import Shape
from droidtf.io.blobs import Blob
from droidtf.models import wire
from droidtf.models.model import Model, Signature, Tensor
from droidtf.runtimes.tensorflow.graphdef import encoding, protos
from droidtf.runtimes.tensorflow.graphdef.protos import Message
from droidtf.runtimes.tensorflow.graphdef.reader import WITHOUT_WEIGHTS

_DEFAULT_SIGNATURE = "serving_default"

_SCHEMA_VERSION = b"\x08\x01"
# A MetaGraphDef that opens with its MetaInfoDef or its GraphDef.
_BINARY_OPENING = re.compile(rb"\x12[\x80-\xff]{0,4}[\x00-\x7f][\x0a\x12]")
_TEXT_OPENING = re.compile(r"saved_model_schema_version\s*:|meta_graphs\s*:?\s*[{<]")
# SavedModel.meta_graphs: prune its graph, and drop its collections and its object graph.
_PLAN: wire.Plan = {2: {2: WITHOUT_WEIGHTS, 4: None, 7: None}}


class SavedModel(Model, kw_only=True):
    """Tensors are named by their keys. `inputs` and `outputs` are those of the default signature."""

    tags: tuple[str, ...]
    """Those of the MetaGraph that was read: the one for serving, if there are several."""
    named_inputs: Mapping[str, Tensor]
    """Those of every signature, by key and by the name in the graph, which the Java API takes."""
    named_outputs: Mapping[str, Tensor]

    def find_input(self, key: str | int) -> Tensor | None:
        return super().find_input(key) or self.named_inputs.get(str(key).removesuffix(":0"))

    def find_output(self, key: str | int) -> Tensor | None:
        return super().find_output(key) or self.named_outputs.get(str(key).removesuffix(":0"))


def recognises(blob: Blob) -> bool:
    head = blob.head(encoding.HEAD_BYTES)
    # TensorFlow Hub's first format leaves the version out, and then only the name tells it from a GraphDef.
    is_marked = head.startswith(_SCHEMA_VERSION) or blob.name == "saved_model.pb"
    is_binary = is_marked and _BINARY_OPENING.match(head.removeprefix(_SCHEMA_VERSION)) is not None
    return is_binary or encoding.starts_as_text(head, _TEXT_OPENING)


def read(blob: Blob, name: str) -> SavedModel:
    meta_graph = _serving_graph(blob)
    definitions = {
        key: meta_graph.signature_def[key]
        for key in sorted(meta_graph.signature_def, key=lambda key: (key != _DEFAULT_SIGNATURE, key))
        if not key.startswith("__")
    }
    signatures = {key: Signature(_tensors(d.inputs), _tensors(d.outputs)) for key, d in definitions.items()}
    default = next(iter(signatures.values()), Signature({}, {}))
    return SavedModel(
        format=registry.formats()["saved-model"],
        name=name,
        source=blob,
        inputs=tuple(default.inputs.values()),
        outputs=tuple(default.outputs.values()),
        ops=Counter(_ops(meta_graph.graph_def)),
        signatures=signatures,
        tags=tuple(meta_graph.meta_info_def.tags),
        named_inputs=_by_any_name(definition.inputs for definition in definitions.values()),
        named_outputs=_by_any_name(definition.outputs for definition in definitions.values()),
    )


def _serving_graph(blob: Blob) -> Message:
    if encoding.starts_as_text(blob.head(encoding.HEAD_BYTES), _TEXT_OPENING):
        message = encoding.parse_text(blob, "SavedModel")
    else:
        message = encoding.parse_binary(blob, "SavedModel", _PLAN)
    if not message.meta_graphs:
        raise InputError(f"{blob}: is a SavedModel with no graph")
    return max(message.meta_graphs, key=lambda graph: "serve" in graph.meta_info_def.tags)


def _tensors(infos: Mapping[str, Message]) -> dict[str, Tensor]:
    return {key: Tensor(key, protos.to_dtype(infos[key].dtype), _shape(infos[key])) for key in sorted(infos)}


def _by_any_name(signatures: Iterable[Mapping[str, Message]]) -> dict[str, Tensor]:
    named: dict[str, Tensor] = {}
    for infos in signatures:
        for key, tensor in _tensors(infos).items():
            named.setdefault(key, tensor)
            named.setdefault(infos[key].name.removesuffix(":0") or key, tensor)
    return named


def _shape(info: Message) -> Shape | None:
    return protos.to_shape(info.tensor_shape) if info.HasField("tensor_shape") else None


def _ops(graph: Message) -> Iterable[str]:
    yield from (node.op for node in graph.node)
    yield from (node.op for function in graph.library.function for node in function.node_def)
