"""How strict tflite_flutter is. From its `tensor.dart` and `byte_conversion_utils.dart`.

ARRAY: nested lists. A `double` is float32 and an `int` is int32, as the plugin itself calls them.
TENSOR: an output list of `dynamic` or `num`, which takes any dtype.
BYTE_BUFFER: a `ByteBuffer`, or a `Uint8List` that is fed.
TYPED_BUFFER: the values given to `Tensor.setTo`, or the bytes of a `Uint8List` that is read into.
No container: a typed view of an output's `Tensor.data`.
"""

from collections.abc import Sequence

from droidtf.checks.usage import dart_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact, Unit
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Container, Usage

REWRITTEN = (0, 10, 0)
EARLY, INVOKE = "early", "invoke"
"""Words of an API's name: the plugin is older than `REWRITTEN`; the app copies the tensors itself."""

_REFUSED = "Bad state: failed precondition"
_SIGNED = (DType.INT8, DType.INT16, DType.INT64)
_EARLY_ALIKE = (
    (DType.FLOAT32, DType.FLOAT16),
    (DType.UINT8, DType.INT8),
    *((DType.INT32, dtype) for dtype in _SIGNED),
)
_READ_ALIKE = (*_EARLY_ALIKE, (DType.INT32, DType.UINT8))
_FEED_ALIKE = (*_READ_ALIKE, (DType.INT32, DType.FLOAT32), (DType.INT32, DType.FLOAT16))


def _wrong_element(model: Value, app: Value) -> str:
    if app.dtype is DType.UINT8:
        return _REFUSED
    given = dart_snippets.element(app)
    return f"Invalid argument(s): The input element is {given} while tensor data type is {model.dtype}"


def _early_wrong_element(model: Value, app: Value) -> str:
    if model.dtype is DType.UINT8:
        return f"Invalid argument(s): The input data tfliteType {dart_snippets.element(app)} is unsupported"
    return _wrong_element(model, app).replace("data type is ", "data tfliteType is TfLiteType.")


def _wrong_list(model: Value, app: Value) -> str:
    given, held = (
        "List<" * (model.rank - 1) + dart_snippets.element(v) + ">" * (model.rank - 1) for v in (model, app)
    )
    return f"type '{given}' is not a subtype of type '{held}' of 'value'"


def _mismatch(produced: str, given: str) -> str:
    return (
        f"Invalid argument(s): Output object shape mismatch, interpreter returned output of shape: "
        f"{produced} while shape of output provided as argument in run is: {given}"
    )


def _unknown(direction: Direction, key: str | int, names: Sequence[str]) -> str:
    return f"RangeError (length): Invalid value: Not in inclusive range 0..{len(names) - 1}: {key}"


_WRONG_SHAPE = Consequence(lambda model, app: _mismatch(model.dims, app.dims))
_WRONG_BYTES = Consequence(lambda model, app: _mismatch(f"[{model.size}]", f"[{app.size}]"))
_WRONG_COUNT = Consequence(lambda _model, _app: _REFUSED)
_REINTERPRETED = Consequence(
    severity=Severity.WARNING, effect="the bytes are copied as they are, so the values are wrong"
)
_LIST = Demands(needs=(Fact.DTYPE, Fact.SHAPE), line=dart_snippets.nested_list)
_BYTES = Demands(
    needs=(Fact.SIZE,),
    line=dart_snippets.raw_bytes,
    dtype=_REINTERPRETED,
    alike=((DType.INT8, DType.UINT8), (DType.UINT16, DType.FLOAT16)),
    unit=Unit.BYTES,
)
_READ_LIST = replace(_LIST, rank=_WRONG_SHAPE, dimension=_WRONG_SHAPE)
_READS: dict[Container | None, Demands] = {
    Container.ARRAY: replace(_READ_LIST, dtype=Consequence(_wrong_list), alike=_READ_ALIKE),
    Container.TENSOR: replace(_READ_LIST, needs=(Fact.SHAPE,)),
    Container.BYTE_BUFFER: replace(
        _BYTES,
        too_small=Consequence(severity=Severity.WARNING, effect="the rest of the output is dropped"),
        too_large=Consequence(
            lambda _model, _app: "RangeError (length): Invalid value: Not in inclusive range"
        ),
    ),
    Container.TYPED_BUFFER: replace(_BYTES, too_small=_WRONG_BYTES, too_large=_WRONG_BYTES),
    None: Demands(
        needs=(),
        line=lambda value: f"view the bytes with as{dart_snippets.typed_list(value)}()",
        dtype=_REINTERPRETED,
        alike=_BYTES.alike,
    ),
}


def _contract(wrong_element: Consequence, alike: tuple[tuple[DType, DType], ...]) -> Contract:
    values = replace(_LIST, dtype=wrong_element, alike=alike)
    return Contract(
        feeds={
            Container.ARRAY: replace(values, shapes_tensor=True),
            Container.TYPED_BUFFER: replace(
                values, needs=(Fact.DTYPE, Fact.SIZE), too_small=_WRONG_COUNT, too_large=_WRONG_COUNT
            ),
            Container.BYTE_BUFFER: replace(_BYTES, too_small=_WRONG_COUNT, too_large=_WRONG_COUNT),
        },
        reads=_READS,
        unknown=_unknown,
        unfed=Consequence(severity=Severity.WARNING, effect="it runs on whatever that tensor's memory holds"),
        failed_run=lambda message: f"{_REFUSED} (in the log: {message})",
    )


_CURRENT = _contract(Consequence(_wrong_element), _FEED_ALIKE)
_EARLY = _contract(Consequence(_early_wrong_element), _EARLY_ALIKE)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        return _EARLY if EARLY in usage.api.name else _CURRENT


PART = _Strictness()
