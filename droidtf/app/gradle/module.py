"""One Gradle module, and what kind it is."""

import os
import re
from collections.abc import Hashable, Mapping
from functools import cached_property
from pathlib import Path

from droidtf.app.gradle.discovery import BUILD_SCRIPTS
from droidtf.app.gradle.script.configuration import Configuration
from droidtf.app.gradle.script.values import Reference, Setting, Unknown, Value, as_text
from droidtf.app.gradle.tree import first_file, shown
from droidtf.core.findings import Location
from droidtf.core.records import Record, field

# Convention plugins and catalog aliases are named after the plugins that they apply.
_APPLICATION_PLUGIN = re.compile(r"(?i)^android$|android[.-]?application")
_LIBRARY_PLUGIN = re.compile(r"(?i)android[.-]?(library|dynamic)|com\.android\.kotlin\.multiplatform")
_ANDROID_FILES = ("AndroidManifest.xml", "jniLibs", "assets")


class Module(Record, eq=False, dict=True):
    folder: Path
    root: Path
    """The folder of the root project."""
    configuration: Configuration
    blind_spots: tuple[Location, ...]
    """Scripts and plugins that configure the module and could not be read. They may set anything."""
    properties: Mapping[str, Value]
    """Those of `gradle.properties` and `ext`."""
    answers: dict[Hashable, object] = field(default_factory=dict)
    """For what each variant of each app would ask again."""

    def is_on(self, name: str, *, default: bool = False) -> bool:
        """Whether a property that switches something of the Android plugin's is `true`."""
        stated = as_text(self.properties.get(name))
        return default if stated is None else stated.strip().lower() == "true"

    def may_have(self, source_set: str) -> bool:
        """Whether a source set has a folder or a setting. Most that a variant could have do not."""
        names = self._source_sets
        return names is None or source_set == "main" or source_set.lower() in names

    @cached_property
    def _source_sets(self) -> set[str] | None:
        paths = [each.path for each in self.configuration.settings if "sourceSets" in each.path]
        if any({"*", "?"}.intersection(path) for path in paths):
            return None
        try:
            folders = os.listdir(self.folder / "src")  # noqa: PTH208
        except (OSError, ValueError):
            return None
        return {name.lower() for name in (*folders, *(word for path in paths for word in path))}

    @cached_property
    def location(self) -> Location:
        return Location(shown(first_file(self.folder, *BUILD_SCRIPTS) or self.folder), role="build")

    @cached_property
    def plugins(self) -> list[str]:
        declared = declared_plugins(self.configuration)
        return [plugin.id for plugin in declared if plugin.applied]

    @property
    def is_application(self) -> bool:
        if any(map(_APPLICATION_PLUGIN.search, self.plugins)):
            return True
        if any(map(_LIBRARY_PLUGIN.search, self.plugins)):
            return False
        has_id = self.configuration.find("android.defaultConfig.applicationId")
        return bool(has_id) or (not self.plugins and self.is_android)

    @property
    def is_android(self) -> bool:
        return (
            any(setting.path[0] == "android" and setting.certain for setting in self.configuration.settings)
            or any(_APPLICATION_PLUGIN.search(name) or _LIBRARY_PLUGIN.search(name) for name in self.plugins)
            or any(os.path.lexists(self.folder / "src" / "main" / name) for name in _ANDROID_FILES)
        )


class Plugin(Record):
    id: str
    version: str | None
    applied: bool
    setting: Setting


def declared_plugins(configuration: Configuration) -> list[Plugin]:
    plugins = []
    for pattern in ("plugins.id|alias", "pluginManagement.plugins.id", "apply"):
        for setting in configuration.changes(pattern):
            if name := _plugin_name(setting.options.get("plugin") or next(iter(setting.values), None)):
                plugins.append(_plugin(name, setting, configuration))
    return plugins


def _plugin_name(value: Value) -> str | None:
    if isinstance(value, Unknown):
        return value.start or "?"
    if isinstance(value, str):
        return value
    # An alias whose catalog is absent still says much: `libs.plugins.android.application`.
    return ".".join(value.path) if isinstance(value, Reference) else None


def _plugin(name: str, setting: Setting, configuration: Configuration) -> Plugin:
    """`version "8.1.0"` and `apply false` are calls on the result of `id`, on the same line."""
    chained = {
        other.path[-1]: other.values[0]
        for other in configuration.settings
        if other.location == setting.location
        and other.values
        and other.path[: len(setting.path)] == setting.path
        and other.path[len(setting.path) :][:1] in ((name,), ("version",), ("apply",))
    }
    plugin_id, _, catalog_version = name.partition(":")
    version = chained.get("version", catalog_version or None)
    return Plugin(
        plugin_id, version if isinstance(version, str) else None, chained.get("apply") is not False, setting
    )
