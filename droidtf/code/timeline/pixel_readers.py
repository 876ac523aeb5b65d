"""The methods that take pixels out of a picture, themselves or through others.

A large app has hundreds that lie far from any model, so they are looked for only as far as is needed.
"""

from collections.abc import Collection

from droidtf.code import ir
from droidtf.code.engine.index import Index, accepts, places_in
from droidtf.code.program import Method
from droidtf.core.remembering import remembered

CALLER_LEVELS = 4


@remembered
def readers(index: Index, levels: int = 0) -> set[Method]:
    """Those that read pixels through at most so many calls."""
    if levels:
        return index.with_callers(readers(index, levels - 1), 1)
    return {place.method for place in index.apis.memory.pixel_reads(index)}


def has_a_reader(index: Index, methods: Collection[Method]) -> bool:
    return any(not readers(index, levels).isdisjoint(methods) for levels in range(CALLER_LEVELS + 1))


def may_read_pixels(index: Index, call: ir.Invoke, levels: int = CALLER_LEVELS) -> bool:
    return any(_reads(index, method, levels) for method in _callees(index, call))


@remembered
def _reads(index: Index, method: Method, levels: int) -> bool:
    if method in readers(index):
        return True
    calls = (call for _, call in places_in([method] if levels else []) if isinstance(call, ir.Invoke))
    return any(may_read_pixels(index, call, levels - 1) for call in calls)


def _callees(index: Index, call: ir.Invoke) -> list[Method]:
    if call.owner is None:
        return [method for method in _named(index, call.name) if accepts(method, call)]
    if call.dispatch is ir.Dispatch.VIRTUAL and index.app_class(call.owner):
        return [method for methods in index.overriding(call.owner, call) for method in methods]
    return index.overloads(call.owner, call)


@remembered
def _named(index: Index, name: str) -> list[Method]:
    return list(index.program.methods_named(name))
