"""A preprocessing recipe, and the one line in which people state it and droidtf prints it."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any, TypeVar

from droidtf.core.errors import InputError
from droidtf.core.records import Record, asdict, replace
from droidtf.images.numbers import parse_numbers
from droidtf.images.pictures import Layout
from droidtf.images.resizing import Geometry, Interpolation

ChoiceT = TypeVar("ChoiceT", bound=StrEnum)


class Order(StrEnum):
    RGB = "rgb"
    BGR = "bgr"
    GRAY = "gray"
    YUV = "yuv444"


class Recipe(Record):
    """tensor = (pixel - mean) * scale, with pixels from 0 to 255. `None` is a step that is not stated."""

    resize: Geometry | None = None
    crop: float | None = None
    pad: float | None = None
    interpolation: Interpolation | None = None
    order: Order | None = None
    mean: tuple[float, ...] | None = None
    """One value, or one for each channel in the tensor's order; `scale` likewise."""
    scale: tuple[float, ...] | None = None
    layout: Layout | None = None

    @property
    def steps(self) -> dict[str, Any]:
        return {step: value for step, value in asdict(self).items() if value is not None}

    @property
    def normalises(self) -> bool:
        return any(self.mean or ()) or any(value != 1 for value in self.scale or ())

    def over(self, defaults: "Recipe") -> "Recipe":
        # A crop belongs to the resizing that it was stated with, and a mean or a scale to its colour.
        if self.resize:
            defaults = replace(defaults, crop=None)
        if {self.order, defaults.order} == {Order.RGB, Order.BGR}:
            mean, scale = (numbers and numbers[::-1] for numbers in (defaults.mean, defaults.scale))
            defaults = replace(defaults, mean=mean, scale=scale)
        return replace(defaults, **self.steps)

    def as_data(self) -> dict[str, Any]:
        """For JSON, with every key always there."""
        std = self.scale and tuple(1 / value for value in self.scale)
        return asdict(self) | {"std": std, "recipe": str(self)}

    def __str__(self) -> str:
        words = {step: format_step(step, value) for step, value in self.steps.items()}
        if self.scale and set(self.scale) == {1} and _is_for_unit_pixels(self.mean, self.scale):
            words["scale"] = "scale=1"  # With `std=1`, the mean would be read as one for pixels from 0 to 1.
        return " ".join(words.values())


_IMAGENET = "order=rgb mean=123.675,116.28,103.53 std=58.395,57.12,57.375"
PRESETS = {
    "raw": "mean=0 std=1",
    "unit": "mean=0 std=255",
    "mobilenet": "order=rgb mean=127.5 std=127.5",
    "inception": "order=rgb mean=127.5 std=127.5",
    "imagenet": _IMAGENET,
    "torchvision": f"resize=crop crop=0.875 interpolation=pil-bilinear {_IMAGENET}",
    "caffe": "order=bgr mean=103.939,116.779,123.68 std=1",
    "yolo": "resize=letterbox pad=114 order=rgb mean=0 std=255",
    "clip": "resize=crop interpolation=pil-bicubic order=rgb mean=122.771,116.746,104.094 "
    "std=68.5005,66.6322,70.3232",
}
_CHOICES: Mapping[str, type[StrEnum]] = {
    "resize": Geometry,
    "interpolation": Interpolation,
    "order": Order,
    "layout": Layout,
}
_STEP_ALIASES = {"geometry": "resize", "normal": "scale", "channels": "order"}


def format_step(step: str, value: Any) -> str:
    if step == "scale" and all(0 < number <= 1 for number in value):
        step, value = "std", tuple(1 / number for number in value)
    if isinstance(value, tuple):
        numbers = [f"{number:.6g}" for number in value]
        return f"{step}={','.join(numbers if len(set(numbers)) > 1 else numbers[:1])}"
    return f"{step}={value:.4g}" if isinstance(value, float) else f"{step}={value}"


def parse_recipe(text: str) -> Recipe:
    """Read presets and steps, such as `imagenet bgr resize=crop`. Later ones win."""
    recipe, stated = Recipe(), {}
    # A word starts with a letter, so the spaces and commas inside `mean=1, 2, 3` part nothing.
    for word in filter(None, re.split(r"[\s,;]+(?=[A-Za-z])", re.sub(r"\s*[=:]\s*", "=", text.strip()))):
        step, equals, value = word.lower().strip(",;").partition("=")
        if equals and step != "preset":
            stated[_STEP_ALIASES.get(step, step)] = value
        elif (name := value or step) in PRESETS:
            recipe, stated = parse_recipe(PRESETS[name]).over(parse_steps(stated).over(recipe)), {}
        else:
            stated[_step_named_by(name)] = name
    return parse_steps(stated).over(recipe)


def _step_named_by(word: str) -> str:
    for step, choices in _CHOICES.items():
        if word in (choice.lower() for choice in choices):
            return step
    raise InputError(f"`{word}` is neither a step such as mean=127.5 nor a preset: {', '.join(PRESETS)}")


def parse_steps(stated: Mapping[str, str]) -> Recipe:
    """Read steps by name. `std` stands for 1/`scale`."""
    parsers: dict[str, Callable[[str, str], Any]] = {"crop": _share, "pad": _level}
    parsers |= dict.fromkeys(("mean", "std", "scale"), _numbers)
    steps: dict[str, Any] = {}
    for step, text in stated.items():
        if step not in parsers and step not in _CHOICES:
            raise InputError(f"`{step}` is not a step of a recipe; use {', '.join([*_CHOICES, *parsers])}")
        steps[step] = parsers[step](step, text) if step in parsers else _choice(step, text, _CHOICES[step])
    if "std" in steps:
        if "scale" in steps:
            raise InputError("state either std or scale: one is the inverse of the other")
        steps |= _from_std(steps.get("mean"), steps.pop("std"))
    if "crop" in steps:
        steps.setdefault("resize", Geometry.CROP)
    return Recipe(**steps)


def _is_for_unit_pixels(mean: tuple[float, ...] | None, std: tuple[float, ...]) -> bool:
    """torchvision states both for pixels from 0 to 1, as in mean 0.485 and std 0.229."""
    return bool(mean and max(std) <= 1 and max(mean) <= 1 and (any(mean) or max(std) < 1))


def _from_std(mean: tuple[float, ...] | None, std: tuple[float, ...]) -> dict[str, tuple[float, ...]]:
    if mean and _is_for_unit_pixels(mean, std):
        return {"mean": tuple(value * 255 for value in mean), "scale": tuple(1 / (255 * s) for s in std)}
    return {"scale": tuple(1 / value for value in std)}


def _choice(step: str, text: str, choices: Iterable[ChoiceT]) -> ChoiceT:
    word = text.strip().lower().replace("grey", "gray")
    for choice in choices:
        if word == choice.lower():
            return choice
    raise InputError(f"`{text}` is not a choice for {step}; use {', '.join(choices)}")


def _numbers(step: str, text: str) -> tuple[float, ...]:
    try:
        numbers = parse_numbers(text)
    except ValueError:
        numbers = ()
    if len(numbers) not in (1, 3):
        raise InputError(
            f"`{text}` is not a {step}; write one number, or three such as 103.53,116.28,123.675"
        )
    if step in ("std", "scale") and 0 in numbers:
        raise InputError(f"a {step} cannot be 0")
    return numbers


def _share(step: str, text: str) -> float:
    share, *rest = _numbers(step, text)
    if rest or not 0.01 <= share <= 1:
        raise InputError(f"`{text}` is not the share of the short side to keep; write 0.875 or 224/256")
    return share


def _level(step: str, text: str) -> float:
    level, *rest = set(_numbers(step, text))
    if rest or not 0 <= level <= 255:
        raise InputError(f"`{text}` is not a grey level to pad with; write one number from 0 to 255")
    return level
