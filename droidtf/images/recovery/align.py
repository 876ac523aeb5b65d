"""Finds where an image lies in a tensor: a search of the usual geometries, then a fine alignment."""

from collections.abc import Iterator, Mapping

import numpy as np
from PIL import Image

from droidtf.core.records import Record, replace
from droidtf.images.arrays import Array
from droidtf.images.geometry import Placement, Size, place
from droidtf.images.pictures import Picture
from droidtf.images.recovery.fit import fit_line, shrink
from droidtf.images.resizing import Geometry, Interpolation

TURNS = {
    None: None,
    "mirrored left to right": Image.Transpose.FLIP_LEFT_RIGHT,
    "rotated 90 degrees clockwise": Image.Transpose.ROTATE_270,
    "rotated 90 degrees anticlockwise": Image.Transpose.ROTATE_90,
    "rotated 180 degrees": Image.Transpose.ROTATE_180,
    "flipped top to bottom": Image.Transpose.FLIP_TOP_BOTTOM,
    "transposed (x and y swapped)": Image.Transpose.TRANSPOSE,
    "rotated 90 degrees and mirrored": Image.Transpose.TRANSVERSE,
}
USUAL_CROP = 224 / 256
_CROPS = (USUAL_CROP, 0.75, 0.65, 0.55)
_SLIDES = (-1, -0.5, 0.5, 1)
_GLANCE = 20
_LEVELS = (20, 56, 160)
_STEPS = 8
_FINALISTS = 4
_SMALLEST_WINDOW = 8
_TIE = 1e-3
_WORKING_SIDE = 640


class Alignment(Record):
    picture: Picture
    turn: str | None
    reversed_channels: bool
    placement: Placement
    """In the pixels of the turned image. Its target leaves a margin, to stay clear of borders."""
    r2: float
    inverted: bool = False


def turned(image: Image.Image, turn: str | None) -> Image.Image:
    how = TURNS[turn]
    return image if how is None else image.transpose(how)


def in_order(pixels: Array, reverse: bool) -> Array:
    return pixels[..., ::-1] if reverse else pixels


def align(image: Image.Image, readings: Mapping[Picture, Array]) -> Alignment | None:
    """The best alignment, however poor. `readings` holds height x width x channels under each layout."""
    small = image.copy()
    small.thumbnail((_WORKING_SIDE, _WORKING_SIDE), Image.Resampling.BILINEAR)
    images = {turn: turned(small, turn) for turn in TURNS}
    guesses = [guess for picture, values in readings.items() for guess in _guesses(images, picture, values)]
    finalists = sorted(guesses, key=_merit, reverse=True)[:_FINALISTS]
    refined = [_refine(images[guess.turn], readings[guess.picture], guess) for guess in finalists]
    if not refined:
        return None
    best = max(refined, key=_merit)
    zooms = (image.width / small.width, image.height / small.height)
    swapped = turned(Image.new("1", (1, 2)), best.turn).width == 2
    return replace(best, placement=best.placement.zoomed(*(zooms[::-1] if swapped else zooms)))


def _merit(alignment: Alignment) -> float:
    """A symmetric picture fits in several ways, and then the plainest is the likeliest."""
    return alignment.r2 + _TIE * ((alignment.turn is None) - 2 * alignment.inverted)


def _guesses(
    images: Mapping[str | None, Image.Image], picture: Picture, values: Array
) -> Iterator[Alignment]:
    glances: dict[tuple[int, ...], Array] = {}
    for turn, image in images.items():
        glance = image.reduce(max(1, min(image.size) // (4 * _GLANCE)))
        zooms = glance.width / image.width, glance.height / image.height
        for placement in _usual_placements(image.size, (picture.width, picture.height)):
            if placement.target not in glances:
                glances[placement.target] = shrink(placement.window(values), (_GLANCE, _GLANCE))
            pixels = _sample(glance, placement.zoomed(*zooms), (_GLANCE, _GLANCE))
            fits = {
                each: fit_line(in_order(pixels, each), glances[placement.target]) for each in (False, True)
            }
            reverse = fits[True].r2 > fits[False].r2
            yield Alignment(picture, turn, reverse, placement, fits[reverse].r2, fits[reverse].scale[0] < 0)


def _usual_placements(image: Size, tensor: Size) -> Iterator[Placement]:
    placements = [place(geometry, image, tensor) for geometry in Geometry]
    placements += [place(Geometry.CROP, image, tensor, share) for share in _CROPS]
    placements.append(place(Geometry.STRETCH, image, tensor, USUAL_CROP))
    centred = place(Geometry.CROP, image, tensor)
    placements += [centred.shifted(centred.source[0] * far, centred.source[1] * far) for far in _SLIDES]
    kept: list[Placement] = []
    for placement in placements:
        if min(placement.size) >= _SMALLEST_WINDOW and all(placement.distance(other) > 1 for other in kept):
            kept.append(placement)
            yield placement.inset(min(placement.size) // 40 + 1)


def _sample(image: Image.Image, placement: Placement, size: Size) -> Array:
    return replace(placement, target=(0, 0, *size)).sample(image, Interpolation.PIL_BILINEAR)


def _refine(image: Image.Image, values: Array, guess: Alignment) -> Alignment:
    placement, r2 = guess.placement, 0.0
    for side in _LEVELS:
        size = (min(side, placement.size[0]), min(side, placement.size[1]))
        wanted = shrink(placement.window(values), size)
        for _ in range(_STEPS):
            pixels = in_order(_sample(image, placement, size), guess.reversed_channels)
            fit = fit_line(pixels, wanted)
            moved, r2 = _step(placement, pixels, wanted / fit.scale + fit.mean), fit.r2
            if not _is_within(moved, image.size) or moved.distance(placement) < 0.02:
                break
            placement = moved
    return replace(guess, placement=placement, r2=r2)


def _step(placement: Placement, pixels: Array, wanted: Array) -> Placement:
    """One Gauss-Newton step: how far each edge must move for `pixels` to become `wanted`."""
    height, width = pixels.shape[:2]
    down, across = np.gradient(pixels, axis=(0, 1))
    x, y = ((np.arange(count) + 0.5) / count for count in (width, height))
    x, y = x[None, :, None], y[:, None, None]
    effects = np.array([across * (1 - x), down * (1 - y), across * x, down * y]).reshape(4, -1)
    moves = np.linalg.lstsq(effects @ effects.T, effects @ (wanted - pixels).ravel(), rcond=1e-6)[0]
    left, top, right, bottom = placement.source
    units = np.array([(right - left) / width, (bottom - top) / height] * 2)
    left, top, right, bottom = (np.array(placement.source) + np.clip(moves, -2, 2) * units).tolist()
    return replace(placement, source=(left, top, right, bottom))


def _is_within(placement: Placement, image: Size) -> bool:
    left, top, right, bottom = placement.source
    return min(right, image[0]) - max(left, 0) > 1 and min(bottom, image[1]) - max(top, 0) > 1
