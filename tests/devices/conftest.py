import jax
import pytest

from nbprof._record.kernels import draining
from tests.devices import stand_ins

_STAND_INS = {"gpu": stand_ins.Gpu, "tpu": stand_ins.Tpu}


@pytest.fixture(scope="package", autouse=True)
def few_live_programs():
    """Each stand-in is a new plugin, which is asked once for all that earlier tests have left."""
    jax.clear_caches()


def _stand_in(platform, monkeypatch):
    if jax.default_backend() != "cpu":
        pytest.skip("The stand-ins run on the CPU.")
    return _STAND_INS[platform](monkeypatch)


@pytest.fixture
def gpu(monkeypatch):
    yield _stand_in("gpu", monkeypatch)
    assert not draining.left_open


@pytest.fixture
def tpu(monkeypatch):
    return _stand_in("tpu", monkeypatch)


@pytest.fixture(params=["gpu", "tpu", "real gpu", "real tpu"])
def platform(request, monkeypatch):
    """Run a test on each stand-in, and on the hardware where there is any."""
    platform = request.param.removeprefix("real ")
    if platform == request.param:
        _stand_in(platform, monkeypatch)
    elif jax.default_backend() != platform:
        pytest.skip(f"This test needs a {platform.upper()}.")
    return platform
