"""What every model format is read into."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from droidtf.core.records import Record, field
from droidtf.core.registry import Format
from droidtf.core.tensors import DType, Shape
from droidtf.io.blobs import Blob
from droidtf.models.expected_pixels import ExpectedPixels, from_metadata, may_be_picture, weigh


class Quantization(Record):
    """real = scale * (stored - zero_point)"""

    scale: float
    zero_point: int


class Tensor(Record):
    name: str
    dtype: DType | None
    shape: Shape | None
    """With `None` for each dimension that the model leaves open."""
    op: str | None = None
    """The op that produces it."""
    allocated_shape: Shape | None = None
    """The shape that the runtime starts with, where the format stores one beside `shape`."""
    quantization: Quantization | None = None
    layout: str | None = None
    """`NCHW`, `NHWC` or `NC4HW4`, where the format records it."""

    @property
    def initial_shape(self) -> Shape | None:
        """The shape that it has until the app resizes something."""
        return self.shape if self.allocated_shape is None else self.allocated_shape


class Signature(Record):
    inputs: Mapping[str, Tensor]
    outputs: Mapping[str, Tensor]


class Normalization(Record):
    """fed = (pixel - mean) / std, with one value or one for each channel."""

    mean: tuple[float, ...]
    std: tuple[float, ...]


class Metadata(Record):
    """What a TFLite model carries for the Support and Task libraries."""

    normalized_inputs: frozenset[int] = frozenset()
    """Positions of the inputs that have NormalizationOptions."""
    audio_inputs: frozenset[int] = frozenset()
    """Positions of the inputs that have AudioProperties."""
    labels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """The lines of the packed file that labels an output's last axis, by output position."""
    input_names: tuple[str | None, ...] = ()
    output_names: tuple[str | None, ...] = ()
    normalization: Mapping[int, Normalization] = field(default_factory=dict)
    """By input position."""
    class_names: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """The lines of the packed file that names an output's values, as a detector's does, by position."""


class Refusal(Record):
    """A node that cannot take the shapes that reach it."""

    reason: str
    message: str
    """The runtime's own words."""
    doubt: str | None = None
    """Why some releases may go on."""


Trace = Sequence[Tensor] | Refusal | None
"""The outputs, with the shapes that a run gives them. `None` if that is not decided."""


class Model(Record, eq=False, kw_only=True, dict=True):
    """A format whose runtime can feed or read more than `inputs` and `outputs` overrides the lookups."""

    format: Format
    name: str
    """Stable across builds, for subjects: a file name, or a path below `assets/`."""
    source: Blob
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    ops: Mapping[str, int]
    """How many times each op is used."""
    signatures: Mapping[str, Signature] = field(default_factory=dict)
    metadata: Metadata | None = None

    @property
    def wrong_form(self) -> str | None:
        """Completes "FILE …" if droidtf read the file in a form that no Android runtime loads."""
        return None

    def details(self) -> Mapping[str, Any]:
        """What `inspect` adds to its JSON for this format."""
        return {}

    def detail_lines(self) -> Iterable[str]:
        return ()

    def lacks_only_output(self, name: str) -> bool:
        """Whether `name` is of a node that is there, with an output number that is not."""
        return False

    def find_input(self, key: str | int) -> Tensor | None:
        return _find(self.inputs, key)

    def find_output(self, key: str | int) -> Tensor | None:
        return _find(self.outputs, key)

    def tensor_names(self) -> Iterable[str]:
        """The names that an app may have meant, for suggestions."""
        return (tensor.name for tensor in self.inputs + self.outputs)

    def inner_tensors(self) -> Iterable[Tensor]:
        """Every tensor, where an app may feed or read any by its name."""
        return ()

    def unfed_inputs(self, fed: Collection[Tensor], read: Collection[Tensor]) -> tuple[Tensor, ...]:
        """The inputs that computing `read` needs beyond `fed`."""
        return tuple(tensor for tensor in self.inputs if tensor not in fed)

    def evident_shape(self, output: Tensor, fed: Mapping[Tensor, Shape | None]) -> Shape | None:
        """What the last layers prove of an output's shape, even if `fed` is not what the model declares."""
        return None

    def trace(self, fed: Mapping[Tensor, tuple[int, ...]]) -> Trace:
        """What the ops make of inputs with these shapes, where the outputs' stored shapes do not say."""
        return None

    def flattens(self, tensor: Tensor) -> bool:
        """Whether this input takes one row with or without its batch dimension."""
        return False

    def expected_pixels(self, tensor: Tensor) -> ExpectedPixels | None:
        """What this input takes if it is fed a picture. The first call reads the first layer's weights."""
        if tensor not in self._pixels:
            self._pixels[tensor] = self._find_pixels(tensor) if may_be_picture(tensor.shape) else None
        return self._pixels[tensor]

    @cached_property
    def _pixels(self) -> dict[Tensor, ExpectedPixels | None]:
        return {}

    def _find_pixels(self, tensor: Tensor) -> ExpectedPixels | None:
        position = self.inputs.index(tensor) if tensor in self.inputs else -1
        stated = self.metadata.normalization.get(position) if self.metadata else None
        return weigh(from_metadata(stated.mean, stated.std) if stated else None, self.implied_pixels(tensor))

    def implied_pixels(self, tensor: Tensor) -> ExpectedPixels | None:
        """What the first layers or the kind of export show."""
        return None


def _find(tensors: tuple[Tensor, ...], key: str | int) -> Tensor | None:
    if isinstance(key, int):
        return tensors[key] if 0 <= key < len(tensors) else None
    return next((tensor for tensor in tensors if tensor.name == key), None)
