"""Settles what `prepare` will write, from a model or a Horizon config and the user's choices."""

import numpy as np

from droidtf.checks.tensor_data.target import Target, fixed_count
from droidtf.commands.calib_check import calibration_target, open_config
from droidtf.commands.targets import ModelLike, choose_picture, read_targets
from droidtf.core.errors import InputError
from droidtf.core.limits import INFLATED_ENTRY_BYTES, enforce
from droidtf.core.records import Record, replace
from droidtf.core.tensors import DType, format_shape
from droidtf.horizon.config import HorizonInput
from droidtf.images.pictures import CHANNEL_COUNTS, Layout, Picture, axes_of
from droidtf.images.preprocess import with_defaults
from droidtf.images.recipe import Order, Recipe
from droidtf.io.blobs import StrPath
from droidtf.models.expected_pixels import RAW, PixelRange, Strength
from droidtf.models.model import Normalization

_NOT_NORMALISED = "The values run from 0 to 255. If training scaled them, add --preset, or --mean and --std."


class Request(Record):
    """What the user asked for, over and above what the model says."""

    recipe: Recipe = Recipe()
    input: str | None = None
    dtype: DType | None = None
    size: tuple[int, int] | None = None
    """Height and width."""
    as_npy: bool = False


class Plan(Record):
    target: Target
    """With no open dimension."""
    picture: Picture
    recipe: Recipe
    as_npy: bool
    notes: tuple[str, ...] = ()

    @property
    def batch(self) -> int:
        return fixed_count(self.target.tensor.shape) // self.picture.count

    @property
    def quantises(self) -> bool:
        return (
            self.recipe.normalises and self.target.dtype.kind != "f" and bool(self.target.tensor.quantization)
        )

    @property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest value that the recipe can give."""
        ends = (np.array([[0], [255]]) - np.array(self.recipe.mean)) * np.array(self.recipe.scale)
        return float(ends.min()), float(ends.max())


def plan_for_model(model: ModelLike, request: Request) -> Plan:
    target, recipe = choose_picture(read_targets(model), request.input), request.recipe
    if recipe.mean or recipe.scale:
        return _plan(target, request)
    own, note = (None, _NOT_NORMALISED) if request.dtype else _own_normalization(target)
    if own is None:
        plan = _plan(target, request)
        return replace(plan, notes=(note,)) if plan.target.dtype.kind == "f" else plan
    recipe = replace(recipe, mean=own.mean, scale=tuple(1 / value for value in own.std))
    return replace(_plan(target, replace(request, recipe=recipe)), notes=(note,))


def _own_normalization(target: Target) -> tuple[Normalization | PixelRange | None, str]:
    """The mean and std that the model asks for, and a note that says so. Bytes take the pixels themselves."""
    stated, expected, is_float = target.normalization, target.pixels, target.dtype.kind == "f"
    if stated and all(stated.std) and (is_float or target.tensor.quantization):
        return stated, "The mean and std are those in the model's metadata."
    if not (expected and is_float) or (expected.strength is Strength.ROUGH and expected.range != RAW):
        return None, _NOT_NORMALISED
    return expected.range, f"The model takes {expected.range}: {expected.evidence}."


def plan_for_config(path: StrPath, request: Request) -> Plan:
    config, unread = open_config(path)
    if config.is_hb_compile:
        raise InputError(f"{path}: hb_compile's rules for data differ; use --model with --npy and a recipe")
    if config.reads_images:
        raise InputError(f"{path}: has `preprocess_on`, so the toolchain takes the images themselves")
    if request.as_npy or request.dtype or request.size or request.recipe.layout:
        raise InputError(
            "--npy, --dtype, --size and --layout do not go with --calib: the config settles them"
        )
    items = {target: item for item in config.inputs if (target := calibration_target(item))}
    if not items:
        why = f"there is no `input_shape`, and {unread}" if unread else "`droidtf calib-check` says why"
        raise InputError(f"{path}: the input's shape or dtype is not known: {why}")
    target = choose_picture(list(items), request.input)
    recipe, notes = _calibration_recipe(items[target], request.recipe)
    return replace(_plan(target, replace(request, recipe=recipe)), notes=notes)


def _calibration_recipe(item: HorizonInput, recipe: Recipe) -> tuple[Recipe, tuple[str, ...]]:
    folder, train = item.text("cal_data_dir"), item.word("input_type_train")
    notes = [f"The config reads its files from {folder}."] if folder else []
    if train in tuple(Order):
        if recipe.order not in (None, train):
            notes.append(f"The order is {train}, not {recipe.order}, because `input_type_train` says so.")
        recipe = Recipe(order=Order(train)).over(recipe)
    if item.applied("mean") or item.applied("scale"):
        notes.append("No mean or std was applied: the toolchain applies the config's own.")
        recipe = replace(recipe, mean=None, scale=None)
    elif item.dtype is DType.FLOAT32 and not (recipe.mean or recipe.scale):
        notes.append(_NOT_NORMALISED)
    return recipe, tuple(notes)


def _plan(target: Target, request: Request) -> Plan:
    target = _closed(target, request)
    picture, recipe = target.picture, request.recipe
    assert picture
    if {len(recipe.mean or [0]), len(recipe.scale or [1])} - {1, min(picture.channels, 3)}:
        raise InputError(f"{target.quoted} takes one mean and std, or one for each of its colour channels")
    plan = Plan(target, picture, with_defaults(recipe, picture), request.as_npy)
    enforce(
        plan.batch * picture.count * 8, INFLATED_ENTRY_BYTES, "bytes of working memory", str(target.subject)
    )
    if recipe.normalises and target.dtype.kind in "iu" and not plan.quantises:
        (low, high), bounds = plan.extent, np.iinfo(target.dtype)
        if high - low < 255 or low < bounds.min or high > bounds.max:
            raise InputError(
                f"{target.quoted} is {bounds.dtype} and cannot hold values from {low:.4g} to {high:.4g}; "
                "with no mean or std, it gets the pixels themselves"
            )
    return plan


def _closed(target: Target, request: Request) -> Target:
    """The input as it will be written: a picture, with the user's choices and no open dimension."""
    tensor = target.tensor
    shape, layout = tensor.shape, target.layout or request.recipe.layout
    if shape is None:
        shape, layout = (1, None, None, 3), Layout.NHWC
    if layout is None or len(shape) not in (3, 4) or axes_of(shape, layout)[2] not in (None, *CHANNEL_COUNTS):
        raise InputError(f"{target.quoted} is {format_shape(shape)}, not a picture with 1, 3 or 4 channels")
    height, width, channels = axes_of(shape, layout)
    if request.size and (height not in (None, request.size[0]) or width not in (None, request.size[1])):
        raise InputError(f"{target.quoted} is {format_shape(shape)}, so --size cannot change it")
    height, width = request.size or (height, width)
    if not (height and width):
        raise InputError(f"{target.quoted} is {format_shape(tensor.shape)}, so state --size HxW")
    picture = Picture(request.recipe.layout or layout, height, width, channels or 3)
    tensor = replace(tensor, shape=(*(size or 1 for size in shape[:-3]), *picture.shape))
    if request.dtype not in (None, tensor.dtype):
        tensor = replace(tensor, dtype=request.dtype, quantization=None)
        target = replace(target, pixels=None)
    return replace(target, tensor=tensor, stated_layout=picture.layout)
