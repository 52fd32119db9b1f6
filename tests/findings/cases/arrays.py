from functools import partial

from nbprof import nd
from tests.findings.cases.registry import case, healthy, on_host

LARGE = (2048, 2048)


@case("mixed-order", "20 times", "`assign`", "f32[2048,2048]", "x.copy()")
def assign_across_orders():
    c, f = nd.ones(LARGE), nd.zeros(LARGE, order="F")

    def run(target):
        for _ in range(20):
            target.assign(c)  # here
        target.block_until_ready()

    return partial(run, f), partial(run, f.copy())


@case("mixed-order", "`add`", "`.T`")
def transposed_view_in_a_loop():
    x, total = nd.ones(LARGE), nd.zeros(LARGE)

    def run(weights):
        for _ in range(20):
            (total + weights).block_until_ready()  # here

    return partial(run, x.T), partial(run, x.T.copy())


@case("host-sync", "1,000 elements")
def ndarray_read_element_by_element():
    x = nd.array(on_host(1000))

    def slow():
        return [float(x[i]) for i in range(1000)]  # here

    return slow, x.tolist


@healthy
def matmul_across_orders():
    f, c = nd.array(on_host(4000, 64), order="F"), nd.array(on_host(64, 2000))
    (f @ c).block_until_ready()
    return lambda: [(f @ c).block_until_ready().shape for _ in range(5)]


@healthy
def rows_of_a_large_ndarray_written_in_place():
    x, weights = nd.zeros(LARGE), nd.array(on_host(2048, 2048))

    def fill():
        for i in range(1, 20):
            x[i] = nd.tanh(weights @ x[i - 1])
        x.block_until_ready()

    fill()
    return fill
