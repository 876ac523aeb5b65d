"""What the methods of java.nio's buffers do, where code is run forwards."""

from collections.abc import Callable

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.values import Symbol
from droidtf.code.platforms.jvm.array_steps import length_of
from droidtf.code.platforms.jvm.arrays import layout_of
from droidtf.code.platforms.jvm.buffers import DTYPE_OF, VIEWS, element_of
from droidtf.code.platforms.jvm.memory import window_over
from droidtf.code.timeline import arrays
from droidtf.code.timeline.actions import UNHANDLED, Action, Step, add_step
from droidtf.code.timeline.held import Deferred, Held, Row, Storage, Touch, Window
from droidtf.code.timeline.polynomials import Number, divided, variable
from droidtf.code.timeline.state import IS_BIG_ENDIAN, LIMIT, MARK, POSITION
from droidtf.core.records import replace

_WIDTHS = {"Char": 2, "Short": 2, "Int": 4, "Float": 4, "Long": 8, "Double": 8}
_NUMBER_TYPES = ("byte", "short", "char", "int", "long", "float", "double")


def _on_buffer(step: Callable[[Action, Window], Held]) -> Step:
    def run(action: Action) -> Held:
        window = action.object()
        return step(action, window) if isinstance(window, Window) else UNHANDLED

    return run


def _allocate(action: Action) -> Held:
    call, dtype = action.call, DTYPE_OF.get(action.call.owner or "")
    if dtype is None or dtype.size is None or call.count != 1:
        return UNHANDLED
    if call.name != "wrap":
        storage, capacity = (
            Storage(site=call.site, is_new=True, holds_bytes=dtype.size == 1),
            action.number(0),
        )
    elif isinstance(array := action.object(0), Row) and not array.prefix:
        storage, capacity = array.storage, length_of(action, action.arguments[0])
    else:
        storage, capacity = Storage(site=call.site, is_new=False), length_of(action, action.arguments[0])
    window = window_over(storage, call.site, capacity, dtype.size, call.name == "allocateDirect")
    return action.machine.make(call.site, action.state, window)


def _view(action: Action, base: Window) -> Held:
    state, size = action.state, DTYPE_OF[VIEWS[action.call.name]].size or 1
    start = state.number(base, POSITION)
    remaining = state.number(base, LIMIT) - start
    capacity = remaining // size if isinstance(remaining, int) else divided(remaining, size)
    view = window_over(
        base.storage, action.call.site, variable() if capacity is None else capacity, size, base.is_direct
    )
    view.offset = base.offset + start
    view.initial[IS_BIG_ENDIAN] = state.get(base, IS_BIG_ENDIAN)
    return action.machine.make(action.call.site, state, view)


def _array(action: Action, window: Window) -> Held:
    action.state.forget(window.storage)
    return action.deferred


def _order(action: Action, window: Window) -> Held:
    if not action.arguments:
        return action.deferred
    given = action.arguments[0]
    order = action.machine.calculator.value(given)
    is_native = isinstance(given, Deferred) and getattr(given.site.instruction, "name", "") == "nativeOrder"
    is_big = order.name == "BIG_ENDIAN" if isinstance(order, Symbol) else False if is_native else None
    action.state.attributes[window, IS_BIG_ENDIAN] = is_big
    return window


def _move(action: Action, window: Window) -> Held:
    state, name = action.state, action.call.name
    position, limit = state.number(window, POSITION), state.number(window, LIMIT)
    if name in ("position", "limit") and not action.arguments:
        action.machine.examined.add(window)
        return position if name == "position" else limit
    match name:
        case "rewind":
            position = 0
        case "clear":
            position, limit = 0, window.capacity
        case "flip":
            position, limit = 0, position
        case "mark":
            state.attributes[window, MARK] = position
        case "reset":
            position = state.number(window, MARK)
        case "position":
            position = action.number(0)
        case "limit":
            limit = action.number(0)
            if position != 0:
                position = (
                    min(position, limit)
                    if isinstance(position, int) and isinstance(limit, int)
                    else variable()
                )
    state.attributes[window, POSITION], state.attributes[window, LIMIT] = position, limit
    return window


def _measure(action: Action, window: Window) -> Held:
    if action.call.name == "capacity":
        return window.capacity
    if action.call.name == "isDirect":
        return int(window.is_direct)
    action.machine.examined.add(window)
    remaining = action.state.number(window, LIMIT) - action.state.number(window, POSITION)
    return remaining if action.call.name == "remaining" else action.machine.calculator.exceeds(remaining, 0)


def _transfer(action: Action, window: Window, touch: Touch, count: Number, at: Number | None = None) -> None:
    """Moves `count` elements, at an index or else at the position. The touch's index counts from there."""
    state = action.state
    start = state.number(window, POSITION) if at is None else at
    if at is None:
        state.attributes[window, POSITION] = start + count
    is_big = state.get(window, IS_BIG_ENDIAN) is True and touch.width * window.scale > 1
    placed = replace(
        touch,
        index=(window.offset + (start + touch.index[0]) * window.scale,),
        width=touch.width * window.scale,
        window=window,
        room=state.number(window, LIMIT) - start - count,
        # A zero, as in a warm-up run, has the same bytes in either order.
        is_big_endian=is_big and (touch.is_load or touch.value != 0),
    )
    action.machine.touch(state, window.storage, placed)


def _is_number(action: Action, position: int) -> bool | None:
    """Tells a value or an index from an array or a buffer."""
    if types := action.call.parameter_types:
        return types[position] in _NUMBER_TYPES
    held = action.arguments[position]
    if not isinstance(held, Deferred):
        return not isinstance(held, Row | Window)
    value = action.machine.calculator.value(held)
    if layout_of(value) or element_of(value):
        return False
    return True if isinstance(value, int | float) or getattr(value, "type", None) in _NUMBER_TYPES else None


def _put_or_get(action: Action, window: Window) -> Held:
    call = action.call
    is_load, width = call.name.startswith("get"), _WIDTHS.get(call.name[3:], 1)
    indices = call.count - (not is_load)
    is_single = call.name[3:] in _WIDTHS or not call.count or _is_number(action, 0)
    if (
        is_single
        and indices in (0, 1)
        and (call.count < 2 or call.name[3:] or _is_number(action, 1) is not False)
    ):
        value = None if is_load else action.arguments[-1]
        touch = Touch(call, (0,), value, width, is_load=is_load)
        _transfer(action, window, touch, width, action.number(0) if indices else None)
        return variable() if is_load else window
    if is_single is None and call.count == 1 and not is_load:
        return _put_unknown(action, window)
    return _in_bulk(action, window, is_load) if is_single is False and call.count in (1, 3) else UNHANDLED


def _put_unknown(action: Action, window: Window) -> Held:
    index, loop = arrays.sweep(count := variable())
    _transfer(action, window, Touch(action.call, (index,), None, loops=loop), count)
    return window


def _in_bulk(action: Action, window: Window, is_load: bool) -> Held:
    state, other = action.state, action.object(0)
    is_whole_put = not is_load and action.call.count == 1
    if isinstance(other, Row) and is_whole_put and (shades := arrays.few_shades(state, other)):
        for shade in shades:
            _transfer(action, window, Touch(action.call, (0,), shade), 1)
        return window
    start = action.number(1) if action.call.count == 3 else 0
    if isinstance(other, Window):
        start = state.number(other, POSITION)
        count = state.number(other, LIMIT) - start
        state.attributes[other, POSITION] = start + count
    elif action.call.count == 3:
        count = action.number(2)
    else:
        count = length_of(action, action.arguments[0])
    index, loop = arrays.sweep(count)
    value = None
    if other and is_load:
        state.forget(other.storage)
    elif isinstance(other, Row):
        value = arrays.contents(state, other, start + index)
    elif other and other.offset == 0 and (picture := arrays.picture_in(state, Row(other.storage))):
        value = (
            arrays.contents(state, Row(other.storage), start + index)
            if picture.width == other.scale
            else None
        )
    _transfer(action, window, Touch(action.call, (index,), value, loops=loop, is_load=is_load), count)
    return window


def register(apis: ApiTable) -> None:
    add_step(apis, _allocate, "allocate", "allocateDirect", "wrap")
    add_step(apis, _on_buffer(_view), *VIEWS)
    add_step(apis, _on_buffer(_array), "array")
    add_step(apis, _on_buffer(_order), "order")
    add_step(apis, _on_buffer(_move), "rewind", "clear", "flip", "mark", "reset", "position", "limit")
    add_step(apis, _on_buffer(_measure), "capacity", "isDirect", "remaining", "hasRemaining")
    add_step(
        apis, _on_buffer(_put_or_get), *(verb + type_ for verb in ("put", "get") for type_ in ("", *_WIDTHS))
    )
