"""Where the evaluator is, and the values that it computes."""

from __future__ import annotations

from dataclasses import dataclass, field

from droidtf.code import ir
from droidtf.code.program import Method
from droidtf.core.records import Record


class Frame(Record, cache_hash=True):
    """One activation of a method. Without a caller, the evaluator picks one when it needs an argument."""

    method: Method
    caller: Site | None = None
    this: Instance | None = None

    @property
    def depth(self) -> int:
        return self.caller.frame.depth + 1 if self.caller else 0


class Place(Record):
    """An instruction, in whatever activation."""

    method: Method
    position: int

    @property
    def instruction(self) -> ir.Instruction:
        assert self.method.body
        return self.method.body.instructions[self.position]

    @property
    def following(self) -> Place:
        return Place(self.method, self.position + 1)

    @property
    def site(self) -> Site:
        return Site(Frame(self.method), self.position)


class Site(Record, cache_hash=True):
    """An instruction in one activation."""

    frame: Frame
    position: int

    @property
    def place(self) -> Place:
        return Place(self.frame.method, self.position)

    @property
    def instruction(self) -> ir.Instruction:
        body = self.frame.method.body
        assert body
        return body.instructions[self.position]

    def may_be(self, other: Site) -> bool:
        callers = self.frame.caller, other.frame.caller
        if self.place != other.place:
            return False
        return callers[0] is None or callers[1] is None or callers[0].may_be(callers[1])


@dataclass(frozen=True)
class Unknown:
    type: str | None = None
    is_cyclic: bool = False
    """The value that is being computed, met again."""
    is_injected: bool = field(default=False, compare=False)
    """No code of the app supplies it, so a framework does."""


@dataclass(frozen=True)
class Parsed(Unknown):
    """An object that a library filled by reflection, as from JSON. The code's defaults do not hold for it."""


class Symbol(Record):
    """A static field outside the app, such as an enum constant."""

    owner: str
    name: str


class AtLeast(Record):
    """An integer of which only the least value is known."""

    least: int


class TypeName(Record):
    name: str


class Partial(Record):
    """A string of which only the ends are known, such as a file name after a folder."""

    head: str
    tail: str


class Instance(Record, cache_hash=True):
    """An object of one of the app's classes."""

    type: str
    site: Site | None
    """`None` for one that the app never constructs itself, but its framework does."""

    @property
    def is_copy_of_copy(self) -> bool:
        """Whether a method of an object from the same `new` made it, as a data class's `copy` does."""
        maker = self.site.frame.this if self.site else None
        while self.site and maker and maker.site:
            if maker.site.place == self.site.place:
                return True
            maker = maker.site.frame.this
        return False


class Integer(int):
    """An `int` that knows its kind. A plain one, such as a length, does not."""

    kind: ir.Kind | None = None


class Real(float):
    kind: ir.Kind | None = None


class LabelCount(Integer):
    """A number that comes from the length of a label file."""

    file: str

    @classmethod
    def of(cls, number: int, file: str) -> LabelCount:
        count = cls(number)
        count.file = file
        return count


class ForeignObject:
    """An object of a class outside the app. Meanings make them as a `LibraryObject`."""

    type: str | None = None
    site: Site


Value = int | float | str | Unknown | Symbol | AtLeast | TypeName | Partial | Instance | ForeignObject | None
UNKNOWN = Unknown()


def kind_of(value: Value) -> ir.Kind | None:
    return value.kind if isinstance(value, Integer | Real) else None


def with_kind(value: Value, kind: ir.Kind | None) -> Value:
    """The same value, which has this kind if it is a number."""
    if kind is None or not isinstance(value, int | float):
        return value
    number: Integer | Real = Real(value) if isinstance(value, float) else Integer(value)
    if isinstance(value, LabelCount):
        number = LabelCount.of(value, value.file)
    number.kind = kind
    return number


def type_of(value: Value) -> str | None:
    """Of an object. What numbers and strings are called is up to the dialect."""
    return value.type if isinstance(value, Unknown | Instance | ForeignObject) else None


def may_be_same(first: Value, second: Value) -> bool:
    if isinstance(first, Instance | ForeignObject) and isinstance(second, Instance | ForeignObject):
        return first.site.may_be(second.site) if first.site and second.site else first == second
    return True
