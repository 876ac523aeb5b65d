"""Element types, shapes, and the `TENSOR:DTYPE[:SHAPE]` form in which people state them."""

import math
import re
from enum import StrEnum
from typing import Self

from droidtf.core.errors import InputError
from droidtf.core.records import Record

Shape = tuple[int | None, ...]
"""`None` is a dimension that is not fixed or not known. An unknown rank is `None` in place of the shape."""


class DType(StrEnum):
    size: int | None
    """Bytes in one element, where that is a fixed whole number."""

    def __new__(cls, name: str, size: int | None = None) -> Self:
        member = str.__new__(cls, name)
        member._value_ = name
        member.size = size
        return member

    FLOAT16 = "float16", 2
    BFLOAT16 = "bfloat16", 2
    FLOAT32 = "float32", 4
    FLOAT64 = "float64", 8
    INT4 = "int4"
    INT8 = "int8", 1
    INT16 = "int16", 2
    INT32 = "int32", 4
    INT64 = "int64", 8
    UINT4 = "uint4"
    UINT8 = "uint8", 1
    UINT16 = "uint16", 2
    UINT32 = "uint32", 4
    UINT64 = "uint64", 8
    BOOL = "bool", 1
    STRING = "string"
    COMPLEX64 = "complex64", 8
    COMPLEX128 = "complex128", 16
    QINT8 = "qint8", 1
    QINT16 = "qint16", 2
    QINT32 = "qint32", 4
    QUINT8 = "quint8", 1
    QUINT16 = "quint16", 2
    RESOURCE = "resource"
    VARIANT = "variant"


UNTYPED = "bytes"

_ALIASES = {
    "half": DType.FLOAT16,
    "fp16": DType.FLOAT16,
    "f16": DType.FLOAT16,
    "float": DType.FLOAT32,
    "fp32": DType.FLOAT32,
    "f32": DType.FLOAT32,
    "double": DType.FLOAT64,
    "fp64": DType.FLOAT64,
    "f64": DType.FLOAT64,
    "byte": DType.UINT8,
    "u8": DType.UINT8,
    "i8": DType.INT8,
    "short": DType.INT16,
    "int": DType.INT32,
    "integer": DType.INT32,
    "i32": DType.INT32,
    "long": DType.INT64,
    "i64": DType.INT64,
    "boolean": DType.BOOL,
    "str": DType.STRING,
} | {dtype.value: dtype for dtype in DType}
CASTABLE = frozenset(dtype for dtype in DType if dtype.size and not dtype.startswith(("q", "complex")))
"""The dtypes between which a Cast keeps a value's meaning: real numbers and bool."""

_DTYPE_PREFIX = re.compile(r"^(dt_|ktflite|(tf|np|numpy|torch|datatype)\.)")
_OPEN_DIMENSIONS = {"?", "-1", "none", "n", "_"}


def _find_dtype(text: str) -> DType | None:
    return _ALIASES.get(_DTYPE_PREFIX.sub("", text.strip().lower()).removesuffix("[]"))


def parse_dtype(text: str) -> DType:
    dtype = _find_dtype(text)
    if dtype is None:
        raise InputError(f"`{text}` is not a dtype; use one such as float32, int32, int64 or uint8")
    return dtype


def parse_shape(text: str) -> Shape:
    """Read `1x20`, `1,20`, `[1, 20]`, `Nx20`, or `scalar`."""
    inner = text.strip().lower().strip("[](){}").strip().removesuffix(",")
    if inner in ("", "scalar"):
        return ()
    parts = re.split(r"\s*[x,\u00d7]\s*|\s+", inner)
    if not all(part in _OPEN_DIMENSIONS or re.fullmatch(r"[0-9]{1,18}", part) for part in parts):
        raise InputError(f"`{text}` is not a shape; write it as 1x224x224x3, with N for an open dimension")
    return tuple(None if part in _OPEN_DIMENSIONS else int(part) for part in parts)


def format_shape(shape: Shape | None) -> str:
    """The form that `parse_shape` reads, free of shell metacharacters."""
    if shape is None:
        return "unknown"
    return "x".join("N" if size is None else str(size) for size in shape) or "scalar"


def element_count(shape: Shape | None) -> int | None:
    if shape is None or None in shape:
        return None
    return math.prod(size for size in shape if size is not None)


def byte_count(dtype: DType | None, shape: Shape | None) -> int | None:
    count = element_count(shape)
    return None if count is None or dtype is None or dtype.size is None else count * dtype.size


class Spec(Record):
    """A tensor as a user states it."""

    tensor: str
    dtype: DType | None
    """`None` for an untyped buffer, whose shape counts bytes."""
    shape: Shape | None = None

    def __str__(self) -> str:
        typed = f"{self.tensor}:{self.dtype or UNTYPED}"
        return typed if self.shape is None else f"{typed}:{format_shape(self.shape)}"


def parse_spec(text: str) -> Spec:
    """Read `TENSOR:DTYPE[:SHAPE]` from the right, because tensor names hold colons themselves."""
    parts = text.strip().split(":")
    for position in (len(parts) - 1, len(parts) - 2):
        tensor = ":".join(parts[: max(position, 0)]).strip()
        if not tensor:
            continue
        dtype = _find_dtype(parts[position])
        if dtype or parts[position].strip().lower() == UNTYPED:
            rest = parts[position + 1 :]
            return Spec(tensor, dtype, parse_shape(rest[0]) if rest and rest[0].strip() else None)
    raise InputError(
        f"`{text}` names no tensor and dtype; write TENSOR:DTYPE[:SHAPE], "
        "such as predictions:int32 or input:float32:1x224x224x3"
    )
