"""The line that gives pixels what a model takes, in the language of the app's code."""

from pathlib import Path

from droidtf.app.framework import SCRIPT_SUFFIXES
from droidtf.checks.usage import dart_snippets, js_snippets
from droidtf.code.pixels import Channel, Pixels
from droidtf.core.findings import Edit, Location, Remedy
from droidtf.models.expected_pixels import PixelRange


def range_fix(pixels: Pixels, wanted: PixelRange) -> Remedy:
    colours = pixels.channels[:3]
    means, stds = (
        values * len(colours) if len(values) == 1 else values for values in (wanted.mean, wanted.std)
    )
    if _is_in(pixels, SCRIPT_SUFFIXES):
        return js_snippets.scaling(means, stds, is_unit=pixels.is_by_library and colours[-1].white <= 1)
    if _is_in(pixels, (".dart",)):
        return dart_snippets.scaling(means, stds, pixels.advice)
    if pixels.is_by_library:
        mean, std = (
            ", ".join(dict.fromkeys(_literal(value / pixels.unit) for value in values))
            for values in (means, stds)
        )
        return (
            f"normalise once, with mean {mean} and std {std}"
            if any(means) or set(stds) != {1} or pixels.unit != 1
            else "do not normalise"
        )
    edits = [_edit(channel, mean, std) for channel, mean, std in zip(colours, means, stds, strict=False)]
    if not all(edits) or not edits[0] or (pixels.value_size or 4) == 1:
        return f"feed `{_scaled('level', means[0], stds[0])}` for each level from 0 to 255"
    line = edits[0][0] + (", and likewise for the other colours" if len(edits) > 1 else "")
    return (f"write {line}", *dict.fromkeys(edit[1] for edit in edits if edit))


def channel_fix(pixels: Pixels) -> str:
    if _is_in(pixels, (".dart", *SCRIPT_SUFFIXES)):
        return "feed each pixel's red, green and blue once, in that order"
    return "take red as `(pixel >> 16) & 0xFF`, green as `(pixel >> 8) & 0xFF` and blue as `pixel & 0xFF`"


def fraction_fix(pixels: Pixels) -> str:
    if _is_in(pixels, SCRIPT_SUFFIXES):
        return "scale into a Float32Array, as `Float32Array.from(levels, (level) => level / 255)` does"
    return "divide by a float, such as 255f, and put brackets around `pixel >> shift & 0xFF`"


def _is_in(pixels: Pixels, suffixes: tuple[str, ...]) -> bool:
    return any(location.path.endswith(suffixes) for location in pixels.locations)


def _edit(channel: Channel, mean: float, std: float) -> tuple[str, Edit] | None:
    """The corrected line, and the edit that makes it."""
    if not (source := channel.source) or not source.expression.span:
        return None
    whole, level = _text(source.expression), _text(source.level)
    written = source.expression.label  # The app's own line.
    if not whole or not level or whole not in written:
        return None
    corrected = _scaled(
        level if level.endswith(")") and " " not in level else f"({level})",
        mean * source.factor,
        std * source.factor,
    )
    line = written.replace(whole, corrected, 1)
    return f"`{line}`", Edit(source.expression.span, corrected, is_safe=False)


def _text(location: Location) -> str | None:
    span = location.span
    return Path(span.path).read_bytes()[span.start : span.end].decode(errors="replace") if span else None


def _scaled(level: str, mean: float, std: float) -> str:
    shifted = f"{level} - {_literal(mean)}" if mean else level
    if std == 1:
        return shifted if mean else f"{level} * 1f"
    return f"({shifted}) / {_literal(std)}" if mean else f"{level} / {_literal(std)}"


def _literal(number: float) -> str:
    return f"{number:.6g}f"
