"""`nbprof run`: a script under the profiler."""

import argparse
import contextlib
import os
import sys
from typing import Any

from nbprof import _flags
from nbprof._cli import script
from nbprof._cli.files import show
from nbprof._errors import Error


def command(words: list[str]) -> int:
    """profile a script or a module"""
    from nbprof import _api

    options, program = _parse(words)
    quiet, warmup = options.pop("quiet"), options.pop("warmup")
    capture = _api.profile(**options)
    try:
        program.load()
    except SyntaxError as fault:
        return script.announce(fault)
    # The script may replace or close its streams, and may fork.
    with open(os.dup(2), "w", encoding=sys.stderr.encoding) as stream:
        pid = os.getpid()
        for _ in range(warmup):
            error = _run(program)
            if error and not (isinstance(error, SystemExit) and not error.code):
                return _leave(error, script.announce(error))
            if os.getpid() != pid:
                return 0
        profile = capture.__enter__()
        error, status = _run(program), 0
        if error is not None:
            _api.pause()
            status = script.announce(error)
            _api.resume()
        try:
            script.wait_for_threads()
        except KeyboardInterrupt as interrupt:
            error = interrupt
        failure = None
        try:
            capture.__exit__(None, error, None)
        except Error as unsaved:
            failure = str(unsaved.__cause__ or unsaved)
        if os.getpid() == pid and not script.was_not_found(error):
            _flush()
            with contextlib.suppress(OSError):  # With no one to read it, the status still counts.
                if not quiet:
                    show(profile, stream)
                if failure:
                    print(f"nbprof run: {failure}", file=stream, flush=True)
    return _leave(error, status or int(failure is not None))


def _run(program: script.Script) -> BaseException | None:
    try:
        program.run_body()
    except BaseException as error:
        return error
    return None


def _leave(error: BaseException | None, status: int) -> int:
    if isinstance(error, KeyboardInterrupt):
        raise KeyboardInterrupt
    return status


def _flush() -> None:
    """Keep the script's output ahead of the report, where both go to one place."""
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(Exception):
            stream.flush()


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nbprof run",
        usage="%(prog)s [options] (SCRIPT | -m MODULE) [arguments]",
        description="Run a script as `python` would, and print its report to stderr. The exit "
        "status is the script's.",
        allow_abbrev=False,
        conflict_handler="resolve",
    )
    add = _flags.add_options(parser).add_argument
    # Where the magic names a variable, a command names a file.
    add("-o", "--output", dest="save", metavar="PATH", help="The same as --save.")
    add("-q", "--quiet", action="store_true", help="Print no report.")
    add("-m", dest="module", metavar="MODULE", help="Run this module, as `python -m` does.")
    return parser


def _parse(words: list[str]) -> tuple[dict[str, Any], script.Script]:
    parser = _make_parser()
    ours, theirs = _split(parser, words)
    options = _flags.options_of(parser.parse_args(ours))
    if (module := options.pop("module")) is not None:
        return options, script.Script(module, theirs, is_module=True)
    if not theirs:
        parser.error("give a script, or -m MODULE")
    return options, script.Script(theirs[0], theirs[1:], is_module=False)


def _split(parser: argparse.ArgumentParser, words: list[str]) -> tuple[list[str], list[str]]:
    """Return our words, and those from the script's name or after the module's, untouched."""
    actions = {flag: action for action in parser._actions for flag in action.option_strings}
    at = 0
    while at < len(words) and (word := words[at]).startswith("-"):
        if word == "--":
            return words[:at], words[at + 1 :]
        at += 2 if word in actions and actions[word].nargs != 0 else 1
        if word.startswith("-m"):
            break
    return words[:at], words[at:]
