"""One Gradle build: its settings script, its root project and the modules that it includes."""

import re
from collections import ChainMap
from collections.abc import Hashable
from functools import cached_property, partial
from pathlib import Path

from droidtf.app.frameworks import applies_framework
from droidtf.app.gradle.discovery import BUILD_SCRIPTS, SETTINGS_SCRIPTS
from droidtf.app.gradle.module import Module, declared_plugins
from droidtf.app.gradle.properties import read_catalog, read_properties
from droidtf.app.gradle.repositories import local_repositories
from droidtf.app.gradle.script.configuration import Configuration
from droidtf.app.gradle.script.evaluator import Evaluator, SharedBlock
from droidtf.app.gradle.script.library import as_path
from droidtf.app.gradle.script.parser import parse
from droidtf.app.gradle.script.syntax import Block
from droidtf.app.gradle.script.tokens import ScriptError
from droidtf.app.gradle.script.values import Closure, Project, Reference, Value
from droidtf.app.gradle.tree import blob_at, files_below, first_file, optional_file, shown
from droidtf.app.unreadable import Tolerant
from droidtf.core import registry
from droidtf.core.errors import InputError
from droidtf.core.findings import Location, Subject, Unchecked
from droidtf.core.records import replace
from droidtf.core.releases import Version, parse_version
from droidtf.core.remembering import remembered
from droidtf.io.blobs import Blob

_UNREADABLE = (ScriptError, InputError, RecursionError)
_PUBLIC_PLUGINS = re.compile(
    r"(com\.android|com\.google|org\.jetbrains|org\.gradle|androidx|dagger|de\.undercouch)\."
    r"|(android(-library)?|(kotlin|java|maven)[\w-]*|signing|jacoco|idea|eclipse|checkstyle|pmd|base)$"
)
# These frameworks' plugins set ABI filters and add assets.
_FRAMEWORK_PLUGINS = ("dev.flutter.", "com.facebook.react")
_PACKAGING_WORDS = re.compile(
    r"(?i)abi_?Filter|jniLibs|asset|noCompress|mlModel|flavor|sourceSet|packaging|splits|project\(|files?(Tree)?\("
    + "".join(f"|{word}" for runtime in registry.runtimes().values() for word in runtime.keywords)
)
_INCLUDE = "include|includeFlat"
_HOOK = "droidtf.gradle"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.answers: dict[Hashable, object] = {}
        self._reader = Tolerant()
        self._project = Project(folder, folder.name, ChainMap({}, self._properties(folder)))
        self._modules: dict[Path, Module] = {}
        self._shared_blocks: list[SharedBlock] = []
        evaluator = Evaluator(self._project, _load)
        self._settings_unread = self._run_own(evaluator, folder, SETTINGS_SCRIPTS)
        self._settings = Configuration(evaluator.settings)
        self._read_catalogs()
        self._read_build_logic_constants()
        self._modules[folder] = self._configure(self._project)

    @property
    def unchecked(self) -> list[Unchecked]:
        """The files of the build that could not be read so far."""
        return self._reader.unchecked

    def module(self, folder: Path) -> Module:
        if folder not in self._modules:
            properties = ChainMap({}, self._properties(folder), *self._project.properties.maps)
            self._modules[folder] = self._configure(Project(folder, folder.name, properties, self._project))
        return self._modules[folder]

    @remembered
    def module_at(self, project_path: str) -> Module | None:
        folder = self.folder_of(project_path)
        return self.module(folder) if first_file(folder, *BUILD_SCRIPTS) else None

    def folder_of(self, project_path: str) -> Path:
        """Where the project `:a:b` is."""
        name = project_path.strip(":")
        for setting in self._settings.changes("project.*.projectDir"):
            if setting.path[1].strip(":") == name and setting.values:
                return as_path(setting.values[0], self.folder) or self.folder / name
        is_flat = name in self._settings.collection("includeFlat").texts
        return as_path(name.replace(":", "/"), self.folder.parent if is_flat else self.folder) or self.folder

    @cached_property
    def included(self) -> dict[str, Path]:
        """The folder of each project that the settings are seen to include, wherever it lies."""
        return {path: self.folder_of(path) for path in self._settings.collection(_INCLUDE).texts}

    def absent_modules(self) -> list[Unchecked]:
        """Such as a submodule that was not checked out. A project that only groups others needs no script."""
        holders = {above for folder in self.included.values() for above in folder.parents}
        settings = Location(shown(first_file(self.folder, *SETTINGS_SCRIPTS) or self.folder), role="build")
        reason = "the settings include this module, but its build script was not found, so it was not read"
        return [
            Unchecked("unchecked-build", Subject(path.strip(":"), "module"), reason, (settings,))
            for path, folder in self.included.items()
            if folder not in holders and not first_file(folder, *BUILD_SCRIPTS)
        ]

    def path_of_accessor(self, accessor: tuple[str, ...]) -> str:
        """The path of the project that `projects.coreMl` names."""
        wanted = ":".join(accessor).lower()
        return self._paths_by_accessor.get(wanted, wanted)

    @cached_property
    def _paths_by_accessor(self) -> dict[str, str]:
        paths = list(self.included)
        return {re.sub("[-_]", "", path.strip(":")).lower(): path for path in reversed(paths)}

    def includes(self, folder: Path) -> bool:
        """Whether the build may have a module in `folder`."""
        included = self._settings.collection(_INCLUDE)
        if not included.items or included.doubts or self._settings_unread:
            return True
        return folder in (self.folder, *self.included.values())

    def agp_version(self, module: Module) -> Version | None:
        """The version of the Android Gradle Plugin, if the scripts state it."""
        for configuration in (module.configuration, self._modules[self.folder].configuration, self._settings):
            for text in configuration.collection("buildscript.dependencies.classpath").texts:
                if text.startswith("com.android.tools.build:gradle:"):
                    return parse_version(text.rpartition(":")[2])
            for plugin in declared_plugins(configuration):
                if plugin.id.startswith("com.android.") and plugin.version:
                    return parse_version(plugin.version)
        return None

    def repositories(self, module: Module) -> list[Path]:
        """The Maven repositories of the module and of the settings that are folders."""
        own = local_repositories(module.configuration, module.folder)
        return [*own, *local_repositories(self._settings, self.folder)]

    def _run_own(self, evaluator: Evaluator, folder: Path, names: tuple[str, ...]) -> list[Location]:
        """Run a folder's script. One that fails is named even if no app is seen to use it: it may be one."""
        unread = _run(evaluator, first_file(folder, *names))
        if unread:
            reason = "a script could not be read, and may change what is packaged; check the built APK or AAB"
            self.unchecked.append(
                Unchecked("unchecked-build", Subject(folder.name, "scripts"), reason, tuple(unread))
            )
        return unread

    def _properties(self, folder: Path) -> dict[str, Value]:
        file = optional_file(folder / "gradle.properties", self._reader)
        return self._reader.read(read_properties, file) or {}

    def _read_catalogs(self) -> None:
        files = {"libs": self.folder / "gradle" / "libs.versions.toml"}
        for setting in self._settings.changes("dependencyResolutionManagement.versionCatalogs.*.from"):
            if setting.values and isinstance(file := setting.values[0], Path):
                files[setting.path[2]] = file
        for name, file in files.items():
            if blob := optional_file(file, self._reader):
                entries = self._reader.read(partial(read_catalog, name), blob) or {}
                self._project.constants.update({(name,): Reference((name,)), **entries})

    @cached_property
    def _build_logic(self) -> dict[str, Path]:
        """The sources of `buildSrc` and of included builds, by file name."""
        included = self._settings.collection("includeBuild").texts
        included += self._settings.collection("pluginManagement.includeBuild").texts
        folders = filter(None, (as_path(name, self.folder) for name in ("buildSrc", *included)))
        suffixes = (".kt", ".kts", ".gradle", ".groovy", ".java")
        return {
            name.rpartition("/")[2]: folder / name
            for folder in folders
            for name in files_below(folder, self._reader, suffixes, skip=lambda path: path.name == "build")
            if "src/main/" in name
        }

    def _read_build_logic_constants(self) -> None:
        """Kotlin objects such as `Versions`. Read twice, since one may use another from a later file."""
        files = [file for name, file in self._build_logic.items() if name.endswith(".kt")]
        constants: dict[str, Value] = {}
        for script in [script for file in files if (script := _load(file))] * 2:
            try:
                constants |= Evaluator(self._project, _load).declare(script, constants)
            except _UNREADABLE:
                continue  # Its constants stay unknown, which is reported where a script uses one.
        self._project.properties.maps.append(constants)

    def _configure(self, project: Project) -> Module:
        evaluator = Evaluator(project, _load)
        blind_spots = []
        for shared in self._shared_blocks:
            if shared.project_path is None or self.folder_of(shared.project_path) == project.folder:
                blind_spots += _run(evaluator, shared.block, certain=shared.certain)
        blind_spots += self._run_own(evaluator, project.folder, BUILD_SCRIPTS)
        blind_spots += self._apply_plugins(evaluator)
        if project is self._project:
            self._shared_blocks = evaluator.shared_blocks
        configuration = Configuration(evaluator.settings)
        blind_spots += [*_unread_scripts(configuration), *self._calls_into_classes(configuration)]
        blind_spots = [spot for spot in blind_spots if not applies_framework(project.folder, spot)]
        return Module(project.folder, self.folder, configuration, tuple(blind_spots), project.properties)

    def _calls_into_classes(self, configuration: Configuration) -> list[Location]:
        """Such as `Setup.android(project)`, where `Setup` is a class of the build's own."""
        return [
            replace(setting.location, label=f"a call of {'.'.join(setting.path)}")
            for setting in configuration.settings
            if any(isinstance(value, Project) for value in setting.values)
            and any(setting.path[0] + suffix in self._build_logic for suffix in (".groovy", ".java"))
            and self._classes_matter
        ]

    def _apply_plugins(self, evaluator: Evaluator) -> list[Location]:
        """Follow the build's own script plugins; return the places of plugins that may change anything."""
        blind_spots = []
        done: set[str] = set()
        while pending := [
            plugin
            for plugin in declared_plugins(Configuration(evaluator.settings))
            if plugin.applied and plugin.id not in done
        ]:
            plugin = pending[0]
            done.add(plugin.id)
            scripts = (self._build_logic.get(plugin.id + suffix) for suffix in (".gradle", ".gradle.kts"))
            if script := next(filter(None, scripts), None):
                # A plugin acts before the script that applies it.
                later = evaluator.settings
                evaluator.settings = []
                blind_spots += _run(evaluator, script)
                evaluator.settings += later
            elif plugin.id.startswith(_FRAMEWORK_PLUGINS) or self._may_be_own_plugin(plugin.id):
                blind_spots.append(replace(plugin.setting.location, label=f"the plugin {plugin.id}"))
        return blind_spots

    def _may_be_own_plugin(self, plugin_id: str) -> bool:
        return self._classes_matter and not _PUBLIC_PLUGINS.match(plugin_id)

    @cached_property
    def _classes_matter(self) -> bool:
        """Whether the build has classes of its own, and its logic names anything that droidtf reads."""
        text = "\n".join(
            self._reader.read(Blob.text, blob_at(file)) or "" for file in self._build_logic.values()
        )
        has_classes = "Plugin<" in text or any(
            name.endswith((".groovy", ".java")) for name in self._build_logic
        )
        return has_classes and _PACKAGING_WORDS.search(text) is not None


def _read(file: Path) -> Closure:
    return Closure(
        parse(blob_at(file).text(), kotlin=file.suffix in (".kts", ".kt")), ChainMap(), shown(file)
    )


def _load(file: Path) -> Closure | None:
    if file.name == _HOOK:
        return Closure(Block(()), ChainMap(), shown(file))
    try:
        return _read(file)
    except _UNREADABLE:
        return None


def _run(evaluator: Evaluator, script: Path | Closure | None, *, certain: bool = True) -> list[Location]:
    """Run a script; return its place if it cannot be followed."""
    if script is None:
        return []
    try:
        evaluator.run(_read(script) if isinstance(script, Path) else script, certain=certain)
    except _UNREADABLE as error:
        why = "it nests too deeply" if isinstance(error, RecursionError) else error
        path = shown(script) if isinstance(script, Path) else script.script
        return [Location(path, label=f"cannot be read: {why}", role="build")]
    return []


def _unread_scripts(configuration: Configuration) -> list[Location]:
    return [
        replace(setting.location, label="applies a script that cannot be read")
        for setting in configuration.changes("apply")
        if "from" in setting.options
    ]
