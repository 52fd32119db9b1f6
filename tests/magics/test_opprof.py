import dataclasses

import pytest
from IPython.core.error import UsageError
from IPython.utils.capture import capture_output

import nbprof
from nbprof import _flags
from nbprof._options import Options
from tests.helpers import MEASURES_TIME, calls, row, run


def reports(captured):
    return [output for output in captured.outputs if "text/html" in output.data]


def test_variables_and_the_last_expression_survive(shell):
    with capture_output() as captured:
        run(shell, "%%opprof -o p\nx = jnp.ones(2)\ntext = f'{1} $x {x.shape}'")

    assert run(shell, "%%opprof -q\ntext") == "1 $x (2,)"
    assert run(shell, "%%opprof -q\ntext;  # quiet") is None
    assert shell.user_ns["p"].ops().calls.sum() > 0
    (report,) = reports(captured)
    assert "x = jnp.ones(2)" in report.data["text/plain"]


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("%%opprof\ntime.sleep(0.02)", 2),
        ("%%opprof  # why is this slow?\n\n\n# wait\ntime.sleep(0.02)\n\n", 5),
        ("\n\n%%opprof\ntime.sleep(0.02)", 4),
        ("%%opprof\r\npass\r\ntime.sleep(0.02)\r\n", 3),
        ("%%opprof\n%pwd\n!true\ntime.sleep(0.02)", 4),
        ("%%opprof\npass\n%time time.sleep(0.02)", 3),
        ("pass\npass\n%opprof time.sleep(0.02)", 3),
    ],
)
def test_lines_count_as_the_editor_shows_them(shell, cell, line):
    shell.run_cell(cell, store_history=True).raise_error()
    lines = nbprof.last().lines()

    assert list(lines[lines.code.str.contains("time.sleep")].line) == [line]
    assert set(lines.file) == {"In[3]"}


def test_a_function_from_an_earlier_cell_has_that_cells_lines_and_source(shell):
    run(shell, "%%opprof -q\ndef nap():\n    time.sleep(0.02)")
    run(shell, "%%opprof -q\nnap()")

    assert tuple(nbprof.last().lines().loc[0, ["file", "line", "function"]]) == ("In[3]", 3, "nap")
    assert "time.sleep" in run(shell, "import inspect; inspect.getsource(nap)")


def test_a_cell_that_raises_keeps_its_variables_and_shows_what_ran(shell):
    with capture_output() as captured:
        result = shell.run_cell("%%opprof -o p\nx = jnp.ones(2)\n1 / 0\nx = 0", store_history=True)

    assert isinstance(result.error_in_exec, ZeroDivisionError)
    assert shell.user_ns["x"].shape == (2,)
    assert len(reports(captured)) == 1
    assert shell.user_ns["p"] is nbprof.last()


def test_a_syntax_error_is_at_its_line_and_starts_nothing(shell):
    error = shell.run_cell("%%opprof\npass\nx = = 1", store_history=True).error_in_exec
    assert (type(error), error.lineno) == (SyntaxError, 3)


def test_top_level_await_works_and_its_time_is_on_its_line(shell):
    run(shell, "import asyncio")

    assert run(shell, "%%opprof -q\nvalue = await asyncio.sleep(0.05, 7)\nvalue") == 7
    assert row(nbprof.last(), "await asyncio").cost_s > 0.045
    assert run(shell, "%opprof -q await asyncio.sleep(0, 8)") == 8


def test_the_line_magic_returns_its_value_and_sees_locals(shell):
    run(
        shell,
        "def f(local):\n    result = %opprof -q --kernels off -- -local * 2\n    return result",
    )
    assert run(shell, "f(4)") == -8


@pytest.mark.parametrize(
    ("setting", "shown"), [("all", ["1", "2"]), ("none", []), ("last_expr_or_assign", ["3"])]
)
def test_the_shells_choice_of_what_to_show_is_kept(shell, setting, shown):
    shell.ast_node_interactivity = setting
    with capture_output(display=False) as captured:
        run(shell, "%%opprof -q\n1\n2\nx = 3")

    assert [line.rpartition(" ")[2] for line in captured.stdout.splitlines() if line] == shown


def test_warmup_runs_the_cell_first_and_leaves_the_compile_out(shell):
    run(shell, "runs = []; f = jax.jit(lambda x: x * 5); x = jnp.ones(3)")
    run(shell, "%%opprof -q --warmup 2\nruns.append(f(x))")

    assert len(shell.user_ns["runs"]) == 3
    assert calls(nbprof.last()) == {"<lambda>": 1}
    assert nbprof.last().breakdown()["compile"] == 0


@pytest.mark.parametrize("window", ["2:4", "2,4", "2 4", "(2, 4)", "'2:4'"])
def test_options_reach_the_capture(shell, window, tmp_path):
    path = tmp_path / "my run.nbprof"
    options = f'-q --steps {window} --mode=imperative --shapes --include flax,optax --save "{path}"'
    run(shell, f"%%opprof {options}\nfor i in range(6):\n    jnp.sin(i); nbprof.step()")

    assert nbprof.load(path).ops(by="shape").calls.tolist() == [2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--kernel off", "Did you mean --kernels. Choose from: -o, --output"),
        ("--kernels none", "auto, all, off"),
        ("--mode eager", "imperative"),
        ("--warmup -1", "number of runs"),
        ("--warmup", "needs a value"),
        ("--steps 5", "BEGIN:END"),
        ("-o 1x", "not a name"),
        ("--shapes=1", "shapes"),
        ("--save 'open.nbprof", "not closed"),
        ("--save no/such/folder/run.nbprof", "no folder"),
        ("--save .", "a folder"),
        ("shapes", "Did you mean --shapes"),
    ],
)
def test_a_wrong_option_is_explained_before_the_cell_runs(shell, options, message):
    with pytest.raises(UsageError, match=message):
        run(shell, f"%%opprof {options}\nran = True")
    assert "ran" not in shell.user_ns


def test_a_nested_magic_is_refused(shell):
    with pytest.raises(UsageError, match="cannot be nested"):
        run(shell, "%%opprof -q\n%opprof 1")


def test_the_help_explains_every_option(shell):
    text = shell.object_inspect("%opprof")["docstring"]
    for flag in [*_flags._ACTIONS, *(f"--{f.name}" for f in dataclasses.fields(Options))]:
        assert flag in text


def test_loading_and_unloading_are_safe_to_repeat(shell):
    loaded = len(shell.input_transformers_post), len(shell.configurables)
    for magic in ("load", "reload", "reload", "unload", "unload"):
        run(shell, f"%{magic}_ext nbprof")
    assert shell.find_cell_magic("opprof") is shell.find_line_magic("opprof") is None
    assert len(shell.input_transformers_post) == loaded[0] - 1

    run(shell, "%load_ext nbprof")
    assert (len(shell.input_transformers_post), len(shell.configurables)) == loaded
    assert run(shell, "%%opprof -q\n1 + 1") == 2


@MEASURES_TIME
def test_a_capture_across_cells_leaves_out_the_time_between_them(shell):
    listeners = {event: list(found) for event, found in shell.events.callbacks.items()}
    run(shell, "p = nbprof.start()")
    shell.user_ns["time"].sleep(0.5)
    run(shell, "time.sleep(0.05)")
    run(shell, "nbprof.stop();")

    p = shell.user_ns["p"]
    assert 0.05 < p.wall_s < 0.4
    assert tuple(p.lines().loc[0, ["file", "line"]]) == ("In[4]", 1)
    assert shell.events.callbacks == listeners


@pytest.mark.parametrize(
    "cell", ["%%opprof\nx = 1\ny = (2 +* 3)", "%%opcompare\n1\n# --- b\ny = (2 +* 3)"]
)
def test_a_syntax_error_shows_its_line_and_no_frames(shell, cell):
    with capture_output() as shown:
        result = shell.run_cell(cell, store_history=True)
    assert isinstance(result.error_in_exec, SyntaxError)
    assert result.error_in_exec.lineno == cell.count("\n") + 1
    assert "+*" in shown.stdout
    assert not [word for word in ("run_cell_magic", "nbprof", "Traceback") if word in shown.stdout]
    assert "showsyntaxerror" not in vars(shell)


def test_magics_inside_the_cell_show_as_they_were_typed(shell):
    with capture_output() as shown:
        cell = "%%opprof -q -o p\n%%time\n\nx = 1\ntime.sleep(0.2)\n%time time.sleep(0.1)\nx + 1"
        assert run(shell, cell) == 2
    p = shell.user_ns["p"]
    assert shown.stdout.count("Wall time") == 2
    assert (row(p, "time.sleep(0.2)").line, row(p, "%time time.sleep(0.1)").line) == (5, 6)
    assert "get_ipython" not in repr(p)


def test_each_output_is_kept(shell, tmp_path):
    run(shell, f"%opprof -q -o a -o b --save {tmp_path}/p.nbprof --save {tmp_path}/p.html 1")
    assert shell.user_ns["a"] is shell.user_ns["b"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["p.html", "p.nbprof"]
