"""TensorFlow Mobile's TensorFlowInferenceInterface, in all three of its eras."""

from droidtf.code import ir
from droidtf.code.engine.adjacent_calls import AdjacentCall, adjacent_calls, out_of_reach
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import NativeSide
from droidtf.code.engine.values import Place, Value
from droidtf.code.facts import Fact, ModelRef, Run, Transfer
from droidtf.code.platforms import app_files
from droidtf.code.platforms.guarded_loads import load_of
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.arrays import DTYPES, STRING, dimensions, items_of, label_file, layout_of
from droidtf.code.platforms.jvm.buffers import Buffer, element_of
from droidtf.code.platforms.sessions import Session, model_of, places
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.runtimes.tensorflow import FEED_FETCH_API, FILL_NODE_API, JNI_API, RUNTIME, buffers_jvm

INTERFACE = "org.tensorflow.contrib.android.TensorFlowInferenceInterface"
RESTORED = f"{INTERFACE}$Restored"
"""The owner of the calls that are put back into minified code."""
_OWNERS = (INTERFACE, RESTORED)
_ASSET_PREFIX = "file:///android_asset/"
_ELEMENTS = ("Float", "Double", "Int", "Byte")
_FILLS = {form.format(name): name for name in _ELEMENTS for form in ("fillNode{}", "fillNodeFrom{}Buffer")}
_READS = {form.format(name): name for name in _ELEMENTS for form in ("readNode{}", "readNodeInto{}Buffer")}
_FEEDS = {"run": ("feed", "feedString"), "runInference": tuple(_FILLS)}
_FETCHES = {"run": ("fetch",), "runInference": tuple(_READS)}


class Interface(Session):
    runtime = RUNTIME
    type = INTERFACE


def _named_model(call: Invocation) -> ModelRef | None:
    """The interface tries a name as an asset, and then, without the asset prefix, as a file."""
    source = call.object(call.count - 1)
    if isinstance(source, str) and not source.startswith("/"):
        return files.reference_of(app_files.asset(call, source.removeprefix(_ASSET_PREFIX)))
    return files.reference_of(app_files.file(call, source))


def _find_model(constructor: Invocation) -> ModelRef | None:
    if constructor.count:
        return _named_model(constructor)
    evaluator = constructor.evaluator
    loads = {call.site: call for call in Interface(constructor, _find_model).calls("initializeTensorFlow")}
    site = evaluator.choose(("initialize", constructor.site), list(loads))
    return _named_model(loads[site]) if site else None


def _construct(call: Invocation) -> Value:
    return Interface(call, _find_model)


def _load(call: Invocation) -> Fact | None:
    return load_of(call, _named_model(call), RUNTIME) if call.count else None


def _run(call: Invocation) -> Fact:
    model, api = model_of(call.receiver), _era(call)
    feeding = adjacent_calls(call, _OWNERS, _FEEDS[call.name], forward=False)
    feeds = tuple(
        _transfer(feed, replace(_feed(feed), may_be_absent=not _always_feeds(feed, call))) for feed in feeding
    )
    reads = tuple(
        _transfer(n, _read(n)) for n in adjacent_calls(call, _OWNERS, _FETCHES[call.name], forward=True)
    )
    names = items_of(call.object(0))
    usage = Usage(
        api,
        all_feeds_known=all(feed.access.tensor for feed in feeds)
        and not _has_other_feeds(call, api, feeding),
        run_names=tuple(map(str, names)) if names and all(isinstance(name, str) for name in names) else None,
        locations=(call.location(),),
    )
    return Run(model, usage, feeds + _unfollowed(call, _FEEDS), reads + _unfollowed(call, _FETCHES))


def _unfollowed(run: Invocation, names: dict[str, tuple[str, ...]]) -> tuple[Transfer, ...]:
    far = out_of_reach(run, _OWNERS, names[run.name])
    return tuple(Transfer(Access(None, locations=(call.location(),))) for call in far)


def _always_feeds(feed: AdjacentCall, run: Invocation) -> bool:
    """Whether it is made on this run's interface, with no other run that could use it up first."""
    if not (feed.is_certain and isinstance(feed.call.receiver, Interface)):
        return False
    index, start, end = run.evaluator.index, feed.call.site.place, run.site.place
    return not any(
        other != end
        and other.method is start.method
        and index.flow(start.method).reaches(start.position, other.position)
        and (end.method is not start.method or index.flow(end.method).reaches(other.position, end.position))
        for other in index.invocations(run.name, _OWNERS)
    )


def _has_other_feeds(run: Invocation, api: Api, found: list[AdjacentCall]) -> bool:
    """Whether a feed elsewhere may last until this run. Only the JNI era keeps feeds past a run."""
    index = run.evaluator.index
    runs = index.invocations(run.name, _OWNERS)

    def is_spent(feed: Place) -> bool:
        later = (other for other in runs if other.method is feed.method and other != run.site.place)
        return api != JNI_API and any(
            index.flow(feed.method).reaches(feed.position, o.position) for o in later
        )

    feeds = {place for name in _FEEDS[run.name] for place in index.invocations(name, _OWNERS)}
    return not all(map(is_spent, feeds - {adjacent.call.site.place for adjacent in found}))


def _era(run: Invocation) -> Api:
    if run.name == "run":
        return FEED_FETCH_API
    evaluator = run.evaluator
    if class_ := evaluator.index.program.find_class(INTERFACE):
        is_native = any(method.is_native for method in class_.methods if method.name == "runInference")
        return JNI_API if is_native else FILL_NODE_API
    # Without the jar, the JNI era is the safe guess: it forgives the most.
    on_java_api = evaluator.surroundings.jars_mention(
        f"{INTERFACE.replace('.', '/')}.class", b"org/tensorflow/Session"
    )
    return FILL_NODE_API if on_java_api else JNI_API


def _transfer(adjacent: AdjacentCall, access: Access) -> Transfer:
    call = adjacent.call
    name = call.evaluator.without_forking(lambda: call.value(0)) if adjacent.repeats else call.object(0)
    access = replace(access, tensor=name if isinstance(name, str) else None)
    return Transfer(access, None, adjacent.is_certain, finish=buffers_jvm.handover_in(call))


def _flat_data(call: Invocation, position: int, element: str | None) -> Access:
    value = call.object(position)
    layout, buffered = layout_of(value), element_of(value)
    if buffered:
        capacity = value.remaining() if isinstance(value, Buffer) else None
        container = Container.BYTE_BUFFER if buffered is DType.UINT8 else Container.TYPED_BUFFER
        return Access(None, container, buffered, capacity=capacity, locations=places(call, value))
    capacity = layout.shape[0] if layout else None
    dtype = DTYPES[element.lower()] if element else layout.dtype if layout else None
    container = Container.TYPED_BUFFER if call.name.endswith("Buffer") else Container.ARRAY
    return Access(
        None,
        container if dtype else None,
        dtype,
        None,
        capacity,
        label_file=label_file(capacity),
        locations=places(call, value),
    )


def _feed(adjacent: AdjacentCall) -> Access:
    call = adjacent.call
    if call.name == "feedString":
        return Access(None, Container.ARRAY, DTYPES[STRING], locations=(call.location(),))
    if call.name == "feed":
        return replace(_flat_data(call, 1, None), shape=dimensions(call, 2))
    # 0.11 takes four integers where later releases take an array.
    shape = dimensions(call.slice(0, call.count - 1), 1)
    return replace(_flat_data(call, call.count - 1, _FILLS[call.name]), shape=shape)


def _read(adjacent: AdjacentCall) -> Access:
    return _flat_data(adjacent.call, 1, _READS.get(adjacent.call.name))


def register(apis: ApiTable) -> None:
    apis.own(r"org\.tensorflow\.(contrib\.android\.)?[A-Z][^.]+$")
    apis.harmless("feed", "feedString", "fetch", *_FILLS, *_READS)
    apis.function(_OWNERS, ir.CONSTRUCTOR)(_construct)
    apis.sink(_OWNERS, ir.CONSTRUCTOR, "initializeTensorFlow", receiver=Interface)(_load)
    apis.sink(_OWNERS, "run", "runInference", receiver=Interface)(_run)
    buffers_jvm.register(apis)
    apis.native_sides.append(
        NativeSide(
            runtime=RUNTIME,
            library="libtensorflow_inference.so",
            entry_class=INTERFACE,
            entry_method=ir.CONSTRUCTOR,
            native_class="org.tensorflow.Session",
        )
    )
