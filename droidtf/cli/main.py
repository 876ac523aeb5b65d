"""The entry point: finds the command, and turns every failure into one line and exit status 2."""

import contextlib
import gc
import importlib
import os
import sys
from typing import NoReturn

import click

from droidtf import __version__
from droidtf.cli.console import stop_on_signals, tell, tolerate_any_encoding
from droidtf.core.errors import DroidtfError
from droidtf.io import progress

# Each is `command` in the module of the same name, imported only when it runs.
COMMANDS = {
    "check": "Check an app: its libraries, its models and the code that calls them.",
    "fix": "Make the safe edits to a project, and report what is left.",
    "graph-check": "Check one model against what the app feeds and reads.",
    "diff": "Say what changes between two models, or two packages.",
    "graph-fix": "Write a repaired frozen graph.",
    "apk-check": "Check that an app's native libraries will install and load.",
    "inspect": "Show a model's inputs, outputs, ops and oldest runtime.",
    "input-check": "Check tensor files against a model's input.",
    "calib-check": "Check a quantisation config against its model and data.",
    "prepare": "Turn images into tensor files that a model accepts.",
    "recipe": "Recover the preprocessing that turned an image into a tensor.",
    "explain": "Explain a rule, or diagnose a crash log.",
    "gradle-hook": "Write the script that gates a Gradle release build.",
}

_COULD_NOT_RUN = 2
_INTERRUPTED = 130

_EPILOG = """\b
Examples:
  droidtf check                      the Gradle project in this folder
  droidtf check app-release.apk      a built app
  droidtf explain crash.log          start from a crash
  droidtf graph-check frozen.pb --reads predictions:int32

Exit status: 0 no error, 1 errors found, 2 could not run.
"""


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = importlib.import_module(
                f"droidtf.cli.{cmd_name.replace('-', '_')}"
            ).command
            return command
        if cmd_name.startswith("-") or ctx.resilient_parsing:
            return None
        raise click.UsageError(f"`{cmd_name}` is not a command.{_guess(cmd_name)}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


def _guess(word: str) -> str:
    import difflib

    if word.lower().endswith((".apk", ".aab", ".aar", ".apks", ".xapk")):
        return f" Did you mean `droidtf check {word}`?"
    return "".join(f" Did you mean `{name}`?" for name in difflib.get_close_matches(word, COMMANDS, n=1))


@click.group(
    cls=_LazyGroup,
    epilog=_EPILOG,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="droidtf", message="%(prog)s %(version)s")
def cli() -> None:
    """Find why on-device inference will fail before an Android app ships."""
    from droidtf.io.output_guard import guarded

    click.get_current_context().with_resource(guarded())


def run(arguments: list[str] | None = None) -> int:
    try:
        return cli.main(arguments, prog_name="droidtf", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except (click.Abort, KeyboardInterrupt) as error:
        # click also aborts on an EOFError, which is a fault and not the user's wish.
        if not isinstance(error.__cause__, EOFError):
            tell("interrupted")
            return _INTERRUPTED
        tell(_describe(error.__cause__))
    except SystemExit as error:
        # click exits with 1 on a closed pipe, which would read as "errors found".
        return _COULD_NOT_RUN if error.code else 0
    except Exception as error:
        if os.environ.get("DROIDTF_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        tell(_describe(error))
    return _COULD_NOT_RUN


def _describe(error: Exception) -> str:
    match error:
        case DroidtfError():
            return str(error)
        case click.UsageError(ctx=click.Context() as context):
            return f"{' '.join(error.format_message().split())} See `{context.command_path} --help`."
        case click.ClickException():
            return error.format_message()
        case MemoryError():
            return "out of memory"
        case OSError(strerror=str(reason)):
            return f"{error.filename}: {reason}" if error.filename else reason
    return f"internal error: {type(error).__name__}: {error} (set DROIDTF_TRACEBACK=1 for the traceback)"


def main() -> NoReturn:
    # A run builds many objects that all live to its end, so searching them for cycles costs up to a quarter.
    gc.set_threshold(20_000, 1_000)
    tolerate_any_encoding()
    stop_on_signals()
    is_being_typed_at = "-" in sys.argv and sys.stdin is not None and sys.stdin.isatty()
    with contextlib.nullcontext() if is_being_typed_at else progress.shown():
        status = run()
    gc.freeze()  # Or Python searches them again as it exits.
    sys.exit(status)
