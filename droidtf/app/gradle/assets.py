"""Which assets a variant packages, and under which names."""

import gzip
import io
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from droidtf.app.build import OmittedAsset
from droidtf.app.gradle.archives import Archives
from droidtf.app.gradle.module import Module
from droidtf.app.gradle.source_sets import Part
from droidtf.app.gradle.tree import files_below
from droidtf.app.unreadable import Tolerant
from droidtf.core import limits
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import Record, replace
from droidtf.core.remembering import remembered
from droidtf.io.blobs import Blob

_IGNORED = "android.aaptOptions|androidResources.ignoreAssetsPattern|ignoreAssetsPatterns|ignoreAssets"
_IGNORED_BY_DEFAULT = "!.svn:!.git:!.ds_store:!*.scc:.*:<dir>_*:!CVS:!thumbs.db:!picasa.ini:!*~"
_CHUNK_BYTES = 2**20


@dataclass
class Assets:
    packaged: dict[str, Blob] = field(default_factory=dict)
    omitted: dict[str, OmittedAsset] = field(default_factory=dict)
    """By the name that the file's place suggests."""
    doubts: list[Location] = field(default_factory=list)


def read_assets(parts: Sequence[Part], files: Archives, published: Archives, reader: Tolerant) -> Assets:
    """A module's pattern sifts its own folders, and the app's everything.

    Of two files with one name, the first wins: the app's, a file dependency's, a module's, a repository's.
    """
    assets, app = Assets(), _Ignoring.of(parts[0])

    def add(found: Mapping[str, Blob], *sieves: _Ignoring) -> None:
        for name, blob in found.items():
            if reason := next(filter(None, (sieve.reason(name) for sieve in dict.fromkeys(sieves))), None):
                assets.omitted.setdefault(name, OmittedAsset(blob, *reason))
            elif not name.lower().endswith(".gz"):
                assets.packaged.setdefault(name, blob)
            elif unpacked := reader.read(_Gunzipped, blob):
                assets.packaged.setdefault(name[:-3], unpacked)
                advice = f'load "{name[:-3]}", and do not unpack it again'
                assets.omitted.setdefault(name, OmittedAsset(blob, f"unpacks it into `{name[:-3]}`", advice))

    for part in parts:
        own = _Ignoring.of(part)
        assets.doubts += own.doubts
        for folder in part.folders("assets"):
            found, unread = _files_in(part.module, folder, hidden=".*" not in own.patterns)
            reader.unchecked += unread
            add(found, own, app)
        for name, blob in _bindable_models(part.folders("mlModels"), reader):
            if _may_bind_models(part):
                add({name: blob}, _Ignoring(), own, app)
            else:
                advice = "move it to src/main/assets, or set buildFeatures.mlModelBinding = true"
                assets.omitted.setdefault(
                    name, OmittedAsset(blob, "packages ml/ only for model binding", advice)
                )
        if part is parts[0]:
            add(files.assets, app)
    add(published.assets, app)
    return replace(assets, packaged=dict(sorted(assets.packaged.items())))


@remembered
def _files_in(_: Module, folder: Path, *, hidden: bool) -> tuple[dict[str, Blob], list[Unchecked]]:
    """Variants get the same blobs, and so share what is known of each."""
    reader = Tolerant()
    return files_below(folder, reader, hidden=hidden), reader.unchecked


def _bindable_models(folders: Sequence[Path], reader: Tolerant) -> Iterator[tuple[str, Blob]]:
    for folder in folders:
        yield from files_below(folder, reader).items()


def _may_bind_models(part: Part) -> bool:
    stated = part.configuration.strays("mlModelBinding")
    if not stated:
        return bool(part.module.blind_spots) or part.module.is_on(
            "android.defaults.buildfeatures.mlmodelbinding"
        )
    return stated[-1].values != (False,) or not stated[-1].certain


class _Ignoring(Record, dict=True):
    """An `ignoreAssetsPattern`."""

    text: str = _IGNORED_BY_DEFAULT
    doubts: tuple[Location, ...] = ()

    @classmethod
    def of(cls, part: Part) -> "_Ignoring":
        """One that the scripts leave open is taken to drop only hidden files."""
        stated = part.configuration.collection(_IGNORED)
        unfollowed = stated.doubts + part.configuration.strays(_IGNORED.rpartition(".")[2], _IGNORED)
        if unfollowed:
            return cls(".*", tuple(replace(each.location, label="the ignored assets") for each in unfollowed))
        return cls(":".join(stated.texts)) if any(stated.texts) else cls()

    @cached_property
    def patterns(self) -> list[str]:
        return [pattern.removeprefix("!") for pattern in self.text.split(":") if pattern]

    def reason(self, path: str) -> tuple[str, str] | None:
        """What the build does with the file, and how to mend that; `None` if it keeps it."""
        *folders, file = path.split("/")
        for kind, name in (*(("<dir>", folder) for folder in folders), ("<file>", file)):
            for pattern in self.patterns:
                if _fits(pattern.lower().removeprefix(kind), name.lower()):
                    source = "its default" if self.text == _IGNORED_BY_DEFAULT else "the"
                    advice = f"rename `{name}`, and change the name that the app loads"
                    return f"drops `{name}`, which fits `{pattern}` in {source} ignoreAssetsPattern", advice
        return None


def _fits(pattern: str, name: str) -> bool:
    """A star counts only at the start, or else at the end."""
    if pattern.startswith("*"):
        return name.endswith(pattern[1:])
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


class _Gunzipped(Blob):
    """What the build packages as `x`, for a file `x.gz`."""

    def __init__(self, packed: Blob) -> None:
        self.path, self.entry, self.member = packed.path, packed.entry, packed.member
        self._packed, self.size = packed, 0
        try:
            with self.open() as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    self.size += len(chunk)
                    limits.enforce(self.size, limits.inflated_entry_bytes(packed.size), "bytes", str(packed))
        except (OSError, EOFError, zlib.error):
            raise InputError(f"{packed}: is not a whole gzip file, so the build cannot unpack it") from None

    @property
    def name(self) -> str:
        return self._packed.name[:-3]

    def open(self) -> BinaryIO:
        return io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(self._packed.read())))
