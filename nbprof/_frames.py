"""Reads the call stacks of this process, and tells the user's code from the rest."""

import functools
import importlib.util
import linecache
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple, Self

from nbprof._errors import OptionError
from nbprof._model import Frame, Location, Path
from nbprof._model.location import UNKNOWN_LOCATION

RawFrames = tuple[tuple[CodeType, int], ...]
"""Code objects with their instruction offsets, innermost first."""

OWN_DIRECTORY = os.path.dirname(__file__) + os.sep
CELL_RUNNERS = ("run_body", "run_body_async")

_INSTALLED = re.compile(r"[\\/](?:site|dist)-packages[\\/]([^\\/.]+)(?!.*-packages[\\/])")
_HIDDEN_PACKAGES = frozenset(
    {"jax", "jaxlib", "IPython", "ipykernel", "ipykernel_launcher", "tornado", "traitlets"}
)
# Code that libraries write as they run, as Equinox does for each of its classes.
_GENERATED = re.compile(r"<(?:frozen |@beartype|magic-timeit|.*generated|.*-gen-)")
_SCRIPTS = sysconfig.get_path("scripts")
_HIDDEN_DIRECTORIES = (
    sysconfig.get_path("stdlib") + os.sep,
    os.path.dirname(os.__file__) + os.sep,
)
_magic_cells: dict[str, int] = {}


class Roots(NamedTuple):
    """The prefixes of file names that tell whose code a frame runs, on one machine."""

    own: str
    included: tuple[str, ...]
    hidden: tuple[str, ...]
    scripts: str

    @classmethod
    def here(cls, include: Iterable[str] = ()) -> Self:
        included = tuple(prefix for name in include for prefix in package_prefixes(name))
        return cls(OWN_DIRECTORY, included, _HIDDEN_DIRECTORIES + jax_prefixes(), _SCRIPTS)


class Classifier:
    """Sorts frames into the user's own, a library's, and machinery that is never shown."""

    def __init__(self, roots: Roots | None = None) -> None:
        self.roots = roots or Roots.here()
        self._libraries: dict[tuple[str, str], str | None] = {}

    def library(self, filename: str, function: str) -> str | None:
        """Return "" for the user's code, a library's name, or None for hidden code."""
        try:
            return self._libraries[filename, function]
        except KeyError:
            return self._libraries.setdefault(
                (filename, function), self._classify(filename, function)
            )

    def is_user(self, code: CodeType) -> bool:
        return self.library(code.co_filename, code.co_qualname) == ""

    def path(self, raw: RawFrames) -> Path:
        """Return the frames that are worth showing, from the user's outermost one inwards."""
        frames: list[Frame] = []
        inside_cell = None
        for at, (code, offset) in enumerate(raw):
            filename = code.co_filename
            library = self.library(filename, code.co_qualname)
            if filename == "<string>" and code.co_name == "<module>" and at + 1 < len(raw):
                # A string that a library runs, as dataclasses do on import, is not the user's.
                library = library if self.is_user(raw[at + 1][0]) else None
            if library is not None:
                frames.append(Frame(filename, _line_at(code, offset), code.co_qualname, library))
            elif runs_magic(code):
                inside_cell = len(frames)
                break
            elif runs_cell(code):
                inside_cell = len(frames)  # Whatever drives the shell is not part of the cell.
        frames = frames[:inside_cell][::-1]
        users = [i for i, frame in enumerate(frames) if not frame.library]
        # multiprocessing and pytest-xdist start their workers with `python -c`.
        in_files = [i for i in users if frames[i].filename != "<string>"]
        return tuple(frames[(in_files or users or [0])[0] :])

    def locate(self, raw: RawFrames) -> Location:
        return users_line(self.path(raw))

    def _classify(self, filename: str, function: str) -> str | None:
        roots = self.roots
        if filename.startswith(roots.own) or _GENERATED.match(filename):
            return None
        if filename.startswith(roots.included):
            return ""
        if package := installed_package(filename):
            return None if is_hidden_package(package) else package
        is_launcher = os.path.dirname(filename) == roots.scripts and not filename.endswith(".py")
        if filename.startswith(roots.hidden) or is_launcher:
            return None
        # Dataclasses and named tuples generate their methods under this name.
        if filename == "<string>" and (function.endswith("__") or function == "<lambda>"):
            return None
        # `%time` compiles its statement anew; the line that holds it is the better place.
        if filename.startswith("<timed ") and function == "<module>":
            return None
        return ""


def runs_magic(code: CodeType) -> bool:
    return code.co_name in CELL_RUNNERS and code.co_filename.startswith(OWN_DIRECTORY)


def runs_cell(code: CodeType) -> bool:
    return code.co_name == "run_code" and code.co_filename.endswith("interactiveshell.py")


@functools.lru_cache(maxsize=4096)
def installed_package(filename: str) -> str:
    """Return the installed package that a file belongs to, or ""."""
    return found[1] if (found := _INSTALLED.search(filename)) else ""


def is_hidden_package(name: str) -> bool:
    return name in _HIDDEN_PACKAGES


def package_prefixes(name: str) -> tuple[str, ...]:
    """Return the prefixes of the file names of package `name`, without importing it."""
    top, *inner = name.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        spec = None
    if spec is not None and spec.submodule_search_locations is None and spec.origin and not inner:
        return (spec.origin,)
    roots = (spec and spec.submodule_search_locations) or ()
    stems = [os.path.join(root, *inner) for root in roots]
    found = [stem + end for stem in stems for end in (os.sep, ".py") if os.path.exists(stem + end)]
    if not found:
        raise OptionError(
            f"include names {name!r}, but no such package is installed. "
            "Give the name that you import, such as 'flax' or 'numpyro.infer'."
        )
    return tuple(found)


@functools.cache
def jax_prefixes() -> tuple[str, ...]:
    """JAX is hidden even where it runs from a checkout."""
    try:
        return package_prefixes("jax")
    except OptionError:
        return ()


def _line_at(code: CodeType, offset: int) -> int:
    line = code.co_firstlineno
    for start, _, number in code.co_lines():
        if start > offset:
            break
        line = number or line
    return line


def walk(frame: FrameType | None) -> RawFrames:
    frames = []
    while frame is not None:
        frames.append((frame.f_code, frame.f_lasti))
        frame = frame.f_back
    return tuple(frames)


def walk_traceback(error: BaseException) -> RawFrames:
    """Like `walk`, for the frames that `error` has passed through."""
    frames, entry = [], error.__traceback__
    while entry is not None:
        code, offset, line = entry.tb_frame.f_code, entry.tb_lasti, entry.tb_lineno
        # JAX's filtered tracebacks have the right line, but the offset at which the frame ended.
        if _line_at(code, offset) != line:
            offset = next((start for start, _, at in code.co_lines() if at == line), offset)
        frames.append((code, offset))
        entry = entry.tb_next
    return tuple(reversed(frames))


def drop_own_frames_without_line(error: BaseException) -> None:
    """An interrupt can strike a jump that has no line, and IPython 7 then fails to show it."""
    entry = error.__traceback__
    while entry is not None and (inner := entry.tb_next) is not None:
        code = inner.tb_frame.f_code
        if inner.tb_lineno in (None, -1) and code.co_filename.startswith(OWN_DIRECTORY):
            entry.tb_next = inner.tb_next
        else:
            entry = inner


def walk_here() -> RawFrames:
    """Return the stack of the calling function."""
    return walk(sys._getframe(1))


def foreign_frames() -> Iterator[FrameType]:
    """Yield the frames of the calling thread that are not nbprof's own, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not frame.f_code.co_filename.startswith(OWN_DIRECTORY):
            yield frame
        frame = frame.f_back


def running_shell() -> Any:
    """Return the IPython shell of this process, or None."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def cell_label(filename: str) -> str | None:
    """Return `In[3]` for the file name under which that cell was compiled."""
    if not (shell := running_shell()):
        return None
    if not hasattr(shell.compile, "format_code_name"):  # IPython 7
        number = _magic_cells.get(filename) or _number_in_history(shell, filename)
        return None if number is None else f"In[{number}]"
    formatted = shell.compile.format_code_name(filename)
    return str(formatted[1]) if formatted else None


def cache_cell(shell: Any, source: str, number: int) -> str:
    """Return the file name under which to compile a magic's code, as part of cell `number`."""
    filename: str = shell.compile.cache(source, number, raw_code=source)
    _magic_cells[filename] = number
    return filename


def _number_in_history(shell: Any, filename: str) -> int | None:
    """IPython 7 keeps each cell's text by file name, and a kernel's file names are only hashes."""
    if (entry := vars(linecache)["_ipython_cache"].get(filename)) is None:
        return None
    if numbered := re.match(r"<ipython-input-(\d+)-", filename):
        return int(numbered[1])
    text, history = "".join(entry[2]).rstrip(), shell.history_manager
    whole = [n for n, cell in enumerate(history.input_hist_parsed) if cell.rstrip() == text]
    # A magic such as %%capture runs the rest of its cell as another.
    return max(
        whole or [n for n, cell in enumerate(history.input_hist_raw) if text in cell], default=None
    )


def read_source(filename: str) -> tuple[str, list[str]]:
    """Return the name to show for `filename`, and its lines."""
    if label := cell_label(filename):
        return label, linecache.getlines(filename)
    linecache.checkcache(filename)
    return filename, linecache.getlines(filename)


def users_line(path: Path) -> Location:
    """Return the user's innermost line, or else the innermost one that is worth showing."""
    frames = [frame for frame in path if not frame.library] or path
    return locate(frames[-1]) if frames else UNKNOWN_LOCATION


def locate(frame: Frame) -> Location:
    label = cell_label(frame.filename) or frame.filename
    code = linecache.getline(frame.filename, frame.line).strip()
    return Location(label, frame.line, frame.function, code)
