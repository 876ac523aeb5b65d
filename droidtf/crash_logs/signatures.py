"""The `[[signatures]]` of the rule pages: which log text each rule explains, and what it then means."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from string import Formatter
from typing import Any

from droidtf.core import catalog, registry
from droidtf.core.records import Record
from droidtf.crash_logs import readings
from droidtf.crash_logs.patterns import Pattern


class Likelihood(StrEnum):
    """From the one that says most. The first two leave no room for another cause of the line."""

    HARMLESS = "harmless"
    CERTAIN = "certain"
    LIKELY = "likely"
    POSSIBLE = "possible"

    @cached_property
    def rank(self) -> int:
        return list(Likelihood).index(self)


class Cause(Record):
    rule: str
    likelihood: Likelihood
    meaning: str
    details: tuple[str, ...]
    command: str
    """What confirms or repairs it. Words in capitals stand for what the log does not say."""
    values: tuple[str, ...]
    """The names and numbers that `meaning` took from the log."""
    yields_to: tuple[str, ...]

    @property
    def area(self) -> str:
        return catalog.rules()[self.rule].area


class Signature(Record, eq=False, kw_only=True):
    rule: str
    pattern: Pattern
    means: str
    command: str = "droidtf check APP"
    likelihood: Likelihood
    yields_to: Sequence[str] = ()
    """For a text that says only that something failed: the areas of the rules that may say why, close by."""
    reading: str | None = None
    """The function in `READINGS` that says more."""
    example: str
    example_means: str = ""
    """Words that the diagnosis of `example` holds."""

    def explain(self, line: str, following: str) -> Cause | None:
        found = self.pattern.match(line, following)
        return None if found is None else _cause(self, tuple(found.items()))


# For a message that repeats with other lines after it, or behind another prefix.
@lru_cache(maxsize=256)
def _cause(signature: Signature, holes: tuple[tuple[str, str], ...]) -> Cause | None:
    found = dict(holes)
    try:
        meaning, values = _fill(signature.means, found)
        command, _ = _fill(signature.command, found, for_shell=True)
        details = _functions("READINGS")[signature.reading](found) if signature.reading else []
    except LookupError:
        return None
    yields_to = tuple(signature.yields_to)
    return Cause(signature.rule, signature.likelihood, meaning, tuple(details), command, values, yields_to)


@cache
def signatures() -> tuple[Signature, ...]:
    return tuple(
        Signature(
            rule=rule.id,
            pattern=Pattern(fields["text"]),
            likelihood=Likelihood(fields.get("likelihood", "likely")),
            **{key: value for key, value in fields.items() if key not in ("text", "likelihood")},
        )
        for rule in catalog.rules().values()
        for fields in rule.signatures
    )


@cache
def _functions(table: str) -> Mapping[str, Callable[[Any], Any]]:
    modules = (readings, *registry.modules_named("crash_logs"))
    return {name: each for module in modules for name, each in getattr(module, table, {}).items()}


def _fill(template: str, found: Mapping[str, str], *, for_shell: bool = False) -> tuple[str, tuple[str, ...]]:
    text, values = "", []
    for literal, name, conversion, _ in Formatter().parse(template):
        text += literal
        if name:
            value = _functions("CONVERSIONS")[conversion](found[name]) if conversion else found[name]
            values.append(value)
            text += name.upper() if for_shell and not _is_plain(value) else value
    return text, tuple(values)


def _is_plain(value: str) -> bool:
    """A name from a log goes into a command only if no shell could take it for anything else."""
    return all(character.isalnum() or character in "_-+./:@" for character in value) and value != ""
