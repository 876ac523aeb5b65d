"""An app's code, in each form that it comes in, and the calls into inference runtimes that it makes."""

from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import PurePath

from droidtf.app.app import App
from droidtf.app.framework import FrameworkProject
from droidtf.app.unreadable import Tolerant
from droidtf.code.app_assets import AppSurroundings
from droidtf.code.engine.engine import Engine
from droidtf.code.facts import Call, LabelList
from droidtf.code.frontends.dex.program import DexProgram
from droidtf.code.platforms.jvm.entry_points import AndroidEntryPoints
from droidtf.code.platforms.jvm.platform import JVM
from droidtf.code.variants import SharedWork
from droidtf.core import registry
from droidtf.core.findings import Location, Unchecked
from droidtf.core.records import replace


def _source_engine(app: App, known: Collection[str], shared: SharedWork) -> Engine:
    from droidtf.code.frontends.source.program import SourceProgram

    program = SourceProgram(app.source_files, known, shared.shelf)
    return Engine(program, JVM.dialect, JVM.apis, AndroidEntryPoints)


def _jvm_engines(app: App, shared: SharedWork) -> Iterator[Engine]:
    """The source first, whose locations say more."""
    if app.source_files:
        apis = JVM.apis
        outer_classes = {name.partition("$")[0] for name in apis.classes}
        generated = (name for names in apis.generators for name in names(app.manifest.package, app.assets))
        signs = (name for each in registry.runtimes().values() for name in each.signs.get("packages", ()))
        known = apis.classes.union(outer_classes, [s for s in signs if s[-1] != "."], generated)
        yield shared.engine("jvm", app, app.source_files, partial(_source_engine, app, known, shared), known)
    if app.dex_files:
        yield Engine(
            DexProgram(app.dex_files, app.mapping, JVM.apis.owns, JVM.apis.followed_when_minified),
            JVM.dialect,
            JVM.apis,
            AndroidEntryPoints,
        )


def _dart_engine(project: FrameworkProject) -> Engine:
    from droidtf.code.frontends.dart.program import DartProgram
    from droidtf.code.platforms.dart.platform import DART

    known = DART.apis.classes.union(f"{owner}.{name}" for owner, name in DART.apis.functions)
    return Engine(DartProgram(project.sources, known), DART.dialect, DART.apis)


def _js_engine(project: FrameworkProject) -> Engine:
    from droidtf.code.frontends.js.program import JsProgram
    from droidtf.code.platforms.js.platform import JS

    return Engine(JsProgram(project), JS.dialect, JS.apis)


_FRAMEWORK_ENGINES = {"dart": _dart_engine, "js": _js_engine}


def _has_listed_calls(project: FrameworkProject) -> bool:
    listing = (each for each in registry.runtimes().values() if project.platform in each.listed_calls)
    patterns = [pattern for runtime in listing for pattern in runtime.signs["plugins"]]
    return any(fnmatchcase(plugin.name, pattern) for plugin in project.plugins for pattern in patterns)


class Code:
    def __init__(self, app: App, shared: SharedWork | None = None) -> None:
        self._build, self._reader = app.build, Tolerant()
        self._source_files = app.source_files
        shared = shared or SharedWork()
        self.jvm_engines = list(_jvm_engines(app, shared))
        self.engines = [*self.jvm_engines]
        """One for each form of the code. Each platform adds its own here."""
        project = app.framework
        plugins = [plugin.runtime for plugin in project.plugins if plugin.runtime] if project else []
        if project and (plugins or _has_listed_calls(project)):
            make = partial(_FRAMEWORK_ENGINES[project.platform], project)
            self.engines.append(shared.engine(project.platform, app, project.sources.values(), make))
        # A plugin's Java only passes on the calls that are followed in the app's own language.
        self._plugin_code = tuple(package for each in plugins for package in each.signs.get("packages", ()))

    def find_calls(self, surroundings: AppSurroundings) -> Iterator[list[Call]]:
        found = (engine.find_calls(surroundings) for engine in self.engines)
        return ([call for call in calls if not call.method.startswith(self._plugin_code)] for calls in found)

    def find_cpp_calls(self, surroundings: AppSurroundings) -> list[Call]:
        """These are no other form of the calls above, but more calls."""
        if not (self._build and self._build.builds_native_code):
            return []
        from droidtf.code.cpp.calls import find_cpp_calls

        java = next(iter(self.jvm_engines), None)
        return find_cpp_calls(self._build.native_sources(), java, surroundings, self._reader)

    def find_label_lists(self, surroundings: AppSurroundings) -> Iterator[LabelList]:
        seen = (each for e in self.engines for each in e.observe(surroundings, e.apis.text_openers))
        return (fact for each in seen for fact in each.facts if isinstance(fact, LabelList))

    def extends_a_runtime(self) -> bool:
        """Whether it may give a runtime more ops."""
        return any(e.index.invocations(n, owners) for e in self.engines for owners, n in e.apis.extenders)

    def first_class_in(self, prefixes: Iterable[str]) -> str | None:
        named = (engine.program.classes_named(prefix) for prefix in prefixes for engine in self.engines)
        return next((name for names in named for name in names), None)

    def in_source(self, location: Location) -> Location:
        """DEX names a source file by its package. Where the sources are at hand, give its real path."""
        parts = PurePath(location.path).parts
        namesakes = self._sources.get(parts[-1], []) if parts else []
        paths = [path for path in namesakes if PurePath(path).parts[-len(parts) :] == parts]
        if not paths and location.entry is None and location.line:
            paths = namesakes
        return replace(location, path=paths[0]) if len(paths) == 1 else location

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for file in self._source_files:
            paths.setdefault(file.name, []).append(file.path)
        return paths

    def problems(self) -> list[Unchecked]:
        problems = (problem for engine in self.engines for problem in engine.problems())
        return [*problems, *dict.fromkeys(self._reader.unchecked)]
