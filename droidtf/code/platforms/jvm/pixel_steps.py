"""Where pixels come from on Android, and the functions that code applies to them."""

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.platforms.jvm.bitmaps import BITMAP
from droidtf.code.platforms.jvm.dialect import type_of
from droidtf.code.timeline import arrays
from droidtf.code.timeline.actions import UNHANDLED, Action, add_step
from droidtf.code.timeline.channels import SHIFTS, colour_of
from droidtf.code.timeline.held import Held, Operation, Row, Shade, Touch
from droidtf.code.timeline.polynomials import may_equal
from droidtf.core.records import replace

_COLOR = "android.graphics.Color"
_COMPONENTS = {f"component{number}": colour for number, colour in enumerate(SHIFTS, 1)}
_BOXING = ("valueOf", "floatValue", "intValue", "doubleValue")


def _get_pixel(action: Action) -> Held:
    call = action.call
    if call.count != 2 or call.owner not in (BITMAP, None):
        return UNHANDLED
    if call.name == "get" and BITMAP not in (
        call.owner,
        type_of(action.machine.calculator.value(action.receiver)),
    ):
        return UNHANDLED
    return Shade((action.number(1), action.number(0)))


def _get_pixels(action: Action) -> Held:
    """getPixels(pixels, offset, stride, x, y, width, height)"""
    row = action.object(0) if action.call.count == 7 else None
    if not isinstance(row, Row) or action.call.owner not in (BITMAP, None):
        return UNHANDLED
    stride, width, height = (action.number(position) for position in (2, 5, 6))
    index, loop = arrays.sweep(width * height)
    # With a stride other than the width, the rows have gaps between them.
    pixel = Shade((index,), row_length=stride) if may_equal(stride, width) else None
    whole = action.state.outermost(row)
    place = (*whole.prefix, action.number(1) + index)
    action.state.add(whole.storage, Touch(action.call, place, pixel, loops=loop))
    return None


def _colour(action: Action) -> Held:
    """`Color.red(pixel)`, Kotlin's `pixel.red`, and `red()` of a `Color`, which goes from 0 to 1."""
    call = action.call
    pixel = action.arguments[0] if call.count == 1 and call.owner == _COLOR else action.receiver
    if not isinstance(pixel, Shade):
        return UNHANDLED
    level = colour_of(pixel, call.name.removeprefix("get").lower())
    if call.count or call.name.startswith("get"):
        return level
    return replace(level, formula=Operation("/", (level.formula, 255.0), ir.Kind.F32))


def _component(action: Action) -> Held:
    """Kotlin's `val (alpha, red, green, blue) = pixel`."""
    pixel = action.receiver
    if not isinstance(pixel, Shade) or pixel.formula:
        return UNHANDLED
    return colour_of(pixel, _COMPONENTS[action.call.name])


def _function(action: Action) -> Held:
    """Those that limit or round a number."""
    operands = [action.operand(position) for position in range(action.call.count)]
    if action.call.receiver_register is not None and not (action.call.owner or "").endswith("Math"):
        operands.insert(0, action.receiver)
    if any(isinstance(operand, Row) for operand in operands):
        return UNHANDLED
    apply = action.machine.calculator.function
    match action.call.name, operands:
        case "min" | "minOf" | "coerceAtMost", [_, _]:
            return apply("min", operands)
        case "max" | "maxOf" | "coerceAtLeast", [_, _]:
            return apply("max", operands)
        case "coerceIn" | "clamp", [value, low, high]:
            return apply("min", [apply("max", [value, low]), high])
        case "round" | "roundToInt", [_]:
            return apply("round", operands)
        case "toUByte" | "toUnsignedInt", [Shade() as value] if action.call.owner != "java.lang.Short":
            return apply("&", [value, 0xFF], ir.Kind.I32)
        case "div" | "times" | "minus" | "plus" as name, [Shade(), _]:
            return apply({"div": "/", "times": "*", "minus": "-", "plus": "+"}[name], operands)
        case name, [Shade() as value] if name in _BOXING and action.call.owner != "java.lang.String":
            return apply("int", operands) if name == "intValue" else value
    return UNHANDLED


def register(apis: ApiTable) -> None:
    apis.classes.add(_COLOR)
    add_step(apis, _get_pixel, "getPixel", "getColor", "get")
    add_step(apis, _get_pixels, "getPixels")
    add_step(apis, _component, *_COMPONENTS)
    add_step(apis, _colour, *SHIFTS, *(ir.accessor("get", colour) for colour in SHIFTS))
    add_step(
        apis, _function, "min", "minOf", "max", "maxOf", "coerceAtMost", "coerceAtLeast", "coerceIn", "clamp"
    )
    add_step(apis, _function, "round", "roundToInt", "toUByte", "toUnsignedInt", *_BOXING)
    add_step(apis, _function, "div", "times", "minus", "plus")
