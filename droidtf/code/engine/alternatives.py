"""Which chains of calls run in place of one another: in another branch, or after a caught failure."""

from collections.abc import Callable, Sequence
from functools import cache

from droidtf.code.engine.flow import Flow
from droidtf.code.engine.index import Index
from droidtf.code.engine.values import Place
from droidtf.code.program import Method


class Alternatives:
    """Chains are known by their numbers. Only places in one method are compared, and each pair once."""

    def __init__(self, index: Index, chains: Sequence[Sequence[Place]]) -> None:
        self._index = index
        self._passing: dict[Method, dict[int, set[int]]] = {}
        """The chains that pass each position of a method."""
        for number, chain in enumerate(chains):
            for place in chain:
                self._passing.setdefault(place.method, {}).setdefault(place.position, set()).add(number)
        self._beside = cache(self._find_beside)

    def other_branches(self, chain: Sequence[Place]) -> frozenset[int]:
        return frozenset().union(*(self._beside(place, Flow.excludes) for place in chain))

    def fallbacks(self, chain: Sequence[Place]) -> frozenset[int]:
        """Those that come after a caught failure of this one, and only in some cases."""
        for number, passed in enumerate(chain):
            if self._index.flow(passed.method).handlers_of(passed.position):
                # The chain runs outwards, so a catch covers the later places too.
                return frozenset().union(*(self._beside(place, _is_fallback) for place in chain[number:]))
        return frozenset()

    def first_tries(self, chain: Sequence[Place]) -> frozenset[int]:
        """Those in a `try` whose `catch` holds this one."""
        return frozenset().union(*(self._beside(place, _is_retry) for place in chain))

    def _find_beside(self, place: Place, relation: Callable[[Flow, int, int], bool]) -> set[int]:
        flow, others = self._index.flow(place.method), self._passing[place.method].items()
        return set().union(*(chains for other, chains in others if relation(flow, place.position, other)))


def _is_retry(flow: Flow, retry: int, tried: int) -> bool:
    catches = (handler.to for handler in flow.handlers_of(tried) if handler.types)
    return any(tried < start <= retry and flow.dominates(start, retry) for start in catches)


def _is_fallback(flow: Flow, tried: int, other: int) -> bool:
    handlers = flow.handlers_of(tried)
    fails_with_it = bool(handlers) and handlers <= flow.handlers_of(other)
    is_later = tried < other and flow.deferral(tried) == flow.deferral(other) and flow.reaches(tried, other)
    return is_later and not fails_with_it and not flow.always_follows(tried, other)
