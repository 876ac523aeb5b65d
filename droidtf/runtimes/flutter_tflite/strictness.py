"""The plugin calls TensorFlow Lite's Java API, and so is as strict, and fails with the same words."""

from droidtf.checks.usage import dart_snippets
from droidtf.checks.usage.contract import Contract
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core import registry
from droidtf.core.records import replace
from droidtf.core.usage import Container, Usage
from droidtf.runtimes.flutter_tflite import RUNTIME


def _move_on(value: Value) -> str:
    line = dart_snippets.nested_list(value)
    return f"this plugin cannot read that output; with tflite_flutter, read it into: {line}"


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        java = registry.runtimes()[RUNTIME.builds_on[0]].part(Strictness).contract(usage)
        return replace(
            java,
            feeds={
                Container.BYTE_BUFFER: replace(
                    java.feeds[Container.BYTE_BUFFER], line=dart_snippets.raw_bytes
                )
            },
            reads={Container.ARRAY: replace(java.reads[Container.ARRAY], line=_move_on)},
        )


PART = _Strictness()
