"""The libraries with which apps scale a camera's frame or a photo."""

from collections.abc import Iterable

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Value
from droidtf.code.js_forms import GLOBAL
from droidtf.code.pixels import BLUE, GREEN, RED, WHITE, Channel, Pixels
from droidtf.code.platforms.app_files import Content
from droidtf.code.platforms.js.arrays import items_of
from droidtf.code.platforms.js.dialect import whole
from droidtf.code.platforms.js.objects import Record, property_of
from droidtf.code.platforms.js.typed_arrays import TypedArray
from droidtf.core.findings import Location
from droidtf.core.records import replace
from droidtf.core.tensors import DType, element_count

_RESIZER = "vision-camera-resize-plugin"
_MAKERS = ("useResizePlugin", "createResizePlugin")
_PIXEL_FORMATS = ("rgb", "bgr", "rgba", "bgra", "argb", "abgr")
_CHANNELS = {"r": Channel(RED), "g": Channel(GREEN), "b": Channel(BLUE), "a": Channel((0, 0, 0), WHITE, True)}
_SIDES = ("width", "height")


class Picture(TypedArray):
    """An array that a library filled with a picture's levels."""

    def __init__(self, made_by: Invocation, class_: str, sides: Iterable[Value], form: str | None) -> None:
        super().__init__(made_by, class_, element_count((*map(whole, sides), len(form) if form else None)))
        pixels = levels_in(form, made_by.location()) if form else None
        white = WHITE if self.dtype is DType.FLOAT32 else 1
        self.pixels = pixels and pixels.normalised([0], [white], made_by.location())


def levels_in(form: str, location: Location | None = None) -> Pixels:
    """For a pixel format such as `rgba`."""
    channels = (replace(_CHANNELS[letter], location=location) for letter in form)
    return Pixels(tuple(channels), is_by_library=True)


class _Resizer(LibraryObject):
    pass


class _Encoded(Record):
    """A picture's file, in base64 or as bytes."""


def _resize(call: Invocation) -> Value:
    options = call.object(1)
    dtype, pixels = property_of(options, "dataType"), property_of(options, "pixelFormat")
    if dtype not in ("uint8", "float32"):
        return UNKNOWN
    sides = [property_of(options, "scale", side) for side in _SIDES]
    return Picture(
        call, f"{dtype}".title() + "Array", sides, str(pixels) if pixels in _PIXEL_FORMATS else None
    )


def _manipulate(call: Invocation) -> Value:
    last = (items_of(call.object(1)) or [UNKNOWN])[-1]
    sides = {side: property_of(last, "resize", side) or UNKNOWN for side in _SIDES}
    return Record(call, base64=_Encoded(call, **sides), **sides)


def _bytes(call: Invocation) -> Value:
    return text if isinstance(text := call.value(0), _Encoded | Content) else UNKNOWN


def _decode(call: Invocation) -> Value:
    file = call.value(0)
    sides = file.properties if isinstance(file, _Encoded) else dict.fromkeys(_SIDES, UNKNOWN)
    has_alpha = property_of(call.value(1), "formatAsRGBA") if call.count > 1 else None
    form = "rgba" if has_alpha in (None, 1) else "rgb" if has_alpha == 0 else None
    return Record(call, data=Picture(call, "Uint8Array", sides.values(), form), **sides)


def register(apis: ApiTable) -> None:
    apis.function([_RESIZER], *_MAKERS)(_Resizer)
    apis.function([f"{_RESIZER}.{maker}()" for maker in _MAKERS], "resize")(_resize)
    apis.method(_Resizer, "resize")(lambda _, call: _resize(call))
    apis.function(["expo-image-manipulator"], "manipulateAsync")(_manipulate)
    apis.function(["buffer.Buffer", f"{GLOBAL}.Buffer"], "from")(_bytes)
    apis.function(["jpeg-js"], "decode")(_decode)
