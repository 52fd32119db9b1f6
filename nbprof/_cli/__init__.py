"""The `nbprof` command."""

import argparse
import os
import sys

import nbprof
from nbprof._cli import compare, files, lab, run
from nbprof._errors import Error, OptionError

_READER_LEFT = 141  # As if by SIGPIPE.


def main() -> int:
    """Return the exit status: 2 for a wrong use, and 1 for any other error of nbprof's."""
    parser = argparse.ArgumentParser(
        prog="nbprof",
        description="Tell which lines of JAX code are slow, why, and what to do.",
        epilog="For the options of a command, see nbprof COMMAND --help.",
    )
    parser.add_argument("--version", action="version", version=f"nbprof {nbprof.__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    handlers = {
        "run": run.command,
        "report": files.report,
        "diff": files.diff,
        "compare": compare.command,
        "lab": lab.command,
    }
    for name, handler in handlers.items():
        commands.add_parser(name, help=handler.__doc__)
    # A command reads its own words, since those of a script or of Jupyter are not ours to judge.
    name, *words = sys.argv[1:] or ["--help"]
    if name not in handlers:
        parser.parse_args([name])
    try:
        return handlers[name](words)
    except Error as error:
        print(f"nbprof {name}: {error}", file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1
    except KeyboardInterrupt:
        # Python then cleans up and dies of SIGINT, which is what stops a shell's loop.
        sys.excepthook = lambda *error: None
        raise
    except BrokenPipeError:  # As in `nbprof report FILE | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _READER_LEFT
