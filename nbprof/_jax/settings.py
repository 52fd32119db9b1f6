"""The settings of JAX that cost time, as they are on the calling thread."""

from nbprof._interrupts import ignoring
from nbprof._jax.names import jax
from nbprof._model.calls import ASYNC_DISPATCH, CACHE_THRESHOLD, DISABLE_JIT

_DEBUGGING = (
    *("jax_debug_nans", "jax_debug_infs", "jax_debug_key_reuse", DISABLE_JIT),
    *("jax_enable_checks", "jax_check_tracer_leaks"),
)


def costly() -> dict[str, float]:
    """Return their values by name. One that this JAX lacks is left out."""
    config = jax.config
    found = {name: 1.0 for name in _DEBUGGING if getattr(config, name, False)}
    with ignoring(AttributeError):
        if not config.read(ASYNC_DISPATCH):
            found[ASYNC_DISPATCH] = 0
    if getattr(config, "jax_compilation_cache_dir", None):
        found[CACHE_THRESHOLD] = getattr(config, CACHE_THRESHOLD, 0)
    return found
