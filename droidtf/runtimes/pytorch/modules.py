"""The Java API that PyTorch Mobile and ExecuTorch have in common: a Module runs a method on boxed tensors."""

from collections.abc import Iterator, Sequence
from functools import partial

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Symbol, Value
from droidtf.code.facts import ModelRef, Run, Transfer
from droidtf.code.pixels import BLUE, GREEN, RED, WHITE, Pixels
from droidtf.code.platforms import app_files
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.arrays import floats_in, layout_of, length_of, shape_in, varargs
from droidtf.code.platforms.jvm.bitmaps import Bitmap
from droidtf.code.platforms.jvm.buffers import Buffer, element_of
from droidtf.code.platforms.jvm.handover import Finish, by_library, handover
from droidtf.code.platforms.sessions import Session, model_of, places
from droidtf.code.timeline.actions import add_step, leave_alone
from droidtf.core.findings import Finding, Severity, Subject
from droidtf.core.records import replace
from droidtf.core.tensors import DType, element_count, format_shape
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Tensor
from droidtf.runtimes.pytorch.reader import MAIN

_DTYPES = {
    "Byte": DType.INT8,
    "UnsignedByte": DType.UINT8,
    "Int": DType.INT32,
    "Long": DType.INT64,
    "Float": DType.FLOAT32,
    "Double": DType.FLOAT64,
}
_READS = {f"getDataAs{name}Array": dtype for name, dtype in _DTYPES.items()}
_FROM_IMAGES = ("bitmapToFloat32Tensor", "imageYUV420CenterCropToFloat32Tensor")
_TORCHVISION = {
    "TORCHVISION_NORM_MEAN_RGB": (0.485, 0.456, 0.406),
    "TORCHVISION_NORM_STD_RGB": (0.229, 0.224, 0.225),
}


class JavaTensor(LibraryObject):
    pass


class Boxed(LibraryObject):
    """An IValue or an EValue."""


def model_at(call: Invocation) -> ModelRef | None:
    if call.name == "loadModuleFromAsset":
        return files.reference_of(app_files.asset(call, call.object(1)))
    return files.reference_of(files.file_at(call, 0))


def run_of(call: Invocation, kind: type[Session], reads: Sequence[Transfer]) -> Run:
    """`reads` go by position."""
    session, is_main = kind.used_by(call), call.name == MAIN
    model, method = session and session.model, MAIN if is_main else call.text(0)
    arguments = varargs(call, 0 if is_main else 1) if method else None
    feeds = [
        Transfer(_feed(call, at, value), finish=_origin(value)) for at, value in enumerate(arguments or ())
    ]
    usage = Usage(Api(kind.runtime), all_feeds_known=bool(feeds) and is_main, locations=(call.location(),))
    reference = model_of(session)
    misuses = tuple(each for feed in feeds for each in _check_data(reference, feed.access))
    if arguments is None:
        feeds = [Transfer(Access(None, locations=usage.locations))]
    if model and model.signatures and method and (method != MAIN or MAIN not in model.signatures):
        usage = replace(usage, signature=method)
        if signature := model.signatures.get(method):
            feeds = [_named(feed, list(signature.inputs.values())) for feed in feeds]
            reads = [_named(read, list(signature.outputs.values())) for read in reads]
    return Run(reference, usage, tuple(feeds), tuple(reads) if method else (), misuses=misuses)


def _named(transfer: Transfer, tensors: Sequence[Tensor]) -> Transfer:
    """Positions are the main method's, so another method's tensors go by name."""
    at = transfer.access.tensor
    if not isinstance(at, int):
        return transfer
    name = tensors[at].name if 0 <= at < len(tensors) else str(at)
    return replace(transfer, access=replace(transfer.access, tensor=name))


def _feed(run: Invocation, position: int, boxed: Value) -> Access:
    tensor = boxed.made_by.object(0) if isinstance(boxed, Boxed) else None
    access = Access(position, Container.TENSOR, locations=places(run, tensor))
    if not isinstance(tensor, JavaTensor):
        return access
    make = tensor.made_by
    if make.name in _FROM_IMAGES:
        return replace(access, dtype=DType.FLOAT32, shape=(1, 3, *_height_and_width(make)))
    data = make.object(0)
    if make.count > 2 and element_of(data) is DType.UINT8:
        return replace(access, shape=shape_in(make.object(1)))  # The bytes may stand for a stated dtype.
    layout = layout_of(data)
    dtype = layout.dtype if layout else element_of(data)
    length = (
        data.capacity if isinstance(data, Buffer) else length_of(data, make, next(iter(make.registers), None))
    )
    # Java's bytes are signed unless the call says otherwise, and its shorts stand for half floats.
    signed = {DType.UINT8: DType.INT8, DType.INT16: None}.get(dtype, dtype) if dtype else None
    dtype = DType.UINT8 if make.name == "fromBlobUnsigned" else signed
    return replace(access, dtype=dtype, shape=shape_in(make.object(1)), capacity=length, is_flat=True)


def _origin(boxed: Value) -> Finish | None:
    tensor = boxed.made_by.object(0) if isinstance(boxed, Boxed) else None
    if not isinstance(tensor, JavaTensor):
        return None
    make = tensor.made_by
    return (
        by_library(partial(_pixels, make), make)
        if make.name in _FROM_IMAGES
        else handover(make, make.object(0))
    )


def _pixels(make: Invocation) -> Pixels | None:
    """TensorImageUtils takes the mean and the std for levels from 0 to 1, then perhaps a memory format."""
    has_format = make.count == 4 or make.count == (8 if make.name == _FROM_IMAGES[0] else 7)
    mean, std = (_statistics(make, make.count - has_format - back) for back in (2, 1))
    if mean is None or std is None:
        return None
    # Whatever the format in memory, the tensor's shape is planar.
    levels = Pixels.of(RED, GREEN, BLUE, is_planar=True)
    return levels.normalised(mean, std, make.location("pixel"), unit=WHITE)


def _statistics(make: Invocation, position: int) -> Sequence[float] | None:
    value = make.value(position)
    return _TORCHVISION.get(value.name) if isinstance(value, Symbol) else floats_in(make, position)


def _height_and_width(make: Invocation) -> tuple[int | None, int | None]:
    if make.name != "bitmapToFloat32Tensor":
        return make.integer(3), make.integer(2)
    if make.count >= 7:
        return make.integer(4), make.integer(3)
    bitmap = make.value(0)
    return (bitmap.height, bitmap.width) if isinstance(bitmap, Bitmap) else (None, None)


def _check_data(model: ModelRef | None, feed: Access) -> Iterator[Finding]:
    wanted = element_count(feed.shape)
    if None not in (wanted, feed.capacity) and wanted != feed.capacity:
        yield Finding(
            "feed-size",
            Severity.ERROR,
            Subject(model.key if model else "Tensor.fromBlob", f"input {feed.tensor}"),
            f"the app makes input {feed.tensor} from {feed.capacity:,} values, "
            f"but the shape that it passes needs {wanted:,} ({format_shape(feed.shape)})",
            f"java.lang.IllegalArgumentException: Inconsistent data capacity:{feed.capacity} "
            f"and shape number elements:{wanted}",
            "give Tensor.fromBlob as many values as the product of the shape",
            feed.locations,
        )


def reads_of(run: Invocation, position: Value, boxed: Invocation) -> Iterator[Transfer]:
    """What the app takes one of a run's results to be. `boxed` is the call that gives it."""
    for unbox in LibraryObject(boxed).calls("toTensor"):
        tensor = LibraryObject(unbox)
        at = position if isinstance(position, int) else None
        is_certain = run.precedes(unbox) or unbox.site.frame.method is not run.site.frame.method
        # An app that asks for the dtype takes the branch that suits it.
        is_examined = tensor.calls("dtype") or len({read.name for read in tensor.calls(*_READS)}) > 1
        read = None if is_examined else next(iter(tensor.calls(*_READS)), None)
        dtype, place = _READS[read.name] if read else None, (read or unbox).location()
        yield Transfer(Access(at, Container.TENSOR, dtype, locations=(place,)), is_certain=is_certain)


def positions_taken(array: Invocation) -> Iterator[tuple[Value, Invocation]]:
    """Each position that the app takes from the array that this call gives."""
    for get in LibraryObject(array).calls("get", "first", "component1", "component2", "component3"):
        yield get.key(0) if get.name == "get" else 0 if get.name == "first" else int(get.name[-1]) - 1, get


def register(apis: ApiTable, package: str, box: str, image_utils: Sequence[str] = ()) -> None:
    tensor = [f"{package}.Tensor"]
    apis.function(tensor, "fromBlob", "fromBlobUnsigned")(JavaTensor)
    add_step(apis, leave_alone, "fromBlob", "fromBlobUnsigned")
    apis.function(image_utils, *_FROM_IMAGES)(JavaTensor)
    apis.function([f"{package}.{box}"], "from")(Boxed)
    for name in ("Byte", "Int", "Long", "Float", "Double"):
        apis.function(tensor, f"allocate{name}Buffer")(_allocate)


def _allocate(call: Invocation) -> Value:
    return Buffer(call, f"java.nio.{call.name.removeprefix('allocate')}", call.integer(0))
