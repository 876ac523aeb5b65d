"""Which part of an image goes to which part of a tensor."""

from PIL import Image

from droidtf.core.records import Record
from droidtf.images.arrays import Array
from droidtf.images.resample import Box, resample
from droidtf.images.resizing import Geometry, Interpolation

Size = tuple[int, int]
"""Width and height."""


class Placement(Record):
    source: Box
    target: tuple[int, int, int, int]

    @property
    def size(self) -> Size:
        left, top, right, bottom = self.target
        return right - left, bottom - top

    @property
    def steps(self) -> tuple[float, float]:
        """Source pixels to one tensor pixel, across and down."""
        left, top, right, bottom = self.source
        return (right - left) / self.size[0], (bottom - top) / self.size[1]

    def sample(self, image: Image.Image, how: Interpolation) -> Array:
        return resample(image, self.source, self.size, how)

    def window(self, pixels: Array) -> Array:
        """The part of a tensor's height x width x channels that the image fills, as a view."""
        left, top, right, bottom = self.target
        return pixels[top:bottom, left:right]

    def onto(self, target: tuple[int, int, int, int]) -> "Placement":
        """The same mapping, over another part of the tensor."""
        left, top, right, bottom = (
            edge + (new - old) * step
            for edge, new, old, step in zip(self.source, target, self.target, self.steps * 2, strict=True)
        )
        return Placement((left, top, right, bottom), target)

    def inset(self, margin: int) -> "Placement":
        left, top, right, bottom = self.target
        return self.onto((left + margin, top + margin, right - margin, bottom - margin))

    def shifted(self, across: float, down: float) -> "Placement":
        left, top, right, bottom = self.source
        return Placement((left + across, top + down, right + across, bottom + down), self.target)

    def zoomed(self, across: float, down: float) -> "Placement":
        """The same placement, for a resized copy of the image."""
        left, top, right, bottom = self.source
        return Placement((left * across, top * down, right * across, bottom * down), self.target)

    def distance(self, other: "Placement") -> float:
        """How far apart the two put the picture's edges, in tensor pixels."""
        edges = zip(self.source, other.onto(self.target).source, self.steps * 2, strict=True)
        return max(abs(own - theirs) / step for own, theirs, step in edges)


def place(geometry: Geometry, image: Size, tensor: Size, crop: float = 1.0) -> Placement:
    """`crop` is the share of a stretched or cropped picture that is kept: 224 of 256 is 0.875."""
    whole, full = (0.0, 0.0, float(image[0]), float(image[1])), (0, 0, *tensor)
    zooms = (tensor[0] / image[0], tensor[1] / image[1])
    if geometry in (Geometry.STRETCH, Geometry.CROP):
        covering = tensor if geometry is Geometry.STRETCH else [side * max(zooms) for side in image]
        # Rounded as torchvision's Resize and CenterCrop round.
        width, height = (int(side / crop + 1e-6) for side in covering)
        left, top = round((width - tensor[0]) / 2), round((height - tensor[1]) / 2)
        return Placement(whole, (-left, -top, width - left, height - top)).onto(full)
    width, height = (max(1, round(side * min(zooms))) for side in image)
    centred = geometry is Geometry.LETTERBOX
    left, top = ((tensor[0] - width) // 2, (tensor[1] - height) // 2) if centred else (0, 0)
    return Placement(whole, (left, top, left + width, top + height))
