"""How TFLite sees each kind of Java object that is fed to it or filled by it."""

from collections.abc import Iterator

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Symbol, Value
from droidtf.code.facts import Defect, Flaw, Transfer
from droidtf.code.platforms.jvm.arrays import BOXES, STRING, Items, Layout, label_file, layout_of
from droidtf.code.platforms.jvm.buffers import BYTE_BUFFER, Buffer, element_of
from droidtf.code.platforms.jvm.dialect import type_of
from droidtf.code.platforms.jvm.handover import Finish, handover
from droidtf.code.platforms.sessions import places
from droidtf.core.records import replace
from droidtf.core.tensors import DType, Shape
from droidtf.core.usage import Access, Container
from droidtf.runtimes.tflite.calls_jvm import buffers

DATA_TYPE = "org.tensorflow.lite.DataType"
TENSOR_BUFFER = "org.tensorflow.lite.support.tensorbuffer.TensorBuffer"
TENSOR_IMAGE = "org.tensorflow.lite.support.image.TensorImage"
_TENSOR_LABEL = "org.tensorflow.lite.support.label.TensorLabel"


class TensorBytes(LibraryObject):
    """The ByteBuffer behind a TensorBuffer or a TensorImage. `made_by` is what made that."""

    type = BYTE_BUFFER

    def __init__(
        self,
        made_by: Invocation,
        dtype: DType | None,
        shape: Shape | None,
        size: int | None,
        defect: Defect | None = None,
        finish: Finish | None = None,
    ) -> None:
        super().__init__(made_by)
        self.dtype = dtype
        self.shape = shape
        self.size = size
        self.defect = defect
        self.finish = finish
        """Follows what was loaded into it."""


def dtype_of(value: Value) -> DType | None:
    """The dtype that a DataType constant stands for."""
    return (
        DType.__members__.get(value.name) if isinstance(value, Symbol) and value.owner == DATA_TYPE else None
    )


def _byte_size(constant: Symbol, _: Invocation) -> Value:
    dtype = dtype_of(constant)
    return (dtype and dtype.size) or UNKNOWN


def labellings(source: Invocation, tensor: int | str | None, depth: int = 0) -> Iterator[Transfer]:
    """Each TensorLabel that pairs a list of labels with the TensorBuffer that `source` gives."""
    for call in LibraryObject(source).uses.passed:
        if call.name == "process" and depth < 2:
            yield from labellings(call, tensor, depth + 1)
        elif (
            call.owner == _TENSOR_LABEL
            and isinstance(labels := call.object(0), Items)
            and (count := labels.length())
        ):
            file = label_file(count) or "its list of labels"
            yield Transfer(
                Access(
                    tensor, Container.TENSOR, capacity=count, label_file=file, locations=(call.location(),)
                )
            )


def transfer(call: Invocation, tensor: int | str, value: Value, *, is_feed: bool) -> Transfer:
    access = Access(tensor, locations=places(call, value))
    if isinstance(value, TensorBytes):
        labels = label_file(*value.shape or ())
        access = replace(access, dtype=value.dtype, shape=value.shape, capacity=value.size, label_file=labels)
        return Transfer(
            replace(access, container=Container.BYTE_BUFFER),
            value.defect,
            finish=value.finish if is_feed else None,
        )
    finish = handover(call, value, buffers.as_input if is_feed else buffers.as_output, is_output=not is_feed)
    if element := element_of(value):
        capacity = value.capacity if isinstance(value, Buffer) else None
        access = replace(access, capacity=capacity, label_file=label_file(capacity))
        if element is not DType.UINT8:
            return Transfer(replace(access, container=Container.TYPED_BUFFER, dtype=element), finish=finish)
        defect = value.defect(writing=is_feed) if isinstance(value, Buffer) else None
        return Transfer(replace(access, container=Container.BYTE_BUFFER), defect, finish=finish)
    layout = Layout(STRING, ()) if is_feed and type_of(value) == STRING else layout_of(value)
    if type_of(value) in (TENSOR_BUFFER, TENSOR_IMAGE) or (layout and layout.element in BOXES):
        return Transfer(access, Defect(Flaw.UNSUPPORTED_TYPE, type_of(value) or "an array of boxed numbers"))
    if layout is None:
        return Transfer(access)
    return Transfer(
        replace(
            access,
            container=Container.ARRAY,
            dtype=layout.dtype,
            shape=layout.shape,
            label_file=layout.label_file,
        ),
        finish=finish,
    )


def register(apis: ApiTable) -> None:
    buffers.register(apis)
    apis.classes.update([DATA_TYPE, _TENSOR_LABEL])
    apis.method(Symbol, "byteSize")(_byte_size)
