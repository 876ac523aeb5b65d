"""The one intermediate form that every front end lowers to.

A body is a list of instructions over numbered registers, which may be assigned many times. Jumps name an
instruction's index. Types are spelled as in Java, fully qualified, with `$` before a nested class:
`float[][]`, `java.util.Map$Entry`. Source leaves many types unstated, so there a type may be `None`, and
the evaluator goes by the values.
"""

from enum import Enum, auto

from droidtf.core.records import Record

Register = int

CONSTRUCTOR = "<init>"
CLASS_INITIALIZER = "<clinit>"
PRODUCT = "<product>"
"""Stands for a fold that multiplies the items of its receiver."""
RESHAPED = "$changed"
"""Ends the name of a library's method whose parameters R8 changed, so that its meaning no longer holds."""


def accessor(verb: str, field: str) -> str:
    """The method that stands for `get` or `set` of a property, in every language."""
    return verb + field[:1].upper() + field[1:]


class Kind(Enum):
    """How a number is held. Narrower integers are computed as `I32`."""

    BOOL = auto()
    CHAR = auto()
    I32 = auto()
    I64 = auto()
    F32 = auto()
    F64 = auto()


class Instruction(Record, kw_only=True, cache_hash=True, gc=False):
    line: int | None = None
    span: tuple[int, int] | None = None
    """Its expression's bytes in the text that was parsed. `Method.locate` finds them in the file on disk."""


class Definition(Instruction):
    """An instruction that assigns a register."""

    target: Register


class This(Definition):
    pass


class Argument(Definition):
    position: int
    """Counts parameters from 0, without `this`."""
    default: Register | None = None
    """Kotlin's default value, computed by the instructions before this one."""


class Constant(Definition):
    """Booleans are 0 and 1. DEX has 0 for null, and the bits of a float as an `I32` or `I64`."""

    value: int | float | str | None
    kind: Kind | None = None


class ClassLiteral(Definition):
    type: str


class Copy(Definition):
    source: Register


class Opaque(Definition):
    """A value that the front end cannot express. The objects in `inputs` escape."""

    inputs: tuple[Register, ...] = ()


class TypeTest(Opaque):
    """Whether the one input is a `type`."""

    type: str | None = None


class Turn(Opaque):
    """How many passes of the innermost loop have gone before this one."""


class LoopTest(Opaque):
    """In a loop over the items of `over`: whether none is left or, at its end, whether one is."""

    over: Register = -1
    is_at_end: bool = False


class AnonymousObject(Opaque):
    """In source, the one object of a class without a name, whose members are lowered in place."""

    supertype: str | None = None
    members: tuple[str, ...] = ()
    """The methods that it declares, and the getters of its properties."""


class Binary(Definition):
    """One of `+ - * / % & | ^ << >> >>> == != < <= > >=`, or `cmp` for -1, 0 or 1. `+` also joins strings."""

    operator: str
    left: Register
    right: Register
    kind: Kind | None = None
    """The kind in which it is computed, where the code shows that. A comparison still gives a `BOOL`."""


class Cast(Definition):
    """A checked cast, or a conversion if `type` is primitive."""

    source: Register
    type: str
    kind: Kind | None = None
    source_kind: Kind | None = None


class NewArray(Definition):
    type: str | None
    """Of the whole array, such as `float[][]`."""
    lengths: tuple[Register, ...]
    """Of the leading dimensions. Kotlin's `Array(n) { row }` is this, then a store at an opaque index."""


class ArrayLiteral(Definition):
    type: str | None
    items: tuple[Register, ...]


class GetElement(Definition):
    """Indexing an array or, in Kotlin, anything with `get`."""

    array: Register
    index: Register


class SetElement(Instruction):
    array: Register
    index: Register
    source: Register


class GetField(Definition):
    """A field, an array's `length`, or a Kotlin property, which may turn out to be a getter."""

    instance: Register | None
    """`None` for a static field."""
    owner: str | None
    """The class that the code names: the declaring one or a subclass."""
    name: str


class SetField(Instruction):
    instance: Register | None
    owner: str | None
    name: str
    source: Register


class Dispatch(Enum):
    VIRTUAL = auto()
    STATIC = auto()
    DIRECT = auto()
    """On a receiver but not by its class: `super.f()`, `super(…)`, `this(…)`, a private method in DEX."""
    NEW = auto()
    """Allocates an `owner`, runs its constructor and gives the object."""


class Invoke(Definition):
    """A call. One whose result is dropped still has a `target`, which nothing reads."""

    dispatch: Dispatch
    owner: str | None
    """The receiver's static type, or the class of a static method or constructor."""
    name: str
    receiver: Register | None
    arguments: tuple[Register, ...]
    """In source, variable arguments stand one by one, and a spread array stands as itself."""
    parameter_types: tuple[str, ...] | None = None
    """Of the overload that is called. Only DEX knows them."""
    argument_names: tuple[str | None, ...] = ()
    """Kotlin's named arguments: empty, or one for each argument."""
    return_type: str | None = None


class Jump(Instruction):
    to: int


class Branch(Instruction):
    """Jumps if `condition` is not zero. A switch is a chain of these."""

    condition: Register
    to: int


class Return(Instruction):
    source: Register | None = None


class Throw(Instruction):
    pass


class Handler(Record):
    """The instructions from `start` up to `end` may continue at `to`."""

    start: int
    end: int
    to: int
    types: tuple[str, ...]
    """The exceptions caught. Empty for `finally`."""


class Body(Record, eq=False):
    """Starts with `This` and the `Argument`s. Running off the end returns."""

    instructions: tuple[Instruction, ...]
    handlers: tuple[Handler, ...] = ()
    deferred: tuple[range, ...] = ()
    """Source lowers lambdas and anonymous classes in place. These are their instructions, which run later."""
