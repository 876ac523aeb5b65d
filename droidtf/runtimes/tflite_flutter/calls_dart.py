"""`Interpreter`, `IsolateInterpreter` and `Tensor`."""

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.uses import uses_of
from droidtf.code.engine.values import UNKNOWN, Symbol, Unknown, Value
from droidtf.code.facts import Fact, ModelRef, Run, Transfer
from droidtf.code.platforms.dart import files, typed_data
from droidtf.code.platforms.dart.dialect import named
from droidtf.code.platforms.dart.layouts import shape_in
from droidtf.code.platforms.dart.lists import items_of, known_list
from droidtf.code.platforms.dart.maps import entries_of
from droidtf.code.platforms.sessions import Session, model_of
from droidtf.core.records import replace
from droidtf.core.tensors import byte_count, element_count
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Tensor
from droidtf.runtimes.tflite_flutter import RUNTIME, helper, transfers
from droidtf.runtimes.tflite_flutter.strictness import EARLY, INVOKE, REWRITTEN

INTERPRETER, ISOLATE, TENSOR_TYPE = (
    f"tflite_flutter.{n}" for n in ("Interpreter", "IsolateInterpreter", "TensorType")
)
OWNERS = (INTERPRETER, ISOLATE)


class Interpreter(Session):
    runtime = RUNTIME
    type = INTERPRETER

    def tensors(self, call: Invocation) -> list[Tensor] | None:
        model = self.model
        return None if model is None else list(model.inputs if "Input" in call.name else model.outputs)

    def resizes(self) -> list[Invocation] | None:
        """`None` if one may have gone unseen."""
        if not self.made_by.evaluator.index.invocations("resizeInputTensor", OWNERS):
            return []
        return None if self.escapes else self.calls("resizeInputTensor")


class ModelTensor(LibraryObject):
    def __init__(self, made_by: Invocation, session: Interpreter, position: Value) -> None:
        super().__init__(made_by)
        tensors = session.tensors(made_by) or []
        tensor = tensors[position] if isinstance(position, int) and 0 <= position < len(tensors) else None
        self.dtype = tensor.dtype if tensor else None
        self.shape = tensor.initial_shape if tensor and session.resizes() == [] else None


def _is_early(call: Invocation) -> bool | None:
    plugin = call.evaluator.surroundings.plugin(RUNTIME)
    return plugin.is_before(REWRITTEN) if plugin else None


def _asset(call: Invocation) -> ModelRef | None:
    plugin = call.evaluator.surroundings.plugin(RUNTIME)
    prefixes = plugin.asset_prefixes if plugin else [""]
    found = [files.reference_of(files.asset(call, call.object(0), prefix=prefix)) for prefix in prefixes]
    return next((each for each in found if each and call.evaluator.surroundings.blob(each)), found[0])


def _tensors(session: Interpreter, call: Invocation) -> Value:
    tensors = session.tensors(call)
    if tensors is None:
        return UNKNOWN
    return known_list(call, "?[]", [ModelTensor(call, session, n) for n in range(len(tensors))])


def _tensor(call: Invocation) -> Value:
    return ModelTensor(call, session, call.key(0)) if (session := Interpreter.used_by(call)) else UNKNOWN


def _position(session: Interpreter, call: Invocation) -> Value:
    names, name = [tensor.name for tensor in session.tensors(call) or ()], call.text(0)
    return names.index(name) if name in names else UNKNOWN


def _describe(tensor: ModelTensor, call: Invocation) -> Value:
    if call.name == "getType":
        return Symbol(TENSOR_TYPE, tensor.dtype.replace("bool", "boolean")) if tensor.dtype else UNKNOWN
    if tensor.shape is None:
        return UNKNOWN
    if call.name == "getShape":
        return known_list(call, "int[]", [UNKNOWN if size is None else size for size in tensor.shape])
    size = byte_count(tensor.dtype, tensor.shape) if call.name == "numBytes" else element_count(tensor.shape)
    return UNKNOWN if size is None else size


def _type_name(type_: Symbol, call: Invocation) -> Value:
    return type_.name if type_.owner == TENSOR_TYPE and _is_early(call) is False else UNKNOWN


def _unknown(call: Invocation) -> Transfer:
    return Transfer(Access(None, locations=(call.location(),)))


def _run(call: Invocation) -> Fact | None:
    if call.count != 2:
        return None
    return _run_of(call, [transfers.feed(call, 0, call.object(0))], [transfers.read(call, 0, call.object(1))])


def _run_many(call: Invocation) -> Fact:
    inputs = items_of(call.object(0))
    feeds = [transfers.feed(call, position, value) for position, value in enumerate(inputs or ())]
    feeds += [_unknown(call)] if inputs is None else []
    if call.name == "runInference":
        return _run_of(call, feeds, _through_tensors(call, "getOutputTensor"), INVOKE)
    entries, is_whole = entries_of(call.object(1), call)
    reads = [replace(transfers.read(call, key, value), is_certain=sure) for key, value, sure in entries]
    return _run_of(call, feeds, reads if is_whole else [*reads, _unknown(call)])


def _invoke(call: Invocation) -> Fact | None:
    if call.count:
        return None
    return _run_of(
        call, _through_tensors(call, "getInputTensor"), _through_tensors(call, "getOutputTensor"), INVOKE
    )


def _through_tensors(run: Invocation, getter: str) -> list[Transfer]:
    """What the method that runs the model copies into its input tensors, or out of its output tensors."""
    session, found = Interpreter.used_by(run), []
    for get in session.calls(getter) if session else ():
        key = get.key(0)
        if not session or not isinstance(key, int):
            continue
        for use in uses_of(run.evaluator, ModelTensor(get, session, key)).received:
            if use.site.place.method is run.site.place.method and (transfer := _copied(use, key)):
                found.append(replace(transfer, is_certain=use.precedes(run) or run.precedes(use)))
    return found or [_unknown(run)]


def _copied(use: Invocation, key: int) -> Transfer | None:
    if use.name in ("setData", "setTo"):
        return transfers.copied_in(use, key, use.object(0))
    if use.name == "copyTo":
        return transfers.read(use, key, use.object(0))
    if use.name != "getData":
        return None
    buffers = LibraryObject(use).calls("getBuffer")
    views = (view.name for each in buffers for view in LibraryObject(each).calls(*typed_data.VIEWS))
    dtype = typed_data.DTYPES.get(typed_data.VIEWS.get(next(views, ""), ""))
    return Transfer(Access(key, None, dtype, sized_by_model=True, locations=(use.location(),)))


def _run_of(call: Invocation, feeds: list[Transfer], reads: list[Transfer], api: str = "") -> Run:
    session = Interpreter.used_by(call)
    is_early = _is_early(call)
    if session and (model := session.model):
        feeds = [transfers.as_taken(_resized(feed, session, call), model, is_early) for feed in feeds]
        # The plugin goes through the model's outputs, and never looks at a further entry of the map.
        reads = [
            r for r in reads if not isinstance(r.access.tensor, int) or r.access.tensor < len(model.outputs)
        ]
    name = " ".join(filter(None, (api, EARLY if is_early else "")))
    usage = Usage(Api(RUNTIME, name), all_feeds_known=not api, locations=(call.location(),))
    return Run(model_of(session), usage, tuple(feeds), tuple(reads))


def _resized(feed: Transfer, session: Interpreter, run: Invocation) -> Transfer:
    resizes = session.resizes()
    mine = [r for r in resizes or () if not isinstance(key := r.key(0), int) or key == feed.access.tensor]
    if resizes is not None and not mine:
        return feed
    is_settled = len(mine) == 1 and mine[0].key(0) == feed.access.tensor and mine[0].precedes(run)
    shape = shape_in(mine[0].object(1)) if is_settled else None
    is_list = feed.access.container is Container.ARRAY
    return replace(
        feed, access=replace(feed.access, resized=True, shape=feed.access.shape if is_list else shape)
    )


def _same(address: Value) -> Value:
    return address if isinstance(address, Interpreter) else Unknown(INTERPRETER)


def register(apis: ApiTable) -> None:
    Interpreter.loaded_by(apis, [INTERPRETER], "fromAsset", find_model=_asset)
    Interpreter.loaded_by(
        apis, [INTERPRETER], "fromBuffer", "fromFile", find_model=lambda c: files.reference_of(c.object(0))
    )
    # An address stands for its interpreter, in whatever isolate.
    apis.fluent(Interpreter, "getAddress")
    apis.function([INTERPRETER], "fromAddress")(lambda call: _same(call.object(0)))
    apis.function([ISOLATE], "create")(lambda call: _same(named(call, "address")))
    apis.asking.update(("getInputTensor", "getOutputTensor", "getInputTensors", "getOutputTensors"))
    apis.function([INTERPRETER], "getInputTensor", "getOutputTensor")(_tensor)
    apis.method(Interpreter, "getInputTensor", "getOutputTensor")(lambda _, call: _tensor(call))
    apis.method(Interpreter, "getInputTensors", "getOutputTensors")(_tensors)
    apis.method(Interpreter, "getInputIndex", "getOutputIndex")(_position)
    apis.method(ModelTensor, "getShape", "getType", "numBytes", "numElements")(_describe)
    apis.method(Symbol, "toString", "getName")(_type_name)
    apis.sink(OWNERS, "run", receiver=Interpreter)(_run)
    apis.sink(OWNERS, "runForMultipleInputs", "runInference", receiver=Interpreter)(_run_many)
    apis.sink(OWNERS, "invoke", receiver=Interpreter)(_invoke)
    helper.register(apis)
    apis.extenders.append((["tflite_flutter.InterpreterOptions"], "addDelegate"))
    apis.classes.update((TENSOR_TYPE, "tflite_flutter.InterpreterOptions"))
    apis.harmless("resizeInputTensor", "setTo", "copyTo", "setData")
