"""Finds the Support library's fields after R8, by the messages that stand beside them."""

from collections.abc import Iterator
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine.index import Index, places_in
from droidtf.code.engine.known_apis import Recognition
from droidtf.code.platforms.jvm.rehearsal.objects import FieldKey
from droidtf.code.platforms.jvm.restoring import Restorer, call, calls_in
from droidtf.code.program import Class, Program
from droidtf.core.records import replace
from droidtf.core.remembering import remembered
from droidtf.runtimes.tflite.calls_jvm.names import PACKAGE, RESTORED
from droidtf.runtimes.tflite.calls_jvm.values import TENSOR_BUFFER

_ALLOCATING = ("TensorBuffer shape cannot be null.", "Values in TensorBuffer shape should be non-negative.")
_NOT_LOADED = "No image has been loaded yet."
_NO_AXIS = "Cannot find an axis to label. A valid axis to label should have size larger than 1."
_AXIS_MAP = ["java.util.LinkedHashMap", "java.lang.Integer"]
READ, LABEL = "<buffer>", "<label>"


class Layout(NamedTuple):
    buffer: FieldKey
    shape: FieldKey | None
    """R8 removes it if nothing reads it."""
    elements: FieldKey | None
    images: frozenset[FieldKey]


def _find_layout(restorer: Restorer) -> Layout | None:
    program = restorer.program
    for place, store in places_in(m for text in _ALLOCATING for m in program.methods_using(text)):
        if isinstance(store, ir.SetField) and (class_ := program.find_class(store.owner or "")):
            is_allocated = getattr(restorer.origin(place, store.source), "name", None) == "allocateDirect"
            if is_allocated and isinstance(restorer.origin(place, store.instance), ir.This):
                shape = next(
                    ((class_.name, f.name) for f in class_.fields.values() if f.type == "int[]"), None
                )
                count = next(_counts(restorer, class_), None)
                return Layout((class_.name, store.name), shape, count, frozenset(_images(restorer)))
    return None


def _counts(restorer: Restorer, class_: Class) -> Iterator[FieldKey]:
    """The number of values is -1 until there are any."""
    for place, store in places_in(method for method in class_.methods if method.name == ir.CONSTRUCTOR):
        if (
            isinstance(store, ir.SetField)
            and getattr(restorer.origin(place, store.source), "value", None) == -1
        ):
            yield class_.name, store.name


def _images(restorer: Restorer) -> Iterator[FieldKey]:
    """The field whose null leads to the message."""
    for place, branch in places_in(restorer.program.methods_using(_NOT_LOADED)):
        test = restorer.source(place, branch.condition) if isinstance(branch, ir.Branch) else None
        read = restorer.origin(test, getattr(test.instruction, "left", None)) if test else None
        if isinstance(branch, ir.Branch) and isinstance(read, ir.GetField) and read.owner:
            for at in (
                replace(place, position=side + step)
                for side in (branch.to, place.position + 1)
                for step in range(3)
            ):
                arguments = (
                    getattr(at.instruction, "arguments", ())
                    if at.position < restorer.flow(at.method).end
                    else ()
                )
                if any(
                    getattr(restorer.origin(at, each), "value", None) == _NOT_LOADED for each in arguments
                ):
                    yield read.owner, read.name


def recognise(program: Program) -> Recognition:
    named = program.find_class(TENSOR_BUFFER)
    is_intact = named and {"createDynamic", "getIntValue", "loadBuffer"} <= {m.name for m in named.methods}
    if not program.is_minified or is_intact:
        return Recognition()
    restorer = Restorer(program)
    if layout := _find_layout(restorer):
        for place, read in restorer.accesses(*layout.buffer, writing=False):
            if isinstance(read, ir.GetField):
                restorer.replace(place, call(RESTORED, READ, on=read.instance, target=read.target))
    for method in program.methods_using(_NO_AXIS):
        # TensorLabel files its list under an axis. Out of that map, the app could not change the list.
        for place, put in calls_in(method, "put"):
            map_, key = (restorer.origin(place, register) for register in (put.receiver, put.arguments[0]))
            if [getattr(each, "owner", None) for each in (map_, key)] == _AXIS_MAP:
                restorer.replace(place, call(RESTORED, LABEL, *put.arguments, on=put.receiver))
    return restorer.finish(filter(program.find_class, program.classes_named(f"{PACKAGE}.support.")))


@remembered
def layout_of(index: Index) -> Layout:
    layout = _find_layout(Restorer(index.program))
    assert layout
    return layout
