"""TensorFlowInferenceInterface, in its three eras.

ARRAY, TYPED_BUFFER: flat data of `dtype`, with `capacity` elements. A feed's `shape` is the dims
passed beside it, `()` if there are none. A read has no `shape`. `feedString` is ARRAY, string.
BYTE_BUFFER: `capacity` bytes. A feed is uint8; a read is of any dtype.
"""

from collections.abc import Callable

from droidtf.checks.usage import source_snippets
from droidtf.checks.usage.contract import Consequence, Contract, Demands, Direction, Fact, Unit
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.releases import Release
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Tensor
from droidtf.runtimes.tensorflow import FEED_FETCH_API, FILL_NODE_API, JNI_API
from droidtf.runtimes.tensorflow.graphdef.node import parse_port
from droidtf.runtimes.tensorflow.graphdef.protos import type_code

_Crash = Callable[[Value, Value], str]

_THROWN = "java.lang.IllegalArgumentException: "
_OLD_DTYPES = frozenset({DType.FLOAT32, DType.FLOAT64, DType.INT32, DType.UINT8})
_OLD_ONLY = Consequence(effect="this era of the API has methods only for float32, float64, int32 and uint8")
_LOOKUPS = {"feed": "FeedInputs: unable to find feed output {}", "read": "FetchOutputs node {}: not found"}


def _abort(model: Value, app: Value) -> str:
    codes = " vs. ".join(str(type_code(side.dtype)) if side.dtype else "?" for side in (model, app))
    return f"Check failed: dtype() == expected_dtype ({codes})"


def _wrong_buffer(kind: str) -> _Crash:
    return lambda model, app: (
        f"{_THROWN}cannot use java.nio.{kind}{app.title}Buffer with Tensor of type {model.c_type.upper()}"
    )


def _either_era(model: Value, app: Value) -> str:
    return f"{_abort(model, app)} up to TensorFlow 1.0; since then, {_wrong_buffer('Heap')(model, app)}"


def _wrong_feed(model: Value, app: Value) -> str:
    return f"{_THROWN}Expects arg[0] to be {model.c_type} but {app.c_type} is provided"


def _wrong_old_feed(model: Value, app: Value) -> str:
    return (
        f"Output 0 of type {app.c_type} does not match declared output type {model.c_type} "
        f"for node _recv_{model.name}_0"
    )


def _wrong_length(model: Value, app: Value) -> str:
    return f"{_THROWN}buffer with {app.size} elements is not compatible with a Tensor with shape {model.dims}"


def _unfed(model: Value, _: Value) -> str:
    return f"You must feed a value for placeholder tensor '{model.name}' with dtype {model.c_type}"


def _feed_line(value: Value) -> str:
    if value.dtype is DType.STRING:
        return value.statement(f'feedString("{value.name}", bytes)')
    arguments = ", ".join([value.variable.name, *value.lengths])
    return _with_data(value, f'feed("{value.name}", {arguments})')


def _fill_line(value: Value) -> str:
    lengths = ", ".join(value.lengths)
    dims = f"intArrayOf({lengths})" if value.kotlin else f"new int[] {{{lengths}}}"
    return _with_data(value, f'fillNode{value.title}("{value.name}", {dims}, {value.variable.name})')


def _with_data(value: Value, call: str) -> str:
    return f"{source_snippets.flat_array(value).removesuffix(';')}; {value.statement(call)}"


def _fetch_line(value: Value) -> str:
    """There is no fetch for a boolean[], a short[] or a String[]."""
    return (
        source_snippets.flat_array(value)
        if value.dtype in {*_OLD_DTYPES, DType.INT64}
        else source_snippets.byte_buffer(value)
    )


def _feeds(demands: Demands) -> dict[Container | None, Demands]:
    return dict.fromkeys((None, Container.ARRAY, Container.TYPED_BUFFER, Container.BYTE_BUFFER), demands)


def _reads(demands: Demands) -> dict[Container | None, Demands]:
    return {
        None: demands,
        Container.ARRAY: demands,
        Container.TYPED_BUFFER: replace(
            demands, dtype=Consequence(_wrong_buffer("ByteBufferAs")), line=source_snippets.typed_buffer
        ),
        Container.BYTE_BUFFER: Demands(
            needs=(Fact.SIZE,), unit=Unit.BYTES, too_small=demands.too_small, line=source_snippets.byte_buffer
        ),
    }


_FEED = Demands(
    needs=(Fact.DTYPE, Fact.SHAPE, Fact.SIZE),
    line=_feed_line,
    dtype=Consequence(_wrong_feed),
    too_small=Consequence(_wrong_length),
    too_large=Consequence(_wrong_length),
    shapes_tensor=True,
)
_FETCH = Demands(
    line=_fetch_line,
    dtype=Consequence(_wrong_buffer("Heap")),
    too_small=Consequence(lambda _model, _app: "java.nio.BufferOverflowException"),
)
_FILL_NODE = replace(
    _FEED, line=_fill_line, dtype=Consequence(_wrong_old_feed), carries=_OLD_DTYPES, foreign=_OLD_ONLY
)
_READ_NODE = replace(_FETCH, carries=_OLD_DTYPES, foreign=_OLD_ONLY)

FEED_FETCH = Contract(
    feeds=_feeds(_FEED),
    # With no container, nothing shows which era the app is in.
    reads=_reads(_FETCH) | {None: replace(_FETCH, dtype=Consequence(_either_era))},
    unknown=lambda _direction, key, _names: (
        f"{_THROWN}No Operation named [{parse_port(str(key)).node}] in the Graph"
    ),
    not_run=lambda name: (
        f"java.lang.RuntimeException: Node '{name}' was not provided to run(), so it cannot be read"
    ),
    unfed=Consequence(lambda model, app: _THROWN + _unfed(model, app)),
    failed_run=lambda message: _THROWN + message,
    keeps_every_feed=True,
    raw_byte_arrays=True,
)
FILL_NODE = replace(
    FEED_FETCH, feeds=_feeds(_FILL_NODE), reads=_reads(_READ_NODE), not_run=None, unfed=Consequence(_unfed)
)
JNI = Contract(
    feeds=_feeds(
        replace(
            _FILL_NODE,
            too_small=Consequence(effect="the rest of the tensor is left uninitialised"),
            too_large=Consequence(severity=Severity.WARNING, effect="the extra values are dropped"),
        )
    ),
    reads=dict.fromkeys(
        (None, Container.ARRAY),
        replace(
            _READ_NODE,
            dtype=Consequence(_abort),
            too_small=Consequence(severity=Severity.WARNING, effect="the values that do not fit are dropped"),
        ),
    ),
    unknown=lambda direction, key, _names: (
        f"Error during inference: Not found: {_LOOKUPS[direction].format(key)}"
    ),
    not_run=lambda name: f"Output [{name}] not found, aborting!",
    unfed=Consequence(lambda model, app: f"Error during inference: Invalid argument: {_unfed(model, app)}"),
    failed_run=lambda message: f"Error during inference: {message}",
)


class _Strictness(Strictness):
    def contract(self, usage: Usage) -> Contract:
        return {JNI_API: JNI, FILL_NODE_API: FILL_NODE, FEED_FETCH_API: FEED_FETCH}[usage.api]

    def stated_api(self, release: Release | None) -> str:
        is_early = release and release.version and release.version < (1, 1, 0)
        return (JNI_API if is_early else FEED_FETCH_API).name

    def stated(self, access: Access, usage: Usage, direction: Direction, tensor: Tensor | None) -> Access:
        if direction is Direction.FEED:
            # Raw bytes are fed as uint8.
            return replace(
                access, container=access.container or Container.ARRAY, dtype=access.dtype or DType.UINT8
            )
        container = access.container or (Container.ARRAY if usage.release else None)
        return replace(access, container=container, shape=None)


PART = _Strictness()
