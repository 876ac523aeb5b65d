"""TensorFlowInferenceInterface after R8, which inlines `feed` and `fetch` and moves the model's name inside.

The interface keeps lists of the names that are fed and fetched, and the message for a failed run reads both.
The second list is made to hold a restored interface, and each use of the lists becomes a call on that.
"""

import re
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.index import places_in
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import Recognition
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Place, Value
from droidtf.code.platforms.jvm.buffers import Buffer
from droidtf.code.platforms.jvm.restoring import Restorer, call, calls_in, temporary, texts_in, types_of
from droidtf.code.program import Method, Program
from droidtf.runtimes.tensorflow.calls_jvm.interface import INTERFACE, RESTORED

_FAILED_RUN = "Failed to run TensorFlow inference with inputs:["
_DESKTOP_LOAD_FAILED = "tryLoadLibraryFailed: "
"""The library tries its desktop build, by another name, only if the app's own is not loaded."""
_LOADED = re.compile(r"(?:Successfully loaded|Failed to load) model from '(.+)'")
_TENSOR = "org.tensorflow.Tensor"
_PAIR, _PART, _UNWRAPPED = "<pair>", "<part>", "<unwrapped>"


class _Pair(LibraryObject):
    """Stands for a Tensor: the data and shape of one fed, or the interface and name of one fetched."""


class _Lists(NamedTuple):
    owner: str
    fed: str
    fetched: str


def _recognise(program: Program) -> Recognition:
    named = program.find_class(INTERFACE)
    is_intact = named and {"graphOperation", "getStatString"} <= {method.name for method in named.methods}
    restorer, owners = Restorer(program), set()
    for method in program.methods_using(_FAILED_RUN) if program.is_minified and not is_intact else ():
        joined = [restorer.origin(place, join.arguments[-1]) for place, join in calls_in(method, "join")]
        match joined:
            case [ir.GetField(owner=str(owner)) as fed, ir.GetField() as fetched, *_] if owner not in owners:
                owners.add(owner)
                _Interface(restorer, _Lists(owner, fed.name, fetched.name)).restore()
    if owners and (tensor := program.find_class(_TENSOR)):
        for method in tensor.methods:
            for place, invoke in restorer.calls_of(method) if method.body else ():
                if place.method.owner != _TENSOR:
                    _restore_use_of_tensor(restorer, method, place, invoke)
    for method in program.methods_using(_DESKTOP_LOAD_FAILED) if owners else ():
        for place, load in calls_in(method, "loadLibrary"):
            if getattr(restorer.origin(place, load.arguments[0]), "value", None) == "tensorflow_jni":
                restorer.replace(place)
    return restorer.finish(owners)


class _Interface:
    def __init__(self, restorer: Restorer, lists: _Lists) -> None:
        self._restorer = restorer
        self._lists = lists

    def restore(self) -> None:
        restorer, (owner, fed, fetched) = self._restorer, self._lists
        for place, store in restorer.accesses(owner, fetched, writing=True):
            if isinstance(store, ir.SetField):
                made = ir.Invoke(
                    temporary(), ir.Dispatch.NEW, RESTORED, ir.CONSTRUCTOR, None, (self._model(place),)
                )
                restorer.replace(place, made, ir.SetField(store.instance, owner, fetched, made.target))
        readers = (restorer.accesses(owner, field, writing=False) for field in (fed, fetched))
        for method in dict.fromkeys(place.method for found in readers for place, _ in found):
            adds = calls_in(method, "add")
            for number, (place, add) in enumerate(adds):
                if self._reads(place, add.receiver, fed) and adds[number + 1 :]:
                    self._feed(place, add, *adds[number + 1])
                elif self._reads(place, add.receiver, fetched):
                    self._run(place, add)
            for place, get in calls_in(method, "get"):
                self._find_fetched(place, get)

    def _reads(self, place: Place, register: ir.Register | None, field: str | None) -> Place | None:
        """The read of a field of the interface that a register comes from. With no name, of any field."""
        source = self._restorer.source(place, register)
        read = source.instruction if source else None
        is_own = (
            isinstance(read, ir.GetField) and read.owner == self._lists.owner and field in (None, read.name)
        )
        return source if is_own else None

    def _interface(self, read: Place) -> ir.Register:
        """The restored interface of the object whose field is read."""
        holder = getattr(read.instruction, "instance", None)
        made = self._restorer.source(read, holder)
        # R8 may read the field only inside a loop, so take it as soon as the object is there.
        at = made.following if made else read
        held = made.instruction.target if made and isinstance(made.instruction, ir.Definition) else holder
        self._restorer.insert(
            at, ir.GetField(register := temporary(), held, self._lists.owner, self._lists.fetched)
        )
        return register

    def _model(self, place: Place) -> ir.Register:
        restorer, method = self._restorer, place.method
        names = {match[1] for text in texts_in(method) if (match := _LOADED.fullmatch(text))}
        if len(names) == 1:
            return restorer.constant(place, names.pop())
        for at, argument in places_in([method] if method.name == ir.CONSTRUCTOR else []):
            if isinstance(argument, ir.Argument) and types_of(method)[argument.position].endswith(
                ("String", "Stream")
            ):
                return restorer.saved(at.following, argument.target)
        return restorer.unknown(place)

    def _feed(self, place: Place, add: ir.Invoke, then: Place, add_tensor: ir.Invoke) -> None:
        """Its name goes into one list, and then its tensor into another."""
        restorer, read = self._restorer, self._reads(place, add.receiver, None)
        name, tensor = restorer.saved(place, add.arguments[0]), add_tensor.arguments[0]
        data, shape = (_part(restorer, then, tensor, position) for position in (0, 1))
        restorer.insert(
            then, call(RESTORED, "feed", name, data, shape, on=self._interface(read) if read else None)
        )

    def _run(self, place: Place, add: ir.Invoke) -> None:
        """A loop adds each name of an array. The run stands before that loop, where it takes the length."""
        restorer, read = self._restorer, self._reads(place, add.receiver, None)
        item = restorer.source(place, add.arguments[0])
        array = restorer.source(item, getattr(item.instruction, "array", None)) if item else None
        lengths = [
            (at, length.instance)
            for at, length in places_in([place.method])
            if isinstance(length, ir.GetField) and length.owner is None and at.position < place.position
            if array and restorer.source(at, length.instance) == array
        ]
        at, names = lengths[-1] if lengths else (place, None)
        names = restorer.unknown(at) if names is None else names
        restorer.insert(at, call(RESTORED, "run", names, on=self._interface(read) if read else None))

    def _find_fetched(self, place: Place, get: ir.Invoke) -> None:
        """A loop compares the fetched names with one, and takes the tensor at the same index."""
        restorer, read = self._restorer, self._reads(place, get.receiver, None)
        tests = [(at, test) for at, test in calls_in(place.method, "equals") if at.position < place.position]
        if read and tests and not self._reads(place, get.receiver, self._lists.fetched):
            name = restorer.saved(tests[-1][0], tests[-1][1].arguments[0])
            restorer.replace(place, call(RESTORED, _PAIR, self._interface(read), name, target=get.target))


def _part(restorer: Restorer, place: Place, pair: ir.Register, position: int) -> ir.Register:
    index = restorer.constant(place, position)
    restorer.insert(place, taken := call(RESTORED, _PART, pair, index, target=temporary()))
    return taken.target


def _restore_use_of_tensor(restorer: Restorer, method: Method, place: Place, invoke: ir.Invoke) -> None:
    """`Tensor.create` and `writeTo`, or what they call once they are inlined."""
    typed = dict(zip(types_of(method), invoke.arguments, strict=True))
    buffer = next((register for type_, register in typed.items() if type_.endswith("Buffer")), None)
    if method.return_type == _TENSOR and "long[]" in typed:
        count = restorer.source(place, typed.get("int"))
        if buffer is None and count and (counted := getattr(count.instruction, "receiver", None)) is not None:
            buffer = restorer.saved(count, counted)
        data = restorer.unknown(place) if buffer is None else _unwrapped(restorer, place, buffer)
        restorer.replace(place, call(RESTORED, _PAIR, data, typed["long[]"], target=invoke.target))
    elif invoke.receiver is not None and buffer is not None:
        _fetch(restorer, place, invoke.receiver, buffer)
    elif invoke.receiver is not None and method.return_type == "java.nio.ByteBuffer":
        for at, put in calls_in(place.method, "put"):
            source = restorer.source(at, put.arguments[0])
            if source and source != place:
                source = restorer.source(source, getattr(source.instruction, "receiver", None))
            if source == place and put.receiver is not None:
                _fetch(restorer, at, restorer.saved(place, invoke.receiver), put.receiver)


def _fetch(restorer: Restorer, place: Place, tensor: ir.Register, buffer: ir.Register) -> None:
    interface, name = (_part(restorer, place, tensor, position) for position in (0, 1))
    restorer.replace(place, call(RESTORED, "fetch", name, _unwrapped(restorer, place, buffer), on=interface))


def _unwrapped(restorer: Restorer, place: Place, buffer: ir.Register) -> ir.Register:
    restorer.insert(place, array := call(RESTORED, _UNWRAPPED, buffer, target=temporary()))
    return array.target


def _array_or_buffer(asked: Invocation) -> Value:
    """The interface wraps each array that it is given."""
    buffer = asked.value(0)
    is_wrapped = isinstance(buffer, Buffer) and buffer.made_by.name == "wrap" and buffer.made_by.count == 1
    return buffer.made_by.value(0) if isinstance(buffer, Buffer) and is_wrapped else buffer


def _take_part(asked: Invocation) -> Value:
    pair = asked.value(0)
    return pair.made_by.value(asked.integer(1) or 0) if isinstance(pair, _Pair) else UNKNOWN


def register(apis: ApiTable) -> None:
    apis.recognisers.append(_recognise)
    apis.followed_when_minified[INTERFACE] = _TENSOR
    apis.function([RESTORED], _PAIR)(_Pair)
    apis.function([RESTORED], _PART)(_take_part)
    apis.function([RESTORED], _UNWRAPPED)(_array_or_buffer)
