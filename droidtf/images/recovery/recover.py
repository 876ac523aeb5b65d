"""From an alignment to a recipe: names the geometry and the interpolation, and fits the mean and scale."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from PIL import Image

from droidtf.core.records import Record, replace
from droidtf.images.arrays import Array
from droidtf.images.geometry import Placement, Size, place
from droidtf.images.pictures import Picture
from droidtf.images.recipe import Order, Recipe
from droidtf.images.recovery.align import USUAL_CROP, Alignment, align, in_order, turned
from droidtf.images.recovery.fit import Fit, fit_line, shrink, snap
from droidtf.images.resizing import Geometry, Interpolation

NEAR_PIXELS = 3.5
"""Geometries that put every edge within this many tensor pixels count as the same."""
_LEAST_R2 = 0.98
_LEAST_DETAIL_R2 = 0.8
_GREY_R2 = 0.9999
_EXACT_LEVELS = 0.45
_BLUR = 4
_FEWEST_BLURRED = 16


class Recovered(Record):
    recipe: Recipe
    """A step that cannot be told is `None`."""
    turn: str | None
    picture: Picture
    image_size: Size
    placement: Placement
    offset: float
    """How far, in tensor pixels, the picture lies from where `recipe` would put it."""
    exact: bool
    """The image, put through the recipe, gives the tensor to within rounding."""
    r2: float


def recover(
    image: Image.Image, values: Array, pictures: Sequence[Picture], *, quantised: bool
) -> Recovered | None:
    """`values` are one picture's, in storage order; `pictures` are the forms that they may have."""
    readings = {picture: picture.unpack(values)[0, ..., :3] for picture in pictures}
    if pictures[0].channels == 1:
        return _recover(image.convert("L"), readings, quantised)
    if found := _recover(image, readings, quantised):
        return found
    # The app may have made the picture grey, and given it to all three channels.
    grey = {picture: pixels for picture, pixels in readings.items() if _is_grey(pixels)}
    found = _recover(image.convert("L").convert("RGB"), grey, quantised) if grey else None
    return found and replace(found, recipe=replace(found.recipe, order=Order.GRAY))


def _is_grey(pixels: Array) -> bool:
    return fit_line(pixels, np.roll(pixels, 1, axis=-1)).r2 > _GREY_R2


@np.errstate(all="ignore")
def _recover(image: Image.Image, readings: Mapping[Picture, Array], quantised: bool) -> Recovered | None:
    found = align(image, readings)
    if found is None:
        return None
    return _explain(turned(image, found.turn), readings[found.picture], found, quantised)


def _explain(image: Image.Image, tensor: Array, found: Alignment, quantised: bool) -> Recovered | None:
    size = (found.picture.width, found.picture.height)
    geometry, nominal = _name_geometry(found.placement, image.size, size)
    placement, interpolation, sharp, pixels = _best_sampling(image, tensor, found, nominal)
    values = placement.window(tensor)
    blurred_pixels, blurred = (shrink(array, _blurred_size(placement.size)) for array in (pixels, values))
    smooth = fit_line(blurred_pixels, blurred)
    # Any two smooth gradients fit each other, so the detail must agree as well.
    if smooth.r2 < _LEAST_R2 or fit_line(_detail(blurred_pixels), _detail(blurred)).r2 < _LEAST_DETAIL_R2:
        return None
    exact = sharp.error < _EXACT_LEVELS
    fit = sharp if exact else smooth
    snapped = None if quantised else snap(fit, pixels, values, 0.01 if exact else 0.08)
    mean, scale = snapped or (fit.mean, fit.scale)
    recipe = replace(
        geometry,
        pad=_pad(tensor, nominal, mean, scale),
        interpolation=interpolation,
        order=_order(blurred_pixels, blurred, smooth, found.reversed_channels),
        mean=tuple(round(float(value), 3 if snapped else 1) + 0.0 for value in mean),
        scale=tuple(1 / float(f"{1 / value:.{6 if snapped else 4}g}") for value in scale),
        layout=found.picture.layout,
    )
    whole = placement.onto(nominal.target)
    return Recovered(
        recipe, found.turn, found.picture, image.size, whole, whole.distance(nominal), exact, smooth.r2
    )


def _name_geometry(found: Placement, image: Size, tensor: Size) -> tuple[Recipe, Placement]:
    """The plainest geometry that is near, or else a centre crop with the same zoom."""
    share = min(1.0, round(min(found.steps) / min(image[0] / tensor[0], image[1] / tensor[1]), 3)) or 0.001
    recipes = [Recipe(Geometry.STRETCH), Recipe(Geometry.CROP), Recipe(Geometry.CROP, USUAL_CROP)]
    recipes += [Recipe(Geometry.LETTERBOX), Recipe(Geometry.LETTERBOX_CORNER)]
    recipes += [Recipe(Geometry.STRETCH, USUAL_CROP)]
    named = [(recipe, placement_of(recipe, image, tensor)) for recipe in recipes]
    nearest = min(named, key=lambda pair: round(pair[1].distance(found)))
    if nearest[1].distance(found) <= NEAR_PIXELS:
        return nearest
    return Recipe(Geometry.CROP, share), place(Geometry.CROP, image, tensor, share)


def placement_of(recipe: Recipe, image: Size, tensor: Size) -> Placement:
    return place(recipe.resize or Geometry.STRETCH, image, tensor, recipe.crop or 1.0)


def _best_sampling(
    image: Image.Image, tensor: Array, found: Alignment, nominal: Placement
) -> tuple[Placement, Interpolation | None, Fit, Array]:
    """The placement that fits best, the interpolation if only one fits exactly, its fit and its pixels."""
    trials = []
    for placement in _candidates(found.placement, nominal):
        samples = {
            how: in_order(placement.sample(image, how), found.reversed_channels) for how in Interpolation
        }
        fits = {how: fit_line(pixels, placement.window(tensor)) for how, pixels in samples.items()}
        best, second = sorted(fits, key=lambda how: fits[how].error)[:2]
        exact = fits[best].error < _EXACT_LEVELS
        clear = exact and fits[second].error > 1.2 * fits[best].error + 0.02
        trials.append((placement, best if clear else None, fits[best], samples[best]))
        if exact:
            break
    return min(trials, key=lambda trial: trial[2].error)


def _candidates(found: Placement, nominal: Placement) -> Iterator[Placement]:
    """Code cuts at whole pixels, of the resized image or of the original, so try those before `found`."""
    whole = found.onto(nominal.target)
    across, down = (
        round((sum(whole.source[axis::2]) - sum(nominal.source[axis::2])) / 2 / step) * step
        for axis, step in enumerate(nominal.steps)
    )
    left, top, right, bottom = map(round, whole.source)
    guesses = [nominal, nominal.shifted(across, down), replace(whole, source=(left, top, right, bottom))]
    for guess in dict.fromkeys(guesses):
        if min(guess.steps) > 0 and guess.distance(found) <= NEAR_PIXELS:
            yield guess.onto(found.target)
    yield found


def _blurred_size(size: Size) -> Size:
    width, height = (max(side // _BLUR, min(side, _FEWEST_BLURRED)) for side in size)
    return width, height


def _detail(pixels: Array) -> Array:
    return np.concatenate([np.diff(pixels, axis=axis).reshape(-1, pixels.shape[-1]) for axis in (0, 1)])


def _order(pixels: Array, values: Array, fit: Fit, reverse: bool) -> Order | None:
    if pixels.shape[-1] == 1:
        return Order.GRAY
    if fit_line(pixels[..., ::-1], values).error < 2 * fit.error + 0.05:
        return None
    return Order.BGR if reverse else Order.RGB


def _pad(tensor: Array, placement: Placement, mean: Array, scale: Array) -> float | None:
    border = np.ones(tensor.shape[:2], bool)
    placement.window(border)[:] = False
    return round(float(np.median(tensor[border] / scale + mean))) + 0.0 if border.any() else None
