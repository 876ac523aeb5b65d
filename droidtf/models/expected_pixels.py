"""Works out which pixels a model takes, and how we know. Weak evidence gives no answer."""

import math
import statistics
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, Self

from droidtf.core.records import Record
from droidtf.core.tensors import Shape
from droidtf.models.first_layers import Convolution, Layer, Quantise, Rescale

WHITE = 255

# Ranges agree if their ends are within this share of the span. 128 for 127.5 is 0.4%, 0..1 for -1..1 is 50%.
_SMALL_DIFFERENCE = 0.15
# Where only the size of the range is known: 0..1 to ImageNet's is 4.4 times, and on to 0..255 is 58 times.
_SAME_SIZE = 8
# A first layer's response to photographs from 0 to 1. Between the two lie freshly initialised weights,
# which training leaves about that size whatever it feeds.
_FAINT_RESPONSE, _FULL_RESPONSE = 0.008, 0.4
# By the number of channels. A smaller grid is more likely a sensor's readings.
_SMALLEST_SIDES = {1: 16, 3: 4}


class PixelRange(Record):
    """fed = (pixel - mean) / std, for pixels from 0 to 255, with one value or one for each channel."""

    mean: tuple[float, ...]
    std: tuple[float, ...]

    @classmethod
    def between(cls, black: float, white: float) -> Self:
        std = WHITE / (white - black)
        return cls((0.0 - black * std,), (std,))

    @property
    def black(self) -> float:
        return 0.0 - statistics.fmean(self.mean) / statistics.fmean(self.std)

    @property
    def white(self) -> float:
        return self.black + self.span

    @property
    def span(self) -> float:
        return WHITE / statistics.fmean(self.std)

    def is_near(self, other: "PixelRange") -> bool:
        gap = max(abs(self.black - other.black), abs(self.white - other.white))
        return gap <= _SMALL_DIFFERENCE * abs(self.span)

    def __str__(self) -> str:
        return f"{self.black:.3g}..{self.white:.3g}"


RAW = PixelRange((0.0,), (1.0,))
UNIT = PixelRange((0.0,), (255.0,))
SIGNED = PixelRange((127.5,), (127.5,))
CENTRED = PixelRange((127.5,), (1.0,))
IMAGENET = PixelRange((123.675, 116.28, 103.53), (58.395, 57.12, 57.375))
USUAL_RANGES = (UNIT, SIGNED, IMAGENET, RAW, CENTRED)


class Source(StrEnum):
    METADATA = "metadata"
    RESCALING = "rescaling"
    QUANTIZATION = "quantization"
    FAMILY = "family"
    WEIGHTS = "weights"


class Strength(StrEnum):
    STATED = "stated"
    """The model says so."""
    IMPLIED = "implied"
    """It follows from how the model is built."""
    ROUGH = "rough"
    """Only the size of the range is known, so 0..1 is not told from -1..1."""


class ExpectedPixels(Record):
    range: PixelRange
    """In real values, before any quantisation. If the strength is rough, it is one of that size."""
    source: Source
    evidence: str
    """Completes "we know because …"."""
    order: str | None = None
    """`rgb` or `bgr`, where the model or its family says."""

    @property
    def strength(self) -> Strength:
        return {Source.METADATA: Strength.STATED, Source.WEIGHTS: Strength.ROUGH}.get(
            self.source, Strength.IMPLIED
        )

    @property
    def wanted(self) -> str:
        """Completes "the model takes …"."""
        if self.strength is not Strength.ROUGH:
            return str(self.range)
        return f"values the size of {RAW if self.range == RAW else f'{UNIT} or {SIGNED}'}"

    def accepts(self, fed: PixelRange) -> bool:
        """Whether `fed`, in real values, is right or too near to matter."""
        if self.strength is Strength.ROUGH:
            return 1 / _SAME_SIZE < abs(fed.span) / self.range.span < _SAME_SIZE
        return self.range.is_near(fed)

    def as_data(self) -> dict[str, Any]:
        is_exact = self.strength is not Strength.ROUGH
        return {
            "range": self.wanted,
            "mean": self.range.mean if is_exact else None,
            "std": self.range.std if is_exact else None,
            "order": self.order,
            "source": self.source,
            "strength": self.strength,
            "evidence": self.evidence,
        }


def may_be_picture(shape: Shape | None) -> bool:
    if shape is None:
        return True
    if len(shape) not in (3, 4):
        return False
    return any(
        channels in _SMALLEST_SIDES and all((side or math.inf) >= _SMALLEST_SIDES[channels] for side in sides)
        for channels, sides in ((shape[-1], shape[-3:-1]), (shape[-3], shape[-2:]))
    )


def weigh(stated: ExpectedPixels | None, implied: ExpectedPixels | None) -> ExpectedPixels | None:
    """Metadata comes first. But it gets copied between models, so ops that contradict it leave us unsure."""
    if stated and implied and implied.source is Source.RESCALING and not implied.accepts(stated.range):
        return None
    return stated or implied


def from_metadata(mean: Sequence[float], std: Sequence[float]) -> ExpectedPixels | None:
    if not mean or not std or min(std) <= 0:
        return None
    means, stds = (" ".join(f"{value:g}" for value in values) for values in (mean, std))
    evidence = f"its metadata gives mean {means} and std {stds}"
    return ExpectedPixels(PixelRange(tuple(mean), tuple(std)), Source.METADATA, evidence)


def from_family(name: str, pixels: PixelRange) -> ExpectedPixels:
    return ExpectedPixels(pixels, Source.FAMILY, f"it is {name}", "rgb")


def from_structure(layers: Iterable[Layer], family: ExpectedPixels | None) -> ExpectedPixels | None:
    """`layers` start at the input. What they do counts for more than the family: exports get edited."""
    found = _from_layers(layers)
    if found and family and found.strength is not Strength.ROUGH and not found.accepts(family.range):
        return found
    return family or found


def _from_layers(layers: Iterable[Layer]) -> ExpectedPixels | None:
    rescale = Rescale()
    for layer in layers:
        if isinstance(layer, Rescale):
            rescale = rescale.then(layer)
        elif isinstance(layer, Quantise):
            return _from_rescaling(rescale) or _from_quantization(layer, rescale)
        else:
            return _from_convolution(layer, rescale)
    return _from_rescaling(rescale)


def _from_rescaling(rescale: Rescale) -> ExpectedPixels | None:
    """The one plain range that the first ops turn into another usual one."""
    scale, offset = rescale.scale, rescale.offset
    if scale <= 0:
        return None
    for fed in (RAW, UNIT, SIGNED):
        black, white = fed.black * scale + offset, fed.white * scale + offset
        inner = PixelRange.between(black, white) if 1e-9 < white - black < 1e9 else fed
        if not fed.is_near(inner) and any(usual.is_near(inner) for usual in USUAL_RANGES):
            return ExpectedPixels(fed, Source.RESCALING, f"its first ops turn {fed} into {inner}")
    return None


def _from_quantization(layer: Quantise, rescale: Rescale) -> ExpectedPixels | None:
    if rescale != Rescale() or layer.high <= layer.low:
        return None
    held = PixelRange.between(layer.low, layer.high)
    usual = next((usual for usual in USUAL_RANGES if usual.is_near(held)), None)
    return ExpectedPixels(usual, Source.QUANTIZATION, f"its input is quantised for {held}") if usual else None


def _from_convolution(layer: Convolution, rescale: Rescale) -> ExpectedPixels | None:
    response = layer.response() * abs(rescale.scale)
    if by_ops := _from_rescaling(rescale):
        # A model that divides by 255 may have been trained on pictures that were divided already.
        return None if by_ops.range == RAW and response >= _FULL_RESPONSE else by_ops
    evidence = f"its first layer's outputs vary by {response:.2g} for photographs in {UNIT}"
    if _FAINT_RESPONSE / 100 < response <= _FAINT_RESPONSE:
        return ExpectedPixels(RAW, Source.WEIGHTS, f"{evidence}, which is next to nothing")
    if _FULL_RESPONSE <= response < _FULL_RESPONSE * 50:
        return ExpectedPixels(SIGNED, Source.WEIGHTS, f"{evidence}, which is their working size")
    return None
