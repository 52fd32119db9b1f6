import os

import pytest

import nbprof
from nbprof._jax import gpu_plugin


@pytest.fixture(scope="session")
def plugin():
    """The lack of JAX's CUDA plugin skips a test, unless NBPROF_TEST_CUDA is set."""
    try:
        gpu_plugin.cuda_version()
    except nbprof.Error as error:
        (pytest.fail if os.environ.get("NBPROF_TEST_CUDA") else pytest.skip)(str(error))
