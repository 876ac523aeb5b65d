"""Says why two sizes or two shapes differ, in terms of the mistake that makes them differ so."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from droidtf.checks.usage.contract import Direction
from droidtf.checks.usage.shapes import agree
from droidtf.core.records import Record
from droidtf.core.tensors import DType, Shape, format_shape

_BY_WIDTH = {1: DType.UINT8, 2: DType.FLOAT16, 4: DType.FLOAT32, 8: DType.FLOAT64}
_COLOURS = {1: "grey", 3: "RGB", 4: "RGBA"}
_USUAL_SIDES = {28, 32, 48, 64, 96, 112, 128, 160, 192, 224, 256, 257, 299, 300, 320, 384, 416, 512, 513, 640}
_SMALLEST_SIDE = 8


class _Image(Record):
    height: int
    width: int
    channels: int
    dtype: DType | None = None

    @property
    def sides(self) -> str:
        return f"{self.height}x{self.width}"

    def against(self, other: "_Image") -> str:
        """Only what sets this image apart from the other."""
        words = (
            self.sides if self.sides != other.sides else "",
            _COLOURS[self.channels] if self.channels != other.channels else "",
            self.dtype if self.dtype != other.dtype else "",
        )
        return " ".join(filter(None, words))

    def distance(self, other: "_Image") -> float:
        """Low for a pair that one plausible slip would produce."""
        unusual = len({self.height, other.height} - _USUAL_SIDES)
        return (
            abs(math.log(self.height * self.width / (other.height * other.width))) / 2
            + 0.4 * unusual
            + 0.5 * (self.height * other.width != self.width * other.height)
            + 0.5 * (self.channels != other.channels)
            + 0.3 * (self.dtype != other.dtype)
        )


def explain_bytes(
    model_bytes: int,
    app_bytes: int,
    dtype: DType | None = None,
    shape: Shape | None = None,
    direction: Direction = Direction.FEED,
) -> list[str]:
    """Causes that fit, likeliest first. `dtype` and `shape` are the tensor's, if more is known than bytes."""
    if model_bytes == app_bytes or min(model_bytes, app_bytes) <= 0:
        return []
    causes = [
        *_other_dtype(model_bytes, app_bytes, dtype, direction),
        *_other_image(model_bytes, app_bytes, dtype, shape, direction, typed=False),
    ]
    width = dtype.size if dtype else None
    if width and app_bytes % width == 0:
        causes += _other_count(model_bytes // width, app_bytes // width, shape, direction)
    elif not dtype:
        causes += _multiple(model_bytes, app_bytes)
    return list(dict.fromkeys(causes))


def explain_count(
    model_count: int, app_count: int, shape: Shape | None = None, direction: Direction = Direction.FEED
) -> list[str]:
    """The same for counts of values, where the dtype is not in question."""
    if model_count == app_count or min(model_count, app_count) <= 0:
        return []
    return [
        *_other_image(model_count, app_count, DType.UINT8, shape, direction, typed=True),
        *_other_count(model_count, app_count, shape, direction),
    ]


def explain_shapes(model: Shape, app: Shape, direction: Direction = Direction.FEED) -> list[str]:
    if _without_ones(model) == _without_ones(app) and len(model) != len(app):
        return ["the same values, nested to another depth"]
    if app and len(model) == len(app) + 1 and agree(model[1:], app):
        return ["the batch dimension is missing"]
    if len(model) != len(app):
        return []
    return [*_other_order(model, app, direction), *_other_lengths(model, app, direction)]


def _without_ones(shape: Shape) -> Shape:
    return tuple(size for size in shape if size != 1)


def _other_dtype(
    model_bytes: int, app_bytes: int, dtype: DType | None, direction: Direction
) -> Iterator[str]:
    times = max(model_bytes, app_bytes) // min(model_bytes, app_bytes)
    for model_dtype in [dtype] if dtype else [DType.FLOAT32, DType.UINT8]:
        width, rest = divmod(app_bytes * (model_dtype.size or 0), model_bytes)
        if rest or width not in _BY_WIDTH or (width == 2 and direction is Direction.READ):
            continue
        integers = model_dtype in (DType.INT32, DType.INT64) and width >= 4
        app_dtype = f"int{width * 8}" if integers else _BY_WIDTH[width]
        article = "an" if model_dtype.startswith("i") else "a"
        yield f"exactly {times} times: {app_dtype} data for {article} {model_dtype} {direction.noun}"


def _other_image(
    model_bytes: int,
    app_bytes: int,
    dtype: DType | None,
    shape: Shape | None,
    direction: Direction,
    *,
    typed: bool,
) -> list[str]:
    dtypes = [dtype] if typed else list(dict.fromkeys([dtype or DType.FLOAT32, DType.FLOAT32, DType.UINT8]))
    if shape is None:
        models = list(_squares(model_bytes, [dtype] if dtype else dtypes))
    else:
        models = list(filter(None, [_image_of(shape, dtype)]))
    pairs = [
        (model, app)
        for model in models
        for app in {*_squares(app_bytes, dtypes), *_same_sides(model, app_bytes, dtypes)}
        if (model.sides, model.channels) != (app.sides, app.channels)
    ]
    pairs.sort(key=lambda pair: (pair[0].distance(pair[1]), pair[0].height, pair[1].height, pair[1].channels))
    return [_contrast(model, app, direction) for model, app in pairs[:2]]


def _contrast(model: _Image, app: _Image, direction: Direction) -> str:
    return f"{app.against(model)} where the model {direction.verb} {model.against(app)}"


def _squares(size: int, dtypes: Sequence[DType | None]) -> Iterator[_Image]:
    for dtype, channels in product(dtypes, (3, 1)):
        pixels, rest = divmod(size, channels * _width(dtype))
        side = math.isqrt(pixels)
        if not rest and side * side == pixels and side >= _SMALLEST_SIDE:
            yield _Image(side, side, channels, dtype)


def _same_sides(image: _Image, size: int, dtypes: Sequence[DType | None]) -> Iterator[_Image]:
    for dtype, channels in product(dtypes, _COLOURS):
        if image.height * image.width * channels * _width(dtype) == size:
            yield _Image(image.height, image.width, channels, dtype)


def _width(dtype: DType | None) -> int:
    return (dtype.size if dtype else None) or 1


def _image_of(shape: Shape, dtype: DType | None = None) -> _Image | None:
    """The image that a tensor of this shape would hold, in either layout."""
    sizes = [size or 0 for size in (shape[1:] if len(shape) > 2 and shape[0] in (1, None) else shape)]
    if len(sizes) == 2 and sizes[0] == sizes[1]:
        sizes.append(1)
    if len(sizes) != 3:
        return None
    height, width, channels = sizes if sizes[2] in _COLOURS else (*sizes[1:], sizes[0])
    is_image = channels in _COLOURS and min(height, width) >= _SMALLEST_SIDE
    return _Image(height, width, channels, dtype) if is_image else None


def _other_count(model: int, app: int, shape: Shape | None, direction: Direction) -> Iterator[str]:
    counts_classes = direction is Direction.READ and len(_without_ones(shape or ())) <= 1
    if counts_classes and abs(model - app) == 1 and min(model, app) > 1:
        excess = "many" if app > model else "few"
        yield f"one too {excess}, as when a background class or a blank line is counted on one side only"
    yield from _multiple(model, app)


def _multiple(model: int, app: int) -> Iterator[str]:
    if app % model == 0 and model > 1:
        yield f"exactly {app // model} times: a batch of {app // model} where the model has one"


def _other_order(model: Shape, app: Shape, direction: Direction) -> Iterator[str]:
    if len(model) == 4 and agree(model, (app[0], app[3], app[1], app[2])) and app[3] in _COLOURS:
        yield f"NHWC where the model {direction.verb} NCHW"
    elif len(model) == 4 and agree(model, (app[0], app[2], app[3], app[1])) and app[1] in _COLOURS:
        yield f"NCHW where the model {direction.verb} NHWC"
    elif None not in model + app and sorted(model, key=str) == sorted(app, key=str):
        yield "the same dimensions in another order"


def _other_lengths(model: Shape, app: Shape, direction: Direction) -> Iterator[str]:
    model_image, app_image = _image_of(model), _image_of(app)
    if model_image and app_image and model_image != app_image:
        yield _contrast(model_image, app_image, direction)
    elif len(model) == 3 == model[0] and app[0] in _COLOURS and agree(model[1:], app[1:]):
        yield f"{app[0]} {'channel' if app[0] == 1 else 'channels'} where the model {direction.verb} 3"
    elif len(model) > 1 and agree(model[1:], app[1:]):
        yield f"a batch of {format_shape(app[:1])} where the model {direction.verb} {format_shape(model[:1])}"
    elif model and model[-1] and app[-1] and agree(model[:-1], app[:-1]) and abs(model[-1] - app[-1]) == 1:
        yield from _other_count(model[-1], app[-1], None, direction)
