"""An app's classes as a front end offers them: indexed first, and lowered only on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from droidtf.code.ir import CONSTRUCTOR, Body, Instruction
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import Record


class Parameter(Record):
    type: str | None
    name: str | None = None
    has_default: bool = False
    is_vararg: bool = False


@dataclass(eq=False, kw_only=True)
class Method:
    """A program gives the same object for the same method every time.

    As a compiler would, a source front end puts field initialisers and `init` blocks into the constructors,
    after the `super` call, and static ones into the class initialiser.
    """

    owner: str
    name: str
    parameters: tuple[Parameter, ...]
    return_type: str | None = None
    is_static: bool = False
    is_private: bool = False
    is_native: bool = False
    is_abstract: bool = False
    lower: Callable[[], Body | None] = field(repr=False)
    locate: Callable[[Instruction | None], Location] = field(repr=False)
    """The place of an instruction, or else of the method. In source, its label is the text of that line."""

    @cached_property
    def body(self) -> Body | None:
        """`None` if the method is abstract or native, or could not be read."""
        return self.lower()


class Field(Record):
    name: str
    type: str | None
    is_static: bool = False
    initial: int | str | None = None
    """A DEX static value, which no instruction assigns."""
    is_open: bool = False
    """A Kotlin property that a subclass may override."""


class Class(Record, eq=False, kw_only=True):
    """In source, the members of a Kotlin `object`, companion or file are static members of their class."""

    name: str
    supertypes: tuple[str, ...]
    """The superclass, if there is one, then the interfaces."""
    is_abstract: bool = False
    forwards: bool = False
    """It implements an interface with Kotlin's `by`, in source."""
    fields: Mapping[str, Field]
    methods: tuple[Method, ...]


class Program(ABC):
    """The searches may give too many methods, and never too few. Each gives them in a stable order."""

    is_compiled = False

    @cached_property
    def answers(self) -> dict[Hashable, object]:
        return {}

    @property
    def is_minified(self) -> bool:
        return False

    def is_followed(self, name: str) -> bool:
        """Whether a shrinker has so reworked a library's class that only its code says what it does."""
        return False

    @abstractmethod
    def find_class(self, name: str) -> Class | None:
        """A class that the program defines."""

    @abstractmethod
    def subclasses(self, name: str) -> Iterable[Class]:
        """The classes that directly extend or implement `name`."""

    @abstractmethod
    def methods_calling(self, name: str, owners: Collection[str]) -> Iterable[Method]:
        """Methods that may invoke `name` on one of `owners`, or on a receiver of unstated type."""

    def methods_naming(self, name: str, owners: Collection[str]) -> Iterable[Method]:
        """The same, for a constructor or a static method, whose calls spell out its class."""
        return self.methods_calling(name, owners)

    def methods_named(self, name: str) -> Iterable[Method]:
        """Those that a call on a value of unstated type may run."""
        return ()

    def methods_making(self, owners: Collection[str]) -> Iterable[Method]:
        """Methods that may make an object of one of `owners`. A call of `super(…)` makes none."""
        return self.methods_calling(CONSTRUCTOR, owners)

    def methods_extending(self, owners: Collection[str]) -> Iterable[Method]:
        """Methods that may hold an `AnonymousObject` of one of `owners`."""
        return ()

    @abstractmethod
    def methods_accessing(self, name: str, owners: Collection[str], *, writing: bool) -> Iterable[Method]:
        """Methods that may write, or else read, the field `name` of one of `owners`."""

    def methods_indexing(self, extension: str) -> Iterable[Method]:
        """Methods that may write `a[x, y]` for this imported function, which compiled code names."""
        return ()

    def methods_using(self, text: str) -> Iterable[Method]:
        """Methods that may hold this string constant. Only compiled code, which may be renamed, needs it."""
        return ()

    def provider_of(self, method: Method, instruction: Instruction) -> Method | None:
        """The method whose result is injected into the argument or field that the instruction reads."""
        return None

    def why_unreached(self, method: Method) -> str | None:
        """Where the whole program shows that a method never runs."""
        return None

    def may_be_untyped(self, name: str, method: Method) -> bool:
        """Whether a value of unstated type in the method may well be of this class, as a list's item is."""
        return False

    def marks(self, method: Method) -> frozenset[str] | None:
        """Its annotations, with `override` and `operator`. `None` if the program does not show them."""
        return None

    def class_marks(self, name: str) -> frozenset[str] | None:
        return None

    @abstractmethod
    def classes_named(self, prefix: str) -> Iterable[str]:
        """Classes that the program defines, references or imports, whose names start with `prefix`.

        A package that is imported whole stands as `package.*`.
        """

    @abstractmethod
    def problems(self) -> Iterable[Unchecked]:
        """The files and methods, among those needed so far, that could not be read."""
