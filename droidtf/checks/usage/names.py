"""Finds the tensor behind each name: `unknown-tensor`, `read-not-run` and `unfed-input`."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from droidtf.checks.usage.contract import Demands, Direction
from droidtf.checks.usage.fixes import feed_or_fix
from droidtf.checks.usage.source_snippets import Value
from droidtf.checks.usage.strictness import contract_of
from droidtf.checks.usage.tensor_access import TensorAccess, locate
from droidtf.core.findings import Finding, Result, Severity, Subject, Unchecked
from droidtf.core.records import replace
from droidtf.core.tensors import DType
from droidtf.core.usage import Access, Container, Usage
from droidtf.models.model import Model, Signature, Tensor

_LISTED = 6
_STRING_QUOTE = '"'


@dataclass
class Use:
    """A usage whose names have been looked up in the model."""

    model: Model
    usage: Usage
    signature_key: str | None = None
    feeds: list[TensorAccess] = field(default_factory=list)
    reads: list[TensorAccess] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    """About the names that led to no tensor."""

    @property
    def signature(self) -> Signature | None:
        return None if self.signature_key is None else self.model.signatures[self.signature_key]

    def side(self, direction: Direction) -> Mapping[str, Tensor]:
        """The inputs or the outputs, in order, by the names that the app would use."""
        if self.signature:
            return self.signature.inputs if direction is Direction.FEED else self.signature.outputs
        tensors = self.model.inputs if direction is Direction.FEED else self.model.outputs
        return {tensor.name: tensor for tensor in tensors}

    def find(self, direction: Direction, key: str | int) -> Tensor | None:
        if self.signature and isinstance(key, str):
            return self.side(direction).get(key)
        return self.model.find_input(key) if direction is Direction.FEED else self.model.find_output(key)

    def computed(self) -> list[Tensor]:
        """What the run is asked for: the names given to it, or else the reads."""
        if self.usage.run_names is None:
            return [read.tensor for read in self.reads]
        return list(filter(None, map(self.model.find_output, self.usage.run_names)))

    def unfed(self, computed: Sequence[Tensor]) -> list[Tensor]:
        fed = [feed.tensor for feed in self.feeds]
        if self.signature:
            return [tensor for tensor in self.signature.inputs.values() if tensor not in fed]
        return list(self.model.unfed_inputs(fed, computed))


def resolve(model: Model, usage: Usage) -> Use:
    keys = list(model.signatures)
    key = keys[0] if usage.signature == "" and len(keys) == 1 else usage.signature
    if key is not None and key not in keys:
        return Use(model, usage, results=[_unknown_signature(model, usage, key)])
    use = Use(model, usage, key)
    use.feeds += _pair(use, Direction.FEED, usage.feeds)
    use.reads += _pair(use, Direction.READ, usage.reads)
    use.results += (
        _unknown_tensor(use, Direction.READ, Access(name), name)
        for name in usage.run_names or ()
        if not model.find_output(name) and all(read.tensor != name for read in usage.reads)
    )
    return use


def _pair(use: Use, direction: Direction, accesses: Iterable[Access]) -> Iterator[TensorAccess]:
    for access in accesses:
        if access.tensor is None:
            reason = f"which {direction.noun} the app {direction}s is not known"
            subject = Subject(use.model.name, f"unknown {direction.noun}")
            use.results.append(Unchecked("unchecked-tensor", subject, reason, access.locations))
        elif tensor := use.find(direction, access.tensor):
            yield TensorAccess(
                use.model, use.usage, direction, access, tensor, _demands(use.usage, direction, access)
            )
        else:
            use.results.append(_unknown_tensor(use, direction, access, access.tensor))


def _demands(usage: Usage, direction: Direction, access: Access) -> Demands:
    contract = contract_of(usage)
    if direction is Direction.FEED:
        return contract.feeds.get(access.container, Demands())
    raw = contract.raw_byte_arrays and access.dtype is DType.UINT8
    return contract.reads.get(Container.BYTE_BUFFER if raw else access.container, Demands())


def _unknown_tensor(use: Use, direction: Direction, access: Access, key: str | int) -> Finding:
    contract, names = contract_of(use.usage), list(use.side(direction))
    crash: str | None = contract.unknown(direction, key, names)
    if isinstance(key, int):
        message = f"the app {direction}s {direction.noun} {key}, but the model has only {len(names)}"
        fix = f"positions start at 0: {_listed([f'{n} is `{name}`' for n, name in enumerate(names)], '')}"
    else:
        owner = f"signature `{use.signature_key}`" if use.signature else "the model"
        nearest = _nearest(use, direction, key)
        message = f"the app {direction}s `{key}`, but {owner} has no such {direction.noun}"
        if nearest:
            message += f"; the nearest {'is' if len(nearest) == 1 else 'are'} {_listed(nearest)}"
        fix = _renaming(use, direction, nearest)
        if use.signature:
            crash = contract.unknown_key(direction, key) if contract.unknown_key else None
        elif use.model.lacks_only_output(key):
            crash = None  # The node is there, and each release words its missing output otherwise.
    model = use.model.source.at("model", f"{direction.noun}s: {_listed(names, '')}")
    locations = (model, *(access.locations or use.usage.locations))
    return Finding(
        "unknown-tensor", Severity.ERROR, Subject(use.model.name, str(key)), message, crash, fix, locations
    )


def _renaming(use: Use, direction: Direction, nearest: Sequence[str]) -> str:
    if len(nearest) == 1:
        return f'{direction} "{nearest[0]}"'
    names = list(use.side(direction))
    used = {access.tensor for access in (use.usage.feeds if direction is Direction.FEED else use.usage.reads)}
    left = [name for name in names if name not in used] or names
    if not nearest and len(left) == 1:
        return f'{direction} "{left[0]}", the only {direction.noun}{"" if left == names else " left"}'
    return f"{direction} one of {_listed(list(dict.fromkeys([*nearest, *left])), _STRING_QUOTE)}"


def _nearest(use: Use, direction: Direction, key: str) -> list[str]:
    """Up to three names, inputs or outputs first: those with the same stem, or else those spelt alike."""
    outer, stem = use.side(direction), _stem(key)
    pool = dict.fromkeys([*outer, *(() if use.signature else use.model.tensor_names())])
    names = [name for name in pool if use.find(direction, name)]
    same = [name for name in names if _stem(name) == stem]
    same += [name for name in outer if stem and stem in name.lower() and name not in same]
    same.sort(key=lambda name: name not in outer)
    return same[:3] or difflib.get_close_matches(key, names, cutoff=0.7)


def _stem(name: str) -> str:
    return name.rpartition("/")[2].partition(":")[0].strip().lower()


def _listed(names: Sequence[str], quote: str = "`") -> str:
    shown = ", ".join(f"{quote}{name}{quote}" for name in names[:_LISTED]) or "none"
    return f"{shown} and {len(names) - _LISTED} more" if len(names) > _LISTED else shown


def _unknown_signature(model: Model, usage: Usage, key: str) -> Finding:
    keys, crash = list(model.signatures), contract_of(usage).unknown_signature
    wanted = f"signature `{key}`" if key else "the only signature"
    fix = (
        f"pass one of {_listed(keys, _STRING_QUOTE)}"
        if keys
        else "call runForMultipleInputsOutputs, by position"
    )
    return Finding(
        "unknown-tensor",
        Severity.ERROR,
        Subject(model.name, key or "signature"),
        f"the app runs {wanted}, but the model has {_listed(keys)}",
        crash(key, keys) if crash else None,
        fix,
        (model.source.at("model", f"signatures: {_listed(keys, '')}"), *usage.locations),
    )


def check_run_names(use: Use) -> Iterator[Finding]:
    names, crash = use.usage.run_names, contract_of(use.usage).not_run
    for read in use.reads:
        name = str(read.access.tensor)
        if names is None or name in names:
            continue
        twin = next((other for other in names if use.model.find_output(other) == read.tensor), None)
        yield Finding(
            "read-not-run",
            Severity.ERROR,
            read.subject,
            f"the app reads `{name}`, but runs {_listed(names)}",
            crash(name) if crash else None,
            f'read "{twin}"' if twin else f'add "{name}" to the names that are run',
            tuple(dict.fromkeys([*read.locations, *use.usage.locations])),
            causes=("the names are compared as text",) if twin else (),
        )


def check_unfed(use: Use) -> Iterator[Finding]:
    # A feed that led nowhere may have been meant for any input, and is reported already.
    if not use.usage.all_feeds_known or len(use.feeds) < len(use.usage.feeds):
        return
    consequence, computed = contract_of(use.usage).unfed, use.computed()
    if not use.usage.reads and use.usage.run_names is None:
        computed = _sole_output(use.model)
    for tensor in use.unfed(computed):
        value = Value(tensor.name, tensor.dtype, tensor.shape)
        yield Finding(
            "unfed-input",
            consequence.severity,
            Subject(use.model.name, tensor.name),
            f"the model needs `{tensor.name}`, but the app never feeds it",
            consequence.crash(value, replace(value, dtype=None)) if consequence.crash else None,
            feed_or_fix(use.model, tensor),
            (locate(use.model, tensor), *use.usage.locations),
            effect=consequence.effect,
        )


def _sole_output(model: Model) -> list[Tensor]:
    """With several outputs and no read, the app may well run only a part of the model."""
    return list(model.outputs) if len(model.outputs) == 1 else []
