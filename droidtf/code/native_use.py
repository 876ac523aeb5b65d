"""The native libraries that an app's code asks for."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from droidtf.code.app_assets import AppSurroundings
from droidtf.code.engine.call_sites import Chain, Observation, locate
from droidtf.code.engine.engine import Engine
from droidtf.code.engine.index import Index
from droidtf.code.engine.known_apis import NativeSide
from droidtf.code.engine.values import Place
from droidtf.code.facts import LibraryLoad
from droidtf.code.guards import Guards
from droidtf.code.jni import mangle
from droidtf.code.platforms.jvm.linking import BY_NAME, BY_PATH
from droidtf.core.findings import Location
from droidtf.core.records import Record
from droidtf.core.registry import Runtime


class Need(Record):
    library: str
    """A file name."""
    location: Location
    doubt: Callable[[], str | None]
    """Why the app may get by without it. Finding out can be slow, and matters only for a missing library."""
    is_unconditional: bool = False
    chain: Chain = ()
    """The load and its callers."""
    runtime: Runtime | None = None
    symbol_prefix: str | None = None
    """A runtime is as content with another library that exports its methods."""


class NativeUse:
    def __init__(self, engine: Engine, surroundings: AppSurroundings, guards: Guards) -> None:
        self._engine = engine
        self.sides = engine.apis.native_sides
        self._surroundings = surroundings
        self._guards = guards
        self.needs = [
            *(need for seen in engine.observe(surroundings, BY_NAME) for need in _named_needs(guards, seen)),
            *(need for side in self.sides for need in _runtime_needs(engine.index, guards, side)),
        ]

    def is_loaded_by_abi(self, library: str) -> bool:
        """Whether the code loads it, and each time only after a test of the ABI."""
        chains = [need.chain for need in self.needs if need.library == library]
        return bool(chains) and all(any(map(self._guards.tests_the_abi, chain)) for chain in chains)

    def stand_ins(self, need: Need) -> set[str]:
        """The libraries that the code loads instead, as builds of one library under several names."""
        return {
            other.library
            for other in self.needs
            if other.library != need.library and self._stands_in(other, need)
        }

    def _stands_in(self, other: Need, need: Need) -> bool:
        words, others = _words(need.library), _words(other.library)
        if other.chain == need.chain:
            return words == others  # zstd-jni tries its name with and without `lib`.
        pairs = ((first, second) for first in need.chain for second in other.chain)
        return words[0] == others[0] and any(self._guards.are_alternatives(*pair) for pair in pairs)

    @cached_property
    def loaded_by_path(self) -> set[str | None]:
        return {name for seen in self._engine.observe(self._surroundings, BY_PATH) for name in _names(seen)}


def _words(library: str) -> list[str]:
    return re.split(r"[-_.]", re.sub("^(lib)+", "", library))


def _names(observation: Observation) -> list[str | None]:
    return [fact.name for fact in observation.facts if isinstance(fact, LibraryLoad)]


def _named_needs(guards: Guards, observation: Observation) -> Iterator[Need]:
    names, chain = _names(observation), observation.chain
    is_certain = len(names) == 1 and observation.is_complete
    local = (
        next(filter(None, map(guards.guard_of, chain)), None) if is_certain else "it is one of several names"
    )
    for name in filter(None, names):
        yield Need(
            name, locate(chain[-1]), lambda: local or guards.doubt_of_reaching(chain[-1]), not local, chain
        )


def _runtime_needs(index: Index, guards: Guards, side: NativeSide) -> Iterator[Need]:
    program = index.program
    if not index.mentions(side.entry_class) or any(any(program.classes_named(name)) for name in side.unless):
        return
    need = partial(Need, side.library, runtime=side.runtime, symbol_prefix=mangle(side.native_package, ""))
    for place in index.invocations(side.entry_method, [side.entry_class]):
        if getattr(place.instruction, "owner", None):
            yield need(locate(place), partial(_doubt_of_use, guards, place))
    class_ = program.find_class(side.native_class)
    if class_ and (native := next((method for method in class_.methods if method.is_native), None)):
        yield need(native.locate(None), lambda: "no use of them was found")


def _doubt_of_use(guards: Guards, place: Place) -> str | None:
    return "a catch guards their use" if guards.is_caught(place) else guards.doubt_of_reaching(place)
