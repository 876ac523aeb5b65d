"""Stores into arrays, and loads from them."""

from droidtf.code.engine.invocation import Invocation
from droidtf.code.timeline.arrangements import MOST_CHANNELS, arrangement_of, shade_at
from droidtf.code.timeline.held import Arrangement, Held, Row, Shade, Touch
from droidtf.code.timeline.polynomials import Counter, Number, may_equal, variable
from droidtf.code.timeline.state import HAS_GAPS, HOME, Log, State
from droidtf.core.records import replace


def store(state: State, call: Invocation, row: Row, index: Number, value: Held) -> None:
    row = state.outermost(row)
    place = (*row.prefix, index)
    if not isinstance(value, Row):
        state.add(row.storage, Touch(call, place, value))
    elif not value.prefix and state.get(value.storage, HOME) is None and value.storage is not row.storage:
        for touch in state.logs.get(value.storage, ()):
            state.add(row.storage, replace(touch, index=place + touch.index))
        state.attributes[value.storage, HOME] = Row(row.storage, place)
    else:
        state.forget(row.storage)


def load(state: State, row: Row, index: Number) -> Held:
    """`None` for what the log does not show."""
    rank = row.storage.rank
    if rank is not None and len(row.prefix) + 1 < rank:
        return Row(row.storage, (*row.prefix, index))
    whole = state.outermost(row)
    place = (*whole.prefix, index)
    for touch in reversed(state.logs.get(whole.storage, ())):
        if touch.is_load or not all(map(may_equal, touch.index, place)):
            continue
        if len(touch.index) > len(place):
            break
        if touch.index == place and touch.is_certain and not touch.loops:
            return touch.value
        picture = picture_in(state, row) if touch.loops and touch.width == 1 else None
        return shade_at(picture, index) if picture else variable()
    if rank is None:
        return Row(row.storage, (*row.prefix, index))
    return variable() if state.get(whole.storage, HAS_GAPS) or row.storage.is_new else None


def few_shades(state: State, row: Row) -> list[Shade]:
    """All the items of a row that holds the channels of one pixel."""
    length = next(iter(row.storage.lengths[len(row.prefix) :]), None)
    if not isinstance(length, int) or length > MOST_CHANNELS:
        return []
    shades = [item for index in range(length) if isinstance(item := load(state, row, index), Shade)]
    return shades if len(shades) == length else []


def log_of(state: State, row: Row) -> Log:
    """With indices from the row's own start."""
    row = state.outermost(row)
    depth, log = len(row.prefix), state.logs.get(row.storage, ())
    return tuple(
        replace(touch, index=touch.index[depth:], value=touch.value if is_sure else None) if depth else touch
        for touch in log
        if len(touch.index) > depth and all(map(may_equal, touch.index, row.prefix))
        for is_sure in [touch.index[:depth] == row.prefix]
    )


def picture_in(state: State, row: Row) -> Arrangement | None:
    return arrangement_of(log_of(state, row))


def sweep(count: Number) -> tuple[Number, tuple[tuple[Counter, Number]]]:
    """The index and the loop of a call that goes through `count` items at once."""
    counter = Counter()
    counter.count = count
    return variable(counter), ((counter, count),)


def contents(state: State, row: Row, index: Number) -> Held:
    """The value at an index that goes through all of a flat array."""
    picture = picture_in(state, row)
    return shade_at(picture, index) if picture else None
