"""The Interpreter of TensorFlow Lite and LiteRT, and the Support library on top of it.

The releases named here are those in which the Android libraries, run on Linux, change their behaviour.


ARRAY: `dtype` and the array's own `shape`, with `None` for a length that is not known.
A boxed scalar has shape `()`.
BYTE_BUFFER: `capacity` bytes. A TensorBuffer or TensorImage comes as this too; its `dtype` and
`shape` only help to explain a mismatch.
TYPED_BUFFER: `capacity` elements of `dtype`.
TENSOR: an output that the library allocates, as Model Binding does. With `label_file`,
`capacity` is the number of labels that a TensorLabel pairs with it.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from droidtf.checks.usage import source_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact, Unit
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.releases import Release, Version
from droidtf.core.tensors import DType, byte_count
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Tensor

_ARTIFACT = "tensorflow-lite"
_KNOWN_SINCE: Mapping[DType | None, Version] = {
    DType.INT8: (2, 2, 0),
    DType.BOOL: (2, 4, 0),
    DType.INT16: (2, 6, 0),
}
_ROOMY_OUTPUTS_SINCE = (2, 3, 0)
# The TfLiteType of each dtype that some or all releases of the Java API do not know.
_TYPE_CODES: Mapping[DType | None, int] = {
    DType.BOOL: 6,
    DType.INT16: 7,
    DType.COMPLEX64: 8,
    DType.INT8: 9,
    DType.FLOAT16: 10,
    DType.FLOAT64: 11,
    DType.COMPLEX128: 12,
    DType.UINT64: 13,
    DType.UINT32: 16,
    DType.UINT16: 17,
}

_THROWN = "java.lang.IllegalArgumentException: "
_BYTES = ((DType.UINT8, DType.INT8), (DType.INT8, DType.UINT8))
_BYTES_OR_TEXT = (*_BYTES, (DType.UINT8, DType.STRING), (DType.INT8, DType.STRING))


def _wrong_type(model: Value, app: Value, java_class: str) -> str:
    compatible = DType.UINT8 if app.dtype is DType.INT8 else app.dtype
    return (
        f"{_THROWN}Cannot convert between a TensorFlowLite tensor with type {str(model.dtype).upper()} and "
        f"a Java object of type {java_class} (which is compatible with the TensorFlowLite type "
        f"{str(compatible).upper()})."
    )


def _wrong_bytes(to_or_from: str, from_or_to: str, *, typed: bool) -> Consequence:
    def crash(model: Value, app: Value) -> str:
        width = (model.dtype.size or 1) if typed and model.dtype else 1
        return (
            f"{_THROWN}Cannot copy {to_or_from} a TensorFlowLite tensor ({model.name}) with "
            f"{(model.size or 0) * width} bytes {from_or_to} a Java Buffer "
            f"with {(app.size or 0) * width} bytes."
        )

    return Consequence(crash)


def _unknown(direction: Direction, key: str | int, names: Sequence[str]) -> str:
    noun = direction.noun
    if isinstance(key, int):
        return f"{_THROWN}Invalid {noun} Tensor index: {key}"
    indexes = ", ".join(f"{name}={position}" for position, name in enumerate(names))
    return (
        f"{_THROWN}Input error: '{key}' is not a valid name for any {noun}. "
        f"Names of {noun}s and their indexes are {{{indexes}}}"
    )


def _unknown_signature(key: str, keys: Sequence[str]) -> str:
    if key:
        return f"{_THROWN}Input error: Signature {key} not found."
    return (
        f"{_THROWN}Input error: SignatureDef signatureKey should not be null. null is only allowed if the "
        f"model has a single Signature. Available Signatures: [{', '.join(keys)}]"
    )


def _failed_run(message: str) -> str:
    if "failed to prepare" in message:
        return (
            "java.lang.IllegalStateException: Internal error: "
            f"Unexpected failure when preparing tensor allocations: {message}"
        )
    return f"{_THROWN}Internal error: Failed to run on the given Interpreter: {message}"


_WRONG_SHAPE = Consequence(
    lambda model, app: (
        f"{_THROWN}Cannot copy from a TensorFlowLite tensor ({model.name}) with shape {model.dims} "
        f"to a Java object with shape {app.dims}."
    )
)
_WRONG_LABELS = Consequence(
    lambda model, app: (
        f"{_THROWN}Label number {app.size} mismatch the shape on axis "
        f"{next((axis for axis, size in enumerate(model.shape or ()) if size != 1), 0)}"
    )
)

_ARRAY = Demands(
    needs=(Fact.DTYPE, Fact.SHAPE),
    line=source_snippets.array,
    dtype=Consequence(lambda model, app: _wrong_type(model, app, app.class_name)),
    alike=_BYTES_OR_TEXT,
    carries=frozenset(DType) - {DType.FLOAT64},
    foreign=Consequence(
        lambda _model, app: f"{_THROWN}DataType error: cannot resolve DataType of {app.class_name}",
        effect="the Java API has no double tensors",
    ),
)
_BYTE_BUFFER = Demands(
    needs=(Fact.SIZE,),
    line=source_snippets.byte_buffer,
    dtype=Consequence(
        severity=Severity.WARNING, effect="the bytes are copied as they are, so the values are wrong"
    ),
    alike=_BYTES_OR_TEXT,
    unit=Unit.BYTES,
)
_TYPED_BUFFER = replace(
    _ARRAY,
    needs=(Fact.DTYPE, Fact.SIZE),
    line=source_snippets.typed_buffer,
    dtype=Consequence(lambda model, app: _wrong_type(model, app, f"java.nio.Heap{app.title}Buffer")),
    foreign=replace(
        _ARRAY.foreign,
        crash=lambda _model, _app: (
            f"{_THROWN}DataType error: cannot resolve DataType of java.nio.HeapDoubleBuffer"
        ),
    ),
)
_BYTES_IN = _wrong_bytes("to", "from", typed=False)
_VALUES_IN = _wrong_bytes("to", "from", typed=True)

_INTERPRETER = Contract(
    feeds={
        Container.ARRAY: replace(_ARRAY, shapes_tensor=True),
        Container.BYTE_BUFFER: replace(_BYTE_BUFFER, too_small=_BYTES_IN, too_large=_BYTES_IN),
        Container.TYPED_BUFFER: replace(_TYPED_BUFFER, too_small=_VALUES_IN, too_large=_VALUES_IN),
    },
    reads={
        Container.ARRAY: replace(_ARRAY, rank=_WRONG_SHAPE, dimension=_WRONG_SHAPE),
        Container.BYTE_BUFFER: replace(_BYTE_BUFFER, too_small=_wrong_bytes("from", "to", typed=False)),
        Container.TYPED_BUFFER: replace(_TYPED_BUFFER, too_small=_wrong_bytes("from", "to", typed=True)),
        Container.TENSOR: Demands(
            needs=(), unit=Unit.LABELS, too_small=_WRONG_LABELS, too_large=_WRONG_LABELS
        ),
    },
    unknown=_unknown,
    unknown_key=lambda direction, key: f"{_THROWN}Input error: {direction.noun} {key} not found.",
    unknown_signature=_unknown_signature,
    unfed=Consequence(severity=Severity.WARNING, effect="it runs on whatever that tensor's memory holds"),
    failed_run=_failed_run,
)

_OLD_BYTES = Consequence(
    lambda model, app: (
        f"{_THROWN}Cannot convert between a TensorFlowLite buffer with {model.size} bytes "
        f"and a ByteBuffer with {app.size} bytes."
    )
)
_OLD_SHAPE = Consequence(
    lambda model, app: (
        f"{_THROWN}Cannot copy between a TensorFlowLite tensor with shape {model.dims} "
        f"and a Java object with shape {app.dims}."
    )
)
_OLD_BYTE_BUFFER = replace(_BYTE_BUFFER, too_small=_OLD_BYTES, too_large=_OLD_BYTES)

_EARLY_INTERPRETER = replace(
    _INTERPRETER,
    feeds={**_INTERPRETER.feeds, Container.BYTE_BUFFER: _OLD_BYTE_BUFFER},
    reads={
        **_INTERPRETER.reads,
        Container.ARRAY: replace(_ARRAY, rank=_OLD_SHAPE, dimension=_OLD_SHAPE),
        Container.BYTE_BUFFER: _OLD_BYTE_BUFFER,
    },
)
_UNKNOWN_DTYPE = Consequence(
    lambda model, _app: (
        f"{_THROWN}DataType error: DataType {_TYPE_CODES[model.dtype]} is not recognized in Java."
    ),
    effect="the Java API refuses such a tensor, even through a ByteBuffer",
)


@cache
def interpreter(release: Release | None) -> Contract:
    """LiteRT, and a release that is not known, behave as the last TensorFlow Lite."""
    version = release.version if release and release.artifact == _ARTIFACT else None
    unknown: dict[DType | None, Release | None] = dict.fromkeys(_TYPE_CODES.keys() - _KNOWN_SINCE.keys())
    for dtype, since in _KNOWN_SINCE.items():
        if version and version < since:
            unknown[dtype] = Release(_ARTIFACT, since)
    contract = _EARLY_INTERPRETER if version and version < _ROOMY_OUTPUTS_SINCE else _INTERPRETER
    feeds, reads = (
        {
            kind: replace(demands, unknown_dtypes=unknown, unknown_dtype=_UNKNOWN_DTYPE)
            for kind, demands in side.items()
        }
        for side in (contract.feeds, contract.reads)
    )
    return replace(contract, feeds=feeds, reads=reads)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        return interpreter(usage.release)

    def stated(self, access: Access, usage: Usage, direction: Direction, tensor: Tensor | None) -> Access:
        if access.container:
            return access
        if source_snippets.has_primitive(access.dtype):
            return replace(access, container=Container.ARRAY, capacity=None)
        # Java has no array of this dtype, so the app must be using a ByteBuffer.
        capacity = byte_count(access.dtype, access.shape)
        return replace(access, container=Container.BYTE_BUFFER, capacity=capacity)


PART = _Strictness()
