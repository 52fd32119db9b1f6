"""Memory really runs out here. Each request is beyond any address space, so none is filled."""

import contextlib

import jax
import jax.numpy as jnp
import pytest
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import NamedSharding, PartitionSpec

import nbprof

LENGTH = 10_000_000  # A square of that side takes 400 TB.
OPTIONS = [{}, {"memory": True}, {"kernels": "off"}]


def too_large():
    @jax.jit
    def nearest(x):
        distances = jnp.abs(x[:, None] - x[None, :])
        return jnp.sort(distances, axis=0)[1]

    return nearest


def failing(**options):
    stack = contextlib.ExitStack()
    stack.enter_context(pytest.raises(RuntimeError, match="Out of memory"))
    return stack, stack.enter_context(nbprof.profile(**options))


def only_finding(profile):
    [finding] = [one for one in profile.findings if one.kind == "out-of-memory"]
    return finding


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize("options", OPTIONS)
def test_a_wait_that_raises_names_the_buffers_of_the_program(options, is_warm):
    length = LENGTH + 2 * OPTIONS.index(options) + is_warm
    function, x = too_large(), jnp.ones(length)
    if is_warm:
        function(x)
    stack, p = failing(**options)
    with stack:
        result = function(x)
        (result + 1).block_until_ready()
    finding = only_finding(p)
    assert "block_until_ready" in finding.location.code
    assert finding.title == "Memory ran out: `nearest` needs 400 TB."
    assert f"`f32[{length},{length}]`" in finding.cause
    assert "distances" in finding.related[0].code
    assert "jax.checkpoint" not in finding.fix
    assert ("would have peaked" in str(p)) == ("memory" in options)


def test_a_line_that_goes_on_to_a_larger_shape_names_that_program():
    function, batches = too_large(), [jnp.ones(10), jnp.ones(2 * LENGTH)]
    stack, p = failing(kernels="off")
    with stack:
        [function(x).block_until_ready() for x in batches]
    finding = only_finding(p)
    assert finding.title == "Memory ran out: `nearest` needs 1,600 TB."
    assert [place.code.split()[0] for place in finding.related] == ["distances"]


def test_a_call_whose_result_does_not_fit_is_named():
    stack, p = failing()
    with stack:
        jnp.zeros((LENGTH, LENGTH + 9))
    assert "400 TB for results" in only_finding(p).cause


def test_a_gradient_is_told_to_keep_less():
    def loss(x):
        step = lambda state, _: (jnp.sin(state), None)  # noqa: E731
        return jax.lax.scan(step, x, length=LENGTH)[0].sum()

    stack, p = failing()
    with stack:
        jax.jit(jax.grad(loss))(jnp.ones(LENGTH)).block_until_ready()
    finding = only_finding(p)
    assert "400 TB kept for the backward pass" in finding.cause
    assert "jnp.sin" in finding.related[0].code
    assert finding.fix.startswith("Nest two scans")  # All that it keeps is as large as its carry.


def test_a_failure_that_nothing_has_read_is_found_and_still_raises_later():
    with nbprof.profile() as p:
        result = too_large()(jnp.ones(LENGTH + 10))
    assert "result = " in only_finding(p).location.code
    assert any("when its result is read" in note for note in p.notes)
    with pytest.raises(RuntimeError, match="Out of memory"):
        result.block_until_ready()


def test_the_host_running_out_blames_no_program():
    with pytest.raises(MemoryError), nbprof.profile() as p:  # noqa: PT012
        too_large()(jnp.ones(100))
        bytearray(LENGTH**2)
    assert only_finding(p).title == "Memory ran out."


@pytest.mark.parametrize("is_lowered", [False, True])
def test_a_compile_that_runs_out_names_the_largest_traced_values(is_lowered):
    """A GPU's compiler allocates to try kernels out. Here a partitioner does, inside XLA."""
    checked = custom_partitioning(lambda x: x)

    def partition(mesh, arguments, result):
        raise RuntimeError("RESOURCE_EXHAUSTED: Out of memory while trying to allocate 16.00GiB.")

    checked.def_partition(partition, sharding_rule="i -> i")

    @jax.jit
    def kernel_sum(x):
        gram = jnp.exp(x[:, None] * x[None, :])
        return checked(gram.sum(0))

    mesh = jax.sharding.Mesh(jax.devices()[:2], ("rows",))
    x = jax.device_put(jnp.ones(1000), NamedSharding(mesh, PartitionSpec("rows")))
    if is_lowered:
        with pytest.raises(RuntimeError):
            kernel_sum(x)
    stack, p = failing()
    with stack:
        kernel_sum(x)
    finding = only_finding(p)
    assert finding.title == "Memory ran out while `kernel_sum` was being compiled."
    assert "4.0 MB from test_exhaustion.py" in finding.cause
    assert "`f32[1000,1000]`" in finding.cause
    assert finding.related[0].code.startswith("gram = ")
