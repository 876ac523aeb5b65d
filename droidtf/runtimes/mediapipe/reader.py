"""Reads a `.task` bundle: a zip archive of models, which may hold further bundles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from droidtf.core import registry
from droidtf.core.errors import InputError, LimitError
from droidtf.core.tensors import format_shape
from droidtf.io.archives import read_archive, stored_offset
from droidtf.io.blobs import Blob
from droidtf.models.errors import UnreadableModelError, UnsupportedModelError
from droidtf.models.model import Model, Tensor
from droidtf.runtimes.tflite import reader as tflite

_ZIP = b"PK\x03\x04"
# MediaPipe's writer puts two bytes in front, to align the first member.
_PADDED_ZIP = b"\0\0" + _ZIP


class Member(NamedTuple):
    blob: Blob
    offset: int | None
    """From the start of the outermost bundle. `None` if it, or a bundle around it, is compressed."""
    model: Model | None


class Bundle(Model, kw_only=True):
    members: Mapping[str, Member]
    """By name, with `!` after that of an inner bundle."""

    def details(self) -> Mapping[str, Any]:
        return {"members": [{"name": name, "offset": member.offset} for name, member in self.members.items()]}

    def detail_lines(self) -> Iterable[str]:
        for name, (_, _, model) in self.members.items():
            sides = f": {_spell(model.inputs)} -> {_spell(model.outputs)}" if model else ""
            yield f"member {name}{sides}"


def _spell(tensors: Iterable[Tensor]) -> str:
    return ", ".join(f"{tensor.dtype} {format_shape(tensor.shape)}" for tensor in tensors)


def recognises(blob: Blob) -> bool:
    """Any other zip of models is one that the app unpacks itself."""
    head = blob.head(len(_PADDED_ZIP))
    return head == _PADDED_ZIP or (head.startswith(_ZIP) and blob.name.lower().endswith(".task"))


def read(blob: Blob, name: str) -> Bundle:
    members = dict(_members(blob, 0))
    ops: Counter[str] = Counter()
    for member in members.values():
        ops.update(member.model.ops if member.model else {})
    kind = registry.formats()["task-bundle"]
    return Bundle(format=kind, name=name, source=blob, inputs=(), outputs=(), ops=ops, members=members)


def _members(bundle: Blob, start: int | None) -> Iterator[tuple[str, Member]]:
    entries = read_archive(bundle)
    # A model with metadata ends in a zip directory of its own, which passes for that of a cut bundle.
    if entries and not any(name.encode() in bundle.head() for name in entries):
        raise UnreadableModelError(f"{bundle}: is a bundle that is cut short or damaged")
    for name, entry in entries.items():
        inside = stored_offset(entry)
        offset = None if start is None or inside is None else start + inside
        yield name, Member(entry, offset, _model(bundle, name, entry))
        if recognises(entry):
            yield from ((f"{name}!{inner}", member) for inner, member in _members(entry, offset))


def _model(bundle: Blob, name: str, entry: Blob) -> Model | None:
    try:
        return tflite.read(entry, name) if registry.formats()["tflite"].may_open_with(entry.head()) else None
    except LimitError:
        raise
    except UnsupportedModelError:
        return None
    except InputError as error:
        raise UnreadableModelError(f"{bundle}: is a bundle whose {name} {error.cause_at(entry)}") from None
