"""Counted loops, and the indices in them as polynomials of their counters."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from droidtf.code import ir, js_forms
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.flow import Flow
from droidtf.code.engine.values import Site
from droidtf.core.records import Record

_LONGEST_EXPRESSION = 48
_MOST_TERMS = 16
_LARGEST = 2**53
Product = frozenset[tuple[Hashable, int]]
"""Symbols, each with its power."""


class Sum(Record):
    terms: frozenset[tuple[Product, float]] = frozenset()
    constant: float = 0

    @classmethod
    def symbol(cls, key: Hashable) -> Sum:
        return cls(frozenset({(frozenset({(key, 1)}), 1)}))

    @classmethod
    def _of(cls, terms: Iterable[tuple[Product, float]]) -> Sum:
        added: dict[Product, float] = {}
        for product, factor in terms:
            added[product] = added.get(product, 0) + factor
        constant = added.pop(frozenset(), 0)
        return cls(frozenset(term for term in added.items() if term[1]), constant)

    @property
    def _all(self) -> list[tuple[Product, float]]:
        return [*self.terms, (frozenset(), self.constant)]

    def __add__(self, other: Sum) -> Sum:
        return Sum._of([*self._all, *other._all])

    def __sub__(self, other: Sum) -> Sum:
        return self + other * Sum(constant=-1)

    def __mul__(self, other: Sum) -> Sum:
        return Sum._of(
            (frozenset((Counter(dict(first)) + Counter(dict(second))).items()), a * b)
            for first, a in self._all
            for second, b in other._all
        )

    @property
    def number(self) -> float | None:
        return None if self.terms else self.constant

    def remainder(self, divisor: float) -> int | None:
        """If it is the same whatever the symbols are."""
        is_fixed = divisor > 0 and not any(factor % divisor for _, factor in self.terms)
        return int(self.constant % divisor) if is_fixed and self.constant % 1 == 0 else None


class Loop(NamedTuple):
    start: int
    test: int
    """The branch that leads into the body. The jump out follows it."""
    end: int

    def is_left_early(self, flow: Flow) -> bool:
        inside = range(self.start, self.end + 1)
        steps = (position for position in inside if position != self.test + 1)
        return any(to not in inside for position in steps for to in flow.successors(position))


def loops_around(flow: Flow, position: int) -> list[Loop]:
    """The innermost first."""
    steps = flow.body.instructions
    return [
        Loop(jump.to, next((n for n in range(jump.to, end) if isinstance(steps[n], ir.Branch)), end), end)
        for end, jump in enumerate(steps)
        if isinstance(jump, ir.Jump) and jump.to <= position < end
    ]


def definition(
    evaluator: Evaluator, site: Site, register: ir.Register
) -> tuple[Site, ir.Register, list[int]]:
    """The last read of a value, back through copies and arguments, and the assignments that reach it."""
    while True:
        found = evaluator.index.flow(site.frame.method).definitions(site.position, register)
        is_plain = len(found) == 1 and found[0] < site.position
        step = Site(site.frame, found[0]).instruction if is_plain else None
        caller = site.frame.caller
        passed = getattr(caller and caller.instruction, "arguments", ())
        if isinstance(step, ir.Copy):
            site, register = Site(site.frame, found[0]), step.source
        elif caller and isinstance(step, ir.Argument) and step.position < len(passed):
            site, register = caller, passed[step.position]
        else:
            return site, register, found


class Indices:
    """`rounds` says, for some counters, how many rounds have gone by."""

    def __init__(self, evaluator: Evaluator, rounds: Mapping[Hashable, Sum] | None = None) -> None:
        self._evaluator = evaluator
        self._rounds = rounds or {}
        self._open: set[Hashable] = set()

    def of(self, site: Site, register: ir.Register, depth: int = 0) -> Sum:
        self._evaluator.budget.spend()
        site, register, found = definition(self._evaluator, site, register)
        if depth > _LONGEST_EXPRESSION:
            return Sum.symbol((site, register))
        if len(found) != 1:
            return self._counter(site, register, found, depth + 1) or Sum.symbol((site, register))
        site = Site(site.frame, found[0])
        match site.instruction:
            case ir.Binary(operator=operator, left=left, right=right):
                result = _computed(operator, self.of(site, left, depth + 1), self.of(site, right, depth + 1))
                return result if result and len(result.terms) <= _MOST_TERMS else Sum.symbol(site)
            case ir.Invoke(name=js_forms.POSITION):
                return self._rounds.get(js_forms.POSITION, Sum.symbol(site))
        value = self._evaluator.without_forking(partial(self._evaluator.value, site))
        if isinstance(value, int | float) and abs(value) < _LARGEST:
            return Sum(constant=float(value))
        if isinstance(read := site.instruction, ir.GetField):
            holder = None if read.instance is None else self.of(site, read.instance, depth + 1)
            return Sum.symbol((holder, read.owner, read.name))
        return Sum.symbol(site)

    def _counter(self, site: Site, register: ir.Register, found: list[int], depth: int) -> Sum | None:
        """A variable that is set once, and then grows by the same step in each round."""
        flow, key = self._evaluator.index.flow(site.frame.method), (site.frame, register, *found)
        if key in self._open:
            return Sum.symbol(key)
        copies = [(Site(site.frame, position), flow.body.instructions[position]) for position in found]
        if len(found) != 2 or not flow.is_stepped(found[1]) or found[1] < site.position:
            return None
        self._open.add(key)
        first, then = (self.of(at, getattr(copy, "source", register), depth) for at, copy in copies)
        self._open.remove(key)
        step = then - Sum.symbol(key)
        return first + step * self._rounds.get(key, Sum.symbol(key)) if step.number else None

    def count(self, at: Site, loop: Loop) -> tuple[Hashable, int | None]:
        """The counter of a loop around `at`, and the number of rounds."""
        branch = Site(at.frame, loop.test)
        if not isinstance(branch.instruction, ir.Branch) or loop.test > at.position:
            return None, None
        user, _, found = definition(self._evaluator, branch, branch.instruction.condition)
        site = Site(user.frame, found[0] if len(found) == 1 else user.position)
        if not isinstance(test := site.instruction, ir.Binary) or test.operator not in ("<", "<="):
            return None, None
        user, register, found = definition(self._evaluator, site, test.left)
        key = (user.frame, register, *found)
        first, second = (Indices(self._evaluator, {key: Sum(constant=n)}) for n in (0, 1))
        gaps = [(each.of(site, test.right) - each.of(site, test.left)).number for each in (first, second)]
        if gaps[0] is None or gaps[1] is None or not gaps[0] > gaps[1]:
            return key, None
        if not abs(steps := gaps[0] / (gaps[0] - gaps[1])) < _LARGEST:
            return key, None
        return key, max(0, math.ceil(steps) if test.operator == "<" else math.floor(steps) + 1)


def _computed(operator: str, left: Sum, right: Sum) -> Sum | None:
    number = right.number or 0
    match operator:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            return left * right
        case "<<" if number in range(1, 8):
            return left * Sum(constant=1 << int(number))
        case "/" if number:
            return left * Sum(constant=1 / number) if left.terms else Sum(constant=left.constant / number)
        case "%" if left.constant >= 0 and (rest := left.remainder(number)) is not None:
            return Sum(constant=rest)
    return None


def repetitions(evaluator: Evaluator, site: Site, since: int) -> tuple[int, int] | None:
    """How often an instruction runs after the one at `since`, and where the last loop around it ends."""
    flow, times, inner, end = evaluator.index.flow(site.frame.method), 1, site.position, site.position
    for loop in (loop for loop in loops_around(flow, site.position) if loop.start > since):
        rounds = Indices(evaluator).count(site, loop)[1]
        if rounds is None or loop.is_left_early(flow) or flow.reaches(loop.start, loop.end, avoiding=inner):
            return None
        times, inner, end = times * rounds, loop.start, loop.end
    return (times, end) if since < inner and flow.always_follows(since, inner) else None
