"""What a register can hold while code is run forwards."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import Place, Site
from droidtf.code.timeline.polynomials import Counter, Natural, Number, Polynomial
from droidtf.core.records import Record


class Deferred(NamedTuple):
    """A value that time does not change. The engine is asked for it, if it is ever needed."""

    site: Site
    name: Hashable
    """Equal for two reads of one thing, such as a picture's width."""
    register: ir.Register | None = None
    """It is what this holds before `site`, and not what `site` defines."""


class Pending(NamedTuple):
    """Arithmetic on deferred values, which is deferred with them."""

    step: ir.Binary | ir.Cast
    operands: tuple[Held, ...]
    depth: int


class Comparison(NamedTuple):
    """`difference` against 0, undecided."""

    operator: str
    difference: Polynomial

    def negated(self) -> Comparison:
        opposites = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
        return Comparison(opposites[self.operator], self.difference)


@dataclass(frozen=True, slots=True)
class Operation:
    """A step of a formula. `None` in place of an operand is the formula's input."""

    operator: str
    """As in `ir.Binary`; `min` or `max`; or the type of a cast, which has one operand."""
    operands: tuple[Formula | int | float, ...]
    kind: ir.Kind | None = None
    size: int = 1
    """The number of steps in all."""
    place: Place | None = field(default=None, compare=False, repr=False)


Formula = Operation | None


class Stripe(NamedTuple):
    """The values that one store in a loop makes, one for each pixel."""

    formula: Formula
    """Of the pixel, packed as ARGB."""
    made_by: Invocation


class Arrangement(Record):
    """A whole picture in an array or a buffer."""

    stripes: tuple[Stripe, ...]
    is_planar: bool = False
    is_transposed: bool = False
    pixel_count: Number | None = None
    is_rearranged: bool = False
    """A loop of its own has moved finished values into this order."""
    row_length: Number | None = None
    width: int = 1
    """Of each value, in the units that its storage is indexed in."""


class Shade(Record):
    """A number computed from one pixel, or from one value of an arranged picture."""

    place: tuple[Number, ...]
    """The pixel's row and column, or else its number, counted row by row."""
    formula: Formula = None
    source: Arrangement | None = None
    """With this, `place` counts its values, and the formula takes one of them."""
    is_transposed: bool = False
    """`place` is in a picture whose rows and columns have been swapped already."""
    is_finished: bool = False
    """It was loaded from an array of finished values."""
    row_length: Number | None = None
    """Of the picture in which `place` counts, if it is known."""


@dataclass(eq=False, kw_only=True)
class Tracked:
    """An object whose attributes a `State` holds."""

    site: Site
    is_new: bool
    """It is made by the code that is run, so all of its past is known."""
    initial: dict[str, Held] = field(default_factory=dict)


@dataclass(eq=False, kw_only=True)
class Storage(Tracked):
    """The memory of an array, with all its rows, or of a buffer and its views."""

    lengths: tuple[Held, ...] = ()
    rank: int | None = None
    """Of an array of numbers."""
    holds_bytes: bool = False


class Row(NamedTuple):
    """An array, or one of its rows."""

    storage: Storage
    prefix: tuple[Number, ...] = ()


@dataclass(eq=False, kw_only=True)
class Window(Tracked):
    """A buffer: a position, a limit and a byte order, over some storage."""

    storage: Storage
    capacity: Number
    element_size: int
    is_direct: bool
    offset: Number = 0
    scale: int = 1
    """The storage's units in one element."""


class Start(Record, Natural):
    """The position of a buffer that is older than the code that is run."""

    window: Window


class Copied(Record, Natural):
    """How far a run of a model moves the buffer that takes its output."""

    window: Window


class Touch(Record):
    """One store or load, with the loops that have repeated it."""

    call: Invocation
    index: tuple[Number, ...]
    value: Held
    width: int = 1
    loops: tuple[tuple[Counter, Number], ...] = ()
    is_certain: bool = True
    is_load: bool = False
    window: Window | None = None
    room: Number | None = None
    """The elements that are left in the window after it. It fails if there are fewer than none."""
    is_big_endian: bool = False


class Unsettled:
    """Stands in a register that two paths left with different values."""


UNSETTLED = Unsettled()
Held = int | float | Polynomial | Deferred | Pending | Comparison | Shade | Row | Window | Unsettled | None
