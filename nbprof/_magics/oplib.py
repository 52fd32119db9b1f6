"""`%%oplib`: compiles a cell of C++ and loads it."""

import keyword
import shlex
import sys
import tempfile
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, cell_magic, magics_class, no_var_expand

from nbprof._errors import BuildError, LibraryError
from nbprof._magics.body import calling_cell, lines_above

_REPLACED = "{name} is replaced. Functions that were jitted with it still run the code of {label}."


@magics_class
class OpLibMagics(Magics):
    @no_var_expand
    @cell_magic
    def oplib(self, line: str, cell: str) -> None:
        """Compile this cell as a C++ operator library, and load it into a variable.

        %%oplib NAME [--cuda] [COMPILER FLAGS]

        NAME then has the cell's ops as attributes. --cuda compiles with nvcc. Edit the cell and
        run it again to replace the library; if it fails to compile, NAME keeps the old one,
        whose ops then warn.
        """
        __tracebackhide__ = True
        name, cuda, flags = _parse(line)
        # These import JAX, which loading the extension must not.
        from nbprof.oplib._build import compile_library
        from nbprof.oplib._library import Library, load_as

        shell: Any = self.shell
        old = shell.user_ns.get(name)
        label = f"In[{calling_cell(shell)[0]}]"
        with tempfile.TemporaryDirectory() as scratch:
            source, built = (
                Path(scratch, "cell.cu" if cuda else "cell.cc"),
                Path(scratch, "cell.so"),
            )
            # The compiler then counts lines as the editor does.
            source.write_text("\n" * (lines_above(shell, "%%oplib") + 1) + cell, encoding="utf-8")
            try:
                warnings = compile_library(source, built, ["-I.", *flags], label)
                print(warnings, end="", file=sys.stderr)
                shell.user_ns[name] = new = load_as(built, label)
                if isinstance(old, Library) and old._operators is not new._operators:
                    print(_REPLACED.format(name=name, label=old._label))
            except (BuildError, LibraryError) as error:
                # A traceback through IPython would only push the compiler's words out of sight.
                shown = f"{type(error).__name__}: {error}".splitlines()
                if isinstance(old, Library):
                    old._failed_build = label
                    shown.append(f"{name} is still the library of {old._label}.")
                vars(error)["_render_traceback_"] = lambda: shown
                raise


def _parse(line: str) -> tuple[str, bool, list[str]]:
    try:
        words = shlex.split(line, comments=True)
    except ValueError as error:
        raise UsageError(f"Cannot read the line after %%oplib: {error}.") from None
    name, *flags = [word for word in words if word != "--cuda"] or [""]
    if not name.isidentifier() or keyword.iskeyword(name):
        raise UsageError("Name the variable that gets the library first, as in `%%oplib lib`.")
    return name, "--cuda" in words, flags
