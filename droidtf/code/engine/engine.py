"""One program, with all that is needed to evaluate it."""

from collections.abc import Hashable, Sequence

from droidtf.code.app_assets import AppSurroundings
from droidtf.code.engine.api_table import ApiTable
from droidtf.code.engine.call_sites import Observation, as_calls, locate, name_of, observe
from droidtf.code.engine.dialect import Dialect
from droidtf.code.engine.index import Index
from droidtf.code.engine.known_apis import Sink
from droidtf.code.engine.reachability import EntryPoints
from droidtf.code.facts import Call
from droidtf.code.program import Program
from droidtf.core.findings import Unchecked

_OVERRUN = (
    "droidtf ran out of steps while it followed how the values of this call are filled, so their pixels,"
    " position and fill were not judged"
)


class Engine:
    def __init__(
        self, program: Program, dialect: Dialect, apis: ApiTable, entries: type[EntryPoints] = EntryPoints
    ) -> None:
        self._entries = entries
        self.program = program
        self.apis = apis
        self.index = Index(program, dialect, apis)
        self._observed: dict[Hashable, list[Observation]] = {}

    def afresh(self) -> "Engine":
        """For the same program in other surroundings."""
        return Engine(self.program, self.index.dialect, self.apis, self._entries)

    def observe(self, surroundings: AppSurroundings, sinks: Sequence[Sink]) -> list[Observation]:
        """The surroundings may differ from one time to the next only in which models they have read."""
        key = (*sinks, *surroundings.model_keys)
        if key not in self._observed:
            self._observed[key] = list(observe(self.index, surroundings, sinks))
        return self._observed[key]

    def find_calls(self, surroundings: AppSurroundings) -> list[Call]:
        """Each place that loads or runs a model."""
        calls = as_calls(
            self._entries(self.index, surroundings), self.observe(surroundings, self.apis.model_sinks)
        )
        return sorted(calls, key=lambda call: (call.location.path, call.location.line or 0, call.method))

    def problems(self) -> list[Unchecked]:
        """What could not be read, or followed to its end, so far."""
        overruns = (
            Unchecked("unchecked-code", name_of(place), _OVERRUN, (locate(place),))
            for place in self.index.overruns
        )
        return [*self.program.problems(), *overruns]
