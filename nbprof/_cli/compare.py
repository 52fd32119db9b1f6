"""`nbprof compare`: scripts timed against each other."""

import argparse
import contextlib
import math
import sys

from nbprof._cli.files import add_outputs, show, show_result

SLOWER = 3  # The exit status.
# Two processes that run equal code differ more than two functions of one do.
MARGIN = 0.05


def command(words: list[str]) -> int:
    """time scripts against each other, and fail on a slowdown"""
    from nbprof._cli.worker import Worker
    from nbprof._compare.api import Comparison, check_can_compare
    from nbprof._compare.rounds import measure
    from nbprof._diff import check_result_target

    at = words.index("--") if "--" in words else len(words)
    given, arguments = _make_parser().parse_intermixed_args(words[:at]), words[at + 1 :]
    check_can_compare(given.seconds)
    outputs = list(map(check_result_target, given.output))
    workers = {
        name: Worker(target, arguments)
        for name, target in _named([given.baseline, *given.others]).items()
    }
    with contextlib.ExitStack() as running:
        for worker in workers.values():
            running.enter_context(worker)
        margin = MARGIN if given.fail_above is None else max(given.fail_above / 100, 0.01)
        timings = measure(workers, given.seconds, min(margin, MARGIN))
    comparison = Comparison(timings)
    for path in outputs:
        comparison.save(path)
    show_result(comparison, as_json=given.json)
    if timings.interruption:
        raise KeyboardInterrupt
    if any(one.failure for one in timings.variants):
        return 1
    limit = math.inf if given.fail_above is None else 1 + given.fail_above / 100
    for one in timings.variants[1:]:
        if one.ratio.low > limit:
            said = f"nbprof compare: {one.name} is more than {given.fail_above:g}% slower."
            show(said, sys.stderr)
        elif not one.ratio.high <= limit and given.fail_above is not None:
            said = f"nbprof compare: it is undecided whether {one.name} is within the limit."
            show(said, sys.stderr)
    return SLOWER if any(one.ratio.low > limit for one in timings.variants[1:]) else 0


def _named(targets: list[str]) -> dict[str, str]:
    """A script may be compared with itself, to see the noise."""
    return {
        target if target not in targets[:at] else f"{target} ({at + 1})": target
        for at, target in enumerate(targets)
    }


def _percentage(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text.removesuffix("%"))) < math.inf:
            return value
    raise argparse.ArgumentTypeError(f"give a percentage, such as 5, not {text!r}")


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nbprof compare",
        usage="%(prog)s [options] BASELINE SCRIPT [SCRIPT ...] [-- arguments]",
        description="Run scripts in random order, round by round, each in a process of its own, "
        "until it is clear which is faster. SCRIPT:FUNCTION times one function of a script.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("baseline", metavar="BASELINE")
    add("others", metavar="SCRIPT", nargs="+")
    add("--seconds", metavar="S", type=float, default=10, help="Begin no round after this long.")
    add(
        "--fail-above",
        metavar="PERCENT",
        type=_percentage,
        help=f"Exit with the status {SLOWER} if a script is surely slower by more than this.",
    )
    add_outputs(parser, "as a .html page, or as .json")
    return parser
