"""Evaluates each call of a sink in every world, and groups the worlds by the callers that they assume."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.engine.alternatives import Alternatives
from droidtf.code.engine.budget import Budget
from droidtf.code.engine.index import Index
from droidtf.code.engine.instructions import InstructionEvaluator
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.known_apis import Sink
from droidtf.code.engine.reachability import EntryPoints, doubt_of_reaching
from droidtf.code.engine.values import UNKNOWN, Place
from droidtf.code.engine.worlds import Choices, Exploration, Explorer, Infeasible
from droidtf.code.facts import Call, CallContext, Fact, Load, Run
from droidtf.code.program import Method
from droidtf.core.findings import Doubt, Location
from droidtf.core.records import Record, field, replace
from droidtf.io.progress import track

Chain = tuple[Place, ...]


class _Outcome(NamedTuple):
    chain: Chain
    fact: Fact | None
    is_undecided: bool
    """A limit hid whether the receiver is the runtime's."""
    assumption: Doubt | None
    decided: frozenset[Place]


class Observation(Record):
    """The worlds of one call that share a chain of callers. One without facts stands for the rest."""

    chain: Chain
    facts: tuple[Fact, ...]
    is_complete: bool
    assumptions: Mapping[Fact, Doubt] = field(default_factory=dict)
    """For each fact that came about only through a guess."""
    decided: frozenset[Place] = frozenset()
    """The branches whose conditions were known in every world."""


def _observation(chain: Chain, worlds: list[_Outcome], is_complete: bool) -> Observation:
    proven = {world.fact for world in worlds if not world.assumption}
    assumptions = {w.fact: w.assumption for w in worlds if w.fact and w.assumption and w.fact not in proven}
    facts = tuple(dict.fromkeys(world.fact for world in worlds if world.fact))
    decided = frozenset.intersection(*(world.decided for world in worlds))
    return Observation(chain, facts, is_complete, assumptions, decided)


def _owners_of(index: Index, sink: Sink) -> list[str]:
    owners = sink.owners(index.program) if callable(sink.owners) else sink.owners
    return [owner for owner in owners if owner not in index.inlined]


def places_of(index: Index, sink: Sink) -> list[Place]:
    owners = _owners_of(index, sink)
    is_used = any(map(index.mentions, owners))
    return index.invocations(sink.name, owners, is_static=not sink.receiver) if is_used else []


def observe(index: Index, surroundings: AppSurroundings, sinks: Iterable[Sink]) -> Iterator[Observation]:
    explorer = Explorer(lambda world: world._replace(chain=(), decided=frozenset()))
    for sink in sinks:
        for place in track(places_of(index, sink), f"following `{sink.name}`"):
            exploration = explorer.explore(partial(_evaluate, index, surroundings, sink, place))
            worlds = [world for world in exploration.results if world.fact]
            # An empty list or array stands only until the real one is there.
            worlds = [w for w in worlds if not (isinstance(w.fact, Run) and w.fact.has_empty_value)] or worlds
            for chain, own in _by_chain(worlds):
                yield _observation(chain, own, exploration.is_complete)
            if not exploration.is_complete or any(world.is_undecided for world in exploration.results):
                yield Observation((place,), (), is_complete=False)
            elif not worlds and _is_unexplained(index, surroundings, place, exploration):
                yield Observation((place,), (), is_complete=True)


def _by_chain(worlds: list[_Outcome]) -> Iterator[tuple[Chain, list[_Outcome]]]:
    """A world that needed fewer callers holds for every chain that goes on from its own."""
    numbers: dict[Chain, list[int]] = {}
    for number, world in enumerate(worlds):
        numbers.setdefault(world.chain, []).append(number)
    shorter = {chain[:length] for chain in numbers for length in range(len(chain))}
    for chain in (chain for chain in numbers if chain not in shorter):
        own = (number for length in range(len(chain)) for number in numbers.get(chain[: length + 1], ()))
        yield chain, [worlds[number] for number in sorted(own)]


def _is_unexplained(
    index: Index, surroundings: AppSurroundings, place: Place, exploration: Exploration[_Outcome]
) -> bool:
    """Whether a call that no world describes is nonetheless the runtime's, and may run."""
    if exploration.results or getattr(place.instruction, "owner", None) is None:
        return False

    def is_live(choices: Choices, budget: Budget) -> bool:
        evaluator = InstructionEvaluator(index, surroundings, place.site, choices, budget)
        return evaluator.is_live_with_model(place.site)

    liveness = Explorer().explore(is_live)
    return any(liveness.results) or not liveness.results


def _evaluate(
    index: Index, surroundings: AppSurroundings, sink: Sink, place: Place, choices: Choices, budget: Budget
) -> _Outcome:
    evaluator = InstructionEvaluator(index, surroundings, place.site, choices, budget)
    call = Invocation.at(evaluator, place.site)
    is_namesake = call.owner is None and not (sink.receiver and isinstance(call.receiver, sink.receiver))
    is_untyped = is_namesake and sink.receiver is not None and call.receiver == UNKNOWN
    is_possible = is_untyped and (evaluator.is_cut_short or _is_in_view(index, sink, place))
    fact = sink.observe(call) if is_possible or not is_namesake else None
    is_undecided = is_possible and fact is not None and evaluator.is_cut_short
    if is_possible:
        # A run on an object that may be the runtime's is listed, and held against no model.
        fact = replace(fact, model=None) if isinstance(fact, Run) and not is_undecided else None
    elif isinstance(fact, Load | Run):
        fact = replace(fact, model=surroundings.stand_in(fact.model, name_of(place)))
    if (fact or is_undecided) and not evaluator.is_live_with_model(place.site):
        raise Infeasible
    fact = fact.finished() if isinstance(fact, Run) else fact
    chain = tuple(site.place for site in evaluator.chain)
    assumption = next(iter(evaluator.settled.assumptions), None)
    return _Outcome(chain, fact, is_undecided, assumption, evaluator.decided)


def _is_in_view(index: Index, sink: Sink, place: Place) -> bool:
    return any(index.program.may_be_untyped(owner, place.method) for owner in _owners_of(index, sink))


def as_calls(entries: EntryPoints, observations: list[Observation]) -> list[Call]:
    index = entries.index
    contexts: dict[Place, list[CallContext]] = {}
    names: dict[Place, str] = {}
    alternatives = Alternatives(index, [observation.chain for observation in observations])
    for number, observation in enumerate(observations):
        shown = [p for p in observation.chain if p.method.owner not in index.inlined] or observation.chain
        callers = tuple(locate(place) for place in shown[1:])
        context = CallContext(
            observation.facts,
            callers,
            _doubt(index, observation),
            alternatives.other_branches(observation.chain),
            alternatives.fallbacks(observation.chain),
            number,
            first_tries=alternatives.first_tries(observation.chain),
            assumptions=observation.assumptions,
            doubt_of_reaching=partial(doubt_of_reaching, entries, observation.chain, observation.decided),
        )
        contexts.setdefault(shown[0], []).append(context)
        # What minified code calls there has lost its name.
        names[shown[0]] = _called(observation.chain[0] if index.program.is_minified else shown[0])
    return [
        Call(name_of(place), names[place], locate(place), _with_telling_callers(found))
        for place, found in contexts.items()
    ]


def _with_telling_callers(contexts: list[CallContext]) -> tuple[CallContext, ...]:
    """Where the call is the same whoever makes it, the callers beyond the nearest are only noise."""
    differs = len({(context.possibilities, context.doubt) for context in contexts}) > 1
    return tuple(
        context if differs else replace(context, callers=context.callers[:1]) for context in contexts
    )


def locate(place: Place) -> Location:
    return place.method.locate(place.instruction)


def name_of(place: Place) -> str:
    return f"{place.method.owner}.{place.method.name}"


def _called(place: Place) -> str:
    assert isinstance(place.instruction, ir.Invoke)
    owner, name = place.instruction.owner, place.instruction.name
    return (owner or "").rpartition(".")[2] if name == ir.CONSTRUCTOR else name


def _is_spare_overload(index: Index, caller: Method, callee: Method) -> bool:
    """Whether `caller` only offers defaults for a constructor or factory that the app calls directly."""
    is_overload = (caller.owner, caller.name) == (callee.owner, callee.name)
    is_maker = caller.is_static or (caller.name == ir.CONSTRUCTOR and not index.is_component(caller.owner))
    if not (is_overload and is_maker) or index.callers(caller):
        return False
    return any(place.method.owner != callee.owner for place in index.callers(callee))


def _doubt(index: Index, observation: Observation) -> str | None:
    if not observation.is_complete:
        return "droidtf could not follow every way in which the call's values come about"
    if not observation.facts:
        return "droidtf found no way in which the app reaches this call with a model"
    for callee, caller in pairwise(place.method for place in observation.chain):
        if _is_spare_overload(index, caller, callee):
            return "nothing calls the overload that passes these values"
    for place in observation.chain:
        if reason := index.program.why_unreached(place.method):
            return reason
        if index.is_dead(place.method):
            return f"nothing calls the private method `{place.method.name}`"
        owner = place.method.owner
        if not place.method.is_static and not index.is_component(owner) and not index.is_made(owner):
            parents = [class_.name for class_ in index.lineage(owner)[1:]]
            if any(map(index.is_made, parents)):
                return f"nothing constructs `{owner.rpartition('.')[2]}`"
    return None
