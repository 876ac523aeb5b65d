"""What the plugin makes of the Dart object that it is given for a tensor."""

from droidtf.code import dart_types as types
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import Value, type_of
from droidtf.code.facts import Defect, Flaw, Transfer
from droidtf.code.platforms.dart import typed_data
from droidtf.code.platforms.dart.layouts import layout_of
from droidtf.code.platforms.dart.lists import DartList
from droidtf.code.platforms.dart.pixels import pixels_in
from droidtf.code.platforms.dart.typed_data import BYTE_BUFFER, BYTE_DATA, BYTES, TypedData
from droidtf.code.platforms.sessions import places
from droidtf.core.records import replace
from droidtf.core.tensors import DType, element_count
from droidtf.core.usage import Access, Container
from droidtf.models.model import Model

_DTYPES: dict[str | None, DType] = {types.DOUBLE: DType.FLOAT32, types.INT: DType.INT32, BYTES: DType.UINT8}


def feed(call: Invocation, key: int | str, value: Value) -> Transfer:
    if transfer := _as_bytes(call, key, value):
        return replace(
            transfer, defect=transfer.defect or typed_data.byte_order_defect(value), pixels=pixels_in(value)
        )
    layout, at = layout_of(value), places(call, value)
    if layout is None:
        return Transfer(Access(key, Container.ARRAY, locations=at))
    dtype = _DTYPES.get(layout.element) or _DTYPES.get(types.element_of(layout.element))
    return Transfer(
        Access(key, Container.ARRAY, dtype, layout.shape, locations=at),
        _fault(layout.fault),
        pixels=pixels_in(value),
    )


def copied_in(call: Invocation, key: int, value: Value) -> Transfer:
    """`Tensor.setTo` resizes nothing, so only the number of values counts."""
    transfer = feed(call, key, value)
    access = transfer.access
    if access.container is Container.ARRAY:
        access = replace(
            access, container=Container.TYPED_BUFFER, shape=None, capacity=element_count(access.shape)
        )
    return replace(transfer, access=access)


def as_taken(feed: Transfer, model: Model, is_early: bool | None) -> Transfer:
    """A float input takes any number, so it does not matter which kind a list holds."""
    access = feed.access
    tensor = None if access.tensor is None else model.find_input(access.tensor)
    is_open = (
        access.dtype is None and access.container is not Container.BYTE_BUFFER and access.shape is not None
    )
    if is_open and is_early is False and tensor and tensor.dtype is DType.FLOAT32:
        return replace(feed, access=replace(access, dtype=DType.FLOAT32))
    return feed


def read(call: Invocation, key: int | str, value: Value) -> Transfer:
    """The outer list's items are replaced, so its own type decides what it can take."""
    if transfer := _as_bytes(call, key, value):
        # A Uint8List has to be of the exact length, and a ByteBuffer is filled as far as it goes.
        container = Container.TYPED_BUFFER if type_of(value) == BYTES else Container.BYTE_BUFFER
        return replace(transfer, access=replace(transfer.access, container=container))
    layout, at = layout_of(value), places(call, value)
    type_ = value.type if isinstance(value, DartList) else ""
    leaf = type_.rstrip("[]")
    defect = _fault(layout.fault if layout else None)
    if leaf != type_ and types.is_list(leaf):
        defect = Defect(Flaw.UNSUPPORTED_TYPE, leaf.rpartition(".")[2])
    container = Container.TENSOR if leaf in (types.DYNAMIC, types.NUM) else Container.ARRAY
    dtype = _DTYPES.get(types.element_of(leaf) or leaf)
    shape, labels = (layout.shape, layout.label_file) if layout else (None, None)
    return Transfer(Access(key, container, dtype, shape, label_file=labels, locations=at), defect)


def _as_bytes(call: Invocation, key: int | str, value: Value) -> Transfer | None:
    if type_of(value) not in (BYTES, BYTE_BUFFER, BYTE_DATA):
        return None
    backing = value.backing if isinstance(value, TypedData) else value
    dtype = None if type_of(backing) == BYTES else typed_data.DTYPES.get(type_of(backing) or "")
    size, at = typed_data.byte_length(value), places(call, backing)
    defect = Defect(Flaw.UNSUPPORTED_TYPE, "ByteData") if type_of(value) == BYTE_DATA else None
    return Transfer(Access(key, Container.BYTE_BUFFER, dtype, capacity=size, locations=at), defect)


def _fault(text: str | None) -> Defect | None:
    return Defect(Flaw.WRONG_LOAD, text) if text else None
