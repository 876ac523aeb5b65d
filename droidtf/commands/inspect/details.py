"""What `inspect` shows beyond names, dtypes and shapes, as JSON data and as lines made from that data."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from droidtf.core.records import asdict
from droidtf.core.tensors import format_shape
from droidtf.models.model import Metadata, Model, Tensor

Data = Mapping[str, Any]

_LABELS_SHOWN = 4


def details(model: Model, inputs: Sequence[Data], outputs: Sequence[Data]) -> Data:
    """`inputs` and `outputs` hold what every report says of each tensor, in the model's order."""
    metadata = model.metadata or Metadata()
    facts: dict[str, Any] = {
        "inputs": [{**entry, **_input(model, at, metadata)} for at, entry in enumerate(inputs)],
        "outputs": [
            {**entry, **_output(model.outputs[at], at, metadata)} for at, entry in enumerate(outputs)
        ],
        "signatures": {
            key: {"inputs": _by_key(signature.inputs), "outputs": _by_key(signature.outputs)}
            for key, signature in model.signatures.items()
        },
        "has_metadata": model.metadata is not None,
    }
    return {**facts, **model.details()}


def _input(model: Model, position: int, metadata: Metadata) -> Data:
    tensor, normalization = model.inputs[position], metadata.normalization.get(position)
    pixels = model.expected_pixels(tensor)
    return {
        **_storage(tensor),
        "metadata_name": dict(enumerate(metadata.input_names)).get(position),
        "normalization": normalization and asdict(normalization),
        "pixels": pixels and pixels.as_data(),
    }


def _output(tensor: Tensor, position: int, metadata: Metadata) -> Data:
    return {
        **_storage(tensor),
        "metadata_name": dict(enumerate(metadata.output_names)).get(position),
        "labels": metadata.labels.get(position) or metadata.class_names.get(position),
    }


def _storage(tensor: Tensor) -> Data:
    return {
        "allocated_shape": tensor.allocated_shape,
        "layout": tensor.layout,
        "quantization": tensor.quantization and asdict(tensor.quantization),
    }


def _by_key(tensors: Mapping[str, Tensor]) -> Data:
    return {key: {"name": t.name, "dtype": t.dtype, "shape": t.shape} for key, t in tensors.items()}


def detail_lines(facts: Data) -> Iterator[str]:
    for side in ("input", "output"):
        for position, entry in enumerate(facts[f"{side}s"]):
            if remarks := "; ".join(_remarks(entry)):
                yield f"{side} {position}: {remarks}"
            if pixels := entry.get("pixels"):
                yield f"{side} {position} pixels: {_pixels(pixels, entry)}"
    for key, signature in facts["signatures"].items():
        yield f"signature {key}:"
        for side in ("input", "output"):
            for name, entry in signature[f"{side}s"].items():
                alias = "" if entry["name"] == name else f"{entry['name']}, "
                yield f"  {side} {name} is {alias}{entry['dtype']} {format_shape(entry['shape'])}"


def _pixels(pixels: Data, entry: Data) -> str:
    order = f" in {pixels['order'].upper()} order" if pixels["order"] else ""
    real = " before quantisation" if entry["quantization"] else ""
    return f"{pixels['range']}{real}{order} ({pixels['strength']}: {pixels['evidence']})"


def _remarks(entry: Data) -> Iterator[str]:
    if entry["metadata_name"]:
        yield f'"{entry["metadata_name"]}" in the metadata'
    if entry["layout"]:
        yield f"laid out as {entry['layout']}"
    if quantization := entry["quantization"]:
        yield f"quantised with scale {quantization['scale']:g} and zero point {quantization['zero_point']}"
    if normalization := entry.get("normalization"):
        mean, std = (" ".join(f"{value:g}" for value in normalization[key]) for key in ("mean", "std"))
        yield f"normalised with mean {mean} and std {std}"
    if labels := entry.get("labels"):
        shown = ", ".join(f'"{label}"' for label in labels[:_LABELS_SHOWN])
        more = ", ..." if len(labels) > _LABELS_SHOWN else ""
        yield f"{len(labels):,} labels ({shown}{more})"
