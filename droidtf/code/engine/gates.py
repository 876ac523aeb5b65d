"""Whether the conditions on the way to a place can hold, with every value that they may be given."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache

from droidtf.code import ir
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.engine.budget import Budget
from droidtf.code.engine.conditions import branches_before, inputs_of, is_guard
from droidtf.code.engine.index import Index
from droidtf.code.engine.instructions import InstructionEvaluator
from droidtf.code.engine.invocation import as_invoke
from droidtf.code.engine.model_tests import asks_a_model, session_methods
from droidtf.code.engine.values import Place
from droidtf.code.engine.worlds import Choices, explore
from droidtf.core import limits
from droidtf.core.findings import Doubt

_MOST_SOURCES = 400
_MODEL = "the model"


class Gates:
    """`decided` are the branches whose conditions were known in each world of the call."""

    def __init__(self, index: Index, surroundings: AppSurroundings, decided: Collection[Place]) -> None:
        self._index = index
        self._surroundings = surroundings
        self._decided = decided
        self._outcomes = cache(self._find_outcomes)

    def doubt_of(self, place: Place) -> Doubt | None:
        """Why the place may not be reached, though its method runs."""
        doubts: list[Doubt] = []

        def is_passable(source: int, target: int) -> bool:
            doubt = self._doubt_of_edge(Place(place.method, source), target, place.position)
            doubts.extend([doubt] if doubt else [])
            return doubt is None

        is_open, _ = self._index.flow(place.method).can_start(place.position, is_passable)
        return None if is_open else next(iter(doubts), None)

    def _doubt_of_edge(self, place: Place, target: int, goal: int) -> Doubt | None:
        branch, flow = place.instruction, self._index.flow(place.method)
        if not isinstance(branch, ir.Branch) or not is_guard(flow, place.position, target, goal):
            return None
        outcomes, wanted = self._outcomes(place), target == branch.to
        if outcomes == {not wanted}:
            return Doubt("a condition on the way to the call never holds", place.method.locate(branch))
        if outcomes == {wanted} or place in self._decided:
            return None
        subject = next(tested_by(self._index, place), None)
        reason = f"the call runs only after a test of {subject}, whose result is not known"
        return Doubt(reason, place.method.locate(branch)) if subject else None

    def _find_outcomes(self, place: Place) -> set[bool | None]:
        def evaluate(choices: Choices, budget: Budget) -> bool | None:
            assert isinstance(place.instruction, ir.Branch)
            evaluator = InstructionEvaluator(self._index, self._surroundings, place.site, choices, budget)
            value = evaluator.read(place.site, place.instruction.condition)
            return bool(value) if isinstance(value, int) else None

        exploration = explore(evaluate, Budget(limits.PLAIN_CALL_STEPS, skips_sizes=False))
        return {*exploration.results} if exploration.is_complete and exploration.results else {None}


def tested_by(index: Index, branch: Place) -> Iterator[str]:
    """In words, what of the model and the device a condition is computed from."""
    pending = [branch]
    for place in pending:
        if len(pending) > _MOST_SOURCES:
            return
        call = as_invoke(place.instruction)
        if subject := index.dialect.device_fact(place.instruction):
            yield subject
        elif call and asks_a_model(index, call):
            yield _MODEL
        else:
            pending += [source for source in dict.fromkeys(_sources(index, place)) if source not in pending]


def _sources(index: Index, place: Place) -> Iterator[Place]:
    # Inlined library code picks a fast path by the class of a collection, which says nothing of its items.
    if index.program.is_minified and isinstance(place.instruction, ir.TypeTest):
        return
    instruction = place.instruction
    if _tests_for_null(index, place):
        return
    registers = inputs_of(instruction)
    if isinstance(instruction, ir.GetField):
        class_ = index.declaring(instruction.owner, instruction.name)
        yield from _with_deciders(index, index.accesses(class_, instruction.name, True) if class_ else ())
        registers = [] if class_ or instruction.instance is None else [instruction.instance]
    elif isinstance(instruction, ir.SetField):
        registers = [instruction.source]
    elif isinstance(instruction, ir.Argument):
        for caller in index.callers(place.method):
            passed = getattr(caller.instruction, "arguments", ())[instruction.position :][:1]
            yield from _definitions(index, caller, passed)
    elif isinstance(instruction, ir.Invoke):
        if instruction.dispatch is ir.Dispatch.NEW or instruction.name in session_methods(index)[2]:
            return
        for method in index.overloads(instruction.owner, instruction):
            yield from _with_deciders(index, [Place(method, each) for each in index.flow(method).results])
    yield from _definitions(index, place, registers)


def _definitions(index: Index, place: Place, registers: Collection[ir.Register]) -> Iterator[Place]:
    for register in registers:
        positions = index.flow(place.method).definitions(place.position, register)
        yield from _with_deciders(index, [Place(place.method, position) for position in positions])


def _with_deciders(index: Index, sources: Sequence[Place]) -> Iterator[Place]:
    """Where a value has several sources, the branches that pick one have a part in it too."""
    yield from sources
    for source in sources if len(sources) > 1 else ():
        yield from guards_of(index, source)


def guards_of(index: Index, place: Place) -> list[Place]:
    flow = index.flow(place.method)
    return [
        Place(place.method, branch)
        for branch in branches_before(flow, place.position)
        if any(is_guard(flow, branch, target, place.position) for target in flow.successors(branch))
    ]


def _tests_for_null(index: Index, place: Place) -> bool:
    """That an object is there says nothing of what it was made from."""
    test, flow = place.instruction, index.flow(place.method)
    if not isinstance(test, ir.Binary) or test.operator not in ("==", "!="):
        return False
    left, right = (flow.origin(place.position, register) for register in (test.left, test.right))
    if not isinstance(right, ir.Constant) or not index.dialect.is_null(right.value):
        return False
    class_ = index.declaring(left.owner, left.name) if isinstance(left, ir.GetField) else None
    declared = class_.fields[left.name].type if class_ and isinstance(left, ir.GetField) else None
    return right.value is None or (declared is not None and index.dialect.zero_of(declared) is None)
