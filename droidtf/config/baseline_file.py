"""The baseline as a file.

Every version that was ever released stays readable. Keys that this version does not know are passed over,
and so are its unknown rules, so that a team can share a baseline across droidtf releases.
"""

import json
from collections.abc import Iterable
from typing import Any

from droidtf.config.fields import Fields
from droidtf.core.errors import InputError
from droidtf.core.findings import Severity
from droidtf.core.records import Record, asdict
from droidtf.io.blobs import FileBlob, StrPath

VERSION = 2


class Entry(Record):
    """One accepted occurrence of a result. The fields are the file's keys; `Occurrence` explains most."""

    rule: str
    subject: str
    module: str | None = None
    package: str | None = None
    call: str | None = None
    abi: str | None = None
    symbols: tuple[str, ...] = ()
    severity: Severity = Severity.ERROR
    """The worst that it hides."""
    count: int = 1
    """How many calls of that method have it, or how many places went unchecked."""
    variants: tuple[str, ...] = ()
    """None stands for all."""
    command: str | None = None
    input: str | None = None
    anywhere: bool = False
    """It comes from version 1, which recorded only the rule, the subject and the variants."""


def read_entries(path: StrPath) -> tuple[int, list[Entry]]:
    """The file's version, and its entries as the newest version has them."""
    blob = FileBlob(path)
    refusal = f"{path}: is not a baseline that --write-baseline wrote"
    if blob.head().lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] != b"{":
        raise InputError(refusal)
    try:
        document = json.loads(blob.text())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON: {error}") from None
    Fields(document, str(path)).check_version(VERSION)
    version, listed = document.get("version", 1), document.get("entries")
    if not isinstance(listed, list) or not all(isinstance(entry, dict) for entry in listed):
        raise InputError(refusal)
    tables = (Fields(entry, f"{path}: entry {number}") for number, entry in enumerate(listed, 1))
    return version, [_entry(fields, version) for fields in tables]


def _entry(fields: Fields, version: int) -> Entry:
    rule, subject = fields.values.get("rule"), fields.values.get("subject")
    if not isinstance(rule, str) or not isinstance(subject, str):
        raise fields.error("needs a `rule` and a `subject`")
    variants = fields.each("variants", str)
    if version == 1 or fields.values.get("anywhere") is True:
        return Entry(rule, subject, variants=variants, anywhere=True)
    count = fields.values.get("count", 1)
    if type(count) is not int or count < 1:
        raise fields.error("`count` must be a whole number without quotes, such as 2")
    stated: dict[str, Any] = {
        key: fields.text(key) for key in ("module", "package", "call", "abi", "command", "input")
    }
    if (severity := fields.text("severity") or "error") not in list(Severity):
        raise fields.error('`severity` must be "error", "warning" or "note"')
    stated |= {"severity": Severity(severity), "symbols": fields.each("symbols", str)}
    return Entry(rule, subject, count=count, variants=variants, **stated)


def encode_entries(entries: Iterable[Entry]) -> bytes:
    """Sorted, and without the keys that say nothing."""
    unstated = asdict(Entry("", ""))
    listed = [
        {"rule": entry.rule, "subject": entry.subject}
        | {key: value for key, value in asdict(entry).items() if value != unstated[key]}
        for entry in sorted(entries, key=repr)
    ]
    text = json.dumps({"version": VERSION, "entries": listed}, indent=2, ensure_ascii=False) + "\n"
    return text.encode("utf-8", "backslashreplace")
