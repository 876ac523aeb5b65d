"""Reads a model of any format, told by its content."""

from pathlib import Path, PurePosixPath

from droidtf.core import registry
from droidtf.core.errors import InputError, LimitError
from droidtf.core.registry import Format
from droidtf.core.remembering import remembered
from droidtf.io.blobs import Blob, FileBlob, StrPath
from droidtf.io.sniff import Impostor, sniff
from droidtf.models import foreign
from droidtf.models.errors import UnreadableModelError, UnsupportedModelError
from droidtf.models.model import Model

_NOT_DOWNLOADED = (Impostor.LFS_POINTER, Impostor.HTML)
# MediaPipe's graphs, text and binary, look like TensorFlow's, and no app runs a graph from its text form.
_GRAPH_LOOKALIKES = (".binarypb", ".pbtxt", ".prototxt", ".textproto", ".txt")


def open_model(path: StrPath) -> Model:
    """The model in a file, or in a SavedModel's folder."""
    location = Path(path)
    if not location.is_dir():
        return read_model(FileBlob(path), location.name)
    for file in (location / "saved_model.pb", location / "saved_model.pbtxt"):
        if file.is_file():
            return read_model(FileBlob(file), location.resolve().name)
    if (location / "checkpoint").is_file():
        raise UnsupportedModelError(f"{path}: is a folder that holds {foreign.CHECKPOINT}")
    raise InputError(f"{path}: is a folder with no saved_model.pb; name a model file")


def read_model(blob: Blob, name: str) -> Model:
    kind = _recognise(blob)
    if kind is None:
        raise _refusal(blob)
    try:
        model: Model = kind.home.module(kind.reader).read(blob, name)
        return model
    except (LimitError, UnreadableModelError, UnsupportedModelError):
        raise
    except InputError as error:
        raise UnreadableModelError(str(error)) from None


@remembered
def may_be_model(blob: Blob) -> bool:
    """Whether a file among an app's assets is a model, or by its name was meant to be one."""
    suffix = _suffix(blob)
    if _format_of_suffix(suffix) or foreign.foreign_by_name(blob.name):
        return True
    if suffix in _GRAPH_LOOKALIKES:
        return False
    head = blob.head()
    if impostor := sniff(head):
        return _format_of_suffix(suffix, shared=True) is not None and impostor in _NOT_DOWNLOADED
    # Keras saves HDF5, but so does much else.
    if _recognise(blob) or foreign.foreign_by_head(head) not in (None, foreign.KERAS):
        return True
    return bool(suffix == ".enc" or _format_of_suffix(suffix, shared=True)) and foreign.looks_encrypted(blob)


def intended_format(blob: Blob) -> Format | None:
    """What a file that cannot be read was meant to be, by its first bytes or else by its name."""
    return _recognise(blob) or _format_of_suffix(_suffix(blob), shared=True)


def _recognise(blob: Blob) -> Format | None:
    kinds = sorted(registry.formats().values(), key=lambda kind: -kind.sureness)
    return next((kind for kind in kinds if _is_of_format(blob, kind)), None)


def _is_of_format(blob: Blob, kind: Format) -> bool:
    if not kind.may_open_with(blob.head()):
        return False
    reader = kind.home.module(kind.reader)
    return not hasattr(reader, "recognises") or bool(reader.recognises(blob))


def _suffix(blob: Blob) -> str:
    return PurePosixPath(blob.name).suffix.lower()


def _format_of_suffix(suffix: str, *, shared: bool = False) -> Format | None:
    kinds = registry.formats().values()
    return next((k for k in kinds if suffix in k.suffixes or (shared and suffix in k.shared_suffixes)), None)


def _refusal(blob: Blob) -> InputError:
    head = blob.head()
    impostor = sniff(head)
    if impostor in (Impostor.EMPTY, *_NOT_DOWNLOADED):
        return UnreadableModelError(f"{blob}: is {impostor}")
    known = foreign.foreign_by_members(blob) if impostor is Impostor.ZIP else foreign.foreign_by_head(head)
    if known := known or foreign.foreign_by_name(blob.name):
        return UnsupportedModelError(f"{blob}: is {known}")
    if impostor:
        hint = "; for an app, run `droidtf check`" if impostor is Impostor.ZIP else ""
        return UnsupportedModelError(f"{blob}: is {impostor}, not a model{hint}")
    if foreign.looks_encrypted(blob):
        return UnsupportedModelError(
            f"{blob}: is encrypted or compressed data; check the model before that step"
        )
    return UnsupportedModelError(
        f"{blob}: is not a {registry.format_labels()} model; "
        "if it is encrypted, check the model before that step"
    )
