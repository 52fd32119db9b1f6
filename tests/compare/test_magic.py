import pytest
from IPython.core.error import UsageError
from IPython.utils.capture import capture_output

from tests.helpers import run


def compare(shell, cell):
    with capture_output() as shown:
        run(shell, f"%%opcompare -o c --seconds 0.02\n{cell}")
    return shell.user_ns["c"].table().set_index("name"), shown


def test_each_variant_starts_from_the_same_variables_and_leaves_them(shell):
    run(shell, "scale = 2\ndef scaled(x):\n    return x * scale")
    run(shell, "step = jax.jit(lambda x: x + 1, donate_argnums=0)")
    table, shown = compare(
        shell,
        "x = jnp.arange(3.0) + 1\nprint('set up')\n"
        "# --- before\nx = step(x)\nnew = 1\nprint('ran')\nx * 3\n"
        "# ---- the other one ----\nscale = 3\ntext = '''\n# --- no marker\n'''\nscaled(x + 1)",
    )
    assert list(table.index) == ["before", "the other one"]
    assert list(table.same_result) == [True, True]
    assert (shell.user_ns["scale"], shell.user_ns["x"].tolist()) == (2, [1, 2, 3])
    assert "new" not in shell.user_ns
    assert shown.stdout == "set up\nran\n"
    assert "nbprof-comparison" in shown.outputs[0].data["text/html"]


def test_lines_count_as_the_editor_shows_them(shell):
    run(shell, "x = jnp.ones(3)")
    table, _ = compare(shell, "# --- a\njnp.sin(x)\n\n# --- b\n\njnp.cos(x)\n# --- bad\nx.nothing")
    number = shell.execution_count - 1
    assert f"In[{number}]:9: AttributeError" in table.error.bad
    lines = shell.user_ns["c"].diff("b").lines().query("after_calls > 0")
    assert [*zip(lines.before_line, lines.line, lines.status, strict=True)] == [(3, 7, "edited")]


def test_with_one_marker_the_top_is_the_baseline(shell):
    table, _ = compare(shell, "1 + 1\n# --- after\n2")
    assert table.same_result.to_dict() == {"before": True, "after": True}


def test_an_interrupt_shows_and_keeps_the_comparison_and_stops_the_cell(shell):
    cell = "# --- a\n1\n# --- b\nhalf = 1\nraise KeyboardInterrupt"
    with capture_output() as shown, pytest.raises(KeyboardInterrupt):
        shell.run_cell_magic("opcompare", "-o c", cell)
    assert "b was interrupted" in shown.outputs[0].data["text/plain"]
    assert shell.user_ns["c"].table().median_s[0] > 0
    assert "half" not in shell.user_ns


@pytest.mark.parametrize(
    ("line", "cell", "message"),
    [
        ("", "", "two variants"),
        ("", "# --- a\n1\n# --- a\n2", "named 'a'"),
        ("", "# --- a\n1\n# --- b\n# nothing", "'b' has no code"),
        ("", "# --- a\n1\n# --- b\nawait f()", "await"),
        ("--seconds soon", "# --- a\n1\n# --- b\n2", "seconds"),
        ("--seconds -1", "# --- a\n1\n# --- b\n2", "above 0"),
        ("-o 1st", "# --- a\n1\n# --- b\n2", "not a name"),
    ],
)
def test_a_wrong_use_is_refused_before_anything_runs(shell, line, cell, message):
    with pytest.raises(UsageError, match=message):
        shell.run_cell_magic("opcompare", line, f"ran = True\n{cell}")
    assert "ran" not in shell.user_ns
