"""One calibration file, read as the toolchain reads it: `np.fromfile`, then `reshape`."""

from typing import Any

import numpy as np

from droidtf.checks.tensor_data.diagnosis import Diagnosis, diagnose
from droidtf.checks.tensor_data.faults import Fault
from droidtf.checks.tensor_data.size import cast_fix
from droidtf.checks.tensor_data.target import Declared, Target, fixed_count
from droidtf.core.findings import Advice, Finding, Result, Severity
from droidtf.core.records import replace
from droidtf.core.tensors import Shape
from droidtf.horizon.config import DATA_TYPES, FLOAT_SUFFIX, HorizonInput
from droidtf.images.arrays import Array
from droidtf.images.tensor_files import TensorData

_LARGEST_NORMALISED = 8
_DEEPEST_OVERSHOOT = -40
"""Bicubic resizing of floats goes below 0, but by less than this."""


class _SetType(Advice):
    """Advice that ends in another `cal_data_type`."""


def reshape_crash(elements: int, shape: Shape | None) -> str:
    return f"cannot reshape array of size {elements} into shape ({','.join(map(str, shape or ()))})"


def why_this_dtype(item: HorizonInput) -> str:
    if item.text("cal_data_type"):
        return f"read as {item.dtype}, as `cal_data_type` says"
    ends = "ends" if item.dtype == "float32" else "does not end"
    return f"read as {item.dtype}, because `cal_data_type` is not set and the folder {ends} in {FLOAT_SUFFIX}"


def sample_faults(dump: TensorData, item: HorizonInput, target: Target, *, stray: bool) -> list[Fault]:
    """`stray` says that the file's name is unlike the others'."""
    diagnosis = diagnose(dump, target, Declared())
    if diagnosis.size_cause:
        return _size_faults(diagnosis, dump.values.size, item, stray=stray)
    faults = diagnosis.faults
    if not any(fault.rule in ("tensor-range", "tensor-dtype") for fault in faults):
        faults += filter(None, [_normalised_twice(diagnosis, item)])
    return faults


def _size_faults(diagnosis: Diagnosis, size: int, item: HorizonInput, *, stray: bool) -> list[Fault]:
    target, cause, fault = diagnosis.target, diagnosis.size_cause, diagnosis.faults[0]
    elements = size // target.dtype.itemsize
    if elements == fixed_count(target.tensor.shape):
        # np.fromfile drops the few bytes that are left over.
        return [replace(fault, severity=Severity.WARNING)]
    fault = replace(fault, crash=reshape_crash(elements, target.tensor.shape))
    if stray:
        return [stray_fault(fault.crash)]
    if cause is None or cause.dtype is None:
        return [fault]
    steps = [cause.besides.fix] if cause.besides else []
    return [replace(fault, fix=_type_fix(steps, cause.dtype, target))]


def _type_fix(first_steps: list[str], found: np.dtype[Any], target: Target) -> Advice:
    """Telling the toolchain the files' type loses nothing, as casting floats to its uint8 would."""
    stored = found if found.name in DATA_TYPES and found.isnative else np.dtype(np.float32)
    steps = first_steps if stored == found else [*first_steps, cast_fix(found, stored)]
    if stored == target.dtype:
        return Advice("; then ".join(steps))
    return _SetType("; then ".join([*steps, f"set `cal_data_type: {stored.name}`"]))


def among_fitting(result: Result) -> Result:
    """For a folder in which other files have the right size, and would lose it to another `cal_data_type`."""
    if isinstance(result, Finding) and isinstance(result.remedy, _SetType):
        return replace(result, remedy="other files there fit, so remove these, or write them like the others")
    return result


def stray_fault(crash: str | None = None) -> Fault:
    message = "the folder holds a file that is not a sample, and the toolchain reads every file in it"
    return Fault("calib-folder", Severity.ERROR, "stray", message, "move it out of the folder", crash)


def _normalised_twice(diagnosis: Diagnosis, item: HorizonInput) -> Fault | None:
    values, (low, high) = diagnosis.values, diagnosis.extent
    if values is None or values.dtype.kind != "f" or not item.takes_pixels:
        return None
    # A dark picture is small too, but its levels are whole.
    scaled = max(-low, high) <= _LARGEST_NORMALISED and not _is_whole(values)
    if not scaled and low > _DEEPEST_OVERSHOOT:
        return None
    message = (
        "the data looks normalised already, and the toolchain will apply the config's mean and scale again"
    )
    fix = "save pixels from 0 to 255, as `droidtf prepare IMAGE... --calib CONFIG -o DIR` does"
    detail = f"values from {low:.4g} to {high:.4g}"
    return Fault("tensor-range", Severity.WARNING, "normalised-twice", message, fix, detail=detail)


def _is_whole(values: Array) -> bool:
    return np.array_equal(values, np.rint(values))
