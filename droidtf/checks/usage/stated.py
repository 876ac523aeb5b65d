"""Turns stated SPECs into the Usage that equivalent code would give."""

from collections.abc import Mapping, Sequence

from droidtf.checks.usage.contract import Direction
from droidtf.checks.usage.shapes import agree
from droidtf.checks.usage.strictness import Strictness
from droidtf.core.findings import Location
from droidtf.core.records import replace
from droidtf.core.releases import Release
from droidtf.core.tensors import Spec, element_count
from droidtf.core.usage import Access, Api, Container, Usage
from droidtf.models.model import Model, Signature, Tensor


def release_for(model: Model, releases: Sequence[Release]) -> Release | None:
    """Of several, Gradle keeps the newest. A version that is left open resolves to a recent one."""
    fitting = (release for release in releases if release.loads(model.format))
    return max(fitting, key=lambda release: (release.version is None, release.version or ()), default=None)


def stated_usage(
    model: Model,
    feeds: Sequence[Spec],
    reads: Sequence[Spec],
    releases: Sequence[Release] = (),
    locations: Sequence[Location] = (),
) -> Usage:
    """Once one feed is stated, all of them are taken to be."""
    release, runtime = release_for(model, releases), model.format.home
    api = Api(runtime, runtime.part(Strictness).stated_api(release))
    signature = _signature_of(model, feeds, reads)
    usage = Usage(
        api, all_feeds_known=bool(feeds), signature=signature, release=release, locations=tuple(locations)
    )
    return replace(
        usage,
        feeds=tuple(_access(model, usage, Direction.FEED, spec) for spec in feeds),
        reads=tuple(_access(model, usage, Direction.READ, spec) for spec in reads),
    )


def _signature_of(model: Model, feeds: Sequence[Spec], reads: Sequence[Spec]) -> str | None:
    """The signature that fits best. None is needed while the model's own names and positions serve."""
    stated = [*((Direction.FEED, spec) for spec in feeds), *((Direction.READ, spec) for spec in reads)]

    def fit(key: str) -> tuple[int, int, int]:
        found = [
            (spec, _side(model.signatures[key], direction)[name])
            for direction, spec in stated
            if (name := _key_in(model, model.signatures[key], direction, spec.tensor))
        ]
        same_dtypes = sum(spec.dtype in (None, tensor.dtype) for spec, tensor in found)
        return len(found), same_dtypes, sum(agree(spec.shape, tensor.shape) for spec, tensor in found)

    is_needed = model.format.tensors_by == "signature" or any(
        _key(model, direction, spec.tensor) is None and _key_in(model, signature, direction, spec.tensor)
        for direction, spec in stated
        for signature in model.signatures.values()
    )
    return max(model.signatures, key=fit, default=None) if is_needed else None


def _side(signature: Signature, direction: Direction) -> Mapping[str, Tensor]:
    return signature.inputs if direction is Direction.FEED else signature.outputs


def _key_in(model: Model, signature: Signature, direction: Direction, name: str) -> str | None:
    """A tensor's own name can stand for its key."""
    tensors, named = _side(signature, direction), _find(model, direction, name)
    if name in tensors:
        return name
    return next((key for key, tensor in tensors.items() if name == tensor.name or tensor == named), None)


def _find(model: Model, direction: Direction, key: str | int) -> Tensor | None:
    return model.find_input(key) if direction is Direction.FEED else model.find_output(key)


def _key(model: Model, direction: Direction, text: str) -> str | int | None:
    """A name wins over a position, because exporters also name tensors by numbers."""
    if _find(model, direction, text):
        return text
    is_position = text.isascii() and text.isdigit() and len(text) < 10 and model.format.tensors_by != "name"
    return int(text) if is_position else None


def _access(model: Model, usage: Usage, direction: Direction, spec: Spec) -> Access:
    key = _key(model, direction, spec.tensor)
    if usage.signature is not None:
        key = _key_in(model, model.signatures[usage.signature], direction, spec.tensor) or key
    key = spec.tensor if key is None else key
    count = element_count(spec.shape)
    labelled = tuple(replace(at, label=at.label or f"{direction}s {spec}") for at in usage.locations)
    access = Access(key, None, spec.dtype, spec.shape, count, unstated=count is None, locations=labelled)
    if spec.dtype is None:
        access = replace(access, container=Container.BYTE_BUFFER, shape=None)
    return usage.api.runtime.part(Strictness).stated(access, usage, direction, _find(model, direction, key))
