"""OpenCV's `Mat` on the way from a bitmap to an array. It is followed as an array that holds a picture."""

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.values import Symbol
from droidtf.code.pixels import LUMA
from droidtf.code.platforms.jvm.array_steps import create_array
from droidtf.code.timeline import arrays
from droidtf.code.timeline.actions import UNHANDLED, Action, Step, add_step, leave_alone
from droidtf.code.timeline.channels import colour_of
from droidtf.code.timeline.held import Formula, Held, Operation, Row, Shade, Touch
from droidtf.code.timeline.polynomials import variable
from droidtf.core.records import replace

_CLASSES = (
    "android.Utils",
    "core.Mat",
    "core.Core",
    "core.CvType",
    "core.Scalar",
    "imgproc.Imgproc",
    "dnn.Dnn",
)
_MAT, _SCALAR = "org.opencv.core.Mat", "org.opencv.core.Scalar"
_QUERIES = (
    "rows",
    "cols",
    "width",
    "height",
    "size",
    "total",
    "channels",
    "type",
    "elemSize",
    "empty",
    "release",
)
_FLOAT_DEPTHS = (5, 6)
# By `cvtColor`'s code: its names, and the channels that it takes in their new order, or weighs as R, G and B.
_CONVERSIONS = {
    1: (("BGRA2BGR", "RGBA2RGB"), (0, 1, 2)),
    3: (("RGBA2BGR", "BGRA2RGB"), (2, 1, 0)),
    4: (("BGR2RGB", "RGB2BGR"), (2, 1, 0)),
    6: (("BGR2GRAY",), (2, 1, 0)),
    7: (("RGB2GRAY",), (0, 1, 2)),
    10: (("BGRA2GRAY",), (2, 1, 0)),
    11: (("RGBA2GRAY",), (0, 1, 2)),
}
Formulas = list[Formula]


def _read(action: Action, position: int | None) -> Formulas | None:
    mat = action.object(position)
    picture = arrays.picture_in(action.state, mat) if isinstance(mat, Row) else None
    return [stripe.formula for stripe in picture.stripes] if picture and not picture.is_planar else None


def _write(action: Action, mat: Held, formulas: Formulas | None, *, is_planar: bool = False) -> Held:
    if not isinstance(mat, Row) or formulas is None:
        return UNHANDLED
    action.state.forget(mat.storage)
    pixel, loop = arrays.sweep(count := variable())
    for channel, formula in enumerate(formulas):
        index = channel * count + pixel if is_planar else len(formulas) * pixel + channel
        action.state.add(mat.storage, Touch(action.call, (index,), Shade((pixel,), formula), loops=loop))
    return mat


def _real(operator: str, left: Formula | float, right: Formula | float) -> Operation:
    return Operation(operator, (left, right), ir.Kind.F64)


def _number(action: Action, position: int, default: float) -> float | None:
    value = action.operand(position) if position < action.call.count else default
    return value if isinstance(value, int | float) else None


def _scalar(action: Action, position: int) -> list[float] | None:
    """A `Scalar` has four numbers, of which those that are left out are 0."""
    scalar = action.object(position)
    if not isinstance(scalar, Row):
        return None
    items = (arrays.load(action.state, scalar, at) for at in range(4))
    values = [each for each in items if isinstance(each, int | float)]
    return values if len(values) == 4 else None


def _construct(action: Action) -> Held:
    call = action.call
    if call.owner not in (_MAT, _SCALAR) or call.receiver_register is not None:
        return UNHANDLED
    if any(isinstance(each, Row) for each in action.arguments):
        return UNHANDLED
    made = create_array(action, "double[]", [])
    assert made
    for at in range(4) if call.owner == _SCALAR else ():
        arrays.store(action.state, call, made, at, _number(action, 0 if call.name == "all" else at, 0.0))
    return made


def _from_bitmap(action: Action) -> Held:
    colours = [colour_of(Shade(()), colour).formula for colour in ("red", "green", "blue", "alpha")]
    return _write(action, action.object(1), colours)


def _convert_colours(action: Action) -> Held:
    source, code = _read(action, 0), action.machine.calculator.value(action.arguments[2])
    name = code.name.removeprefix("COLOR_") if isinstance(code, Symbol) else None
    found = next((each for number, each in _CONVERSIONS.items() if code == number or name in each[0]), None)
    if source is None or found is None or len(source) < 3:
        return UNHANDLED
    taken: Formulas = [source[channel] for channel in found[1]]
    if found[0][0].endswith("GRAY"):
        red, green, blue = (_real("*", each, weight) for each, weight in zip(taken, LUMA, strict=True))
        grey = _real("+", _real("+", red, green), blue)
        taken = [grey if _is_float(source) else Operation("round", (grey,))]
    return _write(action, action.object(1), taken)


def _is_float(formulas: Formulas) -> bool:
    return all(formula and formula.kind is ir.Kind.F64 for formula in formulas)


def _resize(action: Action) -> Held:
    return _write(action, action.object(1), _read(action, 0))


def _convert_to(action: Action) -> Held:
    """convertTo(target, type, factor, addend)"""
    source, type_ = _read(action, None), action.machine.calculator.value(action.arguments[1])
    factor, addend = _number(action, 2, 1), _number(action, 3, 0)
    is_float = type_ & 7 in _FLOAT_DEPTHS if isinstance(type_, int) else "F" in getattr(type_, "name", "")
    if source is None or not is_float or factor is None or addend is None:
        return UNHANDLED
    return _write(action, action.object(0), [_real("+", _real("*", each, factor), addend) for each in source])


def _arithmetic(action: Action) -> Held:
    source, scalar = _read(action, 0), _scalar(action, 1)
    if source is None or scalar is None or not _is_float(source) or action.call.count != 3:
        return UNHANDLED
    operator = {"add": "+", "subtract": "-", "multiply": "*", "divide": "/"}[action.call.name]
    return _write(
        action, action.object(2), [_real(operator, *pair) for pair in zip(source, scalar, strict=False)]
    )


def _blob(action: Action) -> Held:
    """blobFromImage(image, factor, size, mean, swapRB), whose default swap differs between releases."""
    source = _read(action, 0) if action.call.count in (5, 6) else None
    if source is None:
        return UNHANDLED
    factor, mean, swaps = _number(action, 1, 1), _scalar(action, 3), _number(action, 4, 0)
    if factor is None or mean is None or swaps is None:
        return UNHANDLED
    ordered = [*source[2::-1], *source[3:]] if swaps else source
    planes: Formulas = [_real("*", _real("-", *pair), factor) for pair in zip(ordered, mean, strict=False)]
    return _write(action, create_array(action, "double[]", []), planes, is_planar=True)


def _get(action: Action) -> Held:
    """One pixel's channels, or all values into an array."""
    mat = action.object()
    if not isinstance(mat, Row) or action.call.owner not in (_MAT, None):
        return UNHANDLED
    place = action.number(0), action.number(1)
    if action.call.count == 2:
        formulas, pixel = _read(action, None), create_array(action, "double[]", [])
        assert pixel
        for channel, formula in enumerate(formulas or ()):
            arrays.store(action.state, action.call, pixel, channel, Shade(place, _real("*", formula, 1.0)))
        return pixel
    target = action.object(2)
    if not isinstance(target, Row) or target.prefix or place != (0, 0):
        return UNHANDLED
    index, loop = arrays.sweep(variable())
    value = arrays.contents(action.state, mat, index)
    if isinstance(value, Shade) and target.storage.holds_bytes:
        value = replace(value, formula=Operation("byte", (value.formula,), ir.Kind.I32))
    action.state.add(target.storage, Touch(action.call, (index,), value, loops=loop))
    return action.deferred


def _of_opencv(step: Step, least: int) -> Step:
    def run(action: Action) -> Held:
        is_ours = (action.call.owner or "org.opencv.").startswith(
            "org.opencv."
        ) and action.call.count >= least
        return step(action) if is_ours else UNHANDLED

    return run


def _of_mat(step: Step) -> Step:
    return lambda action: (
        step(action) if action.call.owner in (_MAT, None) and isinstance(action.receiver, Row) else UNHANDLED
    )


def register(apis: ApiTable) -> None:
    apis.classes.update(f"org.opencv.{name}" for name in _CLASSES)
    add_step(apis, _construct, ir.CONSTRUCTOR, "all")
    add_step(apis, _of_opencv(_from_bitmap, 2), "bitmapToMat")
    add_step(apis, _of_opencv(_convert_colours, 3), "cvtColor")
    add_step(apis, _of_opencv(_resize, 3), "resize")
    add_step(apis, _of_opencv(_convert_to, 2), "convertTo")
    add_step(apis, _of_opencv(_arithmetic, 3), "add", "subtract", "multiply", "divide")
    add_step(apis, _of_opencv(_blob, 5), "blobFromImage")
    add_step(apis, _of_opencv(_get, 2), "get")
    add_step(apis, _of_mat(lambda action: action.receiver), "reshape")
    add_step(apis, _of_mat(leave_alone), *_QUERIES)
