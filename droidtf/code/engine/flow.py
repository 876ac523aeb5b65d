"""Paths through one method body."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from droidtf.code import ir

EdgeFilter = Callable[[int, int], bool]
Edge = tuple[int, int]
_FEW_READS = 8
_FAR = 256
_REMEMBERED = (
    *("_back_without", "assignments", "deferral", "definitions", "dominates", "always_follows"),
    *("is_stepped", "nearest_branches", "_following", "onward", "origin", "reaches", "readers"),
)


class Walk(NamedTuple):
    stops: list[int]
    passed: set[int]
    left: bool
    """Some path reached the method's start (or, going forward, its end) without a stop."""


def operands(instruction: ir.Instruction) -> Iterator[ir.Register]:
    """The registers whose objects the instruction may pass on or change."""
    for name in ("source", "default", "array", "instance", "receiver"):
        if (register := getattr(instruction, name, None)) is not None:
            yield register
    for name in ("arguments", "items", "inputs"):
        yield from getattr(instruction, name, ())


class Flow:
    def __init__(self, body: ir.Body) -> None:
        self.body = body
        self.end = len(body.instructions)
        self._normal = [self._next(index) for index in range(self.end)] + [[]]
        self._after = [list(targets) for targets in self._normal]
        before = _reversed(self._normal)
        for handler in body.handlers:
            # An instruction that throws has assigned nothing, so the edge leaves from just before it.
            for index in {
                p for i in range(handler.start, min(handler.end, self.end)) for p in before[i] or [i]
            }:
                self._after[index].append(handler.to)
        self._before = _reversed(self._after)
        numbered = list(enumerate(body.instructions))
        self.results = {i: r.source for i, r in numbered if isinstance(r, ir.Return) and r.source is not None}
        """The register that each `return` gives."""
        self.entries = [(i, each) for i, each in numbered if isinstance(each, ir.This | ir.Argument)]
        self.delegations = [i for i, call in numbered if _is_delegation(call)]
        """The calls of `this(…)` and `super(…)`."""
        self.outcomes = {
            (i, target): target == branch.to
            for i, branch in numbered
            if isinstance(branch, ir.Branch) and branch.to != i + 1
            for target in (i + 1, branch.to)
        }
        """For each edge that a condition decides, the outcome that takes it."""
        self.answers: dict[Hashable, object] = {}
        self._assignments: dict[ir.Register, set[int]] = {}
        for index, instruction in numbered:
            if isinstance(instruction, ir.Definition):
                self._assignments.setdefault(instruction.target, set()).add(index)
        self._asked = Counter[ir.Register]()
        self._leading: dict[int | None, dict[int, bytearray]] = {}
        self.effort = 0
        """The instructions walked so far."""
        for question in _REMEMBERED:
            setattr(self, question, cache(getattr(self, question)))

    def _next(self, index: int) -> list[int]:
        match self.body.instructions[index]:
            case ir.Definition():  # the commonest kind, so it is spared the cases below
                pass
            case ir.Jump(to=to):
                return [to]
            case ir.Branch(to=to):
                return [index + 1, to]
            case ir.Return():
                return [self.end]
            case ir.Throw():
                return []
        return [index + 1]

    def successors(self, index: int) -> list[int]:
        """Where an instruction goes on to if it does not throw."""
        return self._normal[index]

    def is_normal(self, source: int, target: int) -> bool:
        return target in self._normal[source]

    def back(self, start: int, stop: Callable[[int], bool], passable: EdgeFilter | None = None) -> Walk:
        def onward(index: int) -> Iterable[int]:
            return (p for p in self._before[index] if passable is None or passable(p, index))

        return self._walk(start, onward, stop, 0)

    def forward(self, start: int, stop: Callable[[int], bool], passable: EdgeFilter | None = None) -> Walk:
        def onward(index: int) -> Iterable[int]:
            return (n for n in self._after[index] if passable is None or passable(index, n))

        return self._walk(start, onward, lambda index: index < self.end and stop(index), self.end)

    def _walk(
        self, start: int, onward: Callable[[int], Iterable[int]], stop: Callable[[int], bool], edge: int
    ) -> Walk:
        stops, passed, pending = set(), set(), [start]
        while pending:
            for index in onward(pending.pop()):
                if index in passed or index in stops:
                    continue
                if stop(index):
                    stops.add(index)
                else:
                    passed.add(index)
                    pending.append(index)
        self.effort += len(passed)
        return Walk(sorted(stops), passed, edge in passed or start == edge)

    def back_to(self, start: int, stops: frozenset[int], passable: EdgeFilter) -> Walk:
        """As `back`, for a walk that many worlds take. Most of them close the same branches."""
        _, branches = self._back_without(start, stops, frozenset())
        self.effort += len(branches)
        return self._back_without(start, stops, frozenset(e for e in branches if not passable(*e)))[0]

    def _back_without(
        self, start: int, stops: frozenset[int], closed: frozenset[Edge]
    ) -> tuple[Walk, list[Edge]]:
        """The walk, and the edges out of a branch that it took."""
        walk = self.back(start, stops.__contains__, (lambda *edge: edge not in closed) if closed else None)
        edges = ((p, index) for index in sorted({start, *walk.passed}) for p in self._before[index])
        return walk, [edge for edge in edges if isinstance(self.body.instructions[edge[0]], ir.Branch)]

    def assignments(self, register: ir.Register) -> frozenset[int]:
        return frozenset(self._assignments.get(register, ()))

    def definitions(self, index: int, register: ir.Register) -> list[int]:
        """The assignments of the register that reach an instruction."""
        assignments = self.assignments(register)
        self._asked[register] += 1
        if len(assignments) == 1 and self._asked[register] > _FEW_READS:
            # One walk from the assignment serves all its readers.
            return [each for each in assignments if index in self._following(each)]
        return self.back(index, assignments.__contains__).stops

    def _following(self, index: int) -> set[int]:
        return self.forward(index, lambda _: False).passed

    def origin(self, index: int, register: ir.Register) -> ir.Instruction | None:
        """The one instruction that the register's value comes from, through copies."""
        for _ in range(16):
            definitions = self.definitions(index, register)
            if len(definitions) != 1:
                return None
            index = definitions[0]
            instruction = self.body.instructions[index]
            if not isinstance(instruction, ir.Copy):
                return instruction
            register = instruction.source
        return None

    def readers(self, index: int, register: ir.Register) -> list[int]:
        """The instructions that use what `index` assigned to the register."""
        users, assignments = self._users.get(register, set()), self.assignments(register)
        found: set[int] = set()
        seen, pending = set(), [index]
        for position in pending:
            if len(found) == len(users):
                break  # Most registers are used once, at once.
            for following in self._after[position]:
                if following not in seen:
                    seen.add(following)
                    found.update([following] if following in users else ())
                    pending += [] if following in assignments else [following]
        return sorted(found)

    @cached_property
    def _users(self) -> dict[ir.Register, set[int]]:
        users: dict[ir.Register, set[int]] = {}
        for index, instruction in enumerate(self.body.instructions):
            for register in operands(instruction):
                users.setdefault(register, set()).add(index)
        return users

    def can_start(self, index: int, passable: EdgeFilter) -> tuple[bool, int]:
        """Whether some path leads here, and how many edges were passed. It asks about as few as it can."""
        edges, reaches_start = self.nearest_branches(index)
        seen, pending = {index}, [*edges]
        while pending and not reaches_start:
            source, target = pending.pop()
            if source not in seen and (source == target or passable(source, target)):
                seen.add(source)
                edges, reaches_start = self.nearest_branches(source)
                pending += edges
        return reaches_start, len(seen) - 1

    def nearest_branches(self, index: int) -> tuple[list[tuple[int, int]], bool]:
        """The last edge out of a branch on each path to here, and whether some path has none."""
        walk = self.back(index, lambda i: isinstance(self.body.instructions[i], ir.Branch))
        inside = {index, *walk.passed}
        edges = [(branch, to) for branch in walk.stops for to in self._after[branch] if to in inside]
        return edges[::-1], walk.left

    def follows_a_call(self, index: int) -> bool:
        """False if no path makes a call on its way here."""
        return self._first_call <= self._last_leading_to[index]

    @cached_property
    def _first_call(self) -> int:
        calls = (i for i, each in enumerate(self.body.instructions) if isinstance(each, ir.Invoke))
        return next(calls, self.end + 1)

    def reaches(self, source: int, target: int, *, avoiding: int | None = None) -> bool:
        if target - source > _FAR:
            return target != avoiding and bool(self._leading_to(target, avoiding)[source])
        last = self._last_leading_to[target]
        walk = self.forward(source, lambda index: index == avoiding, lambda _, index: index <= last)
        return target in walk.passed

    def _leading_to(self, target: int, avoiding: int | None) -> bytearray:
        """Which positions do. Long methods ask this of many, so an earlier answer is built upon."""
        known = self._leading.setdefault(avoiding, {})
        if target not in known:
            nearest = max((each for each in known if each < target), default=-1)
            walk = self.back(target, (nearest, avoiding).__contains__)
            known[target] = known[nearest].copy() if nearest in walk.stops else bytearray(self.end + 1)
            for index in (*walk.passed, *walk.stops):
                known[target][index] = True
        return known[target]

    @cached_property
    def _last_leading_to(self) -> list[int]:
        """For each position, one beyond which no jump leads back to it."""
        last = list(accumulate((max([index, *sources]) for index, sources in enumerate(self._before)), max))
        for index in reversed(range(self.end)):
            last[index] = last[last[index]]
        return last

    def is_stepped(self, index: int) -> bool:
        """Whether a loop computes this value anew on each pass, as it does its counter."""
        position, instruction = index, self.body.instructions[index]
        for _ in range(16):
            is_passed_on = isinstance(instruction, ir.Copy | ir.Cast)
            sources = self.definitions(position, next(operands(instruction))) if is_passed_on else []
            if len(sources) != 1:
                break
            position, instruction = sources[0], self.body.instructions[sources[0]]
        return isinstance(instruction, ir.Binary) and self.reaches(index, index)

    def dominates(self, first: int, second: int) -> bool:
        """Whether `second` can be reached only through `first`, exceptions aside."""
        return not self.back(second, lambda index: index == first, self.is_normal).left

    def always_runs(self, index: int) -> bool:
        return self.dominates(index, self.end)

    def always_follows(self, first: int, second: int) -> bool:
        """Whether the method can get from `first` to its end only through `second`, exceptions aside."""
        walk = self.forward(first, lambda index: index == second, self.is_normal)
        return bool(walk.stops) and not walk.left

    def handlers_of(self, index: int) -> set[ir.Handler]:
        """The catches around an instruction."""
        return {h for h in self.body.handlers if h.start <= index < h.end and h.types}

    def excludes(self, first: int, second: int) -> bool:
        """Whether one pass through the method runs at most one of the two, as with `if` and `else`."""
        early, late = sorted((first, second))
        if lambdas := [region for region in self.deferral(early) if late not in region]:
            # A lambda's end leads back to its start, so go on from where it is made.
            early = min(region.start for region in lambdas) - 1
        return early != late and not self.onward(early)[late]

    def onward(self, index: int) -> bytearray:
        """Which positions follow without going round a loop."""
        follows = bytearray(self.end + 1)
        follows[index] = True
        for source in range(index, self.end):
            for target in self._after[source] if follows[source] else ():
                follows[target] |= source < target
        return follows

    def deferral(self, index: int) -> tuple[range, ...]:
        """The lambdas that an instruction stands in."""
        return tuple(region for region in self.body.deferred if index in region)


def _is_delegation(call: ir.Instruction) -> bool:
    return isinstance(call, ir.Invoke) and call.name == ir.CONSTRUCTOR and call.dispatch is ir.Dispatch.DIRECT


def _reversed(edges: list[list[int]]) -> list[list[int]]:
    result: list[list[int]] = [[] for _ in edges]
    for source, targets in enumerate(edges):
        for target in targets:
            result[target].append(source)
    return result
