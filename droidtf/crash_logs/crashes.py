"""Follows where a log's processes die, to tell the failure that ended one from those that it survived."""

import re
from collections import deque

from droidtf.core.records import Record
from droidtf.crash_logs.scan import Hit

MARKS = _JAVA_MARK, _NATIVE_MARK = b"FATAL EXCEPTION", b"Fatal signal "
NEAR_LINES = 80
"""How far apart the lines of one failure may lie, with stack frames between them."""
_MOST_UNEXPLAINED = 3
# The last two are logcat's levels. Each choice starts with a letter, which lets the search skip ahead.
_FATAL = re.compile(r"AndroidRuntime|Abort message|FATAL|Caused by|F(?<!\SF)[/ ]\w|A(?<!\SA)[/ ]\w")
_THROWN = re.compile(r"\b(?:[a-z]\w{0,40}\.){1,12}[\w$]{0,80}(?:Exception|Error)\b.*")


class Crash(Record):
    line: int
    text: str


class Crashes:
    def __init__(self) -> None:
        self.unexplained: deque[Crash] = deque(maxlen=_MOST_UNEXPLAINED)
        self._began = self._explained = -NEAR_LINES - 1

    def note(self, hit: Hit) -> None:
        java, native = _JAVA_MARK in hit.anchors, _NATIVE_MARK in hit.anchors
        # Native code logs its reason before the signal, and Java after the heading.
        if java or (native and hit.number - self._explained > NEAR_LINES):
            thrown = _THROWN.search(f"{hit.line}\n{hit.following}") if java else None
            self.unexplained.append(Crash(hit.number, thrown[0].strip() if thrown else hit.line))
            self._began = hit.number

    def explain(self, hit: Hit) -> bool:
        """Record that a rule explains the line, and say whether it ended the process."""
        within = hit.number - self._began <= NEAR_LINES
        # Android Studio prints the tag on the first line of a trace alone.
        if not (_FATAL.search(hit.line) or (within and _THROWN.search(hit.line))):
            return False
        if within and self.unexplained and self.unexplained[-1].line == self._began:
            self.unexplained.pop()
        self._explained = hit.number
        return True
