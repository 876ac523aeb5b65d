"""Lists, maps and pairs."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from droidtf.code import ir
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.arithmetic import equal
from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.uses import Uses, uses_of
from droidtf.code.engine.values import UNKNOWN, Instance, Site, Value
from droidtf.code.platforms.jvm.arrays import Items, items_of, length_of
from droidtf.code.platforms.jvm.lines import Line, Lines
from droidtf.code.platforms.jvm.repetition import counted_range, times
from droidtf.code.platforms.jvm.size_guards import bound_of, is_size_of

_LISTS = ("java.util.ArrayList", "java.util.Vector", "java.util.LinkedList")
_MAPS = ("java.util.HashMap", "java.util.TreeMap", "java.util.LinkedHashMap", "android.util.ArrayMap")
_LIST_FACTORIES = ("listOf", "mutableListOf", "arrayListOf", "setOf", "emptyList")
_MAP_FACTORIES = ("mapOf", "mutableMapOf", "hashMapOf", "linkedMapOf")
_VIEWS = ("asList", "toList")
_OTHER_PUTS = ("putAll", "putIfAbsent", "getOrPut", "compute", "computeIfAbsent", "merge", "replace")


def _initial_items(call: Invocation) -> list[Callable[[], Value]] | None:
    """What a constructor or factory was given. `None` if it was another collection."""
    if call.name == ir.CONSTRUCTOR:
        is_capacity = call.parameter_types == ("int",) or call.integer(0) is not None
        return [] if not call.count or is_capacity else None
    if call.count == 1 and isinstance(array := call.value(0), Items) and array.is_array:
        # Only DEX tells variable arguments from one argument that is an array.
        items = items_of(array) if call.parameter_types and call.parameter_types[0].endswith("[]") else None
        return None if items is None else [partial(array.item, position) for position in range(len(items))]
    return [partial(call.value, position) for position in range(call.count)]


class List(Items):
    is_array = False
    type = "java.util.List"

    def length(self) -> int | None:
        initial, changes = _initial_items(self.made_by), self.resizings()
        if initial is None or self.escapes:
            return None
        if not changes:
            return len(initial) if self._are_all_kept(initial) else None
        if appended := self._appended():
            return len(initial) + len(appended)
        # Nothing is run with a list that was emptied, until it is filled again.
        fills = [change for change in changes if change.name != "clear"]
        if not initial and len(fills) == 1 and (lines := self._filled_by(fills[0])) is not None:
            return lines
        grown = self._growth(changes)
        if grown is None:
            return None if initial else self._padded(changes)
        return len(initial) + grown if initial else grown

    def _padded(self, changes: list[Invocation]) -> int | None:
        """`addAll(short)`, then `for (i in size until N) add(0)`, where `short` is known to fit."""
        changes = sorted(changes, key=lambda change: change.site.position)
        if [(c.name, c.count, c.site.frame) for c in changes] != [
            (name, 1, self.site.frame) for name in ("addAll", "add")
        ]:
            return None
        copy, add = changes
        evaluator, start = add.evaluator, self.site.position
        ends = self._readers_other_than([*changes, *self.calls("size", "getSize")])
        values = counted_range(evaluator, add.site, start, ends)
        if not values or add.receiver_register is None:
            return None
        first, limit = values
        is_from_end = is_size_of(add.flow, first.position, add.receiver_register)
        if not is_from_end or times(evaluator, copy.site, start, [first.position]) != 1:
            return None
        view = copy.origin(0)
        register = view.receiver if isinstance(view, ir.Invoke) and view.name in _VIEWS else copy.registers[0]
        most = None if register is None else bound_of(evaluator, copy.site, register).most
        return limit if most is not None and most <= limit else None

    def _growth(self, changes: list[Invocation]) -> int | None:
        """What the list gains in the method that makes it, if all that is over before it is used."""
        if any(c.site.frame != self.site.frame or c.name not in ("add", "addAll") for c in changes):
            return None
        ends, total = self._readers_other_than(changes), 0
        for change in changes:
            is_own = change in self.uses.received and change.count == 1
            count = times(change.evaluator, change.site, self.site.position, ends) if is_own else None
            if count and change.name == "addAll":
                added = change.value(0)
                size = None if added is self else length_of(added, change, change.registers[0])
                count = None if size is None else count * size
            if count is None:
                return None
            total = total + count if total else count
        return total

    def _readers_other_than(self, changes: list[Invocation]) -> list[int]:
        """Where the method that makes the list looks at it, or hands it on."""
        flow, holders, readers = self.made_by.flow, [self.site.position], set()
        for holder in holders:
            definition = flow.body.instructions[holder]
            assert isinstance(definition, ir.Definition)
            for at in flow.readers(holder, definition.target):
                if not isinstance(flow.body.instructions[at], ir.Copy | ir.Cast):
                    readers.add(at)
                elif at not in holders:
                    holders.append(at)
        return sorted(readers - {change.site.position for change in changes})

    def _are_all_kept(self, initial: list[Callable[[], Value]]) -> bool:
        """A set drops an item that it has already."""
        if self.made_by.name != "setOf":
            return True
        return len({item for make in initial if isinstance(item := make(), int | str)}) == len(initial)

    def _appended(self) -> list[Invocation]:
        """The changes in order, if they are a straight line of adds that ends before any other use."""
        adds = sorted(self.resizings(), key=lambda add: add.site.position)
        if not adds or not all(self._is_plain_add(add) for add in adds):
            return []
        uses = self.uses
        others = [use for use in (*uses.received, *uses.passed) if use not in adds]
        is_settled = all(use.site.frame != self.site.frame or adds[-1].precedes(use) for use in others)
        return adds if is_settled else []

    def _is_plain_add(self, call: Invocation) -> bool:
        is_add = call.name == "add" and call.count == 1 and call.site.frame == self.site.frame
        return (
            is_add and not call.repeats and call.flow.always_follows(self.site.position, call.site.position)
        )

    def _filled_by(self, add: Invocation) -> int | None:
        """The loop that reads a file into the list, or the call that adds all of a file's lines."""
        method = add.site.frame.method
        is_emptied = any(c.site.frame.method is method and c.precedes(add) for c in self.calls("clear"))
        runs_once = add.site.frame == self.site.frame or len(add.evaluator.index.callers(method)) < 2
        added = add.value(0) if add.count == 1 and (runs_once or is_emptied) else None
        if isinstance(added, Line) and add.name in ("add", "addElement", "plusAssign"):
            return added.times_given_to(add)
        is_all = add.name in ("addAll", "plusAssign") and not add.repeats
        return added.length() if isinstance(added, Lines) and is_all else None

    def item(self, position: int | None) -> Value:
        initial, added = _initial_items(self.made_by), self.calls("add", "addElement")
        changes = self.resizings()
        has_others = any(change not in added and change.name != "clear" for change in changes)
        if initial is None or self.escapes or has_others or self.calls("set") or self.is_rearranged:
            return UNKNOWN
        if not initial and position is not None and 0 <= position < len(appended := self._appended()):
            return appended[position].value(0)
        if not initial:
            return self.pick(None, [(add, add.count - 1) for add in added])
        if position is None and not added and not self.made_by.evaluator.is_forkless:
            position = self.made_by.evaluator.choose(("initial item", self.site), range(len(initial)))
        is_fixed = position is not None and 0 <= position < len(initial) and not changes
        return initial[position]() if position is not None and is_fixed else UNKNOWN


class Map(LibraryObject):
    type = "java.util.Map"


class Pair(LibraryObject):
    pass


class Entry(NamedTuple):
    key: Value
    put: Invocation
    """Its second argument is the value."""
    is_certain: bool


class Entries(NamedTuple):
    entries: list[Entry]
    all_are_seen: bool

    @property
    def is_complete(self) -> bool:
        return self.all_are_seen and all(isinstance(entry.key, int | str) for entry in self.entries)


def entries_of(value: Value, reader: Invocation) -> Entries:
    """What a map holds when `reader` runs."""
    if not isinstance(value, Map | Instance):
        return Entries([], all_are_seen=False)
    uses = uses_of(reader.evaluator, value)
    initial = _initial_entries(value.made_by) if isinstance(value, Map) else []
    puts, all_are_seen = _puts(uses)
    is_refilled = bool(uses.calls("clear", "remove", "minusAssign"))
    by_key: dict[Value, list[Entry]] = {}
    for put in [*(initial or ()), *(put for put in puts if _may_precede(put, reader))]:
        is_certain = not is_refilled and (put in (initial or ()) or put.precedes(reader))
        by_key.setdefault(key := put.key(0), []).append(Entry(key, put, is_certain))
    entries = [_one_of(same, reader) for key, same in by_key.items() if isinstance(key, int | str)]
    unkeyed = [entry for key, same in by_key.items() if not isinstance(key, int | str) for entry in same]
    return Entries(entries + unkeyed, initial is not None and all_are_seen)


def _puts(uses: Uses) -> tuple[list[Invocation], bool]:
    """The calls whose arguments are a key and a value for a map, and whether nothing else adds to it."""
    puts = [put for put in uses.calls("put", "set") if put.count == 2]
    added = [call.value(0) for call in uses.calls("plusAssign")]
    pairs = [pair.made_by for pair in added if isinstance(pair, Pair) and _is_made_in_place(pair)]
    return puts + pairs, len(pairs) == len(added) and not uses.escapes and not uses.calls(*_OTHER_PUTS)


def _may_precede(put: Invocation, reader: Invocation) -> bool:
    is_elsewhere = put.site.frame.method is not reader.site.frame.method
    return is_elsewhere or put.flow.reaches(put.site.position, reader.site.position)


def _is_made_in_place(pair: Pair) -> bool:
    """As in `map += key to value`, where the pair can stand for the addition."""
    made = pair.made_by
    return any(use.site == Site(made.site.frame, made.site.position + 1) for use in pair.uses.passed)


def _get(map_: Map, call: Invocation) -> Value:
    key, held = call.key(0), entries_of(map_, call)
    puts = {
        entry.put.site: entry.put
        for entry in held.entries
        if equal(call.evaluator.dialect, entry.key, key) is not False
    }
    # A value under a key that is not known may not be this key's, so it decides no condition.
    is_known = held.all_are_seen and (held.is_complete or not call.evaluator.is_forkless)
    site = call.evaluator.choose(("value", call.site), list(puts)) if is_known else None
    return puts[site].value(1) if site else UNKNOWN


class _Values(Items):
    is_array = False
    type = "java.util.Collection"

    def length(self) -> int | None:
        return None

    def item(self, position: int | None) -> Value:
        held = entries_of(self.made_by.receiver, self.made_by)
        return self.pick(None, [(entry.put, 1) for entry in held.entries]) if held.all_are_seen else UNKNOWN


def _size(map_: Map, call: Invocation) -> Value:
    held = entries_of(map_, call)
    is_literal = held.is_complete and held.entries and not map_.calls("put", "set", "plusAssign")
    return len(held.entries) if is_literal and all(entry.is_certain for entry in held.entries) else UNKNOWN


def _one_of(same_key: list[Entry], reader: Invocation) -> Entry:
    options = {entry.put.site: entry for entry in same_key}
    site = reader.evaluator.choose(("entry", reader.site, same_key[0].key), list(options))
    entry = options[site] if site else same_key[0]
    return entry._replace(is_certain=entry.is_certain or len(options) > 1)


def _initial_entries(call: Invocation) -> list[Invocation] | None:
    """Calls whose two arguments are a key and a value."""
    if call.name in ("singletonMap", "of"):
        return [call.slice(start, start + 2) for start in range(0, call.count, 2)]
    items = _initial_items(call)
    pairs = [item() for item in items or ()]
    if items is None or not all(isinstance(pair, Pair) for pair in pairs):
        return None
    return [pair.made_by for pair in pairs if isinstance(pair, Pair)]


def register(apis: ApiTable) -> None:
    apis.method(Map, "get", "getValue")(_get)
    apis.method(Map, "values", "getValues")(lambda _, call: _Values(call))
    apis.method(Map, "size", "getSize")(_size)
    apis.function(_LISTS, ir.CONSTRUCTOR)(List)
    apis.function(["kotlin"], *_LIST_FACTORIES)(List)
    apis.function(
        ["java.util.Arrays", "java.util.List", "java.util.Collections"], "asList", "of", "singletonList"
    )(List)
    apis.function(["java.util.Collections"], "unmodifiableList", "unmodifiableMap")(
        lambda call: call.object(0)
    )
    apis.function(_MAPS, ir.CONSTRUCTOR)(Map)
    apis.function(["kotlin"], *_MAP_FACTORIES, "createMapBuilder")(Map)
    apis.fluent(Map, "build")
    apis.function(["java.util.Map", "java.util.Collections"], "singletonMap")(Map)
    apis.function(["java.util.Map"], "of")(Map)
    apis.function(["kotlin.Pair", "android.util.Pair"], ir.CONSTRUCTOR)(Pair)
    apis.function(["kotlin"], "to")(Pair)
    apis.method(Pair, "getFirst", "component1")(lambda pair, _: pair.made_by.value(0))
    apis.method(Pair, "getSecond", "component2")(lambda pair, _: pair.made_by.value(1))
    apis.storing("add", "addElement", "put", "to", "of", "singletonMap", *_LIST_FACTORIES, *_MAP_FACTORIES)
