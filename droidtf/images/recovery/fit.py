"""The straight line from each channel's pixels to its tensor values."""

import numpy as np
from PIL import Image

from droidtf.core.records import Record
from droidtf.images.arrays import Array
from droidtf.images.geometry import Size

_OFF_LATTICE = 0.02


class Fit(Record):
    """values = (pixels - mean) * scale, channel by channel."""

    mean: Array
    scale: Array
    r2: float
    error: float
    """What the line leaves unexplained, as a root mean square in pixel levels."""


def fit_line(pixels: Array, values: Array) -> Fit:
    x, y = (
        np.moveaxis(array, -1, 0).reshape(array.shape[-1], -1).astype(np.float64)
        for array in (pixels, values)
    )
    x_mean, y_mean = x.mean(axis=1), y.mean(axis=1)
    x, y = x - x_mean[:, None], y - y_mean[:, None]
    xx, xy, yy = ((a * b).mean(axis=1) for a, b in ((x, x), (x, y), (y, y)))
    if not np.all(np.abs(xy) > 0):
        return Fit(np.zeros_like(xy), np.ones_like(xy), 0.0, np.inf)
    scale, r2 = xy / xx, np.minimum(xy / xx * xy / yy, 1)
    error = np.sqrt(np.mean(yy * (1 - r2) / scale**2))
    return Fit(x_mean - y_mean / scale, scale, float(r2.mean()), float(error))


def shrink(values: Array, size: Size) -> Array:
    """Smoothing takes out what differs between one way of resizing and another."""
    planes = (
        Image.fromarray(np.ascontiguousarray(plane, np.float32)) for plane in np.moveaxis(values, -1, 0)
    )
    return np.dstack([np.asarray(plane.resize(size, Image.Resampling.BILINEAR)) for plane in planes])


def snap(fit: Fit, pixels: Array, values: Array, tolerance: float) -> tuple[Array, Array] | None:
    """The exact mean and scale, for values made from whole levels: they lie one `scale` apart."""
    means, scales = [], []
    for channel, rough in enumerate(fit.scale):
        distinct = np.unique(values[..., channel]).astype(np.float64)
        step = _lattice_step(distinct)
        if step is None or abs(step / abs(rough) - 1) > tolerance:
            return None
        scale = np.copysign(step, rough)
        mean = (
            pixels[..., channel].mean(dtype=np.float64) - values[..., channel].mean(dtype=np.float64) / scale
        )
        means.append(np.rint(mean + distinct[0] / scale) - distinct[0] / scale)
        scales.append(scale)
    return np.array(means), np.array(scales)


def _lattice_step(distinct: Array) -> float | None:
    if not 8 <= len(distinct) <= 256:
        return None
    offsets = distinct - distinct[0]
    step = offsets[-1] / np.rint(offsets[-1] / np.diff(distinct).min())
    return float(step) if np.abs(offsets / step - np.rint(offsets / step)).max() < _OFF_LATTICE else None
