"""The size of a bitmap that a `Matrix` scales by `wanted / actual`."""

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.core.records import replace

_SCALINGS = ("postScale", "preScale", "setScale")
_MATRIX_POSITION = 5


class _Matrix(LibraryObject):
    pass


def scaled_size(create: Invocation) -> tuple[int, int] | None:
    """Of `createBitmap(source, x, y, width, height, matrix, filter)`, which rounds to the nearest pixel."""
    matrix = create.value(_MATRIX_POSITION) if create.count > _MATRIX_POSITION + 1 else None
    if not isinstance(matrix, _Matrix) or matrix.made_by.count or len(matrix.uses.received) != 1:
        return None
    [scale] = matrix.uses.received
    is_local = matrix.site.frame == scale.site.frame == create.site.frame and len(matrix.uses.passed) == 1
    if scale.name not in _SCALINGS or not is_local or scale.repeats or not scale.precedes(create):
        return None
    width, height = (_wanted(scale, axis, create.origin(3 + axis)) for axis in range(2))
    return (width, height) if width and height else None


def _wanted(scale: Invocation, axis: int, actual: ir.Instruction | None) -> int | None:
    flow = scale.flow
    ratio = scale.origin(axis) if axis < scale.count else None
    if not isinstance(ratio, ir.Binary) or ratio.operator != "/":
        return None
    at = next(position for position, each in enumerate(flow.body.instructions) if each is ratio)
    divisor = flow.origin(at, ratio.right)
    if isinstance(divisor, ir.Cast):
        divisor = flow.origin(at, divisor.source)
    wanted = scale.evaluator.read(replace(scale.site, position=at), ratio.left)
    # A ratio of two integers would have been cut off.
    is_real = isinstance(wanted, float) or ratio.kind in (ir.Kind.F32, ir.Kind.F64)
    is_exact = is_real and actual is not None and divisor is actual
    return round(wanted) if is_exact and isinstance(wanted, int | float) and 0 < wanted < 2**16 else None


def register(apis: ApiTable) -> None:
    apis.function(["android.graphics.Matrix"], ir.CONSTRUCTOR)(_Matrix)
