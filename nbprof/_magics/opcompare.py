"""`%%opcompare`: times the variants in a cell against each other."""

import argparse
import functools
import io
import re
import shlex
import tokenize
from typing import Any, NamedTuple, NoReturn

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand
from IPython.display import display

from nbprof._errors import Error
from nbprof._flags import add_variables
from nbprof._magics.body import Body, compile_part, lines_above, run_body

_MARKER = re.compile(r"# ?-{3,}(.*?)-*\s*")
_EXAMPLE = "Begin each with a line such as `# --- before` and `# --- after`."
_HELP = """Time variants of some code against the first, and tell whether their results agree.

%%opcompare [options]
x = set_up()    # Code above the variants runs once, and its variables stay.
# --- before
f(x)
# --- after
g(x)

Each variant starts from the same variables, and its last expression is its result. What it assigns
is undone after each run. Any other side effect happens each time, and only the first run prints.

"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See %%opcompare? for help.")


PARSER = _Parser(usage=argparse.SUPPRESS, add_help=False, allow_abbrev=False)
add_variables(PARSER, "Comparison")
PARSER.add_argument(
    "--seconds", metavar="S", type=float, default=10, help="Begin no round after this. Default: 10."
)


class _Part(NamedTuple):
    name: str
    line: int  # Of its first line of code, from the cell magic's.
    code: str


@magics_class
class OpCompareMagics(Magics):
    @no_var_expand
    @cell_magic
    def opcompare(self, line: str, cell: str) -> None:
        __tracebackhide__ = True
        # This imports SciPy, which loading the extension need not wait for.
        from nbprof._compare import api

        shell: Any = self.shell
        try:
            options = PARSER.parse_args(shlex.split(line, comments=True))
            api.check_can_compare(options.seconds)
        except (Error, ValueError) as error:
            raise UsageError(str(error)) from None
        set_up, *parts = _split(cell)
        bodies = {part.name: _compile(shell, part) for part in parts}
        run_body(_compile(shell, set_up), shell.user_ns)
        functions = {
            name: functools.partial(run_body, body, shell.user_ns) for name, body in bodies.items()
        }
        reset = functools.partial(_restore, shell.user_ns, dict(shell.user_ns))
        comparison = api.run(functions, options.seconds, reset)
        shell.user_ns.update(dict.fromkeys(options.output, comparison))
        display(comparison)
        if comparison._timings.interruption:
            stop = KeyboardInterrupt()  # It stops Run All. The report has said where it struck.
            vars(stop)["_render_traceback_"] = lambda: ["KeyboardInterrupt"]
            raise stop

    opcompare.__doc__ = _HELP + PARSER.format_help()


def _restore(variables: dict[str, Any], start: dict[str, Any]) -> None:
    """Variants run in the real namespace, since the functions of other cells look there."""
    variables.update(start)
    if len(variables) > len(start):
        for name in variables.keys() - start.keys():
            del variables[name]


def _compile(shell: Any, part: _Part) -> Body:
    body = compile_part(shell, part.code, lines_above(shell, "%%opcompare") + part.line)
    if body.is_async:
        raise UsageError("%%opcompare cannot time a top-level `await`. Call a plain function.")
    return body


def _split(cell: str) -> list[_Part]:
    """Return the set-up, and then the variants."""
    lines, markers = cell.splitlines(keepends=True), _markers(cell)
    starts, ends = [0, *markers], [*(at - 1 for at in markers), len(lines)]
    parts = [
        _Part(markers.get(start, ""), start + 2, "".join(lines[start:end]))
        for start, end in zip(starts, ends, strict=True)
    ]
    if len(parts) == 2 and _has_code(parts[0]):  # With one marker, the top is the baseline.
        name = "baseline" if parts[1].name == "before" else "before"
        parts = [_Part("", 2, ""), parts[0]._replace(name=name), parts[1]]
    if len(parts) < 3:
        raise UsageError(f"A comparison needs two variants or more. {_EXAMPLE}")
    names = [part.name for part in parts[1:]]
    for part in parts[1:]:
        if names.count(part.name) > 1:
            raise UsageError(f"Two variants are named {part.name!r}. Rename one.")
        if not _has_code(part):
            raise UsageError(f"The variant {part.name!r} has no code. Put it below its line.")
    return parts


def _markers(cell: str) -> dict[int, str]:
    """Return the names of the variants by the numbers of their lines, which count from 1."""
    found = {
        number: marker[1].strip()
        for number, line in enumerate(cell.splitlines(), 1)
        if (marker := _MARKER.fullmatch(line)) and marker[1].strip()
    }
    try:
        for token in tokenize.generate_tokens(io.StringIO(cell).readline):
            for number in range(token.start[0] + 1, token.end[0] + 1):
                found.pop(number, None)  # It is inside a string.
    except (tokenize.TokenError, SyntaxError):
        pass  # Compiling will say what is wrong, unless it is only IPython's own syntax.
    return found


def _has_code(part: _Part) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in part.code.split("\n"))
