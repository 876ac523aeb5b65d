"""How `OnnxTensor.createTensor` takes a buffer: from its position, in place if it is direct."""

from droidtf.code.buffer_faults import BufferFault, Mishap
from droidtf.code.engine.invocation import Invocation
from droidtf.code.facts import Flaw, Transfer
from droidtf.code.platforms.jvm.buffers import BYTE_BUFFER, Buffer
from droidtf.code.platforms.jvm.handover import with_fault
from droidtf.code.timeline.verdicts import Findings
from droidtf.core.records import replace
from droidtf.core.tensors import DType, element_count

_CASTS = {DType.FLOAT32: "Float", DType.FLOAT64: "Double", DType.INT32: "Int", DType.INT64: "Long"}


def take(create: Invocation, transfer: Transfer, buffer: Buffer, found: Findings) -> Transfer:
    access = transfer.access
    size, wanted = access.dtype.size if access.dtype else None, element_count(access.shape)
    if buffer.type == BYTE_BUFFER and not buffer.is_direct and access.dtype in _CASTS:
        crash = (
            "java.lang.ClassCastException: java.nio.HeapByteBuffer cannot be cast to "
            f"java.nio.{_CASTS[access.dtype]}Buffer"
        )
        places = (create.location(), buffer.made_by.location("alloc"))
        return with_fault(transfer, BufferFault(Mishap.ON_HEAP, places), crash)
    if buffer.type != BYTE_BUFFER and buffer.is_direct and found.big_endian_use:
        transfer = replace(transfer, defect=buffer.defect_at(Flaw.BIG_ENDIAN, *found.big_endian_use))
    if wanted is None or size is None:
        return transfer

    def fits(elements: int | None) -> bool:
        """It takes any buffer for one of bytes, if it then has the right size."""
        return elements is not None and wanted in (elements, elements // size)

    if fits(found.remaining) or fits(access.capacity):
        transfer = replace(transfer, access=replace(access, capacity=wanted))
    if found.not_rewound and not fits(found.remaining) and fits(found.limit):
        crash = (
            f"ai.onnxruntime.OrtException: Shape {list(access.shape or ())}, requires {wanted} elements "
            f"but the buffer has {found.remaining or 0} elements."
        )
        return with_fault(transfer, found.not_rewound, crash)
    if found.remaining and not fits(found.remaining) and not transfer.faults:
        remaining = found.remaining // size if buffer.type == BYTE_BUFFER else found.remaining
        return replace(transfer, access=replace(access, capacity=remaining))
    return transfer
