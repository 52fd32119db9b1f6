"""`nbprof run`: a script under the profiler."""

import argparse
import contextlib
import os
import sys
from typing import Any, TextIO

import nbprof
from nbprof import _flags
from nbprof._cli import script
from nbprof._cli.files import show
from nbprof._errors import Error


def command(words: list[str]) -> int:
    """profile a script or a module"""
    from nbprof import _api
    from nbprof._diff import pages_among

    options, program = _parse(words)
    quiet, warmup, versus = (options.pop(name) for name in ("quiet", "warmup", "vs"))
    targets = _api.checked_targets(options.pop("save"))
    capture = _api.profile(**options, save=next(iter(targets), None))
    earlier = None if versus is None else nbprof.load(versus)
    program.enter_folder()
    try:
        program.load()
    except SyntaxError as fault:
        return script.announce(fault)
    pid, stderr = os.getpid(), _own_stderr()
    for _ in range(warmup):
        error = _run(program)
        if error and not (isinstance(error, SystemExit) and not error.code):
            return _leave(error, script.announce(error))
        if os.getpid() != pid:
            return 0
    profile = capture.__enter__()
    error, status = _run(program), 0
    if error is not None and script.never_began(error):
        capture.discard()  # An empty profile must not replace an earlier one.
        return script.announce(error)
    if error is not None:
        _api.pause()
        status = script.announce(error)
        _api.resume()
    try:
        script.wait_for_threads()
    except KeyboardInterrupt as interrupt:
        error, status = interrupt, 1
    reports: list[object] = [] if quiet else [profile]
    try:
        capture.__exit__(None, error if status else None, None)
        for target in targets[1:] if os.getpid() == pid else ():
            profile.save(target)
    except Error as failure:
        # A failed save points to nbprof.last(), which ends with this process.
        reports.append(f"nbprof run: {failure.__cause__ or failure}")
        status = status or 1
    if os.getpid() == pid:
        if earlier is not None and not status:  # A part of a run proves nothing.
            reports.append(compared := nbprof.diff(earlier, profile))
            for path in pages_among(targets):
                compared._save_above_report(path)
        _print(reports, stderr)
    return _leave(error, status)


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


def _own_stderr() -> TextIO:
    """The script may replace, redirect or close the one that it is given."""
    if sys.stderr is None:
        return open(os.devnull, "w")
    return open(os.dup(2), "w", encoding=sys.stderr.encoding)


def _print(reports: list[object], stream: TextIO) -> None:
    for theirs in (sys.stdout, sys.stderr):  # First, in case that all go to one place.
        with contextlib.suppress(Exception):
            theirs.flush()
    with contextlib.suppress(OSError), stream:  # With no one to read it, the status still counts.
        if reports:
            show("\n\n".join(map(str, reports)), stream)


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
    add("-o", "--output", dest="save", action="append", metavar="PATH", help="The same as --save.")
    add("-q", "--quiet", action="store_true", help="Print no report.")
    add("--vs", metavar="FILE", help="Compare with this saved profile. With -q, print only that.")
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
