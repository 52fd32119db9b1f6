"""Traces of a model and of a library whose every number is known."""

import numpy as np

import nbprof
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.trace import Slices, Windows
from tests.views.traces import MS, NASTY

_SOLVER, _TOOLS = "/env/site-packages/ode/solve/steps.py", "/env/site-packages/tools/loop.py"
_TERMS = "/env/site-packages/ode/terms.py"
_SOURCES = {
    "In[1]": ["y = step(x)", "x = attention(x)", "x = mlp(x)", "x = head(x)", "x = update(x)"],
    _TOOLS: ["out = fun(*args, **kwargs)", "return run(", "state = body(state)"],
    _SOLVER: ["return tools.loop(", "y = stages(y)", "error = norm(y)", "k = a @ y"],
    _TERMS: ["return jnp.sqrt(y @ y)"],
}


def own(line):
    return Frame("In[1]", line, "step", "")


def _profile(kernels):
    """One call runs these kernels in turn. Each has its frames, its milliseconds and columns."""
    builder = TraceBuilder(lambda file: (file, [f"{x}\n" for x in _SOURCES.get(file, [])]))
    thread, device = builder.track("MainThread"), builder.track("cpu:0", device="cpu:0")
    call = builder.site((own(1),), kind=Kind.OP, name="step", count=1)
    builder.slices.append(Slices.of(1, site=call, track=thread))
    start_ns = 0
    for number, (path, ms, columns) in enumerate(kernels):
        times = {"device_ns": ms * MS, "cost_ns": ms * MS, "count": 1, "launcher": call}
        site = builder.site(
            (own(1), *path), kind=Kind.KERNEL, name=f"k{number}", **times, **columns
        )
        when = {"start_ns": start_ns, "duration_ns": ms * MS}
        builder.slices.append(Slices.of(1, site=site, track=device, **when))
        start_ns += ms * MS
    builder.set_table(Windows.of(1, start_ns=0, end_ns=np.int64(start_ns)))
    return nbprof.Profile(builder.build(start_ns, has_kernels=True))


def model():
    """Return 1 s: forward 0-260 ms, backward 260-900 ms, and then what is in no layer."""

    def kernel(line, scope, phase, ms):
        return (own(line),), ms, {"scope": scope, "phase": phase, "flops": ms * 1e6}

    forward = [
        kernel(line, f"GPT/layer_{number}/{name}", "forward", ms)
        for number in (0, 1, 10)
        for line, name, ms in [(2, "attn", 20), (3, "mlp", 60)]
    ]
    backward = [
        kernel(line, f"GPT/layer_{number}/{name}", "backward", ms)
        for number in (10, 1, 0)
        for line, name, ms in [(3, "mlp", 120), (2, "attn", 80)]
    ]
    head = [kernel(4, f"GPT/{NASTY[1:].replace('/', '')}", *x) for x in _HEAD]
    return _profile([*forward, *head, *backward, kernel(5, "", "forward", 100)])


_HEAD = [("forward", 20), ("backward", 40)]


def solver():
    """Return 1 s on one line, inside `ode`, which is reached and looped through `tools`."""
    jit, loop, body = (
        Frame(_TOOLS, line, name, "tools")
        for line, name in enumerate(["fun_wrapped", "loop", "run"], 1)
    )
    solve, first, second, stages = (
        Frame(_SOLVER, line, name, "ode")
        for line, name in enumerate(["solve", "step", "step", "stages"], 1)
    )
    around = (jit, solve, loop, body)
    return _profile(
        [
            ((*around, first, jit, stages), 600, {}),
            ((*around, second, Frame(_TERMS, 1, "norm", "ode")), 250, {}),
            (around, 150, {}),
        ]
    )


def two_libraries():
    """Return 1 s on one line, which calls both `ode` and `tools`."""
    stages, run = Frame(_SOLVER, 4, "stages", "ode"), Frame(_TOOLS, 3, "run", "tools")
    return _profile([((run,), 600, {}), ((stages,), 400, {})])
