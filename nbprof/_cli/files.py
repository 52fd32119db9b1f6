"""The commands that read saved profiles. They need no JAX."""

import argparse
import os
import sys
from typing import TextIO

import nbprof
from nbprof._errors import OptionError


def report(words: list[str]) -> int:
    """print the report of a saved profile or a trace, or convert it"""
    parser = argparse.ArgumentParser(
        prog="nbprof report",
        description="Print the report of a saved profile, or of any trace that nbprof.load opens.",
    )
    parser.add_argument("file", metavar="FILE", help="A file, or a log folder of jax.profiler.")
    add_outputs(parser, "in the format that OUT ends with")
    parser.add_argument("--format", help="The format of OUT, where its name does not tell.")
    parser.add_argument("-q", "--quiet", action="store_true", help="Print no report.")
    parser.add_argument(
        "--include",
        action="append",
        default=[],
        metavar="PACKAGE",
        help="Count this package's lines as your own.",
    )
    given = parser.parse_args(words)
    for output in given.output:
        _check_output(given.file, output, given.format)
    if given.format and not given.output:
        parser.error("--format needs -o OUT")
    profile = nbprof.load(given.file)._including(given.include)
    for output in given.output:  # First, so that a reader who leaves early does not stop it.
        profile.save(output, given.format)
    if given.json or not given.quiet:
        show_result(profile, as_json=given.json)
    return 0


def diff(words: list[str]) -> int:
    """compare two saved profiles"""
    from nbprof._diff import check_result_target

    parser = argparse.ArgumentParser(
        prog="nbprof diff", description="Tell what changed from one saved profile to another."
    )
    parser.add_argument("before", metavar="BEFORE")
    parser.add_argument("after", metavar="AFTER")
    add_outputs(parser, "as a .html page, or as .json")
    given = parser.parse_args(words)
    for output in given.output:
        _check_is_no_input(check_result_target(output), given.before, given.after)
    compared = nbprof.diff(given.before, given.after)
    for output in given.output:
        compared.save(output)
    show_result(compared, as_json=given.json)
    return 0


def add_outputs(parser: argparse.ArgumentParser, how: str) -> None:
    said = f"Also write it {how}. It can be repeated."
    parser.add_argument("-o", "--output", metavar="OUT", action="append", default=[], help=said)
    parser.add_argument("--json", action="store_true", help="Print JSON in place of the text.")


def show_result(
    result: "nbprof.Profile | nbprof.Diff | nbprof.Comparison", *, as_json: bool
) -> None:
    from nbprof._views import json_data

    show(json_data.dumps(result._data()) if as_json else result, sys.stdout)


def _check_output(source: str, output: str, format: str | None) -> None:
    """Refuse before a long load what would be refused after it."""
    from nbprof._formats import atomic, files
    from nbprof._options import absolute_path

    output = absolute_path(output)
    (files.check_target if format is None else atomic.check_writable)(output)
    _check_is_no_input(output, source)


def _check_is_no_input(output: str, *inputs: str) -> None:
    for source in map(os.path.expanduser, inputs):
        if os.path.exists(source) and os.path.exists(output) and os.path.samefile(source, output):
            raise OptionError(f"{output} is the input, which would be lost. Give OUT another name.")


def show(result: object, stream: TextIO) -> None:
    """Print a report, even to a stream whose encoding lacks some of its characters."""
    encoding = stream.encoding or "utf-8"
    print(str(result).encode(encoding, "replace").decode(encoding), file=stream, flush=True)
