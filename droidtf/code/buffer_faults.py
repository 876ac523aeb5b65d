"""What can be wrong with a buffer at the moment that a runtime gets it."""

from enum import Enum, auto

from droidtf.core.findings import Location
from droidtf.core.records import Record


class Placement(Enum):
    BEFORE = auto()
    """As a statement on the buffer, before the one that holds the location."""
    AFTER = auto()
    CHAINED = auto()
    """Appended to the expression at the location."""


class Mend(Record):
    """The call that the code lacks, and where it belongs."""

    method: str
    """`rewind`, or `order` for the native order."""
    placement: Placement
    location: Location
    allocation: Location
    """Its `assigns` has the buffer's variable."""


class Mishap(Enum):
    OVERFILLED = auto()
    OVERREAD = auto()
    UNDERFILLED = auto()
    NOT_REWOUND = auto()
    """The runtime starts at the position, which is past the start."""
    READ_AT_END = auto()
    """An output is read from where the run left it."""
    OUTPUT_REUSED = auto()
    """An earlier run has left the position at its end."""
    REFILLED = auto()
    """It outlives the call, and nothing ever rewinds it."""
    ON_HEAP = auto()


class BufferFault(Record):
    mishap: Mishap
    locations: tuple[Location, ...]
    size: int = 0
    """The bytes that the buffer holds."""
    used: int = 0
    """The bytes that are put or read, or that lie before the position."""
    method: str = ""
    """That puts or reads them."""
    value_size: int = 1
    crash: str | None = None
    """`None` if the runtime goes on, with the wrong values."""
    doubt: str | None = None
    mend: Mend | None = None
