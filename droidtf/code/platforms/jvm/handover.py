"""The moment at which a runtime takes a Java array or buffer, or is given one to fill."""

from collections.abc import Callable

from droidtf.code.buffer_faults import BufferFault
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.values import Value
from droidtf.code.facts import Flaw, Transfer
from droidtf.code.pixels import Pixels
from droidtf.code.platforms.jvm.arrays import Array, Computed
from droidtf.code.platforms.jvm.buffers import BYTE_BUFFER, Buffer
from droidtf.code.timeline.actions import Action
from droidtf.code.timeline.held import Copied, Row, Window
from droidtf.code.timeline.history import history_of
from droidtf.code.timeline.memo import aside
from droidtf.code.timeline.polynomials import variable
from droidtf.code.timeline.state import LIMIT, POSITION
from droidtf.code.timeline.verdicts import Findings
from droidtf.core.records import replace
from droidtf.core.tensors import element_count

Finish = Callable[[Transfer], Transfer]
Taking = Callable[[Transfer, Buffer, Findings], Transfer]
"""Adds what follows from the way in which one runtime takes a buffer."""


def handover(
    call: Invocation, value: Value, taking: Taking | None = None, *, is_output: bool = False
) -> Finish | None:
    if not isinstance(value, Buffer) and (is_output or not isinstance(value, Array | Computed)):
        return None

    def finish(transfer: Transfer) -> Transfer:
        size = value.capacity if isinstance(value, Buffer) else element_count(transfer.access.shape)
        history = history_of(call, value, size=size, is_buffer=isinstance(value, Buffer), is_output=is_output)
        found = history.buffer
        transfer = replace(transfer, pixels=history.pixels, faults=transfer.faults + found.faults)
        if not isinstance(value, Buffer):
            return transfer
        is_known = transfer.defect and transfer.defect.flaw is not Flaw.ELEMENT_TYPE
        if found.big_endian_use and value.type == BYTE_BUFFER and not is_known and not value.swaps_bytes:
            transfer = replace(transfer, defect=value.defect_at(Flaw.BIG_ENDIAN, *found.big_endian_use))
        return taking(transfer, value, found) if taking else transfer

    return finish


def by_library(recover: Callable[[], Pixels | None], call: Invocation) -> Finish:
    """For a library's function that makes the values from a picture. `recover` reads its arguments."""
    return lambda transfer: replace(transfer, pixels=aside(call.evaluator, call.site, recover, None))


def with_fault(transfer: Transfer, fault: BufferFault | None, crash: str | None = None) -> Transfer:
    return replace(transfer, faults=(*transfer.faults, replace(fault, crash=crash))) if fault else transfer


def drain(action: Action, buffer: Row | Window | None) -> None:
    """A runtime copies all that remains in a buffer."""
    if isinstance(buffer, Window):
        action.state.attributes[buffer, POSITION] = action.state.number(buffer, LIMIT)


def fill(action: Action, buffer: Row | Window | None) -> None:
    """A runtime copies an output to a buffer's position, or into an array."""
    if buffer:
        action.state.forget(buffer.storage)
    if isinstance(buffer, Window):
        action.state.attributes[buffer, POSITION] = action.state.number(buffer, POSITION) + variable(
            Copied(buffer)
        )
