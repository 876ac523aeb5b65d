"""An app's C++, as the `calls_cpp` module of a runtime asks about it.

Such a module has `SIGN`, a pattern without which no file makes its calls, and `find_calls(code)`. It may have
`OUTPUTS`: by a function's name, the position of the argument that it fills.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

from tree_sitter import Node

from droidtf.code.app_assets import AppSurroundings
from droidtf.code.cpp.entries import GAP, Entries
from droidtf.code.cpp.values import Value, Values
from droidtf.code.facts import Call, CallContext, Fact, Load, ModelRef, Run, Storage, Transfer
from droidtf.code.frontends.cpp import syntax
from droidtf.code.frontends.cpp.index import CallSite, Index
from droidtf.core.findings import Unchecked
from droidtf.core.records import replace
from droidtf.core.registry import Runtime
from droidtf.core.usage import Access, Api, Usage

Files = Sequence[ModelRef | None]
_MOST_ABSENT = 3


class CppCode:
    def __init__(
        self,
        index: Index,
        values: Values,
        entries: Entries,
        surroundings: AppSurroundings,
        doubts: Mapping[str, str],
    ) -> None:
        """`doubts` says by a file's path why nothing in it is proven."""
        self.index = index
        self.surroundings = surroundings
        self.values = cache(values.of)
        self.assets = cache(values.assets)
        self._entries = entries
        self._doubts = doubts
        self._contexts = 0

    def calls(self, *names: str) -> list[CallSite]:
        return [call for name in names for call in self.index.calls.get(name, ())]

    def is_on(self, call: CallSite, namespace: str, class_: str) -> bool:
        """Whether the receiver is declared as that class, or as a pointer to it or a list of it."""
        return call.receiver is not None and self._is_a(call.receiver, namespace, class_)

    def _is_a(self, node: Node, namespace: str, class_: str) -> bool:
        return re.search(rf"(?<![\w:])({namespace}::)?{class_}\b", self.index.type_of(node)) is not None

    def constructions(self, namespace: str, class_: str) -> list[CallSite]:
        """Also as a member, in a constructor's list."""
        members = (call for call in self.index.call_at.values() if call.node.type == "field_initializer")
        named = [call for call in self.calls(class_) if call.qualifier == namespace]
        return named + [c for c in members if self._is_a(syntax.parts(c.node)[0], namespace, class_)]

    def is_reached(self, call: CallSite) -> bool:
        return self._entries.is_reached(self.index.function_around(call.node))

    def makers(self, node: Node | None) -> list[CallSite | None]:
        """For each value of an expression, the call into a library that made it."""
        return [
            self.index.call_at.get(v) if isinstance(v, Node) else None for v in self.values(node) or [None]
        ]

    def keys(self, node: Node) -> list[str | int | None]:
        """Names and numbers that are known in full."""
        values = self.values(node) or [None]
        return list(
            dict.fromkeys(v if isinstance(v, int | str) and GAP not in str(v) else None for v in values)
        )

    def files(self, source: Node) -> Files:
        """What a path names, or what a buffer or a handle holds."""
        values = self.values(source)
        if any(isinstance(value, ModelRef) for value in values):
            # The rest is the memory that it was read into.
            values = [value for value in values if not isinstance(value, Node)]
        return list(dict.fromkeys(map(_as_file, values or [None])))

    def is_absent(self, file: ModelRef | None) -> bool:
        return file is not None and file.is_packaged and not self.surroundings.blob(file)

    def has_fallback(self, call: CallSite, others: Iterable[CallSite]) -> bool:
        """Whether its status is kept, and one of the others follows under a condition."""
        function, node = self.index.function_around(call.node), call.node
        near = (each.node for each in others if self.index.function_around(each.node) is function)
        later = (n for n in near if n.start_byte > node.start_byte and not syntax.is_conditional(node, n))
        is_kept = node.parent is not None and node.parent.type != "expression_statement"
        return is_kept and any(syntax.is_conditional(each, node) for each in later)

    def stand_in(self, reference: ModelRef | None, call: CallSite) -> ModelRef | None:
        return self.surroundings.stand_in(reference, self._method(call))

    def loads(self, call: CallSite, files: Files, runtime: Runtime) -> Iterator[Load]:
        guard = "a condition guards the load" if syntax.is_conditional(call.node) else None
        absent = [file.name for file in files if file and self.is_absent(file)]
        # So many misses mean a table of names that several loads share.
        if len(absent) > _MOST_ABSENT and any(file and not self.is_absent(file) for file in files):
            files = [file for file in files if not self.is_absent(file)]
            reason = f"`{call.name}` may be given `{absent[0]}` and {len(absent) - 1} more that are no assets"
            note = Unchecked("unchecked-call", self._method(call), reason, (self.index.locate(call.node),))
            yield Load(None, runtime, misuses=(note,))
        yield from (Load(file, runtime, guard=guard) for file in files)

    def listed(
        self, runtime: Runtime, loads: Iterable[CallSite], runs: Iterable[CallSite], position: int = 0
    ) -> Iterator[Call]:
        """For an API of which only the model's name is followed, as the argument at `position`."""
        loaded = {call: self.files(call.arguments[position]) for call in loads if call.arguments[position:]}
        for call, files in loaded.items():
            facts = self.loads(call, [self.stand_in(file, call) for file in files], runtime)
            yield self.found(call, [replace(load, is_file_only=True) for load in facts])
        for call in runs:
            here, at = self.index.file_of(call.node), (self.index.locate(call.node),)
            near = [files for load, files in loaded.items() if self.index.file_of(load.node) is here]
            only = choices[0] if len(choices := near or list(loaded.values())) == 1 else [None]
            usage, unknown = Usage(Api(runtime), locations=at), (Transfer(Access(None, locations=at)),)
            yield self.found(call, (Run(self.stand_in(file, call), usage, unknown, unknown) for file in only))

    def found(self, call: CallSite, facts: Iterable[Fact]) -> Call:
        self._contexts += 1
        context = CallContext(tuple(dict.fromkeys(facts)), doubt=self._doubt(call), id=self._contexts)
        return Call(self._method(call), call.name, self.index.locate(call.node), (context,))

    def _method(self, call: CallSite) -> str:
        function = self.index.function_around(call.node)
        if function is None:
            return call.name
        owner, name = next(iter(self._entries.methods(function)), (function.owner, function.name))
        return f"{owner}.{name}" if owner else name

    def _doubt(self, call: CallSite) -> str | None:
        function = self.index.function_around(call.node)
        if doubt := self._doubts.get(self.index.file_of(call.node).path):
            return doubt
        if function is None or function.node.has_error:
            return "droidtf could not parse all of the function"
        if syntax.is_switched(call.node):
            return "the preprocessor may leave the call out"
        return None if self.is_reached(call) else f"no way from Java to `{function.name}` was found"


def _as_file(value: Value) -> ModelRef | None:
    if isinstance(value, ModelRef):
        return value
    name = value.rpartition("/")[2] if isinstance(value, str) else ""
    return ModelRef(Storage.FILE, name) if name and GAP not in name else None
