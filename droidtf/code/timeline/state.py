"""The registers and the objects at one point, and what is left of them where two paths meet."""

from __future__ import annotations

from dataclasses import dataclass, field

from droidtf.code import ir
from droidtf.code.timeline.held import UNSETTLED, Held, Row, Storage, Touch, Tracked, Window
from droidtf.code.timeline.polynomials import Number, Polynomial, variable
from droidtf.core.records import replace

POSITION, LIMIT, IS_BIG_ENDIAN, MARK = "position", "limit", "is big-endian", "mark"
HOME = "home"
"""The row of a larger array that an array has become."""
HAS_GAPS = "has gaps"
"""Code that was not followed may have stored into the storage."""
Attribute = tuple[Tracked, str]
Log = tuple[Touch, ...]


@dataclass
class State:
    registers: dict[ir.Register, Held] = field(default_factory=dict)
    attributes: dict[Attribute, Held] = field(default_factory=dict)
    logs: dict[Storage, Log] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.registers) + len(self.attributes) + len(self.logs)

    def copy(self) -> State:
        return State(dict(self.registers), dict(self.attributes), dict(self.logs))

    def get(self, owner: Tracked, name: str) -> Held:
        return self.attributes.get((owner, name), owner.initial.get(name))

    def number(self, owner: Tracked, name: str) -> Number:
        value = self.get(owner, name)
        return value if isinstance(value, int | Polynomial) else variable()

    def create(self, made: Tracked) -> None:
        """A site that is run again makes another object, for which the same `Tracked` stands."""
        self.attributes.update({(made, name): value for name, value in made.initial.items()})
        if isinstance(made, Storage):
            self.attributes[made, HOME] = self.attributes[made, HAS_GAPS] = None
            self.logs[made] = ()

    def add(self, storage: Storage, touch: Touch) -> None:
        self.logs[storage] = (*self.logs.get(storage, ()), touch)

    def outermost(self, row: Row) -> Row:
        for _ in range(8):
            if not isinstance(home := self.get(row.storage, HOME), Row):
                break
            row = Row(home.storage, home.prefix + row.prefix)
        return row

    def forget(self, target: Tracked) -> None:
        """Code that is not followed may have done anything to it."""
        if isinstance(target, Storage):
            storage = self.outermost(Row(target)).storage
            self.logs[storage], self.attributes[storage, HAS_GAPS] = (), True
            return
        self.attributes.update({(target, name): variable() for name in target.initial})
        if isinstance(target, Window):
            self.forget(target.storage)

    def joined(self, other: State) -> State:
        registers = other.registers | self.registers
        for register, value in other.registers.items():
            if (mine := registers[register]) is not value and not is_same(mine, value):
                registers[register] = UNSETTLED
        attributes = other.attributes | self.attributes
        for key in attributes:
            # An object that one path makes does not exist on the other.
            exists = not key[0].is_new or (key in self.attributes and key in other.attributes)
            if exists and not is_same(self.get(*key), other.get(*key)):
                attributes[key] = variable()
        logs = other.logs | self.logs
        for storage in logs:
            if not storage.is_new or (storage in self.logs and storage in other.logs):
                logs[storage] = _joined_logs(self.logs.get(storage, ()), other.logs.get(storage, ()))
        return State(registers, attributes, logs)

    def slot(self, key: ir.Register | Attribute) -> Held:
        """A register or an attribute."""
        return self.get(*key) if isinstance(key, tuple) else self.registers.get(key)

    def set_slot(self, key: ir.Register | Attribute, value: Held) -> None:
        if isinstance(key, tuple):
            self.attributes[key] = value
        else:
            self.registers[key] = value


def is_same(first: Held, second: Held) -> bool:
    return first is second or (isinstance(first, float) == isinstance(second, float) and first == second)


def shared_length(first: Log, second: Log) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a is not b), min(len(first), len(second)))


def _joined_logs(first: Log, second: Log) -> Log:
    if first is second:
        return first
    shared = shared_length(first, second)
    mine, theirs = first[shared:], second[shared:]
    if [_footprint(touch) for touch in mine] == [_footprint(touch) for touch in theirs]:
        pairs = zip(mine, theirs, strict=True)
        return first[:shared] + tuple(a if a.value == b.value else replace(a, value=None) for a, b in pairs)
    # With stores on both paths, it is not known which of them gave a value.
    is_ambiguous = all(any(not touch.is_load for touch in side) for side in (mine, theirs))
    return first[:shared] + tuple(
        replace(touch, is_certain=False, value=None if is_ambiguous else touch.value)
        for touch in mine + theirs
    )


def _footprint(touch: Touch) -> object:
    place = touch.index, touch.width, touch.loops, touch.room
    return place, touch.is_certain, touch.is_load, touch.is_big_endian
