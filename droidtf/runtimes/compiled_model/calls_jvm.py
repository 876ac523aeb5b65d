"""LiteRT's CompiledModel: the buffers that it makes, what the app writes to them, and what it reads."""

from collections.abc import Iterator
from functools import partial

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.call_sites import places_of
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Partial, Symbol, Value
from droidtf.code.facts import Fact, ModelRef, Run, Transfer
from droidtf.code.platforms import app_files
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.arrays import items_of, layout_of
from droidtf.code.platforms.jvm.handover import handover
from droidtf.code.platforms.sessions import Session, model_of, places
from droidtf.code.timeline.actions import add_step, leave_alone
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Model
from droidtf.runtimes.compiled_model import RUNTIME

_OWNERS = ["com.google.ai.edge.litert.CompiledModel"]
_DEFAULTED = "$default"
_DTYPES = {
    "Float": DType.FLOAT32,
    "Int": DType.INT32,
    "Int8": DType.INT8,
    "Long": DType.INT64,
    "Boolean": DType.BOOL,
}
_WRITES = {f"write{name}": dtype for name, dtype in _DTYPES.items()}
_READS = {f"read{name}": dtype for name, dtype in _DTYPES.items()}
_FIRST = ("first", "single", "firstOrNull", "component1")
_RESIZES = ("resizeInputTensor", "resizeInputTensorNonStrict")
# The key under which LiteRT offers a model that has no signatures.
_PLACEHOLDER = "<placeholder signature>"

Taken = tuple[str | int | None, Invocation]
"""A tensor, and the call that gives the app its buffer."""


class Compiled(Session):
    runtime = RUNTIME

    @classmethod
    def asks_for_gpu(cls, load: Invocation) -> bool:
        return load.evaluator.without_forking(lambda: _has_gpu(load)) is True


class Options(LibraryObject):
    pass


def _has_gpu(load: Invocation) -> bool:
    made = [each.made_by for each in map(load.value, range(load.count)) if isinstance(each, Options)]
    given = [call.value(position) for call in made for position in range(call.count)]
    # DEX has variable arguments as an array.
    accelerators = [each for value in given for each in items_of(value) or [value]]
    return any(isinstance(each, Symbol) and each.name == "GPU" for each in accelerators)


class Buffers(LibraryObject):
    """The list of all of a signature's input buffers, or output buffers."""


def _as_written(call: Invocation) -> Invocation:
    """Compiled Kotlin leaves out an argument through a static method: receiver, arguments, mask, marker."""
    if not call.name.endswith(_DEFAULTED):
        return call
    name = call.name.removesuffix(_DEFAULTED)
    return replace(call.slice(1, call.count - 2), name=name, receiver_register=call.registers[0])


def _find_model(call: Invocation) -> ModelRef | None:
    call = _as_written(call)
    if isinstance(name := call.value(1), str | Partial):
        return files.reference_of(app_files.asset(call, name))
    return files.reference_of(app_files.file(call, call.object(0)))


def _session(call: Invocation) -> Compiled | None:
    """Apps often try one accelerator after another, in ways that are not followed, on the same model."""
    if session := Compiled.used_by(call):
        return session
    evaluator = call.evaluator
    loads = [place for sink in evaluator.apis.loaders[Compiled] for place in places_of(evaluator.index, sink)]
    own = [place for place in loads if place.method.owner == call.site.frame.method.owner]
    made = [evaluator.value(place.site) for place in own or loads]
    if len(set(map(model_of, made))) != 1 or not isinstance(first := made[0], Compiled):
        return None
    evaluator.assume(
        "the call is taken to run the model that is loaded beside it", first.made_by.location("load")
    )
    return first


def _signature(model: Model | None, stated: Value) -> Value:
    """Its key, or `None` for the model's main graph where that has no signature."""
    keys = list(model.signatures) if model else []
    if stated in (None, "", _PLACEHOLDER):
        stated = 0
    if isinstance(stated, int):
        return keys[stated] if 0 <= stated < len(keys) else str(stated) if stated else None
    return stated


def _stated(call: Invocation, position: int) -> Value:
    return call.key(position) if position < call.count else None


def _run(call: Invocation) -> Fact:
    call = _as_written(call)
    session, usage = _session(call), Usage(Api(RUNTIME), locations=(call.location(),))
    model = session.model if session else None
    key = _signature(model, _stated(call, 2 if call.count > 1 else 1))
    if not isinstance(key, str | None):
        return Run(model_of(session), usage, (Transfer(Access(None, locations=usage.locations)),))
    taken = partial(_taken, session, key)
    is_resized = any(call.evaluator.index.invocations(name, _OWNERS) for name in _RESIZES)
    feeds = [
        Transfer(
            replace(_write(tensor, write), resized=is_resized),
            is_certain=write.precedes(call),
            finish=handover(write, write.object(0)),
        )
        for tensor, get in taken(call.value(0), "Input")
        for write in LibraryObject(get).calls(*_WRITES)
    ]
    outputs = taken(call.value(1), "Output") if call.count > 1 else _by_position(LibraryObject(call))
    reads = [
        Transfer(
            Access(tensor, Container.ARRAY, _READS[read.name], locations=(read.location(),)),
            is_certain=call.precedes(read),
        )
        for tensor, get in outputs
        for read in LibraryObject(get).calls(*_READS)
    ]
    unseen = [Transfer(Access(None, locations=usage.locations))]
    return Run(
        model_of(session), replace(usage, signature=key), tuple(feeds or unseen), tuple(reads or unseen)
    )


def _taken(session: Compiled | None, key: str | None, buffers: Value, side: str) -> Iterator[Taken]:
    model = session.model if session else None
    if isinstance(buffers, Buffers):
        # Positions count in the order of the graph, and only the main graph's is kept.
        signature = model.signatures.get(key or "") if model else None
        is_main = not (model and signature) or {*signature.inputs.values()} == {*model.inputs}
        is_own = side in buffers.made_by.name and _signature(model, _stated(buffers.made_by, 0)) == key
        yield from ((at if is_main and is_own else None, get) for at, get in _by_position(buffers))
        return
    for create in session.calls(f"create{side}Buffer") if session else ():
        if _signature(model, _stated(create, 1)) == key:
            yield name if isinstance(name := create.key(0), str) else None, create


def _by_position(buffers: LibraryObject) -> Iterator[Taken]:
    for get in buffers.calls("get", *_FIRST):
        position = get.key(0) if get.name == "get" else 0
        yield position if isinstance(position, int) else None, get


def _write(tensor: str | int | None, write: Invocation) -> Access:
    layout = layout_of(data := write.object(0))
    length = layout.shape[0] if layout and write.count == 1 else None
    return Access(tensor, Container.ARRAY, _WRITES[write.name], None, length, locations=places(write, data))


def register(apis: ApiTable) -> None:
    apis.own(r"com\.google\.ai\.edge\.litert\.(CompiledModel|TensorBuffer)\b")
    factories = [*_OWNERS, f"{_OWNERS[0]}$Companion"]
    Compiled.loaded_by(apis, factories, "create", f"create{_DEFAULTED}", find_model=_find_model)
    for name in ("createInputBuffers", "createOutputBuffers"):
        apis.function(_OWNERS, name, name + _DEFAULTED)(lambda call: Buffers(_as_written(call)))
        apis.method(Compiled, name)(lambda _, call: Buffers(call))
    apis.classes.add("com.google.ai.edge.litert.Accelerator")
    apis.function([f"{_OWNERS[0]}$Options"], ir.CONSTRUCTOR)(Options)
    apis.harmless(*_WRITES)
    add_step(apis, leave_alone, *_WRITES)
    apis.sink(_OWNERS, "run", receiver=Compiled)(_run)
    apis.sink(_OWNERS, f"run{_DEFAULTED}")(_run)
