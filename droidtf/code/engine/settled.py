"""The conditions that a world has evaluated, which the worlds that fork from it need not evaluate again.

A new world repeats its parent step by step until it asks for the new choice. So whatever the parent settled
before it first asked for that choice holds in the new world too.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

from droidtf.code.engine.values import Site
from droidtf.core.findings import Doubt
from droidtf.core.records import Record


class Condition(Record):
    branch: Site
    outcome: bool | None
    """`None` if it may go either way."""
    assumption: Doubt | None
    """The world's first, by the time that the condition was evaluated."""
    is_cut_short: bool


@dataclass
class Settled:
    conditions: list[Condition] = field(default_factory=list)
    asked: dict[Hashable, int] = field(default_factory=dict)
    """How many conditions were settled when each choice was first asked for."""

    def ask(self, key: Hashable) -> None:
        self.asked.setdefault(key, len(self.conditions))

    def before(self, key: Hashable) -> Settled:
        count = self.asked.get(key, len(self.conditions))
        return Settled(self.conditions[:count], {each: n for each, n in self.asked.items() if n < count})

    def copy(self) -> Settled:
        return Settled(self.conditions.copy(), self.asked.copy())
