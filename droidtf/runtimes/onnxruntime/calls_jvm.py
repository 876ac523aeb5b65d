"""ONNX Runtime's Java API. Its native code looks classes up by name, so R8 never renames it."""

from collections.abc import Iterator
from functools import partial

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import NativeSide
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Symbol, Unknown, Value
from droidtf.code.facts import Fact, Run, Transfer
from droidtf.code.platforms.jvm import files
from droidtf.code.platforms.jvm.arrays import DTYPES, Items, layout_of, shape_in
from droidtf.code.platforms.jvm.buffers import Buffer, element_of
from droidtf.code.platforms.jvm.collections import List, entries_of
from droidtf.code.platforms.jvm.handover import handover
from droidtf.code.platforms.sessions import model_of, places
from droidtf.code.timeline.actions import add_step, leave_alone
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Model, Tensor
from droidtf.runtimes.onnxruntime import RUNTIME, buffers_jvm, descriptions_jvm
from droidtf.runtimes.onnxruntime.descriptions_jvm import FirstName, OrtSession

_PACKAGE = "ai.onnxruntime"
_JAVA_TYPES = {"FLOAT": DType.FLOAT32, "DOUBLE": DType.FLOAT64, **DType.__members__}
_BUFFER_READS = {f"get{name}Buffer": DTYPES[name.lower()] for name in ("Float", "Double", "Int", "Long")}


class Environment(LibraryObject):
    pass


class OnnxTensor(LibraryObject):
    pass


class Outputs(LibraryObject):
    """A run's result, and each value taken from it."""


def _run(call: Invocation) -> Fact:
    held, session = entries_of(call.object(0), call), OrtSession.used_by(call)
    feeds = [
        replace(_feed(call, key, put.object(1)), is_certain=is_certain)
        for key, put, is_certain in held.entries
        if is_certain or not _is_for_another_model(session, key)
    ]
    if not held.is_complete:
        feeds.append(Transfer(Access(None, locations=(call.location(),))))
    usage = Usage(Api(RUNTIME), all_feeds_known=held.is_complete, locations=(call.location(),))
    return Run(
        model_of(session), usage, tuple(feeds), tuple(_reads(call, session.model if session else None))
    )


def _is_for_another_model(session: OrtSession | None, name: Value) -> bool:
    """An app that asks which inputs the model has does not take the branch for one that it lacks."""
    if not (session and session.model and isinstance(name, str)) or session.model.find_input(name):
        return False
    return any(Outputs(names).calls("contains") for names in session.calls("getInputNames"))


def _named(key: Value) -> str | int | None:
    return 0 if isinstance(key, FirstName) else key if isinstance(key, str) else None


def _feed(run: Invocation, key: Value, tensor: Value) -> Transfer:
    access = Access(_named(key), Container.TENSOR, locations=places(run, tensor))
    if not isinstance(tensor, OnnxTensor):
        return Transfer(access)
    create = tensor.made_by
    data = create.object(1)
    if create.count == 2:
        layout = layout_of(data)
        return Transfer(
            replace(access, dtype=_signed(layout.dtype), shape=layout.shape) if layout else access,
            finish=handover(create, data),
        )
    dtype = _signed(element_of(data))
    if create.count > 3:
        stated = create.value(3)
        dtype = _JAVA_TYPES.get(stated.name) if isinstance(stated, Symbol) else None
    elif isinstance(data, Items | Unknown) and (layout := layout_of(data)):
        dtype = layout.dtype
    capacity, defect = None, None
    if isinstance(data, Buffer):
        capacity, defect = data.remaining(), data.big_endian_use(writing=True)
        if capacity is not None and element_of(data) is DType.UINT8:
            capacity = capacity // dtype.size if dtype and dtype.size else None
    access = replace(access, dtype=dtype, shape=shape_in(create.object(2)), capacity=capacity, is_flat=True)
    return Transfer(access, defect, finish=handover(create, data, partial(buffers_jvm.take, create)))


def _signed(dtype: DType | None) -> DType | None:
    return DType.INT8 if dtype is DType.UINT8 else dtype


def _taken(run: Invocation) -> Iterator[tuple[Invocation, Value]]:
    """Each call that gives one output of a run, with that output's name or position."""
    result = Outputs(run)
    yield from ((get, get.key(0)) for get in result.calls("get"))
    entries = [first for first in result.calls("first", "firstOrNull", "single") if not first.count]
    for iterator in result.calls("iterator"):
        steps = Outputs(iterator).calls("next")
        is_first = len(steps) == 1 and not steps[0].repeats
        entries += steps if is_first else ()
    yield from ((get, 0) for entry in entries for get in Outputs(entry).calls("getValue", "component2"))


def _reads(run: Invocation, model: Model | None) -> Iterator[Transfer]:
    taken = list(_taken(run))
    for get, key in taken:
        tensor = _output(run, key)
        is_certain = get.site.frame.method is not run.site.frame.method or run.precedes(get)
        is_certain &= not any(_are_alternatives(get, other) for other, _ in taken)
        # By name, the value comes in an Optional.
        values = [Outputs(get), *map(Outputs, Outputs(get).calls("get", "orElseThrow"))]
        claims = [claim for value in values for claim in _claims(value, Access(tensor))]
        if any(map(_is_examined, values)):
            # The app takes the branch that suits the output, if it has one.
            output = model.find_output(tensor) if model and tensor is not None else None
            claims = [claim for claim in claims if output and _suits(claim, output)][:1]
        access = claims[0] if len(claims) == 1 else Access(tensor, locations=(get.location(),))
        yield Transfer(access, is_certain=is_certain)


def _are_alternatives(get: Invocation, other: Invocation) -> bool:
    """As where an app has a branch for each version of a model."""
    is_beside = get.site.frame.method is other.site.frame.method
    return is_beside and get.flow.excludes(get.site.position, other.site.position)


def _output(run: Invocation, key: Value) -> str | int | None:
    if not isinstance(key, int) or run.count == 1:
        return key if isinstance(key, int) else _named(key)
    # Positions count among the outputs that were asked for, and Kotlin's `setOf` keeps their order.
    wanted = run.object(1)
    return _named(wanted.item(key)) if isinstance(wanted, List) and wanted.made_by.name == "setOf" else None


def _is_examined(output: Outputs) -> bool:
    """Whether the app asks for an output's type, or tests its class."""
    asks = any(Outputs(info).calls("getType", "getOnnxType") for info in output.calls("getInfo"))
    return asks or any(Outputs(read).uses.is_tested for read in output.calls("getValue"))


def _suits(claim: Access, output: Tensor) -> bool:
    has_rank = claim.shape is None or (output.shape is not None and len(claim.shape) == len(output.shape))
    return claim.dtype is output.dtype and has_rank


def _claims(output: Outputs, access: Access) -> Iterator[Access]:
    """What the app takes an output to be: the type that it casts it to, or the buffer that it asks for."""
    for read in output.calls(*_BUFFER_READS):
        yield replace(
            access,
            container=Container.TYPED_BUFFER,
            dtype=_BUFFER_READS[read.name],
            locations=(read.location(),),
        )
    for read in output.calls("getValue"):
        uses = Outputs(read).uses
        for cast in uses.casts if _is_examined(output) else uses.casts[:1]:
            assert isinstance(cast.instruction, ir.Cast | ir.TypeTest)
            if layout := layout_of(Unknown(cast.instruction.type)):
                place = (read.evaluator.locate(cast, "app"),)
                yield replace(
                    access,
                    container=Container.TENSOR,
                    dtype=layout.dtype,
                    shape=layout.shape,
                    locations=place,
                )


def register(apis: ApiTable) -> None:
    apis.classes.add(f"{_PACKAGE}.OnnxJavaType")
    apis.own(r"ai\.onnxruntime\.(providers\.)?[^.]+$")
    OrtSession.loaded_by(
        apis,
        [f"{_PACKAGE}.OrtEnvironment"],
        "createSession",
        find_model=lambda call: (
            files.reference_of(files.file_at(call, 0)) or files.reference_of(call.object(0))
        ),
        receiver=Environment,
    )
    apis.function([f"{_PACKAGE}.OrtEnvironment"], "getEnvironment")(Environment)
    apis.function([f"{_PACKAGE}.OnnxTensor"], "createTensor")(OnnxTensor)
    add_step(apis, leave_alone, "createTensor")
    descriptions_jvm.register(apis)
    apis.sink([f"{_PACKAGE}.OrtSession"], "run", receiver=OrtSession)(_run)
    apis.native_sides.append(
        NativeSide(
            runtime=RUNTIME,
            library="libonnxruntime4j_jni.so",
            entry_class=f"{_PACKAGE}.OrtEnvironment",
            entry_method="getEnvironment",
            native_class=f"{_PACKAGE}.OrtSession",
        )
    )
