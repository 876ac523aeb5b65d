"""Reads a model file of an app, where one that is broken is a fact to report and no reason to stop."""

from enum import Enum, auto

from droidtf.core.errors import InputError
from droidtf.core.records import Record, replace
from droidtf.core.registry import Format
from droidtf.io.blobs import Blob
from droidtf.io.sniff import Impostor, looks_like_text, sniff
from droidtf.models.errors import UnreadableModelError
from droidtf.models.model import Model
from droidtf.models.reader import intended_format, read_model

# The least that holds a format's header and the name of one tensor.
_LEAST_BYTES = 24
_TEXT_SAMPLE_BYTES = 4096


class Defect(Enum):
    LFS_POINTER = auto()
    BROKEN = auto()
    """Empty, cut short, damaged, or an error page."""
    WRONG_FORM = auto()
    NOT_READ = auto()
    """Another format, encrypted, or past a limit. The app may well load it."""


class PackagedModel(Record):
    name: str
    blob: Blob
    format: Format | None
    """What it is, or was meant to be."""
    model: Model | None
    """One in the wrong form has both this and a defect."""
    defect: Defect | None = None
    cause: str = ""
    """Completes the sentence "FILE …"."""


def read_packaged_model(blob: Blob, name: str) -> PackagedModel:
    try:
        model = read_model(blob, name)
    except UnreadableModelError as error:
        defect = Defect.LFS_POINTER if sniff(blob.head()) is Impostor.LFS_POINTER else Defect.BROKEN
        return PackagedModel(name, blob, intended_format(blob), None, defect, error.cause_at(blob))
    except InputError as error:
        return PackagedModel(name, blob, None, None, Defect.NOT_READ, error.cause_at(blob))
    if model.wrong_form:
        return PackagedModel(name, blob, model.format, model, Defect.WRONG_FORM, model.wrong_form)
    return PackagedModel(name, blob, model.format, model)


def as_handed_over(packaged: PackagedModel) -> PackagedModel | None:
    """A file that was not read, as a broken one, if no runtime could load it as it is."""
    if packaged.defect is not Defect.NOT_READ:
        return None
    blob = packaged.blob
    try:
        is_text = looks_like_text(blob.head(_TEXT_SAMPLE_BYTES))
    except InputError:
        return None
    if not is_text and blob.size >= _LEAST_BYTES:
        return None
    cause = "is text, and no model" if is_text else f"is cut short: no model is as small as {blob.size} bytes"
    return replace(packaged, defect=Defect.BROKEN, cause=cause)
