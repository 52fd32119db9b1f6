"""Tells the Python that `jit` would run only once from the user's own work."""

import os
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType, ModuleType

from nbprof._frames import OWN_DIRECTORY, Classifier, jax_prefixes

_ARRAY_LAYER = tuple(os.path.join(OWN_DIRECTORY, name, "") for name in ("nd", "sym", "oplib"))
_USUAL_IMPORTS = {"jax": "jax", "jnp": "jax.numpy", "lax": "jax.lax"}


class JaxCode:
    """JAX's code is its own, the array layer's, and that of libraries built on it, such as Flax."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._prefixes = (*_ARRAY_LAYER, *jax_prefixes())
        self._libraries: dict[str, bool] = {}
        self._files: dict[str, bool | None] = {}

    def owns(self, code: CodeType) -> bool | None:
        """Return None for code that works for whoever calls it, such as the standard library's."""
        try:
            return self._files[code.co_filename]
        except KeyError:
            library = self._classifier.library(code.co_filename, code.co_qualname)
            if library is not None:
                is_jax: bool | None = self._libraries.get(library, False)
            else:
                is_jax = code.co_filename.startswith(self._prefixes) or None
            return self._files.setdefault(code.co_filename, is_jax)

    def is_running(self, frame: FrameType | None) -> bool:
        """Tell whether a frame is JAX's, or works for one that is."""
        while frame is not None:
            if (is_jax := self.owns(frame.f_code)) is not None:
                return is_jax
            frame = frame.f_back
        return False

    def is_entry(self, frame: FrameType) -> bool:
        """Tell whether the user's code has gone into JAX's with this frame."""
        return bool(self.owns(frame.f_code)) and not self.is_running(frame.f_back)

    def adopt_libraries(self, codes: Iterable[CodeType]) -> bool:
        """Take the stack of an op, and return whether a new library on it is built on JAX.

        It may also be one like SciPy, which only calls back.
        """
        known = sum(self._libraries.values())
        for code in codes:
            library = self._classifier.library(code.co_filename, code.co_qualname)
            if library and library not in self._libraries:
                self._libraries[library], self._files = _imports_jax(library), {}
        return sum(self._libraries.values()) > known

    def entries(self, codes: Iterable[CodeType]) -> Iterator[CodeType]:
        """Yield the functions by which a stack, innermost first, has gone into JAX's code."""
        inner = None
        for code in codes:
            if is_jax := self.owns(code):
                inner = code
            elif is_jax is not None and inner is not None:
                yield inner
                inner = None


def _imports_jax(library: str) -> bool:
    modules = sys.modules.copy()
    return any(
        vars(module).get(alias) is modules.get(name, modules)
        for its_name, module in modules.items()
        # A lazy module is of another type, and would load itself if it were asked.
        if its_name.partition(".")[0] == library and type(module) is ModuleType
        for alias, name in _USUAL_IMPORTS.items()
    )
