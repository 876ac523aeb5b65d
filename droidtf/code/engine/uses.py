"""Follows an object forward, through copies, fields, calls and returns, to all that is done with it."""

from __future__ import annotations

from dataclasses import dataclass, field

from droidtf.code import ir
from droidtf.code.engine import dispatch, frames
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.invocation import Invocation, as_invoke
from droidtf.code.engine.values import ForeignObject, Frame, Instance, Place, Site, Symbol, Value, may_be_same
from droidtf.core.records import replace

_MOST_SITES = 1500


@dataclass
class Uses:
    received: list[Invocation] = field(default_factory=list)
    """The library calls on the object."""
    passed: list[Invocation] = field(default_factory=list)
    """The library calls that take it as an argument."""
    casts: list[Site] = field(default_factory=list)
    """With the tests of its type."""
    is_tested: bool = False
    """Something opaque, such as a type test, looks at it."""
    escapes: bool = False

    def calls(self, *names: str) -> list[Invocation]:
        return [call for call in self.received if call.name in names and call.evaluator.is_live(call.site)]


def uses_of(evaluator: Evaluator, value: ForeignObject | Instance, site: Site | None = None) -> Uses:
    """All that is done with an object, from its making or from a site that yields it."""
    site = site or value.site
    if site is None:
        return Uses(escapes=True)
    found: dict[Site, Uses] = evaluator.found_uses
    if site not in found:
        found[site] = Uses(escapes=True)
        found[site] = _Tracker(evaluator, value).track(site)
    return found[site]


class _Tracker:
    def __init__(self, evaluator: Evaluator, value: ForeignObject | Instance) -> None:
        self._evaluator = evaluator
        self._index = evaluator.index
        self._value = value
        self._uses = Uses()
        self._holders: list[Site] = []
        self._seen: set[Site] = set()

    def track(self, start: Site) -> Uses:
        self._follow(start)
        for holder in self._holders:
            definition = holder.instruction
            assert isinstance(definition, ir.Definition)
            for position in self._index.flow(holder.frame.method).readers(holder.position, definition.target):
                self._evaluator.budget.spend()
                self._use(Site(holder.frame, position), definition.target)
        return self._uses

    def _follow(self, site: Site) -> None:
        """Note that the instruction at `site` yields the object."""
        if len(self._seen) > _MOST_SITES or site.frame.depth > dispatch.DEEPEST_CALL:
            self._uses.escapes = True
        elif site not in self._seen and isinstance(site.instruction, ir.Definition):
            self._seen.add(site)
            self._holders.append(site)

    def _sure_value(self, site: Site, register: ir.Register | None = None) -> Value:
        evaluator = self._evaluator
        return evaluator.without_forking(
            lambda: evaluator.value(site) if register is None else evaluator.read(site, register)
        )

    def _use(self, site: Site, register: ir.Register) -> None:
        match site.instruction:
            case ir.Copy() | ir.Argument():
                self._follow(site)
            case ir.Cast():
                self._uses.casts.append(site)
                self._follow(site)
            case ir.Return():
                self._returned(site.frame)
            case ir.SetField(source=source) as store:
                if source == register:
                    self._stored(site, store)
                elif isinstance(self._value, ForeignObject):
                    self._uses.received.append(Invocation.at(self._evaluator, site))
            case instruction if call := as_invoke(instruction):
                self._called(site, call, register)
            case instruction:
                self._uses.casts += [site] if isinstance(instruction, ir.TypeTest) else []
                self._uses.escapes = self._uses.is_tested = True

    def _returned(self, frame: Frame) -> None:
        callers = (
            [frame.caller] if frame.caller else [place.site for place in self._index.callers(frame.method)]
        )
        is_getter = self._index.dialect.is_generated_getter(frame.method)
        self._uses.escapes |= not callers and not (is_getter and self._index.flow(frame.method).end < 5)
        for caller in callers:
            self._follow(caller)

    def _stored(self, site: Site, store: ir.SetField) -> None:
        holder = None if store.instance is None else self._sure_value(site, store.instance)
        if isinstance(holder, Instance) and holder.is_copy_of_copy:
            return  # Its readers are those of the first copy.
        class_ = self._index.declaring(store.owner or getattr(holder, "type", None), store.name)
        if class_ is None or self._index.has_implicit_callers(class_, store.name, "get"):
            self._uses.escapes = True
            return
        for place in self._index.accesses(class_, store.name, False):
            reader = Site(self._frame_reading(place, site, holder), place.position)
            if not self._is_foreign(reader.frame) and may_be_same(self._sure_value(reader), self._value):
                self._follow(reader)

    def _is_foreign(self, frame: Frame) -> bool:
        """Whether the object's class lacks the method, as when a sibling class reads the same field."""
        lineage = self._index.lineage(frame.this.type) if frame.this else ()
        return bool(lineage) and all(class_.name != frame.method.owner for class_ in lineage)

    def _frame_reading(self, place: Place, store: Site, holder: Value) -> Frame:
        register = getattr(place.instruction, "instance", None)
        if place.method is store.frame.method:
            return store.frame
        if not isinstance(holder, Instance) or not frames.is_this(self._index, place, register):
            return Frame(place.method)
        return Frame(place.method, this=holder)

    def _called(self, site: Site, call: ir.Invoke, register: ir.Register) -> None:
        owner = call.owner
        if call.receiver is not None and owner is None:
            owner = getattr(
                self._value if call.receiver == register else self._sure_value(site, call.receiver),
                "type",
                None,
            )
        typed = call if owner == call.owner else replace(call, owner=owner)
        targets = dispatch.possible_callees(self._evaluator, site, typed)
        for method in targets:
            self._uses.escapes |= method.body is None
            wanted = {
                frames.parameter_for(method, call, i) for i, r in enumerate(call.arguments) if r == register
            }
            for position, entry in self._index.flow(method).entries:
                is_receiver = isinstance(entry, ir.This) and call.receiver == register
                if is_receiver or (isinstance(entry, ir.Argument) and entry.position in wanted):
                    self._follow(Site(Frame(method, site), position))
        if not targets:
            self._given_to_library(Invocation.at(self._evaluator, site), register)

    def _given_to_library(self, call: Invocation, register: ir.Register) -> None:
        if call.is_extension and (call.owner, call.name) not in self._index.apis.functions:
            call = call.as_extension()
        if call.receiver_register == register:
            self._uses.received.append(call)
            if isinstance(self._value, tuple(self._index.apis.fluent_names.get(call.name, ()))):
                self._follow(call.site)
        if register in call.registers:
            self._uses.passed.append(call)
            if call.name in self._index.apis.storing_names or self._index.dialect.holds_arguments(call.owner):
                self._uses.escapes |= self._can_be_taken_out(call)
            elif self._index.dialect.may_return_argument(call.name) and self._is_returned_by(call):
                self._follow(call.site)
            else:
                self._uses.escapes |= not self._is_known_to_leave_it(call)

    def _is_returned_by(self, call: Invocation) -> bool:
        result = self._sure_value(call.site)
        return may_be_same(result, self._value) and isinstance(result, type(self._value))

    def _is_known_to_leave_it(self, call: Invocation) -> bool:
        """A name says what a method does only in a class that the table describes."""
        apis, owner, register = self._index.apis, call.owner, call.receiver_register
        if call.name not in apis.known_names:
            return False
        if owner is None and register is not None and isinstance(call.site.instruction, ir.Invoke):
            receiver = self._sure_value(call.site, register)
            if isinstance(receiver, ForeignObject):
                return True
            owner = receiver.owner if isinstance(receiver, Symbol) else self._index.dialect.type_of(receiver)
            if owner is None:
                sinks = (s.owners for s in apis.model_sinks if s.name == call.name)
                return any(
                    not callable(owners) and any(map(self._index.mentions, owners)) for owners in sinks
                )
        if owner is None or owner in apis.classes or owner.endswith("[]") or self._index.is_library(owner):
            return True
        generated = (s.owners for s in apis.model_sinks if s.name == call.name)
        return any(callable(owners) and owner in owners(self._index.program) for owners in generated)

    def _can_be_taken_out(self, call: Invocation) -> bool:
        container = self._sure_value(call.site, call.receiver_register)
        if not isinstance(container, ForeignObject | Instance):
            return True
        uses = uses_of(self._evaluator, container)
        kept_in = {*self._index.apis.storing_names, *self._index.dialect.container_queries}
        return uses.escapes or any(other.name not in kept_in for other in uses.received)
