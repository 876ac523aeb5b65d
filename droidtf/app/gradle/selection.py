"""Chooses the modules and variants to check."""

import os
from collections.abc import Iterator
from pathlib import Path

from droidtf.app.app import App
from droidtf.app.frameworks import project_around, with_framework
from droidtf.app.gradle.assembly import assemble
from droidtf.app.gradle.dependencies import read_dependencies
from droidtf.app.gradle.discovery import BUILD_SCRIPTS, find_scripts, root_of
from droidtf.app.gradle.module import Module
from droidtf.app.gradle.source_sets import Part
from droidtf.app.gradle.tree import first_file, shown
from droidtf.app.gradle.variants import Variant, read_variants
from droidtf.app.gradle.workspace import Workspace
from droidtf.app.unreadable import skipped
from droidtf.core.findings import Unchecked
from droidtf.core.records import Record, replace
from droidtf.io.blobs import StrPath
from droidtf.io.paths import absolute
from droidtf.io.progress import track


class Target(Record):
    """A module that is checked on its own."""

    module: Module
    workspace: Workspace

    @property
    def variants(self) -> list[Variant]:
        return read_variants(self.module.configuration)

    def apps(self, variant: str | None) -> list[App]:
        return [self._assemble(chosen) for chosen in track(self._choose(variant), "Reading variants")]

    def one_app(self, variant: str | None) -> App:
        """Where several variants or none fit the name, the result says that it is a guess."""
        first, *others = self._choose(variant) or [Variant(variant or "release", guessed=True)]
        return self._assemble(replace(first, guessed=True) if others else first)

    def _choose(self, name: str | None) -> list[Variant]:
        variants = self.variants
        exact = [variant for variant in variants if name and variant.name.lower() == name.lower()]
        called = exact or [variant for variant in variants if name is None or variant.is_called(name)]
        return [variant for variant in called if not variant.debuggable] or called or self._unseen(name or "")

    def _unseen(self, name: str) -> list[Variant]:
        """`prodRelease`, where a plugin that was not followed may declare the flavour `prod`."""
        return [
            replace(variant, flavours=(name[: -len(variant.build_type)],), guessed=True)
            for variant in self.variants
            if (self.module.blind_spots or variant.guessed)
            and not variant.flavours
            and name.lower().endswith(variant.build_type.lower())
        ][:1]

    def _assemble(self, variant: Variant) -> App:
        project = project_around(self.module.folder, variant.name)
        app = assemble(Part(self.module, variant), self.workspace, project.coordinates if project else ())
        return with_framework(app, project)


def find_targets(top: StrPath) -> tuple[list[Target], list[Unchecked]]:
    """The app modules of each build below `top`; without any, the libraries that no other one uses.

    With them, whatever could not be read and might have been one.
    """
    found: dict[Path, list[Path]] = {}
    unchecked = []
    for script, _, problem in find_scripts(top):
        if problem:
            unchecked.append(skipped(shown(script), problem))
        else:
            found.setdefault(root_of(script.parent), []).append(script.parent)
    workspaces = [Workspace(root) for root in found]
    # A build that lies wholly in `top` brings each module that it includes, wherever that is.
    whole = [workspace for workspace in workspaces if workspace.folder.is_relative_to(absolute(top))]
    included = {os.path.realpath(folder) for workspace in whole for folder in workspace.included.values()}
    targets: dict[str, Target] = {}
    for workspace in workspaces:
        folders = [folder for folder in found[workspace.folder] if os.path.realpath(folder) not in included]
        if workspace in whole:
            folders += workspace.included.values()
            unchecked += workspace.absent_modules()
        modules = [folder for folder in sorted(set(folders)) if first_file(folder, *BUILD_SCRIPTS)]
        for target in _targets(workspace, modules):
            targets.setdefault(os.path.realpath(target.module.folder), target)
        unchecked += workspace.unchecked
    return list(targets.values()), unchecked


def _targets(workspace: Workspace, folders: list[Path]) -> list[Target]:
    def android(candidates: list[Path]) -> list[Target]:
        return [
            Target(module, workspace)
            for module in map(workspace.module, track(candidates, "Reading modules"))
            if module.is_android
        ]

    # A module that the settings leave out is a leftover, unless it is all that there is to check.
    targets = android([folder for folder in folders if workspace.includes(folder)]) or android(folders)
    if applications := [target for target in targets if target.module.is_application]:
        return applications
    used = {module for target in targets for module in _used_by(target)}
    return [target for target in targets if target.module not in used] or targets


def _used_by(target: Target) -> Iterator[Module]:
    dependencies = read_dependencies(Part(target.module, target.variants[0]), target.workspace)
    return (part.module for part in dependencies.parts[1:])
