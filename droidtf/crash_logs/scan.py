"""Finds the lines that hold any of a set of texts, in a log of any size and in constant memory.

Only those lines are decoded: UTF-8 and GBK both leave ASCII as it is, and a logcat can mix the two.
"""

import codecs
import re
from collections.abc import Callable, Collection, Iterable, Iterator

from droidtf.core.records import Record
from droidtf.io.blobs import decode_text, unicode_form

CHUNK_BYTES = 2**20
_REACH = 2048
"""How far on either side of a hit is read."""
_NO_BREAK_SPACE = "\u00a0".encode()
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# React Native and crash reporters print a message with its stack as one quoted string.
_ESCAPED_QUOTE = re.compile(r"""\\(?=["'])""")
_ESCAPED_BREAK = re.compile(r"\\n(?:\\t|(?= ))")


class Hit(Record):
    number: int
    line: str
    following: str
    anchors: frozenset[bytes]


def scan(chunks: Iterable[bytes], anchors: Collection[bytes]) -> Iterator[Hit]:
    narrow: Callable[[bytes], Iterable[bytes]] | None = None
    number = 1
    for data, start, end in _overlapping(_with_plain_spacing(_as_ascii_superset(chunks))):
        if narrow is None and start:
            # A long log repays the import of numpy.
            from droidtf.crash_logs.sieve import Sieve

            narrow = Sieve(anchors).candidates
        counted = start
        for position, found in _positions(data, start, end, narrow(data) if narrow else anchors):
            number += data.count(b"\n", counted, position)
            counted = position
            yield _hit(data, position, number, found)
        number += data.count(b"\n", counted, end)


def _as_ascii_superset(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Turn UTF-16, which PowerShell's `>` writes, into UTF-8."""
    decoder = None
    for index, chunk in enumerate(chunks):
        if index == 0:
            # A log that was emptied while it was being written starts with zeros.
            chunk = chunk.lstrip(b"\0") if chunk.startswith(b"\0\0") else chunk
            if not (encoding := unicode_form(chunk)).startswith("utf-8"):
                decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(chunk).encode() if decoder else chunk


def _with_plain_spacing(chunks: Iterable[bytes]) -> Iterator[bytes]:
    has_line_feeds = False
    for chunk in chunks:
        # A carriage return ends lines only in a log without line feeds; elsewhere it redraws a progress bar.
        has_line_feeds = has_line_feeds or b"\n" in chunk
        lines = chunk if has_line_feeds else chunk.replace(b"\r", b"\n")
        # A log copied from a web page has no-break spaces.
        yield lines.replace(_NO_BREAK_SPACE, b" ")


def _overlapping(chunks: Iterable[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Stretches to search, as data, start and end. The data reaches past the stretch on both sides."""
    data, start = b"", 0
    for chunk in chunks:
        if (end := len(data) - _REACH) >= start + 2 * _REACH:
            # Ending between lines keeps all of a line's anchors in one hit.
            end = data.rfind(b"\n", end - _REACH, end) + 1 or end
            yield data, start, end
            data, start = data[end - _REACH :], _REACH
        data += chunk
    yield data, start, len(data)


def _positions(data: bytes, start: int, end: int, anchors: Iterable[bytes]) -> list[tuple[int, set[bytes]]]:
    """For each line with a hit: where its first hit is, and which anchors it holds."""
    hits = sorted((position, anchor) for anchor in anchors for position in _find(data, anchor, start, end))
    lines: list[tuple[int, set[bytes]]] = []
    line_end = -1
    for position, anchor in hits:
        if position > line_end:
            lines.append((position, set()))
            line_end = _line_end(data, position, _REACH // 2)
        lines[-1][1].add(anchor)
    return lines


def _find(data: bytes, anchor: bytes, start: int, end: int) -> Iterator[int]:
    while (position := data.find(anchor, start, end + len(anchor) - 1)) >= 0:
        yield position
        start = position + len(anchor)


def _line_end(data: bytes, position: int, reach: int = _REACH) -> int:
    end = data.find(b"\n", position, position + reach)
    return end if end >= 0 else position + reach


def _hit(data: bytes, position: int, number: int, anchors: set[bytes]) -> Hit:
    floor = max(0, position - _REACH)
    start, end = data.rfind(b"\n", floor, position) + 1 or floor, _line_end(data, position)
    following = data[end + 1 : position + _REACH].decode("utf-8", "replace")
    return Hit(number, _clean(decode_text(data[start:end].strip(b"\0"))), following, frozenset(anchors))


def _clean(line: str) -> str:
    return _ESCAPED_BREAK.sub(" ", _ESCAPED_QUOTE.sub("", _COLOUR_CODE.sub("", line))).strip()
