"""What a config says about each input. A value that cannot be read is `None` here, and a check reports it."""

import contextlib
from functools import cached_property

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.core.tensors import DType, Shape, parse_shape
from droidtf.horizon.document import Document
from droidtf.images.numbers import parse_numbers
from droidtf.images.pictures import Layout
from droidtf.models.model import Model, Tensor

DATA_TYPES = (DType.FLOAT32, DType.UINT8)
NORM_TYPES = ("no_preprocess", "data_mean", "data_scale", "data_mean_and_scale")
FLOAT_SUFFIX = "_f32"
_UNLISTED_TYPES = (DType.INT8, DType.INT16, DType.INT32)
"""A config that names one of these gets a warning, and its files are read as it says."""
_CHANNELS = {"rgb": 3, "bgr": 3, "yuv444": 3, "gray": 1}


class HorizonInput(Record, dict=True):
    document: Document
    position: int
    tensor: Tensor | None
    """The model's input, where the model was read and has it."""

    def text(self, key: str) -> str:
        return self.document.entry(key, self.position)

    def word(self, key: str) -> str:
        return self.text(key).lower()

    def numbers(self, key: str) -> tuple[float, ...] | None:
        try:
            return parse_numbers(self.text(key))
        except ValueError:
            return None

    def applied(self, step: str) -> tuple[float, ...]:
        """The `mean` or the `scale` that the converted model applies itself."""
        return (self.numbers(f"{step}_value") or ()) if step in self.word("norm_type") else ()

    @property
    def name(self) -> str:
        return self.text("input_name") or (self.tensor.name if self.tensor else f"input {self.position}")

    @property
    def is_picture(self) -> bool:
        return self.channels is not None

    @property
    def channels(self) -> int | None:
        return _CHANNELS.get(self.word("input_type_train"))

    @cached_property
    def takes_pixels(self) -> bool:
        """Whether the config's mean and scale are those for pixels from 0 to 255."""
        mean, scale = max(self.applied("mean"), default=0), max(self.applied("scale"), default=1)
        return self.is_picture and (mean > 8 or scale < 0.1)

    @property
    def layout(self) -> Layout | None:
        return Layout.__members__.get(self.text("input_layout_train").upper())

    @property
    def stated_shape(self) -> Shape | None:
        with contextlib.suppress(InputError):
            shape = parse_shape(self.text("input_shape"))
            return shape if shape and all(shape) else None
        return None

    @property
    def shape(self) -> Shape | None:
        """The shape of one calibration file, where it is wholly known."""
        if self.text("input_shape") or self.tensor is None:
            return self.stated_shape
        return self.tensor.shape if self.tensor.shape and all(self.tensor.shape) else None

    @property
    def dtype(self) -> DType | None:
        """The type that the toolchain reads the calibration files as."""
        if stated := self.word("cal_data_type"):
            return DType(stated) if stated in DATA_TYPES + _UNLISTED_TYPES else None
        return dtype_by_suffix(self.text("cal_data_dir").rstrip("/\\"))


class HorizonConfig(Record):
    document: Document
    model: Model | None

    @property
    def inputs(self) -> list[HorizonInput]:
        return [HorizonInput(self.document, at, self._tensor(at)) for at in range(self._input_count())]

    def _input_count(self) -> int:
        if self.model:
            return len(self.model.inputs)
        return len(self.document.entries("input_name") or self.document.entries("input_type_train")) or 1

    def _tensor(self, position: int) -> Tensor | None:
        if self.model is None:
            return None
        # An only input is the one meant, whatever the config calls it.
        only = len(self.model.inputs) == 1
        return self.model.find_input(0 if only else self.document.entry("input_name", position))

    @property
    def march(self) -> str:
        return self.document.text("march").lower()

    @property
    def is_hb_compile(self) -> bool:
        return self.march.startswith("nash")

    @property
    def reads_data(self) -> bool:
        return self.document.text("calibration_type").lower() not in ("load", "skip")

    @property
    def reads_images(self) -> bool:
        return self.document.text("preprocess_on").lower() in ("true", "yes", "on")


def dtype_by_suffix(folder: str) -> DType:
    return DType.FLOAT32 if folder.endswith(FLOAT_SUFFIX) else DType.UINT8
