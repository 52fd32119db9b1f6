import jax.numpy as jnp
import pytest

from nbprof._jax import hooks, names


@pytest.fixture(autouse=True)
def jax_is_put_back():
    function_type = names.find("PjitFunction")
    before = vars(function_type)["__call__"]
    yield
    assert not hooks._listeners.present
    assert vars(function_type)["__call__"] is before


@pytest.fixture(scope="session")
def x():
    """An array whose `sin`, `cos` and `sum` have been compiled."""
    x = jnp.ones(8)
    jnp.cos(jnp.sin(x)).sum().block_until_ready()
    return x
