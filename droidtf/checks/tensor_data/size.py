"""Why data has another size than the input takes."""

import re
from typing import Any

import numpy as np

from droidtf.checks.tensor_data.target import can_hold, fixed_count
from droidtf.core.records import Record, replace
from droidtf.core.tensors import Shape
from droidtf.images.arrays import Array, bytes_of, view_as
from droidtf.images.inference.dtype import infer_dtype, is_sound
from droidtf.images.pictures import Layout, Picture, usual_sides
from droidtf.images.tensor_files import has_npy_header
from droidtf.io.sniff import Impostor, sniff

_LONGEST_HEADER = 1024
_NUMBERS_AS_TEXT = re.compile(rb"[\s\[]*(?:-?\d[-+.eE\d]*+[\s,\[\]]++){4,}[-+.eE\d]*")
_PICKLE = re.compile(rb"(?s)\x80[\x02-\x05].{0,16}(numpy|torch)")
_USUAL_TYPES = {
    "float": ("float64", "float32", "uint8", "float16"),
    "integer": ("int64", "int32", "int16", "uint8"),
}
_CHANNEL_NAMES = {1: "grey", 3: "RGB or BGR", 4: "RGBA"}
_SAVE = "save it with `np.save` or `array.tofile(path)`"
_ONE_AT_A_TIME = "give one tensor of the input's shape at a time"
_RESIZE = "resize every image to the input's size; `droidtf prepare` does that"


class Cause(Record):
    name: str
    explanation: str
    fix: str
    values: Array | None = None
    """What was meant, where it can be recovered."""
    dtype: np.dtype[Any] | None = None
    """The type that the data really has, where that is not the one expected."""
    besides: "Cause | None" = None
    """What is still wrong once the type is right."""


class Expected(Record):
    dtype: np.dtype[Any]
    shape: Shape | None
    picture: Picture | None


def container_cause(raw: Array) -> Cause | None:
    """A file in some format of its own, where bare values were wanted."""
    if has_npy_header(raw):
        return Cause(
            "npy", "it is an .npy file, whose header is read as data", "save it with `array.tofile(path)`"
        )
    impostor = sniff(raw[:512].tobytes())
    if impostor is Impostor.IMAGE:
        fix = "decode, resize and normalise the image; `droidtf prepare` does that"
        return Cause("image", "it is an image file, not a tensor", fix)
    if impostor is None:
        return None
    return Cause(impostor.name.lower(), f"it is {impostor}", "replace the file with the tensor")


def bytes_cause(raw: Array, expected: Expected) -> Cause:
    """The likeliest reason why a dump does not fit."""
    if cause := container_cause(raw):
        return cause
    head = raw[:256].tobytes()
    if _NUMBERS_AS_TEXT.fullmatch(head):
        return Cause("text", "it is numbers written as text", _SAVE)
    if _PICKLE.match(head):
        return Cause("pickle", "it is a pickle, which droidtf never loads", _SAVE)
    extra = raw.size - fixed_count(expected.shape) * expected.dtype.itemsize
    if 0 < extra <= min(_LONGEST_HEADER, raw.size // 8):
        return _header_cause(view_as(raw[extra:], expected.dtype), extra)
    looks = infer_dtype(raw)
    if looks is not None and looks.itemsize != expected.dtype.itemsize:
        return _other_type(raw, expected, [looks]) or _other_type_and_count(raw, expected, looks)
    guess = _other_type(raw, expected, _usual_types(expected)) if looks is None else None
    whole = raw.size % expected.dtype.itemsize == 0
    if guess or whole:
        return guess or count_cause(view_as(raw, expected.dtype), expected)
    return _unknown_cause(raw.size // expected.dtype.itemsize, expected)


def _header_cause(rest: Array, extra: int) -> Cause:
    # If some of the extra bytes come last, floats that are counted from the end are noise.
    aligned = rest.dtype.kind != "f" or is_sound(rest) or infer_dtype(bytes_of(rest)) == rest.dtype.str
    explanation = f"it has {extra} bytes too many, probably a header"
    return Cause("header", explanation, "write the values alone", rest if aligned else None)


def _unknown_cause(count: int, expected: Expected) -> Cause:
    if expected.picture is None:
        return Cause("size", "the lengths differ", "pad or cut it to the input's shape")
    if count > fixed_count(expected.shape):
        return Cause("larger", "it is larger, as a picture that was never resized is", _RESIZE)
    return Cause("smaller", "it was cut short, or is a smaller picture", _RESIZE)


def _usual_types(expected: Expected) -> list[np.dtype[Any]]:
    whole = expected.dtype.kind != "f" and expected.dtype.itemsize > 1
    return [np.dtype(name) for name in _USUAL_TYPES["integer" if whole else "float"]]


def _other_type(raw: Array, expected: Expected, dtypes: list[np.dtype[Any]]) -> Cause | None:
    for dtype in dtypes:
        if raw.size % dtype.itemsize == 0 and can_hold(expected.shape, raw.size // dtype.itemsize):
            explanation = f"it holds {dtype.name}, not {expected.dtype.name}"
            return Cause(dtype.name, explanation, cast_fix(dtype, expected.dtype), raw.view(dtype), dtype)
    return None


def _other_type_and_count(raw: Array, expected: Expected, dtype: np.dtype[Any]) -> Cause:
    cause = count_cause(view_as(raw, dtype), expected)
    return replace(
        cause,
        name=f"{dtype.name}-{cause.name}",
        explanation=f"it holds {dtype.name}, and {cause.explanation}",
        fix=f"{cause.fix}; then {cast_fix(dtype, expected.dtype)}",
        dtype=dtype,
        besides=cause,
    )


def cast_fix(found: np.dtype[Any], wanted: np.dtype[Any]) -> str:
    fix = f"convert last, with `.astype(np.{wanted.name})`"
    if found.name == "float64":
        return f"{fix}: `astype(float)` makes float64, and so does subtracting a tuple of means"
    return fix


def count_cause(values: Array, expected: Expected) -> Cause:
    """The likeliest reason why values of a known type are too many or too few."""
    count, wanted, picture = values.size, fixed_count(expected.shape), expected.picture
    if not (count and wanted):
        return _unknown_cause(count, expected)
    if picture and (cause := _channels_cause(values, wanted // picture.channels, picture)):
        return cause
    if picture and values.itemsize == 1 and 2 * count == wanted and picture.channels == 3:
        return Cause("nv12", "it has the size of an NV12 or NV21 camera frame", "convert the frame to RGB")
    if picture and count % picture.count and (sides := usual_sides(count, picture.channels)):
        size = "{}x{}".format(*sides[0])
        return Cause(size, f"it has the size of a {size} picture", _RESIZE)
    if count % wanted == 0:
        larger = ", or of a larger picture" if picture else ""
        return Cause(
            f"times-{count // wanted}",
            f"it has the size of {count // wanted} such tensors{larger}",
            _ONE_AT_A_TIME,
        )
    if picture and count % picture.count == 0:
        return batch_cause(count // picture.count, wanted // picture.count)
    return _unknown_cause(count, expected)


def batch_cause(found: int, wanted: int) -> Cause:
    fix = _ONE_AT_A_TIME if found > wanted else "stack one whole batch in each tensor"
    return Cause(f"batch-{found}", f"it is a batch of {found}, not of {wanted}", fix)


def _channels_cause(values: Array, pixels: int, picture: Picture) -> Cause | None:
    channels, rest = divmod(values.size, pixels)
    if rest or channels not in _CHANNEL_NAMES:
        return None
    if channels != 4:
        explanation = f"its pixels are {_CHANNEL_NAMES[channels]}, not {_CHANNEL_NAMES[picture.channels]}"
        return Cause(f"channels-{channels}", explanation, f"convert it to {_CHANNEL_NAMES[picture.channels]}")
    quads = values.reshape(-1, picture.height, picture.width, 4)
    kept = picture.pack(quads[..., : picture.channels])
    if picture.layout is Layout.NCHW and not quads[..., picture.channels :].any():
        explanation = "it is padded with zeros to four channels, as the NC4HW4 layout is"
        return Cause("nc4hw4", explanation, "copy through a host tensor of type Tensor::CAFFE", kept)
    # Only a constant fourth value shows that the pixels are interleaved and that the alpha comes last.
    opaque = picture.channels == 3 and bool(np.all(quads[..., 3] == quads[0, 0, 0, 3]))
    explanation = f"it has four channels, not {picture.channels}, as RGBA and an Android Bitmap have"
    return Cause("rgba", explanation, "drop the alpha channel", kept if opaque else None)
