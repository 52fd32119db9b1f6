import numpy as np

import nbprof
from nbprof import nd


def test_check_names_the_operator_that_overflowed(gemm):
    large = nd.array(np.full((2, 2), 1e30, np.float32))
    with nbprof.profile(check="inf", kernels="off") as p:
        gemm(large, large) + 1
    assert p.findings[0].title.startswith("inf from gemm of 4 values from 1e+30 to 1e+30")
    assert p.findings[0].location.code == "gemm(large, large) + 1"
