"""The form in which a rule's page quotes a log: literal text, with holes in braces.

`{name}` takes any text, `{name:int}` a number, `{name:word}` text without spaces or quotes, `{name:file}` a
path, of which it keeps the last part, and `{name:a|b}` one of its choices. A hole may go without a name.
`{:end}` takes nothing, and asks that neither a colon nor more of a word follows.
A line break stands for anything up to a later line.
"""

import re
from functools import cached_property
from string import Formatter

from droidtf.core.records import Record

_WORD = r"[^\s\"'`]"


class Pattern(Record, dict=True):
    text: str

    @cached_property
    def anchor(self) -> bytes:
        """Text that every matching line holds. It has no quote, because logs in JSON escape those."""
        return max((part for literal in self._literals for part in literal.split('"')), key=len).encode()

    def match(self, line: str, following: str = "") -> dict[str, str] | None:
        """What stands in the named holes, if the pattern starts in `line`."""
        first, *later = self._expressions
        found = first.search(line) if all(literal in line for literal in self._literals) else None
        if found is None:
            return None
        values, rest = found.groupdict(), f"{line[found.end() :]}\n{following}"
        for expression in later:
            if (found := expression.search(rest)) is None:
                return None
            values, rest = values | found.groupdict(), rest[found.end() :]
        return {name: _unwrapped(value) for name, value in values.items()}

    @cached_property
    def _literals(self) -> list[str]:
        return [literal for literal, *_ in Formatter().parse(self.text.partition("\n")[0])]

    @cached_property
    def _expressions(self) -> list[re.Pattern[str]]:
        return [re.compile(_expression(line)) for line in self.text.split("\n")]


def _unwrapped(value: str) -> str:
    """Without what a wrapper puts after a message: `[Error: …]`, or `PlatformException(…, null)`."""
    end = len(value)
    spare = {closer: value.count(closer) - value.count(opener) for opener, closer in ("()", "[]", "{}")}
    while end > 1 and (value[end - 1] == "," or spare.get(value[end - 1], 0) > 0):
        end -= 1
        spare[value[end]] = spare.get(value[end], 0) - 1
    return value[:end]


def _expression(line: str) -> str:
    parts = list(Formatter().parse(line))
    first, *later = (literal for literal, *_ in parts)
    # A hole that comes first starts where a word does, so that a long word is tried only once.
    expression = re.escape(first) or (f"(?<!{_WORD})" if parts[0][2] in ("word", "file") else "")
    for (_, name, kind, _), after in zip(parts, [*later, ""], strict=True):
        if name is not None:
            hole = _hole(f"?P<{name}>" if name else "?:", kind or "", is_last=not after)
            # Atomic, so that a hole never gives up its first match and a long line cannot stall the search.
            expression += f"(?>{hole}{re.escape(after)})"
    return expression


def _hole(group: str, kind: str, *, is_last: bool) -> str:
    repeat = "+" if is_last else "+?"
    match kind:
        case "":
            return f"({group}.+)" if is_last else f"({group}.*?)"
        case "int":
            return rf"({group}-?[0-9]{{1,18}})"
        case "word":
            return f"({group}{_WORD}{repeat})"
        case "end":
            return r"(?![:\w])"
        case "file":
            return rf"(?:[^\s\"']*/)?({group}[^\s\"'/:]{repeat})"
    return f"({group}{'|'.join(map(re.escape, kind.split('|')))})"
