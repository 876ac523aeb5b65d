"""What a file declares and refers to, read from its text: parsing every file is too slow."""

import re
from collections.abc import Callable, Iterator

from droidtf.code.frontends.source.patterns import any_script

NOT_CODE = re.compile(rb'//.*|/\*(?>(?:[^*]++|\*(?!/))*)\*/|"(?>(?:[^"\\\n]++|\\.)*)"|\'(?:\\.|[^\\\n])\'')
_CLASS = any_script(rb"(?:class|interface|enum|object|record) +(?!class\b)(?!\d)(\w+)")
_TOP_LEVEL_MEMBER = re.compile(rb"\n(?:[a-z]+ )*(?:fun|val|var) ")
_DOT = ord(".")
_TYPE_ALIAS = any_script(rb"typealias +(\w+)[^=\n]*=\s*(?:\w+\.)*(\w+)")


def _splitter(kept: str) -> Callable[[bytes], set[bytes]]:
    """Splits text at all punctuation but `kept`, several times faster than a regular expression does."""
    separators = bytes(code for code in range(128) if not (chr(code).isalnum() or chr(code) in kept))
    to_spaces = bytes.maketrans(separators, b" " * len(separators))
    return lambda source: set(source.translate(to_spaces).split())


words_of = _splitter("_")
_dotted_words = _splitter("_.*")


class Outline:
    def __init__(self, source: bytes) -> None:
        code = b"\n" + NOT_CODE.sub(b" ", source)
        self.classes = list(_classes(code))
        """Each with those around it, as `Outer$Inner`."""
        self.has_top_level_members = bool(_TOP_LEVEL_MEMBER.search(code))
        self.type_aliases = [(alias.decode(), name.decode()) for alias, name in _TYPE_ALIAS.findall(code)]
        self.references = b" ".join([word for word in _dotted_words(code) if _DOT in word])
        """The dotted names. One string takes a fraction of the memory of a set."""


def _classes(code: bytes) -> Iterator[str]:
    """A class is nested in the last one before it that stands within fewer braces."""
    around: list[tuple[int, str]] = []
    depth = offset = 0
    for match in _CLASS.finditer(code):
        start = match.start()
        if code[start - 1] in b" \t\n{};@" and not code.endswith(b"companion ", 0, start):
            depth += code.count(b"{", offset, start) - code.count(b"}", offset, start)
            offset = start
            around = [*(outer for outer in around if outer[0] < depth), (depth, match[1].decode())]
            yield "$".join(name for _, name in around)
