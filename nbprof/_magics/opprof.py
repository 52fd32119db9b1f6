"""The magic itself."""

import contextlib
import functools
import inspect
import sys
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import (
    Magics,
    line_cell_magic,
    magics_class,
    needs_local_scope,
    no_var_expand,
)
from IPython.display import display

from nbprof import _api, _flags
from nbprof._capture import check_none_runs
from nbprof._diff import pages_among
from nbprof._errors import BadValueError, Error
from nbprof._interrupts import atomic_entry
from nbprof._magics import versus
from nbprof._magics.body import Body, compile_cell, compile_statement, run_body
from nbprof._magics.status import LiveStatus

_HELP = """Show which lines of a JAX cell the time goes to, and why.

%%opprof [options]          profiles the cell below it
%opprof [options] STATEMENT  profiles one statement

The code runs as it would without the magic, and the report follows its output. For the
tables, use -o NAME or nbprof.last(): .lines(), .ops(), .kernels(), .events() and more.

"""


@magics_class
class OpProfMagics(Magics):
    @no_var_expand
    @needs_local_scope
    @line_cell_magic
    def opprof(self, line: str, cell: str | None = None, local_ns: Any = None) -> Any:
        __tracebackhide__ = True
        shell: Any = self.shell
        try:
            options, statement = _flags.parse(line, takes_statement=cell is None)
        except Error as error:
            raise UsageError(str(error)) from None
        if cell is None and not statement:
            raise UsageError(
                "Give a statement, as in `%opprof f(x)`, or put %%opprof above a cell."
            )
        run = _Run(shell, options, shell.user_ns if local_ns is None else local_ns)
        body = (
            compile_statement(shell, statement) if cell is None else compile_cell(shell, line, cell)
        )
        return run.run_body_async(body) if body.is_async else run.run_body(body)

    opprof.__doc__ = _HELP + _flags.options_help()


class _Run:
    """One use of the magic. Stacks are cut at the two `run_body` methods, by name."""

    def __init__(self, shell: Any, options: dict[str, Any], local_ns: Any) -> None:
        self._shell, self._namespaces = shell, (shell.user_global_ns, local_ns)
        self._outputs, self._quiet = options.pop("output"), options.pop("quiet")
        self._warmup = options.pop("warmup")
        try:
            check_none_runs()
            self._earlier = versus.find(options.pop("vs"), *self._namespaces)
            targets = _api.checked_targets(options.pop("save"))
            self._capture = _api.profile(**options, save=next(iter(targets), None))
            self._further_targets, self._pages = targets[1:], pages_among(targets)
        except Error as error:
            raise UsageError(str(error)) from None

    def run_body(self, body: Body) -> Any:
        __tracebackhide__ = "__ipython_bottom__"
        value = None
        for run in range(self._warmup + 1):
            with self if run == self._warmup else contextlib.nullcontext():
                if body.time_options is None:
                    for code in body.codes:
                        value = eval(code, *self._namespaces)
                else:
                    value = self._run_timed(body)
        return None if body.quiet else value

    def _run_timed(self, body: Body) -> Any:
        __tracebackhide__ = True
        names = {"body": functools.partial(run_body, body, self._namespaces[0])}
        return self._shell.find_cell_magic("time")(body.time_options, "body()", local_ns=names)

    async def run_body_async(self, body: Body) -> Any:
        __tracebackhide__ = "__ipython_bottom__"
        value = None
        for run in range(self._warmup + 1):
            with self if run == self._warmup else contextlib.nullcontext():
                value = await self._run_codes(body)
        return None if body.quiet else value

    async def _run_codes(self, body: Body) -> Any:
        __tracebackhide__ = "__ipython_bottom__"
        value = None
        for code in body.codes:
            value = eval(code, *self._namespaces)
            if code.co_flags & inspect.CO_COROUTINE:
                value = await value
        return value

    def __enter__(self) -> None:
        # The status starts first, so that starting its thread is not in the profile.
        self._status = LiveStatus(self._shell, self._capture.progress)
        try:
            if not self._quiet:
                self._status.start()
            self._profile = self._capture.__enter__()
        except BaseException:
            self._status.stop()
            raise

    @atomic_entry
    def __exit__(self, *error: Any) -> None:
        try:
            self._capture.__exit__(*error)
            for target in self._further_targets:
                self._profile.save(target)
        except BadValueError:
            raise
        except Error as failure:  # The cell has run; a file that can't be saved must not undo it.
            print(failure, file=sys.stderr)
        finally:
            self._status.stop()
            self._report(finished=error[0] is None)

    def _report(self, *, finished: bool) -> None:
        self._shell.user_ns.update(dict.fromkeys(self._outputs, self._profile))
        if self._earlier is not None:
            versus.show(self._earlier, self._profile, self._pages, finished=finished)
        if not self._quiet:
            try:
                self._profile._show(functools.partial(display, raw=True))
            except Exception as error:
                print(f"nbprof could not show its report: {error!r}", file=sys.stderr)
