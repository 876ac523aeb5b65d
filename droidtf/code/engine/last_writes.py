"""Walks back from a place, into calls and out to callers, to the writes that a field's value comes from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine import dispatch, frames
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.index import Index, places_in
from droidtf.code.engine.order import WaysIn, stack_of, ways_into
from droidtf.code.engine.values import Frame, Instance, Place, Site, may_be_same
from droidtf.code.program import Method
from droidtf.core.remembering import remembered

_FARTHEST = 6


class Found(NamedTuple):
    writes: list[Site]
    may_be_unset: bool
    """On some path nothing writes the field after its object is made."""


class _Lost(Exception):
    """Any write may have been the last."""


class LastWrites:
    """One search, for the field that `writes` assign. A static one has no `holder`."""

    def __init__(self, evaluator: Evaluator, writes: Sequence[Place], holder: Instance | None) -> None:
        self._evaluator = evaluator
        self._index = evaluator.index
        self._writes = writes
        self._holder = holder
        self._found: list[Site] = []
        self._may_be_unset = False
        self._noted: tuple[Place, ...] = ()

    def before(self, site: Site, *, asks_callers: bool) -> Found | None:
        """`None` if the search cannot tell."""
        self._note_ways_to([write for write in self._writes if write.method is not site.frame.method])
        try:
            for _ in range(_FARTHEST):
                if not self._walk(site, 0):
                    return Found(list(dict.fromkeys(self._found)), self._may_be_unset)
                caller = self._caller_of(site.frame) if asks_callers else None
                if caller is None:
                    break
                if self._makes_holder(caller):
                    return Found(list(dict.fromkeys(self._found)), may_be_unset=True)
                site = caller
        except _Lost:
            pass
        return None

    def may_come_between(self, first: Site, second: Site) -> bool | None:
        """Whether a write may part two reads. `None` if they run in no common activation."""
        stack, other = stack_of(first), stack_of(second)
        frame = next((frame for frame in stack if frame in other), None)
        if frame is None:
            return None
        self._note_ways_to(self._writes)
        flow, ends = self._index.flow(frame.method), (stack[frame], other[frame])
        return ends[0] != ends[1] and any(
            stop in ends
            or (flow.reaches(start, stop, avoiding=end) and flow.reaches(stop, end, avoiding=start))
            for stop in self._stops(frame.method, with_hidden=False)
            for start, end in (ends, ends[::-1])
        )

    def _note_ways_to(self, writes: Sequence[Place]) -> None:
        self._noted += tuple(write for write in writes if write not in self._noted)

    @property
    def _ways(self) -> WaysIn:
        """The calls that may lead to a write. Finding them may lower much of the program."""
        return _ways_to(self._index, self._noted)

    def _own(self, method: Method) -> frozenset[int]:
        return frozenset(write.position for write in self._writes if write.method is method)

    def _stops(self, method: Method, *, with_hidden: bool = True) -> frozenset[int]:
        flow = self._index.flow(method)
        own = self._own(method)
        made = self._holder and self._holder.site
        makings = [*flow.delegations, *([made.position] if made and made.frame.method is method else [])]
        is_open = with_hidden and (self._ways.has_hidden or any(map(flow.deferral, own)))
        hidden = _may_call_back(self._index, method) if is_open else ()
        return frozenset(
            (*own, *self._ways.calls.get(method, ()), *(makings if self._holder else ()), *hidden)
        )

    def _walk(self, start: Site, depth: int) -> bool:
        """Within one activation. True if some path from its start has no write."""
        frame = start.frame
        flow = self._index.flow(frame.method)
        stops = self._stops(frame.method) if flow.follows_a_call(start.position) else self._own(frame.method)
        lambdas = flow.deferral(start.position)
        pending, is_open = [start], False
        for site in pending:
            walk = self._evaluator.walk_back(site, stops)
            if any(position not in region for region in lambdas for position in (*walk.passed, *walk.stops)):
                raise _Lost  # The lambda may run at any time.
            is_open |= walk.left
            for stop in (Site(frame, position) for position in walk.stops):
                if stop not in pending and self._evaluator.is_live(stop) and self._may_pass(stop, depth):
                    pending.append(stop)
        return is_open

    def _may_pass(self, site: Site, depth: int) -> bool:
        """Notes what a write or a call leaves in the field. True if it may leave the field as it was."""
        instruction = site.instruction
        if isinstance(instruction, ir.SetField):
            return self._may_miss(site, instruction)
        assert isinstance(instruction, ir.Invoke)
        method, is_making = site.frame.method, self._makes_holder(site)
        is_delegation = site.position in self._index.flow(method).delegations
        if not (is_making or is_delegation or site.position in self._ways.calls.get(method, ())):
            if instruction.dispatch is ir.Dispatch.NEW and not self._ways.has_hidden:
                return True
            raise _Lost
        callee = dispatch.callee(self._evaluator, site, instruction)
        is_inherited = is_delegation and not self._index.app_class(instruction.owner)
        if not is_inherited and (callee is None or callee.method.body is None or depth > _FARTHEST):
            raise _Lost
        if callee and dispatch.may_be_overridden(self._evaluator, site, callee.method.owner, instruction):
            raise _Lost
        passes = callee is None or self._walk(Site(callee, self._index.flow(callee.method).end), depth + 1)
        self._may_be_unset |= passes and is_making
        return passes and not is_making

    def _may_miss(self, site: Site, write: ir.SetField) -> bool:
        holder = self._holder
        target = (
            holder if holder is None or write.instance is None else self._evaluator.read(site, write.instance)
        )
        if may_be_same(target, holder):
            self._found.append(site)
        return target != holder

    def _makes_holder(self, site: Site) -> bool:
        return self._holder is not None and self._holder.site is not None and site == self._holder.site

    def _caller_of(self, frame: Frame) -> Site | None:
        """Choosing one multiplies the worlds, so that is done only where a caller has a say."""
        self._note_ways_to([write for write in self._writes if write.method is frame.method])
        if frame.caller:
            return frame.caller
        made = self._holder and self._holder.site
        deciding = {
            *self._ways.calls,
            *(w.method for w in self._writes),
            *([made.frame.method] if made else []),
        }
        own = ways_into(self._index, frame.method).calls
        has_say = any(self._stops(m, with_hidden=False) - own[m] for m in deciding if m in own)
        return self._evaluator.caller_of(frame) if has_say else None


@remembered
def _ways_to(index: Index, writes: tuple[Place, ...]) -> WaysIn:
    calls: dict[Method, set[int]] = {}
    has_hidden = any(index.flow(write.method).deferral(write.position) for write in writes)
    for ways in (ways_into(index, write.method) for write in writes if not _initialises(index, write)):
        has_hidden |= ways.has_hidden
        for method, positions in ways.calls.items():
            calls.setdefault(method, set()).update(positions)
    return WaysIn(calls, has_hidden)


def _initialises(index: Index, write: Place) -> bool:
    """Such a write runs only while its own object or class is made."""
    register = getattr(write.instruction, "instance", None)
    is_own = write.method.name == ir.CONSTRUCTOR and frames.is_this(index, write, register)
    return is_own or write.method.name == ir.CLASS_INITIALIZER


@remembered
def _may_call_back(index: Index, method: Method) -> list[int]:
    """The calls other than those of a class whose methods have meanings."""
    return [
        place.position
        for place, call in places_in([method])
        if isinstance(call, ir.Invoke) and call.owner not in index.apis.classes
    ]
