"""Recognises inputs or outputs that are right in everything but their positions."""

from collections.abc import Callable, Mapping, Sequence

from droidtf.checks.usage.tensor_access import TensorAccess
from droidtf.core.findings import Finding, Result, Severity, Unchecked
from droidtf.core.records import replace
from droidtf.models.model import Tensor

Judge = Callable[[TensorAccess], list[Result]]

_MOST_TENSORS = 32


def judge_in_order(accesses: Sequence[TensorAccess], tensors: Sequence[Tensor], judge: Judge) -> list[Result]:
    """Judge each access. Faults that another order would mend become one finding, which says so."""
    results = {resolved: judge(resolved) for resolved in accesses}
    faults = {resolved: found for resolved in accesses if (found := _faults(results[resolved]))}
    positional = all(isinstance(resolved.access.tensor, int) for resolved in accesses)
    if faults and positional and len(tensors) <= _MOST_TENSORS:
        moves = _moves(accesses, tensors, set(faults), judge)
        if moves:
            kept = [result for resolved in accesses if resolved not in faults for result in results[resolved]]
            return [_misordered([fault for found in faults.values() for fault in found], moves), *kept]
    return [result for found in results.values() for result in found]


def _faults(results: Sequence[Result]) -> list[Finding]:
    return [
        result for result in results if isinstance(result, Finding) and result.severity is not Severity.NOTE
    ]


def _moves(
    accesses: Sequence[TensorAccess], tensors: Sequence[Tensor], faulty: set[TensorAccess], judge: Judge
) -> dict[TensorAccess, int]:
    """New positions under which every access fits, or none: a bipartite matching by augmenting paths."""
    holders = {tensors.index(p.tensor): p for p in accesses if p not in faulty and p.tensor in tensors}

    def place(resolved: TensorAccess, tried: set[int]) -> bool:
        for position in sorted(range(len(tensors)), key=holders.__contains__):
            if position not in tried and _fits_exactly(resolved, tensors[position], judge):
                tried.add(position)
                if position not in holders or place(holders[position], tried):
                    holders[position] = resolved
                    return True
        return False

    if not all(place(resolved, set()) for resolved in accesses if resolved in faulty):
        return {}
    positions = {resolved: position for position, resolved in holders.items()}
    return {p: positions[p] for p in accesses if p in positions and tensors[positions[p]] != p.tensor}


def _fits_exactly(resolved: TensorAccess, tensor: Tensor, judge: Judge) -> bool:
    demands = replace(resolved.demands, too_large=resolved.demands.too_small)
    results = judge(replace(resolved, tensor=tensor, demands=demands))
    return not results or (tensor.shape is not None and all(isinstance(r, Unchecked) for r in results))


def _misordered(faults: Sequence[Finding], moves: Mapping[TensorAccess, int]) -> Finding:
    worst = min(faults, key=lambda fault: fault.severity.rank)
    direction = next(iter(moves)).direction
    *others, last = (str(resolved.access.tensor) for resolved in moves)
    if not others:
        cause = f"it would fit {direction.noun} {next(iter(moves.values()))}"
    else:
        swapped = {resolved.access.tensor for resolved in moves} == set(moves.values()) and len(moves) == 2
        verdict = "swapped" if swapped else "out of order"
        cause = f"{direction.noun}s {', '.join(others)} and {last} look {verdict}"
    changes = ", ".join(f"{new} in place of {resolved.access.tensor}" for resolved, new in moves.items())
    return replace(
        worst,
        causes=(cause,),
        effect="",
        doubts=(),
        remedy=f"{direction} position {changes}",
        locations=tuple(
            dict.fromkeys(location for fault in (worst, *faults) for location in fault.locations)
        ),
    )
