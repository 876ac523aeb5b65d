"""The diagnosis of a crash log, as text and as JSON."""

from collections.abc import Iterator
from typing import Any

import click

from droidtf.core.records import asdict
from droidtf.crash_logs.diagnosis import Diagnosis, LogReport
from droidtf.crash_logs.signatures import Cause
from droidtf.output.json import VERSION, dump, result_document
from droidtf.output.text import detail_lines, join_blocks, result_lines
from droidtf.output.wording import Detail, counted, printable

_MOST_LINE_CHARACTERS = 400


def render_diagnoses(log: LogReport, *, color: bool = False) -> str:
    blocks = [block for diagnosis in log.diagnoses for block in _blocks(diagnosis, log)]
    return join_blocks([*blocks, _closing(log)], color=color)


def render_diagnoses_json(log: LogReport) -> str:
    return dump(
        {
            "version": VERSION,
            "log": log.name,
            "diagnoses": [_diagnosis_document(diagnosis) for diagnosis in log.diagnoses],
            "findings": [result_document(finding) for finding in log.findings],
            "unexplained": [asdict(crash) for crash in log.unexplained],
            "harmless": [{"reason": reason, "count": count} for reason, count in log.harmless.items()],
            "omitted": log.omitted,
        }
    )


def _diagnosis_document(diagnosis: Diagnosis) -> dict[str, Any]:
    document: dict[str, Any] = {**vars(diagnosis), "causes": list(map(asdict, diagnosis.causes))}
    for key in ("matching", "related"):
        document[key] = [{"rule": each.rule, "subject": each.subject} for each in document[key]]
    for cause in document["causes"]:
        del cause["yields_to"]
    return document


def _blocks(diagnosis: Diagnosis, log: LogReport) -> Iterator[list[str]]:
    repeats = f" ({diagnosis.count:,} times)" if diagnosis.count > 1 else ""
    heading = click.style(
        printable(f"{log.name}:{diagnosis.line}{repeats}: {_cut(diagnosis.text)}"), dim=True
    )
    yield [heading, *(line for cause in diagnosis.causes for line in _cause_lines(cause, diagnosis))]
    if diagnosis.matching:
        yield ["The app's check finds a fault that fits:"]
    elif diagnosis.related:
        yield ["The app's check finds this kind of fault, though with other names or numbers:"]
    elif log.app_checked:
        yield ["The app's check does not find it: this is another build, or that part went unchecked."]
    yield from (list(result_lines(finding)) for finding in diagnosis.matching or diagnosis.related)


def _cut(line: str) -> str:
    """The middle goes: an UnsatisfiedLinkError lists paths there, and names the library last."""
    text, half = " ".join(line.split()), _MOST_LINE_CHARACTERS // 2
    return text if len(text) <= _MOST_LINE_CHARACTERS else f"{text[:half]} ... {text[-half:]}"


def _cause_lines(cause: Cause, diagnosis: Diagnosis) -> Iterator[str]:
    confirmed = any(finding.rule == cause.rule for finding in diagnosis.matching)
    if diagnosis.matching and not confirmed and cause is not diagnosis.causes[0]:
        return
    word = "cause" if confirmed or cause.likelihood == "certain" else cause.likelihood
    yield f"{click.style(f'{word}[{cause.rule}]', fg='red', bold=True)}: {printable(cause.meaning)}"
    rows = [Detail("or" if index else "why", [printable(line)]) for index, line in enumerate(cause.details)]
    yield from detail_lines(rows if confirmed else [*rows, Detail("run", [cause.command])])


def _closing(log: LogReport) -> Iterator[str]:
    for crash in log.unexplained:
        yield printable(f"No rule explains the crash at {log.name}:{crash.line}: {_cut(crash.text)}")
    for reason, count in log.harmless.items():
        yield f"Passed over {counted(count, 'harmless lines')}: {printable(reason)}."
    if log.omitted:
        yield f"Left out {counted(log.omitted, 'more lines')} of the same rules."
    if log.diagnoses:
        rule = log.diagnoses[0].causes[0].rule
        found = f"Explained {counted(len(log.diagnoses), 'failures')}."
        yield f"{click.style(found, bold=True)} `droidtf explain {rule}` has the rule's page."
        if not log.app_checked and any(each.causes[0].area != "data" for each in log.diagnoses):
            yield "Add `--app APP`, with the APK or the project, to confirm the cause and get its exact fix."
    else:
        yield click.style(printable(f"No known failure in {log.name}."), bold=True)
        yield "Some faults, such as a wrong byte order, print nothing; `droidtf check APP` looks for those."
