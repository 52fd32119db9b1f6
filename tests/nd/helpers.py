import contextlib

import numpy as np
import pytest

import nbprof


def same(actual, expected, tolerance=1e-5):
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(np.asarray(actual), expected, rtol=tolerance, atol=tolerance)


def real_order(array):
    """Return the layout that XLA reports, whatever the array says of itself."""
    axes = tuple(array.jax.format.layout.major_to_minor)
    return "C" if axes == tuple(range(array.ndim)) else "F"


def address(array):
    """Return where an array's memory is, without handing its buffer out."""
    return array._data.unsafe_buffer_pointer()


@contextlib.contextmanager
def refused(builtin, match=None):
    """Expect an error that is both nbprof's and the built-in one that NumPy would raise."""
    with pytest.raises(builtin, match=match) as caught:
        yield caught
    assert isinstance(caught.value, nbprof.Error), repr(caught.value)
