"""The plugin's checks of size and type need `DEBUG`, which its Android build does not define."""

from droidtf.checks.usage import js_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact, Unit
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Container, Usage

NITRO, RESIZED = "nitro", "resized"
"""Words of an API's name: it is version 3 or later; its inputs come straight from the resize plugin."""
NO_ARRAY = "Object is an object, expected an array"
NO_BUFFER = "Object ... is not an ArrayBuffer!"
NO_TYPED_ARRAY = "no ArrayBuffer attached"

_MISCOUNTS = {
    False: "TFLite: Input Values have different size than there are input tensors!",
    True: "TFLite: Input array size (...) does not match input tensor count (...)!",
}
_PIXEL_FORMATS: dict[int | None, str] = {3: "rgb", 4: "rgba"}
_IGNORED = Consequence(effect="the plugin fails silently, and runs the model without this input")
_MISREAD = Consequence(
    severity=Severity.WARNING, effect="the plugin fails silently, and the model misreads the bytes"
)


def _array(value: Value) -> str:
    return js_snippets.declare(value, js_snippets.new_array(value))


def _resizing(value: Value) -> str:
    match value.shape, value.dtype:
        case (1 | None, int(height), int(width), channels), DType.UINT8 | DType.FLOAT32 if (
            channels in _PIXEL_FORMATS
        ):
            options = f"pixelFormat: '{_PIXEL_FORMATS[channels]}', dataType: '{value.dtype}'"
            return f"pass the resizer `scale: {{ width: {width}, height: {height} }}, {options}`"
    return f"copy the resized picture into {js_snippets.new_array(value)}"


_FEED = Demands(
    needs=(Fact.SIZE,),
    line=_array,
    unit=Unit.BYTES,
    dtype=_MISREAD,
    alike=((DType.UINT16, DType.FLOAT16), (DType.UINT8, DType.BOOL), (DType.UINT8, DType.INT8)),
    too_small=_IGNORED,
    too_large=_IGNORED,
)
_READ = Demands(
    needs=(),
    line=lambda value: f"read it with new {js_snippets.class_of(value.dtype)}(...)",
    dtype=Consequence(severity=Severity.WARNING, effect="the app misreads the bytes"),
    alike=_FEED.alike,
)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        miscount = _MISCOUNTS[NITRO in usage.api.name]
        return Contract(
            feeds={
                Container.BYTE_BUFFER: replace(_FEED, line=_resizing) if RESIZED in usage.api.name else _FEED
            },
            reads={Container.TENSOR: _READ},
            unknown=lambda direction, *_: miscount if direction is Direction.FEED else js_snippets.UNDEFINED,
            unfed=Consequence(lambda _model, _app: miscount),
        )


PART = _Strictness()
