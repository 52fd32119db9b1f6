"""The options of `%%opprof` and `nbprof run`. One parser reads them and writes their help."""

import argparse
import keyword
import re
import shlex
from typing import Any, NoReturn

from nbprof._errors import OptionError
from nbprof._options import CHECKS, KERNEL_SETTINGS, MODES, choices

_WORD = re.compile(r"""\s*((?:"[^"]*"|'[^']*'|\S)+)""")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}. See %opprof? for help.")


def _variable(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise argparse.ArgumentTypeError(f"{name!r} is not a name that a variable can have")
    return name


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a number of runs, such as 1, not {text!r}")
    return int(text)


def _window(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"[(\[]?(\d+) *[:, -] *(\d+)[)\]]?", text)):
        raise argparse.ArgumentTypeError(f"give BEGIN:END, such as 50:70, not {text!r}")
    return int(found[1]), int(found[2])


def add_variables(parser: argparse.ArgumentParser, result: str) -> None:
    said = f"Keep the {result} in this variable."
    parser.add_argument(
        "-o", "--output", metavar="NAME", type=_variable, action="append", default=[], help=said
    )


def add_options(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    add_variables(parser, "Profile")
    add = parser.add_argument
    add("-q", "--quiet", action="store_true", help="Show no report. nbprof.last() has it.")
    add(
        "--warmup",
        metavar="N",
        type=_count,
        default=0,
        help="First run the code N times without profiling, so that compiles are left out. "
        "Its side effects happen each time.",
    )
    add(
        "--vs",
        metavar="NAME",
        help="Compare with the Profile in this variable or file. With -q, show only that.",
    )
    add(
        "--mode",
        metavar="{" + ",".join(MODES) + "}",
        action="append",
        help="Which events to keep: eager ops (imperative), compiled functions (symbolic), or "
        "compiles, syncs and transfers (api). Join several with commas. Default: all.",
    )
    add(
        "--kernels",
        metavar="{" + ",".join(KERNEL_SETTINGS) + "}",
        default="auto",
        help="Trace kernels on a budget (auto, the default), every one, which is slow for tiny "
        "ones (all), or none (off).",
    )
    add("--shapes", action="store_true", help="Record the shapes of each call's arguments.")
    add("--memory", action="store_true", help="Tell which lines hold the devices' memory.")
    add(
        "--check",
        metavar="{" + ",".join(CHECKS) + "}",
        help="Find the op and line where a NaN, an infinity or either was born, if it reaches a "
        "result. Times are distorted.",
    )
    add("--panic", action="store_true", help="Raise an error there. Alone, it means --check nan.")
    add(
        "--split",
        action="store_true",
        help="Compile again, so that a loop that XLA made one kernel is measured line by line. "
        "Times are distorted.",
    )
    add(
        "--steps",
        metavar="BEGIN:END",
        type=_window,
        help="Record only these steps, counted from 0 and without END. nbprof.step() ends a step.",
    )
    add(
        "--include",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="Count this package's lines as your own. Join several with commas.",
    )
    add(
        "--save",
        metavar="PATH",
        action="append",
        default=[],
        help="Write the profile to this .nbprof or .html file. FOLDER/ gets one for each process.",
    )
    return parser


_PARSER = add_options(_Parser(usage=argparse.SUPPRESS, add_help=False, allow_abbrev=False))
_ACTIONS = {flag: action for action in _PARSER._actions for flag in action.option_strings}


def options_help() -> str:
    return _PARSER.format_help()


def parse(line: str, *, takes_statement: bool) -> tuple[dict[str, Any], str]:
    """Return the options at the start of `line`, and the statement that follows them."""
    words, at = [], 0
    while (word := _WORD.match(line, at)) and word[1].startswith("-"):
        at = word.end()
        if word[1] == "--":
            break
        flag, equals, value = word[1].partition("=")
        if flag not in _ACTIONS:
            raise OptionError(f"There is no option {flag}. {choices(flag, _ACTIONS)}")
        if _ACTIONS[flag].nargs != 0 and not equals:
            value, at = _value(line, at, flag)
            equals = "="
        long_flag = _ACTIONS[flag].option_strings[-1]
        words.append(f"{long_flag}={_unquote(value)}" if equals else long_flag)
    rest = line[at:].strip()
    if not takes_statement and rest and not rest.startswith("#"):
        raise OptionError(
            f"{rest!r} is not an option; put code on the lines below %%opprof. "
            + choices(rest.split()[0], _ACTIONS)
        )
    return options_of(_PARSER.parse_args(words)), rest if takes_statement else ""


def options_of(parsed: argparse.Namespace) -> dict[str, Any]:
    return vars(parsed) | {"mode": parsed.mode or "all"}


def _value(line: str, at: int, flag: str) -> tuple[str, int]:
    # People also write a window as `50 70` or `(50, 70)`.
    pair = re.compile(r"\s*([(\[]?\d+(?:, *| +)\d+[)\]]?)(?!\S)")
    word = (flag == "--steps" and pair.match(line, at)) or _WORD.match(line, at)
    if not word or word[1] in _ACTIONS:
        raise OptionError(f"{flag} needs a value: {flag} {_ACTIONS[flag].metavar}")
    return word[1], word.end()


def _unquote(value: str) -> str:
    lexer = shlex.shlex(value, posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters, lexer.escape = "", True, "", ""
    try:
        return "".join(lexer)
    except ValueError:
        raise OptionError(f"{value} has a quote that is not closed.") from None
