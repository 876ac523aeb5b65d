"""MNN's Python API, which counts an array's values and does not look at its shape."""

from droidtf.checks.tensor_data.python_binding import PythonBinding
from droidtf.checks.tensor_data.target import Declared, Target
from droidtf.core.records import replace
from droidtf.images.pictures import Layout


class _Binding(PythonBinding):
    minds_rank = False

    def as_fed(self, target: Target, declared: Declared) -> Target:
        """MNN converts from the layout that a host tensor is declared in, so the declaration decides."""
        tensor, layout = target.tensor, target.layout
        if not (layout and tensor.shape) or len(tensor.shape) != 4:
            return target
        if declared.layout is not layout.other or (tensor.layout == Layout.NHWC) != (layout is Layout.NHWC):
            return target
        shape = tuple(tensor.shape[axis] for axis in layout.other.from_other)
        return replace(target, tensor=replace(tensor, shape=shape), stated_layout=layout.other)

    def why_converted(self, target: Target, dtype: str, declared: Declared) -> str | None:
        is_converted = target.tensor.layout == "NC4HW4" and dtype == declared.dtype == "uint8"
        return "MNN converts it only because the input is NC4HW4" if is_converted else None

    def dtype_crash(self, target: Target, found: str) -> str:
        return "TypeError: numpy type does not match (before MNN 1.2.5 the process dies: 0xC0000409)"

    def count_crash(self, target: Target, found: tuple[int, ...]) -> str:
        return "TypeError: PyMNNTensor_init: numpy array size does not match shape requirement"


PART = _Binding()
