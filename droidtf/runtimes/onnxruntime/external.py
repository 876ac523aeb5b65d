"""Looks for the files in which an ONNX model keeps its weights. None of them is ever opened."""

import os
import posixpath
from collections.abc import Iterable
from enum import Enum, auto
from pathlib import Path, PureWindowsPath

from droidtf.core.records import Record
from droidtf.io.blobs import Blob, FileBlob
from droidtf.io.reads import note_read
from droidtf.runtimes.onnxruntime.schema import Message

_EXTERNAL = 1


class State(Enum):
    PRESENT = auto()
    MISSING = auto()
    SHORT = auto()
    OUTSIDE = auto()
    """Its path leaves the model's folder."""
    NOT_SEEN = auto()
    """The model is in an archive, or a link leads out of its folder."""


class ExternalFile(Record):
    location: str
    needed_bytes: int
    state: State


def find_external_files(tensors: Iterable[Message], model: Blob) -> tuple[ExternalFile, ...]:
    needed: dict[str, int] = {}
    for tensor in tensors:
        if tensor.data_location == _EXTERNAL:
            entries = {entry.key: entry.value for entry in tensor.external_data}
            location = entries.get("location", "")
            end = _count(entries.get("offset", "")) + _count(entries.get("length", ""))
            needed[location] = max(end, needed.get(location, 0))
    return tuple(ExternalFile(at, size, _state(at, size, model)) for at, size in needed.items())


def _count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 20 else 0


def _state(location: str, needed_bytes: int, model: Blob) -> State:
    relative = posixpath.normpath(location.replace("\\", "/"))
    if PureWindowsPath(location).anchor or relative.partition("/")[0] == "..":
        return State.OUTSIDE
    if not isinstance(model, FileBlob):
        return State.NOT_SEEN
    try:
        folder = Path(os.path.realpath(Path(model.path).parent))
        file = Path(os.path.realpath(folder / relative))
        note_read(file)
        if not file.is_relative_to(folder):
            return State.NOT_SEEN
        if not file.is_file():
            return State.MISSING
        return State.SHORT if file.stat().st_size < needed_bytes else State.PRESENT
    except (OSError, ValueError):
        return State.MISSING
