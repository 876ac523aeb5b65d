"""A module's variants: one flavour of each dimension, and a build type."""

import itertools
import math
import re
from collections.abc import Container, Sequence
from functools import cached_property

from droidtf.app.gradle.script.configuration import Collection, Configuration
from droidtf.app.gradle.script.values import Action, Reference, Value, as_text
from droidtf.core import limits
from droidtf.core.records import Record, replace
from droidtf.core.remembering import remembered

_TYPES, _FLAVOURS = "android.buildTypes", "android.productFlavors"


class Variant(Record, dict=True):
    build_type: str
    flavours: tuple[str, ...] = ()
    copied: tuple[str, ...] = ()
    """The blocks that `initWith` copies into its build type and flavours."""
    debuggable: bool = False
    guessed: bool = False
    """It may have other settings and files than those that were seen, or may never be built."""

    @property
    def name(self) -> str:
        return _camel(*self.flavours, self.build_type)

    def is_called(self, name: str) -> bool:
        """Whether `name` is this variant's, its build type's or a flavour's."""
        return name.lower() in (text.lower() for text in (self.name, *self.source_sets[:-1]))

    @cached_property
    def source_sets(self) -> list[str]:
        """The strongest first."""
        names = (self.name, self.build_type, _camel(*self.flavours), *self.flavours, "main")
        return list(dict.fromkeys(filter(None, names)))

    @property
    def blocks(self) -> list[str]:
        """The blocks that configure this variant, the strongest first."""
        own = _blocks(self.build_type, self.flavours)
        return [*sorted([*own, *self.copied], key=lambda block: _FLAVOURS in block), "android.defaultConfig"]

    def patterns(self, setting: str) -> list[str]:
        return [f"{block}.{setting}" for block in self.blocks]


@remembered
def read_variants(configuration: Configuration) -> list[Variant]:
    dimensions = _flavours_by_dimension(configuration).values()
    combinations = list(itertools.islice(itertools.product(*dimensions), limits.FLAVOUR_COMBINATIONS))
    has_unseen_flavours = bool(configuration.strays("productFlavors", f"{_FLAVOURS}.*"))
    is_filtered = _filters_variants(configuration)
    variants = []
    for build_type in dict.fromkeys(["release", "debug", *_declared(configuration, _TYPES)]):
        may_be_off = is_filtered and (len(combinations) > 1 or build_type not in ("release", "debug"))
        debuggable, guessed = _is_debuggable(build_type, configuration), has_unseen_flavours or may_be_off
        for flavours in combinations:
            own = _blocks(build_type, flavours)
            copied = tuple(base for block in own for base in _copied_into(block, configuration))
            variants.append(Variant(build_type, flavours, copied, debuggable, guessed))
    return variants


def has_too_many_variants(configuration: Configuration) -> bool:
    return math.prod(map(len, _flavours_by_dimension(configuration).values())) > limits.FLAVOUR_COMBINATIONS


def _blocks(build_type: str, flavours: tuple[str, ...]) -> list[str]:
    return [f"{_TYPES}.{build_type}", *(f"{_FLAVOURS}.{name}" for name in flavours)]


def _copied_into(block: str, configuration: Configuration) -> list[str]:
    """The block that `block` is initialised with, the one that that is, and so on."""
    chain = [block]
    while isinstance(source := configuration.scalar(f"{chain[-1]}.initWith"), Reference):
        base = f"{block.rpartition('.')[0]}.{source.path[-1]}"
        if base in chain:
            break
        chain.append(base)
    return chain[1:]


def _is_debuggable(build_type: str, configuration: Configuration) -> bool:
    blocks = [own := f"{_TYPES}.{build_type}", *_copied_into(own, configuration)]
    stated = configuration.scalar(*(f"{block}.debuggable|isDebuggable" for block in blocks))
    return stated if isinstance(stated, bool) else f"{_TYPES}.debug" in blocks


def matching_variant(wanted: Variant, app: Configuration, library: Configuration) -> Variant:
    """The variant of a library that an app's variant uses. It is guessed where the app's wishes fit none."""
    variants = read_variants(library)
    types = {variant.build_type for variant in variants}
    build_type = _first_of(types, wanted.build_type, _fallbacks(f"{_TYPES}.{wanted.build_type}", app))
    flavours = [
        offered[0] if len(offered) == 1 else _matching_flavour(wanted, app, dimension, offered)
        for dimension, offered in _flavours_by_dimension(library).items()
    ]
    usual_type = "debug" if wanted.debuggable else "release"
    candidates = [variant for variant in variants if variant.build_type == (build_type or usual_type)]
    best = max(candidates, key=lambda variant: len(set(variant.flavours) & set(flavours)))
    is_exact = list(best.flavours) == flavours and (build_type is not None or len(types) == 2)
    return best if is_exact else replace(best, guessed=True)


def _matching_flavour(
    wanted: Variant, app: Configuration, dimension: str | None, offered: list[str]
) -> str | None:
    for own in set(_flavours_by_dimension(app).get(dimension, ())).intersection(wanted.flavours):
        return _first_of(offered, own, _fallbacks(f"{_FLAVOURS}.{own}", app))
    for block in wanted.blocks:
        for setting in reversed(app.changes(f"{block}.missingDimensionStrategy")):
            if setting.values[:1] == (dimension,):
                stated = _first_of(offered, None, setting.values[1:] if setting.certain else ())
                # AGP 8.7 first tries the name of the flavour that states this. 7.0 and 9.1 do not.
                own = block.removeprefix(f"{_FLAVOURS}.")
                return None if own in offered and own != stated else stated
    # A plugin that was not followed may have set the dimensions.
    return _first_of(offered, None, wanted.flavours)


def _fallbacks(block: str, configuration: Configuration) -> list[str]:
    blocks = (*reversed(_copied_into(block, configuration)), block)
    fallbacks = Collection()
    for setting in (each for name in blocks for each in configuration.changes(f"{name}.matchingFallbacks")):
        fallbacks.apply(setting)
    return [] if fallbacks.doubts else fallbacks.texts


def _first_of(offered: Container[str], own: str | None, fallbacks: Sequence[Value]) -> str | None:
    return next((name for name in (own, *fallbacks) if isinstance(name, str) and name in offered), None)


def _declared(configuration: Configuration, container: str) -> list[str]:
    settings = configuration.find(f"{container}.*")
    names = [setting.path[2] for setting in settings if setting.action is Action.OPEN]
    names += configuration.collection(f"{container}.create|register|maybeCreate").texts
    return [name for name in dict.fromkeys(names) if re.fullmatch(r"[\w-]+", name)]


@remembered
def _flavours_by_dimension(configuration: Configuration) -> dict[str | None, list[str]]:
    order = configuration.collection("android.flavorDimensions|flavorDimensionList").texts
    dimensions: dict[str | None, list[str]] = {name: [] for name in order}
    for flavour in _declared(configuration, _FLAVOURS):
        stated = configuration.scalar(f"{_FLAVOURS}.{flavour}.dimension|flavorDimension")
        dimensions.setdefault(as_text(stated) or next(iter(order), None), []).append(flavour)
    return {name: flavours for name, flavours in dimensions.items() if flavours}


def _filters_variants(configuration: Configuration) -> bool:
    """Whether the scripts switch variants off, so that a combination of flavours may never be built."""
    return any(
        {"variantFilter", "beforeVariants"}.intersection(setting.path) for setting in configuration.settings
    )


def _camel(*names: str) -> str:
    return "".join(name[:1].upper() + name[1:] if position else name for position, name in enumerate(names))
