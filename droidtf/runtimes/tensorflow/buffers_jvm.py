"""How `feed` and `fetch` take a buffer: from its position, which they leave at the end of the values."""

from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.invocation import Invocation
from droidtf.code.facts import Transfer
from droidtf.code.platforms.jvm.buffers import Buffer
from droidtf.code.platforms.jvm.handover import Finish, drain, fill, handover, with_fault
from droidtf.code.timeline.actions import UNHANDLED, Action, add_step
from droidtf.code.timeline.held import Held
from droidtf.code.timeline.verdicts import Findings
from droidtf.core.records import replace
from droidtf.core.tensors import element_count


def handover_in(call: Invocation) -> Finish | None:
    if call.name == "feed":
        return handover(call, call.value(1), _as_input)
    if call.name == "fetch":
        return handover(call, call.value(1), _as_output, is_output=True)
    return handover(call, call.value(call.count - 1)) if call.name.startswith("fillNode") else None


def _as_input(transfer: Transfer, _: Buffer, found: Findings) -> Transfer:
    access = transfer.access
    wanted = element_count(access.shape)
    if found.not_rewound and wanted is not None and found.limit == wanted:
        crash = (
            f"java.lang.IllegalArgumentException: buffer with {found.remaining or 0} elements is not "
            f"compatible with a Tensor with shape {list(access.shape or ())}"
        )
        return with_fault(transfer, found.not_rewound, crash)
    return (
        replace(transfer, access=replace(access, capacity=found.remaining)) if found.remaining else transfer
    )


def _as_output(transfer: Transfer, _: Buffer, found: Findings) -> Transfer:
    return with_fault(transfer, found.not_rewound, "java.nio.BufferOverflowException")


def _feed_or_fetch(action: Action) -> Held:
    if action.call.count < 2 or not (action.call.owner or "").endswith(".TensorFlowInferenceInterface"):
        return UNHANDLED
    (drain if action.call.name == "feed" else fill)(action, action.object(1))
    return None


def register(apis: ApiTable) -> None:
    add_step(apis, _feed_or_fetch, "feed", "fetch")
