"""The plugin checks a tensor's length itself, and hands on what ONNX Runtime's Java API says of the rest."""

from collections.abc import Sequence

from droidtf.checks.usage import dart_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core import registry
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Container, Usage
from droidtf.runtimes.flutter_onnxruntime import RUNTIME

_WRONG_LENGTH = Consequence(
    lambda model, app: (
        f"Invalid argument(s): Shape/data size mismatch: data has {app.size} elements, "
        f"but shape {model.dims} requires {model.size} elements"
    )
)


def _handed_on(exception: str) -> str:
    return f"PlatformException(INFERENCE_ERROR, {exception.partition(': ')[2]})"


def _from_list(value: Value) -> str:
    is_typed = value.dtype in (DType.FLOAT32, DType.INT32, DType.INT64, DType.UINT8)
    data = f"{dart_snippets.typed_list(value)}.fromList(data)" if is_typed else "data"
    made = f"await OrtValue.fromList({data}, [{', '.join(value.lengths)}])"
    is_direct = is_typed or value.dtype in (DType.BOOL, DType.STRING)
    return dart_snippets.declare(
        value, made if is_direct else f"await ({made}).to(OrtDataType.{value.dtype})"
    )


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        java = registry.runtimes()[RUNTIME.builds_on[0]].part(Strictness).contract(usage)
        feed, unfed = (
            dart_snippets.passed_on(java.feeds[Container.TENSOR], _handed_on, _from_list),
            java.unfed.crash,
        )

        def unknown(direction: Direction, key: str | int, names: Sequence[str]) -> str:
            is_read = direction is Direction.READ
            return (
                "Null check operator used on a null value"
                if is_read
                else _handed_on(java.unknown(direction, key, names))
            )

        return Contract(
            feeds={Container.TENSOR: replace(feed, too_small=_WRONG_LENGTH, too_large=_WRONG_LENGTH)},
            reads={Container.TENSOR: Demands(needs=())},
            unknown=unknown,
            unfed=Consequence(lambda model, app: _handed_on(unfed(model, app) if unfed else "")),
            failed_run=lambda message: _handed_on(java.failed_run(message)),
        )


PART = _Strictness()
