"""Calls, once their arguments are lowered: who is called, how, and what type comes back."""

from collections.abc import Callable, Sequence

from droidtf.code import ir
from droidtf.code.frontends.source import jvm, members, operators
from droidtf.code.frontends.source.declarations import Function, accessed_names
from droidtf.code.frontends.source.lowering import ClassName, Lowering
from droidtf.code.frontends.source.members import Target
from droidtf.code.ir import CONSTRUCTOR, Dispatch, Register
from droidtf.core.records import Record, replace


class Call(Record):
    name: str
    line: int | None
    arguments: Sequence[Register] = ()
    argument_names: Sequence[str | None] = ()


def invoke(
    lowering: Lowering,
    call: Call,
    dispatch: Dispatch,
    owner: str | None,
    receiver: Register | None = None,
    type: str | None = None,
) -> Register:
    code = lowering.code
    names = tuple(call.argument_names) if any(call.argument_names) else ()
    outer, code.line = code.line, call.line
    operands = (dispatch, owner, call.name, receiver, tuple(call.arguments), None, names)
    result = code.define(ir.Invoke, *operands, type=type)
    code.line = outer
    return result


def construct(lowering: Lowering, owner: str | None, call: Call) -> Register:
    if owner is None:
        return lowering.code.opaque(*call.arguments)
    return invoke(lowering, renamed(call, CONSTRUCTOR), Dispatch.NEW, owner, type=owner)


def call_on(lowering: Lowering, left: Target, call: Call) -> Register:
    """`left.name(…)`."""
    owner = members.owner_of(lowering, left)
    found = overloads(lowering, owner, call.name, len(call.arguments))
    if not found and (accessed := _kotlin_property(lowering, left, call)) is not None:
        return accessed
    if not found and (call.name == "append" or (owner, call.name) == (jvm.STRING, "valueOf")):
        call = replace(call, arguments=[operators.printed(lowering, value) for value in call.arguments])
    if isinstance(left, ClassName):
        is_static = not found or any(function.is_static for function in found)
    else:
        is_static = bool(found) and all(function.is_static for function in found)
    receiver = members.instance_of(lowering, left, is_static)
    dispatch = Dispatch.STATIC if is_static else Dispatch.VIRTUAL
    return invoke(lowering, call, dispatch, owner, receiver, result_type(lowering, found))


def call_super(lowering: Lowering, call: Call, named: str | None = None) -> Register:
    """`super.name(…)`, where `named` is the supertype if the code picks one."""
    receiver = next(r for r in lowering.receivers if r.is_anonymous or r.label == lowering.owner.simple_name)
    if receiver.is_anonymous:
        supertypes: Sequence[str | None] = [receiver.type]
    else:
        supertypes = [named] if named else lowering.names.supertypes(lowering.owner)
    declaring = (parent for parent in supertypes if lowering.names.functions(parent, call.name))
    owner = next(declaring, next(iter(supertypes), None))
    this = receiver.instance() if receiver.instance else lowering.code.opaque()
    return invoke(
        lowering,
        call,
        Dispatch.DIRECT,
        owner,
        this,
        result_type(lowering, overloads(lowering, owner, call.name, len(call.arguments))),
    )


def declared(lowering: Lowering, name: str, count: int) -> Callable[[Call], Register] | None:
    """What makes an unqualified call with `count` arguments, if the program declares such a function."""
    if local := lowering.variables.get(local_function(name)):
        return lambda call: lowering.code.opaque(local.register, *call.arguments)
    for receiver in lowering.receivers:
        if found := overloads(lowering, receiver.type, name, count):
            is_static = all(function.is_static for function in found)
            return lambda call: call_on(lowering, members.reach(lowering, receiver, is_static), call)
    for owner, own_name in lowering.names.imported(name, lowering.unit):
        if overloads(lowering, owner, own_name, count):
            return lambda call: call_on(lowering, ClassName(owner), renamed(call, own_name))
    return None


def call_undeclared(lowering: Lowering, call: Call, fallback: str) -> Register:
    """An unqualified call of a library's function: imported, inherited, or else a static of `fallback`."""
    imports = members.library_imports(lowering, call.name)
    receiver = members.unseen_receiver(lowering)
    is_imported = call.name in lowering.unit.imports
    if receiver and receiver.instance and not (is_imported and imports):
        return call_on(lowering, receiver.instance(), call)
    owner, name = imports[0] if len(imports) == 1 else (fallback, call.name)
    return invoke(lowering, renamed(call, name), Dispatch.STATIC, owner)


def overloads(lowering: Lowering, owner: str | None, name: str, count: int) -> list[Function]:
    """The program's members of `owner` that take `count` arguments."""
    return [
        function
        for function in lowering.names.functions(owner, name)
        if (not function.extends and function.accepts(count))
        or (function.extends and not lowering.is_kotlin and function.accepts(count - 1))
    ]


def result_type(lowering: Lowering, functions: Sequence[Function]) -> str | None:
    types = {lowering.names.declared_type(function) for function in functions}
    return types.pop() if len(types) == 1 else None


def renamed(call: Call, name: str) -> Call:
    return replace(call, name=name)


def local_function(name: str) -> str:
    """Its name among the variables, which functions neither hide nor are hidden by."""
    return f"{name}()"


def _kotlin_property(lowering: Lowering, left: Target, call: Call) -> Register | None:
    """Java reaches a Kotlin property through accessors that no source declares."""
    owner = members.owner_of(lowering, left)
    is_write = call.name.startswith("set")
    if lowering.is_kotlin or len(call.arguments) != is_write:
        return None
    for name in accessed_names(call.name):
        found = lowering.names.property(owner, name)
        if found and found.owner.unit.file.language.is_kotlin:
            place = members.member(lowering, left, name)
            if not is_write:
                return place.read()
            place.write(call.arguments[0])
            return call.arguments[0]
    return None
