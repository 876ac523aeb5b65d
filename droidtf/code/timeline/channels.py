"""Works out what a formula computes, by trying it on pixels in the language's own arithmetic."""

from collections.abc import Sequence
from functools import lru_cache

from droidtf.code import ir
from droidtf.code.engine import widths
from droidtf.code.engine.dialect import Dialect
from droidtf.code.engine.values import with_kind
from droidtf.code.pixels import COLOURS, WHITE, Channel, Pixels, Scaling
from droidtf.code.timeline.held import Arrangement, Formula, Operation, Shade
from droidtf.code.timeline.numbers import evaluate
from droidtf.core.records import replace

Colour = tuple[int, int, int]
SHIFTS = {"alpha": 24, "red": 16, "green": 8, "blue": 0}
_PRIMARIES = [(0, 0, 0), (WHITE, 0, 0), (0, WHITE, 0), (0, 0, WHITE)]
# Each bit by itself, the ends and the middle, where masks, limits and signs show; then mixed colours.
_GREYS = [(level,) * 3 for level in (1, 2, 4, 8, 16, 32, 64, 127, 128, 191, 254, WHITE)]
_MIXED = [((37 * n + 11) % 256, (101 * n + 59) % 256, (173 * n + 7) % 256) for n in range(1, 9)]
_PROBES = [*_PRIMARIES, *_GREYS, *_MIXED]
_SCALING = ("+", "-", "*", "/", "float", "double")
_FEWEST_LEVELS = 4
_ROUNDING = 1e-4
_TRUNCATION = 2.5
"""In levels: a grey that is computed in integers loses a part of one for each colour."""


def colour_of(pixel: Shade, colour: str) -> Shade:
    shifted = Operation(">>", (pixel.formula, SHIFTS[colour]), ir.Kind.I32)
    return replace(pixel, formula=Operation("&", (shifted, WHITE), ir.Kind.I32))


def shade_of(pixel: Shade, channel: Channel) -> Shade:
    """What a library computes for one channel."""
    formula: Formula | float = float(channel.offset)
    for colour, weight in zip(COLOURS, channel.weights, strict=True):
        if weight:
            term = Operation("*", (colour_of(pixel, colour).formula, float(weight)), ir.Kind.F64)
            formula = Operation("+", (term, formula), ir.Kind.F64)
    return replace(pixel, formula=formula if isinstance(formula, Operation) else None)


def pixels_of(dialect: Dialect, picture: Arrangement, *, holds_bytes: bool) -> Pixels | None:
    channels = []
    for stripe in picture.stripes:
        channel = _fit(dialect, stripe.formula, repr(stripe.formula), holds_bytes and picture.width == 1)
        if channel is None:
            return None
        channels.append(
            replace(
                channel, location=stripe.made_by.location("pixel"), source=_scaling(dialect, stripe.formula)
            )
        )
    return Pixels(
        tuple(channels),
        picture.is_planar,
        picture.is_transposed,
        picture.pixel_count if isinstance(picture.pixel_count, int) else None,
        picture.width if holds_bytes else None,
        picture.is_rearranged,
    )


def _scaling(dialect: Dialect, formula: Formula) -> Scaling | None:
    level = formula
    while level and level.operator in _SCALING:
        inner = [operand for operand in level.operands if not isinstance(operand, int | float)]
        if len(inner) != 1:
            break
        level = inner[0]
    if not (
        formula and formula.place and level and level.place and formula.place.method is level.place.method
    ):
        return None
    channel = _fit(dialect, level, repr(level), False) if formula.place.instruction.span else None
    if channel is None or channel.offset or channel.scale <= 0:
        return None
    expression, part = (step.method.locate(step.instruction) for step in (formula.place, level.place))
    return Scaling(expression, part, channel.scale)


@lru_cache(maxsize=256)
def _fit(dialect: Dialect, formula: Formula, _spelling: str, is_byte: bool) -> Channel | None:
    """The spelling keeps `/ 255` and `/ 255.0` apart, which Python takes for equal."""
    values = _try(dialect, formula, _PROBES)
    if values is None:
        return None
    if len(set(values)) < _FEWEST_LEVELS:
        return _degenerate(dialect, formula, values)
    return _linear(values) or (_linear([value % 256 for value in values]) if is_byte else None)


def _try(
    dialect: Dialect, formula: Formula, colours: Sequence[Colour], alpha: int = WHITE
) -> list[float] | None:
    packed = (widths.wrapped(alpha << 24 | red << 16 | green << 8 | blue, 32) for red, green, blue in colours)
    values = [evaluate(dialect, formula, with_kind(pixel, ir.Kind.I32)) for pixel in packed]
    numbers = [float(value) for value in values if isinstance(value, int | float)]
    return numbers if len(numbers) == len(values) else None


def _linear(values: list[float]) -> Channel | None:
    offset = values[0]
    red, green, blue = ((value - offset) / WHITE for value in values[1:4])
    level = abs(red) + abs(green) + abs(blue)
    is_mixed = [red, green, blue].count(0) < 2
    is_whole = all(value.is_integer() for value in values)
    allowed = level * (_TRUNCATION if is_mixed else _ROUNDING * WHITE)
    allowed = max(allowed, 1 if is_whole and level * WHITE > 100 else 0)
    for (r, g, b), value in zip(_PROBES, values, strict=True):
        if abs(offset + red * r + green * g + blue * b - value) > allowed:
            return None
    # What the three colours lose by truncation, white does not.
    whole = (values[_PROBES.index((WHITE,) * 3)] - offset) / WHITE
    share = whole / (red + green + blue) if is_mixed and abs(red + green + blue) > level / 2 else 1
    return Channel((red * share, green * share, blue * share), offset)


def _degenerate(dialect: Dialect, formula: Formula, probed: list[float]) -> Channel | None:
    greys = _try(dialect, formula, [(level,) * 3 for level in range(WHITE + 1)])
    if greys is None or len(levels := {*greys, *probed}) >= _FEWEST_LEVELS:
        return None
    if len(levels) == 1 and _try(dialect, formula, _PRIMARIES[:1], alpha=0) != probed[:1]:
        return Channel((0, 0, 0), probed[0], is_alpha=True)
    is_flat = max(map(greys.count, levels)) >= WHITE
    return Channel((0, 0, 0), probed[0], levels=tuple(sorted(levels)), is_flat=is_flat)
