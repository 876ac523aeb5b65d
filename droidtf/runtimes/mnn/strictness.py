"""MNN's Java API, whose native side checks neither the type nor the length of an array.

ARRAY: flat data of `dtype`. A feed has `capacity`; the API allocates a read.
TENSOR: a feed through MNNImageProcess, which fills whatever the input holds.
"""

from droidtf.checks.usage import source_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact, Unit
from droidtf.checks.usage.shapes import agree
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.tensors import DType, element_count
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Tensor

_BYTES = ((DType.UINT8, DType.INT8),)
_REINTERPRETED = Consequence(effect="the bytes are copied as they are, so the values are wrong")
_SCRAMBLED = Consequence(
    severity=Severity.WARNING, effect="the values are copied in order, so they are scrambled"
)
_UNEXPECTED_SIZE = Consequence(severity=Severity.WARNING, effect="the app gets another size than it expects")


def _get_data(value: Value) -> str:
    kind = "UINT8" if value.primitive == "byte" else value.title
    return value.declare(f"{value.primitive}[]", f'session.getOutput("{value.name}").get{kind}Data()')


_FEED = Demands(
    line=source_snippets.flat_array,
    dtype=_REINTERPRETED,
    alike=_BYTES,
    too_small=Consequence(effect="the rest of the input keeps whatever it held, so the results are wrong"),
    too_large=Consequence(effect="MNN writes past the end of the input and corrupts the heap"),
    dimension=_SCRAMBLED,
)
_READ = Demands(
    needs=(Fact.DTYPE,),
    line=_get_data,
    dtype=_REINTERPRETED,
    alike=_BYTES,
    too_small=_UNEXPECTED_SIZE,
    too_large=_UNEXPECTED_SIZE,
)

NET_INSTANCE = Contract(
    feeds={
        Container.ARRAY: _FEED,
        Container.BYTE_BUFFER: replace(_FEED, needs=(Fact.SIZE,), unit=Unit.BYTES),
        Container.TENSOR: Demands(needs=()),
    },
    reads={Container.ARRAY: _READ, Container.BYTE_BUFFER: replace(_READ, needs=(), unit=Unit.BYTES)},
    unknown=lambda direction, key, _names: f"Error: can't find {direction.noun}: {key}",
    unfed=Consequence(severity=Severity.WARNING, effect="it runs on whatever that tensor's memory holds"),
)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        return NET_INSTANCE

    def stated(self, access: Access, usage: Usage, direction: Direction, tensor: Tensor | None) -> Access:
        if access.container:
            return access
        shape = tensor.shape if tensor else ()
        is_open = direction is Direction.FEED and element_count(shape) is None
        resized = is_open and access.shape is not None and agree(access.shape, shape)
        return replace(access, container=Container.ARRAY, resized=resized)


PART = _Strictness()
