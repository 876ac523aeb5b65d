"""The config by itself: required fields, their choices, and one entry for each input."""

import difflib
from collections.abc import Callable, Iterator
from functools import partial

from droidtf.core.findings import Finding, Location, Severity, Subject
from droidtf.core.records import replace
from droidtf.horizon.config import DATA_TYPES, NORM_TYPES, HorizonConfig
from droidtf.horizon.document import Document
from droidtf.images.pictures import Layout

_TRAIN_TYPES = ("rgb", "bgr", "yuv444", "gray", "featuremap")
_CHOICES: dict[str, tuple[str, ...]] = {
    "input_type_train": _TRAIN_TYPES,
    "input_type_rt": (*_TRAIN_TYPES, "nv12"),
    "input_layout_train": tuple(Layout),
    "input_layout_rt": tuple(Layout),
    "input_space_and_range": ("regular", "bt601_video"),
    "norm_type": NORM_TYPES,
    "cal_data_type": DATA_TYPES,
    "calibration_type": ("default", "mix", "kl", "max", "load", "skip"),
}
_PER_INPUT = (
    *(key for key in _CHOICES if key != "calibration_type"),
    *("input_name", "input_shape", "mean_value", "scale_value", "cal_data_dir"),
)
_KNOWN = (*_PER_INPUT, "calibration_type", "onnx_model", "preprocess_on", "input_batch", "max_percentile")

Reporter = Callable[..., Finding]
"""`config_finding`, with its first arguments filled in."""


def config_finding(
    document: Document,
    key: str,
    message: str,
    fix: str,
    *,
    crash: str | None = None,
    severity: Severity = Severity.ERROR,
    sides: tuple[Location, ...] = (),
    input_name: str | None = None,
) -> Finding:
    subject = Subject(Subject(document.source.name, input_name) if input_name else document.source.name, key)
    return Finding("calib-config", severity, subject, message, crash, fix, (document.at(key), *sides))


config_warning = partial(config_finding, severity=Severity.WARNING)


def check_fields(config: HorizonConfig) -> Iterator[Finding]:
    document = config.document
    yield from _check_required(config)
    yield from _check_counts(config)
    yield from _check_choices(document)
    yield from _check_keys(document)
    yield from _check_groups(document)
    yield from _check_separators(document)
    yield from _check_percentile(document)


def _check_required(config: HorizonConfig) -> Iterator[Finding]:
    document = config.document
    required = {
        "input_type_train": "the colours that the float model takes",
        "input_type_rt": "what the board feeds",
    }
    if not document.text("caffe_model"):
        required["onnx_model"] = "the float model's path"
    if not config.is_hb_compile:
        required["input_layout_train"] = "the float model's layout"
        if config.reads_data:
            required["cal_data_dir"] = "the folder of calibration files"
    for key, meaning in required.items():
        if not document.entries(key):
            choices = f": {', '.join(_CHOICES[key])}" if key in _CHOICES else ""
            yield config_finding(document, key, f"`{key}` is required", f"set it to {meaning}{choices}")


def _check_counts(config: HorizonConfig) -> Iterator[Finding]:
    document, inputs = config.document, len(config.inputs)
    unread = () if config.reads_data else ("cal_data_dir", "cal_data_type")
    counts = {key: len(document.entries(key)) for key in _PER_INPUT if key not in unread}
    # A config that was written for another number of inputs is one fault, however many fields show it.
    if wrong := [key for key, count in counts.items() if count not in (0, inputs)]:
        first, *others = wrong
        fields = f"{len(wrong)} fields need" if others else f"`{first}` needs"
        message = f"{fields} one entry for each input: there are {inputs}, and `{first}` has {counts[first]}"
        fix = "join the entries with `;` in the order of `input_name`, and write None for an empty one"
        yield config_finding(document, first, message, fix, sides=tuple(map(document.at, others)))


def _check_choices(document: Document) -> Iterator[Finding]:
    for key, choices in _CHOICES.items():
        for entry in document.entries(key):
            if entry and entry not in choices:
                meant = [choice for choice in choices if choice.lower() == entry.lower()]
                message = f"`{key}` is `{entry}`, which the manual does not list"
                yield config_warning(document, key, message, f"use {', '.join(meant or choices)}")


def _check_keys(document: Document) -> Iterator[Finding]:
    last = {field.key: field for field in document.fields}
    for field in document.fields:
        key = field.key
        if key in _KNOWN and field.text != last[key].text:
            message = f"`{key}` is set twice, and only the last counts"
            yield config_warning(document, key, message, "remove one", sides=(document.place_of(field),))
        elif key not in _KNOWN and (close := difflib.get_close_matches(key.lower(), _KNOWN, 1, 0.85)):
            message = f"the manual lists no field `{key}`"
            yield config_warning(document, key, message, f"write `{close[0]}`")


def _check_groups(document: Document) -> Iterator[Finding]:
    for field in (*document.fields, *document.loose):
        if field.key in _KNOWN and field.group != (home := _group_of(field.key)):
            message = f"`{field.key}` is not under `{home}`, where the toolchain looks for it"
            finding = config_warning(document, field.key, message, "move it there, indented like the rest")
            yield replace(
                finding, about=Subject(finding.about, "group"), locations=(document.place_of(field),)
            )


def _group_of(key: str) -> str:
    if key == "onnx_model":
        return "model_parameters"
    return "calibration_parameters" if key.startswith(("cal", "preprocess", "max")) else "input_parameters"


def _check_separators(document: Document) -> Iterator[Finding]:
    for key in ("onnx_model", "cal_data_dir"):
        if "\\" in document.text(key):
            message = f"`{key}` has a backslash, which parts no folders on Linux, where the toolchain runs"
            yield config_warning(document, key, message, "write a path from the config's folder, with /")


def _check_percentile(document: Document) -> Iterator[Finding]:
    text = "".join(document.entries("max_percentile")[:1])
    try:
        valid = 0 <= float(text or 1) <= 1
    except ValueError:
        valid = False
    if not valid:
        message = f"`max_percentile` is {text}, but must be from 0 to 1"
        yield config_finding(document, "max_percentile", message, "write a share, such as 0.9999")
