"""What a check can say."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any, TypeVar, cast

from droidtf.core.records import Record, replace
from droidtf.core.shell import quoted


class Severity(StrEnum):
    ERROR = "error"
    """Proven to fail."""
    WARNING = "warning"
    """Likely to fail."""
    NOTE = "note"

    @property
    def rank(self) -> int:
        """0 for the most severe."""
        return list(Severity).index(self)

    def at_most(self, ceiling: "Severity") -> "Severity":
        return self if self.rank >= ceiling.rank else ceiling


class Span(Record):
    """The bytes from `start` up to `end` of a file as it is on disk, whatever its encoding and line ends."""

    path: str
    start: int
    end: int


class Variable(Record):
    """What a line of source assigns its value to."""

    name: str
    """As it is written, such as `this.output`."""
    modifiers: tuple[str, ...] = ()
    keyword: str = "val"
    """Kotlin's word for declaring it."""
    declared_here: bool = True
    """If not, a second declaration would hide the field that the app goes on to use."""


@dataclass(frozen=True, slots=True)
class Location:
    """One side of a finding."""

    path: str
    entry: str | None = None
    """The file inside the archive at `path`. `!` separates nested archives."""
    line: int | None = None
    label: str = ""
    """What stands there, such as a tensor or a call."""
    role: str = "app"
    """The word that the text report prints in front: `model`, `app`, `alloc`, `lib`, `build`, `data`."""
    span: Span | None = field(default=None, compare=False, repr=False)
    """Where exactly, if it is in a source file."""
    assigns: Variable | None = field(default=None, compare=False, repr=False)
    """The variable that this line gives a new array or buffer, so that a corrected line can replace it."""
    allocation: Span | None = field(default=None, compare=False, repr=False)
    """Of the array or buffer that a call is given, if this same line makes it."""
    method: str | None = field(default=None, compare=False, repr=False)
    """In compiled code, the `Class.method` that this was written in, before R8 inlined it."""

    @property
    def place(self) -> str:
        file = f"{self.path}!{self.entry}" if self.entry else self.path
        return f"{file}:{self.line}" if self.line else file

    def __str__(self) -> str:
        return f"{self.place}: {self.label}" if self.label else self.place


class Origin(Record):
    """One build of an app that a run checked."""

    input: str | None = None
    """What it was read from, such as `project` or `apk with sources`."""
    module: str | None = None
    """Its folder, from the root of its Gradle build."""
    package: str | None = None
    variant: str | None = None
    path: str | None = None


class Occurrence(Record):
    """What tells apart the results that share a rule and a subject."""

    origin: Origin | None = None
    call: str | None = None
    """The app's method that makes the call, by a name that survives a rebuild."""
    site: int | None = None
    """Differs between the calls of one method. It means nothing outside this run."""
    abi: str | None = None
    symbols: tuple[str, ...] = ()
    """Those that a library imports in vain."""


class Subject(Record):
    """A part of what a result is about, such as a model's tensor. A whole is given by its plain name."""

    owner: "Subject | str"
    part: str

    def __str__(self) -> str:
        return f"{self.owner}:{self.part}"


class Advice(Record):
    text: str

    def __str__(self) -> str:
        return self.text


class Command(Record):
    argv: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(map(quoted, self.argv))


class Edit(Record):
    """Puts `text` in place of `span`. An empty span inserts."""

    span: Span
    text: str
    is_safe: bool
    """It mends the fault and changes no other meaning, so it may be applied unseen."""

    def __str__(self) -> str:
        return self.text


Fix = Edit | Command | Advice
Remedy = Fix | str | tuple[Fix | str, ...] | None
"""A finding's fixes as a check writes them, in the order that they are read. A plain text is advice."""


class Wording(StrEnum):
    """How a doubt is joined to the message."""

    NOT_PROVEN = " (not proven: {})"
    ASIDE = " ({})"
    CLAUSE = "; {}"


class Doubt(Record):
    """Why a finding is not proven."""

    reason: str
    location: Location | None = None
    """The code or setting that leaves it open."""
    wording: Wording = Wording.NOT_PROVEN
    is_moot: bool = False
    """At worst it makes the finding's edit say again what the app has, so it does not hold that back."""


@dataclass(frozen=True, slots=True)
class Finding:
    """`subject`, `message` and `fix` are rendered from the other fields, for people. Code reads those."""

    rule: str
    severity: Severity
    about: Subject | str = field(compare=False, repr=False)
    subject: str = field(init=False)
    """Ignores and baselines are keyed on this, so it holds no line number and no APK file name."""
    statement: str = field(compare=False, repr=False)
    """What is wrong, with both sides."""
    message: str = field(init=False)
    crash: str | None = None
    """What the device or toolchain would print."""
    remedy: Remedy = field(default=None, compare=False, repr=False)
    fix: str | None = field(init=False)
    locations: tuple[Location, ...] = ()
    app: str | None = None
    """Which app has it, where a run checked several. It keeps their findings apart."""
    _: KW_ONLY
    causes: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """How it may have come about. The message gives the first, which is the likeliest."""
    effect: str = field(default="", compare=False, repr=False)
    """What follows from it, where the crash does not say."""
    doubts: tuple[Doubt, ...] = field(default=(), compare=False, repr=False)
    only_in: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The build variants that have it, unless all do."""
    occurrence: Occurrence = field(default=Occurrence(), compare=False, repr=False)
    parts: tuple["Finding", ...] = field(default=(), compare=False, repr=False)
    """The findings that were merged into this one, each with its own occurrence and its own edits."""

    def __post_init__(self) -> None:
        message = "; ".join(filter(None, (self.statement, *self.causes[:1], self.effect)))
        message += "".join(doubt.wording.format(doubt.reason) for doubt in self.doubts)
        message += f" (in {', '.join(self.only_in)})" if self.only_in else ""
        # Where there are words or a command, they say what the edits do.
        told = " ".join(str(fix) for fix in self.fixes if not isinstance(fix, Edit))
        object.__setattr__(self, "subject", str(self.about))
        object.__setattr__(self, "message", message)
        object.__setattr__(self, "fix", told or "\n".join(map(str, self.fixes)) or None)

    @property
    def fixes(self) -> tuple[Fix, ...]:
        given = self.remedy if isinstance(self.remedy, tuple) else (self.remedy,)
        return tuple(Advice(fix) if isinstance(fix, str) else fix for fix in given if fix)

    @property
    def safe_edits(self) -> tuple[Edit, ...]:
        """What `fix` applies. A finding that is not proven has none."""
        is_proven = all(doubt.is_moot for doubt in self.doubts)
        return tuple(fix for fix in self.fixes if isinstance(fix, Edit) and fix.is_safe and is_proven)

    def with_edits(self, edits: Iterable[Edit]) -> "Finding":
        return replace(self, remedy=(*self.fixes, *edits))

    def doubted(self, doubt: Doubt) -> "Finding":
        """A copy that is at most a warning, and says why."""
        return replace(self, severity=self.severity.at_most(Severity.WARNING), doubts=(*self.doubts, doubt))


@dataclass(frozen=True, slots=True)
class Unchecked:
    """Something that could not be decided, so that unknown never looks like clean."""

    rule: str
    about: Subject | str = field(compare=False, repr=False)
    subject: str = field(init=False)
    reason: str
    locations: tuple[Location, ...] = ()
    app: str | None = None
    occurrence: Occurrence = field(default=Occurrence(), compare=False, repr=False)
    parts: tuple["Unchecked", ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "subject", str(self.about))


Result = Finding | Unchecked
ResultT = TypeVar("ResultT", bound=Result)


def owner_of(about: Subject | str) -> str:
    """The name of the whole, such as the model of a tensor."""
    return about if isinstance(about, str) else owner_of(about.owner)


def parts_of(result: ResultT) -> tuple[ResultT, ...]:
    return cast(tuple[ResultT, ...], result.parts) or (result,)


def occurring(result: ResultT, **where: Any) -> ResultT:
    """A copy with these fields of `Occurrence` set, in each of its parts."""
    changes: dict[str, Any] = {
        "occurrence": replace(result.occurrence, **where),
        "parts": tuple(occurring(part, **where) for part in result.parts),
    }
    return replace(result, **changes)


def for_abis(finding: Finding, abis: Iterable[str]) -> Finding:
    return replace(finding, parts=tuple(occurring(finding, abi=abi) for abi in abis))
