"""What every runtime has: an object that holds a loaded model."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import ClassVar, Self

from droidtf.code.buffer_faults import BufferFault
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.call_sites import name_of, places_of
from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import UNKNOWN, Unknown, Value
from droidtf.code.facts import Fact, ModelRef
from droidtf.code.platforms.guarded_loads import load_of
from droidtf.core.findings import Location
from droidtf.core.records import replace
from droidtf.core.registry import Runtime
from droidtf.models.model import Model


class Session(LibraryObject):
    runtime: ClassVar[Runtime]

    def __init__(self, made_by: Invocation, find_model: Callable[[Invocation], ModelRef | None]) -> None:
        super().__init__(made_by)
        self._find_model = find_model

    @cached_property
    def reference(self) -> ModelRef | None:
        return self._find_model(self.made_by)

    @property
    def model(self) -> Model | None:
        evaluator = self.made_by.evaluator
        reference = evaluator.surroundings.stand_in(self.reference, name_of(evaluator.chain[0].place))
        return evaluator.surroundings.model(reference) if reference else None

    @classmethod
    def task_of(cls, load: Invocation) -> str | None:
        """The SDK's task that this load makes, if it makes one."""
        return None

    @classmethod
    def used_by(cls, call: Invocation) -> Self | None:
        """The receiver. One that was not followed is taken to be the only one made."""
        receiver = call.receiver
        if not isinstance(receiver, Unknown):
            return receiver if isinstance(receiver, cls) else None
        only = call.evaluator.without_forking(lambda: cls._the_only_one(call.evaluator))
        if not isinstance(only, cls):
            return None
        if not receiver.is_injected:
            reason = "the call is taken to run the one model that the app's code loads"
            call.evaluator.assume(reason, only.made_by.location("load"))
        return only

    @classmethod
    def asks_for_gpu(cls, load: Invocation) -> bool:
        return False

    @classmethod
    def _the_only_one(cls, evaluator: Evaluator) -> Value:
        sinks = evaluator.apis.loaders.get(cls, ())
        places = [place for sink in sinks for place in places_of(evaluator.index, sink)]
        session = evaluator.value(places[0].site) if len(places) == 1 else UNKNOWN
        return session if isinstance(session, cls) and session.reference else UNKNOWN

    @classmethod
    def load_faults(cls, call: Invocation) -> tuple[BufferFault, ...]:
        """What is wrong with the buffer that the model comes in."""
        return ()

    @classmethod
    def loaded_by(
        cls,
        apis: ApiTable,
        owners: Collection[str],
        *names: str,
        find_model: Callable[[Invocation], ModelRef | None],
        receiver: type[LibraryObject] | None = None,
    ) -> None:
        """Declare the constructors or methods that make such an object from a model."""

        def make(call: Invocation) -> Value:
            return cls(call, find_model)

        def observe(call: Invocation) -> Fact:
            load = load_of(call, find_model(call), cls.runtime, cls.task_of(call))
            return replace(load, on_gpu=cls.asks_for_gpu(call), faults=cls.load_faults(call))

        apis.function(owners, *names)(make)
        if receiver:
            apis.method(receiver, *names)(lambda _, call: make(call))
        apis.sink(owners, *names, receiver=receiver)(observe)
        apis.loaders.setdefault(cls, []).extend(apis.model_sinks[-len(names) :])


def model_of(value: Value) -> ModelRef | None:
    return value.reference if isinstance(value, Session) else None


def places(call: Invocation, value: Value) -> tuple[Location, ...]:
    """The call, then the allocation of what it is given."""
    if not isinstance(value, LibraryObject):
        return (call.location(),)
    at, allocated = call.location(), value.made_by.location("alloc")
    return (replace(at, allocation=allocated.span),) if allocated.place == at.place else (at, allocated)
