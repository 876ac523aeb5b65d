"""`pixel-range` and `pixel-order`: what the app makes of a picture, held against what the model takes."""

from collections.abc import Callable, Iterator, Sequence

from droidtf.checks.usage.pixel_fixes import channel_fix, fraction_fix, range_fix
from droidtf.checks.usage.pixel_terms import spell_channel
from droidtf.code.pixels import BLUE, COLOURS, GREEN, LUMA, RED, Channel, Pixels
from droidtf.core.findings import Finding, Remedy, Severity, Subject
from droidtf.core.records import Record, replace
from droidtf.core.tensors import DType, Shape, element_count
from droidtf.images.pictures import Layout, axes_of, layout_of
from droidtf.models.expected_pixels import RAW, UNIT, ExpectedPixels, PixelRange
from droidtf.models.model import Model, Tensor

_SILENT = "the answers are wrong, and nothing crashes"
_BYTE_RANGES: dict[DType | None, PixelRange] = {DType.UINT8: RAW, DType.INT8: PixelRange((128.0,), (1.0,))}
_MOST_SPREAD = 2
"""The channels of one recipe span less than this many times any one of them. ImageNet's span 1.06 times."""


class PixelCase(Record):
    model: Model
    tensor: Tensor
    pixels: Pixels
    shape: Shape | None
    """The tensor's, with what the app adds."""

    @property
    def colours(self) -> Sequence[Channel]:
        """Without a fourth channel, which is alpha or padding."""
        return self.pixels.channels[:3]

    @property
    def expected(self) -> ExpectedPixels | None:
        return self.model.expected_pixels(self.tensor)

    @property
    def fits(self) -> bool:
        """Whether the values are one for each of the tensor's. If not, another rule has more to say."""
        pixels, dtype, layout = self.pixels, self.tensor.dtype, layout_of(self.shape)
        count, channels = element_count(self.shape), len(pixels.channels)
        if pixels.value_size and dtype and dtype.size != pixels.value_size:
            return False
        if count and pixels.count and count % (pixels.count * channels):
            return False
        return not (self.shape and layout) or axes_of(self.shape, layout)[2] == channels

    @property
    def corrected(self) -> Pixels:
        """The nearest recipe that has none of the faults."""
        pixels, expected, wanted = self.pixels, self.expected, layout_of(self.shape)
        order = (expected and expected.order) or pixels.order
        shares = [LUMA] if len(pixels.channels) == 1 else [RED, GREEN, BLUE][:: -1 if order == "bgr" else 1]
        last = next((channel for channel in self.colours[::-1] if channel.scale), None)
        own = PixelRange.between(last.offset, last.white) if last else UNIT
        is_kept = expected is None or (last is not None and expected.accepts(own))
        levels = _BYTE_RANGES.get(self.tensor.dtype) or (
            own if is_kept or expected is None else expected.range
        )
        plain = Pixels.of(*shares, is_planar=wanted is Layout.NCHW if wanted else pixels.is_planar)
        right = plain.normalised(levels.mean, levels.std, None) or plain
        return replace(right, channels=right.channels + pixels.channels[3:])

    def finding(
        self, rule: str, statement: str, remedy: Remedy, *causes: str, severity: Severity = Severity.WARNING
    ) -> Finding:
        subject = Subject(self.model.name, self.tensor.name)
        places = self.pixels.locations
        return Finding(
            rule, severity, subject, statement, None, remedy, places, causes=causes, effect=_SILENT
        )


Trial = Callable[[PixelCase], str | None]
"""Runs the model on sample pictures, as the app feeds them and corrected, and says how the outputs differ."""


def check_pixels(case: PixelCase, trial: Trial | None = None) -> Iterator[Finding]:
    for finding in filter(None, (_range(case), _channels(case) or _layout(case)) if case.fits else ()):
        yield replace(finding, effect=(trial and trial(case)) or finding.effect)


def _span(channel: Channel) -> str:
    return f"{channel.offset:.3g}..{channel.white:.3g}"


def _range(case: PixelCase) -> Finding | None:
    name, colours = case.tensor.name, case.colours
    if any(channel.levels for channel in colours):
        return _lost_levels(case)
    linear = [channel for channel in colours if channel.scale]
    if not linear:
        return None
    ends = [end for channel in linear for end in (channel.offset, channel.white)]
    if max(ends) - min(ends) > _MOST_SPREAD * min(abs(channel.white - channel.offset) for channel in linear):
        return case.finding(
            "pixel-range",
            f"the app feeds `{name}` channels in unlike ranges: {', '.join(map(_span, linear))}",
            "take each colour as `(pixel >> shift) & 0xFF`, with the brackets, and scale all three alike",
            "a shift without `& 0xFF` keeps the pixel's higher bytes",
        )
    # Dark ink on light paper is often inverted on purpose.
    ranges = [PixelRange.between(*sorted((channel.offset, channel.white))) for channel in linear]
    fed = PixelRange(tuple(each.mean[0] for each in ranges), tuple(each.std[0] for each in ranges))
    if case.tensor.dtype in _BYTE_RANGES:
        return _byte_range(case, fed, _BYTE_RANGES[case.tensor.dtype])
    expected = case.expected
    if expected is None or expected.accepts(fed):
        return None
    statement = (
        f"the app feeds `{name}` values in {fed}, but the model takes {expected.wanted}: {expected.evidence}"
    )
    return case.finding("pixel-range", statement, range_fix(case.pixels, expected.range))


def _byte_range(case: PixelCase, fed: PixelRange, whole: PixelRange) -> Finding | None:
    name, dtype = case.tensor.name, case.tensor.dtype
    if whole.is_near(fed):
        return None
    slack = whole.span / 8
    if fed.black < whole.black - slack or fed.white > whole.white + slack:
        statement = (
            f"the app feeds `{name}` bytes for {fed}, but the model reads them as {dtype}, from {whole}"
        )
        return case.finding(
            "pixel-range", statement, range_fix(case.pixels, whole), "half the levels wrap round"
        )
    quantization, expected = case.tensor.quantization, case.expected
    if quantization is None or expected is None:
        return None
    black, white = (quantization.scale * (end - quantization.zero_point) for end in (fed.black, fed.white))
    if black >= white or expected.accepts(real := PixelRange.between(black, white)):
        return None
    statement = (
        f"the app feeds `{name}` bytes in {fed}, which stand for {real}, but the model takes "
        f"{expected.wanted}: {expected.evidence}"
    )
    return case.finding("pixel-range", statement, range_fix(case.pixels, whole))


def _lost_levels(case: PixelCase) -> Finding | None:
    colours = case.colours
    lost = [channel for channel in colours if channel.levels]
    is_flat = all(channel.is_flat for channel in colours)
    # One channel may be cut to black and white on purpose, or be a drawing that has no other levels.
    if len(colours) == 1 and not is_flat:
        return None
    values = " or ".join(f"{level:g}" for level in lost[0].levels)
    fix = fraction_fix(case.pixels)
    if is_flat:
        cause = "a division of integers, or a conversion to one, drops the fraction"
    elif all(len(channel.levels) == 1 for channel in lost):
        cause = "its bits are masked away, as they are after a shift to the left"
        fix = "take each colour as `(pixel >> shift) & 0xFF`: 16 for red, 8 for green, 0 for blue"
    else:
        cause = "`+` and `-` bind more tightly than `&`"
    return case.finding(
        "pixel-range",
        f"the app's arithmetic makes {values} of every level of a colour, so `{case.tensor.name}` gets "
        + ("a blank picture" if is_flat else "next to no picture"),
        fix,
        cause,
        severity=Severity.ERROR if is_flat and len(colours) > 1 else Severity.WARNING,
    )


def _channels(case: PixelCase) -> Finding | None:
    colours = tuple(channel.colour for channel in case.colours)
    # One colour three times over is how a grey picture is given to a model for coloured ones.
    if len(colours) < len(COLOURS) or None in colours or len(set(colours)) == 1:
        return None
    feeds = f"the app feeds `{case.tensor.name}` {', '.join(map(spell_channel, case.colours))}"
    if colours not in (COLOURS, COLOURS[::-1]) and case.pixels.channels[3:] == ():
        missing = [colour for colour in COLOURS if colour not in colours]
        return case.finding(
            "pixel-order",
            f"{feeds}, and no {missing[0]}" if missing else f"{feeds}, which is neither RGB nor BGR",
            channel_fix(case.pixels),
        )
    expected, order = case.expected, case.pixels.order
    if order and expected and expected.order not in (None, order):
        statement = f"{feeds}, but the model takes {str(expected.order).upper()}: {expected.evidence}"
        return case.finding("pixel-order", statement, "swap the first and the last channel")
    return None


def _layout(case: PixelCase) -> Finding | None:
    name, pixels, wanted = case.tensor.name, case.pixels, layout_of(case.shape)
    fed = Layout.NCHW if pixels.is_planar else Layout.NHWC
    if wanted and wanted is not fed and pixels.is_planar is not None and len(pixels.channels) > 1:
        return case.finding(
            "pixel-order",
            f"the app feeds `{name}` its channels {fed.described}, but the model's are {wanted.described}",
            "write all the reds, then the greens, then the blues: value `channel * width * height + pixel`"
            if wanted is Layout.NCHW
            else "write the channels of each pixel together: value `pixel * channels + channel`",
        )
    # EMNIST, on which many models for one channel are trained, is itself transposed.
    if not pixels.is_transposed or pixels.is_rearranged or len(pixels.channels) == 1:
        return None
    return case.finding(
        "pixel-order",
        f"the app feeds `{name}` the picture column by column, so the model sees it turned and mirrored",
        "store the pixel at (x, y) in [y][x], with y the outer loop, unless the model was trained so",
    )
