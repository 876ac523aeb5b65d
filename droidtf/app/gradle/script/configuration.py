"""Questions about the settings that a project's scripts left behind.

A pattern is a dotted path. A part may offer alternatives (`minSdk|minSdkVersion`) or be `*`.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from droidtf.app.gradle.script.values import UNKNOWN, Action, Names, Setting, Value, as_text
from droidtf.core.records import Record
from droidtf.core.remembering import remembered


class Item(Record):
    text: str
    setting: Setting | None = None
    """`None` for a default."""


@dataclass
class Collection:
    """A list or set, after every setting has been applied to it."""

    items: list[Item] = field(default_factory=list)
    dropped: list[Item] = field(default_factory=list)
    """What an assignment replaced, each with that assignment."""
    doubts: list[Setting] = field(default_factory=list)
    """The settings that could not be followed. With any, `items` is a guess."""

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self.items]

    def apply(self, setting: Setting) -> None:
        texts = [as_text(value) for value in setting.values]
        if None in texts or not setting.certain:
            self.doubts.append(setting)
        elif setting.action is Action.SET:
            self.dropped += [Item(item.text, setting) for item in self.items]
            self.items, self.doubts = [], []
        if setting.action is Action.REMOVE:
            self.items = [item for item in self.items if item.text not in texts]
        else:
            self.items += [Item(text, setting) for text in texts if text is not None]


class Configuration:
    def __init__(self, settings: Sequence[Setting]) -> None:
        self.settings = settings
        self.answers: dict[Hashable, object] = {}
        self._by_length: dict[int, list[Setting]] = defaultdict(list)
        for setting in settings:
            self._by_length[len(setting.path)].append(setting)

    @remembered
    def find(self, pattern: str) -> list[Setting]:
        parts = _parts(pattern)
        return [setting for setting in self._by_length[len(parts)] if _matches(setting.path, parts)]

    def changes(self, pattern: str) -> list[Setting]:
        return [setting for setting in self.find(pattern) if setting.action is not Action.OPEN]

    def scalar(self, *patterns: str) -> Value:
        """The last value given to the first pattern that has one; `None` if none has."""
        for pattern in patterns:
            if settings := [setting for setting in self.changes(pattern) if setting.values]:
                return settings[-1].values[0] if settings[-1].certain else UNKNOWN
        return None

    def collection(self, pattern: str, defaults: Iterable[str] = ()) -> Collection:
        collection = Collection([Item(text) for text in defaults])
        for setting in self.changes(pattern):
            collection.apply(setting)
        return collection

    @remembered
    def strays(self, words: str, *understood: str) -> list[Setting]:
        """The settings that name one of `words` (`a|b`) in a way that no `understood` pattern covers."""
        wanted, patterns = set(words.split("|")), [_parts(pattern) for pattern in understood]
        return [
            setting
            for setting in self.settings
            if setting.action is not Action.OPEN
            and wanted.intersection(setting.path)
            and not any(_matches(setting.path[: len(parts)], parts) for parts in patterns)
        ]


@cache
def _parts(pattern: str) -> list[list[str]]:
    return [part.split("|") for part in pattern.split(".")]


def _matches(path: Names, parts: list[list[str]]) -> bool:
    for name, names in zip(path, parts, strict=False):
        if name not in names and name != "*" and (names != ["*"] or name == "?"):
            return False
    return len(path) == len(parts)
