"""The report for a terminal or a build log."""

from collections.abc import Iterable, Iterator

import click

from droidtf.core import catalog
from droidtf.core.findings import Finding, Location, Result
from droidtf.core.records import replace
from droidtf.core.report import Report, Section
from droidtf.io.blobs import spanned_text
from droidtf.output import brevity
from droidtf.output.wording import Detail, details, headline, inert, level, printable, summary

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan", "unchecked": "magenta"}
_MOST_LOCATIONS = 8
_MOST_MARKED = 3
_MOST_ALIKE = 3
_UNCHECKED_LINES = 10
_WORD_WIDTH = 6


def render_text(report: Report, *, color: bool = False, verbose: bool = False) -> str:
    is_brief = report.is_brief and not verbose
    colour = "red" if report.errors else "green" if report.passed(strict=True) else "yellow"
    # A terminal shows the end, so the most severe come last.
    findings = sorted(report.findings, key=lambda each: -each.severity.rank)
    runs = brevity.sharing_a_fix(findings if verbose else brevity.across_apps(findings))
    # That something is fine is news only where there is no other.
    routine = report.routine if is_brief and (report.results or report.tallies) else set()
    sentences = [*(line for line in report.conclusions if line not in routine), *_app_lines(report)]
    blocks = [
        *(_section(section) for section in report.sections if section.shows_fault or not is_brief),
        *(
            _short_list(report)
            if is_brief
            else (result_lines(item) for item, _ in brevity.by_reason(report.unchecked))
        ),
        *(_run_lines(run, _MOST_ALIKE if is_brief else len(run)) for run in runs),
        [*map(printable, sentences), click.style(summary(report), fg=colour, bold=True)],
    ]
    return join_blocks(blocks, color=color)


def _short_list(report: Report) -> list[list[str]]:
    lines = []
    for rule, shown, hidden in brevity.topics(report.unchecked, _UNCHECKED_LINES):
        for item in shown:
            place = next((at.place for at in item.locations if at.line), None)
            lines.append(_heading(item) + (f" (at {printable(place)})" if place else ""))
        more = f" --verbose lists {hidden:,} more." if hidden else ""
        lines += detail_lines([Detail("next", [catalog.rule(rule).next_step + more])])
    return [lines] if lines else []


def _app_lines(report: Report) -> Iterator[str]:
    for app, tally in report.tallies.items():
        own = Report(checked=tally.checked, seen=tally.seen)
        own.add(result for result in report.results if result.app == app)
        yield f"{app}: {summary(own)}"


def _run_lines(run: list[Finding], most: int) -> Iterator[str]:
    """Thirty libraries that need the same fix are told it once, at the end."""
    *others, last = run[:most]
    for finding in others:
        yield from result_lines(replace(finding, remedy=None))
    yield from result_lines(last)
    if run[most:]:
        yield from detail_lines(
            [Detail("also", [f"{len(run) - most:,} more with this fix; --verbose lists them"])]
        )


def join_blocks(blocks: Iterable[Iterable[str]], *, color: bool) -> str:
    """Blocks of styled lines, with an empty line between them."""
    text = "\n\n".join("\n".join(map(inert, block)) for block in blocks) + "\n"
    return text if color else click.unstyle(text)


def _heading(result: Result) -> str:
    label = click.style(f"{level(result)}[{result.rule}]", fg=_COLOURS[level(result)], bold=True)
    return f"{label}: {headline(result)}"


def result_lines(result: Result) -> Iterator[str]:
    yield _heading(result)
    rows = list(details(result, most_locations=_MOST_LOCATIONS))
    for position, location in enumerate(
        result.locations[:_MOST_MARKED] if isinstance(result, Finding) else ()
    ):
        if location.role != "caller":
            rows[position] = _marked(location) or rows[position]
    yield from detail_lines(rows)


def _marked(location: Location) -> Detail | None:
    """The line of source on a row of its own, if there is a part of it to mark."""
    line, code = printable(location.label), printable(spanned_text(location.span) if location.span else "")
    if not code or line.count(code) != 1 or code == line.rstrip(";"):
        return None
    marks = " " * _width(line.partition(code)[0]) + "^" * _width(code)
    return Detail(location.role, [printable(location.place), line, marks])


def detail_lines(rows: Iterable[Detail]) -> Iterator[str]:
    for word, (first, *rest) in rows:
        label = word.ljust(_WORD_WIDTH)
        yield f"  {click.style(label, fg='green' if word == 'fix' else 'blue')} {first}"
        yield from (f"  {' ' * len(label)} {line}".rstrip() for line in rest)


def _section(section: Section) -> Iterator[str]:
    yield click.style(printable(section.title), bold=True)
    if section.rows:
        rows = [section.columns, *section.rows] if section.columns else section.rows
        yield from _table([[printable(cell) for cell in row] for row in rows])
    yield from (f"  {printable(note)}".rstrip() for note in section.notes)


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths: dict[int, int] = {}
    for row in rows:
        for column, cell in enumerate(row):
            widths[column] = max(widths.get(column, 0), _width(cell))
    for row in rows:
        cells = (cell + " " * (widths[column] - _width(cell)) for column, cell in enumerate(row))
        yield f"  {'  '.join(cells)}".rstrip()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
