"""Which axes of a tensor are a picture's rows, columns and channels."""

from __future__ import annotations

import math
from enum import StrEnum
from typing import TYPE_CHECKING

from droidtf.core.records import Record, replace
from droidtf.core.tensors import Shape

if TYPE_CHECKING:  # `check` asks for a layout, and does not load NumPy.
    from droidtf.images.arrays import Array

CHANNEL_COUNTS = (1, 3, 4)
_FRAMES = ((320, 240), (640, 360), (640, 480), (800, 600), (1280, 720), (1280, 960), (1920, 1080))


class Layout(StrEnum):
    NCHW = "NCHW"
    NHWC = "NHWC"

    @property
    def other(self) -> Layout:
        return Layout.NHWC if self is Layout.NCHW else Layout.NCHW

    @property
    def described(self) -> str:
        return f"{'planar' if self is Layout.NCHW else 'interleaved'} ({self})"

    @property
    def from_other(self) -> tuple[int, ...]:
        """The transpose that turns a batch in the other layout into this one."""
        return (0, 3, 1, 2) if self is Layout.NCHW else (0, 2, 3, 1)


class Picture(Record):
    """The form of a tensor that holds a batch of pictures."""

    layout: Layout
    height: int
    width: int
    channels: int

    @property
    def count(self) -> int:
        return self.height * self.width * self.channels

    @property
    def shape(self) -> tuple[int, int, int]:
        plane = self.height, self.width
        return (*plane, self.channels) if self.layout is Layout.NHWC else (self.channels, *plane)

    @property
    def in_other_layout(self) -> Picture:
        return replace(self, layout=self.layout.other)

    @property
    def with_sides_swapped(self) -> Picture:
        return replace(self, height=self.width, width=self.height)

    @property
    def sides(self) -> str:
        return f"{self.width} wide and {self.height} high"

    def unpack(self, values: Array) -> Array:
        """Read `values`, in storage order, as batch x height x width x channels."""
        if self.layout is Layout.NHWC:
            return values.reshape(-1, self.height, self.width, self.channels)
        return values.reshape(-1, self.channels, self.height, self.width).transpose(Layout.NHWC.from_other)

    def pack(self, batch: Array) -> Array:
        """The reverse of `unpack`."""
        return batch if self.layout is Layout.NHWC else batch.transpose(Layout.NCHW.from_other)


def layout_of(shape: Shape | None) -> Layout | None:
    """Where the channels are, going by the dimensions: converters do not record it reliably."""
    if shape is None or len(shape) not in (3, 4):
        return None
    first, middle, last = (size is None or size > max(CHANNEL_COUNTS) for size in shape[-3:])
    if middle and first and shape[-1] in CHANNEL_COUNTS:
        return Layout.NHWC
    if middle and last and shape[-3] in CHANNEL_COUNTS:
        return Layout.NCHW
    return None


def axes_of(shape: Shape, layout: Layout) -> Shape:
    """Height, width and channels."""
    return shape[-3:] if layout is Layout.NHWC else (*shape[-2:], shape[-3])


def picture_of(shape: Shape | None, layout: Layout | None = None) -> Picture | None:
    """`None` unless `shape` is that of pictures of a known size."""
    layout = layout or layout_of(shape)
    if shape is None or layout is None or len(shape) not in (3, 4):
        return None
    height, width, channels = axes_of(shape, layout)
    if not (height and width) or channels is None or channels not in CHANNEL_COUNTS:
        return None
    return Picture(layout, height, width, channels)


def usual_sides(count: int, channels: int) -> list[tuple[int, int]]:
    """The width and height of each usual camera frame, or square, that has `count` values."""
    side = math.isqrt(count // channels)
    return [sides for sides in (*_FRAMES, (side, side)) if 0 < math.prod(sides) * channels == count]
