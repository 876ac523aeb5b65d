"""Kotlin's `readLines`, `useLines` and `lineSequence` after R8."""

from collections.abc import Iterator

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.index import accepts
from droidtf.code.engine.known_apis import Recognition
from droidtf.code.engine.values import Place
from droidtf.code.platforms.jvm.restoring import Restorer, call, calls_in
from droidtf.code.program import Program
from droidtf.core.records import replace

_READER = "java.io.BufferedReader"
_ITERABLE = "java.lang.Iterable"
_CONSUMED_ONCE = "This sequence can be consumed only once."


def _recognise(program: Program) -> Recognition:
    restorer = Restorer(program)
    if program.is_minified and any(program.methods_using(_CONSUMED_ONCE)):
        for place, made in _line_sequences(program):
            restorer.replace(place, call(_READER, "lineSequence", on=made.arguments[0], target=made.target))
            _restore_uses(restorer, place, set())
    return restorer.finish()


def _allocations(program: Program, name: str) -> Iterator[tuple[Place, ir.Invoke]]:
    for method in program.methods_calling(ir.CONSTRUCTOR, [name]):
        yield from (
            (p, new) for p, new in calls_in(method) if new.dispatch is ir.Dispatch.NEW and new.owner == name
        )


def _line_sequences(program: Program) -> Iterator[tuple[Place, ir.Invoke]]:
    """Where an object is made from a reader, whose iterator reads a line to tell if it has a next."""
    iterators = dict.fromkeys(
        m.owner for m in program.methods_calling("readLine", [_READER]) if m.name == "hasNext"
    )
    sequences = dict.fromkeys(
        place.method.owner for name in iterators for place, _ in _allocations(program, name)
    )
    for place, made in (each for name in sequences for each in _allocations(program, name)):
        if (made.parameter_types or ())[:1] == (_READER,):
            yield place, made


def _restore_uses(restorer: Restorer, place: Place, seen: set[Place]) -> None:
    """`place` gives the sequence."""
    made = place.instruction
    if place in seen or not isinstance(made, ir.Definition):
        return
    seen.add(place)
    for position in restorer.flow(place.method).readers(place.position, made.target):
        match (at := Place(place.method, position)).instruction:
            case ir.Copy() | ir.Cast():
                _restore_uses(restorer, at, seen)
            case ir.Return():
                for caller, _ in restorer.calls_of(place.method):
                    _restore_uses(restorer, caller, seen)
            case ir.Invoke(return_type="java.util.Iterator", arguments=()) as use:
                _restore_iteration(restorer, at, use)
            case ir.Invoke(arguments=(_,)) as use if _only_allows_one_pass(restorer.program, use):
                restorer.replace(at, ir.Copy(use.target, made.target))
                _restore_uses(restorer, at, seen)
            case ir.Invoke(arguments=(_,), receiver=None) as use if _collects(restorer.program, use):
                restorer.replace(at, call(_ITERABLE, "toList", on=made.target, target=use.target))


def _only_allows_one_pass(program: Program, use: ir.Invoke) -> bool:
    """The constructor of the sequence that says so, or the function that calls it."""
    owners = {method.owner for method in program.methods_using(_CONSUMED_ONCE)}
    if use.dispatch is ir.Dispatch.NEW:
        return use.owner in owners
    inner = _inner_calls(program, use) if use.parameter_types == (use.return_type,) else []
    return bool(inner) and all(each.owner in owners for each in inner if each.name != "getClass")


def _collects(program: Program, use: ir.Invoke) -> bool:
    """`toList` has a case of its own for a list of one."""
    return use.return_type == "java.util.List" and any(
        i.name == "singletonList" for i in _inner_calls(program, use)
    )


def _inner_calls(program: Program, use: ir.Invoke) -> list[ir.Invoke]:
    class_ = program.find_class(use.owner or "")
    methods = [m for m in class_.methods if accepts(m, use)] if class_ else []
    return [inner for method in methods for _, inner in calls_in(method)]


def _restore_iteration(restorer: Restorer, place: Place, use: ir.Invoke) -> None:
    """A loop is followed as it is. An inlined `toList` is skipped, up to where it has made a list of one."""
    for at, single in calls_in(place.method, "singletonList"):
        item = restorer.source(at, single.arguments[0])
        if item and restorer.source(item, getattr(item.instruction, "receiver", None)) == place:
            listed = call(_ITERABLE, "toList", on=use.receiver, target=single.target)
            restorer.replace(place, listed, ir.Jump(at.position + 1))
            return
    restorer.replace(place, replace(use, owner=_ITERABLE, name="iterator"))


def register(apis: ApiTable) -> None:
    apis.recognisers.append(_recognise)
