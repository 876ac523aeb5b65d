"""Recognises a picture in the stores that loops have made: its channels, and how they are laid out."""

import math
from collections.abc import Sequence

from droidtf.code.timeline.held import Arrangement, Shade, Start, Stripe, Touch
from droidtf.code.timeline.numbers import composed
from droidtf.code.timeline.polynomials import (
    Counter,
    Number,
    constant,
    counters,
    divided,
    may_equal,
    split,
    substitute,
    variable,
    variables,
)
from droidtf.core.records import Record, replace

MOST_CHANNELS = 4
_RANK_OF_A_BATCH = 4


class _Sweep(Record):
    """A store that puts one value for each pixel at `base + stride * pixel`."""

    base: Number
    stride: int
    is_transposed: bool
    count: Number
    row_length: Number | None
    touch: Touch
    shade: Shade


def arrangement_of(log: Sequence[Touch]) -> Arrangement | None:
    """`None` unless the last stores into every place are those of one picture."""
    stores = [touch for touch in log if not touch.is_load]
    first = next((number for number, touch in enumerate(stores) if isinstance(touch.value, Shade)), None)
    if first is None:
        return None
    # Whatever came earlier, such as zeros, has been overwritten.
    stores = [_in_first_picture(touch) for touch in stores[first:]]
    if len(rows := {touch.index[0] for touch in stores}) > 1 and len(stores[0].index) == _RANK_OF_A_BATCH:
        return _of_batch(stores, rows)
    if len({(touch.is_certain, touch.width, len(touch.index)) for touch in stores}) > 1:
        return None
    sweeps: dict[Number, _Sweep] = {}
    for touch in stores:
        sweep = _sweep(touch, _flat_index(touch, stores))
        if sweep is None or (sweep.base in sweeps and not touch.is_certain):
            return None
        earlier = sweeps.get(sweep.base)
        if sweep.shade.source and sweep.stride == 1 and sweep.base == 0:
            # All the values of another arrangement, or of this one again.
            if earlier and sweep.count != sum(each.count for each in sweeps.values()):
                return None
            sweeps = {0: sweep}
        elif earlier and (earlier.stride, earlier.count) != (sweep.stride, sweep.count):
            return None
        else:
            sweeps[sweep.base] = sweep
    if any(sweep.shade.source for sweep in sweeps.values()):
        return _copied(sweeps[0]) if list(sweeps) == [0] else None
    return _joined(list(sweeps.values()))


def _in_first_picture(touch: Touch) -> Touch:
    """Without the outermost loop, if that goes through the pictures of a batch."""
    if len(touch.loops) < 2 or not isinstance(touch.value, Shade):
        return touch
    outermost = touch.loops[-1][0]
    factor, rest = split(touch.index[0], outermost) or (0, 0)
    is_a_step = factor != 0 and (len(touch.index) > 1 or not _is_stride(divided(factor, touch.width) or 1))
    if not is_a_step or any(outermost in counters(number) for number in touch.value.place):
        return touch
    return replace(touch, index=(rest, *touch.index[1:]), loops=touch.loops[:-1])


def _of_batch(stores: list[Touch], rows: set[Number]) -> Arrangement | None:
    pictures = [
        arrangement_of([replace(touch, index=touch.index[1:]) for touch in stores if touch.index[0] == row])
        for row in rows
    ]
    forms = {
        each and (repr([s.formula for s in each.stripes]), each.is_planar, each.is_transposed)
        for each in pictures
    }
    return pictures[0] if len(forms) == 1 else None


def _copied(sweep: _Sweep) -> Arrangement | None:
    source, formula = sweep.shade.source, sweep.shade.formula
    assert source
    size = None if source.pixel_count is None else source.pixel_count * len(source.stripes)
    if sweep.stride != 1 or sweep.is_transposed or (size is not None and not may_equal(size, sweep.count)):
        return None
    stripes = (Stripe(composed(formula, each.formula), sweep.touch.call) for each in source.stripes)
    return replace(source, stripes=tuple(stripes) if formula else source.stripes, width=sweep.touch.width)


def _joined(sweeps: list[_Sweep]) -> Arrangement | None:
    first = next((sweep for sweep in sweeps if sweep.base == 0), None)
    forms = {(sweep.stride, sweep.is_transposed) for sweep in sweeps}
    if first is None or len(forms) > 1 or len(sweeps) > MOST_CHANNELS:
        return None
    by_base = {sweep.base: sweep for sweep in sweeps}
    if first.stride == len(sweeps):
        gaps: list[Number] = [1]
    else:
        gaps = [base for base in by_base if base != 0 and may_equal(base, first.count) and first.stride == 1]
    for gap in gaps:
        ordered = [by_base.get(gap * number) for number in range(len(sweeps))]
        if all(sweep and may_equal(sweep.count, first.count) for sweep in ordered):
            stripes = tuple(Stripe(sweep.shade.formula, sweep.touch.call) for sweep in ordered if sweep)
            is_planar = first.stride < len(sweeps)
            return Arrangement(
                stripes,
                is_planar,
                first.is_transposed,
                first.count,
                first.shade.is_finished,
                first.row_length,
                first.touch.width,
            )
    return None


def _flat_index(touch: Touch, stores: list[Touch]) -> Number | None:
    """A nested array's index, as if it were flat and just large enough for these stores."""
    counts, flat = dict(touch.loops), touch.index[0]
    for axis, index in enumerate(touch.index[1:], 1):
        extent: Number = 1 + max(constant(other.index[axis]) for other in stores)
        if moving := counters(index):
            if not moving <= counts.keys():
                return None
            extent = math.prod((counts[counter] for counter in moving), start=extent)
        flat = flat * extent + index
    for name in variables(flat):
        # A buffer that is not rewound is right the first time.
        flat = substitute(flat, name, 0) if isinstance(name, Start) else flat
    return divided(flat, touch.width)


def _sweep(touch: Touch, index: Number | None) -> _Sweep | None:
    shade, counts = touch.value, dict(touch.loops)
    if index is None or not isinstance(shade, Shade):
        return None
    if in_order := _in_order(touch, shade, index):
        return in_order
    axes = _axes(shade, counts)
    if axes is None or set(axes) != counts.keys() or counters(index) != counts.keys():
        return None
    factors, base = [], index
    for counter in axes:
        factor, base = split(base, counter) or (0, 0)
        factors.append(factor)
    sizes = [counts[counter] for counter in axes]
    is_swapped = len(axes) == 2 and _is_stride(factors[0]) and not _is_stride(factors[1])
    if is_swapped:
        factors, sizes = factors[::-1], sizes[::-1]
    stride = factors[-1]
    if not isinstance(stride, int) or not _is_stride(stride):
        return None
    if len(axes) == 2 and not may_equal(factors[0], stride * sizes[1]):
        return None
    count, row_length = (sizes[0] * sizes[1], sizes[1]) if len(axes) == 2 else (sizes[0], shade.row_length)
    return _Sweep(base, stride, is_swapped != shade.is_transposed, count, row_length, touch, shade)


def _in_order(touch: Touch, shade: Shade, index: Number) -> _Sweep | None:
    """Nested loops that only count on, from pixel to pixel, whichever side each is named after."""
    if len(shade.place) != 1 or len(touch.loops) != 2:
        return None
    (inner, length), (outer, count) = touch.loops
    stride = (split(index, inner) or (0, 0))[0]
    base = index - stride * shade.place[0]
    if shade.place[0] != variable(outer) * length + variable(inner) or counters(base):
        return None
    if not isinstance(stride, int) or not _is_stride(stride):
        return None
    return _Sweep(base, stride, shade.is_transposed, count * length, shade.row_length, touch, shade)


def _is_stride(factor: Number) -> bool:
    return isinstance(factor, int) and 0 < factor <= MOST_CHANNELS


def _axes(shade: Shade, counts: dict[Counter, Number]) -> list[Counter] | None:
    """The counter of the rows and that of the columns, or the one that counts all pixels."""
    if len(shade.place) == 2:
        # What is added to a row or a column only crops the picture.
        axes = [_by_factor(number).get(1) if len(counters(number)) == 1 else None for number in shade.place]
        return [axis for axis in axes if axis] if all(axes) and axes[0] is not axes[1] else None
    (number,) = shade.place
    by_factor = _by_factor(number)
    column = by_factor.pop(1, None)
    if column not in counts or column is None or len(counters(number)) != len(by_factor) + 1:
        return None
    if (shade.source and constant(number)) or len(by_factor) > 1:
        return None
    for row_length, row in by_factor.items():
        is_row = may_equal(row_length, counts[column] if shade.row_length is None else shade.row_length)
        # Sizes that are not known may be equal, but not if it is plain that the two have changed places.
        is_crossed = row_length != shade.row_length and counts.get(row) == shade.row_length != counts[column]
        return [row, column] if is_row and not is_crossed else None
    return [column]


def _by_factor(number: Number) -> dict[Number, Counter]:
    parts = ((split(number, counter), counter) for counter in counters(number))
    return {part[0]: counter for part, counter in parts if part}


def shade_at(picture: Arrangement, index: Number) -> Shade:
    """The value at a flat index."""
    channels, count = len(picture.stripes), picture.pixel_count
    for number, stripe in enumerate(picture.stripes):
        if not picture.is_planar:
            pixel = divided(index - number, channels)
        elif count is not None and _is_in_first_plane(index - count * number):
            pixel = index - count * number
        else:
            pixel = None
        if pixel is not None:
            is_finished = stripe.formula is not None
            return Shade(
                (pixel,), stripe.formula, None, picture.is_transposed, is_finished, picture.row_length
            )
    return Shade((index,), source=picture)


def _is_in_first_plane(pixel: Number) -> bool:
    """A single loop, whose trip count is not known yet, may run on through all the planes."""
    return len(counters(pixel)) == 2 and _without_counters(pixel) == 0


def _without_counters(number: Number) -> Number:
    for counter in counters(number):
        number = substitute(number, counter, 0)
    return number
