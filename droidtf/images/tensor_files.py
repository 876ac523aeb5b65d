"""Reads `.npy`, `.npz` and raw dumps. Nothing is unpickled, and large files are mapped, not copied."""

import io
import math
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from droidtf.core.errors import InputError
from droidtf.core.findings import Location
from droidtf.core.records import Record
from droidtf.images.arrays import Array
from droidtf.io.archives import is_archive, read_archive
from droidtf.io.blobs import Blob, FileBlob, StrPath

_HEADER_BYTES = 2**14
_NOTE_SUFFIX = re.compile(r"\.(txt|md|json|sarif|html|xml|ya?ml|csv|log|py|sh|db|ini)", re.IGNORECASE)


class TensorData(Record):
    values: Array
    """The array, or the bytes of a raw dump."""
    raw: bool
    location: Location


def list_files(paths: Iterable[StrPath]) -> list[Path]:
    """Each path that is not a folder, and the data files directly inside each that is."""
    files = []
    for path in map(Path, paths):
        if not path.is_dir():
            files.append(path)
        elif inside := [file for file in folder_entries(path) if file.is_file() and not is_litter(file)]:
            files += inside
        else:
            raise InputError(f"{path}: the folder holds no data files; subfolders are not searched")
    return files


def folder_entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None


def is_litter(file: Path) -> bool:
    """Hidden files, labels, scripts and the like, which lie beside data and are not data."""
    return file.name.startswith(".") or bool(_NOTE_SUFFIX.fullmatch(file.suffix))


def tensor_blobs(path: StrPath) -> list[Blob]:
    """The file itself, or each array of an `.npz`."""
    file = FileBlob(path)
    if not is_archive(file):
        return [file]
    arrays: list[Blob] = [entry for name, entry in read_archive(file).items() if name.endswith(".npy")]
    if not arrays:
        raise InputError(f"{file}: is a zip archive with no .npy array; save a torch tensor with np.save")
    return arrays


def read_tensor(blob: Blob) -> TensorData:
    dump = read_dump(blob)
    if not has_npy_header(dump.values):
        if blob.size and blob.name.lower().endswith(".npz"):
            raise InputError(f"{blob}: is not a zip archive, as an .npz file must be")
        return dump
    try:
        return TensorData(parse_npy(dump.values), False, dump.location)
    except ValueError as error:
        raise InputError(f"{blob}: {error}") from None


def read_dump(blob: Blob) -> TensorData:
    """The bytes as they are, for a consumer that knows no file format."""
    return TensorData(np.frombuffer(blob.view(), np.uint8), True, blob.at("data"))


def has_npy_header(raw: Array) -> bool:
    return raw[: len(npy.MAGIC_PREFIX)].tobytes() == npy.MAGIC_PREFIX


def parse_npy(raw: Array) -> Array:
    """The array in an `.npy` file's bytes. `np.load` would allocate whatever size the header claims."""
    stream = io.BytesIO(raw[:_HEADER_BYTES].tobytes())
    try:
        with warnings.catch_warnings(action="ignore"):
            old = npy.read_magic(stream) == (1, 0)
            shape, fortran, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    except (ValueError, TypeError, LookupError, SyntaxError, TokenError, RecursionError, MemoryError):
        raise ValueError("the .npy header is cut short or damaged") from None
    if dtype.kind not in "biufc":
        raise ValueError(f"holds {'pickled objects' if dtype.hasobject else dtype}, not numbers")
    body, size = raw[stream.tell() :], math.prod(shape) * dtype.itemsize
    if body.size < size or not all(0 <= length < 2**31 for length in shape):
        raise ValueError(f"is cut short: its header promises {size:,} bytes, and {body.size:,} follow")
    return body[:size].view(dtype).reshape(shape, order="F" if fortran else "C")


def encode(values: Array, *, as_npy: bool) -> bytes:
    """A tensor file's bytes, in C order."""
    if not as_npy:
        return values.tobytes()
    stream = io.BytesIO()
    np.save(stream, np.asarray(values, order="C"))
    return stream.getvalue()
