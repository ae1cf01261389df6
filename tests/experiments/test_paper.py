"""What a table for a paper needs."""

import csv
from pathlib import Path

import pytest
from matplotlib.figure import Figure


def table(desk, config):
    desk.ok("run", desk.write("c.yaml", config), "-o", "run")
    with open("run/table.csv", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_infeasible_sentences_are_counted_and_each_search_shows_its_work(desk):
    sentence = {"tokens": ["a", "b", "c"], "translation": ["p", "q", "r"]}
    sentence["spans"] = [[0, 2, "X"], [2, 3, "Y"]]
    # The first has two solutions. In the second, both phrases have only the same word.
    desk.write(
        "in",
        [sentence | {"links": links} for links in ([[0, 0], [1, 2], [2, 1]], [[0, 1], [2, 1]])],
    )
    config = """
systems: {rule: {objective: links, on-infeasible: skip}}
grid: {solver: [paper, cpsat]}
repeats: 3
datasets: [{name: two, annotated: in}]
"""
    paper, cpsat = table(desk, config)
    assert [(row["proved_%"], row["infeasible"]) for row in (paper, cpsat)] == [("100.0", "1")] * 2
    assert paper["most_nodes"] == "3"  # all the links, and each of the two solutions
    assert paper["median_cpsat_work"] == "" and float(cpsat["median_cpsat_work"]) > 0
    assert float(cpsat["total_ms"]) > 0 and float(cpsat["spread_%"]) > 0
    assert desk.ok("run", "run/resolved.yaml", "-o", "again").out.count("total_ms") == 1


def graph(tokens, concept, alignments=None):
    aligned = "" if alignments is None else f"# ::alignments {alignments}\n"
    return f"# ::tok {tokens}\n{aligned}(x / {concept})\n\n"


@pytest.mark.parametrize(
    "test", ["test.amr", "{annotated: all.amr, translation: all.txt, skip: 1}"]
)
def test_amr_is_scored_by_the_concepts_of_its_test_file(desk, test):
    desk.write("train.amr", graph("cats", "cat", "0-1|0") + graph("a dog", "dog", "1-2|0"))
    desk.write("train.txt", "gatos\nun perro\n")
    desk.write("train.links", "0-0\n1-1\n")
    # The second test sentence is in the training file too, and must not be learned from there.
    desk.write("test.amr", graph("dos gatos", "cat") + graph("un perro", "dog"))
    desk.write("all.amr", graph("x", "x") + graph("two cats", "cat") + graph("a dog", "dog"))
    desk.write("all.txt", "x\ndos gatos\nun perro\n")
    config = f"""
settings: {{objective: links}}
datasets:
  - {{name: pets, annotated: train.amr, translation: train.txt, links: train.links, test: {test}}}
"""
    (row,) = table(desk, config)
    assert (row["precision"], row["recall"]) == ("100.0", "50.0")
    desk.ok("run", "run/resolved.yaml", "-o", "again")
    assert Path("again/f1.png").exists()


def test_a_missing_corpus_is_named_with_where_it_is_published(desk, root, monkeypatch):
    monkeypatch.setenv("PHRASEPROJ_CORPORA", "nowhere")
    said = desk.refused("run", root / "configs" / "paper.yaml", "-o", "run")
    assert "The AMR Bank" in said and "little-prince/zh.tok.txt" in said


def test_plots_name_their_data_set_and_their_kind_of_f1(desk, monkeypatch):
    desk.write("train.amr", graph("cats", "cat", "0-1|0"))
    desk.write("train.txt", "gatos\n")
    desk.write("train.links", "0-0\n")
    desk.write("test.amr", graph("dos gatos", "cat"))
    drawn = {}
    monkeypatch.setattr(
        Figure, "savefig", lambda figure, path, dpi: drawn.update({path.stem: figure.axes[0]})
    )
    config = """
settings: {objective: links}
datasets: [{name: pets, annotated: train.amr, translation: train.txt, links: train.links, test: test.amr}]
"""
    table(desk, config)
    assert drawn["solved"].get_title() == "pets"
    assert drawn["f1"].get_xlabel() == "F1 of concepts"
