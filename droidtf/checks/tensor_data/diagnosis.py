"""Holds one tensor against one input: its type, then its shape, then its content.

Each step goes on with the values as they were meant, so that one cause gives one fault.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from droidtf.checks.tensor_data import content, form
from droidtf.checks.tensor_data.faults import Fault
from droidtf.checks.tensor_data.python_binding import binding_of
from droidtf.checks.tensor_data.size import Cause, Expected, bytes_cause, container_cause
from droidtf.checks.tensor_data.target import Declared, Target, can_hold, filled, fixed_count
from droidtf.core.findings import Severity
from droidtf.core.records import replace
from droidtf.core.tensors import format_shape
from droidtf.images.arrays import Array, numpy_dtype, view_as
from droidtf.images.inference.dtype import infer_dtype, is_sound
from droidtf.images.inference.picture import infer_reading, wraps_around
from droidtf.images.pictures import Picture, picture_of
from droidtf.images.tensor_files import TensorData


@dataclass
class Diagnosis:
    target: Target
    declared: Declared
    faults: list[Fault] = field(default_factory=list)
    values: Array | None = None
    """The data as it was meant, in the input's shape and its own type. `None` if that is not known."""
    extent: tuple[float, float] = (0.0, 0.0)
    looks: Picture | None = None
    """The picture that the values look to make, where that was inferred."""
    size_cause: Cause | None = None

    def add(self, fault: Fault | None) -> None:
        if fault:
            self.faults.append(fault)


def diagnose(data: TensorData, target: Target, declared: Declared) -> Diagnosis:
    found = Diagnosis(binding_of(target).as_fed(target, declared), declared)
    values = _read_dump(data.values, found) if data.raw else _read_array(data.values, found)
    if values is None:
        return found
    before = len(found.faults)
    shaped = not data.raw or declared.shape or target.tensor.shape is None
    found.values = _shape(values, found) if shaped else _shape_dump(values, found)
    # The one pass over all of the values comes first: it brings them into the cache for the probes.
    found.extent = content.extent(values if found.values is None else found.values)
    if found.values is not None:
        moved = any(fault.severity is Severity.ERROR for fault in found.faults[before:])
        _check_picture(found.values, found, moved=moved)
    found.add(
        content.range_fault(values if found.values is None else found.values, found.extent, found.target)
    )
    # Data in another form may not be this model's at all.
    if not any(fault.severity for fault in found.faults):
        found.add(content.other_range_fault(values, found.extent, found.target))
    return found


def _read_array(values: Array, found: Diagnosis) -> Array:
    target, stated = found.target, found.declared.dtype
    if values.dtype.name != target.dtype.name:
        found.add(_dtype_fault(values.dtype, found))
    elif stated and numpy_dtype(stated).name != values.dtype.name:
        message = (
            f"the data is declared as {stated}, but holds the {values.dtype.name} that {target.quoted} takes"
        )
        found.add(
            Fault("tensor-dtype", Severity.ERROR, "declared", message, f"declare it as {values.dtype.name}")
        )
    found.faults += form.storage_faults(values, target)
    return values


def _dtype_fault(dtype: np.dtype[Any], found: Diagnosis) -> Fault:
    fault = form.dtype_fault(dtype, found.target)
    if reason := binding_of(found.target).why_converted(found.target, dtype.name, found.declared):
        return replace(fault, severity=Severity.WARNING, message=f"{fault.message}; {reason}", crash=None)
    return fault


def _read_dump(raw: Array, found: Diagnosis) -> Array | None:
    target, declared = found.target, found.declared
    dtype = numpy_dtype(declared.dtype) if declared.dtype else target.dtype
    shape = declared.shape or target.tensor.shape
    expected = Expected(dtype, shape, picture_of(declared.shape) if declared.shape else target.picture)
    if dtype != target.dtype:
        found.add(_dtype_fault(dtype, found))
    if raw.size % dtype.itemsize or not can_hold(shape, raw.size // dtype.itemsize):
        return _explain_size(raw, expected, bytes_cause(raw, expected), found)
    if (shape is None or None in shape) and (cause := container_cause(raw)):
        return _explain_size(raw, expected, cause, found)
    return _as_it_looks(raw, expected, found)


def _explain_size(raw: Array, expected: Expected, cause: Cause, found: Diagnosis) -> Array | None:
    target = found.target
    wanted = fixed_count(expected.shape) * expected.dtype.itemsize
    exact = expected.shape is not None and None not in expected.shape
    whose = (
        "its declaration needs" if found.declared.shape or found.declared.dtype else f"{target.quoted} takes"
    )
    amount = f"the {wanted:,}" if exact else f"a multiple of the {wanted:,}"
    message = f"the data is not {amount} bytes that {whose}: {cause.explanation}"
    only_type = None if cause.besides else cause.dtype
    fix = form.type_fix(only_type, target) if only_type and only_type != target.dtype else cause.fix
    crash = (
        binding_of(target).bytes_crash(target, raw.size, wanted)
        if exact and expected.dtype == target.dtype
        else None
    )
    found.add(Fault("tensor-size", Severity.ERROR, cause.name, message, fix, crash, f"{raw.size:,} bytes"))
    found.size_cause = cause
    return None if cause.values is None else cause.values.reshape(-1)


def _as_it_looks(raw: Array, expected: Expected, found: Diagnosis) -> Array | None:
    """A dump of the right size may still hold another type."""
    dtype = expected.dtype
    looks = None if is_sound(raw.view(dtype)) else infer_dtype(raw)
    if looks is None or not _contradicts(looks, expected):
        return raw.view(dtype)
    values = view_as(raw, looks)
    if looks.name == dtype.name:
        message = f"the data looks big-endian, but {found.target.quoted} takes little-endian values"
        fix = "write it from a ByteBuffer in `ByteOrder.nativeOrder()`; DataOutputStream is always big-endian"
        found.add(Fault("tensor-storage", Severity.WARNING, "big-endian", message, fix))
        return values
    message = f"the data has a size that fits, but looks like {looks.name}, not {dtype.name}"
    found.add(
        Fault("tensor-dtype", Severity.WARNING, looks.name, message, form.type_fix(looks, found.target))
    )
    return values if can_hold(expected.shape, values.size) else None


def _contradicts(looks: np.dtype[Any], expected: Expected) -> bool:
    dtype = expected.dtype
    if looks.name == dtype.name:
        return looks != dtype
    if looks.itemsize == dtype.itemsize:
        return looks.itemsize >= 4
    # The columns of a table can repeat as the bytes of a wider type do. The pixels of a picture cannot.
    return expected.picture is not None and (dtype.kind == "f" or dtype.itemsize == 1)


def _shape_dump(values: Array, found: Diagnosis) -> Array | None:
    tensor = found.target.tensor
    shape = filled(tensor.shape, values.size) or filled(tensor.allocated_shape, values.size)
    if shape is None:
        message = (
            f"{found.target.quoted} is {format_shape(tensor.shape)}, so state the dump's shape with --shape"
        )
        found.add(Fault("unchecked-shape", None, "shape", message))
    return None if shape is None else values.reshape(shape)


def _shape(values: Array, found: Diagnosis) -> Array | None:
    if stated := found.declared.shape:
        shape = filled(stated, values.size)
        if shape is None:
            message = f"the data is {format_shape(values.shape)}, but is declared as {format_shape(stated)}"
            crash = binding_of(found.target).count_crash(found.target, values.shape)
            found.add(
                Fault("tensor-size", Severity.ERROR, "declared", message, "declare the real shape", crash)
            )
            return None
        own, relabelled = picture_of(values.shape), picture_of(shape)
        # Declaring another shape moves no value, so the array's own shape still tells its layout.
        if own and relabelled and own.in_other_layout == relabelled and not found.declared.layout:
            found.declared = replace(found.declared, layout=own.layout)
        values = values.reshape(shape)
    arranged, fault = form.arrange(values, found.target)
    found.add(fault)
    return arranged


def _check_picture(values: Array, found: Diagnosis, *, moved: bool) -> None:
    """`moved` says that a fault of shape has settled the layout already."""
    picture = picture_of(values.shape, found.target.layout) if found.target.layout else None
    if picture is None or not values.size or values.dtype.kind in "bc":
        return
    if picture.channels > 1 and not moved:
        _check_layout(values, picture, found)
    if found.values is not None:
        _check_wrapping(found.values, picture, found)


def _check_layout(values: Array, picture: Picture, found: Diagnosis) -> None:
    stated = found.declared.layout
    if stated is picture.layout.other:
        found.looks = picture.in_other_layout
        found.add(content.relayout_fault("is", Severity.ERROR, picture, found.target))
    else:
        found.looks = infer_reading(values, picture)
        if found.looks or not stated:
            found.add(content.layout_fault(found.looks, picture, found.target))
    if found.looks and found.looks.width != picture.width:
        found.values = None
    elif found.looks and found.looks.layout is not picture.layout:
        found.values = picture.pack(found.looks.unpack(values)).reshape(values.shape)


def _check_wrapping(values: Array, picture: Picture, found: Diagnosis) -> None:
    if not wraps_around(values, picture, found.extent):
        return
    if values.itemsize > 1:
        found.add(content.wrap_fault(found.target))
        return
    found.values = values.view(np.uint8 if values.dtype == np.int8 else np.int8)
    found.extent = content.extent(found.values)
    found.add(content.sign_fault(values.dtype, found.values.dtype, found.target))
