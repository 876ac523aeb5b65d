"""What a model does to a picture first, in terms that every format shares."""

import math
import statistics
import struct
from collections.abc import Sequence
from typing import Literal

from droidtf.core.records import Record

MOST_LAYERS = 12
"""How far from the input a reader looks."""
MOST_WEIGHTS = 2**15
"""A first layer with more is not read. A 7x7 convolution with 64 filters has 9,408."""

# A rough model of photographs from 0 to 1: a value's spread, and its likeness to its neighbours'.
_SPREAD, _NEXT_PIXEL, _NEXT_CHANNEL = 0.25, 0.93, 0.9

Operation = Literal["+", "-", "*", "/"]


class Rescale(Record):
    """x * scale + offset, averaged over the channels."""

    scale: float = 1.0
    offset: float = 0.0

    def then(self, other: "Rescale") -> "Rescale":
        return Rescale(self.scale * other.scale, self.offset * other.scale + other.offset)


class Quantise(Record):
    """Holds the real values from `low` to `high`, and clips all others."""

    low: float
    high: float


class Convolution(Record):
    filters: Sequence[Sequence[float]]
    """With any batch normalisation folded in."""
    shape: tuple[int, ...]
    """Of one filter."""
    channel_axis: int

    def response(self) -> float:
        """The median standard deviation of the outputs, for photographs from 0 to 1."""
        return statistics.median(map(self._response, self.filters))

    def _response(self, weights: Sequence[float]) -> float:
        # Likeness that decays along an axis has a Cholesky factor that is one backward pass.
        values, stride = list(weights), len(weights)
        for axis, size in enumerate(self.shape):
            stride //= size
            likeness = _NEXT_CHANNEL if axis == self.channel_axis else _NEXT_PIXEL
            fresh = math.sqrt(1 - likeness**2)
            for at in reversed(range(len(values))):
                if at // stride % size:
                    values[at - stride] += likeness * values[at]
                    values[at] *= fresh
        return _SPREAD * math.hypot(*values)


Layer = Rescale | Quantise | Convolution


def rescale(operation: Operation, constant: Sequence[float] | None, *, is_left: bool) -> Rescale | None:
    """Arithmetic between a picture and one number, or one for each channel. `is_left` is of the constant."""
    if not constant or len(constant) not in (1, 3) or not all(map(math.isfinite, constant)):
        return None
    value = statistics.fmean(constant)
    if operation == "+":
        return Rescale(offset=value)
    if operation == "-":
        return Rescale(-1, value) if is_left else Rescale(offset=-value)
    if not value or (operation == "/" and is_left):
        return None
    return Rescale(value if operation == "*" else 1 / value)


def convolution(
    weights: Sequence[float] | None,
    shape: Sequence[int | None] | None,
    axes: str,
    factors: Sequence[float] = (1.0,),
) -> Convolution | None:
    """`axes` has `O` at one end, as `OHWI` does. `factors` has one number, or one for each filter."""
    sizes = [size for size in shape or () if size and size > 0]
    if not weights or len(sizes) != len(axes) or math.prod(sizes) != len(weights):
        return None
    count, axes_left = sizes.pop(axes.index("O")), axes.replace("O", "")
    if len(factors) not in (1, count) or not all(map(math.isfinite, (*weights, *factors))):
        return None
    length = len(weights) // count
    filters = (
        weights[at * length : (at + 1) * length] if axes[0] == "O" else weights[at::count]
        for at in range(count)
    )
    scaled = [[value * factors[at % len(factors)] for value in row] for at, row in enumerate(filters)]
    return Convolution(scaled, tuple(sizes), axes_left.index("I"))


def normalising_factors(variances: Sequence[float] | None) -> list[float]:
    """What a batch normalisation multiplies each filter by, to give outputs that vary by 1."""
    # The usual epsilon, which also silences the filters that training left dead.
    return [1 / math.sqrt(abs(variance) + 1e-5) for variance in variances or ()]


def unpack(data: bytes | memoryview, kind: str | None) -> tuple[float, ...] | None:
    """The numbers of a small constant. `kind` is a format character of `struct`."""
    if kind is None:
        return None
    count, rest = divmod(len(data), struct.calcsize(f"<{kind}"))
    return struct.unpack(f"<{count}{kind}", data) if not rest and 0 < count <= MOST_WEIGHTS else None
