"""The way in: what an array or a buffer holds when a call takes it, and what has gone wrong on the way."""

from droidtf.code.engine.invocation import Invocation
from droidtf.code.engine.library_object import LibraryObject
from droidtf.code.engine.values import Site
from droidtf.code.engine.worlds import Infeasible
from droidtf.code.pixels import Pixels
from droidtf.code.timeline.arrangements import arrangement_of
from droidtf.code.timeline.arrays import log_of
from droidtf.code.timeline.channels import pixels_of
from droidtf.code.timeline.held import Row, Start, Window
from droidtf.code.timeline.machine import Machine, Moment
from droidtf.code.timeline.memo import aside
from droidtf.code.timeline.pixel_readers import readers
from droidtf.code.timeline.polynomials import variables
from droidtf.code.timeline.scope import Scope
from droidtf.code.timeline.state import POSITION
from droidtf.code.timeline.verdicts import Findings, judge
from droidtf.core.records import Record, field

_CALLER_LEVELS = 3
_MOST_CALLERS = 4


class History(Record):
    pixels: Pixels | None = None
    buffer: Findings = field(default_factory=Findings)


def history_of(
    call: Invocation, subject: LibraryObject, *, size: int | None, is_buffer: bool, is_output: bool = False
) -> History:
    """It adds no possibility to the call's, and whatever it cannot follow is left out."""
    evaluator = call.evaluator

    def follow() -> History:
        scope = Scope(subject, wants_pixels=not is_output)
        return _Search(scope, is_output).run([call.site]) if is_buffer or scope.wants_pixels else History()

    if not is_buffer and not readers(evaluator.index):
        return History()
    return aside(evaluator, (call.site, subject.site, size, is_output), follow, History())


class _Search:
    """Starts in the call's own method, and then in its callers, until the subject's past is known."""

    def __init__(self, scope: Scope, is_output: bool) -> None:
        self._scope = scope
        self._evaluator = scope.evaluator
        self._is_output = is_output

    def run(self, path: list[Site]) -> History:
        machine = Machine(path, self._scope, is_output=self._is_output)
        machine.run()
        found = {self._pixels(moment) for moment in machine.moments}
        pixels = found.pop() if len(found) == 1 else None
        lacks_pixels = self._scope.wants_pixels and pixels is None and machine.has_inputs
        lacks_start = any(_starts_earlier(moment, self._is_output) for moment in machine.moments)
        lacks_count = len(path) == 1 and _takes_an_unknown_number(machine)
        callers = self._callers(path[0]) if lacks_pixels or lacks_start or lacks_count else []
        if not callers or len(path) > _CALLER_LEVELS:
            return History(pixels, judge(machine))
        wider = [self.run([caller, *path]) for caller in callers]
        # A caller that feeds no picture, as in a warm-up, has no say in what is made of one.
        found = {history.pixels for history in wider} - {None}
        pixels = pixels or (found.pop() if len(found) == 1 else None)
        is_agreed = len({history.buffer for history in wider}) == 1 and wider[0].buffer != Findings()
        return History(pixels, wider[0].buffer if is_agreed else judge(machine))

    def _callers(self, site: Site) -> list[Site]:
        try:
            if caller := self._evaluator.caller_of(site.frame):
                return [caller]
        except Infeasible:
            return []
        places = self._evaluator.index.callers(site.frame.method)
        is_plain = all(
            p.method is not site.frame.method and getattr(p.instruction, "owner", None) for p in places
        )
        return [place.site for place in places] if is_plain and len(places) <= _MOST_CALLERS else []

    def _pixels(self, moment: Moment) -> Pixels | None:
        subject = moment.subject
        if subject is None or not self._scope.wants_pixels:
            return None
        picture = arrangement_of(
            log_of(moment.state, Row(subject.storage) if isinstance(subject, Window) else subject)
        )
        if picture is None:
            return None
        return pixels_of(self._evaluator.dialect, picture, holds_bytes=subject.storage.holds_bytes)


def _takes_an_unknown_number(machine: Machine) -> bool:
    """Whether a caller may know a buffer's size or a loop's count, which it passes as a number."""
    method, dialect = machine.path[0].frame.method, machine.evaluator.dialect
    if all(dialect.zero_of(parameter.type or "") is None for parameter in method.parameters):
        return False
    windows = [(m.subject, m.state) for m in machine.moments if isinstance(m.subject, Window)]
    touches = [*machine.loads, *(t for window, state in windows for t in state.logs.get(window.storage, ()))]
    counts = [*(window.capacity for window, _ in windows), *(n for touch in touches for _, n in touch.loops)]
    return not all(isinstance(count, int) for count in counts)


def _starts_earlier(moment: Moment, is_output: bool) -> bool:
    window = moment.subject
    if not isinstance(window, Window) or window.is_new:
        return window is None
    is_filled = any(not touch.is_load for touch in moment.state.logs.get(window.storage, ()))
    return not (is_filled or is_output) or Start(window) in variables(moment.state.number(window, POSITION))
