import nbprof
from nbprof import nd, sym
from tests.helpers import calls, events, here, row, run

SHAPE = (128, 128)


def layer(x, name):
    return sym.sort(x, name=name)  # the line in layer


def test_each_node_shows_under_its_name_at_the_line_that_built_it():
    start = here()
    A = sym.var("A")
    hidden = sym.dot(A, A, name="hidden")
    first = sym.sort(hidden, name="first")
    second = sym.sort(sym.dot(first, A, name="again"), name="second")
    graph = layer(second.T, "third")
    x = nd.random.normal(0, 1, SHAPE)
    before = graph.bind(nd.cpu(), A=SHAPE)
    with nbprof.profile() as bound_before:
        before.forward(A=x)
    with nbprof.profile() as bound_inside:
        graph.bind(nd.cpu(), A=SHAPE).forward(A=x)

    lines = {"hidden": 2, "first": 3, "again": 4, "second": 4}
    expected = {name: start + line for name, line in lines.items()}
    expected["third"] = layer.__code__.co_firstlineno + 1
    for p in (bound_before, bound_inside):
        kernels = p.kernels()
        assert dict(zip(kernels.name, kernels.line, strict=True)).items() >= expected.items()
        assert set(p.ops(by="scope").scope) >= set(expected)
        inside = row(p, "the line in layer")
        assert row(p, "graph = layer").total_s >= inside.cost_s
        assert row(p, ".forward(A=x)").total_s >= inside.cost_s
        assert inside.device_s > 0


def test_nodes_that_xla_fuses_share_a_row_and_backward_has_its_phase():
    A = sym.var("A")
    graph = sym.dot(sym.sin(sym.cos(A, name="inner"), name="outer"), A, name="product")
    executor, x = graph.bind(nd.cpu(), A=SHAPE), nd.ones(SHAPE)
    with nbprof.profile() as p:
        executor.forward(A=x)
        executor.backward(x)
    kernels = p.kernels()
    forward = kernels[kernels.program == "jit_forward"]
    assert {"inner", "outer", "product"} == {n for name in forward.name for n in name.split("+")}
    assert "backward" in set(kernels[kernels.scope == "product"].phase)


def test_symbolic_mode_with_steps_records_just_those_iterations(shell):
    run(
        shell,
        """
        from nbprof import nd, sym
        C = sym.dot(sym.var("A"), sym.var("B"), name="C")
        executor, a = C.bind(nd.cpu(0), A=(64, 64), B=(64, 64)), nd.ones((64, 64))
        def loop():
            for _ in range(100):
                executor.forward(A=a, B=a * 2)
                nbprof.step()
        """,
    )
    run(shell, "%%opprof -q -o p --mode symbolic --kernels all --steps 50 70\nloop()")
    p = shell.user_ns["p"]
    assert calls(p) == {"forward": 20}
    kernels = events(p, "kernel")
    assert list(kernels.step) == list(range(50, 70))
    assert set(zip(kernels.name, kernels.file, kernels.line, strict=True)) == {("C", "In[3]", 2)}

    run(shell, "%%opprof -q -o p --mode imperative --steps 50 70\nloop()")
    assert calls(shell.user_ns["p"]) == {"multiply": 20}
