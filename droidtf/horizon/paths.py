"""Finds the files that a config names, which it often does as the toolchain's container sees them."""

import difflib
import os
from collections import Counter
from pathlib import Path, PurePosixPath, PureWindowsPath

from droidtf.core.errors import InputError
from droidtf.core.records import Record
from droidtf.images.tensor_files import folder_entries

_LEAST_LIKENESS = 0.6
_MOST_SIBLINGS = 3


class Lookup(Record):
    path: Path
    """Where the file is, or else where it would be."""
    found: bool
    guessed: bool
    """`path` is a guess at what the config means, so not finding it proves nothing."""


class Sibling(Record):
    path: Path
    files: int
    usual_size: int


def look_up(written: str, config: Path) -> Lookup:
    pure = PurePosixPath(written.replace("\\", "/"))
    if pure.is_absolute() or PureWindowsPath(written).drive:
        return _look_up_absolute(pure, config)
    beside = config.parent / pure
    # People also write paths from the folder in which they run the toolchain.
    if not _exists(beside) and _exists(Path(pure)):
        return Lookup(Path(pure).absolute(), True, True)
    return Lookup(beside, _exists(beside), False)


def _look_up_absolute(pure: PurePosixPath, config: Path) -> Lookup:
    """A container mounts the project somewhere else, so try each tail of the path above the config."""
    own, roots = Path(pure), config.absolute().parents
    if _exists(own) or own.is_relative_to(roots[0]):
        return Lookup(own, _exists(own), False)
    tails = [PurePosixPath(*pure.parts[start:]) for start in range(1, len(pure.parts) - 1)]
    # A bare name is too weak a match anywhere but beside the config.
    places = [*(root / tail for tail in tails for root in roots), config.parent / pure.name]
    if place := next(filter(_exists, places), None):
        return Lookup(place, True, True)
    return Lookup(next(place for place in places if _exists(place.parent)), False, True)


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (Path raises on a name that is too long)


def similar_folders(folder: Path) -> list[Sibling]:
    """The folders beside `folder` that have files and a name like its own, the most alike first."""
    try:
        others = [
            other for other in folder_entries(folder.parent) if other.name != folder.name and other.is_dir()
        ]
    except (InputError, ValueError):
        return []
    likeness = {other: _likeness(folder.name.lower(), other.name.lower()) for other in others}
    alike = sorted(
        (other for other in others if likeness[other] >= _LEAST_LIKENESS), key=lambda o: -likeness[o]
    )
    return list(filter(None, map(_sibling, alike[:_MOST_SIBLINGS])))


def _likeness(name: str, other: str) -> float:
    ratio = difflib.SequenceMatcher(None, name, other).ratio()
    return max(ratio, _LEAST_LIKENESS) if name.startswith(other) or other.startswith(name) else ratio


def _sibling(folder: Path) -> Sibling | None:
    try:
        sizes = Counter(file.stat().st_size for file in folder.iterdir() if file.is_file())
    except OSError:
        return None
    return Sibling(folder, sizes.total(), sizes.most_common(1)[0][0]) if sizes else None
