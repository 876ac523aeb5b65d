"""What is known of the libraries that a program calls. `ApiTable` adds the ways to declare it."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from droidtf.code.engine.values import ForeignObject, Symbol, Unknown, Value
from droidtf.code.facts import Fact
from droidtf.code.program import Method, Program
from droidtf.core.records import Record
from droidtf.core.registry import Runtime

ANY_CLASS = ("*",)
ANY_METHOD = "*"
"""For an object whose members the app names, after the methods that have a meaning of their own."""


class Sink(Record, eq=False):
    """A method whose calls are looked for."""

    owners: Collection[str] | Callable[[Program], Collection[str]]
    name: str
    receiver: type[ForeignObject | Unknown] | None
    """Tells a call from its namesakes, where source leaves the receiver's type unstated.
    `None` for a constructor or a static method."""
    observe: Callable[..., Fact | None]


class Recognition(Record):
    """What is left of a runtime in a build that a shrinker has been through."""

    restored: tuple[Method, ...] = ()
    """Those that were given back calls which the shrinker inlined. The program's searches miss such calls."""
    inlined: frozenset[str] = frozenset()
    """Classes that the app did not write, but that are followed as its own: generated, or partly inlined."""


class NativeSide(Record, kw_only=True):
    """The native library that a runtime's classes load by themselves."""

    runtime: Runtime
    library: str
    entry_class: str
    entry_method: str
    """Its first call loads the library."""
    native_class: str
    unless: tuple[str, ...] = ()
    """Packages that bring the native code by another way."""

    @property
    def native_package(self) -> str:
        return self.native_class.rpartition(".")[0]


class KnownApis:
    def __init__(self) -> None:
        self.functions: dict[tuple[str, str], Callable[..., Value]] = {}
        self.methods: dict[str, list[tuple[type, Callable[..., Value]]]] = {}
        self.constants: dict[Symbol, int | str] = {}
        self.fluent_names: dict[str, list[type]] = {}
        self.known_names: set[str] = set()
        self.storing_names: set[str] = set()
        self.asking: set[str] = set()
        """The methods that ask a loaded model about its tensors."""
        self.classes: set[str] = set()
        self.model_sinks: list[Sink] = []
        self.loaders: dict[type, list[Sink]] = {}
        """The sinks that make each kind of session."""
        self.suppliers: list[Callable[..., Value]] = []
        """Each gives what a framework puts into the argument or field at a site, where no code does."""
        self.generated_constants: list[Callable[..., Value]] = []
        """Each gives the value of a `Symbol` that the app's build defines."""
        self.narrowers: list[Callable[..., Value]] = []
        """Each adds to a returned value what the tests on the way to its `return` show."""
        self.file_writers: list[Sink] = []
        self.text_openers: list[Sink] = []
        self.native_sides: list[NativeSide] = []
        self.extenders: list[tuple[Collection[str], str]] = []
        """The owners and name of each method that can give a runtime more ops."""
        self.recognisers: list[Callable[[Program], Recognition]] = []
        self.followed_when_minified: dict[str, str | None] = {}
        """Prefixes of classes whose code is read once renamed, each with a class that must be there."""
        self.generators: list[Callable[[str | None, Iterable[str]], Iterable[str]]] = []
        """Each gives the classes that the build may generate, from the app's package and assets."""
        self.steps: dict[str, list[Callable[..., Any]]] = {}
        """What the methods with each name do to arrays and buffers, where code is run forwards."""
        self.memory: Any = None
        """The platform's `timeline.scope.Memory`."""
        self._patterns: list[str] = []

    def owns(self, name: str) -> bool:
        return re.match("|".join(self._patterns) or "(?!)", name) is not None
