"""What a world has found out, which the worlds that fork from it need not find out again.

A new world repeats its parent step by step until it asks for the new choice. So whatever the parent settled
before it first asked for that choice holds in the new world too.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any

from msgspec import structs

from droidtf.code.engine.values import Frame, Place, Site, Value
from droidtf.core.findings import Doubt
from droidtf.core.records import Record, field


class Settled(Record):
    """Each part only grows, so their lengths mark a moment."""

    chain: list[Site]
    """The observed call, then as many of its callers as were needed."""
    values: dict[tuple[Site, bool], Value] = field(default_factory=dict)
    """By site, and whether it could not fork. Without library objects, which each belong to one world."""
    conditions: list[tuple[Site, bool | None]] = field(default_factory=list)
    """How each branch goes. `None` if it may go either way."""
    taken: dict[tuple[Frame, int], bool] = field(default_factory=dict)
    """How the undecided conditions went, for the assignments that were chosen."""
    first_reads: dict[Hashable, Site] = field(default_factory=dict)
    """Where each field whose value was chosen was first read."""
    chosen_writes: list[tuple[Place, Hashable, Sequence[Place]]] = field(default_factory=list)
    """Each write that was chosen for a field, with the field's holder and all its writes."""
    assumptions: list[Doubt] = field(default_factory=list)
    given_up: list[None] = field(default_factory=list)
    """Counts the values that lay past a limit. It is a list so that it too has a length."""
    asked: dict[Hashable, tuple[int, ...]] = field(default_factory=dict)
    """The moment at which each choice was first asked for."""

    def ask(self, key: Hashable) -> bool:
        """Whether this is the first time."""
        if key in self.asked:
            return False
        self.asked[key] = tuple(map(len, structs.astuple(self)))
        return True

    def before(self, key: Hashable) -> Settled:
        """A copy, as it was when the choice was first asked for."""
        parts = zip(structs.astuple(self), self.asked[key], strict=True)
        return Settled(*(_start_of(part, length) for part, length in parts))


def _start_of(part: list[Any] | dict[Any, Any], length: int) -> Any:
    return part[:length] if isinstance(part, list) else dict(islice(part.items(), length))
