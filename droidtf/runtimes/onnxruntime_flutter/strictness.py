"""The plugin calls ONNX Runtime's C API, and throws its status as `code=N, message=…`."""

from droidtf.checks.usage import dart_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core import registry
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.usage import Container, Usage
from droidtf.runtimes.onnxruntime_flutter import RUNTIME

_INVALID_ARGUMENT = "code=2, message="


def _status(exception: str) -> str:
    return _INVALID_ARGUMENT + exception.partition("message: ")[2]


def _create_tensor(value: Value) -> str:
    is_plain = dart_snippets.element(value) in ("bool", "String")
    data = "data" if is_plain else f"{dart_snippets.typed_list(value)}.fromList(data)"
    made = f"OrtValueTensor.createTensorWithDataList({data}, [{', '.join(value.lengths)}])"
    return dart_snippets.declare(value, made)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        java = registry.runtimes()[RUNTIME.builds_on[0]].part(Strictness).contract(usage)
        feed = replace(
            dart_snippets.passed_on(java.feeds[Container.TENSOR], _status, _create_tensor),
            too_small=Consequence(lambda _model, _app: f"{_INVALID_ARGUMENT}not enough space"),
            too_large=Consequence(severity=Severity.WARNING, effect="the rest of the data is left out"),
        )
        return Contract(
            feeds={Container.TENSOR: feed},
            reads={Container.TENSOR: Demands(needs=())},
            unknown=lambda direction, key, _: (
                f"{_INVALID_ARGUMENT}Invalid {'Feed Input' if direction == 'feed' else 'Output'} Name:{key}"
            ),
            unfed=Consequence(lambda model, _app: f"code=6, message=... Missing Input: {model.name}"),
            failed_run=lambda message: f"code=1, message={message}",
        )


PART = _Strictness()
