"""Reads the faults of a buffer off a finished run of the machine."""

import math
from collections.abc import Iterator

from droidtf.code.buffer_faults import BufferFault, Mend, Mishap, Placement
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import Site
from droidtf.code.timeline.held import Copied, Start, Touch, Window
from droidtf.code.timeline.machine import Machine, Moment
from droidtf.code.timeline.polynomials import Number, counters, least, split, substitute, variables
from droidtf.code.timeline.state import HAS_GAPS, IS_BIG_ENDIAN, LIMIT, POSITION
from droidtf.core.findings import Location
from droidtf.core.records import Record


class Findings(Record):
    faults: tuple[BufferFault, ...] = ()
    """Those that hold whatever the runtime."""
    not_rewound: BufferFault | None = None
    """For a runtime that starts at the position."""
    remaining: int | None = None
    """The elements from the position to the limit."""
    limit: int | None = None
    is_big_endian: bool | None = None
    big_endian_use: tuple[str, Location] | None = None
    """The first call that moves a value of several bytes while the order is big-endian."""


def judge(machine: Machine) -> Findings:
    subjects = {moment.subject for moment in machine.moments}
    window = subjects.pop() if len(subjects) == 1 else None
    if not isinstance(window, Window) or machine.is_shared or machine.scope.escapes:
        return Findings()
    return _Judge(machine, window).findings()


class _Judge:
    def __init__(self, machine: Machine, window: Window) -> None:
        self._machine = machine
        self._window = window
        self._call = Invocation.at(machine.evaluator, machine.watched)
        self._allocation = machine.scope.subject.made_by.location("alloc")
        self._size = window.capacity * window.element_size if isinstance(window.capacity, int) else 0

    def findings(self) -> Findings:
        machine, window = self._machine, self._window
        first = machine.moments[0]
        others = self._output_faults() if machine.is_output else self._input_faults(first)
        faults = [*self._overruns(), *others][:1] if self._size else []
        states = {
            tuple(moment.state.get(window, name) for name in (POSITION, LIMIT, IS_BIG_ENDIAN))
            for moment in machine.moments
        }
        position, limit, order = (
            value if isinstance(value, int) else None
            for value in (states.pop() if len(states) == 1 else [None] * 3)
        )
        passed = max(self._least(moment.state.number(window, POSITION)) for moment in machine.moments)
        uses = machine.loads if machine.is_output else self._stores(first)
        big = next((t.call for t in uses if t.is_big_endian and t.is_certain and self._is_own(t)), None)
        return Findings(
            tuple(faults),
            self._fault(Mishap.NOT_REWOUND, Placement.BEFORE, used=passed * window.element_size)
            if passed and self._size and not faults
            else None,
            None if position is None or limit is None else limit - position,
            limit,
            None if order is None else bool(order),
            (big.name, big.location()) if big else None,
        )

    def _least(self, position: Number) -> int:
        is_tested = self._window in self._machine.examined and not isinstance(position, int)
        return 0 if is_tested else least(position) or 0

    def _is_own(self, touch: Touch) -> bool:
        return touch.window is not None and touch.window.storage is self._window.storage

    def _stores(self, moment: Moment) -> list[Touch]:
        return [touch for touch in moment.state.logs.get(self._window.storage, ()) if not touch.is_load]

    def _overruns(self) -> Iterator[BufferFault]:
        mine = [touch for touch in self._machine.overruns if self._is_own(touch)]
        for first in mine[:1]:
            window = first.window
            assert window
            # The last of the same loops says how far they would go.
            worst = max(
                least(-touch.room) or 0 for touch in mine if touch.room is not None and touch.window is window
            )
            yield BufferFault(
                Mishap.OVERREAD if first.is_load else Mishap.OVERFILLED,
                (first.call.location(), self._allocation),
                self._size,
                self._size + worst * window.element_size,
                first.call.name,
                _value_size(first),
                doubt="the app catches the failure, and goes on"
                if self._is_caught(first.call.site)
                else None,
            )

    def _is_caught(self, site: Site | None) -> bool:
        """Whether a `catch` takes the code from this site on to the watched call."""
        flow, path = self._machine.evaluator.index.flow, self._machine.path
        while site:
            handlers = flow(site.frame.method).handlers_of(site.position)
            on_path = next((each for each in path if each.frame == site.frame), None)
            if on_path:
                return bool(handlers - flow(site.frame.method).handlers_of(on_path.position))
            if handlers:
                return True
            site = site.frame.caller
        return False

    def _input_faults(self, moment: Moment) -> Iterator[BufferFault]:
        window, stores = self._window, self._stores(moment)
        if not stores or not all(touch.is_certain and touch.window for touch in stores):
            return
        first, position = stores[0], moment.state.number(window, POSITION)
        counts = [math.prod((count for _, count in touch.loops), start=1) for touch in stores]
        sizes = [count * _value_size(touch) for count, touch in zip(counts, stores, strict=True)]
        written = sum(size for size in sizes if isinstance(size, int))
        if not all(isinstance(size, int) for size in sizes) or moment.state.get(window.storage, HAS_GAPS):
            return
        # A lone value is a marker, such as the token that starts a sequence, or a stand-in for a warm-up.
        if _value_size(first) < written < self._size and self._has_no_other_writer(moment):
            locations = (first.call.location(), self._allocation)
            yield BufferFault(
                Mishap.UNDERFILLED, locations, self._size, written, first.call.name, _value_size(first)
            )
        elif 2 * written > self._size and (doubt := self._repetition(position)):
            yield self._fault(Mishap.REFILLED, Placement.AFTER, first.call, doubt=doubt)

    def _has_no_other_writer(self, moment: Moment) -> bool:
        machine = self._machine
        return not any(
            call.site.place not in (*moment.executed, machine.watched.place)
            and not machine.scope.only_moves(call)
            and machine.evaluator.is_live(call.site)
            for call in machine.scope.calls
        )

    def _repetition(self, position: Number) -> str | None:
        """Why the position may grow from one run of the model to the next."""
        scope = self._machine.scope
        if self._window in self._machine.examined or least(position) is None:
            return None
        if counters(position):
            return "the loop may run only once"
        is_kept = Start(self._window) in variables(position) and scope.outlives(self._machine.path)
        return "the app may run this only once" if is_kept and not scope.is_ever_rewound else None

    def _output_faults(self) -> Iterator[BufferFault]:
        window, machine = self._window, self._machine
        if window in machine.examined:
            return
        for touch in machine.loads:
            if self._is_own(touch) and touch.room is not None and _is_after_a_run(-touch.room, window):
                yield self._fault(Mishap.READ_AT_END, Placement.AFTER, touch.call)
        for moment in machine.moments:
            position = moment.state.number(window, POSITION)
            if _is_after_a_run(position, window):
                yield self._fault(Mishap.OUTPUT_REUSED, Placement.BEFORE)
            elif doubt := self._repetition(position):
                is_sure = any(isinstance(each.count, int) and each.count > 1 for each in counters(position))
                is_sure &= not any(isinstance(name, Start) for name in variables(position)) or window.is_new
                yield self._fault(Mishap.OUTPUT_REUSED, Placement.BEFORE, doubt=None if is_sure else doubt)

    def _fault(
        self,
        mishap: Mishap,
        placement: Placement,
        at: Invocation | None = None,
        *,
        used: int = 0,
        doubt: str | None = None,
    ) -> BufferFault:
        mend = Mend("rewind", placement, self._call.location(), self._allocation)
        locations = ((at or self._call).location(), self._allocation)
        if at and not doubt and self._is_caught(at.site):
            doubt = "the app catches the failure, and goes on"
        return BufferFault(mishap, locations, self._size, used, at.name if at else "", doubt=doubt, mend=mend)


def _is_after_a_run(position: Number, window: Window) -> bool:
    factor = (split(position, Copied(window)) or (0, 0))[0]
    rest = substitute(position, Copied(window), 0)
    return (least(factor) or 0) > 0 and least(rest) is not None


def _value_size(touch: Touch) -> int:
    assert touch.window
    return touch.width * touch.window.element_size // touch.window.scale
