"""A tensor as JavaScript source spells it."""

from collections.abc import Sequence

from droidtf.checks.usage.source_snippets import Value
from droidtf.core.tensors import DType

UNDEFINED = "TypeError: Cannot read property '...' of undefined"
_CLASSES: dict[DType | None, str] = {
    DType.INT64: "BigInt64Array",
    DType.UINT64: "BigUint64Array",
    DType.FLOAT16: "Uint16Array",
    DType.BOOL: "Uint8Array",
    DType.STRING: "Array",
}


def class_of(dtype: DType | None) -> str:
    return _CLASSES.get(dtype) or f"{str(dtype).title()}Array"


def new_array(value: Value) -> str:
    return f"new {class_of(value.dtype)}({value.product})"


def scaling(means: Sequence[float], stds: Sequence[float], *, is_unit: bool) -> str:
    """How to give levels this mean and deviation. `is_unit` if a library gives them from 0 to 1."""
    level = "value * 255" if is_unit else "level"
    shifted = (f"({level} - {mean:g})" if mean else level for mean in means)
    scaled = (f"{each} / {std:g}" if std != 1 else each for each, std in zip(shifted, stds, strict=False))
    given = "value that the resizer gives" if is_unit else "level from 0 to 255"
    return f"feed `{', '.join(dict.fromkeys(scaled))}` for each {given}"


def declare(value: Value, expression: str) -> str:
    variable = value.variable
    keyword = "const" if variable.keyword == "val" else variable.keyword
    words = [*variable.modifiers, keyword] if variable.declared_here else []
    return f"{' '.join([*words, variable.name])} = {expression};"
