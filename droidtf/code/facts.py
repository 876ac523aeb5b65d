"""What the analysis learns from an app's code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from droidtf.code.buffer_faults import BufferFault, Mend
from droidtf.code.pixels import Pixels
from droidtf.core.findings import Doubt, Finding, Location, Result
from droidtf.core.records import Record, replace
from droidtf.core.registry import Runtime
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Usage


class Storage(Enum):
    ASSET = auto()
    RAW_RESOURCE = auto()
    FILE = auto()


@dataclass(frozen=True)
class ModelRef:
    """A file as the code names it."""

    storage: Storage
    name: str
    is_mapped: bool = False
    """Opened as a file descriptor, which only an uncompressed entry allows."""
    location: Location | None = field(default=None, compare=False)
    is_in_heap: bool = field(default=False, compare=False)
    """The app reads all of it into an array or a buffer."""

    @property
    def is_packaged(self) -> bool:
        return self.storage is not Storage.FILE

    @property
    def key(self) -> str:
        """The name under which the app's models are kept."""
        return f"res/raw/{self.name}" if self.storage is Storage.RAW_RESOURCE else self.name


class Load(Record):
    model: ModelRef | None
    runtime: Runtime
    task: str | None = None
    """The SDK's task that takes the model and runs it, such as a classifier."""
    guard: str | None = None
    """Why the app may skip the load where the file is missing."""
    on_gpu: bool = False
    faults: tuple[BufferFault, ...] = ()
    """Of the buffer in which the model is handed over."""
    misuses: tuple[Result, ...] = ()
    """What only the runtime's own module can say of this load."""
    is_file_only: bool = False
    """Only the file is looked for: it holds weights, or goes to a build of the runtime that is not known."""


class Flaw(Enum):
    BIG_ENDIAN = auto()
    """Values of several bytes pass through a buffer whose byte order was never set."""
    ELEMENT_TYPE = auto()
    """A buffer's bytes are all put or got as one type, which has to be the tensor's."""
    UNSUPPORTED_TYPE = auto()
    """The runtime takes no Java object of this class."""
    WRONG_LOAD = auto()
    """A holder of a tensor is loaded with more or less than its shape holds."""
    WRONG_ARRAY = auto()
    """The same, from an array."""
    DEFAULT_RANGE = auto()
    """A library scales the pixels by a default that few models take."""


class Defect(Record):
    """Something about how a value is made that can be wrong, though its size is right."""

    flaw: Flaw
    detail: str
    locations: tuple[Location, ...] = ()
    element: DType | None = None
    mend: Mend | None = None


@dataclass(frozen=True)
class Transfer:
    """A feed or read, with what only code can show of it."""

    access: Access
    defect: Defect | None = None
    is_certain: bool = True
    """False under a condition that was not decided."""
    faults: tuple[BufferFault, ...] = ()
    pixels: Pixels | None = None
    finish: Callable[["Transfer"], "Transfer"] | None = field(default=None, compare=False)
    """Adds what is slow to find. It is called last, when no more possibilities can branch off."""

    def finished(self) -> "Transfer":
        return self.finish(replace(self, finish=None)) if self.finish else self


class Run(Record):
    model: ModelRef | None
    usage: Usage
    """Without feeds and reads."""
    feeds: tuple[Transfer, ...] = ()
    reads: tuple[Transfer, ...] = ()
    is_task: bool = False
    """An SDK prepares the tensors, so the load decides whether the model suits."""
    misuses: tuple[Finding, ...] = ()
    """What the API refuses whatever the model."""

    @property
    def runtime(self) -> Runtime:
        return self.usage.api.runtime

    def finished(self) -> "Run":
        feeds, reads = (tuple(transfer.finished() for transfer in side) for side in (self.feeds, self.reads))
        return replace(self, feeds=feeds, reads=reads)

    def as_usage(self) -> Usage:
        feeds, reads = (tuple(transfer.access for transfer in side) for side in (self.feeds, self.reads))
        return replace(self.usage, feeds=feeds, reads=reads)

    @property
    def has_empty_value(self) -> bool:
        accesses = (transfer.access for transfer in self.feeds + self.reads)
        return any(access.capacity == 0 or 0 in (access.shape or ()) for access in accesses)

    def without_conditional(self) -> "Run":
        feeds, reads = (tuple(t for t in side if t.is_certain) for side in (self.feeds, self.reads))
        usage = replace(self.usage, all_feeds_known=self.usage.all_feeds_known and feeds == self.feeds)
        return replace(self, usage=usage, feeds=feeds, reads=reads)


class LibraryLoad(Record):
    name: str | None
    """Of the file."""


class FileWrite(Record):
    name: str
    source: ModelRef | None
    """The file whose bytes it gets, unchanged."""


class LabelList(Record):
    """A file that the app reads line by line."""

    file: ModelRef
    is_utf8: bool
    """The app takes it for UTF-8."""
    length: int | None
    """Of the list of its lines, if that is known and the app looks classes up in it."""
    location: Location


class NativeArgument(Record):
    """What a native method is given. `None` if that is not known."""

    value: str | int | ModelRef | None


Fact = NativeArgument | LabelList | Load | Run | LibraryLoad | FileWrite


@dataclass(frozen=True)
class CallContext:
    """A call as one chain of callers makes it. It fails only if every one of its possibilities does."""

    possibilities: tuple[Fact, ...]
    callers: tuple[Location, ...] = ()
    doubt: str | None = None
    """Why a failure here would not be proven."""
    other_branches: frozenset[int] = frozenset()
    """The ids of the contexts that stand in other branches of a condition on the way here."""
    fallbacks: frozenset[int] = frozenset()
    """The ids of the contexts that the app goes on to when it has caught a failure of this one."""
    id: int = 0
    first_tries: frozenset[int] = field(default=frozenset(), kw_only=True)
    """The ids of the contexts whose failure leads to the `catch` that holds this one."""
    assumptions: Mapping[Fact, Doubt] = field(default_factory=dict, compare=False, kw_only=True)
    """The guess on which a possibility rests, where there is one."""
    doubt_of_reaching: Callable[[], Doubt | None] = field(default=lambda: None, compare=False, kw_only=True)
    """Why the app may never get here. Finding out is slow, and matters only for a call that fails."""


class Call(Record):
    """One place where the app calls a runtime."""

    method: str
    """The app's method, with its class."""
    api: str
    """The runtime's method."""
    location: Location
    contexts: tuple[CallContext, ...]
