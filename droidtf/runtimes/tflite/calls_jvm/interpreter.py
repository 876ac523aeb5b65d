"""The TFLite and LiteRT interpreter."""

from collections.abc import Callable, Iterable

from droidtf.code import ir
from droidtf.code.buffer_faults import BufferFault
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import NativeSide
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Symbol, Value
from droidtf.code.facts import Fact, Run, Transfer
from droidtf.code.platforms import app_files
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.arrays import Computed, items_of, label_file, shape_in
from droidtf.code.platforms.jvm.collections import entries_of
from droidtf.code.platforms.jvm.dialect import type_of
from droidtf.code.platforms.sessions import Session, model_of
from droidtf.core.records import replace
from droidtf.core.tensors import byte_count, element_count
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Tensor
from droidtf.runtimes.tflite import RUNTIME
from droidtf.runtimes.tflite.calls_jvm import buffers, delegates
from droidtf.runtimes.tflite.calls_jvm.names import INTERPRETER, INTERPRETER_API, PACKAGE, RESTORED, WRAPPER
from droidtf.runtimes.tflite.calls_jvm.values import DATA_TYPE, TensorBytes, labellings, transfer

SUPPORT_MODEL = f"{PACKAGE}.support.model.Model"
OWNERS = (INTERPRETER, INTERPRETER_API, f"{PACKAGE}.InterpreterImpl", RESTORED)


class Interpreter(Session):
    runtime = RUNTIME
    type = INTERPRETER

    @classmethod
    def asks_for_gpu(cls, load: Invocation) -> bool:
        return delegates.adds_gpu_delegate(load)

    @classmethod
    def load_faults(cls, call: Invocation) -> tuple[BufferFault, ...]:
        return buffers.model_faults(call)

    def resizes(self) -> list[Invocation] | None:
        """`None` if a resize may have gone unseen."""
        evaluator = self.made_by.evaluator
        if evaluator.index.invocations("resizeInput", OWNERS):
            return None if self.escapes else self.calls("resizeInput")
        return []


class LabelledBytes(TensorBytes):
    """In minified code, where no TensorLabel is left to look for."""

    label_count: Callable[[], int | None]


class TensorName(str):
    """What `getOutputIndex` gives: a position, which the code knows by its name."""


class ModelTensor(LibraryObject):
    def __init__(self, made_by: Invocation, tensor: Tensor | None, is_resized: bool) -> None:
        super().__init__(made_by)
        self.dtype = tensor.dtype if tensor else None
        self.quantization = tensor.quantization if tensor else None
        self.shape = tensor.initial_shape if tensor and not is_resized else None


def _position(call: Invocation) -> Value:
    return TensorName(name) if (name := call.text(0)) else UNKNOWN


def model_tensor(session: Interpreter, call: Invocation) -> ModelTensor:
    model, key = session.model, call.key(0)
    tensor = None
    if model and isinstance(key, int | TensorName):
        tensor = model.find_input(key) if "Input" in call.name else model.find_output(key)
    return ModelTensor(call, tensor, session.resizes() != [])


def _tensor(call: Invocation) -> Value:
    return model_tensor(session, call) if (session := Interpreter.used_by(call)) else UNKNOWN


def _count(session: Interpreter, call: Invocation) -> Value:
    model = session.model
    return len(model.inputs if "Input" in call.name else model.outputs) if model else UNKNOWN


def shape_array(tensor: ModelTensor, call: Invocation) -> Value:
    if tensor.shape is None:
        return Computed(call, "int[]", None)
    return Computed.of(call, "int[]", [UNKNOWN if size is None else size for size in tensor.shape])


def _describe(tensor: ModelTensor, call: Invocation) -> Value:
    if call.name == "dataType":
        return Symbol(DATA_TYPE, tensor.dtype.name) if tensor.dtype else UNKNOWN
    sizes = {
        "numBytes": byte_count(tensor.dtype, tensor.shape),
        "numElements": element_count(tensor.shape),
        "numDimensions": None if tensor.shape is None else len(tensor.shape),
    }
    return UNKNOWN if sizes[call.name] is None else sizes[call.name]


def _run(call: Invocation) -> Fact | None:
    if call.count != 2:
        # A reference such as `interpreter::run` shows no arguments.
        is_reference = call.owner in OWNERS and call.count == 1
        return run_of(call, [_unknown(call)], [_unknown(call)]) if is_reference else None
    if SUPPORT_MODEL in (call.owner, type_of(call.receiver)):
        return _run_many(call)
    feeds = [] if call.is_null(0) else [transfer(call, 0, call.object(0), is_feed=True)]
    reads = [] if call.is_null(1) else _transfers(call, 0, call.object(1), is_feed=False)
    return run_of(call, feeds, reads)


def _run_many(call: Invocation) -> Fact:
    inputs = items_of(call.object(0))
    feeds = [transfer(call, position, value, is_feed=True) for position, value in enumerate(inputs or ())]
    if inputs is None:
        feeds.append(_unknown(call))
    return run_of(call, feeds, _from_map(call, 1, is_feed=False), all_feeds_known=inputs is not None)


def _run_signature(call: Invocation) -> Fact:
    key = "" if call.count < 3 or call.is_null(2) else call.text(2)
    if key is None:
        return run_of(call, [_unknown(call)], [_unknown(call)])
    feeds, reads = _from_map(call, 0, is_feed=True), _from_map(call, 1, is_feed=False)
    return run_of(
        call, feeds, reads, all_feeds_known=all(feed.access.tensor for feed in feeds), signature=key
    )


def _transfers(call: Invocation, tensor: int | str, value: Value, *, is_feed: bool) -> list[Transfer]:
    labels: Iterable[Transfer] = ()
    if isinstance(value, LabelledBytes) and not is_feed:
        count, at = value.label_count(), (value.made_by.location(),)
        access = Access(tensor, Container.TENSOR, capacity=count, label_file=label_file(count), locations=at)
        labels = [Transfer(access)] if count else []
    elif isinstance(value, TensorBytes) and not is_feed:
        labels = labellings(value.made_by, tensor)
    return [transfer(call, tensor, value, is_feed=is_feed), *labels]


def _unknown(call: Invocation) -> Transfer:
    return Transfer(Access(None, locations=(call.location(),)))


def _from_map(call: Invocation, position: int, *, is_feed: bool) -> list[Transfer]:
    held = entries_of(call.object(position), call)
    transfers = [
        replace(each, is_certain=is_certain)
        for key, put, is_certain in held.entries
        if isinstance(key, int | str) and not put.is_null(1)
        for each in _transfers(call, key, put.object(1), is_feed=is_feed)
    ]
    return transfers if held.is_complete else [*transfers, _unknown(call)]


def run_of(
    call: Invocation,
    feeds: list[Transfer],
    reads: list[Transfer],
    *,
    all_feeds_known: bool = False,
    signature: str | None = None,
) -> Run:
    session = Interpreter.used_by(call) if call.owner in OWNERS else call.receiver
    if isinstance(session, Interpreter):
        feeds = [_resized(feed, session, call) for feed in feeds]
    usage = Usage(
        Api(RUNTIME), all_feeds_known=all_feeds_known, signature=signature, locations=(call.location(),)
    )
    return Run(model_of(session), usage, tuple(feeds), tuple(reads))


def _resized(feed: Transfer, session: Interpreter, run: Invocation) -> Transfer:
    resizes = session.resizes()
    mine = [r for r in resizes or () if not isinstance(key := r.key(0), int) or key == feed.access.tensor]
    if resizes is not None and not mine:
        return feed
    is_settled = len(mine) == 1 and mine[0].key(0) == feed.access.tensor and mine[0].precedes(run)
    if feed.access.container is Container.ARRAY:
        # An array brings its own shape, whatever the input was resized to.
        return replace(feed, access=replace(feed.access, resized=True))
    shape = shape_in(mine[0].object(1)) if is_settled else None
    return replace(feed, access=replace(feed.access, resized=True, shape=shape))


def register(apis: ApiTable) -> None:
    apis.asking.update(("getInputTensor", "getOutputTensor", "getOutputTensorShape"))
    # By name, because the demo apps and R8's renamed classes live in this package too.
    apis.own(
        rf"{PACKAGE}\.((Interpreter|Native|Tensor|DataType|Delegate)\w*(\$|$)|(support|task|gpu|nnapi|flex)\.)"
    )
    Interpreter.loaded_by(
        apis,
        (*OWNERS, f"{PACKAGE}.InterpreterFactory"),
        ir.CONSTRUCTOR,
        "create",
        find_model=lambda call: files.reference_of(
            app_files.file(call, v) if isinstance(v := call.object(0), str) else v
        ),
    )
    apis.function(OWNERS, "getInputIndex", "getOutputIndex")(_position)
    apis.method(Interpreter, "getInputIndex", "getOutputIndex")(lambda _, call: _position(call))
    apis.function(OWNERS, "getInputTensor", "getOutputTensor")(_tensor)
    apis.method(Interpreter, "getInputTensor", "getOutputTensor")(model_tensor)
    apis.method(Interpreter, "getInputTensorCount", "getOutputTensorCount")(_count)
    apis.method(ModelTensor, "shape")(shape_array)
    apis.method(ModelTensor, "numBytes", "numElements", "numDimensions", "dataType")(_describe)
    apis.sink([*OWNERS, SUPPORT_MODEL], "run", receiver=Interpreter)(_run)
    apis.sink(OWNERS, "runForMultipleInputsOutputs", receiver=Interpreter)(_run_many)
    apis.sink(OWNERS, "runSignature", receiver=Interpreter)(_run_signature)
    apis.extenders += [
        ([f"{owner}$Options" for owner in OWNERS], name) for name in ("addDelegate", "addDelegateFactory")
    ]
    delegates.register(apis)
    apis.harmless("resizeInput")
    apis.native_sides.append(
        NativeSide(
            runtime=RUNTIME,
            library="libtensorflowlite_jni.so",
            entry_class=INTERPRETER,
            entry_method=ir.CONSTRUCTOR,
            native_class=WRAPPER,
            unless=("com.google.android.gms.tflite",),
        )
    )
