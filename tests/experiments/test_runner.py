import csv
import json
from pathlib import Path

import pytest

from phraseproj_cp.experiments import plots
from phraseproj_cp.solvers import bfs, greedy

CONFIG = """\
settings: {objective: links, time-limit: 1e1}
grid:
  on-infeasible: [drop, skip]
datasets:
  - name: "=1+1"
    annotated: en
    translation: gold
    gold: gold
    links: links
    reference: {peer: 50}
  - {name: absent, annotated: nowhere, optional: true}
"""


@pytest.fixture
def experiment(desk):
    Path("data").mkdir()
    desk.write("data/en", "a B-X\nb B-Y\n\nc B-X\n")
    desk.write("data/gold", "p B-Y\nq B-X\n\nr B-X\n")
    desk.write("data/links", "0-1\n0-0\n")
    return desk.write("data/config.yaml", CONFIG)


def table(desk):
    return list(csv.DictReader(desk.read("run/table.csv").splitlines()))


def test_a_variable_takes_the_place_of_a_configs_folder_of_corpora(desk, experiment, monkeypatch):
    monkeypatch.delenv("PHRASEPROJ_CORPORA", raising=False)
    desk.ok("run", desk.write("here.yaml", f"corpora: data\n{CONFIG}"), "-o", "run")
    assert table(desk)[0]["f1"] == "80.0"

    Path("data").rename("moved")
    assert "$PHRASEPROJ_CORPORA" in desk.refused("run", "here.yaml", "-o", "run")
    monkeypatch.setenv("PHRASEPROJ_CORPORA", "moved")
    desk.ok("run", "here.yaml", "-o", "run")
    assert table(desk)[0]["f1"] == "80.0"


def test_the_variable_leaves_a_config_without_corpora_alone(desk, experiment, monkeypatch):
    monkeypatch.setenv("PHRASEPROJ_CORPORA", "elsewhere")
    desk.ok("run", experiment, "-o", "run")
    assert table(desk)[0]["f1"] == "80.0"


def test_a_run_writes_its_table_plots_and_provenance(desk, experiment):
    assert "absent is left out" in desk.ok("run", experiment, "-o", "run").err
    drop, skip = table(desk)
    assert (drop["dataset"], drop["f1"], drop["f1 of peer"]) == ("'=1+1", "80.0", "50")
    assert (skip["f1"], skip["f1_difference"]) == ("50.0", "-30.0")
    assert {path.name for path in Path("run").glob("*.png")} == {
        "f1.png",
        "scaling.png",
        "solved.png",
    }
    manifest = json.loads(desk.read("run/run.json"))
    assert len(manifest["sha256"]) == 3
    assert "ortools" in manifest["versions"]


def test_only_cells_whose_inputs_or_results_changed_are_run_again(desk, experiment):
    def reruns(config=experiment):
        return desk.ok("run", config, "-o", "run").err.count("running:")

    assert (reruns(), reruns()) == (2, 0)
    assert reruns(desk.write("resolved.yaml", desk.read("run/resolved.yaml"))) == 0
    next(Path("run/cells").glob("*/output")).write_text("tampered")
    assert reruns() == 1
    desk.write("data/links", "0-1 1-0\n0-0\n")
    assert reruns() == 2
    assert table(desk)[1]["f1"] == "100.0"


def test_a_disagreement_fails_the_run_and_saves_a_record_that_can_be_projected(desk, monkeypatch):
    def boastful(problem, effort):
        answer = greedy.solve(problem, effort)
        return answer._replace(status="optimal", bound=answer.value)

    monkeypatch.setattr(bfs, "solve", boastful)
    desk.write(
        "c.yaml",
        "objective: links\ngrid: {solver: [auto, bfs]}\ndatasets: [{name: g, generate: {phrases: [3, 5], noise: 1}}]",
    )
    done = desk.run("run", "c.yaml", "-o", "run")
    assert (done.status, "proved optima disagree" in done.err) == (1, True)
    (record,) = desk.records("run/disagreement.jsonl")
    assert len(record["spans"]) == 3
    desk.ok(
        "project",
        "run/disagreement.jsonl",
        *["-o", "out", "--report", "report", "--objective", "links"],
    )
    assert desk.records("report")[0]["objective"] == record["proved"]["solver=auto"][1]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (
            "on-infeasible",
            "on-infeasable",
            ":3: 'on-infeasable' is not a key here. Did you mean 'on_infeasible'?",
        ),
        ("drop,", "dorp,", ":3: on-infeasible cannot be 'dorp'. Did you mean 'drop'?"),
        ("1e1", "soon", ":1: time-limit cannot be 'soon'"),
        ("links: links", "links: lynx", ":9: there is no file"),
        ("    gold: gold", "\tgold: gold", ":8: this is not YAML"),
        ("grid:", "version: 2\ngrid:", ":2: this version reads configs of version 1"),
        ("grid:", "settings: {}\ngrid:", ":2: 'settings' is given twice"),
        ("[drop, skip]", "[" * 5000, "config.yaml:"),
    ],
    ids=range(8),
)
def test_a_wrong_config_is_refused_with_its_place(desk, experiment, old, new, complaint):
    desk.write(experiment, CONFIG.replace(old, new))
    assert complaint in desk.refused("run", experiment, "-o", "run")
    assert not Path("run").exists()


def test_project_reads_a_configs_settings_and_flags_override_them(desk, examples):
    desk.write("c.yaml", "settings:\n  objective: links\n  solver: bfs\n  tokenize: no\n")
    done = desk.ok(
        "project", examples / "slots.jsonl", "-o", "out", "--config", "c.yaml", "--solver", "cpsat"
    )
    assert "objective=links on_infeasible=merge solver=cpsat tokenize=no" in done.err


def test_logarithmic_axes_are_labelled_in_plain_numbers():
    figure = plots._grid({"panel": {"line": []}}, lambda _: ([4, 64], [0.01, 100]), "x", "y", "xy")
    figure.draw_without_rendering()
    (axes,) = figure.axes
    assert {"5", "10", "50"} <= {label.get_text() for label in axes.get_xticklabels()}
    assert {"0.01", "100"} <= {label.get_text() for label in axes.get_yticklabels()}
