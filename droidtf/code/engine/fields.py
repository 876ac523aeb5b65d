"""Finds the assignments that a field's value can come from."""

from __future__ import annotations

from collections.abc import Hashable

from droidtf.code import ir
from droidtf.code.engine import dispatch, frames, set_after_new, set_together
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.fallbacks import comes_from_model
from droidtf.code.engine.field_writes import writes_of
from droidtf.code.engine.invocation import as_invoke
from droidtf.code.engine.last_writes import LastWrites
from droidtf.code.engine.model_tests import loads_a_model
from droidtf.code.engine.order import stack_of, ways_into
from droidtf.code.engine.values import (
    UNKNOWN,
    ForeignObject,
    Frame,
    Instance,
    Parsed,
    Place,
    Site,
    Symbol,
    Unknown,
    Value,
    may_be_same,
)
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.ir import accessor
from droidtf.code.program import Class

_STATIC_VALUE = "the value that is stored with the field"
_ZERO = "the number that it holds until it is set"
Source = Site | Place | str


def read(evaluator: Evaluator, site: Site, access: ir.GetField) -> Value:
    index = evaluator.index
    class_ = index.declaring(access.owner, access.name)
    if access.name in evaluator.dialect.null_fields:
        return None
    if (access.owner, access.name) == index.resume_field(site.frame.method):
        # A method that is never suspended computes the same values, and in the order of its source.
        return 0
    if access.instance is None:
        if class_:
            return _Read(evaluator, site, access, class_, None).value()
        value = dispatch.invoke(evaluator, site) if index.app_class(access.owner) else UNKNOWN
        symbol = Symbol(access.owner or "", access.name)
        known = (value, *(find(evaluator, symbol) for find in evaluator.apis.generated_constants))
        return next((each for each in known if each != UNKNOWN), evaluator.apis.constants.get(symbol, symbol))
    if class_ is None and (outer := evaluator.dialect.outer_class(access)) is not None:
        return frames.any_instance(evaluator, outer, ("outer", site.frame))
    if class_ is None and access.owner and not index.app_class(access.owner):
        return dispatch.invoke(evaluator, site)
    holder = evaluator.read(site, access.instance)
    if evaluator.dialect.is_null(holder):
        raise Infeasible
    if class_ is None or class_.fields[access.name].is_open:
        class_ = _nearest_property(evaluator, getattr(holder, "type", None) or access.owner, access.name)
    if class_ is None or isinstance(holder, ForeignObject):
        return dispatch.invoke(evaluator, site) if isinstance(site.instruction, ir.GetField) else UNKNOWN
    return _read_from(evaluator, site, access, class_, holder)


def _read_from(evaluator: Evaluator, site: Site, access: ir.GetField, class_: Class, holder: Value) -> Value:
    """A field that `class_` declares."""
    field = class_.fields[access.name]
    if field.is_static:
        return _Read(evaluator, site, access, class_, None).value()
    if isinstance(holder, Parsed):
        return Parsed(field.type)
    getter = as_invoke(access) if field.is_open else None
    if getter and dispatch.may_be_overridden(evaluator, site, class_.name, getter):
        return Unknown(field.type)
    if not isinstance(holder, Instance) and _instances_are_known(evaluator, class_, access.name):
        # All reads through one variable are of one object.
        origin = evaluator.index.flow(site.frame.method).origin(site.position, access.instance or 0)
        holder = frames.any_instance(
            evaluator, class_.name, ("holder", site.frame, class_.name, origin or site)
        )
    if not isinstance(holder, Instance):
        return Unknown(field.type)
    return _Read(evaluator, site, access, class_, holder).value()


def _nearest_property(evaluator: Evaluator, owner: str | None, name: str) -> Class | None:
    """The class whose field a property is, unless a getter overrides it."""
    for class_ in evaluator.index.lineage(owner):
        if name in class_.fields:
            return class_
        if any(m.name == accessor("get", name) and not m.is_abstract for m in class_.methods):
            break
    return None


def _instances_are_known(evaluator: Evaluator, class_: Class, name: str) -> bool:
    """A plain class that nothing constructs is filled by reflection, as from JSON."""
    index = evaluator.index
    return (
        not class_.fields[name].is_open
        and class_.name not in index.inlined
        and (index.is_component(class_.name) or index.is_made(class_.name))
    )


class _Read:
    def __init__(
        self,
        evaluator: Evaluator,
        site: Site,
        access: ir.GetField,
        class_: Class,
        holder: Instance | None,
    ) -> None:
        self._evaluator = evaluator
        self._index = evaluator.index
        self._site = site
        self._access = access
        self._class = class_
        self._field = class_.fields[access.name]
        self._holder = holder
        self._is_glance = evaluator.is_forkless and not evaluator.is_afresh
        """The value is for a condition, which is not worth a search through callers."""
        self._assignments = writes_of(self._index, class_, access.name, holder is None)
        self._writes = self._assignments.all
        self._zero: list[Source] = [_ZERO] if self._assignments.is_number else []

    def value(self) -> Value:
        if self._index.has_implicit_callers(self._class, self._field.name, "set"):
            return Unknown(self._field.type)
        if not self._writes:
            injected, initial = Unknown(self._field.type, is_injected=True), self._field.initial
            return self._evaluator.supplied(self._site, injected) if initial is None else initial
        if last := self._just_written():
            value = self._one_of(("write", self._site), last)
        else:
            value = self._ever_written()
        return Unknown(self._field.type) if value == UNKNOWN else value

    def _search(self) -> LastWrites:
        return LastWrites(self._evaluator, self._writes, self._holder)

    def _written(self, site: Site | None) -> Value:
        if site is None:
            return UNKNOWN
        assert isinstance(site.instruction, ir.SetField)
        return self._evaluator.read(site, site.instruction.source)

    def _last_writes(self, frame: Frame, before: int) -> tuple[list[Site], set[int] | None]:
        """The method's last writes before a position, and what lies between unless a path has none."""
        flow = self._index.flow(frame.method)
        own = {
            place.position
            for place in self._writes
            if place.method is frame.method
            and self._assignments.is_own(place)
            and flow.deferral(place.position) == flow.deferral(before)
        }
        if not own:
            return [], None
        if len(own) == 1 and flow.dominates(only := min(own), before):
            # A walk would ask for the conditions after the write, which may test this very field.
            return [Site(frame, only)], set()
        walk = self._evaluator.walk_back(Site(frame, before), frozenset(own))
        sites = [site for position in walk.stops if self._evaluator.is_live(site := Site(frame, position))]
        return sites, None if walk.left else walk.passed

    def _just_written(self) -> list[Source]:
        """The writes on the way to the read, if nothing else can come between."""
        method = self._site.frame.method
        asks_callers = not self._is_glance and self._assignments.is_contested
        if not asks_callers and not any(write.method is method for write in self._writes):
            return []
        found = self._search().before(self._site, asks_callers=asks_callers)
        if found is None:
            return []
        if not self._is_glance and any(map(self._comes_with_loading, found.writes)):
            # As in `if (net == null) load()`, the default stands only where no model is there to run.
            return [site for site in found.writes if site.place in self._assignments.later]
        return [*found.writes, *(self._zero if found.may_be_unset else [])]

    def _comes_with_loading(self, write: Site) -> bool:
        """Whether a method that loads a model asks it for the value, and has returned before the read."""
        method = write.frame.method
        return (
            all(frame.method is not method for frame in stack_of(self._site))
            and loads_a_model(self._index, method)
            and write.place in self._assignments.later
            and comes_from_model(self._index, write.place)
        )

    def _initialisers(self) -> list[Frame]:
        if self._holder:
            return frames.constructors(self._evaluator, self._holder)
        return [Frame(method) for method in self._class.methods if method.name == ir.CLASS_INITIALIZER]

    def _ever_written(self) -> Value:
        initial, is_set = self._initial_writes()
        later = self._assignments.later
        if self._is_configured(later):
            initial, is_set, varies = [], True, len(later) > 1
        else:
            varies = bool(later) or len(initial) > 1 or not is_set
            has_default = self._zero or not all(map(self._is_blank, initial))
            if later and has_default and not self._is_glance and (set_up := self._after_setting_up()):
                initial, is_set = [site for site in set_up if site.place not in later], True
        rivals = [*later, *(site.place for site in initial)] if len(initial) + len(later) > 1 else []
        if initial and not self._is_glance and any(map(self._replaces_fallback, rivals)):
            initial, is_set = [site for site in initial if comes_from_model(self._index, site.place)], True
        options: list[Source] = [*initial, *later]
        if self._field.initial and not is_set:
            options.append(_STATIC_VALUE)
        elif not is_set and not any(map(self._is_zero, options)):
            options += self._zero
        if len(options) > 1:
            # A blank stands only until the real value is there.
            options = [option for option in options if not self._is_blank(option)] or options
        value = self._one_of(self._key(options if later else []), options)
        # What is found without forking decides conditions, which one of several values must not.
        is_undecided = self._is_glance and varies and isinstance(value, int | float | str | None)
        return UNKNOWN if is_undecided else value

    def _replaces_fallback(self, write: Place) -> bool:
        """Whether a write takes its value from the model, and the read is made once that is loaded."""
        if not comes_from_model(self._index, write):
            return False
        flow, running = self._index.flow(write.method), {site.frame.method for site in self._evaluator.chain}
        stack = stack_of(self._site)
        if positions := [position for frame, position in stack.items() if frame.method is write.method]:
            return flow.reaches(write.position, positions[0])
        return any(frame.method in running for frame in stack)

    def _key(self, options: list[Source]) -> Hashable:
        """Reads share a choice, unless a write is seen to come between them."""
        evaluator = self._evaluator
        key = ("field", self._class, self._field.name, self._holder)
        if len(options) < 2 or evaluator.is_forkless:
            return (key, self._site) if evaluator.has_chosen((key, self._site)) else key
        first = evaluator.settled.first_reads.setdefault(key, self._site)
        is_parted = first != self._site and self._search().may_come_between(first, self._site)
        if is_parted is None and self._zero and sum(not self._is_zero(option) for option in options) > 1:
            reason = f"`{self._field.name}` is taken to keep its value from one read to the next"
            evaluator.assume(reason, evaluator.locate(self._site, "app"))
        return (key, self._site) if is_parted else key

    def _after_setting_up(self) -> list[Site]:
        """What the object's constructor, or its framework's first call, always leaves in the field."""
        holder, reader = self._holder, self._site.frame.method
        if holder is None:
            return []
        lineage = self._index.lineage(holder.type)
        methods = (method for class_ in lineage for method in class_.methods)
        starts = [Frame(m, this=holder) for m in methods if self._index.dialect.starts(m, lineage)]
        for frame in (*starts[:1], *frames.constructors(self._evaluator, holder)[:1]):
            flow = self._index.flow(frame.method)
            # A read that the setting up leads to may come before its end.
            early = [*ways_into(self._index, reader).calls.get(frame.method, ())]
            early += [self._site.position] if reader is frame.method else []
            ends = [*(position for position in sorted(early) if not flow.deferral(position)), flow.end]
            found = [self._search().before(Site(frame, end), asks_callers=False) for end in ends]
            if all(each and not each.may_be_unset for each in found):
                return list(dict.fromkeys(site for each in found if each for site in each.writes))
        return []

    def _initial_writes(self) -> tuple[list[Site], bool]:
        """What the initialisers leave in the field, and whether they always set it."""
        writes: list[Site] = []
        for frame in self._initialisers() if self._assignments.has_initial else ():
            sites, between = self._last_writes(frame, self._index.flow(frame.method).end)
            writes += sites
            if between is not None:
                return writes, True
        return writes, False

    def _is_configured(self, writes: list[Place]) -> bool:
        """Whether the object's maker replaces the field's default before this read."""
        evaluator, holder = self._evaluator, self._holder
        if holder is None or not writes:
            return False
        reads = self._index.accesses(self._class, self._field.name, False)
        is_set = any(set_after_new.follows_new(evaluator, write, holder, reads) for write in writes)
        return is_set and not set_after_new.is_constructing(evaluator, self._site, holder)

    def _one_of(self, key: Hashable, options: list[Source]) -> Value:
        option = self._evaluator.choose(key, options)
        if len(options) > 1 and isinstance(option, Site | Place) and not self._evaluator.is_forkless:
            set_together.require_agreement(self._evaluator, _place_of(option), self._holder, self._writes)
        return self._evaluate(option)

    def _evaluate(self, option: Source | None) -> Value:
        if option == _ZERO:
            return self._evaluator.dialect.zero_of(self._field.type or "")
        if isinstance(option, str):
            return self._field.initial
        if not isinstance(option, Place):
            return self._written(option)
        evaluator, holder = self._evaluator, self._holder
        site = Site(frames.frame_on(evaluator, option, holder), option.position) if holder else option.site
        register = getattr(site.instruction, "instance", None)
        if holder and register is not None and not may_be_same(evaluator.read(site, register), holder):
            raise Infeasible
        if not evaluator.is_forkless and not evaluator.is_live(site):
            raise Infeasible
        return self._written(site)

    def _is_zero(self, option: Source) -> bool:
        return option == _ZERO if isinstance(option, str) else self._assignments.is_zero(_place_of(option))

    def _is_blank(self, option: Source) -> bool:
        return not isinstance(option, str) and self._assignments.is_blank(_place_of(option))


def _place_of(write: Site | Place) -> Place:
    return write.place if isinstance(write, Site) else write
