"""Assembles one body: registers with their static types, labels, handlers and the ways out of a block."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any, Literal

from droidtf.code import ir
from droidtf.code.frontends.source import jvm
from droidtf.code.frontends.source.syntax import UnreadableError
from droidtf.code.ir import Register
from droidtf.code.jvm_numbers import KINDS, promoted_kind
from droidtf.core.records import Record, replace

Keyword = Literal["break", "continue", "return", "yield"]
Block = Callable[[], Register | None]
"""Emits some code, and gives its value if it has one."""

# Each `finally` is copied to every way out of it, so nested ones multiply.
_MOST_INSTRUCTIONS = 500_000


@dataclass(eq=False)
class Label:
    index: int = -1


class _Exit(Record):
    keyword: Keyword
    names: Collection[str | None]
    """The labels that it answers to, with `None` for the bare keyword."""
    to: Label
    result: Register


@dataclass
class _Cleanup:
    """A `finally`, and the exits that must pass through it."""

    pending: list[tuple[Label, Callable[[], None]]] = field(default_factory=list)


class Builder:
    def __init__(self) -> None:
        self.instructions: list[ir.Instruction] = []
        self.types: dict[Register, str | None] = {}
        self.literals: dict[Register, int | float | str | None] = {}
        self.deferred: list[range] = []
        self.line: int | None = None
        self.span: tuple[int, int] | None = None
        self._registers = count()
        self._targets: dict[int, Label] = {}
        self._handlers: list[tuple[int, int, Label, tuple[str, ...]]] = []
        self._frames: list[_Exit | _Cleanup] = []

    def finish(self) -> ir.Body:
        self.emit(ir.Return)
        for index, label in self._targets.items():
            jump = self.instructions[index]
            assert isinstance(jump, ir.Jump | ir.Branch)
            self.instructions[index] = replace(jump, to=label.index)
        handlers = (ir.Handler(start, end, to.index, types) for start, end, to, types in self._handlers)
        return ir.Body(tuple(self.instructions), tuple(handlers), tuple(self.deferred))

    def register(self) -> Register:
        return next(self._registers)

    def emit(self, kind: Callable[..., ir.Instruction], *operands: Any) -> None:
        if len(self.instructions) > _MOST_INSTRUCTIONS:
            raise UnreadableError("is too long")
        self.instructions.append(kind(*operands, line=self.line, span=self.span))

    def define(self, kind: Callable[..., ir.Definition], *operands: Any, type: str | None = None) -> Register:
        target = self.register()
        self.types[target] = type
        self.emit(kind, target, *operands)
        return target

    def constant(self, value: int | float | str | None, type: str | None = None) -> Register:
        target = self.define(
            ir.Constant, value, KINDS.get(type), type=jvm.STRING if isinstance(value, str) else type
        )
        self.literals[target] = value
        return target

    def kind(self, operator: str, left: Register, right: Register) -> ir.Kind | None:
        return promoted_kind(operator, KINDS.get(self.types.get(left)), KINDS.get(self.types.get(right)))

    def cast(self, value: Register, type: str) -> Register:
        return self.define(ir.Cast, value, type, KINDS.get(type), KINDS.get(self.types.get(value)), type=type)

    def opaque(self, *inputs: Register, type: str | None = None) -> Register:
        return self.define(ir.Opaque, inputs, type=type)

    def merge(self, result: Register, value: Register | None) -> None:
        """Make `value` one of the values of `result`, which keeps a type only if they all have it."""
        if value is None:
            value = self.constant(None)
        self.emit(ir.Copy, result, value)
        if self.literals.get(value, "") is not None:
            type = self.types.get(value)
            self.types[result] = type if self.types.get(result, type) == type else None

    def place(self, label: Label | None = None) -> Label:
        label = label or Label()
        label.index = len(self.instructions)
        return label

    def jump(self, to: Label) -> None:
        self._targets[len(self.instructions)] = to
        self.emit(ir.Jump, -1)

    def branch(self, condition: Register, to: Label, *, when: bool = True) -> None:
        taken = to if when else Label()
        self._targets[len(self.instructions)] = taken
        self.emit(ir.Branch, condition, -1)
        if not when:
            self.jump(to)
            self.place(taken)

    def choose(self, guard: Callable[[Label], None], then: Block, otherwise: Block) -> Register:
        """`guard` jumps to its label to pass over `then`."""
        result, alternative, end = self.register(), Label(), Label()
        guard(alternative)
        self.merge(result, then())
        self.jump(end)
        self.place(alternative)
        self.merge(result, otherwise())
        self.place(end)
        return result

    def loop(
        self,
        names: Collection[str],
        body: Block,
        *,
        before: Callable[[Label], None] | None = None,
        after: Callable[[Label], None] | None = None,
    ) -> None:
        """`before` and `after` run around each round, and jump to their label to end the loop."""
        start, end = self.place(), Label()
        if before:
            before(end)
        with self.exit("break", {None, *names}):
            with self.exit("continue", {None, *names}):
                body()
            if after:
                after(end)
            self.jump(start)
        self.place(end)

    @contextmanager
    def exit(self, keyword: Keyword, names: Collection[str | None]) -> Iterator[Register]:
        """A block that `keyword` leaves. Gives the register for the value that it is left with."""
        frame = _Exit(keyword, names, Label(), self.register())
        self._frames.append(frame)
        yield frame.result
        self._frames.pop()
        self.place(frame.to)

    def leave(self, keyword: Keyword, name: str | None = None, value: Register | None = None) -> None:
        for frame in reversed(self._frames):
            if isinstance(frame, _Cleanup):
                detour = Label()
                frame.pending.append((detour, partial(self.leave, keyword, name, value)))
                return self.jump(detour)
            if frame.keyword == keyword and name in frame.names:
                if keyword in ("return", "yield"):
                    self.merge(frame.result, value)
                return self.jump(frame.to)
        if keyword != "return":
            raise UnreadableError(f"has a `{keyword}` with nothing to leave")
        return self.emit(ir.Return, value)

    def attempt(
        self, body: Block, catches: Sequence[tuple[tuple[str, ...], Block]], cleanup: Block | None = None
    ) -> Register:
        """`try`, with the types and the block of each `catch`, and `finally`."""
        if cleanup:
            return self._with_cleanup(partial(self.attempt, body, catches), cleanup)
        result, done, start = self.register(), Label(), self.place().index
        self.merge(result, body())
        end = self.place().index
        for types, block in catches:
            self.jump(done)
            self._handlers.append((start, end, self.place(), types))
            self.merge(result, block())
        self.place(done)
        return result

    def _with_cleanup(self, body: Callable[[], Register], cleanup: Block) -> Register:
        frame, failure, done, start = _Cleanup(), Label(), Label(), self.place().index
        self._frames.append(frame)
        result = body()
        self._frames.pop()
        self._handlers.append((start, self.place().index, failure, ()))
        frame.pending[:0] = [(Label(), partial(self.jump, done)), (failure, partial(self.emit, ir.Throw))]
        for label, go_on in frame.pending:
            self.place(label)
            cleanup()
            go_on()
        self.place(done)
        return result
