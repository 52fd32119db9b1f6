"""Counts a package's lines as the user's own, in a profile that was recorded without that."""

import re
from dataclasses import replace

import numpy as np

from nbprof._errors import OptionError
from nbprof._frames import installed_package, is_hidden_package
from nbprof._model import Trace
from nbprof._options import choices, names_in

_INSTALLED = re.compile(r".*-packages[\\/]")
_SEPARATORS = re.compile(r"[\\/]")


def including(trace: Trace, include: object) -> Trace:
    """Return `trace` with the frames of these packages or modules as lines.

    It goes by the names of the files, so the packages need not be installed.
    """
    if not (names := names_in("include", include)):
        return trace
    modules = _modules(trace)
    for name in names:
        if not any(_is_in(module, name) for module in modules) and not _is_own(trace, name):
            raise OptionError(_refusal(name, modules))
    known = trace.derived(_copies)
    if (key := frozenset(names)) not in known:
        known[key] = _with_lines(trace, key)
    return known[key]


def _copies(trace: Trace) -> dict[frozenset[str], Trace]:
    return {}


def _with_lines(trace: Trace, names: frozenset[str]) -> Trace:
    chosen = [any(_is_in(module, name) for name in names) for module in _modules(trace)]
    library = np.where(np.array(chosen, bool), 0, trace.files.library).astype(np.int32)
    parts = tuple(part._replace(trace=_with_lines(part.trace, names)) for part in trace.parts)
    opened = replace(trace, files=replace(trace.files, library=library), parts=parts)
    # Only samples tell where a library spent its tracing.
    times = trace.tracing_times
    has_moved = [opened.line_of(stack) != trace.line_of(stack) for stack in times.stack.tolist()]
    inferred_ns = np.where(has_moved, times.ns, times.inferred_ns)
    return replace(opened, tracing_times=replace(times, inferred_ns=inferred_ns))


def _modules(trace: Trace) -> list[str]:
    """Return the dotted name of each file, or "" for one of the user's."""
    modules = []
    for label, library in zip(trace.files.label, trace.files.library, strict=True):
        path = trace.strings[label]
        package = trace.strings[library] or installed_package(path)
        parts = _SEPARATORS.split(_INSTALLED.sub("", path).removesuffix(".py"))
        is_dotted = package and package in parts
        modules.append(".".join(parts[parts.index(package) :]) if is_dotted else package)
    return modules


def _is_in(module: str, name: str) -> bool:
    return f"{module}.".startswith(f"{name}.")


def _is_own(trace: Trace, name: str) -> bool:
    """Tell whether this names code of the user's, such as a package that is run from a checkout."""
    labels = trace.files.label[trace.files.library == 0].tolist()
    paths = (_SEPARATORS.sub(".", trace.strings[label].removesuffix(".py")) for label in labels)
    return any(f".{name}." in f".{path}." for path in paths)


def _refusal(name: str, modules: list[str]) -> str:
    top = name.partition(".")[0]
    if is_hidden_package(top):
        return (
            f"include names {name!r}, whose frames are not recorded unless they are asked for. "
            f"Profile again with include={name!r}."
        )
    packages = sorted({module.partition(".")[0] for module in modules} - {""})
    if top in packages:
        depth = name.count(".") + 1
        inside = (module.removesuffix(".__init__") for module in modules if _is_in(module, top))
        packages = sorted({".".join(module.split(".")[:depth]) for module in inside})
    known = choices(name, packages) if packages else "It has no frames of any package."
    return f"include names {name!r}, but none of its code is in this profile. {known}"
