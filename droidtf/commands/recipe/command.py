"""`recipe`: the preprocessing that turned an image into a tensor."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image

from droidtf.checks.tensor_data.content import extent
from droidtf.checks.tensor_data.faults import Tally
from droidtf.checks.tensor_data.recipe import compare, same_normalisation
from droidtf.checks.tensor_data.target import Declared, Target, describe
from droidtf.commands.recipe.tensor import only_array, read_values
from droidtf.commands.targets import choose_picture, declare, read_targets
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import replace
from droidtf.core.report import Report, Section
from droidtf.images.arrays import Array, dequantize
from droidtf.images.images import read_image
from droidtf.images.inference.picture import wraps_around
from droidtf.images.pictures import Picture
from droidtf.images.recipe import PRESETS, Recipe, parse_recipe
from droidtf.images.recovery.recover import NEAR_PIXELS, Recovered, recover
from droidtf.io.blobs import Blob, FileBlob, StrPath
from droidtf.models.model import Quantization

_LARGEST_VALUE = 1e30
_VISIBLE_OFFSET = 0.75


def recipe_as_stated(
    image: StrPath,
    tensor: StrPath,
    expect: str,
    model: StrPath | None,
    input_name: str | None,
    dtype: str | None,
    shape: str | None,
) -> Report:
    expected = parse_recipe(expect) if expect else None
    target = choose_picture(read_targets(model), input_name) if model else None
    return recipe(image, tensor, expected=expected, declared=declare(dtype, shape, None), target=target)


def recipe(
    image: StrPath,
    tensor: StrPath,
    *,
    expected: Recipe | None = None,
    declared: Declared = Declared(),  # noqa: B008 (frozen)
    target: Target | None = None,
) -> Report:
    """Recover the recipe, and compare it with `expected`. `target` says how to read a raw dump."""
    source, blob = FileBlob(image), only_array(tensor)
    pixels = read_image(source)
    values, pictures = read_values(blob, declared, target)
    quantization = target.tensor.quantization if target and values.dtype == target.dtype else None
    found = _first_fit(pixels, values, pictures, quantization)
    report, side = Report(), blob.at("data")
    report.seen["tensors"] = 1
    if found is None:
        report.add([Unchecked("unchecked-recipe", blob.name, _why_not(source, values, pictures[0]), (side,))])
        return report
    report.checked["tensors"] = 1
    report.sections.append(_section(found, blob, values.dtype))
    if expected is not None:
        tally = Tally(blob.name, Location("--expect", label=str(expected), role="model"))
        tally.add(replace(side, label=str(found.recipe)), compare(found, expected))
        report.add(tally.results())
    return report


def _first_fit(
    image: Image.Image, values: Array, pictures: Sequence[Picture], quantization: Quantization | None
) -> Recovered | None:
    first = values.reshape(-1)[: pictures[0].count]
    with np.errstate(invalid="ignore"):
        real = (dequantize(first, quantization) if quantization else first).astype(np.float64)
    if not np.all(np.abs(real) < _LARGEST_VALUE):
        return None
    fits = (recover(image, real, _layouts(each), quantised=quantization is not None) for each in pictures)
    return next(filter(None, fits), None)


def _layouts(picture: Picture) -> list[Picture]:
    return [picture, picture.in_other_layout] if picture.channels > 1 else [picture]


def _why_not(image: Blob, values: Array, picture: Picture) -> str:
    if any(wraps_around(values, reading, extent(values)) for reading in _layouts(picture)):
        return "the picture wraps around, as when Java's bytes are widened without `& 0xFF`; mend that first"
    return (
        f"no resize, crop or letterbox of {image.name} explains the tensor, read as "
        f"{describe(values.dtype.name, picture.shape)}: it may have another shape or dtype, "
        "come from another image or from a part of this one, or be too plain to tell"
    )


def _section(found: Recovered, blob: Blob, dtype: np.dtype[Any]) -> Section:
    lines = (f"{word:<9}{text}" for word, text in _lines(found, dtype))
    data = found.recipe.as_data() | {
        "turn": found.turn,
        "source_box": [round(edge, 1) + 0.0 for edge in found.placement.source],
        "offset": round(found.offset, 1),
        "preset": _preset(found),
        "exact": found.exact,
        "r2": round(found.r2, 5),
    }
    return Section("recipes", f"How {blob.name} was made", notes=tuple(lines), data=data)


def _lines(found: Recovered, dtype: np.dtype[Any]) -> Iterator[tuple[str, str]]:
    preset = _preset(found)
    likeness = f", as in the preset {preset}" if preset else ""
    yield "tensor", describe(dtype.name, found.picture.shape)
    if dtype.byteorder == ">":
        yield "bytes", "big-endian, as Java writes them by default; a model takes them little-endian"
    yield "recipe", str(found.recipe)
    yield "values", f"(pixel - mean) / std, with pixels from 0 to 255{likeness}"
    if found.turn:
        yield "turn", f"the image was {found.turn} first"
    if found.offset >= _VISIBLE_OFFSET:
        left, top, right, bottom = map(round, found.placement.source)
        far = f"{found.offset:.1f} pixels {'off centre' if found.offset > NEAR_PIXELS else 'off'}"
        yield "region", f"x {left} to {right} and y {top} to {bottom} of the image: {far}"
    if found.recipe.order is None:
        yield "order", "cannot be told: the image has too little colour"
    close = f"close, not exact (R2 {found.r2:.4f} after smoothing)"
    yield "fit", "exact, to within rounding" if found.exact else close


def _preset(found: Recovered) -> str | None:
    return next((name for name in PRESETS if same_normalisation(found, parse_recipe(name))), None)
