"""What the values themselves show: their range, and the layout that they look to have."""

import math
from typing import Any

import numpy as np

from droidtf.checks.tensor_data.faults import Fault
from droidtf.checks.tensor_data.form import swapped_sides_fix, type_fix
from droidtf.checks.tensor_data.target import Target
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.images.arrays import Array, real_range
from droidtf.images.inference.picture import SMALLEST_SIDE
from droidtf.images.pictures import Picture, picture_of
from droidtf.models.expected_pixels import UNIT, Strength

_FEWEST_VALUES = 16
_WILDEST_PIXEL = 1024
_FEWEST_STEPS = 8
_SMALLEST_FLOAT32 = 1e-38
_ONE_LEVEL = 1.01 / 255
_FAINTEST_SHARE = 0.012
_FEWEST_SHADES = 32
_PROBE_STRIDE = 7
# A share of the range. Bicubic resizing overshoots, and so does a channel with a mean of its own.
_OVERSHOOT = 0.25
_NEAR_BLACK, _NEAR_WHITE = 0.1, 0.7
_WIDE_SPAN, _DWARFED_SHARE = 100, 0.011


def extent(values: Array) -> tuple[float, float]:
    """The least and the greatest value; NaN if there is one."""
    if not values.size or values.dtype.kind == "c":
        return 0.0, 0.0
    with np.errstate(invalid="ignore"):
        return float(values.min()), float(values.max())


def range_fault(values: Array, bounds: tuple[float, float], target: Target) -> Fault | None:
    low, high = bounds
    if math.isnan(low):
        detail = f"{np.count_nonzero(np.isnan(values)):,} of {values.size:,} values are NaN"
        fix = "look for a division by a std of 0, or for a buffer that was never filled"
        message = f"the data for {target.quoted} holds NaN, which spreads to the outputs"
        return Fault("tensor-range", Severity.ERROR, "nan", message, fix, detail=detail)
    fault = _degenerate(values, low, high, target)
    if values.dtype.kind == "f":
        fault = fault or quantization_fault(bounds, target)
    if target.picture and target.picture.channels == 3:
        fault = fault or _misscaled(values, low, high, target)
    return fault and replace(fault, detail=f"values from {low:.6g} to {high:.6g}")


def _warning(cause: str, message: str, fix: str) -> Fault:
    return Fault("tensor-range", Severity.WARNING, cause, message, fix)


def _degenerate(values: Array, low: float, high: float, target: Target) -> Fault | None:
    if math.isinf(low) or math.isinf(high):
        fix = "look for a division by 0, or an overflow of float16"
        return _warning("infinite", f"the data for {target.quoted} holds infinities", fix)
    if 0 < max(-low, high) < _SMALLEST_FLOAT32:
        message = f"the data for {target.quoted} is vanishingly small, as integers are when read as floats"
        fix = "convert each value to a float, as `putFloat` and `.astype(np.float32)` do"
        return Fault("tensor-dtype", Severity.WARNING, "integers", message, fix)
    # Masks and token types are often constant, and they are booleans or wide integers.
    varies = values.dtype.kind == "f" or values.dtype in (np.uint8, np.int8)
    if varies and low == high and values.size >= _FEWEST_VALUES:
        fix = "check that the buffer was filled, and that no cast to integers came after a division by 255"
        return _warning("constant", f"the data for {target.quoted} is one value throughout", fix)
    return None


def _misscaled(values: Array, low: float, high: float, target: Target) -> Fault | None:
    if values.dtype == np.uint8 and high == 1:
        fix = "do not divide by 255 before the cast to uint8"
        return _warning("zero-or-one", f"the picture for {target.quoted} holds only 0 and 1", fix)
    if values.dtype.kind != "f":
        return None
    if _is_divided_too_often(values, low, high, target):
        message = f"the picture for {target.quoted} has far less contrast than any normalised picture"
        fix = "divide by 255 only once, and only after subtracting a mean that is in levels from 0 to 255"
        return _warning("faint", message, fix)
    return magnitude_fault((low, high), target)


def other_range_fault(values: Array, bounds: tuple[float, float], target: Target) -> Fault | None:
    """One picture need not reach black or white, so a narrow range counts only if it is plainly another."""
    expected, (low, high) = target.pixels, bounds
    if expected is None or values.dtype.kind != "f" or not (target.picture and target.picture.channels == 3):
        return None
    own = expected.range
    reach = own.span * (2 if expected.strength is Strength.ROUGH else _OVERSHOOT)
    overflows = low < own.black - reach or high > own.white + reach
    fills_unit = 0 <= low < _NEAR_BLACK and _NEAR_WHITE < high <= 1 and not expected.accepts(UNIT)
    is_dwarfed = max(-low, high) < own.span * _DWARFED_SHARE and own.span > _WIDE_SPAN
    # A picture that is nearly black in levels from 0 to 255 is as small, but has whole numbers.
    if overflows or ((fills_unit or is_dwarfed) and bool(np.any(values % 1))):
        fault = pixel_fault(f"the picture's range is too {'wide' if overflows else 'narrow'}", target)
        return replace(fault, detail=f"values from {low:.6g} to {high:.6g}")
    return None


def pixel_fault(difference: str, target: Target) -> Fault:
    expected = target.pixels
    assert expected
    message = f"{difference} for {target.quoted}, which takes {expected.wanted}: {expected.evidence}"
    if expected.strength is Strength.ROUGH:
        return _warning("pixels", message, "scale the pixels as they were scaled in training")
    mean, std = (",".join(f"{n:g}" for n in numbers) for numbers in (expected.range.mean, expected.range.std))
    return _warning("pixels", message, f"feed (pixel - mean) / std, with mean={mean} std={std}")


def _is_divided_too_often(values: Array, low: float, high: float, target: Target) -> bool:
    """Whether a whole picture fits in one level above 0, or lies in a narrow band far below 0."""
    picture = picture_of(values.shape, target.layout)
    if picture is None or not (high < 0 or 0 <= low <= high < _ONE_LEVEL):
        return False
    channels = picture.unpack(values).reshape(-1, picture.channels).T
    # A dark picture is as narrow, but has only a few levels.
    shaded = np.unique(channels[0, ::_PROBE_STRIDE]).size > _FEWEST_SHADES
    return shaded and (high > 0 or np.ptp(channels, axis=1).max() < low * -_FAINTEST_SHARE)


def magnitude_fault(bounds: tuple[float, float], target: Target) -> Fault | None:
    if max(map(abs, bounds)) <= _WILDEST_PIXEL:
        return None
    fix = "do not mistake the std for its inverse, which a `normal` and Horizon's `scale_value` are"
    return _warning("wild", f"the data for {target.quoted} is far larger than any normalised picture", fix)


def quantization_fault(bounds: tuple[float, float], target: Target) -> Fault | None:
    """For real values within `bounds` that are yet to be quantised."""
    quantization = target.tensor.quantization
    if quantization is None or target.dtype.kind not in "iu":
        return None
    (low, high), (least, most) = bounds, real_range(target.dtype, quantization)
    holds = f"{target.quoted} is quantised for values from {least:.4g} to {most:.4g}"
    fix = "normalise the data as in training and calibration"
    slack = (most - least) / 50
    if low < least - slack or high > most + slack:
        return _warning("clipped", f"{holds}, so the data will be clipped", fix)
    if target.picture and high - low < _FEWEST_STEPS * quantization.scale:
        return _warning("flattened", f"{holds}, so the data will be flattened to a few levels", fix)
    return None


def layout_fault(looks: Picture | None, picture: Picture, target: Target) -> Fault | None:
    """A warning if the data `looks` unlike `picture`; unchecked if its looks do not say."""
    if looks == picture:
        return None
    if looks and looks.width != picture.width:
        message = f"the data looks {looks.sides}, but {target.quoted} is {picture.sides}"
        return Fault("tensor-layout", Severity.WARNING, "sides", message, swapped_sides_fix(picture))
    if looks:
        return relayout_fault("looks", Severity.WARNING, picture, target)
    why = "it does not clearly look like a picture in either layout"
    if min(picture.height, picture.width) < SMALLEST_SIDE:
        why = f"a picture under {SMALLEST_SIDE} pixels a side is too small"
    return Fault("unchecked-layout", None, "layout", f"cannot tell planar data from interleaved here: {why}")


def relayout_fault(verb: str, severity: Severity, picture: Picture, target: Target) -> Fault:
    wanted, found = picture.layout, picture.layout.other
    message = f"the data {verb} {found.described}, but {target.quoted} takes {wanted.described}"
    fix = f"`.transpose{wanted.from_other}` the {found} batch first; a reshape only relabels it"
    return Fault("tensor-layout", severity, found.lower(), message, fix)


def sign_fault(found: np.dtype[Any], looks: np.dtype[Any], target: Target) -> Fault:
    message = f"the data wraps around at mid-grey, so it looks like {looks.name}, not {found.name}"
    return Fault("tensor-dtype", Severity.WARNING, "sign", message, type_fix(looks, target))


def wrap_fault(target: Target) -> Fault:
    message = f"the picture for {target.quoted} wraps around: its pixels overflowed while they were bytes"
    fix = "widen each byte first: `b & 0xFF` in Java, `.astype(np.float32)` before subtracting in numpy"
    return _warning("wrapped", message, fix)
