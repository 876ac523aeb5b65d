"""Turns a placeholder into a constant. An app that still feeds the name overrides it."""

import math
import re

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.core.tensors import DType, format_shape
from droidtf.models.model import Tensor
from droidtf.runtimes.tensorflow.graphdef import protos
from droidtf.runtimes.tensorflow.graphdef.graph import INPUT_OPS
from droidtf.runtimes.tensorflow.graphdef.protos import Message
from droidtf.runtimes.tensorflow.repair.conversions import integer_range, is_float
from droidtf.runtimes.tensorflow.repair.draft import Change, Draft

Scalar = bool | int | float | str

_VALUE_FIELDS = {
    DType.FLOAT32: "float_val",
    DType.FLOAT64: "double_val",
    DType.INT64: "int64_val",
    DType.BOOL: "bool_val",
    DType.STRING: "string_val",
} | dict.fromkeys((DType.INT8, DType.INT16, DType.INT32, DType.UINT8, DType.UINT16), "int_val")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_LARGEST_FLOAT32 = 3.4028235e38


class Constant(Record):
    name: str
    dtype: DType
    shape: tuple[int, ...]
    values: tuple[Scalar, ...]
    """One for each element, or one for all of them."""


def parse_constant(tensor: Tensor, text: str) -> Constant:
    """Read `1.0`, `false`, `20`, or a list such as `1,2,3`, as a value of `tensor`."""
    if tensor.op not in (*INPUT_OPS, "Const"):
        raise InputError(f"--const {tensor.name}: it is computed by {tensor.op}, and is not a placeholder")
    if tensor.dtype is None or tensor.dtype not in _VALUE_FIELDS:
        raise InputError(f"--const {tensor.name}: droidtf cannot write a constant of dtype {tensor.dtype}")
    is_list = tensor.dtype is not DType.STRING and ("[" in text or "," in text)
    words = re.split(r"\s*,\s*|\s+", re.sub(r"[\[\]]", "", text).strip()) if is_list else [text]
    try:
        values = tuple(_parse_scalar(word, tensor.dtype) for word in words)
    except (KeyError, ValueError):
        raise InputError(f"--const {tensor.name}: `{text}` is not a value of dtype {tensor.dtype}") from None
    if tensor.shape is None and re.fullmatch(r"\s*\d+,\d+\s*", text) and is_float(tensor.dtype):
        raise InputError(f"--const {tensor.name}: write a fraction with a point, and a list in brackets")
    return Constant(tensor.name, tensor.dtype, _shape_for(tensor, len(values), is_list=is_list), values)


def _parse_scalar(word: str, dtype: DType) -> Scalar:
    if dtype is DType.STRING:
        return word.encode().decode()  # refuses an argument that is not Unicode
    if dtype is DType.BOOL:
        return _BOOLEANS[word.strip().lower()]
    # Java's suffixes come along when a value is copied from the app.
    literal = re.sub(r"(?<=[\d.])[fFdDlL]$", "", word.strip())
    if is_float(dtype):
        number = float(literal)
        if not math.isfinite(number) or (dtype is DType.FLOAT32 and abs(number) > _LARGEST_FLOAT32):
            raise ValueError(word)
        return number
    whole = int(re.sub(r"\.0*$", "", literal))
    if whole not in integer_range(dtype):
        raise ValueError(word)
    return whole


def _shape_for(tensor: Tensor, count: int, *, is_list: bool) -> tuple[int, ...]:
    """The placeholder's own, where the first open dimension takes what the values need, and others are 1."""
    if tensor.shape is None:
        return (count,) if is_list else ()
    shape = [1 if size is None else size for size in tensor.shape]
    if None in tensor.shape and count > 1:
        shape[tensor.shape.index(None)] = count // (math.prod(shape) or 1)
    if count not in (1, math.prod(shape)):
        raise InputError(f"--const {tensor.name}: {count} values do not fill {format_shape(tensor.shape)}")
    return tuple(shape)


def build_in(draft: Draft, constant: Constant) -> list[Change]:
    value = _tensor_proto(constant)
    if draft.graph.nodes[constant.name].op == "Const":
        if draft.original(constant.name).attr["value"].tensor != value:
            raise InputError(f"--const {constant.name}: it is a constant already, with another value")
        return []
    node = draft.edit(constant.name)
    node.op = "Const"
    node.input[:] = [name for name in node.input if name.startswith("^")]
    node.ClearField("attr")
    node.attr["dtype"].type = value.dtype
    node.attr["value"].tensor.CopyFrom(value)
    shown = ", ".join(str(each).lower() if isinstance(each, bool) else repr(each) for each in constant.values)
    return [
        Change(constant.name, f"is the constant {shown} ({constant.dtype}, {format_shape(constant.shape)})")
    ]


def _tensor_proto(constant: Constant) -> Message:
    """TensorFlow repeats the last value until the shape is full."""
    values = [value.encode() if isinstance(value, str) else value for value in constant.values]
    return protos.new(
        "TensorProto",
        dtype=protos.type_code(constant.dtype),
        tensor_shape={"dim": [{"size": size} for size in constant.shape]},
        **{_VALUE_FIELDS[constant.dtype]: values},
    )
