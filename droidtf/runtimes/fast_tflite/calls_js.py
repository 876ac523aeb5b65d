"""`loadTensorflowModel`, `useTensorflowModel` and the model that they give."""

from collections.abc import Iterator

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Partial, Unknown, Value
from droidtf.code.facts import Fact, ModelRef, Run, Transfer
from droidtf.code.platforms.app_files import Content
from droidtf.code.platforms.js.arrays import JsArray, items_of, known_array
from droidtf.code.platforms.js.assets import Required, file_of
from droidtf.code.platforms.js.images import Picture
from droidtf.code.platforms.js.objects import JsObject, Record
from droidtf.code.platforms.js.pixels import pixels_in
from droidtf.code.platforms.js.results import reads_of
from droidtf.code.platforms.js.typed_arrays import DTYPES, ArrayBuffer, TypedArray
from droidtf.code.platforms.sessions import Session, model_of, places
from droidtf.core.findings import Finding, Severity
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.runtimes.fast_tflite import RUNTIME
from droidtf.runtimes.fast_tflite.strictness import NITRO, NO_ARRAY, NO_BUFFER, NO_TYPED_ARRAY, RESIZED

PACKAGE = "react-native-fast-tflite"
_REPAIRS: dict[type, tuple[str, str]] = {
    JsArray: (
        "an ordinary array",
        "pass a typed array of the input's dtype, such as new Float32Array(values)",
    ),
    TypedArray: ("a typed array", "pass its `.buffer`"),
    ArrayBuffer: ("an ArrayBuffer", "pass the typed array, without `.buffer`"),
}
_WITHOUT_REQUIRE = ((3, 0, 1), (3, 0, 2))


class TensorflowModel(Session):
    """Also the hook's result, whose `model` it is."""

    runtime = RUNTIME


def _model(call: Invocation) -> ModelRef | None:
    source = call.object(0)
    return file_of(call, source.get("url") if isinstance(source, JsObject) else source)


def _tensors(session: TensorflowModel, call: Invocation) -> Value:
    if (model := session.model) is None:
        return UNKNOWN
    records: list[Value] = []
    for tensor in model.inputs if call.name == "getInputs" else model.outputs:
        sizes = tensor.initial_shape
        shape = UNKNOWN if sizes is None else known_array(call, [UNKNOWN if n is None else n for n in sizes])
        records.append(Record(call, name=tensor.name, dataType=str(tensor.dtype), shape=shape))
    return known_array(call, records)


def _feed(call: Invocation, position: int, value: Value) -> Transfer:
    """The plugin copies the whole buffer, even for a part of it."""
    buffer = value.buffer if isinstance(value, TypedArray) else value
    dtype, size = (buffer.dtype, buffer.size) if isinstance(buffer, ArrayBuffer) else (None, None)
    if isinstance(value, TypedArray) and value.dtype is not DType.UINT8:
        dtype = value.dtype  # Only bytes are a view that says nothing of what they hold.
    access = Access(position, Container.BYTE_BUFFER, dtype, None, size, locations=places(call, value))
    return Transfer(access, pixels=pixels_in(value))


def _wrong_classes(
    call: Invocation, values: list[Value], is_nitro: bool | None, subject: str
) -> Iterator[Finding]:
    """Until version 3 an input is a typed array, and from then on its buffer."""
    wanted, refused = ("an ArrayBuffer", TypedArray) if is_nitro else ("a typed array", ArrayBuffer)
    for value in values:
        if isinstance(value, JsArray) or (is_nitro is not None and isinstance(value, refused)):
            given, fix = _REPAIRS[next(kind for kind in _REPAIRS if isinstance(value, kind))]
            yield Finding(
                "feed-dtype",
                Severity.ERROR,
                subject,
                f"the app passes {given} to `{call.name}`, which takes {wanted} for each input",
                NO_BUFFER if is_nitro else NO_TYPED_ARRAY,
                fix + (".buffer" if is_nitro and isinstance(value, JsArray) else ""),
                places(call, value),
            )


def _unwrapped(call: Invocation, inputs: Value, subject: str) -> Iterator[Finding]:
    if isinstance(inputs, TypedArray | ArrayBuffer | JsObject):
        statement = f"the app passes one value to `{call.name}`, which takes an array with one for each input"
        fix = f"call `{call.name}([input])`"
        yield Finding("unfed-input", Severity.ERROR, subject, statement, NO_ARRAY, fix, places(call, inputs))


def _viewed(read: Transfer, output: Invocation) -> Transfer:
    """The buffer that version 3 gives is read as whatever the app lays over it."""
    views = (each for each in LibraryObject(output).uses.passed if each.name == ir.CONSTRUCTOR)
    dtypes = {DTYPES.get((each.owner or "").rpartition(".")[2]): each for each in views}
    if len(dtypes) != 1 or DType.UINT8 in dtypes:
        return read
    ((dtype, view),) = dtypes.items()
    return Transfer(replace(read.access, dtype=dtype, locations=(view.location(),)))


def _misuses(session: TensorflowModel, subject: str) -> Iterator[Finding]:
    load = session.made_by
    source, plugin = load.value(0), load.evaluator.surroundings.plugin(RUNTIME)
    at = (load.location("load"),)
    if isinstance(source, Required):
        if plugin and plugin.is_published and plugin.versions == _WITHOUT_REQUIRE:
            statement = (
                f"{plugin} takes the name of a required file for a URL, which fails in an Android release"
            )
            fix = "pass `{ url: asset.localUri }`, with the asset from expo-asset's `Asset.loadAsync`"
            crash = f"java.net.MalformedURLException: no protocol: {source.named.name}"
            yield Finding("missing-model", Severity.WARNING, subject, statement, crash, fix, at)
    elif isinstance(source, str | Partial | Content):
        statement = f"the app passes a string to `{load.name}`, which takes none"
        fix = "pass `require('./PATH')` or `{ url: ... }`"
        yield Finding(
            "missing-model", Severity.ERROR, subject, statement, "TFLite: Invalid source passed!", fix, at
        )


def _run(call: Invocation) -> Fact | None:
    inputs = call.object(0)
    is_list = call.count == 1 and isinstance(inputs, JsArray | Unknown)
    if not is_list and not isinstance(call.receiver, TensorflowModel):
        return None
    session, values = TensorflowModel.used_by(call), items_of(inputs)
    unknown = [Transfer(Access(None, locations=(call.location(),)))]
    feeds = unknown if values is None else [_feed(call, *each) for each in enumerate(values)]
    plugin = call.evaluator.surroundings.plugin(RUNTIME)
    is_old = plugin.is_before((3, 0, 0)) if plugin else None
    is_nitro = None if is_old is None else not is_old
    arrays = [value.owner if isinstance(value, ArrayBuffer) else value for value in values or ()]
    is_resized = all(isinstance(each, Picture) and each.made_by.name == "resize" for each in arrays)
    words = [NITRO] * bool(is_nitro) + [RESIZED] * is_resized
    reads = reads_of(call, session.model if session else None, int)
    subject = session.reference.key if session and session.reference else PACKAGE
    misuses = (
        (
            *_misuses(session, subject),
            *_unwrapped(call, inputs, subject),
            *_wrong_classes(call, values or [], is_nitro, subject),
        )
        if session
        else ()
    )
    return Run(
        model_of(session),
        Usage(
            Api(RUNTIME, " ".join(words)),
            all_feeds_known=values is not None,
            locations=(call.location(),),
        ),
        tuple(feeds),
        tuple(_viewed(read, output) if is_nitro else read for read, output in reads),
        misuses=misuses,
    )


def register(apis: ApiTable) -> None:
    TensorflowModel.loaded_by(apis, [PACKAGE], "loadTensorflowModel", "useTensorflowModel", find_model=_model)
    apis.fluent(TensorflowModel, "getModel", "unbox")
    apis.function(["react-native-nitro-modules.NitroModules"], "box")(lambda call: call.value(0))
    apis.method(TensorflowModel, "getInputs", "getOutputs")(_tensors)
    apis.sink([f"{PACKAGE}.TensorflowModel"], "run", "runSync", receiver=TensorflowModel)(_run)
