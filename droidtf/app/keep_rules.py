"""R8's keep rules: which classes keep their names and members."""

import re
from collections.abc import Iterator, Sequence

from droidtf.core.findings import Location, Span
from droidtf.core.records import Record

_COMMENT = re.compile(r"#.*")
_KEEP = re.compile(
    r"-keep(?:classmembers|classeswithmembers)?(?P<modifiers>(?:\s*,\s*\w+)*)\s+(?:!?[a-z]+\s+)*?"
    r"class\s+(?P<names>[^\s,{]+(?:\s*,\s*[^\s,{]+)*)"
    r"(?:\s+(?:extends|implements)\s+(?P<parent>[^\s{]+))?\s*\{(?P<members>[^{}]*)\}"
)
_EVERY_MEMBER = re.compile(r"(?:^|;)\s*(\*|<fields>|<methods>)\s*(?=;)")
_INCLUDE = re.compile(r"""(?:^\s*@|-include\s+)(?:"([^"]+)"|'([^']+)'|(\S+\.\w+)[ \t]*$)""", re.MULTILINE)
_WILDCARDS = {"**": ".*", "*": r"[^.]*", "?": r"[^.]"}


class Shrinking(Record):
    """How a build runs R8."""

    location: Location
    """The line that turns it on."""
    rules: str
    """The text of all the rule files in the tree that apply."""
    end_of_rules: Span | None
    """Where a new rule goes: the end of the module's own file, if it names one."""
    rules_known: bool
    """False if the scripts name a file that could not be found or read."""


def included_files(text: str) -> list[str]:
    return ["".join(names) for names in _INCLUDE.findall(_COMMENT.sub("", text))]


def keeps(text: str, name: str, parents: Sequence[str] = (), *, only_fields: bool = False) -> bool:
    """Whether the rules in `text` leave the class's members, or at least its fields, as they are."""
    text = _COMMENT.sub("", text)
    if "-dontshrink" in text and "-dontobfuscate" in text:
        return True
    kept = set(_kept_members(text, name, parents, may_rename="-dontobfuscate" in text))
    return "*" in kept or kept >= ({"<fields>"} if only_fields else {"<fields>", "<methods>"})


def _kept_members(text: str, name: str, parents: Sequence[str], *, may_rename: bool) -> Iterator[str]:
    for rule in _KEEP.finditer(text):
        modifiers = rule["modifiers"]
        is_weak = "allowshrinking" in modifiers or ("allowobfuscation" in modifiers and not may_rename)
        extends = not rule["parent"] or any(_matches(rule["parent"], parent) for parent in parents)
        if not is_weak and extends and _matches(rule["names"], name):
            yield from _EVERY_MEMBER.findall(rule["members"])


def _matches(patterns: str, name: str) -> bool:
    """The first pattern that fits decides, and `!` negates it."""
    for pattern in map(str.strip, patterns.split(",")):
        parts = re.findall(r"\*{1,2}|.", re.sub(r"\*{3,}", "**", pattern.removeprefix("!")))
        if pattern == "*" or re.fullmatch("".join(_WILDCARDS.get(p) or re.escape(p) for p in parts), name):
            return not pattern.startswith("!")
    return False
