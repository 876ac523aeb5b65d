"""`calib-check`: a Horizon config against its model and every calibration file."""

from collections.abc import Container, Sequence
from pathlib import Path

from droidtf.checks.tensor_data.faults import Fault, Tally
from droidtf.checks.tensor_data.target import Target
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Subject, Unchecked
from droidtf.core.records import replace
from droidtf.core.report import Report
from droidtf.core.tensors import byte_count
from droidtf.horizon.checks import folders
from droidtf.horizon.checks.fields import check_fields
from droidtf.horizon.checks.inputs import check_inputs, model_sides
from droidtf.horizon.checks.samples import among_fitting, sample_faults, stray_fault, why_this_dtype
from droidtf.horizon.config import HorizonConfig, HorizonInput
from droidtf.horizon.document import Document, read_document
from droidtf.horizon.paths import look_up, similar_folders
from droidtf.images.tensor_files import folder_entries, read_dump
from droidtf.io.blobs import FileBlob, StrPath
from droidtf.io.progress import track
from droidtf.models.model import Model, Tensor
from droidtf.models.reader import open_model


def calib_check(path: StrPath) -> Report:
    """Check the config at `path`. A model or a folder that is out of reach is listed as unchecked."""
    config, unread = open_config(path)
    report = Report()
    report.add([*check_fields(config), *check_inputs(config)])
    if unread:
        reason = f"names and shapes were not compared with the model: {unread}"
        key = "caffe_model" if config.document.text("caffe_model") else "onnx_model"
        report.add([_unchecked(config.document, "model", reason, key)])
    report.checked.update(configs=1, models=int(config.model is not None))
    if config.is_hb_compile:
        reason = f"`march: {config.march}` is for hb_compile, whose rules for calibration data differ"
        report.add([_unchecked(config.document, "data", reason, "march")])
    elif config.reads_data:
        counts = {item.name: _check_folder(config, item, report) for item in config.inputs}
        report.add(folders.check_pairing(config.document, {name: n for name, n in counts.items() if n}))
    return report


def open_config(path: StrPath) -> tuple[HorizonConfig, InputError | None]:
    """The config with its model, or else with the reason why that was not read."""
    document = read_document(FileBlob(path))
    try:
        return HorizonConfig(document, _open_model(document)), None
    except InputError as error:
        return HorizonConfig(document, None), error


def _open_model(document: Document) -> Model:
    written = document.text("onnx_model")
    if not written:
        raise InputError("the config names no ONNX model")
    lookup = look_up(written, Path(document.source.path))
    if not lookup.found:
        raise InputError(f"{written} was not found")
    return open_model(lookup.path)


def _unchecked(document: Document, what: str, reason: str, key: str) -> Unchecked:
    return Unchecked(
        "unchecked-calibration", Subject(document.source.name, what), reason, (document.at(key),)
    )


def calibration_target(item: HorizonInput) -> Target | None:
    """What one calibration file must be, where the config and the model settle that."""
    if item.shape is None or item.dtype is None:
        return None
    key = "cal_data_type" if item.text("cal_data_type") else "cal_data_dir"
    location = replace(item.document.at(key), label=why_this_dtype(item))
    tensor = Tensor(item.name, item.dtype, item.shape)
    layout = item.layout if item.is_picture else None
    return Target(tensor, folders.folder_subject(item), location, stated_layout=layout)


def _check_folder(config: HorizonConfig, item: HorizonInput, report: Report) -> int:
    """Returns the number of samples."""
    if not item.text("cal_data_dir"):
        return 0
    lookup = look_up(item.text("cal_data_dir"), Path(config.document.source.path))
    if not (lookup.found and lookup.path.is_dir()):
        report.add([folders.missing_folder(item, lookup, similar_folders(lookup.path))])
        return 0
    if lookup.guessed:
        report.conclusions.append(f"Took {item.text('cal_data_dir')} to be {lookup.path}.")
    entries = folder_entries(lookup.path)
    files = [entry for entry in entries if not entry.is_dir()]
    report.seen["files"] += len(files)
    if not files:
        report.add([folders.empty_folder(item, similar_folders(lookup.path))])
        return 0
    report.add(folders.check_listing(item, sorted({*entries} - {*files})))
    strays = folders.strays(files)
    if config.reads_images:
        _check_images(item, files, report)
    else:
        _check_samples(config, item, files, strays, report)
    return len(files) - len(strays)


def _check_samples(
    config: HorizonConfig, item: HorizonInput, files: Sequence[Path], strays: Container[Path], report: Report
) -> None:
    target = calibration_target(item)
    if target is None:
        reason = "the files were not read: neither the model nor the config gives their shape and dtype"
        report.add([_unchecked(item.document, item.name, reason, "input_shape")])
        return
    tally = Tally(target.subject, *model_sides(config, item), target.location)
    wanted, fitting = byte_count(item.dtype, item.shape), False
    for file in track(files, f"Checking {item.name}"):
        try:
            dump = read_dump(FileBlob(file))
        except InputError as error:
            why = error.cause_at(file)
            fault = Fault("unchecked-calibration", None, "unread", "a file cannot be read", detail=why)
            tally.add(Location(str(file), role="data"), [fault])
            continue
        faults = sample_faults(dump, item, target, stray=file in strays)
        tally.add(replace(dump.location, label=f"{dump.values.size:,} bytes"), faults)
        fitting |= dump.values.size == wanted
        report.checked["files"] += 1
    report.add(map(among_fitting, tally.results()) if fitting else tally.results())
    if not fitting:
        report.add(folders.better_sibling(item, similar_folders(files[0].parent)))


def _check_images(item: HorizonInput, files: Sequence[Path], report: Report) -> None:
    from droidtf.images.images import is_image

    message = "`preprocess_on` makes the toolchain decode every file as an image, and this is not one"
    fault = replace(
        stray_fault(), message=message, fix="keep only JPEG, PNG or BMP files there, or turn it off"
    )
    tally = Tally(folders.folder_subject(item), item.document.at("preprocess_on"))
    for file in track(files, f"Checking {item.name}"):
        sound = file.is_file() and is_image(FileBlob(file))
        tally.add(Location(str(file), role="data"), [] if sound else [fault])
    report.add(tally.results())
    report.checked["files"] += len(files)
