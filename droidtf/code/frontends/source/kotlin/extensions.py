"""The program's own extension functions and properties."""

from collections.abc import Callable, Iterator
from functools import partial

from droidtf.code.frontends.source import calls, jvm, members
from droidtf.code.frontends.source.calls import Call
from droidtf.code.frontends.source.declarations import Function, accessor
from droidtf.code.frontends.source.lowering import Lowering, Place, Receiver
from droidtf.code.ir import Dispatch, Register
from droidtf.core.records import replace

Extension = Callable[[Register, Call], Register]


def function(lowering: Lowering, type: str | None, name: str, count: int, verb: str = "") -> Extension | None:
    """What calls the extension in scope that fits a receiver of `type`. A `verb` makes it an accessor."""
    for holder, own_name in _holders(lowering, name):
        candidates = lowering.names.functions(holder.type, accessor(verb, own_name) if verb else own_name)
        if found := [entry for entry in candidates if entry.accepts(count) and _fits(lowering, entry, type)]:
            return partial(_call, lowering, holder, found)
    return None


def place(lowering: Lowering, type: str | None, value: Callable[[], Register], name: str) -> Place | None:
    if lowering.names.property(type, name) or not (getter := function(lowering, type, name, 0, "get")):
        return None
    setter, line = function(lowering, type, name, 1, "set"), lowering.code.line
    return Place(
        lambda: getter(value(), Call(name, line)),
        lambda new: setter and setter(value(), Call(name, line, [new])),
        is_final=setter is None,
    )


def _holders(lowering: Lowering, name: str) -> Iterator[tuple[Receiver, str]]:
    yield from ((receiver, name) for receiver in lowering.receivers)
    for owner, own_name in lowering.names.imported(name, lowering.unit):
        yield Receiver(owner, None, None), own_name


def _fits(lowering: Lowering, candidate: Function, type: str | None) -> bool:
    if not candidate.extends:
        return False
    extended = lowering.names.type(candidate.extends, candidate.owner, candidate.type_parameters)
    if type is None or extended in (None, jvm.OBJECT) or jvm.boxed(type) == jvm.boxed(extended):
        return True
    if lowering.names.find(extended):
        return any(ancestor.name == extended for ancestor in lowering.names.lineage(type))
    if jvm.element_of(type) or jvm.element_of(extended):
        return bool(jvm.element_of(type)) and extended == jvm.array_of(jvm.OBJECT)
    # What a library's class inherits from is not known.
    return extended not in (jvm.STRING, *jvm.PRIMITIVES) and lowering.names.has_unseen_members(type)


def _call(
    lowering: Lowering, holder: Receiver, found: list[Function], value: Register, call: Call
) -> Register:
    """The receiver goes first. An extension that is a member is also called on the object that holds it."""
    names = [None, *call.argument_names] if call.argument_names else ()
    call = replace(call, name=found[0].name, arguments=[value, *call.arguments], argument_names=names)
    type = calls.result_type(lowering, found)
    if found[0].is_static:
        return calls.invoke(lowering, call, Dispatch.STATIC, holder.type, type=type)
    instance = lowering.load(members.reach(lowering, holder, is_static=False))
    return calls.invoke(lowering, call, Dispatch.VIRTUAL, holder.type, instance, type)
