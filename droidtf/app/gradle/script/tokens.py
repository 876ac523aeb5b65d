"""Splits a script into tokens, with each pair of brackets folded into one token."""

import re
from enum import Enum, auto

from droidtf.core.records import Record


class ScriptError(Exception):
    """The text is not a script, or a part of one, that can be followed."""


class Kind(Enum):
    NAME = auto()
    NUMBER = auto()
    SYMBOL = auto()
    NEWLINE = auto()
    TEXT = auto()
    """A run of plain characters in a string."""
    STRING = auto()
    GROUP = auto()
    END = auto()


class Token(Record):
    kind: Kind
    text: str
    """For a group, its opening bracket."""
    line: int
    children: tuple["Token", ...] = ()

    def words(self) -> list[str]:
        own = [self.text] if self.kind in (Kind.NAME, Kind.TEXT) else []
        return own + [word for child in self.children for word in child.words()]


_TOKEN = re.compile(
    r"""(?P<SKIP>[^\S\n]+|\\\n|//[^\n]*|\A\#![^\n]*|/\*.*?(?:\*/|\Z))
      | (?P<NEWLINE>[\n;])
      | (?P<NAME>[^\W\d]\w*|`[^`\n]+`)
      | (?P<NUMBER>\d\w*(?:\.\d\w*)*)
      | (?P<STRING>\"\"\"|'''|["'])
      | (?P<GROUP>[(\[{])
      | (?P<SYMBOL>==~|=~|\?:|[?*]\.|\.\.<?|->|<<|&&|\|\||!!|::|\+\+|--|[-+*/=!<>]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_SLASHY = re.compile(r"/((?:\\.|[^/\\\n])+)/")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_PLAIN = re.compile(r"""[^\\$"'\n]+|.""", re.DOTALL)
_GROOVY_REFERENCE = re.compile(r"\$([^\W\d]\w*(?:\.[^\W\d]\w*)*)")
_KOTLIN_REFERENCE = re.compile(r"\$([^\W\d]\w*)")


def tokenize(text: str, *, kotlin: bool) -> tuple[Token, ...]:
    return _Lexer(text, kotlin).until(None)


class _Lexer:
    def __init__(self, text: str, kotlin: bool, line: int = 1) -> None:
        self._text = text
        self._kotlin = kotlin
        self._position = 0
        self._line = line

    def until(self, closer: str | None) -> tuple[Token, ...]:
        tokens: list[Token] = []
        while match := self._slashy_string(tokens) or self._take(_TOKEN):
            if match[0] == closer:
                return tuple(tokens)
            # Only between braces does a line end a statement.
            if match.lastgroup != "SKIP" and not (match[0] == "\n" and closer in (")", "]")):
                tokens.append(self._token(match))
        if closer:
            raise ScriptError(f"a `{closer}` is missing")
        return tuple(tokens)

    def _token(self, match: re.Match[str]) -> Token:
        text, line = match[0], self._line
        if match.lastgroup is None:
            return Token(Kind.STRING, "", line, (Token(Kind.TEXT, match[1], line),))
        kind = Kind[match.lastgroup]
        if text in _CLOSERS.values():
            raise ScriptError(f"line {line} has a `{text}` that closes nothing")
        if kind is Kind.GROUP:
            return Token(kind, text, line, self.until(_CLOSERS[text]))
        if kind is Kind.STRING:
            return Token(kind, "", line, self._string(text))
        return Token(kind, text.strip("`"), line)

    def _slashy_string(self, before: list[Token]) -> re.Match[str] | None:
        starts_operand = not before or before[-1].kind in (Kind.SYMBOL, Kind.NEWLINE)
        if self._kotlin or not starts_operand or self._at("/*"):
            return None
        return self._take(_SLASHY)

    def _string(self, quote: str) -> tuple[Token, ...]:
        parts = []
        # Kotlin's raw strings may end in a quote of their own.
        while (self._kotlin and quote == '"""' and self._at('""""')) or not self._skip(quote):
            parts.append((quote[0] == '"' and self._interpolation()) or self._characters(quote))
        return tuple(parts)

    def _interpolation(self) -> Token | None:
        line = self._line
        if self._skip("${"):
            return Token(Kind.GROUP, "(", line, self.until("}"))
        match = self._take(_KOTLIN_REFERENCE if self._kotlin else _GROOVY_REFERENCE)
        return match and Token(Kind.GROUP, "(", line, _Lexer(match[1], self._kotlin, line).until(None))

    def _characters(self, quote: str) -> Token:
        line = self._line
        escaped = not (self._kotlin and len(quote) == 3) and self._skip("\\")
        match = self._take(_PLAIN)
        if not match or (match[0] == "\n" and len(quote) == 1 and not escaped):
            raise ScriptError(f"a string on line {line} does not end")
        first, rest = match[0][0], match[0][1:]
        return Token(Kind.TEXT, (_ESCAPES.get(first, first) if escaped else first) + rest, line)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._position):
            self._position = match.end()
            self._line += match[0].count("\n")
        return match

    def _at(self, text: str) -> bool:
        return self._text.startswith(text, self._position)

    def _skip(self, text: str) -> bool:
        found = self._at(text)
        self._position += len(text) * found
        return found
