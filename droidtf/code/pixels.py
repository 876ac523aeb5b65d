"""What an app makes of a picture before it feeds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from droidtf.core.findings import Location
from droidtf.core.records import Record, replace

WHITE = 255
COLOURS = ("red", "green", "blue")
Weights = tuple[float, float, float]
RED: Weights = (1, 0, 0)
GREEN: Weights = (0, 1, 0)
BLUE: Weights = (0, 0, 1)
LUMA: Weights = (0.299, 0.587, 0.114)
_SAME_SHARE = 0.002


class Scaling(Record):
    """The app's expression that scales a level, for a corrected one to replace."""

    expression: Location
    level: Location
    """The part of it that is `factor` times the level."""
    factor: float


@dataclass(frozen=True)
class Channel:
    """value = offset + the weighted sum of an opaque pixel's red, green and blue, each from 0 to 255."""

    weights: Weights
    offset: float = 0
    is_alpha: bool = False
    """It comes from the pixel's alpha alone, so every weight is 0."""
    levels: tuple[float, ...] = ()
    """The only values that the arithmetic leaves, if they are too few for a picture. Then there is no sum."""
    is_flat: bool = False
    """All levels of a colour, but one at most, give the same value."""
    location: Location | None = field(default=None, compare=False)
    source: Scaling | None = field(default=None, compare=False)

    @property
    def scale(self) -> float:
        return sum(self.weights)

    @property
    def white(self) -> float:
        return self.offset + WHITE * self.scale

    @property
    def colour(self) -> str | None:
        """The one that it is made of."""
        named = [name for name, weight in zip(COLOURS, self.weights, strict=True) if weight]
        return "alpha" if self.is_alpha else named[0] if len(named) == 1 else None

    def has_shares(self, shares: Weights) -> bool:
        pairs = zip(self.weights, shares, strict=True)
        return bool(self.scale) and all(abs(a / self.scale - b) <= _SAME_SHARE for a, b in pairs)

    def scaled(self, factor: float, addend: float, location: Location | None) -> Self:
        red, green, blue = (weight * factor for weight in self.weights)
        return replace(
            self, weights=(red, green, blue), offset=self.offset * factor + addend, location=location
        )


def combined(operator: str, left: object, right: object) -> Channel | None:
    """The result of arithmetic on channels and numbers, while that is still a weighted sum."""
    match operator, left, right:
        case "+", Channel() as first, Channel() as second:
            red, green, blue = (a + b for a, b in zip(first.weights, second.weights, strict=True))
            return Channel((red, green, blue), first.offset + second.offset)
        case (_, Channel() as channel, int() | float() as number) if number or operator != "/":
            steps = {"+": (1, number), "-": (1, -number), "*": (number, 0), "/": (1 / (number or 1), 0)}
            return channel.scaled(*steps[operator], None)
        case ("+" | "-" | "*", int() | float() as number, Channel() as channel):
            return channel.scaled(*{"+": (1, number), "-": (-1, number), "*": (number, 0)}[operator], None)
    return None


class Pixels(Record):
    channels: tuple[Channel, ...]
    """In the tensor's order."""
    is_planar: bool | None = False
    """`None` where a library lays the values out as the tensor has them."""
    is_transposed: bool = False
    count: int | None = None
    """Of the pixels."""
    value_size: int | None = None
    """In bytes, where the values are written as such."""
    is_rearranged: bool = False
    """The app has a step of its own that puts the values in this order, which is therefore meant."""
    is_by_library: bool = False
    """The numbers are arguments of a library's call, and not the app's own arithmetic."""
    advice: str = ""
    """How to give that call a `{mean}` and a `{std}`, where the platform's libraries differ in it."""
    unit: float = 1
    """The levels that make one unit of that call's mean and std."""

    @classmethod
    def of(cls, *weights: Weights, is_planar: bool | None = False, location: Location | None = None) -> Self:
        """From 0 to 255, as a library takes them from a picture."""
        return cls(tuple(Channel(each, location=location) for each in weights), is_planar, is_by_library=True)

    def normalised(
        self, mean: Sequence[float], std: Sequence[float], location: Location | None, *, unit: float = 1
    ) -> Self | None:
        """After `(value / unit - mean) / std`, each one number or one for each channel."""
        count = len(self.channels)
        mean, std = ([*numbers] * count if len(numbers) == 1 else numbers for numbers in (mean, std))
        if len(mean) != count or len(std) != count or not all(std):
            return None
        steps = zip(self.channels, mean, std, strict=True)
        channels = tuple(each.scaled(1 / (unit * s), -m / s, location) for each, m, s in steps)
        return replace(self, channels=channels, unit=unit)

    @property
    def order(self) -> str | None:
        """As a recipe names it."""
        if len(self.channels) == 1:
            return "gray" if self.channels[0].has_shares(LUMA) else None
        colours = tuple(channel.colour for channel in self.channels)
        return "rgb" if colours == COLOURS else "bgr" if colours == COLOURS[::-1] else None

    @property
    def is_linear(self) -> bool:
        return all(channel.scale for channel in self.channels)

    @property
    def locations(self) -> tuple[Location, ...]:
        return tuple(dict.fromkeys(channel.location for channel in self.channels if channel.location))
