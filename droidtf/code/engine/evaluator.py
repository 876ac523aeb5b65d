"""Evaluates registers in one world. What it cannot follow is unknown, and each guess is recorded."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from droidtf.code import ir
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.engine.budget import Budget
from droidtf.code.engine.conditions import choosing
from droidtf.code.engine.fallbacks import without_fallbacks
from droidtf.code.engine.flow import Flow, Walk
from droidtf.code.engine.index import Index
from droidtf.code.engine.model_tests import tests_of_model
from droidtf.code.engine.settled import Settled
from droidtf.code.engine.values import (
    UNKNOWN,
    ForeignObject,
    Frame,
    Place,
    Site,
    Unknown,
    Value,
)
from droidtf.code.engine.worlds import Choices, Fork, Infeasible, Outdated, Situation, World
from droidtf.core.findings import Doubt, Location
from droidtf.core.records import replace

OptionT = TypeVar("OptionT", bound=Hashable)
_DEEPEST = 60
_INSTRUCTIONS_IN_A_STEP = 32
_EDGES_IN_A_STEP = 16


class Evaluator(ABC):
    """One world's choices and values. A subclass says what each instruction gives."""

    def __init__(
        self, index: Index, surroundings: AppSurroundings, start: Site, choices: Choices, budget: Budget
    ) -> None:
        self.index = index
        self.dialect = index.dialect
        self.apis = index.apis
        self.surroundings = surroundings
        self.budget = budget
        self.settled = (isinstance(choices, World) and choices.inheritance()) or Settled([start])
        self.chain = self.settled.chain
        self.is_forkless = False
        self.is_afresh = False
        """The world's choices are all made, and whatever it chose stands, though nothing may fork."""
        self.found_uses: dict[Site, Any] = {}
        """Kept for `uses_of`."""
        self._choices = choices
        self._values = self.settled.values.copy()
        self._active: set[tuple[Site, bool]] = set()
        self._conditions = dict(self.settled.conditions)

    def has_chosen(self, key: Hashable) -> bool:
        if key in self._choices:
            return True
        self.settled.ask(key)
        return False

    def choose(
        self, key: Hashable, options: Sequence[OptionT], situation: Situation | None = None
    ) -> OptionT | None:
        """This world's option. `None` if there is none, or if it would take a fork where none is allowed."""
        if key in self._choices:
            try:
                return options[options.index(self._choices[key])]
            except ValueError:
                if self.is_forkless:
                    return None
                raise Infeasible from None
        is_new = self.settled.ask(key)
        if len(options) < 2 or self.is_forkless:
            return options[0] if len(options) == 1 else None
        assert isinstance(self._choices, World)
        self._choices.fork(Fork(key, options, situation, self.settled))
        if not is_new:
            raise Outdated
        return options[0]

    def without_forking(self, evaluate: Callable[[], Value]) -> Value:
        """Evaluate without forking, and without assuming that a field has been set."""
        was_forkless, self.is_forkless = self.is_forkless, True
        try:
            return evaluate()
        except Infeasible:
            return UNKNOWN
        finally:
            self.is_forkless = was_forkless

    def assume(self, reason: str, location: Location | None = None) -> None:
        """Go on with a guess. Whatever fails in this world is then a warning that gives the reason."""
        self.settled.assumptions.append(Doubt(reason, location))

    @property
    def decided(self) -> frozenset[Place]:
        """The branches whose conditions are known."""
        return frozenset(site.place for site, outcome in self._conditions.items() if outcome is not None)

    @property
    def choices(self) -> Choices:
        return self._choices

    @contextmanager
    def afresh(self, choices: Choices, budget: Budget) -> Iterator[None]:
        """Evaluate without forking and with nothing remembered, then carry on as if it had not happened."""
        before = dict(vars(self))
        Evaluator.__init__(self, self.index, self.surroundings, self.chain[0], choices, budget)
        self.is_forkless = self.is_afresh = True
        try:
            yield
        finally:
            vars(self).update(before)

    def give_up(self) -> Unknown:
        """Stands for a value that lies past a limit."""
        self.settled.given_up.append(None)
        return UNKNOWN

    @property
    def is_cut_short(self) -> bool:
        return bool(self.settled.given_up)

    def is_live(self, site: Site) -> bool:
        """Whether the conditions on the way to a site can hold."""
        frame = site.frame
        is_open, edges = self.index.flow(frame.method).can_start(site.position, partial(self.can_pass, frame))
        if edges >= _EDGES_IN_A_STEP:
            self.budget.spend(edges // _EDGES_IN_A_STEP)
        return is_open

    def is_live_with_model(self, site: Site) -> bool:
        """As `is_live`, but it forks to decide tests of the model: code may have a call for each kind."""
        self._decide_tests_of_model(site.frame, [site.position])
        return self.is_live(site)

    def can_pass(self, frame: Frame, source: int, target: int) -> bool:
        needed = self.index.flow(frame.method).outcomes.get((source, target))
        if needed is None:
            return True
        site = Site(frame, source)
        outcome = self._conditions[site] if site in self._conditions else self._settle(site)
        return outcome is None or outcome == needed

    def _settle(self, site: Site) -> bool | None:
        branch = site.instruction
        assert isinstance(branch, ir.Branch)
        self._conditions[site] = None
        value = self.without_forking(lambda: self.read(site, branch.condition))
        return self._decide(site, bool(value) if isinstance(value, int) else None)

    def _decide(self, branch: Site, outcome: bool | None) -> bool | None:
        self._conditions[branch] = outcome
        self.settled.conditions.append((branch, outcome))
        return outcome

    def walk_back(self, site: Site, stops: frozenset[int]) -> Walk:
        """Along the paths whose conditions can hold."""
        flow = self.index.flow(site.frame.method)
        effort = flow.effort
        walk = flow.back_to(site.position, stops, partial(self.can_pass, site.frame))
        self._pay_for(flow, effort)
        return walk

    def _pay_for(self, flow: Flow, effort_before: int) -> None:
        self.budget.spend((flow.effort - effort_before) // _INSTRUCTIONS_IN_A_STEP)

    def read(self, site: Site, register: ir.Register) -> Value:
        """The value that a register holds just before a site."""
        flow = self.index.flow(site.frame.method)
        effort = flow.effort
        positions = flow.definitions(site.position, register)
        if flow.effort != effort:  # most reads cost the flow nothing, and this path is hot
            self._pay_for(flow, effort)
        if len(positions) == 1:
            return self.value(Site(site.frame, positions[0]))
        if positions:
            if self._caller_decides(site.frame, positions):
                # Conditions are evaluated without forking, so the caller has to be chosen first.
                self.caller_of(site.frame)
            if not self.is_forkless:
                self._decide_tests_of_model(site.frame, positions)
            positions = self._live_assignments(site, register)
            if any(flow.is_stepped(position) for position in positions):
                return UNKNOWN
            if len(positions) > 1:
                positions = without_fallbacks(self.index, site.frame.method, tuple(positions))
        position = self.choose(("register", site, register), positions)
        if position is not None and len(positions) > 1 and not self.is_forkless:
            for condition, outcome in choosing(flow, position, tuple(positions)):
                if self.settled.taken.setdefault((site.frame, condition), outcome) != outcome:
                    raise Infeasible
        return UNKNOWN if position is None else self.value(Site(site.frame, position))

    def _live_assignments(self, site: Site, register: ir.Register) -> list[int]:
        assignments = self.index.flow(site.frame.method).assignments(register)
        reaching = self.walk_back(site, assignments).stops
        if live := [position for position in reaching if self.is_live(Site(site.frame, position))]:
            return live
        raise Infeasible

    def _decide_tests_of_model(self, frame: Frame, assignments: list[int]) -> None:
        """Code that suits itself to the model is judged with the branch that this world's model takes."""
        for position in tests_of_model(self.index, frame.method, tuple(assignments)):
            site = Site(frame, position)
            assert isinstance(site.instruction, ir.Branch)
            if self._conditions.get(site) is None and self.is_live(site):
                with suppress(Infeasible):
                    if isinstance(value := self.size(site, site.instruction.condition), int):
                        self._decide(site, bool(value))

    def _caller_decides(self, frame: Frame, assignments: list[int]) -> bool:
        """Whether an argument picks among the assignments, as in `classify(quantized = true)`."""
        if frame.caller or self.is_forkless or self.budget.skips_sizes:
            return False
        flow = self.index.flow(frame.method)

        def depends_on_argument(position: int) -> bool:
            effort = flow.effort
            depends = self.index.depends_on_argument(Place(frame.method, position))
            self._pay_for(flow, effort)
            return depends

        return (
            not any(map(flow.is_stepped, assignments))
            and any(map(depends_on_argument, assignments))
            and len(self.index.callers(frame.method)) > 1
        )

    def size(self, site: Site, register: ir.Register) -> Value:
        """An operand of arithmetic or an array's length. Those are what multiplies the worlds."""
        if self.budget.skips_sizes:
            return self.without_forking(lambda: self.read(site, register))
        return self.read(site, register)

    def value(self, site: Site) -> Value:
        """The value that the instruction at a site defines."""
        key = (site, self.is_forkless)
        if key in self._values:
            return self._values[key]
        if self.is_forkless and (site, False) in self._values and isinstance(site.instruction, ir.This):
            # Which item of a list an object is decides no condition, except in that object's own methods.
            return self._values[site, False]
        if key in self._active:
            return Unknown(is_cyclic=True)
        if len(self._active) > _DEEPEST:
            return self.give_up()
        self.budget.spend()
        self._active.add(key)
        try:
            value = self._define(site)
        finally:
            self._active.remove(key)
        if isinstance(value, ForeignObject):
            self._values[key] = value
        elif not (isinstance(value, Unknown) and value.is_cyclic):
            self._values[key] = self.settled.values[key] = value
        return value

    def supplied(self, site: Site, otherwise: Unknown) -> Value:
        """An argument that no call passes, or a field that nothing assigns."""
        values = (supply(self, site) for supply in self.apis.suppliers)
        return next((value for value in values if value != UNKNOWN), otherwise)

    @abstractmethod
    def _define(self, site: Site) -> Value: ...

    @abstractmethod
    def read_field(self, site: Site, access: ir.GetField) -> Value: ...

    @abstractmethod
    def caller_of(self, frame: Frame) -> Site | None: ...

    def locate(self, site: Site, role: str) -> Location:
        """Where a site is. One in a runtime's own code is shown where the app calls that code."""
        while not self.index.is_own(site.frame.method) and site.frame.depth + len(self.chain) < _DEEPEST:
            caller = self.caller_of(site.frame)
            if caller is None or caller.frame.method is site.frame.method:
                break
            site = caller
        return replace(site.frame.method.locate(site.instruction), role=role)
