"""The TFLite Support library: TensorBuffer, TensorImage, their processors, Model and FileUtil."""

from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import Sink
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Value
from droidtf.code.facts import Defect, Flaw, ModelRef, Transfer
from droidtf.code.pixels import BLUE, GREEN, LUMA, RED, Pixels
from droidtf.code.platforms import app_files
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.arrays import Computed, Items, floats_in, layout_of, shape_in
from droidtf.code.platforms.jvm.bitmaps import BITMAP, Bitmap
from droidtf.code.platforms.jvm.buffers import Buffer
from droidtf.code.platforms.jvm.dialect import type_of
from droidtf.code.platforms.jvm.handover import Finish, handover
from droidtf.code.platforms.jvm.label_lists import label_list
from droidtf.code.platforms.jvm.lines import lines_of
from droidtf.core.records import replace
from droidtf.core.tensors import DType, Shape, byte_count, element_count
from droidtf.runtimes.tflite.calls_jvm.interpreter import (
    SUPPORT_MODEL,
    Interpreter,
    model_tensor,
    shape_array,
)
from droidtf.runtimes.tflite.calls_jvm.values import TENSOR_BUFFER, TENSOR_IMAGE, TensorBytes, dtype_of

PACKAGE = "org.tensorflow.lite.support"
_OPS = [
    *(
        f"{PACKAGE}.image.ops.{name}Op"
        for name in ("Resize", "ResizeWithCropOrPad", "Rot90", "TransformToGrayscale")
    ),
    *(f"{PACKAGE}.common.ops.{name}Op" for name in ("Normalize", "Quantize", "Dequantize", "Cast")),
]
_IMAGE_QUERIES = {"getBitmap", "getDataType", "getColorSpaceType"}
_LOADS = ("load", "loadBuffer", "loadArray")


class Contents(NamedTuple):
    dtype: DType | None
    shape: Shape | None
    origin: Finish | None = None
    """Follows the values that it was made from."""


class Holder(LibraryObject):
    """A TensorBuffer or a TensorImage."""

    def __init__(self, made_by: Invocation, type_: str, contents: Contents) -> None:
        super().__init__(made_by)
        self.type = type_
        self._initial = contents
        self.image: Holder | None = None
        """The TensorImage whose values it shares."""

    def _last_load(self) -> Invocation | None:
        loads = {call.site: call for call in self.calls(*_LOADS)}
        site = self.made_by.evaluator.choose(("load", self.site), list(loads))
        return loads[site] if site else None

    def contents(self, before: Invocation | None = None) -> Contents:
        """`before` is a processing of this image that has yet to happen."""
        if self.type == TENSOR_BUFFER:
            return self._initial
        dtype, shape, _ = self._initial
        is_processed = self.made_by.name == "process"
        load = (
            self.made_by if self.made_by.name == "fromBitmap" else None if is_processed else self._last_load()
        )
        if load:
            shape = _shape_loaded(load)
        # A processor resizes the image that it is given in place.
        uses = self.uses
        processings = {call.site.place for call in uses.passed if call.name == "process"}
        may_be_resized = uses.escapes or bool(processings - {before and before.site.place})
        harmless = self.made_by.evaluator.apis.known_names | _IMAGE_QUERIES
        may_be_resized |= any(call.name not in harmless for call in uses.received)
        return Contents(
            dtype, (None, None, shape[-1]) if shape and may_be_resized and not is_processed else shape
        )

    def as_bytes(self) -> TensorBytes:
        dtype, shape, _ = self.contents()
        size = byte_count(dtype, shape)
        load = self._last_load() if self.made_by.owner == TENSOR_BUFFER else None
        source = load.object(0) if load else None
        loaded, defect = None, None
        if isinstance(source, Buffer):
            loaded, defect = source.remaining(), source.defect(writing=True)
        elif isinstance(source, TensorBytes):
            loaded, defect = source.size, source.defect
        elif isinstance(source, Items) and load and load.name == "loadArray":
            loaded = byte_count(dtype, (source.length(),))
        if load and size is not None and loaded not in (None, size):
            unit = f"{loaded} bytes into a TensorBuffer of {size} bytes"
            flaw = Flaw.WRONG_ARRAY if load.name == "loadArray" else Flaw.WRONG_LOAD
            defect = Defect(flaw, f"{load.name} puts {unit}", (load.location(),))
        if dtype not in (None, DType.FLOAT32, DType.UINT8) and self.made_by.owner == TENSOR_BUFFER:
            defect = Defect(Flaw.UNSUPPORTED_TYPE, TENSOR_BUFFER, (self.made_by.location("alloc"),), dtype)
        return TensorBytes(self.made_by, dtype, shape, loaded if size is None else size, defect, self.finish)

    def finish(self, transfer: Transfer) -> Transfer:
        """Adds the pixels that it holds, and the faults of the buffer that they came in."""
        evaluator, finished = self.made_by.evaluator, [transfer]
        evaluator.without_forking(lambda: finished.append(self._follow(transfer)))
        return finished[-1]

    def _is_for_the_next_picture(self, load: Invocation) -> bool:
        """As in `image.load(bitmap); image = processor.process(image)`, when that is run again."""
        return load.site.frame.method is self.site.frame.method and load.precedes(self.made_by)

    def _follow(self, transfer: Transfer) -> Transfer:
        if self.image or self.escapes:
            return self.image.finish(transfer) if self.image else transfer
        loads = self.calls(*_LOADS)
        load = self._last_load()
        if self._initial.origin and all(map(self._is_for_the_next_picture, loads)):
            return self._initial.origin(transfer)
        load = load if loads else self.made_by if self.made_by.name == "fromBitmap" else None
        if load is None or (loads and self._initial.origin):
            return transfer
        source = load.value(0)
        if isinstance(source, Holder | TensorBytes):
            return source.finish(transfer) if source.finish else transfer
        if finish := handover(load, source):
            return finish(transfer)
        if load.name in ("load", "fromBitmap") and load.count == 1 and type_of(source) in (BITMAP, None):
            return replace(transfer, pixels=Pixels.of(RED, GREEN, BLUE, location=load.location("pixel")))
        return transfer


def _shape_loaded(load: Invocation) -> Shape | None:
    source = load.object(0)
    if isinstance(source, Bitmap):
        return source.height, source.width, 3
    if load.count == 2 and layout_of(source):
        return shape_in(load.object(1))
    # Only a bitmap is loaded without more being said, short of an RGB TensorBuffer.
    return (None, None, 3) if load.count == 1 else None


class Op(LibraryObject):
    @property
    def _name(self) -> str:
        return (self.made_by.owner or "").rpartition(".")[2].removesuffix("Op")

    def transform(self, pixels: Pixels) -> Pixels | None:
        at = self.made_by.location("pixel")
        if self._name == "TransformToGrayscale":
            return Pixels.of(LUMA, location=at) if pixels == Pixels.of(RED, GREEN, BLUE) else None
        if self._name not in ("Normalize", "Quantize", "Dequantize"):
            return pixels
        offset, scale = (floats_in(self.made_by, position) or [] for position in (0, 1))
        if self._name == "Normalize":
            return pixels.normalised(offset, scale, at)
        if len(offset) != 1 or len(scale) != 1 or not scale[0]:
            return pixels if offset == scale == [0] else None
        if self._name == "Quantize":
            return pixels.normalised([-offset[0] * scale[0]], scale, at)
        return pixels.normalised(offset, [1 / scale[0]], at)

    def apply(self, contents: Contents) -> Contents:
        call, (dtype, shape, _) = self.made_by, contents
        height, width, channels = shape if shape and len(shape) == 3 else (None, None, None)
        match self._name:
            case "Resize" | "ResizeWithCropOrPad":
                return Contents(dtype, (call.integer(0), call.integer(1), channels))
            case "Rot90":
                # A quarter turn keeps the number of bytes, which is all that the runtime looks at.
                return contents
            case "TransformToGrayscale":
                return Contents(dtype, (height, width, 1))
            case "Cast":
                return Contents(dtype_of(call.value(0)), shape)
        return Contents(self._dtype_after_scaling(dtype), shape)

    def _dtype_after_scaling(self, dtype: DType | None) -> DType | None:
        """Scaling gives floats, unless it changes nothing, in which case it is skipped."""
        offset, scale = (floats_in(self.made_by, position) for position in (0, 1))
        if dtype is DType.FLOAT32 or any(offset or ()) or set(scale or ()) - {0, 1}:
            return DType.FLOAT32
        return None if offset is None or scale is None else dtype


class Processor(LibraryObject):
    """An ImageProcessor or a TensorProcessor, and its builder."""

    def ops(self) -> list[Op] | None:
        """`None` unless every op is known and is added once, whatever happens."""
        adds, builds = self.calls("add"), self.calls("build")
        # Any other use is a method that R8 inlined or changed.
        is_plain = all(c.name in ("add", "build", "process") for c in self.uses.received)
        is_fixed = (
            is_plain
            and len(builds) == 1
            and all(add.site.frame == builds[0].site.frame and add.precedes(builds[0]) for add in adds)
        )
        if not is_fixed:
            return None
        ops = [add.object(0) for add in sorted(adds, key=lambda add: add.site.position)]
        return [op for op in ops if isinstance(op, Op)] if all(isinstance(op, Op) for op in ops) else None


def _process(processor: Processor, call: Invocation) -> Value:
    source, ops = call.object(0), processor.ops()
    is_image = "Image" in (processor.made_by.owner or "")
    contents = source.contents(before=call) if isinstance(source, Holder) else Contents(None, None)
    for op in ops or ():
        contents = op.apply(contents)

    def origin(transfer: Transfer) -> Transfer:
        transfer = source.finish(transfer) if isinstance(source, Holder) else transfer
        pixels = transfer.pixels
        for op in ops or ():
            pixels = pixels and op.transform(pixels)
        return replace(transfer, pixels=pixels)

    contents = Contents(None, None) if ops is None else contents._replace(origin=origin)
    return Holder(call, TENSOR_IMAGE if is_image else TENSOR_BUFFER, contents)


def _create_buffer(call: Invocation) -> Value:
    shape = shape_in(call.object(0)) if call.count > 1 else None
    return Holder(call, TENSOR_BUFFER, Contents(dtype_of(call.value(call.count - 1)), shape))


def _create_image(call: Invocation) -> Value:
    dtype = dtype_of(call.value(0)) if call.count and call.name == ir.CONSTRUCTOR else DType.UINT8
    return Holder(call, TENSOR_IMAGE, Contents(dtype, None))


def _convert(call: Invocation) -> Value:
    source = call.object(0)
    shape = source.contents().shape if isinstance(source, Holder) else None
    origin = source.finish if isinstance(source, Holder) else None
    return Holder(call, call.owner or TENSOR_BUFFER, Contents(dtype_of(call.value(1)), shape, origin))


def _tensor_buffer(image: Holder, call: Invocation) -> Value:
    buffer = Holder(image.made_by, TENSOR_BUFFER, image.contents())
    buffer.image = image
    return buffer


def _flatten(holder: Holder, call: Invocation) -> Value:
    is_fixed = holder.made_by.name == "createFixedSize" or holder.image is not None
    count = element_count(holder.contents().shape) if is_fixed else None
    if call.name == "getFloatArray":
        return Computed(call, "float[]", count)
    return UNKNOWN if count is None else count


def _map_asset(call: Invocation) -> Value:
    return app_files.asset(call, call.object(1), is_mapped=True)


def _labels(call: Invocation) -> Value:
    name = call.value(1)
    source = app_files.asset(call, name) if isinstance(name, str) else call.value(0)
    return lines_of(call, source, with_blanks=False)


class SupportModel(Interpreter):
    type = SUPPORT_MODEL


def _named_model(call: Invocation) -> ModelRef | None:
    mapped = files.reference_of(call.value(0)) if call.count == 3 else None
    return mapped or files.reference_of(_map_asset(call))


def register(apis: ApiTable) -> None:
    apis.method(Processor, "process")(_process)
    apis.function([TENSOR_BUFFER], "createFixedSize", "createDynamic")(_create_buffer)
    apis.function([TENSOR_IMAGE], ir.CONSTRUCTOR, "fromBitmap")(_create_image)
    apis.function([TENSOR_BUFFER, TENSOR_IMAGE], "createFrom")(_convert)
    apis.method(Holder, "getFlatSize", "getFloatArray")(_flatten)
    apis.function([f"{PACKAGE}.common.FileUtil"], "loadMappedFile", "loadByteFromFile")(_map_asset)
    apis.function([f"{PACKAGE}.common.FileUtil"], "loadLabels", "loadSingleColumnTextFile")(_labels)
    apis.text_openers.append(Sink([f"{PACKAGE}.common.FileUtil"], "loadLabels", None, label_list))
    SupportModel.loaded_by(apis, [SUPPORT_MODEL], "createModel", find_model=_named_model)
    apis.method(SupportModel, "getOutputTensorShape")(
        lambda model, call: shape_array(model_tensor(model, call), call)
    )
    apis.function(_OPS, ir.CONSTRUCTOR)(Op)
    apis.function(
        [f"{PACKAGE}.image.ImageProcessor$Builder", f"{PACKAGE}.common.TensorProcessor$Builder"],
        ir.CONSTRUCTOR,
    )(Processor)
    apis.fluent(Processor, "add", "build")
    apis.fluent(TensorBytes, "rewind", "order", "clear")
    apis.method(Holder, "getBuffer")(lambda holder, _: holder.as_bytes())
    apis.method(Holder, "getTensorBuffer")(_tensor_buffer)
    apis.harmless(*_LOADS)
