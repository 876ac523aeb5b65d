"""ExecuTorch's Java API, whose tensors are PyTorch Mobile's. The messages are those that 1.4.1 logs."""

from droidtf.checks.usage.contract import Consequence, Contract, Direction
from droidtf.checks.usage.source_snippets import Value
from droidtf.core.records import replace
from droidtf.core.usage import Container
from droidtf.runtimes.pytorch.strictness import FEED, READ, TensorStrictness

_WRONG_COUNT = "Execution of method forward failed with status 0x12"


def _wrong_rank(model: Value, app: Value) -> str:
    return f"Attempted to change the tensor rank which is immutable: old={model.rank}, new={app.rank}"


def _wrong_dimensions(model: Value, app: Value) -> str:
    expected, received = (value.dims.strip("[]") for value in (model, app))
    return f"Attempted to resize a static tensor. Expected shape ({expected}), but received ({received})."


_FEED = replace(
    FEED,
    dtype=Consequence(
        lambda model, _app: f"Input {model.name.rpartition('_')[2]} has unexpected scalar type"
    ),
    rank=Consequence(_wrong_rank),
    dimension=Consequence(_wrong_dimensions),
)

PART = TensorStrictness(
    Contract(
        feeds={Container.TENSOR: _FEED},
        reads={Container.TENSOR: READ},
        unknown=lambda direction, _key, _names: (
            _WRONG_COUNT if direction is Direction.FEED else "java.lang.ArrayIndexOutOfBoundsException"
        ),
        unknown_signature=lambda key, _keys: f"No method named '{key}' in program",
        unfed=Consequence(lambda _model, _app: _WRONG_COUNT),
    )
)
