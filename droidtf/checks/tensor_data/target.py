"""The input that data is held against, and what the user says about the data."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Subject
from droidtf.core.records import Record
from droidtf.core.registry import Format
from droidtf.core.tensors import DType, Shape, format_shape
from droidtf.images.arrays import numpy_dtype
from droidtf.images.pictures import Layout, Picture, layout_of, picture_of
from droidtf.models.expected_pixels import ExpectedPixels
from droidtf.models.model import Model, Normalization, Tensor


class Declared(Record):
    dtype: DType | None = None
    shape: Shape | None = None
    layout: Layout | None = None


class Target(Record, dict=True):
    tensor: Tensor
    subject: Subject | str
    location: Location
    format: Format | None = None
    """`None` for an input that is only stated."""
    stated_layout: Layout | None = None
    normalization: Normalization | None = None
    """From the model's metadata."""
    pixels: ExpectedPixels | None = None

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.tensor.dtype is None:
            raise InputError(f"{self.subject}: the dtype is not known; give a SPEC in place of the model")
        return numpy_dtype(self.tensor.dtype)

    @cached_property
    def layout(self) -> Layout | None:
        return self.stated_layout or layout_of(self.tensor.shape)

    @cached_property
    def picture(self) -> Picture | None:
        return picture_of(self.tensor.shape, self.layout)

    @property
    def quoted(self) -> str:
        return f"`{self.tensor.name}`"

    def accepts(self, shape: tuple[int, ...]) -> bool:
        return self.tensor.shape is None or matches(self.tensor.shape, shape)


def matches(own: Shape, other: Shape) -> bool:
    """Whether `other` is `own` with its open dimensions filled in."""
    return len(own) == len(other) and all(
        size in (None, given) for size, given in zip(own, other, strict=True)
    )


def describe(dtype: object, shape: Shape | None) -> str:
    return f"{dtype} {format_shape(shape)}"


def model_side(model: Model, tensor: Tensor) -> Location:
    return model.source.at("model", f"{tensor.name} is {describe(tensor.dtype, tensor.shape)}")


def fixed_count(shape: Shape | None) -> int:
    """Elements, with each open dimension taken as 1."""
    return math.prod(size for size in shape or () if size is not None)


def can_hold(shape: Shape | None, count: int) -> bool:
    unit = fixed_count(shape)
    if shape is not None and (None not in shape or not unit):
        return count == unit
    return count > 0 and count % unit == 0


def filled(shape: Shape | None, count: int) -> tuple[int, ...] | None:
    """`shape` holding `count` elements, where only one choice of its open dimensions does that."""
    if shape is None or shape.count(None) > 1 or not can_hold(shape, count):
        return None
    return tuple(count // max(1, fixed_count(shape)) if size is None else size for size in shape)
