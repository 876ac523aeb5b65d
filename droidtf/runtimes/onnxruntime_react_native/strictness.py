"""onnxruntime-common checks a tensor's length and the names of the feeds. ONNX Runtime checks the rest."""

from collections.abc import Sequence

from droidtf.checks.usage import js_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction
from droidtf.checks.usage.dart_snippets import passed_on
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core import registry
from droidtf.core.records import replace
from droidtf.core.usage import Container, Usage
from droidtf.runtimes.onnxruntime_react_native import RUNTIME

_WRONG_LENGTH = Consequence(
    lambda model, app: f"Error: Tensor's size({model.size}) does not match data length({app.size})."
)


def _unfed(name: str) -> str:
    return f"Error: input '{name}' is missing in 'feeds'."


def _unknown(direction: Direction, key: str | int, names: Sequence[str]) -> str:
    return (
        _unfed(names[0] if len(names) == 1 else "...")
        if direction is Direction.FEED
        else js_snippets.UNDEFINED
    )


def _tensor(value: Value) -> str:
    """Not as a declaration, since most tensors are made inside the object of feeds."""
    return f"new Tensor('{value.dtype}', {js_snippets.new_array(value)}, [{', '.join(value.lengths)}])"


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        java = registry.runtimes()[RUNTIME.builds_on[0]].part(Strictness).contract(usage)
        feed = passed_on(java.feeds[Container.TENSOR], lambda crash: crash.partition("message: ")[2], _tensor)
        return Contract(
            feeds={Container.TENSOR: replace(feed, too_small=_WRONG_LENGTH, too_large=_WRONG_LENGTH)},
            reads={Container.TENSOR: Demands(needs=())},
            unknown=_unknown,
            unfed=Consequence(lambda model, _app: _unfed(model.name)),
        )


PART = _Strictness()
