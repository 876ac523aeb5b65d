"""Decides whether an output may take a file's place. Every write in `droidtf.io.writing` asks here first.

A run reserves its outputs as soon as it knows their names. All of them are judged again before the first is
written, when the inputs have been read, so that a refused run leaves nothing behind.
"""

import contextlib
import os
import re
from collections.abc import Hashable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from droidtf.core.errors import OutputError
from droidtf.core.records import Record
from droidtf.io import reads
from droidtf.io.blobs import StrPath, unicode_form
from droidtf.io.sniff import Impostor, looks_like_text, sniff

_NEVER = "(?!)"
_SAMPLE_BYTES = 1024
_MODEL_HEAD = (
    r"....(TFL3|ORTM|ET\d\d)|GGUF|\x89HDF|LITERTLM"
    r"|\x08[\x01-\x1f](\x12(\0[\x1a\"(2:]|.[ -~]{4})|:[\x80-\xff]*.[\n\x12])"  # ONNX
    r'|\s*node\s*\{|7767517\s|\s*\{.*"(modelTopology|weightsManifest)"'  # Text: TensorFlow, ncnn, TF.js
)
_GRAPH_HEAD = r"\n[\x80-\xff]*.\n[\x80-\xff]?.[!-~]+\x12.[A-Z_]"
_MODEL_NAME = (
    r".*\.(tflite|lite|onnx(.data)?|ort|mnn|pb|caffemodel|pt|pth|ptl|pte|h5|keras"
    r"|task|litertlm|gguf|safetensors)"
)
_PROJECT_NAME = (
    r"(cmakelists|requirements|proguard.*|.*label(s|_?map)?|vocab|tokens)\.txt"
    r"|(package(-lock)?|.*config|model|labels|tokenizer|google-services|output-metadata)\.json"
    r"|droidtf-baseline\.json"
)
_NOT_TEXT = re.compile("[\0-\x06\x0e-\x19]")


class Kind(Record):
    """What is written, and how an earlier file of the same kind is known."""

    label: str
    usual_name: str = _NEVER
    """Plain text of such a name is a stale log or a placeholder."""
    own_head: str = _NEVER
    own_last_line: str = _NEVER
    is_raw: bool = False
    """It has no signature, so any binary file that is not known to be something else may be one."""
    updated_name: str = _NEVER
    updated_head: str = _NEVER
    """A writer reads the file that it updates, known by its name or its start, and vets that file itself."""


GRAPH = Kind("the repaired graph", r".*\.pb", _GRAPH_HEAD)
TENSOR = Kind("a tensor", r".*\.(bin|npy|raw)", is_raw=True)
# An RGB sheet of two or three panels, with no metadata.
PREVIEW = Kind(
    "the preview", r".*\.png", r"\x89PNG.{8}IHDR\0\0(\x03\x24|\x04\xb0)\0\0[\x00\x01].\x08\x02.{11}IDAT"
)
BASELINE = Kind("the baseline", r".*\.json", updated_head=r"\s*\{")
GRADLE_HOOK = Kind("the Gradle hook", updated_name=r"droidtf\.gradle")


def report_in(report_format: str) -> Kind:
    return Kind(
        f"the {report_format} report",
        r".*\.(txt|log|json|sarif|html?)",
        r'\{\s*"version": 1,\s*"findings"|\{.*"driver": \{\s*"name": "droidtf"|<!DOCTYPE.*<title>droidtf',
        r"(\x1b\[\d+m)*(No errors|[\d,]+ errors?|No [a-z ]+ was checked)\b.*\.(\x1b\[0m)?",
    )


@dataclass
class _Run:
    waiting: list[tuple[StrPath, Kind]] = field(default_factory=list)
    claimed: dict[Hashable, Kind] = field(default_factory=dict)


_RUN: ContextVar[_Run] = ContextVar("run")


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """The extent of one run. Nothing that is read in it can be written in it."""
    token = _RUN.set(_Run())
    try:
        with reads.recording():
            yield
    finally:
        _RUN.reset(token)


def reserve(path: StrPath, kind: Kind) -> None:
    """Say that the run will write `path`. What can be refused already is refused now."""
    run = _RUN.get(_Run())
    _judge(path, kind, run)
    run.waiting.append((path, kind))


def approve(path: StrPath, kind: Kind) -> None:
    """Raise `OutputError` unless `path`, and all that the run has reserved, may be written."""
    approve_reserved()
    _judge(path, kind, _RUN.get(_Run()))


def approve_reserved() -> None:
    """Raise `OutputError` unless all that the run has reserved may be written."""
    run = _RUN.get(_Run())
    for output in run.waiting:
        _judge(*output, run)
    run.waiting.clear()


def is_stream(path: StrPath) -> bool:
    """A device, a pipe or wherever the shell sent a descriptor, which is written to and not replaced."""
    if re.fullmatch(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+", os.fspath(path)):
        return True
    return os.path.exists(path) and not os.path.isfile(path)  # noqa: PTH110, PTH113 (Path raises if forbidden)


def _judge(path: StrPath, kind: Kind, run: _Run) -> None:
    if "\0" in os.fspath(path):
        raise OutputError(f"{path}: is not a possible name for a file")
    if is_stream(path):
        return
    # `new/../app.apk` does not exist, and yet writing it would replace app.apk.
    file = Path(os.path.realpath(path))
    if (other := run.claimed.setdefault(reads.identity(file), kind)) != kind:
        raise OutputError(f"{path}: is named for both {other.label} and {kind.label}; name another file")
    try:
        with file.open("rb") as stream:
            head = stream.read(_SAMPLE_BYTES)
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - _SAMPLE_BYTES))
            tail = stream.read()
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror}") from None
    if re.fullmatch(kind.updated_name, file.name.lower()) or re.match(kind.updated_head, _as_text(head)):
        return
    if reads.was_read(file):
        raise OutputError(f"{path}: is an input, and droidtf never changes its inputs; name another output")
    if what := head and _worth_keeping(file, head, tail, kind):
        raise OutputError(f"{path}: is {what}, which {kind.label} would replace; name another output")


def _as_text(head: bytes) -> str:
    return head.decode(unicode_form(head), "replace")


def _worth_keeping(file: Path, head: bytes, tail: bytes, kind: Kind) -> str | None:
    """What the file is, unless it is an earlier output of this kind or a placeholder for one."""
    name, start = file.name.lower(), head.decode("latin-1")
    last_line = tail.decode("latin-1").rstrip().rpartition("\n")[2]
    if re.match(kind.own_head, start, re.DOTALL) or re.fullmatch(kind.own_last_line, last_line):
        return None
    if (found := sniff(head)) not in (None, Impostor.HTML):
        return found
    # ncnn's weights are bare numbers, as a tensor is.
    is_weights = name.endswith(".bin") and os.path.lexists(file.with_suffix(".param"))
    if is_weights or re.match(f"{_MODEL_HEAD}|{_GRAPH_HEAD}", start, re.DOTALL):
        return "a model"
    # The pixels of a bright picture hold no control character, not even a line's end.
    if kind.is_raw and not (looks_like_text(head) and ("\n" in start or head.isascii())):
        return "a model" if re.fullmatch(_MODEL_NAME, name) else None
    is_usual = re.fullmatch(kind.usual_name, name) and not re.fullmatch(_PROJECT_NAME, name)
    return None if is_usual and not _NOT_TEXT.search(_as_text(head)) else "a file of another kind"
