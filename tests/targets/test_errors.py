"""What goes wrong before anything is compiled. None of it needs the plugin."""

import importlib.metadata
import sys

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._model.datasheets import datasheet
from nbprof._model.gpus import GPUS
from nbprof._record.gpu_target import parse
from tests.targets.programs import like


@pytest.mark.parametrize(
    ("name", "label", "devices"),
    [
        ("h100", "H100", 1),
        (" NVIDIA T4 ", "T4", 1),
        ("8 x h100", "H100", 8),
        ("2xA100 80GB", "A100 80GB", 2),
        ("64 × a100_40gb", "A100 40GB", 64),
    ],
)
def test_a_target_is_read_as_people_write_it(name, label, devices):
    target = parse(name)
    assert (target.gpu.label, target.devices) == (label, devices)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("tpu-v5e", "no target 'tpu-v5e'. Give 't4', 'l4', .* or 'b200'"),
        ("a100", "Give 'a100-40gb' or 'a100-80gb',"),
        ("", "no target ''"),
        (8, "no target 8"),
        ("0 x h100", "cannot have 0 devices"),
        ("12 x h100", "a multiple of 8"),
    ],
)
def test_an_unknown_target_is_refused_with_the_known_ones(name, words):
    with pytest.raises(nbprof.Error, match=words):
        nbprof.inspect(jnp.sin, target=name)


def test_each_target_has_published_peaks():
    assert all(datasheet(gpu.kind) for gpu in GPUS.values())


@pytest.mark.parametrize(("value", "share"), [(".9", 0.9), ("4", 1), ("most", 0.75), ("0", 0.75)])
def test_the_share_that_jax_takes_follows_its_variable(monkeypatch, value, share):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_MEM_FRACTION", value)
    assert parse("t4").memory_fraction == share


def test_another_system_is_told_where_it_works(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(nbprof.Error, match="only for Linux"):
        nbprof.inspect(jnp.sin, target="h100")(like(4))


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems get another error.")
def test_a_missing_plugin_or_an_old_jax_gets_the_command_that_mends_it(monkeypatch):
    version, inspected = importlib.metadata.version, nbprof.inspect(jnp.sin, target="h100")
    monkeypatch.setattr(
        importlib.metadata, "version", lambda name: version(name.replace("cuda", "absent"))
    )
    with pytest.raises(nbprof.Error, match=rf'pip install "jax\[cuda13\]=={jax.__version__}"'):
        inspected(like(4))
    monkeypatch.setattr(jax.version, "__version_info__", (0, 6, 2))
    with pytest.raises(nbprof.Error, match=r"JAX 0\.7\.2 or later.*pip install -U"):
        inspected(like(4))
