"""Fields that each branch of a method sets together, such as a model's name and its size, stay together."""

from collections.abc import Hashable, Sequence

from droidtf.code.engine.evaluator import Evaluator
from droidtf.code.engine.flow import Flow
from droidtf.code.engine.values import Place
from droidtf.code.engine.worlds import Infeasible


def require_agreement(evaluator: Evaluator, write: Place, holder: Hashable, writes: Sequence[Place]) -> None:
    """`write` is the one of a field's `writes` that this world reads. Ends a world that mixes branches."""
    flow = evaluator.index.flow(write.method)
    for other, its_holder, its_writes in evaluator.settled.chosen_writes:
        if other.method is not write.method or its_holder != holder or other in writes:
            continue
        first, second = other.position, write.position
        are_apart = not flow.reaches(first, second) and not flow.reaches(second, first)
        # Whichever branch ran last has replaced what the other left in both fields.
        if are_apart and _comes_with(flow, other, writes) and _comes_with(flow, write, its_writes):
            raise Infeasible
    evaluator.settled.chosen_writes.append((write, holder, writes))


def _comes_with(flow: Flow, write: Place, others: Sequence[Place]) -> bool:
    return any(
        flow.dominates(other.position, write.position) or flow.always_follows(write.position, other.position)
        for other in others
        if other.method is write.method
    )
