"""The part of a program that can matter to one array or buffer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence

from droidtf.code import ir
from droidtf.code.engine import dispatch
from droidtf.code.engine.index import Index
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Place, Site, Value
from droidtf.code.program import Method
from droidtf.code.timeline.held import Row, Window
from droidtf.code.timeline.pixel_readers import CALLER_LEVELS, has_a_reader, may_read_pixels


class Memory(ABC):
    """How a platform's arrays and buffers, as the engine finds them, are seen here."""

    rewinding: Collection[str] = ()
    """The methods that can move a buffer's position back."""
    storing_nothing: Collection[str] = ()
    """The methods of a buffer that leave its contents alone."""

    @abstractmethod
    def older(
        self, value: LibraryObject, adopt: Callable[[LibraryObject], Row | Window | None]
    ) -> Row | Window | None:
        """For one that was made before the code that is run. `adopt` gives one whose storage it shares."""

    @abstractmethod
    def may_hold(self, type_: str) -> bool:
        """Whether a variable of this type can be an array or a buffer."""

    @abstractmethod
    def relatives(self, value: LibraryObject) -> Iterable[LibraryObject]:
        """It, and the others that share its storage."""

    @abstractmethod
    def length(self, value: Value) -> int | None:
        """Of anything that a loop can go through."""

    @abstractmethod
    def pixel_reads(self, index: Index) -> Iterable[Place]:
        """Where the program takes pixels out of a picture."""


class Scope:
    def __init__(self, subject: LibraryObject, *, wants_pixels: bool) -> None:
        self.subject = subject
        self.evaluator = evaluator = subject.made_by.evaluator
        memory: Memory = evaluator.apis.memory
        self._memory = memory
        relatives = list(memory.relatives(subject))
        self.escapes = any(each.escapes for each in relatives)
        self.calls: list[Invocation] = [
            c for each in relatives for c in each.uses.received + each.uses.passed
        ]
        self.uses = {call.site.place for call in self.calls}
        self._names: set[str] = set()
        self._users = self._with_callers(place.method for place in self.uses)
        makers = self._with_callers(each.site.frame.method for each in relatives)
        self.wants_pixels = wants_pixels and has_a_reader(evaluator.index, self._users | makers)
        self._include(self._users | makers)

    def is_worth_entering(self, call: ir.Invoke) -> bool:
        return call.name in self._names or (self.wants_pixels and may_read_pixels(self.evaluator.index, call))

    def add(self, source: LibraryObject) -> None:
        """Another array, from which the subject may be filled."""
        self._include(
            self._with_callers(c.site.frame.method for c in source.uses.received + source.uses.passed)
        )

    @property
    def is_ever_rewound(self) -> bool:
        return any(call.name in self._memory.rewinding for call in self.calls)

    def only_moves(self, call: Invocation) -> bool:
        return call.name in self._memory.storing_nothing

    def outlives(self, path: Sequence[Site]) -> bool:
        """Whether the subject is not made anew on the way to each run of this path."""
        site = self.subject.site
        while site.frame.caller:
            site = site.frame.caller
        maker = site.frame.method
        if maker.name in (ir.CONSTRUCTOR, ir.CLASS_INITIALIZER):
            return True
        on_the_way = self._with_callers([path[0].frame.method])
        return maker not in on_the_way and on_the_way.isdisjoint(self._with_callers([maker]))

    def may_reach(self, site: Site, call: ir.Invoke) -> bool:
        """Whether a call that is not gone into may lead to a use of the subject."""
        if call.owner is None:
            return any(method.name == call.name for method in self._users) and site.place not in self.uses
        return not self._users.isdisjoint(dispatch.possible_callees(self.evaluator, site, call))

    def is_callback(self, owner: str) -> bool:
        """Whether a class has a method that uses the subject, and that only a library calls."""
        index = self.evaluator.index
        return any(
            m.owner == owner and m.name != ir.CONSTRUCTOR and not index.callers(m) for m in self._users
        )

    def _include(self, methods: set[Method]) -> None:
        self._names.update(method.name for method in methods)

    def _with_callers(self, methods: Iterable[Method]) -> set[Method]:
        return self.evaluator.index.with_callers(methods, CALLER_LEVELS)
