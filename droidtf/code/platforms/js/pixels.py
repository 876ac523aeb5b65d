"""What the app's arithmetic makes of a picture's levels on their way into an array."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import pairwise, permutations
from typing import NamedTuple

from droidtf.code import ir, js_forms
from droidtf.code.engine import dispatch
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import UNKNOWN, Frame, Site, Value
from droidtf.code.pixels import COLOURS, Channel, Pixels, combined
from droidtf.code.platforms.js.arrays import JsArray
from droidtf.code.platforms.js.images import Picture, levels_in
from droidtf.code.platforms.js.loops import Indices, Sum, definition, loops_around
from droidtf.code.platforms.js.typed_arrays import ArrayBuffer, TypedArray
from droidtf.core.records import replace
from droidtf.core.tensors import DType

_LONGEST_EXPRESSION = 24
_MOST_COPIES = 6
_LOOKING = ("get", "getLength", "getByteLength", "getByteOffset", "getBuffer", "slice", "map", "fill")
_LARGEST_SCALE = 0.1
"""Numbers that are scaled down as far as this were levels from 0 to 255."""
_FRACTIONAL = (DType.FLOAT32, DType.FLOAT64)
Array = JsArray | TypedArray


class _Store(NamedTuple):
    site: Site
    place: ir.Register | None
    """`None` where each value follows the last."""
    value: ir.Register


def pixels_in(value: Value, depth: int = 0) -> Pixels | None:
    """Only if one loop fills the array, each value is one channel, and their order is plain."""
    array = value.owner if isinstance(value, ArrayBuffer) else value
    if not isinstance(array, Array) or depth > _MOST_COPIES or array.escapes:
        return None
    calls = [c for c in array.uses.received if c.name not in _LOOKING and c.evaluator.is_live(c.site)]
    stores = [store for call in sorted(calls, key=lambda call: call.site.position) for store in _stores(call)]
    if not all(stores) or len(stores) > len(COLOURS):
        return None
    pixels = _as_made(array, depth)
    if stores:
        pixels = _Filling(array, pixels, depth).by_loop(list(filter(None, stores)))
    return _as_held(array, pixels) if pixels and isinstance(array, TypedArray) else pixels


def _stores(call: Invocation) -> Sequence[_Store | None]:
    if isinstance(store := call.site.instruction, ir.SetElement):
        return [_Store(call.site, store.index, store.source)]
    return [_Store(call.site, None, each) for each in call.registers] if call.name == "push" else [None]


def _as_made(array: Array, depth: int) -> Pixels | None:
    made = array.made_by
    if isinstance(array, Picture):
        return array.pixels
    if (made.name, made.count) in (("map", 1), ("from", 2)):
        return _Filling(array, None, depth).by_mapping(_Store(made.site, None, made.registers[-1]))
    if (made.name, made.count) not in (("slice", 0), ("from", 1), (ir.CONSTRUCTOR, 1)):
        return None
    source = made.evaluator.without_forking(lambda: made.value(0) if made.count else made.receiver)
    is_reread = isinstance(source, ArrayBuffer) and source.dtype is not getattr(array, "dtype", None)
    return None if is_reread else pixels_in(source, depth + 1)


def _as_held(array: TypedArray, pixels: Pixels) -> Pixels | None:
    """An array of integers drops the fraction."""
    pixels = replace(pixels, value_size=array.dtype.size)
    if array.dtype in _FRACTIONAL or all(abs(c.scale) > 0.99 for c in pixels.channels[:3]):
        return pixels
    if array.is_clamped or not all(
        each.colour and each.offset == 0 < each.white <= 1 for each in pixels.channels
    ):
        return None
    cut = Channel((0, 0, 0), levels=(0, 1), is_flat=True)
    return replace(pixels, channels=tuple(replace(cut, location=each.location) for each in pixels.channels))


class _Filling:
    def __init__(self, array: Array, before: Pixels | None, depth: int) -> None:
        self._evaluator = array.made_by.evaluator
        self._array = array
        self._before = before
        self._depth = depth
        self._is_guess = False

    def by_mapping(self, store: _Store) -> Pixels | None:
        return self._pixels([(store, {js_forms.POSITION: each}) for each in _every_third()], is_planar=False)

    def by_loop(self, stores: list[_Store]) -> Pixels | None:
        site = stores[0].site
        flow = self._evaluator.index.flow(site.frame.method)
        loops = loops_around(flow, site.position)
        if not loops or any(
            each.site.frame != site.frame or loops_around(flow, each.site.position) != loops
            for each in stores
        ):
            return None
        if len(stores) > 1:
            return self._pixels([(each, {}) for each in stores], is_planar=False)
        counts = [Indices(self._evaluator).count(site, loop) for loop in loops]
        for at, is_planar in ((0, False), (-1, True)):
            if counts[at][1] == len(COLOURS):
                rounds = [{counts[at][0]: Sum(constant=n)} for n in range(len(COLOURS))]
                return self._pixels([(stores[0], each) for each in rounds], is_planar=is_planar)
        unrolled = [(stores[0], {counts[0][0]: each}) for each in _every_third()]
        return self._pixels([(stores[0], {})], is_planar=False) or self._pixels(unrolled, is_planar=False)

    def _pixels(
        self, steps: Sequence[tuple[_Store, Mapping[Hashable, Sum]]], *, is_planar: bool
    ) -> Pixels | None:
        """`is_planar` holds if the values follow one another, so that no index shows their order."""
        if len(steps) not in (1, len(COLOURS)):
            return None
        channels, places = [], []
        for store, rounds in steps:
            indices = Indices(self._evaluator, rounds)
            channel = self._operand(indices, store.site, store.value, 0)
            if not isinstance(channel, Channel) or (self._is_guess and abs(channel.scale) > _LARGEST_SCALE):
                return None
            channels.append(channel)
            places.append(Sum() if store.place is None else indices.of(store.site, store.place))
        # What may be no picture at all is not proven blank.
        if self._is_guess and getattr(self._array, "dtype", DType.FLOAT32) not in _FRACTIONAL:
            return None
        if len(set(places)) == 1:
            return Pixels(tuple(channels), is_planar)
        for order in permutations(range(len(steps))):
            first, second = (places[later] - places[earlier] for earlier, later in pairwise(order))
            if first == second and min(f for _, f in (*first.terms, (None, first.constant))) >= 0:
                is_plane = first.number is None or first.number > len(COLOURS) + 1
                if is_plane or (first.number == 1 and places[order[0]].remainder(len(COLOURS)) == 0):
                    return Pixels(tuple(channels[n] for n in order), is_plane)
        return None

    def _operand(self, indices: Indices, user: Site, register: ir.Register, depth: int) -> Channel | Value:
        evaluator = self._evaluator
        evaluator.budget.spend()
        user, register, found = definition(evaluator, user, register)
        if len(found) != 1 or depth > _LONGEST_EXPRESSION:
            return UNKNOWN
        site, operand = Site(user.frame, found[0]), partial(self._operand, indices, depth=depth + 1)
        match step := site.instruction:
            case ir.Binary(operator=operator, left=left, right=right):
                sides = operand(site, left), operand(site, right)
                if any(isinstance(side, Channel) for side in sides):
                    channel = combined(operator, *sides)
                    return replace(channel, location=evaluator.locate(site, "app")) if channel else UNKNOWN
            case ir.GetElement(array=array, index=index):
                return self._element(site, self._read(site, array), indices.of(site, index))
            case ir.Invoke(dispatch=ir.Dispatch.STATIC | ir.Dispatch.DIRECT):
                methods = dispatch.possible_callees(evaluator, site, step)
                results = evaluator.index.flow(methods[0]).results if len(methods) == 1 else {}
                for position, result in results.items() if len(results) == 1 else ():
                    return operand(Site(Frame(methods[0], site), position), result)
        return self._read(user, register)

    def _read(self, site: Site, register: ir.Register) -> Value:
        return self._evaluator.without_forking(partial(self._evaluator.read, site, register))

    def _element(self, site: Site, source: Value, index: Sum) -> Channel | Value:
        if isinstance(source, JsArray) and (items := source.items) and index.number in range(len(items)):
            return self._evaluator.without_forking(items[int(index.constant)])
        is_same = isinstance(source, Array) and source.site == self._array.site
        pixels = self._before if is_same else pixels_in(source, self._depth + 1)
        if pixels is None and not is_same and getattr(source, "dtype", DType.UINT8) is DType.UINT8:
            # Every decoder and canvas gives RGBA, so what is read four at a time is taken for that.
            pixels, self._is_guess = levels_in("rgba"), True
        at = (
            index.remainder(len(pixels.channels)) if pixels and index.terms and not pixels.is_planar else None
        )
        if pixels is None or at is None or pixels.channels[at].levels:
            return UNKNOWN
        return replace(pixels.channels[at], location=self._evaluator.locate(site, "app"))


def _every_third() -> list[Sum]:
    """The rounds in which a loop over all values meets each channel."""
    return [Sum.symbol("pixel") * Sum(constant=len(COLOURS)) + Sum(constant=n) for n in range(len(COLOURS))]
