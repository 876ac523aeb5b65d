"""Fuzzes one target with atheris, guided by coverage: `python -m fuzz TARGET FOLDER`.

A result or a DroidtfError passes. Any other exception, a hang or a blow-up of memory is saved in
FOLDER/faults, once for each line that raises, and the run goes on.
"""

import argparse
import importlib
import os
import pkgutil
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

import atheris

_SECONDS_FOR_AN_INPUT = 10
_MEMORY_BYTES = 2**31
# Without keep_seed, cases whose seeds all make the same project would be dropped for the shortest.
_OPTIONS = ("-max_len=16384", "-len_control=0", "-keep_seed=1", "-timeout=300")


class Hang(BaseException):
    """Not an Exception, so that no reader can take it for damage."""


def _hang(*_: object) -> None:
    raise Hang


def _instrumented_targets() -> dict[str, list]:
    # droidtf imports lazily, and atheris sees only what is imported here.
    with atheris.instrument_imports(include=["droidtf"]):
        import droidtf

        for module in pkgutil.walk_packages(droidtf.__path__, "droidtf."):
            if not module.name.startswith(("droidtf.replay", "droidtf.cli", "droidtf.__main__")):
                importlib.import_module(module.name)
        from fuzz.targets import TARGETS
    return TARGETS


class Run:
    """An input's first byte picks one of the target's cases."""

    def __init__(self, name: str, cases: list, folder: Path, seconds: int) -> None:
        from droidtf.core.errors import DroidtfError

        self._refusal = DroidtfError
        self._name, self._cases, self._folder, self._seconds = name, cases, folder, seconds
        self._faults: set[str] = set()
        self._executions = self._refused = 0
        self._wall, self._cpu = time.monotonic(), time.process_time()

    def __call__(self, data: bytes) -> None:
        self._executions += 1
        signal.setitimer(signal.ITIMER_PROF, _SECONDS_FOR_AN_INPUT)
        try:
            self._cases[data[0] % len(self._cases) if data else 0].read(data[1:])
        except self._refusal:
            self._refused += 1
        except (Exception, Hang) as error:
            self._save(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() - self._cpu >= self._seconds:
            self._finish()

    def _save(self, data: bytes, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((frame for frame in reversed(frames) if "droidtf" in frame.filename), frames[-1])
        fault = f"{self._name}-{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if fault not in self._faults:
            self._faults.add(fault)
            trace = "".join(traceback.format_exception(error))
            (self._folder / "faults" / f"{fault}.input").write_bytes(data[1:])
            (self._folder / "faults" / f"{fault}.txt").write_text(trace, "utf-8", "backslashreplace")

    def _finish(self) -> None:
        wall, cpu = time.monotonic() - self._wall, time.process_time() - self._cpu
        counts = f"{self._executions:,} executions, {self._refused:,} refused, {len(self._faults)} faults"
        print(f"{self._name}: {wall:.0f} s wall, {cpu:.0f} s CPU, {counts}", flush=True)
        # libFuzzer would report an ordinary exit as a crash.
        os._exit(1 if self._faults else 0)


def main() -> None:
    targets = _instrumented_targets()
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("target", choices=targets)
    parser.add_argument("folder", type=Path, help="for the corpus, which later runs build on, and the faults")
    parser.add_argument("--seconds", type=int, default=600, help="of CPU time, so that load takes none away")
    arguments = parser.parse_args()
    cases, folder = targets[arguments.target], arguments.folder.resolve()
    corpus, scratch = folder / "corpus" / arguments.target, folder / "scratch" / arguments.target
    for each in (corpus, scratch, folder / "faults"):
        each.mkdir(parents=True, exist_ok=True)
    for index, case in enumerate(cases):
        for number, seed in enumerate(case.seeds()):
            (corpus / f"seed-{index}-{number}").write_bytes(bytes([index]) + seed)
    os.chdir(scratch)
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _hang)
    options = [*_OPTIONS, f"-artifact_prefix={folder / 'faults'}/"]
    run = Run(arguments.target, cases, folder, arguments.seconds)
    atheris.Setup([sys.argv[0], *options, str(corpus)], run.__call__)
    atheris.Fuzz()


main()
