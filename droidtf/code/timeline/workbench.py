"""The arrays and buffers of one forward run, and the record of what is done to them."""

from __future__ import annotations

from collections.abc import Sequence

from droidtf.code import ir
from droidtf.code.engine.index import Index
from droidtf.code.engine.invocation import as_invoke
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Site
from droidtf.code.timeline.held import (
    UNSETTLED,
    Comparison,
    Deferred,
    Held,
    Row,
    Storage,
    Touch,
    Tracked,
    Unsettled,
    Window,
)
from droidtf.code.timeline.numbers import Calculator
from droidtf.code.timeline.polynomials import Number, least, substitute, variable
from droidtf.code.timeline.scope import Memory, Scope
from droidtf.code.timeline.state import HOME, State
from droidtf.code.timeline.walk import Walker
from droidtf.core.records import replace


class Workbench(Walker):
    def __init__(self, path: Sequence[Site], scope: Scope, *, is_output: bool) -> None:
        """`path` has the calls that lead to the watched one, from the outermost, and then that."""
        super().__init__(scope.evaluator)
        self.calculator = Calculator(self.evaluator)
        self.scope = scope
        self.is_output = is_output
        self.watched = path[-1]
        self.overruns: list[Touch] = []
        self.loads: list[Touch] = []
        self.examined: set[Window] = set()
        """Those whose position the code asks for."""
        self.has_inputs = False
        """An array that a caller may have filled was used."""
        self.path = path
        self.memory: Memory = self.evaluator.apis.memory
        self._objects: dict[Site, Row | Window] = {}
        self._made_in: dict[Row | Window, tuple[Number, ...]] = {}
        self._older: dict[Site, Row | Window | None] = {}

    def read(self, site: Site, register: ir.Register, state: State) -> Held:
        held = state.registers.get(register, UNSETTLED)
        return Deferred(site, object(), register) if isinstance(held, Unsettled) else held

    def as_number(self, value: Held) -> Number:
        return self.calculator.number(value)

    def as_condition(self, value: Held) -> bool | Comparison | None:
        value = self.calculator.force(value)
        return bool(value) if isinstance(value, int) else value if isinstance(value, Comparison) else None

    def make(self, site: Site, state: State, made: Row | Window) -> Row | Window:
        """Record an allocation. Each pass of a loop gets the same object, started afresh."""
        known = self._objects.setdefault(site, made)
        self._made_in[known] = tuple(self.turns)
        old, new = _tracked(known), _tracked(made)
        if isinstance(old, Window) and isinstance(new, Window) and new.storage.site == site:
            vars(old.storage).update(vars(new.storage))
            new.storage = old.storage
            state.create(old.storage)
        vars(old).update(vars(new))
        state.create(old)
        return known

    def object(self, held: Held, state: State) -> Row | Window | None:
        if isinstance(held, Deferred):
            value = self.calculator.value(held)
            return self.adopt(value, state) if isinstance(value, LibraryObject) else None
        return held if isinstance(held, Row | Window) else None

    def adopt(self, value: LibraryObject, state: State) -> Row | Window | None:
        """What stands here for an object that the engine has found."""
        made = [
            each
            for site, each in self._objects.items()
            if site.may_be(value.site) and (_tracked(each) in state.logs or _has_attributes(each, state))
        ]
        if made:
            # Of the objects that a loop makes, only that of the current pass is told from the others.
            turns = self._made_in[made[0]]
            is_current = turns == tuple(self.turns[: len(turns)])
            is_current |= isinstance(made[0], Row) and state.get(made[0].storage, HOME) is not None
            return made[0] if len(made) == 1 and is_current else None
        if _is_one_of_many(value.site, self.evaluator.index):
            return None
        key = next((site for site in self._older if site.may_be(value.site)), value.site)
        if key not in self._older:
            self._older[key] = older = self.memory.older(value, lambda other: self.adopt(other, state))
            if isinstance(older, Row):
                self.has_inputs = True
                self.scope.add(value)
        return self._older[key]

    def length(self, site: Site, items: Held, state: State) -> Number:
        row = self.object(items, state)
        if isinstance(row, Row) and len(row.prefix) < len(row.storage.lengths):
            return self.as_number(row.storage.lengths[len(row.prefix)])
        known = self.memory.length(self.calculator.value(items))
        if known is None:
            return variable(("length", items.name if isinstance(items, Deferred) else row or site))
        return known

    def deferred(self, site: Site, receiver: Held, arguments: Sequence[Held]) -> Deferred:
        call = as_invoke(site.instruction)
        if call and not arguments and call.name.startswith("get") and isinstance(receiver, Deferred | None):
            return Deferred(site, (call.name, receiver.name if receiver else call.owner))
        return Deferred(site, object() if self.turns else site)

    def lose(self, operands: Sequence[Held], state: State) -> None:
        """They go to code that is not followed."""
        for held in operands:
            if isinstance(held, Row | Window):
                state.forget(_tracked(held))

    def lose_subject(self, state: State) -> None:
        self.lose([self.adopt(self.scope.subject, state)], state)

    def lose_positions(self, state: State) -> None:
        for window in [*self._objects.values(), *self._older.values()]:
            if isinstance(window, Window) and (not window.is_new or _has_attributes(window, state)):
                state.attributes.update({(window, name): variable() for name in window.initial})

    def touch(self, state: State, storage: Storage, touch: Touch) -> None:
        row = state.outermost(Row(storage))
        state.add(row.storage, replace(touch, index=row.prefix + touch.index))
        if touch.is_load and not self.trials:
            self.loads.append(touch)
        self.check(touch)

    def check(self, touch: Touch) -> None:
        if self.trials or touch.room is None or not touch.is_certain:
            return
        excess = -touch.room
        for counter, count in touch.loops:
            if isinstance(count, int):
                excess = substitute(excess, counter, count - 1)
        if (least(excess) or 0) > 0:
            self.overruns.append(replace(touch, room=-excess))


def _tracked(held: Row | Window) -> Tracked:
    return held.storage if isinstance(held, Row) else held


def _has_attributes(held: Row | Window, state: State) -> bool:
    return isinstance(held, Window) and all((held, name) in state.attributes for name in held.initial)


def _is_one_of_many(site: Site | None, index: Index) -> bool:
    """Whether a loop makes an object here in each pass."""
    while site:
        flow = index.flow(site.frame.method)
        if flow.reaches(site.position, site.position) and not flow.deferral(site.position):
            return True
        site = site.frame.caller
    return False
