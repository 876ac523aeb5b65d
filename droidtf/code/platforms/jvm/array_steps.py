"""What Java's and Kotlin's array operations do, where code is run forwards."""

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import ARRAY_LITERAL, NEW_ARRAY
from droidtf.code.platforms.jvm.arrays import Array, Items
from droidtf.code.platforms.jvm.memory import array_storage
from droidtf.code.timeline import arrays
from droidtf.code.timeline.actions import UNHANDLED, Action, add_step, leave_alone
from droidtf.code.timeline.held import Held, Row, Shade, Touch, Window
from droidtf.code.timeline.polynomials import Number, variable
from droidtf.code.timeline.state import HAS_GAPS
from droidtf.core.records import replace

_CONTAINING = (
    *("put", "set", "add", "of", "singletonMap", "asList", "to"),
    *("mapOf", "hashMapOf", "mutableMapOf", "listOf", "mutableListOf", "arrayListOf"),
)
_ONLY_LOOKING = (
    *("checkNotNull", "checkNotNullParameter", "checkNotNullExpressionValue", "checkParameterIsNotNull"),
    *("checkExpressionValueIsNotNull", "getClass", "hashCode", "toString", "deepToString", "valueOf"),
    *("contentToString", "contentDeepToString", "joinToString", "take", "isEmpty", "isNotEmpty", "toList"),
    *("average", "sum", "max", "min", "maxOrNull", "minOrNull", "println", "append"),
)


def create_array(action: Action, type_: str | None, lengths: list[Held]) -> Row | None:
    storage = array_storage(action.call.site, type_, lengths, is_new=True)
    made = storage and action.machine.make(action.call.site, action.state, Row(storage))
    return made if isinstance(made, Row) else None


def _allocate(action: Action) -> Held:
    return create_array(action, action.call.return_type, action.arguments) or action.deferred


def _allocate_by_reflection(action: Action) -> Held:
    if action.call.owner != "java.lang.reflect.Array":
        return UNHANDLED
    array, sizes = action.machine.calculator.value(action.deferred), action.object(1)
    if not isinstance(array, Array) or not isinstance(sizes, Row):
        return UNHANDLED
    lengths = [arrays.load(action.state, sizes, axis) for axis in range((array.type or "").count("[]"))]
    return create_array(action, array.type, lengths) or action.deferred


def _literal(action: Action) -> Held:
    row = create_array(action, action.call.return_type, [action.call.count])
    if row is None or any(isinstance(item, Window) for item in action.arguments):
        return _contain(action)
    for position, item in enumerate(action.arguments):
        arrays.store(action.state, action.call, row, position, item)
    return row


def _contain(action: Action) -> Held:
    """Whether it is taken out again is for the engine to say."""
    if action.call.name == "put" and action.call.count != 2:
        return UNHANDLED
    is_use = action.call.site.place in action.machine.scope.uses
    is_stored = not is_use or any(map(action.object, range(action.call.count)))
    return action.deferred if is_stored and not action.object() else UNHANDLED


def _pair(action: Action) -> Held:
    return _contain(action) if (action.call.owner or "").endswith(".Pair") else UNHANDLED


def _get(action: Action) -> Held:
    row = action.object() if action.call.count == 1 else None
    if isinstance(row, Window) or action.call.count != 1:
        return UNHANDLED
    index, calculator = action.number(0), action.machine.calculator
    value = arrays.load(action.state, row, index) if row else None
    is_open = value is None or (row and row.storage.rank is None and not row.storage.is_new)
    if is_open and isinstance(index, int) and isinstance(items := calculator.value(action.receiver), Items):
        item = items.item(index)
        if isinstance(item, int | float):
            return item
    if row is None and not isinstance(action.call.site.instruction, ir.GetElement):
        return UNHANDLED
    return action.deferred if value is None else value


def _set(action: Action) -> Held:
    row = action.object() if action.call.count == 2 else None
    if not isinstance(row, Row):
        return UNHANDLED
    is_nested = row.storage.rank is None or len(row.prefix) + 1 < row.storage.rank
    value = (action.object(1) if is_nested else None) or action.arguments[1]
    arrays.store(action.state, action.call, row, action.number(0), value)
    return None


def _length(action: Action) -> Held:
    if not isinstance(action.receiver, Row) and not isinstance(action.object(), Row):
        return UNHANDLED
    length = length_of(action, action.receiver)
    return length - 1 if action.call.name == "getLastIndex" else length


def length_of(action: Action, array: Held) -> Number:
    return action.machine.length(action.call.site, array, action.state)


def copy_into(
    action: Action, source: Held, start: Number, target: Row, offset: Number, count: Number
) -> None:
    index, loop = arrays.sweep(count)
    row = action.machine.object(source, action.state)
    value = arrays.contents(action.state, row, start + index) if isinstance(row, Row) else None
    whole = action.state.outermost(target)
    action.state.add(whole.storage, Touch(action.call, (*whole.prefix, offset + index), value, loops=loop))


def _arraycopy(action: Action) -> Held:
    target = action.object(2) if action.call.count == 5 else None
    if not isinstance(target, Row):
        return UNHANDLED
    copy_into(action, action.arguments[0], action.number(1), target, action.number(3), action.number(4))
    return None


def _is_flat(row: Row) -> bool:
    return row.storage.rank == len(row.prefix) + 1


def _flat_array(action: Action, count: Number, *, holds_bytes: bool = False) -> Row:
    made = create_array(action, "byte[]" if holds_bytes else "float[]", [count])
    assert made
    return made


def _clone(action: Action) -> Held:
    source = action.receiver if isinstance(action.receiver, Row) else action.object()
    if not isinstance(source, Row) or action.call.count or not _is_flat(source):
        return UNHANDLED
    count = length_of(action, source)
    holds_bytes = source.storage.holds_bytes or action.call.name == "toByteArray"
    copy = _flat_array(action, count, holds_bytes=holds_bytes)
    copy_into(action, source, 0, copy, 0, count)
    return copy


def _plus(action: Action) -> Held:
    parts = [action.object(), action.object(0)] if action.call.count == 1 else []
    rows = [part for part in parts if isinstance(part, Row) and _is_flat(part)]
    if len(rows) != 2 or any(action.state.get(row.storage, HAS_GAPS) for row in rows):
        return UNHANDLED
    first, second = (length_of(action, row) for row in rows)
    joined = _flat_array(action, first + second, holds_bytes=rows[0].storage.holds_bytes)
    for row, start in zip(rows, (0, first), strict=True):
        for touch in arrays.log_of(action.state, row):
            action.state.add(joined.storage, replace(touch, index=(start + touch.index[0],)))
    return joined


def _list_of_shades(action: Action) -> Held:
    if not action.arguments or not all(isinstance(item, Shade) for item in action.arguments):
        return UNHANDLED
    row = _flat_array(action, action.call.count)
    for position, item in enumerate(action.arguments):
        arrays.store(action.state, action.call, row, position, item)
    return row


def _map(action: Action) -> Held:
    """Its lambda is the loop that has just ended, and its argument is what a pass of that gives."""
    frame, summary = action.machine.last_loop or (None, None)
    if summary is None or frame != action.call.site.frame or action.call.count != 1:
        return UNHANDLED
    counter, given = summary.counter, summary.state.registers.get(action.call.registers[0])
    if action.call.name == "flatMap":
        shades = arrays.few_shades(summary.state, given) if isinstance(given, Row) else []
    else:
        shades = [given] if isinstance(given, Shade) else []
    if not shades or counter.count is None:
        return UNHANDLED
    row = _flat_array(action, counter.count * len(shades))
    for position, shade in enumerate(shades):
        index = variable(counter) * len(shades) + position
        action.state.add(row.storage, Touch(action.call, (index,), shade, loops=((counter, counter.count),)))
    return row


def _same(action: Action) -> Held:
    return action.arguments[0] if action.arguments else variable()


def register(apis: ApiTable) -> None:
    add_step(apis, leave_alone, *_ONLY_LOOKING)
    add_step(apis, _contain, *_CONTAINING)
    add_step(apis, _pair, ir.CONSTRUCTOR)
    add_step(apis, _same, "requireNonNull")
    add_step(apis, _allocate, NEW_ARRAY)
    add_step(apis, _allocate_by_reflection, "newInstance")
    add_step(apis, _literal, ARRAY_LITERAL)
    add_step(apis, _get, "get")
    add_step(apis, _set, "set")
    add_step(apis, _length, "getLength", "getSize", "getLastIndex")
    add_step(apis, _arraycopy, "arraycopy")
    add_step(apis, _clone, "clone", "copyOf", "toFloatArray", "toByteArray")
    add_step(apis, _plus, "plus")
    add_step(apis, _list_of_shades, "listOf")
    add_step(apis, _map, "map", "mapIndexed", "flatMap")
