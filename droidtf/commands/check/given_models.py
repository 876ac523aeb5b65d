"""`--model`: puts a file in the place of one of an app's assets, or of a model that it downloads."""

import os
from collections.abc import Mapping, Sequence
from copy import copy
from itertools import chain
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from droidtf.app.app import App
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.calls import Code
from droidtf.code.facts import Load, Run
from droidtf.commands.check.declared_models import name_among
from droidtf.commands.check.gather_apps import model_files
from droidtf.core.errors import InputError
from droidtf.core.records import Record, replace
from droidtf.io.blobs import Blob, FileBlob, StrPath

_RAW = "res/raw/"


class GivenModel(Record):
    name: str
    """What the app calls it: an asset, a file on the device, or the method that runs it."""
    file: FileBlob


def given_model(name: str | None, path: StrPath) -> GivenModel:
    file = FileBlob(path)
    if name and "://" in name:
        name = unquote(urlsplit(name).path).rpartition("/")[2]
    return GivenModel(name or file.name, file)


def parse_given(text: str) -> GivenModel:
    """`[NAME=]FILE`, where a URL and a path may both hold `=`."""
    splits = [(None, text), *((text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "=")]
    return given_model(*next((s for s in splits if os.path.isfile(s[1])), splits[-1]))  # noqa: PTH113


class Placement:
    """Over all the apps of a run, since each file need only belong to one of them."""

    def __init__(self, given: Sequence[GivenModel]) -> None:
        if len({each.name for each in given}) < len(given):
            raise InputError("two --model files go by one name; give each its own, as NAME=FILE")
        self._given = given
        self._placed: set[str] = set()
        self._choices: set[str] = set()

    def apply(self, app: App) -> tuple[App, list[str]]:
        """The app with the files that belong to it, and a sentence on each."""
        files = model_files(app) if self._given else {}
        places = {each: [key] for each in self._given if (key := _among(list(files), each.name))}
        self._choices.update(name for name in files if name.lower().endswith(_suffixes(self._given)))
        if downloads := [each for each in self._given if each not in places]:
            wanted, load_count = _wanted(app, files)
            self._choices.update(wanted)
            places |= {each: [key] for each in downloads if (key := _among(wanted, each.name))}
            if len(downloads) == 1 and wanted and load_count <= 1:
                places[downloads[0]] = wanted
        self._placed.update(each.name for each in places)
        for each, names in places.items():
            app = _with_file(app, each, names, files)
        return app, [f"{each.file} was checked as `{names[0]}`." for each, names in places.items()]

    def finish(self) -> None:
        """A file that was held against nothing must not look as if it had passed."""
        for each in (each for each in self._given if each.name not in self._placed):
            choices = ", ".join(f"`{name}`" for name in sorted(self._choices))
            advice = f"write NAME=FILE with one of {choices}" if choices else "no use of a model was found"
            raise InputError(f"--model {each.file}: nothing in the app is called `{each.name}`; {advice}")


def _suffixes(given: Sequence[GivenModel]) -> tuple[str, ...]:
    return tuple(PurePosixPath(each.file.name.lower()).suffix for each in given)


def _among(names: Sequence[str], name: str) -> str | None:
    """The name itself, or the only one that it is the end of."""
    exact = name_among(names, name)
    endings = [each for each in names if each.endswith((f"/{name}", f".{name}"))]
    raw = [each for each in names if each == _RAW + name.partition(".")[0]]
    return exact if exact in names else next((found[0] for found in (endings, raw) if len(found) == 1), None)


def _wanted(app: App, files: Mapping[str, object]) -> tuple[list[str], int]:
    """The names of the models that the code uses and the app lacks, and how many models those may be."""
    named: dict[str, None] = {}
    unnamed: dict[type, dict[tuple[str, object], None]] = {Run: {}, Load: {}}
    code, surroundings = Code(app), AppSurroundings(app, {})
    for call in chain(*code.find_calls(surroundings), code.find_cpp_calls(surroundings)):
        for context in call.contexts:
            for fact in (fact for fact in context.possibilities if isinstance(fact, Load | Run)):
                if fact.model is None:
                    unnamed[type(fact)][call.method, context.callers] = None
                elif not (fact.model.is_packaged and fact.model.key in files):
                    named[fact.model.key] = None
    runs, loads = unnamed[Run], unnamed[Load] if unnamed[Run] else {}
    methods = dict.fromkeys(method for method, _ in [*runs, *loads])
    return [*named, *methods], len(named) + min(len(runs), max(1, len(loads)))


def _with_file(app: App, given: GivenModel, names: Sequence[str], files: Mapping[str, Blob]) -> App:
    key, file = names[0], copy(given.file)
    if key in files:
        # The build would pack it as it packs the one that it replaces.
        file.compressed = files[key].compressed
        if key.startswith(_RAW):
            return replace(app, raw_resources={**app.raw_resources, key.removeprefix(_RAW): file})
        return replace(app, assets={**app.assets, key: file})
    key = given.name if given.name.lower().endswith(_suffixes([given])) else given.file.name
    key = f"downloaded/{key}" if key in app.assets else key
    stand_ins = {**app.stand_ins, **dict.fromkeys(names, key)}
    return replace(app, assets={**app.assets, key: file}, stand_ins=stand_ins)
