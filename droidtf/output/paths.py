"""Keeps this machine's folders out of the reports that get uploaded."""

import os
import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from droidtf.core.records import Record, asdict, replace
from droidtf.core.report import Report
from droidtf.io.repository import repository_root

T = TypeVar("T")

# The surrogates left out are Python's spelling of a real file name's undecodable bytes.
_NOT_IN_A_PATH = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


class PortablePaths:
    """A path in the repository starts at its root. One outside starts at the input that holds it."""

    def __init__(self, report: Report) -> None:
        here = Path.cwd().resolve()
        self._root = repository_root(here) or here
        self._short: dict[Path, Path] = {self._root: Path()}
        """What stands for each absolute folder."""
        for text in dict.fromkeys(_paths_in(report)):
            for path in (Path(_usable(text)), Path(_usable(text)).absolute(), _real(text)):
                if path.is_absolute() and self._holder(path) is None:
                    self._learn(path)
        spellings = {spell(each) for each in self._short if each.name for spell in (str, Path.as_posix)}
        folders = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![\w./\\-])({folders})(?:([/\\])|(?![\w-]|\.\w))")

    def of(self, text: str) -> Path:
        path = _real(text)
        folder = self._root if path.is_relative_to(self._root) else self._holder(path)
        return self._short[folder] / path.relative_to(folder) if folder else Path(path.name)

    def within(self, value: T) -> T:
        """A copy of a text, a result or a report in which every path is short."""
        return cast(T, self._shortened(value))

    def _holder(self, path: Path) -> Path | None:
        return next(
            (folder for folder in (path, *path.parents) if folder.name and folder in self._short), None
        )

    def _learn(self, path: Path) -> None:
        # The parent, because a fix may name a new file beside this one.
        folder = path.parent if path.parent.name else path
        real = _real(str(folder))
        outside = Path(path.name if folder == path else "")
        self._short[folder] = real.relative_to(self._root) if real.is_relative_to(self._root) else outside

    def _shortened(self, value: Any) -> Any:
        if type(value) is str:
            return self._pattern.sub(self._replacement, value)
        if type(value) in (list, tuple):
            return type(value)(map(self._shortened, value))
        if isinstance(value, Record):
            return replace(value, **{name: self._shortened(part) for name, part in asdict(value).items()})
        if is_dataclass(value) and not isinstance(value, type):
            parts = (field.name for field in fields(value) if field.init)
            return replace(value, **{name: self._shortened(getattr(value, name)) for name in parts})
        return value

    def _replacement(self, found: re.Match[str]) -> str:
        short, slash = self._short[Path(found[1])], found[2] or ""
        return "" if slash and not short.name else short.as_posix() + slash


def _paths_in(report: Report) -> Iterator[str]:
    """The inputs first, since they hold most of the others."""
    yield from (*report.inputs, *report.checked_in.values())
    results = (*report.results, *(each.result for each in report.ignored))
    yield from (location.path for result in results for location in result.locations)
    yield from (*report.configs, *report.outputs)


def _usable(text: str) -> str:
    # A DEX file names its sources as it likes, and no file system takes a NUL or a lone surrogate.
    return _NOT_IN_A_PATH.sub("_", text)


def _real(text: str) -> Path:
    return Path(os.path.realpath(_usable(text)))
