"""What the app's arithmetic makes of the `image` package's pixels on their way into a list."""

import re
from functools import partial

from droidtf.code import dart_types as types
from droidtf.code import ir
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.index import places_in
from droidtf.code.engine.invocation import ARRAY_LITERAL, Invocation
from droidtf.code.engine.values import Site, Value
from droidtf.code.pixels import BLUE, GREEN, LUMA, RED, WHITE, Channel, Pixels, combined
from droidtf.code.platforms.dart.layouts import HIGHEST_RANK
from droidtf.code.platforms.dart.lists import DartList
from droidtf.code.platforms.dart.typed_data import TypedData
from droidtf.core.records import replace

_PROPERTIES = {"r": RED, "g": GREEN, "b": BLUE, "luminance": LUMA}
_FUNCTIONS = {"getRed": RED, "getGreen": GREEN, "getBlue": BLUE, "getLuminance": LUMA}
_OTHER_FORMAT = re.compile(r"\.Format\.(?!uint8$)(u?int|float)\d+$")
_LONGEST_EXPRESSION = 24

Item = tuple[Invocation, int]
"""A call, and which of its arguments goes into the list."""


def pixels_in(value: Value) -> Pixels | None:
    """Only if each value of the innermost lists is one channel, and their order is plain."""
    if not isinstance(value, DartList):
        return None
    if isinstance(value, TypedData) and value.backing.pixels:
        return value.backing.pixels
    evaluator = value.made_by.evaluator
    if _has_other_levels(evaluator):
        return None
    items = _items(value, 0)
    channels = [_channel(evaluator, call.site, call.registers[n], 0) for call, n in items or ()]
    found = tuple(filter(None, channels))
    return Pixels(found) if len(found) == len(channels) and len(found) in (1, 3) else None


def _has_other_levels(evaluator: Evaluator) -> bool:
    """Whether the app names a `Format` whose levels are not 0 to 255, to which it may convert a picture."""
    steps = places_in(evaluator.index.program.methods_accessing("Format", (), writing=False))
    names = (f"{step.owner}.{step.name}" for _, step in steps if isinstance(step, ir.GetField))
    return any(map(_OTHER_FORMAT.search, names))


def _items(value: DartList, depth: int) -> list[Item] | None:
    if isinstance(value, TypedData):
        stores = [call for view in {value, value.backing} for call in view.stores()]
        return _in_order(stores)
    rows = [row for row in value.contents() if isinstance(row, DartList)]
    if rows and depth < HIGHEST_RANK:
        # The rows that are stored take the place of those that the list was made with.
        found = _items(rows[-1], depth + 1) if len(rows) <= 2 else None
        return _items(value.reshapes, depth + 1) if found == [] and value.reshapes else found
    if stores := value.stores():
        return _in_order(stores)
    made = value.made_by
    return [(made, n) for n in range(made.count)] if made.name == ARRAY_LITERAL else []


def _in_order(stores: list[Invocation]) -> list[Item] | None:
    """Stores at 0, 1 and 2, or one after the other at a running position."""
    stores = sorted({call.site: call for call in stores}.values(), key=lambda call: call.site.position)
    if len({call.site.frame for call in stores}) != 1 or any(c.name not in ("set", "add") for c in stores):
        return None
    keys = [_offset(call) if call.name == "set" else position for position, call in enumerate(stores)]
    is_running = all(_is_counted(call) for call in stores)
    if not is_running and set(keys) != set(range(len(stores))):
        return None
    ordered = stores if is_running else [stores[keys.index(key)] for key in range(len(stores))]
    return [(call, call.count - 1 if call.name == "set" else 0) for call in ordered]


def _offset(store: Invocation) -> int | None:
    """The `2` of `[2]` and of `[base + 2]`. A plain `[base]` has 0."""
    index = _definition(store.evaluator, store.site, store.registers[0])
    step = index.instruction if index else None
    if index and isinstance(step, ir.Binary) and step.operator == "+":
        last = store.flow.origin(index.position, step.right)
        return last.value if isinstance(last, ir.Constant) and isinstance(last.value, int) else None
    return step.value if isinstance(step, ir.Constant) and isinstance(step.value, int) else 0


def _is_counted(store: Invocation) -> bool:
    """Whether the index is `i++`, which is lowered to a read, a constant, a sum and a write."""
    found = store.flow.definitions(store.site.position, store.registers[0]) if store.name == "set" else []
    match store.flow.body.instructions[found[0] :][:4] if len(found) == 1 else ():
        case (ir.Copy(read, counter), ir.Constant(value=1), ir.Binary(_, "+", left), ir.Copy(target)):
            return read == left and counter == target
    return False


def _definition(evaluator: Evaluator, site: Site, register: ir.Register) -> Site | None:
    """The one instruction that computes a register, through copies."""
    while len(found := _live_definitions(evaluator, site, register)) == 1 and found[0] < site.position:
        site = Site(site.frame, found[0])
        if not isinstance(step := site.instruction, ir.Copy):
            return site
        register = step.source
    return None


def _live_definitions(evaluator: Evaluator, site: Site, register: ir.Register) -> list[int]:
    found = evaluator.index.flow(site.frame.method).definitions(site.position, register)
    return [each for each in found if len(found) == 1 or evaluator.is_live(Site(site.frame, each))]


def _channel(evaluator: Evaluator, user: Site, register: ir.Register, depth: int) -> Channel | None:
    site = _definition(evaluator, user, register)
    if site is None or depth > _LONGEST_EXPRESSION:
        return None
    operand, at = partial(_channel, evaluator, site, depth=depth + 1), evaluator.locate(site, "app")
    match site.instruction:
        case ir.GetField(owner=types.PIXEL, name=name) if (
            stem := name.removesuffix("Normalized")
        ) in _PROPERTIES:
            return Channel(_PROPERTIES[stem]).scaled(1 if stem == name else 1 / WHITE, 0, at)
        case ir.Invoke(dispatch=ir.Dispatch.STATIC, owner=types.LIBRARY, name=name) if name in _FUNCTIONS:
            return Channel(_FUNCTIONS[name], location=at)
        case ir.Invoke(name="toDouble", receiver=int(source)):
            return operand(source)
        case ir.Cast(source=source, type=type_) | ir.Invoke(name="toInt" as type_, receiver=int(source)):
            whole = operand(source)
            return (
                whole
                if whole is None or type_ in (types.DOUBLE, types.NUM) or abs(whole.scale) >= 0.99
                else None
            )
        case ir.Binary(operator=operator, left=left, right=right) if operator in ("+", "-", "*", "/"):
            sides = [
                operand(each) or evaluator.without_forking(partial(evaluator.read, site, each))
                for each in (left, right)
            ]
            channel = combined(operator, *sides)
            return channel and replace(channel, location=at)
    return None
