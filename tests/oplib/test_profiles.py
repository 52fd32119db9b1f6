import jax

import nbprof
from nbprof import nd, sym
from tests.helpers import calls, events, here


def test_an_eager_call_shows_under_the_ops_name_at_the_users_line(gemm):
    a, f = nd.ones((8, 8)), nd.ones((8, 8), order="F")
    with nbprof.profile(mode="imperative") as p:
        gemm(a, a)
        gemm(a.jax, a.jax)
        gemm(f, a)
    assert calls(p) == {"gemm": 3}
    assert list(events(p, "op").line) == [here() - 4, here() - 3, here() - 2]
    assert p.branches("mixed-order").total_events == 1


def test_under_jit_and_grad_each_pass_is_a_kernel_at_the_line_of_its_call(gemm):
    def loss(a):
        b = gemm(a, a)
        return (gemm(b, a) ** 2).sum()

    first, step, a = here() - 3, jax.jit(jax.grad(loss)), nd.ones((8, 8))
    with nbprof.profile() as p:
        step(a)
    ours = p.kernels()[p.kernels().name.str.startswith("gemm")]
    names = [name.partition(".")[0] for name in ours.name]
    assert set(zip(names, ours.phase, ours.line - first, strict=True)) == {
        (*kernel, line)
        for kernel in (("gemm", "forward"), ("gemm_backward", "backward"))
        for line in (0, 1)
    }


def test_an_op_has_the_flops_that_it_declares_and_the_bytes_of_its_arrays(gemm):
    a, b = jax.numpy.ones((8, 16)), jax.numpy.ones((16, 4))
    step = jax.jit(jax.value_and_grad(lambda a: gemm(a, b, alpha=2).sum()))
    with nbprof.profile() as p:
        step(a)
    kernels = p.kernels()
    found = kernels.groupby(kernels.name.str.partition(".")[0])[["flops", "bytes"]].sum()
    assert list(found.loc["gemm"]) == [2 * 8 * 16 * 4, a.nbytes + b.nbytes + 8 * 4 * 4]
    assert found.flops["gemm_backward"] == 4 * 8 * 16 * 4


def test_in_a_graph_it_shows_under_the_name_of_its_node(gemm):
    graph, line = gemm(sym.var("a"), sym.var("a"), name="mine"), here()
    executor, a = graph.bind(nd.cpu(), a=(8, 8)), nd.ones((8, 8))
    with nbprof.profile(mode="symbolic") as p:
        executor.forward(a=a)
    assert list(zip(p.kernels().name, p.kernels().line, strict=True)) == [("mine", line)]
