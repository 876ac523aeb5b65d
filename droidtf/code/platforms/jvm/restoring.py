"""Puts calls of a library's API back into code from which R8 inlined them.

What R8 leaves of a library is followed like the app's own code. Only at the few places where it goes native,
or does what cannot be followed, is a call put in that has a meaning.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from itertools import accumulate, count

from droidtf.code import ir
from droidtf.code.engine.flow import Flow
from droidtf.code.engine.index import places_in
from droidtf.code.engine.known_apis import Recognition
from droidtf.code.engine.values import Place
from droidtf.code.program import Method, Program
from droidtf.core.records import replace

# A method has at most 65,536 registers of its own, and the front end adds fewer than this.
_temporaries = count(2**24)
UNUSED = -1
"""The target of a call whose result nothing reads."""


def temporary() -> ir.Register:
    return next(_temporaries)


def call(
    owner: str,
    name: str,
    *arguments: ir.Register,
    on: ir.Register | None = None,
    target: ir.Register = UNUSED,
) -> ir.Invoke:
    return ir.Invoke(
        target, ir.Dispatch.STATIC if on is None else ir.Dispatch.VIRTUAL, owner, name, on, arguments
    )


def texts_in(method: Method) -> list[str]:
    return [
        i.value for _, i in places_in([method]) if isinstance(i, ir.Constant) and isinstance(i.value, str)
    ]


def calls_in(method: Method, *names: str) -> list[tuple[Place, ir.Invoke]]:
    return [
        (p, i) for p, i in places_in([method]) if isinstance(i, ir.Invoke) and (not names or i.name in names)
    ]


def types_of(method: Method) -> tuple[str, ...]:
    return tuple(parameter.type or "" for parameter in method.parameters)


def _flow(method: Method) -> Flow:
    return Flow(method.body or ir.Body(()))


class Restorer:
    """Collects changes to methods. Every place is one in the code as it was, until `finish`."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.flow: Callable[[Method], Flow] = cache(_flow)
        self._before: dict[Place, list[ir.Instruction]] = defaultdict(list)
        self._instead: dict[Place, list[ir.Instruction]] = {}

    def source(self, place: Place, register: ir.Register | None) -> Place | None:
        """The one instruction that a register's value comes from, through copies and casts."""
        seen = set()
        while register is not None and place not in seen:
            seen.add(place)
            definitions = self.flow(place.method).definitions(place.position, register)
            if len(definitions) != 1:
                break
            place = Place(place.method, definitions[0])
            if not isinstance(made := place.instruction, ir.Copy | ir.Cast):
                return place
            register = made.source
        return None

    def origin(self, place: Place, register: ir.Register | None) -> ir.Instruction | None:
        return source.instruction if (source := self.source(place, register)) else None

    def calls_of(self, method: Method, owners: Collection[str] = ()) -> Iterator[tuple[Place, ir.Invoke]]:
        """`owners` are the classes through which it may be called, besides its own."""
        owners = {method.owner, *owners}
        for caller in self.program.methods_calling(method.name, owners):
            for place, invoke in calls_in(caller, method.name):
                if invoke.owner in owners and invoke.parameter_types == types_of(method):
                    yield place, invoke

    def accesses(self, owner: str, field: str, *, writing: bool) -> Iterator[tuple[Place, ir.Instruction]]:
        owners = [owner, *(child.name for child in self.program.subclasses(owner))]
        for place, access in places_in(self.program.methods_accessing(field, owners, writing=writing)):
            if isinstance(access, ir.SetField | ir.GetField) and isinstance(access, ir.SetField) == writing:
                yield from [(place, access)] if access.name == field and access.owner in owners else ()

    def insert(self, place: Place, *instructions: ir.Instruction) -> None:
        self._before[place] += instructions

    def replace(self, place: Place, *instructions: ir.Instruction) -> None:
        self._instead[place] = list(instructions)

    def saved(self, place: Place, register: ir.Register) -> ir.Register:
        """A new register, which keeps what this one holds at `place`."""
        self.insert(place, ir.Copy(copy := temporary(), register))
        return copy

    def constant(self, place: Place, value: int | str | None) -> ir.Register:
        self.insert(place, ir.Constant(register := temporary(), value))
        return register

    def passed(self, at: Place, inside: Place, register: ir.Register) -> ir.Register:
        """At a call, what a register holds inside the callee. R8 moves a constant argument there."""
        origin, invoke = self.origin(inside, register), at.instruction
        if isinstance(origin, ir.Argument) and isinstance(invoke, ir.Invoke):
            return invoke.arguments[origin.position]
        if isinstance(origin, ir.Constant) or (isinstance(origin, ir.GetField) and origin.instance is None):
            self.insert(at, repeated := replace(origin, target=temporary()))
            return repeated.target
        return self.unknown(at)

    def unknown(self, place: Place) -> ir.Register:
        self.insert(place, ir.Opaque(register := temporary()))
        return register

    def finish(self, followed: Iterable[str] = ()) -> Recognition:
        """`followed` are the library's classes whose code now counts as the app's."""
        methods = tuple(dict.fromkeys(place.method for place in (*self._before, *self._instead)))
        for method in methods:
            method.body = method.body and self._changed(method, method.body)
        return Recognition(methods, frozenset(followed))

    def _changed(self, method: Method, body: ir.Body) -> ir.Body:
        groups = [
            [replace(new, line=old.line) for new in (*self._before.get(p, ()), *self._instead.get(p, [old]))]
            for p, old in places_in([method])
        ]
        starts = list(accumulate(map(len, groups), initial=0))
        instructions = (
            replace(each, to=starts[each.to]) if isinstance(each, ir.Jump | ir.Branch) else each
            for group in groups
            for each in group
        )
        handlers = (ir.Handler(starts[h.start], starts[h.end], starts[h.to], h.types) for h in body.handlers)
        return ir.Body(tuple(instructions), tuple(handlers))
