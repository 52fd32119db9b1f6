"""Trees that go on into a library, and `include` after the fact."""

import re

import diffrax
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.kernel_lines import split_kernels
from nbprof._analysis.unfold import beneath
from nbprof._cli import files
from tests.layers import traces


def costs(table):
    own = table[table.cost_s > 0]
    return dict(zip(own.code, own.cost_s.round(6), strict=True))


def test_the_tree_leaves_out_what_passes_a_call_on_or_calls_back():
    rows = re.findall(r"(\d+ ms|1.00 s) +> (\w+: \w+)", repr(traces.solver()))

    assert rows == [
        ("1.00 s", "ode: solve"),
        ("850 ms", "ode: step"),
        ("600 ms", "ode: stages"),
        ("250 ms", "ode: norm"),
        ("150 ms", "tools: loop"),
    ]


def test_the_finding_names_the_largest_stages_and_the_way_to_their_lines():
    [finding] = traces.solver().findings

    assert finding.kind == "hot-kernel"
    assert "The ops are ode's: 85% in `step`, 15% in `loop`." in finding.cause
    assert "`stages` has 60%" in finding.cause
    assert "lines(include='ode')" in finding.fix
    assert all("include" not in one.fix for one in traces.model().findings)


def test_the_advice_names_each_library_that_the_line_calls():
    [finding] = (p := traces.two_libraries()).findings

    assert "The ops are tools's and ode's: 60% in `run`, 40% in `stages`." in finding.cause
    assert "lines(include=['tools', 'ode'])" in finding.fix
    assert "shows those libraries' lines" in repr(p)


def test_findings_name_the_library_that_was_called_and_not_its_wrapper():
    ledger = Ledger(trace := traces.solver()._trace)

    assert [ledger.library(stack) for stack in trace.sites.stack.tolist()] == ["", *["ode"] * 3]


def test_the_tree_of_a_real_solver_reaches_its_steps():
    def solve(y):
        term = diffrax.ODETerm(lambda t, y, args: -y)
        adjoint = diffrax.ForwardMode()
        return diffrax.diffeqsolve(term, diffrax.Heun(), 0, 1, 0.1, y, adjoint=adjoint).ys

    p = nbprof.inspect(solve)(jax.ShapeDtypeStruct((1000,), jnp.float32))
    trace = split_kernels(p._trace).trace
    functions = beneath(trace, trace.sites.stack, np.ones(len(trace.sites)))
    names = [one.location.function for one in functions]

    assert functions[0].library == "diffrax"
    assert any(name.endswith(".step") for name in names)
    assert not [name for name in names if re.search("wrap|BoundMethod|new_body", name)]
    assert p.instructions(include="diffrax").file.str.contains("runge_kutta").any()
    assert not p.instructions().file.str.contains("runge_kutta").any()


def test_include_unfolds_a_saved_profile_whose_package_is_not_installed(tmp_path):
    traces.solver().save(tmp_path / "run.nbprof")
    p = nbprof.load(tmp_path / "run.nbprof")

    assert costs(p.lines(include="ode")) == {
        "k = a @ y": 0.6,
        "return jnp.sqrt(y @ y)": 0.25,
        "return tools.loop(": 0.15,
    }
    assert costs(p.lines(include=["ode.solve", "tools"])) == {
        "k = a @ y": 0.6,
        "error = norm(y)": 0.25,
        "state = body(state)": 0.15,
    }
    assert costs(p.lines()) == {"y = step(x)": 1}
    assert p.kernels(include="ode.terms").file[1].endswith("terms.py")
    assert p.events(include="ode").file.str.endswith("steps.py").any()
    assert nbprof.merge([p, p]).events(include="ode").file.str.endswith("steps.py").any()
    assert p.branches("kernel", include="ode").last_branch[-1].function == "solve"


@pytest.mark.parametrize(
    ("include", "words"),
    [
        ("odes", "none of its code is in this profile. Did you mean ode?"),
        ("od", "Choose from: ode, tools."),
        ("ode.solver", "Choose from: ode.solve, ode.terms."),
        ("jax", "Profile again with include='jax'."),
        ([3], "a name or a list of names"),
    ],
)
def test_include_says_what_the_profile_has_instead(include, words):
    with pytest.raises(nbprof.Error, match=re.escape(words)):
        traces.solver().lines(include=include)


def test_the_command_line_includes_too(tmp_path, capsys):
    traces.solver().save(tmp_path / "run.nbprof")
    files.report([str(tmp_path / "run.nbprof"), "--include", "ode"])

    assert "steps.py:4  k = a @ y" in capsys.readouterr().out
