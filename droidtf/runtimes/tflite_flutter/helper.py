"""tflite_flutter_helper's buffers, images and processors. From github.com/am15h/tflite_flutter_helper."""

from droidtf.code import dart_forms, ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Symbol, Value
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.pixels import BLUE, GREEN, RED, Pixels
from droidtf.code.platforms.dart import files
from droidtf.code.platforms.dart.layouts import shape_in
from droidtf.code.platforms.dart.typed_data import BYTE_BUFFER, DTYPES, TypedData, byte_length
from droidtf.core.records import replace
from droidtf.core.tensors import DType, element_count

PACKAGE = "tflite_flutter_helper"
_RESIZING = (f"{PACKAGE}.ResizeOp", f"{PACKAGE}.ResizeWithCropOrPadOp")
_NORMALIZING, _TURNING = f"{PACKAGE}.NormalizeOp", f"{PACKAGE}.Rot90Op"
_ADVICE = "end the ImageProcessor with `NormalizeOp({mean}, {std})`, and normalise nowhere else"
_OTHER_LOADS = ("loadTensorBuffer", "loadRgbPixels", "load")
_LOADS = ("loadImage", *_OTHER_LOADS)
_LISTS = {str(dtype): name for name, dtype in DTYPES.items() if dtype in (DType.FLOAT32, DType.UINT8)}


class _Op(LibraryObject):
    pass


class _Processor(LibraryObject):
    """Also its builder."""

    def ops(self) -> list[Invocation] | None:
        """What made each. `None` unless all are known, and each is added once whatever happens."""
        adds, builds = self.calls("add"), self.calls("build")
        if len(builds) != 1 or any(add.site.frame != builds[0].site.frame or add.repeats for add in adds):
            return None
        ops = [add.object(0) for add in sorted(adds, key=lambda add: add.site.position)]
        made = [op.made_by for op in ops if isinstance(op, _Op)]
        return made if len(made) == len(ops) and all(add.precedes(builds[0]) for add in adds) else None


class _TensorBuffer(LibraryObject):
    def __init__(self, made_by: Invocation, type_: Value, count: int | None, pixels: Pixels | None) -> None:
        super().__init__(made_by)
        self.values: TypedData | None = None
        if list_type := isinstance(type_, Symbol) and _LISTS.get(type_.name):
            self.values = TypedData(made_by, list_type, lambda: count)
            # An image of bytes turns whatever the ops make back into bytes.
            self.values.pixels = pixels if DTYPES[list_type] is DType.FLOAT32 else None


class _TensorImage(LibraryObject):
    """Also what `process` gives, which is the image that it has changed in place."""

    def element_type(self) -> Value:
        made = self.made_by
        if made.name == "process":
            return source.element_type() if (source := _given_to(made)) else UNKNOWN
        return made.object(0) if made.name == ir.CONSTRUCTOR and made.count else Symbol(PACKAGE, DType.UINT8)

    @property
    def processings(self) -> list[Invocation]:
        return [call for call in self.uses.passed if call.name == "process"]

    def processed_by(self, use: Invocation) -> Invocation | None:
        """The one processing between the picture's loading and its use."""
        if self.made_by.name == "process":
            is_again = any(call.site.place != self.site.place for call in self.processings)
            return None if is_again or any(c.precedes(use) for c in self.calls(*_LOADS)) else self.made_by
        if len(found := self.processings) != 1 or self.escapes:
            return None
        is_between = found[0].precedes(use) or _is_on_the_way_out(found[0], self)
        return found[0] if is_between and all(c.precedes(found[0]) for c in self.calls(*_LOADS)) else None

    def is_plain_picture(self, processing: Invocation) -> bool:
        """Whether it holds red, green and blue from 0 to 255 until then."""
        is_first = all(call.site.place == processing.site.place for call in self.processings)
        return is_first and not self.calls(*_OTHER_LOADS)


def _given_to(processing: Invocation) -> _TensorImage | None:
    source = processing.object(0)
    if not isinstance(source, _TensorImage):
        return None
    if source.site.place == processing.site.place:
        raise Infeasible  # A field that is given the result held another image first.
    return source if source.made_by.name != "process" else None


def _is_on_the_way_out(call: Invocation, image: _TensorImage) -> bool:
    return call.site.frame == image.site.frame and call.flow.always_follows(
        image.site.position, call.site.position
    )


def _contents(image: _TensorImage, use: Invocation) -> _TensorBuffer:
    processing = image.processed_by(use)
    processor, source = (processing.receiver, _given_to(processing)) if processing else (None, None)
    ops = processor.ops() if isinstance(processor, _Processor) else None
    is_plain = processing and source and source.is_plain_picture(processing)
    levels = replace(Pixels.of(RED, GREEN, BLUE, location=use.location()), advice=_ADVICE)
    count, pixels, is_scaled = None, levels if ops and is_plain else None, False
    for op in ops or ():
        if op.owner != _NORMALIZING:
            # These work on a picture of bytes, so they would cut scaled values off.
            pixels = None if is_scaled else pixels
            count = element_count((op.integer(0), op.integer(1), 3)) if op.owner in _RESIZING else count
        elif isinstance(mean := op.value(0), int | float) and isinstance(std := op.value(1), int | float):
            pixels, is_scaled = pixels and pixels.normalised([mean], [std], op.location("pixel")), True
        else:
            pixels = None
    return _TensorBuffer(processing or image.made_by, image.element_type(), count, pixels)


def _bytes(buffer: _TensorBuffer, call: Invocation) -> Value:
    if (values := buffer.values) is None:
        return UNKNOWN
    return TypedData(call, BYTE_BUFFER, lambda: byte_length(values), values)


def _fixed(call: Invocation) -> Value:
    return _TensorBuffer(call, call.object(1), element_count(shape_in(call.object(0))), None)


def _labels(call: Invocation) -> Value:
    lines = files.read_lines(call, files.text_of(call, files.asset(call, call.object(0))))
    if not isinstance(lines, files.Lines):
        return UNKNOWN
    return files.Lines(call, lines.file, lines.filtered(lines.lines, dart_forms.NOT_BLANK))


def register(apis: ApiTable) -> None:
    apis.function([*_RESIZING, _NORMALIZING, _TURNING], ir.CONSTRUCTOR)(_Op)
    apis.function([f"{PACKAGE}.ImageProcessorBuilder"], ir.CONSTRUCTOR)(_Processor)
    apis.classes.add(f"{PACKAGE}.ImageProcessor")
    apis.fluent(_Processor, "add", "build")
    apis.method(_Processor, "process")(lambda _, call: _TensorImage(call))
    apis.function([f"{PACKAGE}.TensorImage"], ir.CONSTRUCTOR, "fromImage", "fromFile")(_TensorImage)
    apis.method(_TensorImage, "getTensorBuffer")(_contents)
    apis.method(_TensorImage, "getBuffer")(lambda image, call: _bytes(_contents(image, call), call))
    apis.function([f"{PACKAGE}.TensorBuffer"], "createFixedSize")(_fixed)
    apis.method(_TensorBuffer, "getBuffer")(_bytes)
    apis.function([f"{PACKAGE}.FileUtil"], "loadLabels")(_labels)
