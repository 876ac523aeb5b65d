"""`input-check`, and the same check on an array."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from droidtf.checks.tensor_data.diagnosis import Diagnosis, diagnose
from droidtf.checks.tensor_data.faults import Tally
from droidtf.checks.tensor_data.target import Declared, Target, describe
from droidtf.commands.input_check.outputs import write_fixed, write_preview
from droidtf.commands.passed_over import name_passed_over
from droidtf.commands.targets import ModelLike, choose, declare, named, read_targets
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import replace
from droidtf.core.report import Report
from droidtf.core.tensors import Shape
from droidtf.images.tensor_files import TensorData, list_files, read_tensor, tensor_blobs
from droidtf.io import output_guard
from droidtf.io.blobs import Blob, StrPath
from droidtf.io.progress import track


def check_input(
    array: ArrayLike | bytes,
    model: ModelLike,
    *,
    input: str | None = None,
    dtype: str | None = None,
    shape: str | Shape | None = None,
    layout: str | None = None,
) -> Report:
    """Check an array, or the bytes of a dump, against an input of `model`.

    `model` is a path, a model from `open_model`, or a SPEC such as `image:float32:1x3x64x64`. `input` names
    one of several inputs. `dtype`, `shape` and `layout` say what the array is declared as, where it is handed
    over with a declaration.
    """
    raw = isinstance(array, bytes | bytearray)
    values = np.frombuffer(array, np.uint8) if isinstance(array, bytes | bytearray) else np.asarray(array)
    if values.dtype.kind not in "biufc":
        raise InputError(f"the array holds {values.dtype}, not numbers")
    run = _Run(read_targets(model), input, declare(dtype, shape, layout))
    run.check(TensorData(values, raw, Location("<array>", role="data")), choose(run.targets, input))
    return run.report()


def input_check(
    model: ModelLike,
    tensors: Sequence[StrPath],
    *,
    input: str | None = None,
    declared: Declared = Declared(),  # noqa: B008 (frozen)
    preview: StrPath | None = None,
    fixed: StrPath | None = None,
) -> Report:
    """Check tensor files, or folders of them. `preview` and `fixed` are written for a single tensor."""
    run, files = _Run(read_targets(model), input, declared), list_files(tensors)
    for file in track(files, "Checking tensors"):
        run.check_file(file)
    if not run.last:
        raise InputError(run.unread[0][1])
    report = run.report()
    report.outputs = [str(path) for path in (preview, fixed) if path]
    name_passed_over(tensors, report)
    if (preview or fixed) and run.count > 1:
        raise InputError(f"--preview and --write-fixed take one tensor, and {run.count} were given")
    if fixed:
        output_guard.reserve(fixed, output_guard.TENSOR)
    if preview:
        report.conclusions.append(write_preview(*run.last, preview))
    if fixed:
        report.conclusions.append(write_fixed(run.last[1], fixed))
    return report


class _Run:
    """Checks tensors one at a time, and keeps only the tally."""

    def __init__(self, targets: list[Target], input_name: str | None, declared: Declared) -> None:
        self.targets = targets
        self.count = 0
        self.last: tuple[TensorData, Diagnosis] | None = None
        self.unread: list[tuple[str, str]] = []
        """The name of each file or array that was skipped, and why."""
        self._chosen = None if input_name is None else choose(targets, input_name)
        self._declared = declared
        self._tallies: dict[Target, Tally] = {}

    def check_file(self, file: Path) -> None:
        try:
            blobs = tensor_blobs(file)
        except InputError as error:
            if not file.exists():
                raise
            self.unread.append((file.name, str(error)))
            return
        for blob, target in self._pair(blobs):
            try:
                data = read_tensor(blob)
            except InputError as error:
                self.unread.append((blob.name, str(error)))
            else:
                self.check(data, target)

    def _pair(self, blobs: list[Blob]) -> Iterator[tuple[Blob, Target]]:
        """Each array with its input. Where some in an `.npz` are named after inputs, only those are fed."""
        candidates = [self._chosen] if self._chosen else self.targets
        matches = [named(candidates, (blob.entry or blob.name).rpartition(".")[0]) for blob in blobs]
        for blob, match in zip(blobs, matches, strict=True):
            if match or not any(matches):
                yield blob, match or choose(candidates, None)
            elif not self._chosen:
                self.unread.append((blob.name, f"{blob}: the model has no input of this name"))

    def check(self, data: TensorData, target: Target) -> None:
        diagnosis = diagnose(data, target, self._declared)
        values = data.values
        label = f"{values.size:,} bytes" if data.raw else describe(values.dtype.name, values.shape)
        tally = self._tallies.setdefault(target, Tally(target.subject, target.location))
        tally.add(replace(data.location, label=label), diagnosis.faults)
        self.count += 1
        self.last = data, diagnosis

    def report(self) -> Report:
        report = Report()
        report.add(result for tally in self._tallies.values() for result in tally.results())
        for name, why in self.unread:
            report.add([Unchecked("unchecked-tensor-file", name, why.removeprefix(f"{name}: "))])
        report.checked.update(models=int(self.targets[0].format is not None), tensors=self.count)
        if self.unread:
            report.seen["tensors"] = self.count + len(self.unread)
        return report
