"""A call into a library, as its meaning sees it. Operands are evaluated only when they are asked for."""

from __future__ import annotations

from functools import lru_cache

from droidtf.code import ir
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.flow import Flow
from droidtf.code.engine.order import comes_first, stack_of
from droidtf.code.engine.values import UNKNOWN, ForeignObject, Site, Unknown, Value
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.ir import accessor
from droidtf.core.findings import Location
from droidtf.core.records import Record, replace

ARRAY_OWNERS = ("[]",)
NEW_ARRAY, ARRAY_LITERAL = "<new>", "<literal>"


def as_invoke(instruction: ir.Instruction) -> ir.Invoke | None:
    """Spell array operations and property accesses as the calls that they amount to."""
    return instruction if isinstance(instruction, ir.Invoke) else _spelled_as_call(instruction)


@lru_cache(maxsize=4096)
def _spelled_as_call(instruction: ir.Instruction) -> ir.Invoke | None:
    virtual, static = ir.Dispatch.VIRTUAL, ir.Dispatch.STATIC
    match instruction:
        case ir.GetField(target, instance, owner, name):
            return ir.Invoke(
                target, static if instance is None else virtual, owner, accessor("get", name), instance, ()
            )
        case ir.SetField(instance, owner, name, source):
            return ir.Invoke(-1, virtual, owner, accessor("set", name), instance, (source,))
        case ir.GetElement(target, array, index):
            return ir.Invoke(target, virtual, None, "get", array, (index,))
        case ir.SetElement(array, index, source):
            return ir.Invoke(-1, virtual, None, "set", array, (index, source))
        case ir.NewArray(target, type_, lengths):
            return ir.Invoke(target, static, *ARRAY_OWNERS, NEW_ARRAY, None, lengths, return_type=type_)
        case ir.ArrayLiteral(target, type_, items):
            return ir.Invoke(target, static, *ARRAY_OWNERS, ARRAY_LITERAL, None, items, return_type=type_)
    return None


class Invocation(Record):
    evaluator: Evaluator
    site: Site
    owner: str | None
    name: str
    receiver_register: ir.Register | None
    registers: tuple[ir.Register, ...]
    parameter_types: tuple[str, ...] | None
    return_type: str | None

    @classmethod
    def at(cls, evaluator: Evaluator, site: Site) -> Invocation:
        call = as_invoke(site.instruction)
        assert call
        owner, name = evaluator.dialect.library_name(call.owner, call.name, call.dispatch)
        return cls(
            evaluator,
            site,
            owner,
            name,
            call.receiver,
            call.arguments,
            call.parameter_types,
            call.return_type,
        )

    def slice(self, start: int, end: int) -> Invocation:
        """The same call, with only some of its arguments."""
        types = self.parameter_types and self.parameter_types[start:end]
        return replace(self, registers=self.registers[start:end], parameter_types=types)

    @property
    def is_extension(self) -> bool:
        return bool(self.owner and self.registers) and self.owner == self.evaluator.dialect.extension_owner

    def as_extension(self) -> Invocation:
        """An extension, once compiled, takes its receiver as the first argument."""
        return replace(self.slice(1, self.count), owner=None, receiver_register=self.registers[0])

    @property
    def count(self) -> int:
        return len(self.registers)

    @property
    def receiver(self) -> Value:
        return self._not_null(self.receiver_register)

    def value(self, position: int) -> Value:
        if not 0 <= position < self.count:
            return UNKNOWN
        value = self.evaluator.read(self.site, self.registers[position])
        type_ = self.parameter_types[position] if self.parameter_types else None
        return Unknown(type_) if value == UNKNOWN else self.evaluator.dialect.as_argument(value, type_)

    def object(self, position: int) -> Value:
        """An argument that must not be null. Worlds where it is null fail for other reasons than a model."""
        value = self._not_null(self.registers[position]) if 0 <= position < self.count else UNKNOWN
        return self.value(position) if value == UNKNOWN else value

    def integer(self, position: int) -> int | None:
        value = self.value(position)
        return value if isinstance(value, int) else None

    def text(self, position: int) -> str | None:
        value = self.object(position)
        return value if isinstance(value, str) else None

    def key(self, position: int) -> Value:
        """An index or name. In a loop it is unknown, unless it is the same each time."""
        return (
            self.evaluator.without_forking(lambda: self.value(position))
            if self.repeats
            else self.value(position)
        )

    def origin(self, position: int) -> ir.Instruction | None:
        """The one instruction that an argument comes from."""
        return self.flow.origin(self.site.position, self.registers[position])

    def is_null(self, position: int) -> bool:
        origin = self.origin(position)
        return isinstance(origin, ir.Constant) and self.evaluator.dialect.is_null(origin.value)

    def _not_null(self, register: ir.Register | None) -> Value:
        value = UNKNOWN if register is None else self.evaluator.read(self.site, register)
        if self.evaluator.dialect.is_null(value) or (isinstance(value, Unknown) and value.is_cyclic):
            raise Infeasible
        return value

    @property
    def flow(self) -> Flow:
        return self.evaluator.index.flow(self.site.frame.method)

    @property
    def repeats(self) -> bool:
        return self.flow.reaches(self.site.position, self.site.position)

    def precedes(self, other: Invocation) -> bool:
        """Whether this always runs before `other`. Where no caller shows the order, that is assumed."""
        if self.site.frame.method is other.site.frame.method:
            return self.flow.dominates(self.site.position, other.site.position)
        chain = self.evaluator.chain
        if chain[0] == other.site and (
            caller := next((s for s in chain if s.frame == self.site.frame), None)
        ):
            return self.flow.dominates(self.site.position, caller.position)
        if not self.flow.always_runs(self.site.position):
            return False
        is_first = self._follows_making() or comes_first(self.evaluator.index, self.site.place, other.site)
        if is_first is None:
            self.evaluator.assume(f"`{self.name}` is taken to run before `{other.name}`", self.location())
        return is_first is not False

    def _follows_making(self) -> bool:
        """Whether the method that makes the receiver goes on to this call."""
        receiver = self.evaluator.without_forking(lambda: self.receiver)
        made = receiver.site if isinstance(receiver, ForeignObject) else None
        return made is not None and self.site.frame.method in {frame.method for frame in stack_of(made)}

    def location(self, role: str = "app") -> Location:
        return self.evaluator.locate(self.site, role)
