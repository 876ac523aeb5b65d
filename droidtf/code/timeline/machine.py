"""Executes instructions on a state, from some method's start to the call that is watched, and beyond."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine import dispatch, frames
from droidtf.code.engine.arithmetic import held_as
from droidtf.code.engine.invocation import Invocation, as_invoke
from droidtf.code.engine.order import stack_of
from droidtf.code.engine.values import Frame, Place, Site, with_kind
from droidtf.code.timeline.actions import UNHANDLED, Action, Step, leave_alone
from droidtf.code.timeline.held import (
    Deferred,
    Held,
    Row,
    Shade,
    Window,
)
from droidtf.code.timeline.polynomials import Polynomial, variable
from droidtf.code.timeline.scope import Scope
from droidtf.code.timeline.state import State
from droidtf.code.timeline.walk import RESULT
from droidtf.code.timeline.workbench import Workbench
from droidtf.core.records import replace

_STEPS_FOR_AN_INSTRUCTION = 4
"""Loops are run more than once, and values are asked of the engine."""


class Moment(NamedTuple):
    """An arrival at the watched call."""

    state: State
    subject: Row | Window | None
    executed: frozenset[Place]
    """The uses of the subject that have been run."""


class _Finished(Exception):
    pass


class Machine(Workbench):
    def __init__(self, path: Sequence[Site], scope: Scope, *, is_output: bool) -> None:
        super().__init__(path, scope, is_output=is_output)
        self.moments: list[Moment] = []
        self.is_shared = False
        """A lambda, which runs at a time that is not known, uses the subject."""
        self._executed: set[Place] = set()
        self._awaited = {call.site.place for call in scope.calls if is_output and call.name.startswith("get")}
        """The reads of an output, for which the run goes on past the watched call."""
        self._arguments: dict[Frame, tuple[Held, dict[int | None, Held]]] = {}

    def run(self) -> None:
        with suppress(_Finished):
            self.walk(self.path[0].frame, State(), self._start())

    def _start(self) -> int:
        """Where the subject is made, if what comes before that would use up the steps."""
        frame, goal = self.path[0].frame, self.path[0].position
        made = stack_of(self.scope.subject.site).get(frame, 0)
        if made * _STEPS_FOR_AN_INSTRUCTION <= self.evaluator.budget.steps:
            return 0
        flow = self.evaluator.index.flow(frame.method)
        is_once = not flow.deferral(made) and not flow.reaches(made, made)
        return made if is_once and flow.dominates(made, goal) else 0

    def execute(self, site: Site, state: State) -> None:
        instruction = site.instruction
        if self.moments and not self.turns and not self._awaited - self._executed:
            raise _Finished
        if site.position == self.watched.position and site == self.watched and not self.trials:
            subject = self.adopt(self.scope.subject, state)
            self.moments.append(Moment(state.copy(), subject, frozenset(self._executed)))
        result = self._result(site, instruction, state)
        if isinstance(result, Shade) and result.formula and result.formula.place is None:
            result = replace(result, formula=replace(result.formula, place=site.place))
        if isinstance(instruction, ir.Definition):
            state.registers[instruction.target] = result

    def _result(self, site: Site, instruction: ir.Instruction, state: State) -> Held:
        match instruction:
            case ir.Copy(source=source):
                return self.read(site, source, state)
            case ir.Constant(value=value, kind=kind):
                number = with_kind(held_as(value, kind), kind)
                return number if isinstance(number, int | float | None) else Deferred(site, value)
            case ir.Binary(left=left, right=right):
                return self._binary(instruction, [self.read(site, r, state) for r in (left, right)], state)
            case ir.Cast(source=source, kind=kind):
                held = self.read(site, source, state)
                return self.calculator.apply(instruction, [held]) if kind else held
            case ir.This():
                receiver = self._arguments.get(site.frame, (None, {}))[0]
                return Deferred(site, site.frame) if receiver is None else receiver
            case ir.Argument(position=position):
                return self._arguments.get(site.frame, (None, {}))[1].get(position, Deferred(site, site))
            case ir.Turn():
                return self.turns[-1] if self.turns else variable()
            case ir.LoopTest(over=items, is_at_end=is_at_end) if self.turns:
                count = self.length(site, self.read(site, items, state), state)
                done = self.turns[-1] + 1
                return self.calculator.exceeds(*((count, done) if is_at_end else (done, count)))
            case ir.Opaque(inputs=inputs):
                if not isinstance(instruction, ir.TypeTest):
                    self.lose([self.read(site, each, state) for each in inputs], state)
            case ir.SetField(instance=instance) if instance is None or site.place not in self.scope.uses:
                return None
            case _ if call := as_invoke(instruction):
                return self._call(site, call, state)
        return self.deferred(site, None, [None])

    def _binary(self, step: ir.Binary, operands: list[Held], state: State) -> Held:
        """A field that holds an array or a buffer is taken to have been set."""
        is_null = self.evaluator.dialect.is_null
        tested = [each for each in operands if not (isinstance(each, int | None) and is_null(each))]
        if step.operator in ("==", "!=") and len(tested) == 1:
            held = self.object(tested[0], state)
            if isinstance(held, Window) or (held and not held.prefix):
                return int(step.operator == "!=")
        return self.calculator.apply(step, operands)

    def _call(self, site: Site, call: ir.Invoke, state: State) -> Held:
        receiver = None if call.receiver is None else self.read(site, call.receiver, state)
        arguments = [self.read(site, register, state) for register in call.arguments]
        operands = [receiver, *arguments]
        is_live_data = any(isinstance(each, Shade | Row | Window | Polynomial) for each in operands)
        if site in self.path[:-1]:
            frame = self.path[self.path.index(site) + 1].frame
            if (called := self._callee(site, call)) and called.method is not frame.method:
                raise _Finished
            return self._enter(frame, call, receiver, arguments, state)
        is_own = isinstance(site.instruction, ir.Invoke) and call.owner not in self.evaluator.apis.classes
        if is_own and (is_live_data or self.scope.is_worth_entering(call)):
            if frame_ := self._callee(site, call):
                result = self._enter(frame_, call, receiver, arguments, state)
                return self.deferred(site, None, [None]) if call.dispatch is ir.Dispatch.NEW else result
            if self.scope.may_reach(site, call):
                self.lose_subject(state)
        return self._library(site, receiver, arguments, state)

    def _callee(self, site: Site, call: ir.Invoke) -> Frame | None:
        found: list[Frame | None] = [None]
        if site.frame.depth < dispatch.DEEPEST_CALL // 2:
            self.evaluator.without_forking(lambda: found.append(dispatch.callee(self.evaluator, site, call)))
        frame = found[-1]
        return frame if frame and frame.method.body else None

    def _enter(
        self, frame: Frame, call: ir.Invoke, receiver: Held, arguments: list[Held], state: State
    ) -> Held:
        given = {frames.parameter_for(frame.method, call, at): held for at, held in enumerate(arguments)}
        single = {
            at: held for at, held in given.items() if at is None or not frame.method.parameters[at].is_vararg
        }
        self.lose([held for at, held in given.items() if at not in single], state)
        self._arguments[frame] = receiver if isinstance(receiver, Deferred) else None, single
        end = self.walk(frame, State({}, state.attributes, state.logs))
        if end is None:
            self.lose_subject(state)
            return variable()
        state.attributes, state.logs = end.attributes, end.logs
        if call.dispatch is ir.Dispatch.NEW and self.scope.is_callback(frame.method.owner):
            self.is_shared = True
        return end.registers.get(RESULT)

    def _library(self, site: Site, receiver: Held, arguments: list[Held], state: State) -> Held:
        call, is_use = Invocation.at(self.evaluator, site), site.place in self.scope.uses
        if call.is_extension and (call.owner, call.name) not in self.evaluator.apis.functions:
            call, receiver, arguments = call.as_extension(), arguments[0], arguments[1:]
        if is_use:
            self._executed.add(site.place)
        steps: Sequence[Step] = self.evaluator.apis.steps.get(call.name, ())
        for step in steps:
            if (result := step(Action(self, state, call, receiver, arguments))) is not UNHANDLED:
                return result
        if not isinstance(site.instruction, ir.GetField):
            self.lose([receiver, *arguments], state)
            if is_use:
                self.lose_subject(state)
        return self.deferred(site, receiver, arguments)

    def matters(self, frame: Frame, positions: range) -> bool:
        leads_on = next((site.position for site in self.path if site.frame == frame), None)
        if leads_on is None:
            return True
        for position in positions:
            place = Place(frame.method, position)
            call = as_invoke(place.instruction)
            if position != leads_on and call and (place in self.scope.uses or self._is_followed(call)):
                return True
        return False

    def _is_followed(self, call: ir.Invoke) -> bool:
        steps = self.evaluator.apis.steps.get(call.name, ())
        return any(step is not leave_alone for step in steps) or self.scope.is_worth_entering(call)

    def runs_now(self, frame: Frame, lambda_: range, state: State) -> bool:
        if any(site.frame == frame and site.position in lambda_ for site in self.path):
            # Whatever follows the lambda in the text may have run by now.
            self.lose_positions(state)
            return True
        places = [Place(frame.method, position) for position in lambda_]
        if not self.scope.uses.isdisjoint(places):
            self.lose_subject(state)
            self.is_shared = True
        calls = (call for place in places if isinstance(call := place.instruction, ir.Invoke))
        self.is_shared |= any(map(self.scope.is_worth_entering, calls))
        return False
