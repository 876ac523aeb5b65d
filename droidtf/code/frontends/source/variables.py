"""A function's local variables, and what becomes of those that its closures capture."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from droidtf.code import ir
from droidtf.code.frontends.source.builder import Builder
from droidtf.code.ir import Register
from droidtf.core.records import Record


class _Access(Record):
    index: int
    closure: int
    """Where the closure that it stands in starts, or -1."""


@dataclass(eq=False)
class Local:
    register: Register
    is_final: bool
    closure: int
    is_computed: bool = False
    """A delegate or a getter decides what it reads as."""
    is_state: bool = False
    """Its register holds Compose's state, to which it delegates."""
    reads: list[_Access] = field(default_factory=list)
    writes: list[_Access] = field(default_factory=list)


class Variables:
    def __init__(self, code: Builder) -> None:
        self._code = code
        self._visible: ChainMap[str, Local] = ChainMap()
        self._declared: list[Local] = []
        self._closure = -1

    @property
    def in_closure(self) -> bool:
        return self._closure >= 0

    def get(self, name: str) -> Local | None:
        return self._visible.get(name)

    def declare(self, name: str, type: str | None, value: Register | None, *, is_final: bool = True) -> Local:
        """With no `type`, it has that of `value`."""
        local = Local(self._code.register(), is_final, self._closure)
        self._visible[name] = local
        self._declared.append(local)
        self._code.types[local.register] = type
        if value is not None:
            self._code.types[local.register] = type or self._code.types.get(value)
            self.write(local, value)
        return local

    def bind(self, name: str, type: str | None, value: Register) -> None:
        """Give a name to a register that nothing else uses, without an instruction."""
        self._code.types[value] = type
        self._visible[name] = Local(value, True, self._closure)

    def distrust(self, name: str) -> None:
        self._visible[name].is_computed = True

    def forget(self, name: str) -> None:
        self._visible.pop(name, None)

    def read(self, local: Local) -> Register:
        if local.is_computed:
            return self._code.opaque(local.register, type=self._code.types[local.register])
        if local.is_final:
            return local.register
        # A copy, because the variable may change before the value is used: `f(i, i++)`.
        local.reads.append(self._here())
        return self._code.define(ir.Copy, local.register, type=self._code.types[local.register])

    def write(self, local: Local, value: Register) -> None:
        local.writes.append(self._here())
        self._code.emit(ir.Copy, local.register, value)

    @contextmanager
    def scope(self, *, isolated: bool = False) -> Iterator[Mapping[str, Local]]:
        """Gives the variables that come to be declared in it. An isolated scope sees no others."""
        outer = self._visible
        self._visible = ChainMap() if isolated else outer.new_child()
        yield self._visible.maps[0]
        self._visible = outer

    @contextmanager
    def closure(self) -> Iterator[None]:
        """Code that is lowered here but may run at any later time."""
        outer, self._closure = self._closure, len(self._code.instructions)
        yield
        self._code.deferred.append(range(self._closure, len(self._code.instructions)))
        self._closure = outer

    def hide_raced_reads(self) -> None:
        """Make a read opaque if a closure lets it see a write that the order of instructions does not."""
        for local in self._declared:
            if len(local.writes) < 2 or all(
                use.closure == local.closure for use in local.reads + local.writes
            ):
                continue
            for read in local.reads:
                if _is_raced(local, read):
                    copy = self._code.instructions[read.index]
                    assert isinstance(copy, ir.Copy)
                    self._code.instructions[read.index] = ir.Opaque(
                        copy.target, (copy.source,), line=copy.line, span=copy.span
                    )

    def _here(self) -> _Access:
        return _Access(len(self._code.instructions), self._closure)


def _is_raced(local: Local, read: _Access) -> bool:
    elsewhere = [write for write in local.writes if write.closure != read.closure]
    if read.closure != local.closure and any(write.index > read.index for write in elsewhere):
        return True
    # A closure's write may come after any that follows it in the text.
    deferred = (write for write in elsewhere if write.closure != local.closure)
    return any(
        write.index < other.index < read.index and other.closure != write.closure
        for write in deferred
        for other in local.writes
    )
