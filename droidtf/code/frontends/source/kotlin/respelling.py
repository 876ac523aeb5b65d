"""Respells Kotlin so that tree-sitter-kotlin 1.1 reads it as the compiler does. Lines keep their numbers.

The grammar gives up the rest of a file at `class A { val x = 1 }`, a call of `open()` or a Chinese name.
It also silently misreads other code: an annotated declaration as an expression, `arrayOfNulls<Float>(3)` as
two comparisons, `"$name"` as plain text, `!isReady` as `!is Ready`, a `++x` that starts a line as part of
the line before, and the body in `class A : B by b { … }` as a lambda.
"""

import re
from collections.abc import Iterator

from droidtf.code.frontends.offsets import OffsetMap
from droidtf.code.frontends.source.declarations import Respelled
from droidtf.code.frontends.source.patterns import any_script
from droidtf.core.records import Record

GUARD = "if"
"""`is A if (b) ->` becomes a last condition that calls a function of this name."""
END_OF_SUPERTYPES = "by"
"""Stands as one more supertype, between a delegate and the class's body."""

_MODIFIERS = (
    rb"abstract|actual|annotation|companion|const|crossinline|enum|expect|external|final|infix|inline|inner"
    rb"|internal|lateinit|noinline|open|operator|override|private|protected|public|sealed|tailrec|vararg"
)
_TYPE_ARGUMENTS = rb"(?:[\w.,?*\ ]|<(?:[\w.,?*\ ]|<[\w.,?*\ ]*>)*>)*"
_NEEDS_TYPE_ARGUMENTS = any_script(
    rb"\b(?:(?:class|interface) +[\w`]+"
    rb"|(?<!\?: )(?<!\bto )(?<!\+ )(?:Array|arrayOf|arrayOfNulls|emptyArray))\Z"
)
_DELEGATE = re.compile(rb"\sby\s++(?!(?:when|try|if|object)\b)[^\s{}(]++\s*\Z")
_PLAIN_PROPERTY = re.compile(rb"\bva[lr] [^(){};\n]*\Z")
_IN_PARENTHESES = re.compile(rb"\([^()]*+\)")
_LONGEST_HEADER = 4000
# Passed over inside the regular expression, which is much quicker than a Python step for each token.
_PLAIN = (
    rb"""(?:[^\w/`'$"@()\[\]{}<!.\n]++|(?!(?:%s)\b)[A-Za-z0-9_]++(?!\w)|\.(?!\.<)|\n\ *+(?![-+\t]))"""
    % _MODIFIERS
)
_CODE = any_script(
    rb"""(?>(?:%(plain)s|\((?>%(plain)s*)\)(?!\s*[-+]))*)
    (?: (?P<line_comment>//.*)
      | (?P<block_comment>/\*)
      | (?P<string>\$*(?:"{3}|"))
      | (?P<annotation>@(?<![\w`]@)(?:\w+:\ *)?(?:\[[^]]*\]|(?!\d)\w[\w.]*(?:<[\w.]*>)?(?:[\ \t]*\()?))
      | (?P<opening>[(\[{])
      | (?P<closing>[)\]}])
      | (?P<type_arguments><(?<=\w<)(?=(?:[a-z]\w*\.)*[A-Z\x80-\xff])%(arguments)s>(?=\ *[({]))
      | (?P<negation>!(?=i[ns]\w))
      | (?P<open_range>\.\.<)
      | (?P<refused_name>[A-Za-z0-9_]*+[\x80-\xff]\w*|(?<=\.)\w+|\w++(?=\ *[-+*/(=.\[?,)!<>:]|\s*\}))
      | (?P<line_start>\n[\ \t]*(?=[-+](?![>=])))
      | (?P<verbatim>`[^`\n]*`|'(?:\\.|[^\\'\n])*'|\w+|(?s:.))
    )"""
    % {b"plain": _PLAIN, b"arguments": _TYPE_ARGUMENTS},
    re.VERBOSE,
)
_REFUSED_NAME = any_script(rb"(?<!\w)(?:(?:%s)(?!\w)|[A-Za-z0-9_]*+[\x80-\xff]\w*)" % _MODIFIERS)
_DECLARATION = re.compile(rb"(?<![\w:.])(?:fun|va[lr]|class|interface|object|init|constructor)\b")
_HEADER_KEYWORD = re.compile(rb"\b(?:if|while|for)\s*\Z")
_TEMPLATE = rb"(?P<dollars>\$+)(?P<template>\{|[A-Za-z_\x80-\xff][\w\x80-\xff]*|`[^`\n]+`)"
_IN_STRING = re.compile(rb'\\.|(?P<end>"|\n)|' + _TEMPLATE)
_IN_RAW_STRING = re.compile(rb'(?P<end>"{3,})|' + _TEMPLATE)
_GOES_ON_AS_TYPE = re.compile(rb"\s*(?:->|[?.,)=>])")
_COMMENT_MARK = re.compile(rb"/\*|\*/")
_ENDS_EXPRESSION = any_script(rb"""(?:[\w)\]}"'`]|!!|\+\+|--)(?<!\belse)(?<!\bdo)\Z""")

# A guard in `when`, an explicit backing field, context parameters, a call that looks like an accessor, a
# function's untyped parameter, a suspending lambda, and a primary constructor on a line of its own.
_WHOLE_LINES = [
    (
        any_script(rb"(\n[ \t]*+(?:!?is [\w`.<>*?, ]+?|[A-Z`][\w`.]*+)) if\b(.+?)->"),
        rb"\1, `%s`(\2) ->" % GUARD.encode(),
    ),
    (any_script(rb"(val [\w`]+: [^\n=]++\n\s*+)field\b(?::[^=\n]+)?(?= =)"), rb"\1"),
    (any_script(rb"\n[ \t]*+context\((?:[\w`]+: |[A-Z`])[^()\n]*\)"), b"\n"),
    (any_script(rb"(\n[ \t]*+)([gs]et)(?=\()(?!\([\w`\s:.<>?]*\)\s*[{=:])"), rb"\1`\2`"),
    (any_script(rb"(fun(?<!\wfun) ?\([\w`]++)\)"), rb"\1: Any)"),
    (any_script(rb"suspend(?<!\wsuspend)(?= *\{)"), b"`suspend`"),
    (
        any_script(rb"(class [\w`]++(?:<[^\n(){}]*>)?)\ *+(\n\s*+)((?:[a-z]++ )?constructor *+)?\("),
        rb"\1 \3(\2",
    ),
]


class _Quote(Record):
    is_raw: bool
    dollars: int
    """How many start a template."""


class _Bracket(Record):
    opening: bytes
    position: int
    resumes: _Quote | None = None
    is_bare: bool = False
    """A brace with nothing but braces around it."""


def respell(source: bytes) -> Respelled:
    respeller = _Respeller(source)
    text = first = respeller.run()
    maps = [respeller.offsets]
    for pattern, replacement in _WHOLE_LINES:
        maps.append(OffsetMap())
        text = maps[-1].substitute(pattern, replacement, text)
    return Respelled(text, maps, list(_function_code(text, respeller.braces)) if text == first else ())


class _Respeller:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self.offsets = OffsetMap()
        self._offset = 0
        self._output = bytearray()
        self._brackets: list[_Bracket] = []
        self._last_closed = _Bracket(b"(", 0)
        self.braces: list[tuple[int, int]] = []
        """Where each bare pair stands."""

    def run(self) -> bytes:
        while match := _CODE.match(self._source, self._offset):
            kind = match.lastgroup or ""
            self._output += self._source[self._offset : match.start(kind)]
            self._mark(match.start(kind))
            self._offset = match.end()
            self._token(kind, match[kind])
            self._mark(self._offset)
        return bytes(self._output + self._source[self._offset :])

    def _mark(self, offset: int) -> None:
        self.offsets.mark(len(self._output), offset)

    def _advance(self, pattern: re.Pattern[bytes]) -> re.Match[bytes] | None:
        """Copy all that comes before the next match."""
        self._mark(self._offset)
        if match := pattern.search(self._source, self._offset):
            self._output += self._source[self._offset : match.start()]
            self._offset = match.end()
        return match

    def _token(self, kind: str, token: bytes) -> None:
        match kind:
            case "block_comment":
                self._skip_comment()
            case "verbatim":
                self._output += token
            case "string":
                self._output += token.lstrip(b"$")
                self._string(_Quote(token.endswith(b'"""'), max(1, token.count(b"$"))))
            case "annotation" if not token.endswith(b"("):
                self._output += _line_ends(token)
            case "annotation" | "opening":
                if token == b"{" and self._follows_a_delegate():
                    self._output += b", `%s` " % END_OF_SUPERTYPES.encode()
                    self._mark(self._offset - 1)
                is_bare = token == b"{" and (not self._brackets or self._brackets[-1].is_bare)
                self._brackets.append(_Bracket(token, len(self._output), is_bare=is_bare))
                self._output += token
            case "closing":
                self._close(token)
            case "type_arguments":
                # `in` rules out a comparison. After an operator even that is misread, so most are left out.
                if _NEEDS_TYPE_ARGUMENTS.search(self._output[-100:]):
                    self._output += b"<in " + _quote_names(token[1:])
            case "negation":
                self._output += b"! "
            case "open_range":
                self._output += b" until "
            case "refused_name":
                self._output += b"`%s`" % token
            case "line_start":
                self._output += b";" + token if self._ends_statement() else token

    def _skip_comment(self) -> None:
        start, depth = len(self._output), 1
        while depth and (match := self._advance(_COMMENT_MARK)):
            depth += 1 if match[0] == b"/*" else -1
        self._blank_from(start)

    def _string(self, quote: _Quote) -> None:
        """Copy up to the closing quote, or into a `${`."""
        while match := self._advance(_IN_RAW_STRING if quote.is_raw else _IN_STRING):
            if not (template := match["template"]):
                self._output += match[0]
                if match["end"]:
                    return
            elif len(match["dollars"]) < quote.dollars:
                self._output += b"${'$'}" * len(match["dollars"]) + template
            else:
                self._output += b"${'$'}" * (len(match["dollars"]) - quote.dollars) + b"${"
                if template == b"{":
                    self._brackets.append(_Bracket(b"${", len(self._output), quote))
                    return
                self._mark(match.start("template"))
                self._output += template if template.startswith(b"`") else _quote_names(template)
                self._mark(self._offset)
                self._output += b"}"

    def _close(self, token: bytes) -> None:
        bracket = self._brackets.pop() if self._brackets else _Bracket(b"(", 0)
        if bracket.opening == b"{":
            last_line = self._output[
                self._output.rfind(b"\n", bracket.position) + 1 or bracket.position :
            ].strip()
            if last_line and not last_line.endswith((b"{", b";", b",", b"->")):
                self._output += b";"
        if bracket.is_bare and token == b"}":
            self.braces.append((bracket.position, len(self._output)))
        self._output += token
        if bracket.resumes:
            self._string(bracket.resumes)
        elif bracket.opening.startswith(b"@"):
            self._blank_annotation(bracket)
        self._last_closed = bracket

    def _blank_annotation(self, bracket: _Bracket) -> None:
        """The brackets hold arguments in `@Key (auto = true)`, but a type in `@Composable () -> Unit`."""
        enclosed = self._output[bracket.position + len(bracket.opening) - 1 :]
        self._blank_from(bracket.position)
        is_type = _GOES_ON_AS_TYPE.match(self._source, self._offset) or b"->" in enclosed.partition(b'"')[0]
        if is_type and bracket.opening[-2] in b" \t":
            self._output[bracket.position :] = enclosed

    def _follows_a_delegate(self) -> bool:
        """Of a class, and not of a property."""
        before, by, _ = self._output[-200:].rpartition(b"by ")
        if not by or _PLAIN_PROPERTY.search(before):
            return False
        header, count = bytes(self._output[-_LONGEST_HEADER:]), 1
        while count:
            header, count = _IN_PARENTHESES.subn(b"", header)
        if not _DELEGATE.search(header[-200:]):
            return False
        header = header[max(header.rfind(b"{"), header.rfind(b"}")) + 1 :]
        keywords = (each for each in reversed(_DECLARATION.findall(header)) if each != b"constructor")
        return next(keywords, None) in (b"class", b"object")

    def _ends_statement(self) -> bool:
        if not self._brackets or self._brackets[-1].opening != b"{":
            return False
        before, opened = self._output[-1000:].rstrip(), self._last_closed.position
        is_header = before.endswith(b")") and _HEADER_KEYWORD.search(
            self._output[max(0, opened - 20) : opened]
        )
        return not is_header and bool(_ENDS_EXPRESSION.search(before[-8:]))

    def _blank_from(self, position: int) -> None:
        blank = _line_ends(self._output[position:]) + b" "
        del self._output[position:]
        self._mark(self._offset)
        self._output += blank


def _function_code(text: bytes, braces: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """What stands in the outermost braces that follow `fun`, with no other declaration between."""
    offset, keyword = 0, b""
    for opening, closing in sorted(braces):
        if opening >= offset:
            *_, keyword = keyword, *_DECLARATION.findall(text, offset, opening)
            offset = closing if keyword == b"fun" else opening
            if keyword == b"fun":
                yield opening + 1, closing


def _quote_names(code: bytes) -> bytes:
    return _REFUSED_NAME.sub(rb"`\g<0>`", code)


def _line_ends(source: bytes | bytearray) -> bytes:
    return b"\n" * source.count(b"\n")
