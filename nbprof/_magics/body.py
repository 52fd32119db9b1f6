"""Compiles the code under a magic so that it behaves like a bare cell."""

import ast
import inspect
import io
import re
import sys
import tokenize
from dataclasses import dataclass, replace
from types import CodeType, FrameType
from typing import Any

from IPython.core.getipython import get_ipython

from nbprof._flags import parse
from nbprof._frames import cache_cell, cell_label

_CALL = re.compile(
    r"(\s*(?:[\w, ]+= *)?)(get_ipython\(\)\.run_(cell|line)_magic\('opprof', .*\))\s*"
)
_TIME = re.compile(r"%%time\b *(.*)\n")


@dataclass
class Body:
    codes: list[CodeType]  # The last one gives the value.
    quiet: bool
    time_options: str | None = None  # Those of a `%%time` on its first line.

    @property
    def is_async(self) -> bool:
        return any(code.co_flags & inspect.CO_COROUTINE for code in self.codes)


def run_body(body: Body, variables: dict[str, Any]) -> Any:
    """Stacks are cut at this function, by name."""
    __tracebackhide__ = "__ipython_bottom__"
    value = None
    for code in body.codes:
        value = eval(code, variables)
    return value


def compile_cell(shell: Any, line: str, cell: str) -> Body:
    """Compile a cell magic's code, with the magic as line 1, as the editor shows it."""
    number, _ = calling_cell(shell)
    # Transforming drops blank lines at the start, here and before the magic.
    blank = _leading_blank_lines(cell)
    header = "\n" * lines_above(shell, "%%opprof")
    header += f"# %%opprof {line}".rstrip() + "\n" * (1 + blank)
    if not (timed := _TIME.match(cell.lstrip())):
        return _compile(shell, header + shell.transform_cell(cell), number)
    # `%%time` would compile the code under a name of its own, which has no lines to show.
    code = timed.string[timed.end() :]
    header += f"# {timed[0].strip()}" + "\n" * (1 + _leading_blank_lines(code))
    return replace(
        _compile(shell, header + shell.transform_cell(code), number), time_options=timed[1]
    )


def compile_statement(shell: Any, statement: str) -> Body:
    """Compile a line magic's statement, at the line that it has in its cell."""
    number, line = calling_cell(shell)
    source = "\n" * (line - 1) + shell.transform_cell(statement).rstrip() + "  # %opprof\n"
    return _compile(shell, source, number)


def compile_part(shell: Any, code: str, line: int) -> Body:
    """Compile a part of the running cell, which begins at `line` of it."""
    header = "\n" * (line - 1 + _leading_blank_lines(code))
    return _compile(shell, header + shell.transform_cell(code), calling_cell(shell)[0])


def _compile(shell: Any, source: str, number: int) -> Body:
    try:
        return _compile_body(shell, source, number)
    except SyntaxError as error:
        _show_without_frames(shell, error)
        raise


def _show_without_frames(shell: Any, error: SyntaxError) -> None:
    """IPython lists the frames of any syntax error that running code raises, and hides none."""

    def show_once(filename: str | None = None, running_compiled_code: bool = False) -> None:
        del shell.showsyntaxerror
        shell.showsyntaxerror(filename, running_compiled_code and sys.exception() is not error)

    shell.showsyntaxerror = show_once


def _compile_body(shell: Any, source: str, number: int) -> Body:
    # The source differs from the outer cell's, so it gets an entry of its own in linecache.
    name = cache_cell(shell, source, number)
    nodes = shell.transform_ast(shell.compile.ast_parse(source, filename=name)).body
    shows = shell.ast_node_interactivity
    if shows == "last_expr_or_assign" and nodes and (target := _assigned_name(nodes[-1])):
        nodes.append(ast.copy_location(ast.Expr(target), target))
    last = nodes.pop() if nodes and isinstance(nodes[-1], ast.Expr) else None
    with shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if shell.autoawait else 0):
        if shows == "all":
            codes = [shell.compile(ast.Interactive([node]), name, "single") for node in nodes]
        else:
            codes = [shell.compile(ast.Module(nodes, []), name, "exec")] if nodes else []
        if last is not None:
            codes.append(shell.compile(ast.Expression(last.value), name, "eval"))
    return Body(codes, shows == "none" or _ends_in_semicolon(source))


def _ends_in_semicolon(source: str) -> bool:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    code = [one.string for one in tokens if one.string.strip() and one.type != tokenize.COMMENT]
    return code[-1:] == [";"]


def _assigned_name(node: ast.stmt) -> ast.Name | None:
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    is_assignment = isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign)
    if is_assignment and len(targets) == 1 and isinstance(targets[0], ast.Name):
        return ast.copy_location(ast.Name(targets[0].id, ast.Load()), targets[0])
    return None


def lines_above(shell: Any, magic: str) -> int:
    """Count the blank lines above a cell magic in the running cell."""
    return _leading_blank_lines(shell.history_manager.input_hist_raw[-1], before=magic)


def _leading_blank_lines(text: str, before: str = "") -> int:
    rest = text.lstrip()
    return text[: len(text) - len(rest)].count("\n") if rest.startswith(before) else 0


def calling_cell(shell: Any) -> tuple[int, int]:
    """Return the prompt number of the cell that holds the magic, and the line in it."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        label = cell_label(frame.f_code.co_filename)
        if label and (number := re.search(r"\d+", label)):
            return int(number[0]), frame.f_lineno
        frame = frame.f_back
    return shell.execution_count, 1


def await_the_magic(lines: list[str]) -> list[str]:
    """Make IPython await a magic whose code has a top-level `await`. An input transformer."""
    return [_awaited(line) if "await" in line or "async" in line else line for line in lines]


def _awaited(line: str) -> str:
    shell = get_ipython()
    if not (shell and shell.autoawait and (call := _CALL.fullmatch(line))):
        return line
    try:
        code = ast.literal_eval(call[2].partition("_magic")[2])[-1]
        if call[3] == "line":
            _, code = parse(code, takes_statement=True)
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        compiled = compile(shell.transform_cell(code), "<cell>", "exec", flags, dont_inherit=True)
    except Exception:
        return line  # The magic will say what is wrong.
    return f"{call[1]}await {call[2]}\n" if compiled.co_flags & inspect.CO_COROUTINE else line
