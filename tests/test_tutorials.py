"""Each tutorial runs in a real kernel, and does what its text says."""

import ast
import collections
import contextlib
import json
import os
import re
import tomllib

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from tests.helpers import MEASURES_TIME, ROOT, require_program

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


class Tutorial:
    """A notebook that has run, and its kernel."""

    def __init__(self, client):
        self._client = client
        self.outputs = [output for cell in client.nb.cells for output in cell.get("outputs", [])]
        self.printed = "".join(output.get("text", "") for output in self.outputs)

    def shown(self, mime):
        return [output.data[mime] for output in self.outputs if mime in output.get("data", {})]

    def run(self, code):
        cells = self._client.nb.cells
        cells.append(nbformat.v4.new_code_cell(code))
        return self._client.execute_cell(cells[-1], len(cells) - 1).outputs

    def run_again(self, words, old="", new=""):
        """Run the cell that holds `words`, perhaps with an edit, and return what it printed."""
        code = (cell.source for cell in self._client.nb.cells if cell.cell_type == "code")
        outputs = self.run(next(text for text in code if words in text).replace(old, new))
        return "".join(output.get("text", "") for output in outputs)

    def value(self, expression):
        return ast.literal_eval(self.run(f"print(repr({expression}))")[0].text)

    def findings(self, profile):
        """Return the title and the line of the first finding of each kind, or "" if it has none."""
        text = "f'{f.title} {f.location.code} {f.cause} {f.fix}'"
        found = self.value(f"{{f.topic or f.kind: {text} for f in reversed({profile}.findings)}}")
        return collections.defaultdict(str, found)


@contextlib.contextmanager
def tutorial(number, folder, *, until=None, env=None):
    """Run a tutorial in `folder`, or its cells before the one that holds `until`."""
    notebook = nbformat.read(NOTEBOOKS[number - 1], as_version=4)
    if until:
        del notebook.cells[[until in cell.source for cell in notebook.cells].index(True) :]
    client = NotebookClient(notebook, timeout=240, resources={"metadata": {"path": folder}})
    with client.setup_kernel(env=os.environ | (env or {})):
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        ran = Tutorial(client)
        assert not [output.text for output in ran.outputs if output.get("name") == "stderr"]
        yield ran


@MEASURES_TIME
def test_1_three_findings_are_fixed_in_turn_and_the_loss_stays(tmp_path):
    with tutorial(1, tmp_path) as t:
        first, second, third, last = map(t.findings, ["first", "second", "third", "last"])
        assert "`step` compiled 6 times" in first["recompile"]
        assert "static argument `rate`" in first["recompile"]
        assert "recompile" not in second
        assert "argument `data`" in second["transfer"]
        assert "transfer" not in third
        assert t.value("third.breakdown().idxmax()") == "wait"
        assert "jnp.sort" in third["algorithm"]
        assert "top_k" in third["algorithm"]
        assert "jnp.sort" not in str(last)
        assert "recompile" in t.value("[f.kind for f in nbprof.diff(first, last).fixed]")
        assert t.value("nbprof.diff(first, last).wall_verdict") == "faster"
        proof = t.value("proof.table().set_index('name').loc['top_k'].to_dict()")
        assert (proof["verdict"], proof["same_result"]) == ("faster", True)

    assert sum('class="nbprof' in html for html in t.shown("text/html")) == 6
    losses = [float(loss) for loss in re.findall(r"loss (\S+)", t.printed)]
    assert losses == pytest.approx([losses[0]] * 4, abs=0.01)
    assert losses[0] < 2  # Guessing has a loss of 2.3.


@MEASURES_TIME
def test_2_each_trap_is_found_and_its_fix_gives_the_same_answer_sooner(tmp_path):
    lines = {
        "recompile": "energy(signal)",
        "slow-compile": "jnp.sin(angle)",
        "host-sync": "while float(spread)",
        "eager-loop": "distance(points[i])",
        "copy": "copying(buffer, i)",
        "algorithm": "up @ down @ batch",
        "wasted-work": "queries @ keys.T",
        "loop-copy": "jnp.concatenate",
    }
    with tutorial(2, tmp_path) as t:
        for kind, line in lines.items():
            assert line in t.findings(f"traps[{kind!r}][0]")[kind]
            assert kind not in t.findings(f"traps[{kind!r}][1]")
        assert "while_loop" in t.findings("polled")["host-sync"]
        assert t.value("gains['same answer'].tolist()") == [True] * len(lines)
        assert min(t.value("gains['times as fast'].tolist()")) > 1
        assert "`signal`" in t.findings("ragged")["recompile"]
        assert "up @ (down @ batch)" in t.findings("leftmost")["algorithm"]
        assert "energy(recordings[0])" in t.run_again("nbprof.expect")
    assert "energy(recordings[0])" in t.printed


@MEASURES_TIME
def test_3_the_trees_count_both_habits_and_the_fixes_end_them(tmp_path):
    with tutorial(3, tmp_path) as t:
        names = t.value("everyday.ops().name.tolist()")
        assert {"subtract", "divide", "assign", "copy", "copy_to"} <= set(names)
        assert t.value("by_element.branches('scalar').unique_branches") == 4
        assert "table *= gains" in t.findings("mixed")["mixed-order"]
    assert "Loaded what was saved: True" in t.printed
    assert re.search(r"scalar: 4,\d{3} events, now 0; same result: True", t.printed)
    assert "mixed-order: 30 events, now 0; same result: True" in t.printed


@MEASURES_TIME
def test_4_the_sliders_rerun_a_window_whose_trace_is_saved(tmp_path):
    with tutorial(4, tmp_path) as t:
        assert t.value("window.steps().step.tolist()") == list(range(50, 70))
        assert t.value("window.ops().name.tolist()") == ["forward"]
        shares = t.value("sizes['% of the iteration'].tolist()")
        assert 0 < shares[0] < min(shares[-1], 50) <= shares[-1] <= 100
        assert min(t.value("sizes['GFLOP/s'].tolist()")) > 0

        t.run("size.value = 16; device.index = 1; mode.value = 'imperative'")
        assert t.value("nbprof.last().ops().name.tolist()") == ["trace"]
        t.run("mode.value = 'symbolic'")
        assert t.value("nbprof.last().kernels().flops.tolist()") == [20 * 2 * 16**3]
        assert "cpu:1" in t.value("nbprof.last().events().device.dropna().tolist()")
        assert "forward" in t.value("str(panel.children[0]._repr_mimebundle_()[0]['text/plain'])")

        t.run(
            "shown, seen = panel.children, []\ndef benchmark(*_):\n    seen.append(status.value)\n"
            "    raise KeyboardInterrupt\n"
            "try:\n    size.value = 32\nexcept KeyboardInterrupt:\n    pass"
        )
        assert t.value("seen") == ["Running…"]
        assert t.value("panel.children == shown and shown[0].comm is not None")
        assert "Stopped by KeyboardInterrupt" in t.value("status.value")

    events = json.loads((tmp_path / "matmul.json").read_text())["traceEvents"]
    slices = [event["name"] for event in events if event["ph"] == "X"]
    assert (slices.count("forward"), slices.count("C")) == (20, 20)


@MEASURES_TIME
def test_5_the_three_products_agree_and_stand_on_the_roofline(tmp_path):
    require_program("g++", "clang++")
    with tutorial(5, tmp_path) as t:
        score = t.value("score.to_dict()")
        assert score["flops"] == dict.fromkeys(["textbook", "by_rows", "xla"], 5 * 6 * 256**3)
        assert min(score["GFLOP/s"], key=score["GFLOP/s"].get) == "textbook"
        assert max(score["GFLOP/s"], key=score["GFLOP/s"].get) == "xla"
        assert "of peak" in t.value("str(race)")

        # The race has to meet an edit, here one that gives wrong results.
        assert "lib is replaced" in t.run_again("%%oplib", "float sum = 0", "float sum = 1")
        with pytest.raises(CellExecutionError, match="Not equal to tolerance"):
            t.run_again("-o race")
        with pytest.raises(CellExecutionError, match="is still the library"):
            t.run_again("%%oplib", "float sum = 0", "float sum = ")
        with pytest.raises(CellExecutionError, match="failed to build"):
            t.run_again("The gradients agree")
    assert "The gradients agree." in t.printed
    assert len(t.shown("image/png")) == 1


@MEASURES_TIME
def test_6_the_depthwise_convolution_is_found_and_its_rewrite_is_exact(tmp_path):
    with tutorial(6, tmp_path) as t:
        by_layer = t.value("resnet_run.kernels().groupby('scope').flops.sum().to_dict()")
        assert len(by_layer) == 10
        assert by_layer["layer4.1"] == pytest.approx(2 * 2 * 7 * 7 * 9 * 512**2, rel=0.01)
        assert "feature_group_count" in t.findings("before")["slow-op"]
        assert "shifted" in t.findings("before")["slow-op"]
        assert t.value("before.wall_s > 2 * after.wall_s")
        depthwise = "before.instructions().query('code.str.contains(\"feature_group_count\")')"
        share = t.value(f"float({depthwise}.flops.sum() / before.kernels().flops.sum())")
        assert share == pytest.approx(0.07, abs=0.015)
        assert "conv_general_dilated" in t.value("resnet_run.lines().code[0]")
        assert "Not judged" in t.value("str(resnet_run)")
        assert t.value("float(scores.std())") > 5  # Equal scores are not just zeros.
        flops = t.value("[float(run.kernels().flops.sum()) for run in (resnet_run, before)]")
        assert flops[0] / flops[1] == pytest.approx(6, rel=0.15)
        sections = t.value("nbprof.load('models.systrace').events().name.tolist()")
        assert (sections.count("ResNet-18"), sections.count("MobileNetV2")) == (3, 3)
        assert len(re.findall(r"B\|\d+\|(?:ResNet-18|MobileNetV2)\n", t.printed)) == 6
        assert "The same scores: True" in t.printed

        if "RANDOM weights" in t.printed:
            pytest.skip("The rest needs ResNet-18's weights, which could not be downloaded.")
        assert "[457 834 652]" in t.printed
        from_timm = [-10.256, -9.585, -9.782, -11.542, -10.726]
        assert t.value("np.asarray(logits)[0, :5].tolist()") == pytest.approx(from_timm, abs=0.05)


def test_6_goes_on_with_random_weights_when_offline(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    with tutorial(6, tmp_path, until="-o resnet_run", env=offline) as t:
        assert t.value("bool(np.isfinite(resnet(weights, pixels)).all())")
    assert "Going on with RANDOM weights" in t.printed


def test_7_the_growth_and_the_nan_are_traced_to_their_lines_and_fixed(tmp_path):
    with tutorial(7, tmp_path) as t:
        assert "results.append" in t.findings("hoarding")["memory-growth"]
        assert "memory-growth" not in t.findings("lean")
        before_mb, after_mb = t.value("[float(mb) for mb in held]")
        assert before_mb > 10 * after_mb > 0
        assert t.value("float(left.get_ylim()[1])") > before_mb * 1e6
        assert "lengths = jnp.sqrt(squares)" in t.findings("broken")["nan"]
        assert t.value("float(loss)") < 1e-3
    assert re.search(r"loss \d\.\d+; 40 of 40 coordinates are NaN", t.printed)
    assert "The same score: True" in t.printed
    assert "NaN findings: [1, 0]" in t.printed


@MEASURES_TIME
def test_8_a_log_folder_opens_and_the_resharding_and_the_slow_host_are_named(tmp_path):
    with tutorial(8, tmp_path) as t:
        assert t.value("elsewhere.kernels().file[0]").endswith("linear_model.py")
        assert "device_put(table, by_rows)" in t.findings("moving")["reshard"]
        assert "reshard" not in t.findings("placed")
        assert t.value("(placed.devices().collective_s > 0).tolist()") == [True] * 4
        assert re.search(r"process 1.*time\.sleep", t.findings("plain")["imbalance"])
        assert t.value("[len(job.steps()) for job in (plain, cached)]") == [24, 24]
        assert t.value("plain.wall_s > cached.wall_s")
        assert "all-reduce" in t.value("str(placed)")


@MEASURES_TIME
def test_9_ops_buffers_compiles_and_loops_each_lead_to_a_fix(tmp_path):
    with tutorial(9, tmp_path) as t:
        attention, mlp = t.value("layers.to_dict('records')")
        assert attention["flops"] < mlp["flops"]
        assert attention["device_s"] > mlp["device_s"]
        assert "dot" not in t.value("ops.op.tolist()")
        assert "f32[8,128,128,128]" in t.value("ops['shape'].tolist()")
        assert "gelu" in t.value("plain.lines().sort_values('kept_bytes').code.iloc[-1]")
        assert t.value("memory.before_kept_bytes > 0.8 * memory.before_bytes > 200e9")
        assert "slow-compile" in t.findings("cold")
        assert t.value("bool(cold.breakdown()['compile'] > 0.7 * cold.wall_s)")
        assert t.value("float(both.ops[0] / both.ops[1])") > 5
        copied = t.value("[float(p.loops().copied_bytes[0]) for p in (stacking, in_place)]")
        assert copied == pytest.approx([25e6, 0], abs=1e6)
        assert min(t.value("(gains.before / gains.after).tolist()")) > 1.2
    assert "The same loss: True" in t.printed
    assert "The same text: True" in t.printed


def test_the_tutorials_have_no_outputs_and_each_leads_to_the_next():
    assert [path.name[:2] for path in NOTEBOOKS] == [f"0{number}" for number in range(1, 10)]
    for path, following in zip(NOTEBOOKS, [*NOTEBOOKS[1:], None], strict=True):
        cells = nbformat.read(path, as_version=4).cells
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)
        assert not re.search(r"`docs/", "".join(cell.source for cell in cells))  # Not copied along.
        assert not following or f"]({following.name})" in cells[-1].source


def test_binder_installs_what_the_tutorials_need_and_opens_the_first():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "binder/requirements.txt").read_text().splitlines()
    needed = project["dependencies"] + project["optional-dependencies"]["lab"]
    assert [line for line in lines if not line.startswith("#")] == sorted(needed)

    workspace = json.loads((ROOT / "binder/workspace.json").read_text())["data"]
    current = workspace["layout-restorer:data"]["main"]["current"]
    assert ROOT / workspace[current]["data"]["path"] == NOTEBOOKS[0]
