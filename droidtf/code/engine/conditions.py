"""What the conditions on the way to an instruction are computed from."""

from collections.abc import Iterator
from functools import lru_cache

from droidtf.code import ir
from droidtf.code.engine.flow import Flow, operands
from droidtf.core.remembering import remembered


def deciding(flow: Flow, position: int) -> Iterator[int]:
    """The branches that guard a position, then the instructions that their conditions come from."""
    pending = branches_before(flow, position)
    seen = set(pending)
    for index in pending:
        yield index
        inputs = inputs_of(flow.body.instructions[index])
        sources = {source for register in inputs for source in flow.definitions(index, register)}
        pending += sorted(sources - seen)
        seen |= sources


def branches_before(flow: Flow, position: int) -> list[int]:
    """The branches that lead to the position one way, and elsewhere the other."""

    def is_onward(source: int, target: int) -> bool:
        return source < target and flow.is_normal(source, target)

    before = flow.back(position, lambda _: False, is_onward).passed
    inside = {position, *before}
    return [index for index in sorted(before) if not inside.issuperset(flow.successors(index))]


@remembered
def choosing(flow: Flow, position: int, among: tuple[int, ...]) -> set[tuple[int, bool]]:
    """The outcomes that pick one of several assignments. What leads to all of them picks none."""
    shared = set.intersection(*(set(_outcomes(flow, each)) for each in among))
    return set(_outcomes(flow, position)) - shared


def _outcomes(flow: Flow, position: int) -> Iterator[tuple[int, bool]]:
    """The conditions of the branches that a position is nested in, each with the value that leads there.

    Two tests of one variable have the same number. A test in a loop is left out, as it may go both ways.
    """
    while True:
        edges, is_also_unguarded = flow.nearest_branches(position)
        if is_also_unguarded or len(edges) != 1 or not flow.is_normal(*edges[0]):
            return
        ((position, target),) = edges
        branch = flow.body.instructions[position]
        assert isinstance(branch, ir.Branch)
        if flow.reaches(position, position):
            return
        if branch.to != position + 1:
            yield id(flow.origin(position, branch.condition) or branch), target == branch.to


def is_guard(flow: Flow, branch: int, target: int, goal: int) -> bool:
    """Whether a branch that does not go to `target` may keep the method from `goal`, unlike a loop."""
    others = [other for other in flow.successors(branch) if other != target]
    if target not in flow.successors(branch) or not others or others[0] == goal:
        return False
    if not flow.reaches(branch, branch):
        return others[0] in _avoiding(flow, goal)
    walk = flow.forward(others[0], (branch, goal).__contains__, flow.is_normal)
    ends = (position for position in (others[0], *walk.passed) if position < flow.end)
    return walk.left or any(not flow.successors(position) for position in ends)


@lru_cache(maxsize=8)
def _avoiding(flow: Flow, goal: int) -> set[int]:
    """The positions from which the method can return or throw without passing `goal`."""
    found = {goal}
    for end in (each for each in range(flow.end + 1) if not flow.successors(each) and each != goal):
        found.update([end], flow.back(end, found.__contains__, flow.is_normal).passed)
    return found - {goal}


def inputs_of(instruction: ir.Instruction) -> list[ir.Register]:
    match instruction:
        case ir.Branch(condition=condition):
            return [condition]
        case ir.Binary(left=left, right=right):
            return [left, right]
        case ir.GetElement(array=array, index=index):
            return [array, index]
        case ir.GetField():
            return []
    return list(operands(instruction))
