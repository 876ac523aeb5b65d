"""An app that asks its model for a size or a name often has a fallback, which stands until one is loaded."""

from collections.abc import Iterator

from droidtf.code import ir
from droidtf.code.engine.conditions import inputs_of
from droidtf.code.engine.flow import Flow, operands
from droidtf.code.engine.index import Index
from droidtf.code.engine.values import Place
from droidtf.code.program import Method
from droidtf.core.remembering import remembered

_MOST_STEPS = 64


@remembered
def without_fallbacks(index: Index, method: Method, assignments: tuple[int, ...]) -> list[int]:
    """Those of a variable, less the right side of `shape ?: intArrayOf(1, 224, 224, 3)`."""
    flow = index.flow(method)
    tested = {position: _found_null(index, flow, position) for position in assignments}
    kept = [
        position
        for position, test in tested.items()
        if test is None
        or not comes_from_model(index, Place(method, test))
        or comes_from_model(index, Place(method, position))
    ]
    return kept or list(assignments)


def _found_null(index: Index, flow: Flow, position: int) -> int | None:
    """The comparison with null that must hold for the code to get to a position."""
    edges, is_also_unguarded = flow.nearest_branches(position)
    if is_also_unguarded or len(edges) != 1:
        return None
    ((at, target),) = edges
    branch, test = flow.body.instructions[at], flow.body.instructions[at - 1]
    if not (
        isinstance(branch, ir.Branch) and isinstance(test, ir.Binary) and test.target == branch.condition
    ):
        return None
    other = flow.origin(at - 1, test.right)
    is_null = isinstance(other, ir.Constant) and other.value is None
    return at - 1 if is_null and test.operator == ("==" if target == branch.to else "!=") else None


@remembered
def comes_from_model(index: Index, place: Place) -> bool:
    """Whether a question about a model's tensors has a part in what an instruction computes or stores."""
    pending = [place]
    for each in pending:
        instruction = each.instruction
        name = getattr(instruction, "name", "")
        if (ir.accessor("get", name) if isinstance(instruction, ir.GetField) else name) in index.apis.asking:
            return True
        if len(pending) < _MOST_STEPS:
            pending += [source for source in dict.fromkeys(_sources(index, each)) if source not in pending]
    return False


def _sources(index: Index, place: Place) -> Iterator[Place]:
    instruction, flow = place.instruction, index.flow(place.method)
    for register in (*inputs_of(instruction), *operands(instruction)):
        yield from (Place(place.method, at) for at in flow.definitions(place.position, register))
    if isinstance(instruction, ir.GetField) and instruction.owner == place.method.owner:
        class_ = index.declaring(instruction.owner, instruction.name)
        yield from index.accesses(class_, instruction.name, True) if class_ else ()
