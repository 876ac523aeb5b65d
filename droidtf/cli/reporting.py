"""The options and the exit status that every reporting command shares."""

import functools
import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from droidtf.cli.console import color_option, show, tell, wants_color
from droidtf.config.config import Config
from droidtf.config.policy import apply_config
from droidtf.config.reader import find_config, read_config
from droidtf.core.records import Record
from droidtf.core.report import Report
from droidtf.io import output_guard
from droidtf.io.reads import note_read
from droidtf.io.writing import write_atomically
from droidtf.output.formats import FORMATS, render
from droidtf.output.wording import counted, summary

_DEFAULT_BASELINE = "droidtf-baseline.json"
_OUTPUT_PARAMETERS = ("folder", "preview", "fixed")


def _extra_reports(_context: object, _option: object, values: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [(name.lower(), file) for name, _, file in (value.partition("=") for value in values)]
    if not all(name in FORMATS and file for name, file in pairs):
        raise click.BadParameter(f"write FORMAT=FILE, where FORMAT is one of {', '.join(FORMATS)}.")
    return pairs


format_option = click.option(
    "--format",
    "report_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="text",
    metavar="FORMAT",
    help="text (the default), json, sarif, html or github.",
)
report_option = click.option(
    "--report",
    "extra_reports",
    metavar="FORMAT=FILE",
    multiple=True,
    callback=_extra_reports,
    help="Also write the report in this format. Repeatable.",
)
_OPTIONS = (
    format_option,
    click.option(
        "--output", "report_file", metavar="FILE", help="Write the report here instead of to stdout."
    ),
    report_option,
    click.option("--strict", is_flag=True, help="Also fail on warnings and unchecked items."),
    click.option("--exit-zero", is_flag=True, help="Exit with 0 whatever is found."),
    click.option("--verbose", is_flag=True, help="Show every table and every item in the text."),
    color_option,
    click.option(
        "--config", "config_file", metavar="FILE", help="Use this instead of the nearest droidtf.toml."
    ),
    click.option("--no-config", is_flag=True, help="Use no droidtf.toml."),
    click.option("--baseline", metavar="FILE", help="Leave out the findings that this baseline lists."),
    click.option(
        "--write-baseline",
        "new_baseline",
        metavar="[FILE]",
        is_flag=False,
        flag_value="",
        help=f"Accept today's findings: record them in FILE, in --baseline, or in {_DEFAULT_BASELINE}.",
    ),
)


class _Options(Record):
    report_format: str
    report_file: str | None
    extra_reports: list[tuple[str, str]]
    strict: bool
    exit_zero: bool
    verbose: bool
    color: str
    config_file: str | None
    no_config: bool
    baseline: str | None
    new_baseline: str | None

    def __post_init__(self) -> None:
        if self.no_config and self.config_file is not None:
            raise click.UsageError("--config and --no-config exclude each other.")
        # The option's value is optional, so it takes an input that follows it.
        if self.new_baseline and _is_app(self.new_baseline):
            raise click.UsageError(
                f"{self.new_baseline} is not a baseline; to check it, put it before --write-baseline."
            )

    @property
    def output(self) -> str | None:
        return None if self.report_file == "-" else self.report_file

    @property
    def baseline_to_write(self) -> str | None:
        if self.new_baseline is None:
            return None
        return self.new_baseline or self.baseline or _DEFAULT_BASELINE


def _is_app(path: str) -> bool:
    return Path(path).is_dir() or path.lower().endswith((".apk", ".aab", ".aar", ".apks", ".xapk"))


def reporting(analyse: Callable[..., Report]) -> Callable[..., int]:
    """Give a function that returns a report the shared options; print the report; return the status.

    A function with the parameter `settings` gets the config that the options name, or `None` if they name
    none, and applies it itself.
    """

    @functools.wraps(analyse)
    def command(**arguments: Any) -> int:
        options = _Options(**{name: arguments.pop(name) for name in _Options.__struct_fields__})
        inputs = list(dict.fromkeys(_existing_paths(arguments)))
        _reserve(options, inputs)
        report = _analyse(analyse, arguments, options, inputs)
        report.inputs = report.inputs or inputs
        report = _apply_baseline(report, options, arguments.get("variant"))
        _write(report, options, is_stdout_taken=bool(arguments.get("dry_run")))
        return 0 if options.exit_zero or report.passed(strict=options.strict) else 1

    return functools.reduce(lambda function, option: option(function), reversed(_OPTIONS), command)


def _reserve(options: _Options, inputs: list[str]) -> None:
    # A file that was named is an input even if the run has no need to open it.
    for path in inputs:
        note_read(path)
    if options.baseline and options.baseline != options.baseline_to_write:
        note_read(options.baseline)
    if options.baseline_to_write:
        output_guard.reserve(options.baseline_to_write, output_guard.BASELINE)
    if options.output is not None:
        output_guard.reserve(options.output, output_guard.report_in(options.report_format))
    reserve_reports(options.extra_reports)


def _existing_paths(arguments: Mapping[str, Any]) -> Iterator[str]:
    """The command's inputs, the positional ones first."""
    command = click.get_current_context().command
    parameters = [each for each in command.params if each.name not in _OUTPUT_PARAMETERS]
    for parameter in sorted(parameters, key=lambda each: not isinstance(each, click.Argument)):
        value = arguments.get(parameter.name or "")
        for item in value if isinstance(value, tuple | list) else [value]:
            if isinstance(item, str | Path) and os.path.exists(item):  # noqa: PTH110 (Path raises on a long SPEC)
                yield str(item)


def _analyse(
    analyse: Callable[..., Report], arguments: dict[str, Any], options: _Options, inputs: list[str]
) -> Report:
    config: Config | None = None
    if options.no_config or options.config_file is not None:
        config = read_config(options.config_file)
    if "settings" in inspect.signature(analyse).parameters:
        return analyse(**arguments, settings=config)
    config = config or read_config(find_config(*inputs[:1]))
    return apply_config(analyse(**arguments), config)


def _apply_baseline(report: Report, options: _Options, variant: str | None) -> Report:
    path = options.baseline
    if path is None and not options.baseline_to_write:
        return report
    from droidtf.config.baseline import apply_baseline, write_baseline

    if options.baseline_to_write:
        path = options.baseline_to_write
        context = click.get_current_context()
        command = f"{context.info_name} --run" if context.params.get("run") else str(context.info_name)
        count = write_baseline(report, path, command=command, variant=variant)
        tell(f"recorded {counted(count, 'results')} in {path}; commit it, and pass it as --baseline")
    return report if path is None else apply_baseline(report, path)


def _write(report: Report, options: _Options, *, is_stdout_taken: bool) -> None:
    # The main report goes first, so that a file which cannot be written does not hide the findings.
    if options.output is None and is_stdout_taken:
        tell(f"{report.conclusions[-1]} {summary(report)}")
    elif options.output is None:
        show(render(report, options.report_format, color=wants_color(options.color), verbose=options.verbose))
    else:
        text = render(report, options.report_format, color=options.color == "always", verbose=options.verbose)
        write_atomically(options.output, text.encode(), output_guard.report_in(options.report_format))
        tell(f"{summary(report)} The report is in {options.output}")
    write_reports(report, options.extra_reports)


def reserve_reports(extra_reports: list[tuple[str, str]]) -> None:
    for name, file in extra_reports:
        output_guard.reserve(file, output_guard.report_in(name))


def write_reports(report: Report, extra_reports: list[tuple[str, str]]) -> None:
    for name, file in extra_reports:
        write_atomically(file, render(report, name).encode(), output_guard.report_in(name))
