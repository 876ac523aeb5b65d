"""Summarises a loop: how often it runs, what grows with each pass, and what the passes store."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.timeline.held import UNSETTLED, Comparison, Held, Shade, Touch
from droidtf.code.timeline.polynomials import (
    Counter,
    Number,
    Polynomial,
    split,
    substitute,
    variable,
    variables,
)
from droidtf.code.timeline.state import Attribute, Log, State, is_same, shared_length
from droidtf.core.records import replace

Slot = ir.Register | Attribute
_MOST_UNROLLED = 4
"""A loop this short is over the channels, whose values it picks by its counter."""


class Exit(NamedTuple):
    target: int
    state: State
    condition: Comparison | None = None
    """What holds when the loop is left this way, if every pass tests that."""


class Pass(NamedTuple):
    exits: list[Exit]
    again: State | None
    """As the next pass finds it."""


class Summary(NamedTuple):
    """A counted loop that has ended."""

    counter: Counter
    state: State
    """At the end of the pass that the counter numbers."""


class Loop(ABC):
    def __init__(self, changing: set[Slot]) -> None:
        self._changing = changing
        """The slots that a pass changes. They are kept from one run of the loop to the next."""
        self.summary: Summary | None = None

    @abstractmethod
    def run_pass(self, state: State, turn: Number, *, is_trial: bool) -> Pass:
        """Nothing that a trial sees is reported."""

    @abstractmethod
    def as_number(self, value: Held) -> Number: ...

    @abstractmethod
    def closed(self, touch: Touch) -> None:
        """Called for each touch once it is known how often it repeats."""

    def run(self, entry: State) -> list[Exit]:
        counter = Counter()
        starts, count = self._plan(entry, counter)
        if isinstance(count, int) and count <= _MOST_UNROLLED:
            return self._unroll(entry, count)
        state = entry.copy()
        for slot, start in starts.items():
            state.set_slot(slot, start)
        exits, again = self.run_pass(state, variable(counter), is_trial=False)
        counter.count = variable() if count is None else count
        self.summary = Summary(counter, again) if again and count is not None else None
        return [
            Exit(way.target, self._leave(entry, way.state, again or way.state, counter, count is not None))
            for way in exits
        ]

    def _plan(self, entry: State, counter: Counter) -> tuple[dict[Slot, Held], Number | None]:
        """What each slot holds when a pass starts, and how many passes run to their end."""
        while True:
            trial, names = entry.copy(), {slot: object() for slot in self._changing}
            for slot, name in names.items():
                trial.set_slot(slot, variable(name))
            exits, again = self.run_pass(trial.copy(), variable(counter), is_trial=True)
            if again is None:
                return {}, 0
            if not (found := _changed(trial, again) - self._changing):
                break
            self._changing |= found
        starts: dict[Slot, Held] = {}
        condition = exits[0].condition if len(exits) == 1 else None
        difference: Number | None = condition.difference if condition else None
        for slot, name in names.items():
            step = _step(again.slot(slot), name, {counter, *names.values()})
            start = (
                variable() if step is None else self.as_number(entry.slot(slot)) + step * variable(counter)
            )
            starts[slot] = UNSETTLED if step is None and isinstance(slot, int) else start
            difference = None if difference is None else substitute(difference, name, start)
        if condition is None or difference is None:
            return starts, None
        return starts, _first_pass_where(condition.operator, difference, counter)

    def _unroll(self, state: State, count: int) -> list[Exit]:
        for turn in range(count + 1):
            exits, again = self.run_pass(state, turn, is_trial=False)
            if again is None or turn == count:
                break
            state = again
        return [Exit(way.target, way.state) for way in exits]

    def _leave(self, entry: State, state: State, again: State, counter: Counter, is_counted: bool) -> State:
        assert counter.count is not None
        left = state.copy()
        slots: list[Slot] = [*state.registers, *state.attributes]
        for slot in slots:
            value = state.slot(slot)
            if isinstance(value, Polynomial):
                left.set_slot(slot, substitute(value, counter, counter.count))
            elif isinstance(value, Shade | Comparison) and value is not entry.slot(slot):
                left.set_slot(slot, variable())
        for storage, log in again.logs.items():
            before = entry.logs.get(storage, ())
            if log is not before and (storage in entry.logs or not storage.is_new):
                kept = shared_length(before, log)
                # What comes before the test, as in `do … while`, is done once more.
                tested = len(state.logs.get(storage, ()))
                left.logs[storage] = log[:kept] + self._repeated(
                    log[kept:], tested - kept, counter, is_counted
                )
        return left

    def _repeated(self, log: Log, before_test: int, counter: Counter, is_counted: bool) -> Log:
        assert counter.count is not None
        touches = []
        for number, touch in enumerate(log):
            count = counter.count + (number < before_test)
            value = touch.value if touch.is_certain and is_counted else None
            touches.append(replace(touch, loops=(*touch.loops, (counter, count)), value=value))
            self.closed(touches[-1])
        return tuple(touches)


def _changed(start: State, end: State) -> set[Slot]:
    slots: list[Slot] = [*start.registers]
    slots += [key for key in end.attributes if key in start.attributes or not key[0].is_new]
    return {slot for slot in slots if not is_same(start.slot(slot), end.slot(slot))}


def _step(end: Held, name: Hashable, varying: set[Hashable]) -> Number | None:
    """What every pass adds to a slot that held the variable `name`."""
    if not isinstance(end, Polynomial):
        return None
    step = end - variable(name)
    return None if variables(step) & varying else step


def _first_pass_where(operator: str, difference: Number, counter: Counter) -> Number | None:
    step, start = split(difference, counter) or (0, 0)
    if not isinstance(step, int) or step == 0:
        return None
    if step < 0:
        step, start, operator = -step, -start, operator.translate(str.maketrans("<>", "><"))
    distance = -start + (operator == ">")
    if operator not in ("==", ">", ">="):
        return None
    if not isinstance(distance, int):
        return distance if step == 1 else variable()
    if operator == "==" and (distance < 0 or distance % step):
        return None
    return max(0, -(-distance // step))
