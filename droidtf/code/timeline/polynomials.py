"""Whole numbers that depend on loop counters and on sizes that are not known."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

Monomial = frozenset[tuple[Hashable, int]]
"""Each variable with its power."""
_ONE: Monomial = frozenset()
_MOST_TERMS = 16


class Natural:
    """A variable that is never negative."""

    __slots__ = ()


class Counter(Natural):
    """How many passes of one loop have gone before."""

    count: Number | None = None
    """How many there are in all, once the loop has been summarised."""


class Polynomial:
    """Never a constant: arithmetic gives a plain `int` for that."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: Number) -> Number:
        return _sum([*self.terms.items(), *_terms(other)])

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __neg__(self) -> Number:
        return self * -1

    def __mul__(self, other: Number) -> Number:
        return _sum((_product(a, b), m * n) for a, m in self.terms.items() for b, n in _terms(other))

    __radd__ = __add__
    __rmul__ = __mul__


Number = int | Polynomial


def variable(name: Hashable = None) -> Polynomial:
    """Without a name, it is equal to no other."""
    return Polynomial({frozenset({(object() if name is None else name, 1)}): 1})


def variables(number: Number) -> set[Hashable]:
    return {name for monomial, _ in _terms(number) for name, _ in monomial}


def counters(number: Number) -> set[Counter]:
    return {name for name in variables(number) if isinstance(name, Counter)}


def constant(number: Number) -> int:
    """The term without variables."""
    return number if isinstance(number, int) else number.terms.get(_ONE, 0)


def split(number: Number, name: Hashable) -> tuple[Number, Number] | None:
    """The factor of a variable, and the rest. `None` if it has a higher power."""
    if any(each == name and power > 1 for monomial, _ in _terms(number) for each, power in monomial):
        return None
    factor = _sum((m - {(name, 1)}, n) for m, n in _terms(number) if (name, 1) in m)
    return factor, _sum((m, n) for m, n in _terms(number) if (name, 1) not in m)


def substitute(number: Number, name: Hashable, value: Number) -> Number:
    if isinstance(number, int) or name not in variables(number):
        return number
    parts = split(number, name)
    return variable() if parts is None else parts[0] * value + parts[1]


def divided(number: Number, divisor: int) -> Number | None:
    """`None` unless it divides every term."""
    if divisor == 0 or any(n % divisor for _, n in _terms(number)):
        return None
    return _sum((monomial, n // divisor) for monomial, n in _terms(number))


def least(number: Number) -> int | None:
    """A lower bound, which it takes when all its variables are 0."""
    grows = all(n > 0 for monomial, n in _terms(number) if monomial)
    return constant(number) if grows and all(isinstance(v, Natural) for v in variables(number)) else None


def may_equal(first: Number, second: Number) -> bool:
    difference = first - second
    return not isinstance(difference, int) or difference == 0


def _terms(number: Number) -> Iterable[tuple[Monomial, int]]:
    return ((_ONE, number),) if isinstance(number, int) else number.terms.items()


def _product(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for name, power in second:
        powers[name] = powers.get(name, 0) + power
    return frozenset(powers.items())


def _sum(terms: Iterable[tuple[Monomial, int]]) -> Number:
    total: dict[Monomial, int] = {}
    for monomial, factor in terms:
        total[monomial] = total.get(monomial, 0) + factor
    total = {monomial: factor for monomial, factor in total.items() if factor}
    if len(total) > _MOST_TERMS:
        return variable()
    return Polynomial(total) if total.keys() - {_ONE} else total.get(_ONE, 0)
