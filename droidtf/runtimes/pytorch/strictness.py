"""PyTorch Mobile's Java API. A TorchScript file declares no dtype or shape, so only a run can refuse one.

TENSOR: a Tensor of `dtype` and `shape`. A read has the `dtype` of its `getDataAs…Array`.
"""

from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Tensor


def _from_blob(value: Value) -> str:
    lengths = ", ".join(value.lengths)
    shape = f"longArrayOf({lengths})" if value.kotlin else f"new long[] {{{lengths}}}"
    maker = "fromBlobUnsigned" if value.dtype is DType.UINT8 else "fromBlob"
    return value.declare("Tensor", f"Tensor.{maker}({value.primitive}s, {shape})")


def _get_data(value: Value) -> str:
    kind = "UnsignedByte" if value.dtype is DType.UINT8 else value.title
    return value.declare(f"{value.primitive}[]", f"tensor.getDataAs{kind}Array()")


def _cannot_return(model: Value, app: Value) -> str:
    return (
        f"java.lang.IllegalStateException: Tensor of type Tensor_{model.dtype} "
        f"cannot return data as {app.primitive} array."
    )


FEED = Demands(needs=(Fact.DTYPE, Fact.SHAPE), line=_from_blob, dtype=Consequence(), shapes_tensor=True)
READ = Demands(
    needs=(Fact.DTYPE,),
    line=_get_data,
    dtype=Consequence(_cannot_return),
    alike=((DType.FLOAT32, DType.FLOAT16),),
)


class TensorStrictness(Strictness):
    def __init__(self, contract: Contract) -> None:
        self._contract = contract

    def contract(self, usage: Usage) -> Contract:
        return self._contract

    def stated(self, access: Access, usage: Usage, direction: Direction, tensor: Tensor | None) -> Access:
        return access if access.container else replace(access, container=Container.TENSOR, capacity=None)


PART = TensorStrictness(
    Contract(
        feeds={Container.TENSOR: FEED},
        reads={Container.TENSOR: READ},
        unknown=lambda direction, _key, _names: (
            "Fatal signal 11 (SIGSEGV)"
            if direction is Direction.FEED
            else "java.lang.ArrayIndexOutOfBoundsException"
        ),
        unknown_signature=lambda key, _keys: f"Method '{key}' is not defined.",
        unfed=Consequence(lambda _model, _app: "Expected Tensor but got None"),
    )
)
