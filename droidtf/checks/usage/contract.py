"""The vocabulary in which each API says how strict it is, and what it prints when it objects."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, StrEnum, auto

from droidtf.checks.usage.source_snippets import Value
from droidtf.core.findings import Severity
from droidtf.core.records import Record, field
from droidtf.core.releases import Release
from droidtf.core.tensors import DType
from droidtf.core.usage import Container


class Direction(StrEnum):
    FEED = "feed"
    READ = "read"

    @property
    def noun(self) -> str:
        return "input" if self is Direction.FEED else "output"

    @property
    def verb(self) -> str:
        """What the model does with such a tensor."""
        return "takes" if self is Direction.FEED else "produces"


class Unit(StrEnum):
    """What an access's `capacity` counts."""

    VALUES = "value"
    BYTES = "byte"
    LABELS = "label"
    """One for each entry of the first axis that is longer than 1."""


class Fact(Enum):
    DTYPE = auto()
    RANK = auto()
    SHAPE = auto()
    SIZE = auto()


class Consequence(Record):
    """What follows when the app's value and the model's tensor differ in one respect."""

    crash: Callable[[Value, Value], str] | None = None
    """The device's message, given the model's side and the app's. `None` if it prints nothing."""
    severity: Severity = Severity.ERROR
    effect: str = ""
    """What goes wrong in silence."""


class Demands(Record, kw_only=True):
    """What one API asks of one kind of container. A difference whose consequence is `None` is allowed."""

    needs: tuple[Fact, ...] = (Fact.DTYPE, Fact.SIZE)
    """What must be known of an access before it counts as checked."""
    line: Callable[[Value], str] | None = None
    """Source code that suits the given tensor."""

    dtype: Consequence | None = None
    alike: tuple[tuple[DType, DType], ...] = ()
    """The app's dtype, and a tensor's that it passes for."""
    carries: frozenset[DType] | None = None
    """The only dtypes that the API has a method for. Any other leads to `foreign`."""
    foreign: Consequence = Consequence()
    unknown_dtypes: Mapping[DType | None, Release | None] = field(default_factory=dict)
    """Each with the first release that knows it. Touching such a tensor leads to `unknown_dtype`."""
    unknown_dtype: Consequence = Consequence()

    unit: Unit = Unit.VALUES
    too_small: Consequence | None = None
    too_large: Consequence | None = None

    shapes_tensor: bool = False
    """The tensor takes on the feed's shape, unless `rank` or `dimension` refuses it."""
    rank: Consequence | None = None
    dimension: Consequence | None = None


class Contract(Record, kw_only=True):
    """One API. A message is given the name or position that the app used, and the names that exist."""

    feeds: Mapping[Container | None, Demands]
    reads: Mapping[Container | None, Demands]
    unknown: Callable[[Direction, str | int, Sequence[str]], str]
    unknown_key: Callable[[Direction, str], str] | None = None
    """The message for a name that the signature lacks."""
    unknown_signature: Callable[[str, Sequence[str]], str] | None = None
    not_run: Callable[[str], str] | None = None
    unfed: Consequence
    failed_run: Callable[[str], str] = str
    """How the API wraps the native runtime's message."""
    keeps_every_feed: bool = False
    """A second feed of a tensor goes to the runtime beside the first, and does not replace it."""
    raw_byte_arrays: bool = False
    """Reading into a `byte[]` is the same as reading into a ByteBuffer."""

    @property
    def resizes(self) -> bool:
        """Whether a feed can give an input another shape than the model declares."""
        return any(demands.shapes_tensor and not demands.rank for demands in self.feeds.values())
