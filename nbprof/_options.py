"""The options of a capture, checked before anything runs."""

import dataclasses
import difflib
import os
from collections.abc import Collection, Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

from nbprof._errors import FileError, MissingFileError, OptionError, UnknownOptionError
from nbprof._frames import package_prefixes

MODES = ("all", "imperative", "symbolic", "api")
KERNEL_SETTINGS = ("auto", "all", "off")
CHECKS = ("nan", "inf", "any")


@dataclasses.dataclass(frozen=True)
class Options:
    mode: frozenset[str]
    kernels: str
    shapes: bool
    memory: bool
    check: str | None
    panic: bool
    split: bool
    steps: tuple[int, int] | None
    include: tuple[str, ...]
    save: str | None

    def keeps(self, mode: str) -> bool:
        return "all" in self.mode or mode in self.mode


def check_options(
    *,
    mode: Any = "all",
    kernels: Any = "auto",
    shapes: Any = False,
    memory: Any = False,
    check: Any = None,
    panic: Any = False,
    split: Any = False,
    steps: Any = None,
    include: Any = (),
    save: Any = None,
    **unknown: Any,
) -> Options:
    for name in unknown:
        known = [field.name for field in dataclasses.fields(Options)]
        raise UnknownOptionError(f"There is no option {name!r}. {choices(name, known)}")
    modes = names_in("mode", mode)
    for name in modes or [""]:
        check_choice("mode", name, MODES)
    check_choice("kernels", kernels, KERNEL_SETTINGS)
    switches = {"shapes": shapes, "memory": memory, "panic": panic, "split": split}
    for name, value in switches.items():
        if value not in (True, False):
            raise OptionError(f"{name} must be True or False, not {value!r}.")
    if split and kernels == "off":
        raise OptionError("split measures the kernels of loops, so kernels cannot be off with it.")
    if check is not None:
        check_choice("check", check, CHECKS)
    packages = names_in("include", include)
    for package in packages:
        package_prefixes(package)
    return Options(
        mode=frozenset(modes),
        kernels=kernels,
        shapes=bool(shapes),
        memory=bool(memory),
        check=check or ("nan" if panic else None),
        panic=bool(panic),
        split=bool(split),
        steps=None if steps is None else _window(steps),
        include=packages,
        save=None if save is None else target_path(save),
    )


def check_choice(option: str, value: object, known: Collection[str]) -> None:
    if not isinstance(value, str) or value not in known:
        raise OptionError(f"{option} cannot be {value!r}. {choices(str(value), known)}")


def choices(given: str, known: Collection[str]) -> str:
    """Return a sentence that lists `known`, after the nearest one to `given` if one is near."""
    near = difflib.get_close_matches(given, known, 1)
    return (f"Did you mean {near[0]}? " if near else "") + f"Choose from: {', '.join(known)}."


def absolute_path(path: object) -> str:
    """Resolve `path` now, because the profiled code may change the working directory."""
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise OptionError(f"Give a file name, such as 'run.nbprof', not {path!r}.")
    return os.path.abspath(os.path.expanduser(os.fsdecode(path)))


def existing_file(path: object) -> str:
    name = absolute_path(path)
    if not os.path.exists(name):
        raise MissingFileError(f"There is no file {name}. Check the name.")
    if not os.path.isfile(name):
        raise FileError(f"{name} is not a file. Give the name of one.")
    return name


def target_path(path: Any) -> str:
    """Like `absolute_path`, but keep a final slash, which asks for a file for each process."""
    absolute = absolute_path(path)
    return os.path.join(absolute, "") if os.fsdecode(path).endswith(("/", os.sep)) else absolute


def cache_path(*parts: str) -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(cache, "nbprof", *parts).absolute()


def names_in(option: str, value: object) -> tuple[str, ...]:
    parts = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    names: list[str] = []
    for part in parts:
        if not isinstance(part, str):
            raise OptionError(f"{option} takes a name or a list of names, not {value!r}.")
        names += part.replace(",", " ").split()
    return tuple(names)


def _window(steps: object) -> tuple[int, int]:
    if isinstance(steps, tuple | list) and len(steps) == 2:
        begin, end = steps
        if all(isinstance(number, Integral) for number in steps) and 0 <= begin < end:
            return int(begin), int(end)
    raise OptionError(
        f"steps must be (begin, end) with 0 <= begin < end, such as (50, 70), not {steps!r}."
    )
