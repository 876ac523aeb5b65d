"""The methods that take pixels out of a picture, themselves or through others.

A large app has hundreds that lie far from any model, so they are looked for only as far as is needed.
"""

from collections.abc import Collection

from droidtf.code import ir
from droidtf.code.engine.index import Index, places_in
from droidtf.code.program import Method
from droidtf.core.remembering import remembered

CALLER_LEVELS = 4
# A call on a value of unstated type can only be told by its name.
_LEVELS_BY_NAME = 1


@remembered
def readers(index: Index, levels: int = 0) -> set[Method]:
    """Those that read pixels through at most so many calls."""
    if levels:
        return index.with_callers(readers(index, levels - 1), 1)
    return {place.method for place in index.apis.memory.pixel_reads(index)}


def has_a_reader(index: Index, methods: Collection[Method]) -> bool:
    return any(not readers(index, levels).isdisjoint(methods) for levels in range(CALLER_LEVELS + 1))


@remembered
def may_read_pixels(index: Index, call: ir.Invoke, levels: int = CALLER_LEVELS) -> bool:
    if call.name in _names(index):
        return True
    if levels <= _LEVELS_BY_NAME or call.owner is None or not index.app_class(call.owner):
        return False
    is_virtual = call.dispatch is ir.Dispatch.VIRTUAL
    callees = index.overriding(call.owner, call) if is_virtual else [index.overloads(call.owner, call)]
    inner = (each for methods in callees for _, each in places_in(methods) if isinstance(each, ir.Invoke))
    return any(may_read_pixels(index, each, levels - 1) for each in inner)


@remembered
def _names(index: Index) -> set[str]:
    return {method.name for method in readers(index, _LEVELS_BY_NAME)}
