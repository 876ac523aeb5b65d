"""Explores every way in which a call's values can come about.

The evaluator computes one value at a time. Where it meets several possibilities, such as two assignments
that reach a use, it goes on with the first and is run again for each other. A choice holds for the whole of
such a run, a world, so the model and the buffer that one constructor call supplies stay together.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from droidtf.code.engine.budget import Budget, Exhausted, Pool
from droidtf.code.engine.settled import Settled
from droidtf.core import limits
from droidtf.core.records import Record

T = TypeVar("T")
Choices = Mapping[Hashable, Hashable]
Situation = Callable[[Choices], Hashable]
"""What of the choices so far matters to a fork."""
_Summary = dict[Hashable, frozenset[Hashable]]
_FEW_WORLDS = 32
_RULED_OUT, _NOT_YET = object(), object()


class Fork(Record):
    key: Hashable
    options: Sequence[Hashable]
    situation: Situation | None
    settled: Settled
    """That of the world which came to it."""


class World(dict[Hashable, Hashable]):
    """The choices of one run."""

    def __init__(self, choices: Choices, origin: Fork | None = None) -> None:
        super().__init__(choices)
        self._origin = origin
        self.forks: list[tuple[Fork, Choices]] = []
        """Those at which it took the first option, each with the choices before."""

    def inheritance(self) -> Settled | None:
        return self._origin.settled.before(self._origin.key) if self._origin else None

    def fork(self, fork: Fork) -> None:
        self.forks.append((fork, dict(self)))
        self[fork.key] = fork.options[0]


class Outdated(Exception):
    """The run had gone without the choice that it has just made, so it has to start again."""


class Infeasible(Exception):
    """The choices made contradict each other, or lead through a null."""


class Exploration(Record, Generic[T]):
    results: list[T]
    is_complete: bool


class Explorer:
    """Tries each call thoroughly, and then roughly."""

    def __init__(self, gist: Callable[[Any], Hashable] = id) -> None:
        self._gist = gist
        self._pool = Pool(2 * limits.ANALYSIS_STEPS)

    def explore(self, evaluate: Callable[[Choices, Budget], T]) -> Exploration[T]:
        thorough = self._attempt(evaluate, limits.ANALYSIS_STEPS // 5, skips_sizes=False)
        if thorough.is_complete:
            return thorough
        rough = self._attempt(evaluate, limits.ANALYSIS_STEPS * 4 // 5, skips_sizes=True)
        return rough if rough.is_complete else thorough

    def _attempt(
        self, evaluate: Callable[[Choices, Budget], T], most: int, *, skips_sizes: bool
    ) -> Exploration[T]:
        with self._pool.grant(most, object(), skips_sizes=skips_sizes) as budget:
            return explore(evaluate, budget, self._gist)


class _Branching:
    """Tries the options of one fork, and sums up what each gave.

    When the same situation comes again, one option stands for all that gave the same, provided that it gives
    that again. Otherwise each level of helpers would multiply the worlds by the number of its call sites.
    """

    def __init__(self, fork: Fork, choices: Choices, summaries: dict[Hashable, _Summary] | None) -> None:
        self._fork = fork
        self._choices = choices
        self._summaries = summaries
        self.gists: set[Hashable] = set()
        """Of the worlds below the option that is being tried."""

    def __iter__(self) -> Iterator[World]:
        fork, summaries = self._fork, self._summaries
        situation = fork.situation(self._choices) if fork.situation and summaries is not None else None
        earlier = summaries.get(situation, {}) if summaries else {}
        summary: _Summary = {}
        confirmed = set()
        for option in fork.options:
            if earlier.get(option) in confirmed:
                continue
            self.gists = set()
            yield World({**self._choices, fork.key: option}, fork)
            gists = summary[option] = frozenset(self.gists)
            # What a condition ruled out on one way here may well happen on another.
            if gists == earlier.get(option) and _RULED_OUT not in gists:
                confirmed.add(gists)
        if situation and summaries is not None:
            summaries.setdefault(situation, summary)


def explore(
    evaluate: Callable[[Choices, Budget], T], budget: Budget, gist: Callable[[T], Hashable] = id
) -> Exploration[T]:
    """`gist` is what two results have in common if one only repeats the other."""
    results: list[T] = []
    summaries: dict[Hashable, _Summary] = {}
    branchings: list[_Branching] = []
    pending: list[Iterator[World]] = []
    world: World | None = World({})
    try:
        while world is not None:
            budget.spend(len(world))
            is_summed_up = len(results) > _FEW_WORLDS
            try:
                results.append(evaluate(world, budget))
                found = gist(results[-1])
            except Infeasible:
                found = _RULED_OUT
            except Outdated:
                found = _NOT_YET
            # It stands for the first option of each fork that it passed.
            for fork, choices in world.forks:
                branchings.append(_Branching(fork, choices, summaries if is_summed_up else None))
                pending.append(iter(branchings[-1]))
                world = next(pending[-1])
            if found is _NOT_YET:
                continue
            for branching in branchings:
                branching.gists.add(found)
            world = None
            while pending and (world := next(pending[-1], None)) is None:
                del pending[-1], branchings[-1]
    except (Exhausted, RecursionError):
        return Exploration(results, is_complete=False)
    return Exploration(results, is_complete=True)
