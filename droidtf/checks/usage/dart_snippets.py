"""A tensor as Dart source spells it."""

from collections.abc import Callable, Sequence
from statistics import fmean

from droidtf.checks.usage.contract import Consequence, Demands
from droidtf.checks.usage.source_snippets import Value
from droidtf.core.records import replace
from droidtf.core.tensors import DType


def element(value: Value) -> str:
    """The class of one value in an ordinary list."""
    named = {DType.BOOL: "bool", DType.STRING: "String"}
    return named.get(value.dtype or DType.UINT8) or ("double" if "float" in str(value.dtype) else "int")


def declare(value: Value, expression: str) -> str:
    variable = value.variable
    keyword = "final" if variable.keyword == "val" else variable.keyword
    words = [*variable.modifiers, keyword] if variable.declared_here else []
    return f"{' '.join([*words, variable.name])} = {expression};"


def nested_list(value: Value) -> str:
    expression = {"double": "0.0", "int": "0", "bool": "false", "String": "''"}[element(value)]
    for depth, length in enumerate(reversed(value.lengths)):
        expression = (
            f"List.generate({length}, (_) => {expression})"
            if depth
            else f"List.filled({length}, {expression})"
        )
    return declare(value, expression)


def typed_list(value: Value) -> str:
    """The class of the typed list for a dtype, or of the one that holds its bits."""
    if value.dtype in (DType.FLOAT16, DType.BFLOAT16):
        return "Uint16List"
    return "Uint8List" if element(value) in ("bool", "String") else f"{str(value.dtype).title()}List"


def raw_bytes(value: Value) -> str:
    made = f"{typed_list(value)}({value.product})"
    return declare(value, made if typed_list(value) == "Uint8List" else f"{made}.buffer.asUint8List()")


def scaling(means: Sequence[float], stds: Sequence[float], advice: str) -> str:
    """How to give pixels this mean and deviation, of which there is one for each channel."""
    if advice:
        return advice.format(mean=f"{fmean(means):g}", std=f"{fmean(stds):g}")
    names = ("pixel.r", "pixel.g", "pixel.b") if len(means) > 1 else ("pixel.luminance",)
    shifted = (f"({name} - {mean:g})" if mean else name for name, mean in zip(names, means, strict=False))
    scaled = (
        f"{each} / {std:g}" if std != 1 else f"{each}.toDouble()"
        for each, std in zip(shifted, stds, strict=False)
    )
    return f"feed `{', '.join(scaled)}`"


def passed_on(demands: Demands, wrap: Callable[[str], str], line: Callable[[Value], str]) -> Demands:
    """A runtime's demands, for a plugin that hands its messages on."""

    def wrapped(consequence: Consequence | None) -> Consequence | None:
        if consequence is None or (crash := consequence.crash) is None:
            return consequence
        return replace(consequence, crash=lambda model, app: wrap(crash(model, app)))

    return replace(
        demands,
        line=line,
        dtype=wrapped(demands.dtype),
        rank=wrapped(demands.rank),
        dimension=wrapped(demands.dimension),
        too_small=wrapped(demands.too_small),
        too_large=wrapped(demands.too_large),
    )
