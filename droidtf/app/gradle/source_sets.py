"""The folders that one variant of one module takes its files from."""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path

from droidtf.app.gradle.module import Module
from droidtf.app.gradle.script.configuration import Collection, Configuration
from droidtf.app.gradle.script.library import as_path
from droidtf.app.gradle.script.values import Setting, as_text
from droidtf.app.gradle.tree import is_same_folder
from droidtf.app.gradle.variants import Variant
from droidtf.core.records import Record
from droidtf.core.remembering import remembered

_FOLDERS = "srcDirs|srcDir|directories"
_DEFAULTS = {"mlModels": "ml"}
MULTIPLATFORM_SETS = ("androidMain", "commonMain")


class Part(Record, dict=True):
    """A module in one of its variants."""

    module: Module
    variant: Variant

    @property
    def configuration(self) -> Configuration:
        return self.module.configuration

    @cached_property
    def answers(self) -> dict[Hashable, object]:
        """Variants with the same source sets have the same folders."""
        return _answers_for(self.module, self._source_sets)

    @remembered
    def folders(self, kind: str) -> list[Path]:
        """The folders of `jniLibs`, `assets`, `java` and their like, the strongest first."""
        texts = (text for collection in self._collections(kind) for text in reversed(collection.texts))
        return list(dict.fromkeys(filter(None, map(self._path, texts))))

    @remembered
    def dropped_folders(self, kind: str) -> list[tuple[Path, Setting]]:
        """The folders that an assignment replaced, each with that assignment."""
        kept = self.folders(kind)
        dropped = (item for collection in self._collections(kind) for item in collection.dropped)
        return [
            (folder, item.setting)
            for item in dropped
            if item.setting
            and (folder := self._path(item.text))
            and not any(is_same_folder(folder, each) for each in kept)
        ]

    @remembered
    def doubts(self, kind: str) -> list[Setting]:
        """The settings of these folders that could not be followed."""
        understood = (f"android.sourceSets.*.{kind}.{_FOLDERS}", "android.packaging|packagingOptions")
        strays = [
            setting
            for setting in self.configuration.strays(kind, *understood)
            if {"sourceSets", "sources", *_FOLDERS.split("|")}.intersection(setting.path)
            and setting.path[0] not in ("kotlin", "sourceSets")
        ]
        return [doubt for collection in self._collections(kind) for doubt in collection.doubts] + strays

    def manifest(self) -> Path | None:
        stated = self.configuration.scalar("android.sourceSets.main.manifest.srcFile")
        return as_path(stated or f"{self._root('main')}/AndroidManifest.xml", self.module.folder)

    def _collections(self, kind: str) -> list[Collection]:
        return [
            self.configuration.collection(
                f"android.sourceSets.{name}.{kind}.{_FOLDERS}",
                defaults=[f"{self._root(name)}/{_DEFAULTS.get(kind, kind)}"],
            )
            for name in self._source_sets
        ]

    @cached_property
    def _source_sets(self) -> tuple[str, ...]:
        return tuple(filter(self.module.may_have, (*self.variant.source_sets, *MULTIPLATFORM_SETS)))

    def _root(self, source_set: str) -> str:
        stated = self.configuration.scalar(f"android.sourceSets.{source_set}.root")
        return as_text(stated) or f"src/{source_set}"

    def _path(self, text: str) -> Path | None:
        return as_path(text, self.module.folder)


@remembered
def _answers_for(module: Module, source_sets: tuple[str, ...]) -> dict[Hashable, object]:
    return {}
