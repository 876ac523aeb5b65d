"""What an app feeds to a model and reads from it, whether a flag, a config file or the code says so."""

from enum import Enum, auto

from droidtf.core.findings import Location
from droidtf.core.records import Record
from droidtf.core.registry import Runtime
from droidtf.core.releases import Release
from droidtf.core.tensors import DType, Shape


class Api(Record):
    """One way to call a runtime. Each has its own strictness."""

    runtime: Runtime
    name: str = ""
    """Where the runtime has several."""


class Container(Enum):
    """The kind of Java object that holds the values. Each runtime's `strictness` says what that means for
    the fields of an `Access`.
    """

    ARRAY = auto()
    """A primitive array. `byte[]` has dtype uint8, and the API decides what else it passes for."""
    BYTE_BUFFER = auto()
    TYPED_BUFFER = auto()
    """A FloatBuffer, IntBuffer or their like."""
    TENSOR = auto()
    """The runtime's own tensor object, or a value that the runtime allocates and the app casts."""


class Access(Record):
    """One feed or one read. `None` always means not known."""

    tensor: str | int | None
    """A name, or a position among the model's inputs or outputs."""
    container: Container | None = None
    dtype: DType | None = None
    shape: Shape | None = None
    """An array's own shape, or the dimensions that the app passes beside flat data."""
    capacity: int | None = None
    """Elements in flat data: a buffer, or a one-dimensional array. A ByteBuffer's elements are bytes."""
    resized: bool = False
    """The app resizes this input itself; to `shape`, if that is known."""
    sized_by_model: bool = False
    """The app asks the model for the size at run time, so the size is right though it is not known."""
    unstated: bool = False
    """A person left out the size or a part of it, and so does not ask for that to be compared."""
    is_flat: bool = False
    """`shape` is passed beside flat data, which must have as many elements."""
    may_be_absent: bool = False
    """A feed that is not proven to be part of every such run."""
    label_file: str | None = None
    """The asset whose number of lines gave the size."""
    locations: tuple[Location, ...] = ()
    """The call, then the allocation."""


class Usage(Record):
    """One run of a model."""

    api: Api
    feeds: tuple[Access, ...] = ()
    reads: tuple[Access, ...] = ()
    all_feeds_known: bool = False
    """Nothing else is fed, so an input that is needed and not among `feeds` is unfed."""
    run_names: tuple[str, ...] | None = None
    """The names given to the call that runs the model, where they are stated apart from the reads."""
    signature: str | None = None
    """The signature that names the tensors. Empty for the model's only one."""
    release: Release | None = None
    """The release that serves the API, where it is known: old ones are stricter and word errors otherwise."""
    locations: tuple[Location, ...] = ()
