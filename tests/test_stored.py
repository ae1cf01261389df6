"""Files in each released version of a stored format must keep opening. Never regenerate them."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest

from phraseproj_cp import Projector, annotate

STORED = Path(__file__).with_name("stored")


def test_a_config_and_a_lexicon_of_version_1_still_project(desk):
    desk.ok("project", STORED / "input.jsonl", "--config", STORED / "config-1.yaml", "-o", "out")
    record = desk.records("out")[1]
    assert [record["text"][s["start"] : s["end"]] for s in record["spans"]] == ["Jazz", "Küche"]


def test_a_report_of_version_1_still_shows(desk):
    assert "-> sieben" in " ".join(
        desk.ok("view", STORED / "report-1.jsonl", "--id", 1).out.split()
    )


def test_a_lexicon_of_version_2_keeps_what_corrections_of_version_1_taught(desk):
    desk.ok(
        "project",
        STORED / "input.jsonl",
        "--corrections",
        STORED / "corrections-1.jsonl",
        "-o",
        "out",
    )
    corrected = desk.records("out")[1]
    assert [corrected["text"][s["start"] : s["end"]] for s in corrected["spans"]] == [
        "Jazz",
        "der Küche!",
    ]
    model = Projector.load(STORED / "lexicon-2.json")._model.fitted.model
    assert len(model.correction_weights.cues) > 0
    desk.ok("project", STORED / "input.jsonl", "--lexicon", STORED / "lexicon-2.json", "-o", "out")
    assert desk.records("out")[1]["spans"][0] == corrected["spans"][0]


def test_corrections_of_version_2_add_and_relabel(desk):
    fixes = STORED / "corrections-2.jsonl"
    desk.ok("project", STORED / "input.jsonl", "--corrections", fixes, "-o", "out")
    record = desk.records("out")[1]
    found = {own["label"]: record["text"][own["start"] : own["end"]] for own in record["spans"]}
    assert found == {"verb": "Spiel", "music": "etwas Jazz", "room": "Küche"}


def test_a_lexicon_of_version_3_still_projects(desk):
    desk.ok("project", STORED / "input.jsonl", "--lexicon", STORED / "lexicon-3.json", "-o", "out")
    record = desk.records("out")[1]
    assert "Küche" in [record["text"][own["start"] : own["end"]] for own in record["spans"]]


def test_a_store_and_a_record_of_runs_of_version_1_still_open(desk):
    data = Path(shutil.copytree(STORED / "transfer-1", "data"))
    (store,) = data.glob("translations/*/*")
    desk.write(store, desk.read(store).replace("Me despierto en", "Despiértame a las"))
    desk.write("wake.conll", "wake O\nme O\nat O\nsix B-time\n")
    desk.ok("transfer", "wake.conll", "--to", "es", "--translator-command", "false", "-o", "data")
    assert desk.read("data/es/wake.conll").split()[::2] == ["Despiértame", "a", "las", "seis"]
    shutil.rmtree(data)
    shutil.copytree(STORED / "transfer-1", "data")
    desk.write("train.conll", "at O\nsix B-time\n\n")
    desk.write("de.txt", "um sechs\n")
    Path("data/es").mkdir()
    desk.write("data/es/train.conll", "seis B-time\n\n")
    desk.ok("transfer", "train.conll", "--to", "de", "--translations", "de.txt", "-o", "data")
    assert all(f"{code}/train.conll" in desk.read("data/README.md") for code in ("es", "de"))
    assert not Path("data/kept").exists()
    desk.ok("transfer", "train.conll", "--to", "es", "--translations", "de.txt", "-o", "data")
    assert desk.read("data/kept/1/es/train.conll") == "seis B-time\n\n", "it may have been edited"


def test_a_folder_of_version_0_4_0_still_opens_with_its_stores(desk):
    shutil.copytree(STORED / "folder-2", ".", dirs_exist_ok=True)

    def fixed(texts, *languages):
        return ["Omar lives in Lima" if languages else [(0, 4, "PER", 0.9)]]

    stores = sorted(Path("data").glob("t*/*/*.jsonl"))
    annotate("own.txt", "es", "data", tagger=fixed, translator=fixed)
    assert desk.records("data/es/own.jsonl")[0]["spans"] == [{"start": 0, "end": 4, "label": "PER"}]
    assert sorted(Path("data").glob("t*/*/*.jsonl")) == stores
    assert [sum("text" in line for line in desk.records(store)) for store in stores] == [1, 1]
    assert not Path("data/kept").exists()


def test_corrections_of_version_3_rewrite_and_reject(desk):
    records = [
        {
            "tokens": ["Ana", verb],
            "spans": [[0, 1, "PER"]],
            "translation": ["Ana", "x"],
            "links": [[0, 0]],
        }
        for verb in ("sings", "runs")
    ]
    desk.project(records, flags=f"--corrections {STORED / 'corrections-3.jsonl'}")
    assert desk.records("out") == [{"spans": [[1, 2, "PER"]], "tokens": ["Hoy", "Ana", "canta"]}]


@pytest.mark.parametrize("name", ["1", "2", "3", "3-ca"])
def test_a_lexicon_that_is_saved_again_gives_the_same_spans_and_cuts(desk, name):
    stored = STORED / f"lexicon-{name}.json"
    Projector.load(stored).save("again.json")
    Projector.load("again.json").save("thrice.json")
    assert desk.read("again.json") == desk.read("thrice.json")
    record = {
        "text": "我们住在里斯本",
        "spans": [[4, 7, "LOC"]],
        "translation": "Deixa'm viure a Lisboa",
    }
    reports = []
    for lexicon in (stored, "again.json"):
        flags = "--tokenize ca --min-parallel 0 -o out --report report"
        desk.ok("project", desk.write("in", [record]), "--lexicon", lexicon, *flags.split())
        reports += desk.records("report")
    assert reports[0] == reports[1]
    has_finer_cuts = name.startswith("3")  # that came with format 3
    assert ("我们" in reports[0]["tokens"]) == has_finer_cuts
    if name != "3":  # which was learned with links, and those kept Moses's tokens
        assert ("'m" in reports[0]["translation"]) == has_finer_cuts


def test_a_brat_folder_of_version_0_4_0_is_replaced_unless_it_is_edited(desk):
    shutil.copytree(STORED / "brat-2", "out")
    command = "project", STORED / "input.jsonl", "-o", "out", "--output-format", "brat"
    desk.write("out/music.ann", "")
    assert "music.ann has been changed" in desk.refused(*command)
    shutil.copy(STORED / "brat-2" / "music.ann", "out")
    desk.ok(*command)
    assert "Jazz" in desk.read("out/music.ann")


def test_a_journal_of_version_0_4_0_is_read_and_not_trusted(desk):
    shutil.copytree(STORED / "journal-2", ".", dirs_exist_ok=True)
    command = "project", STORED / "input.jsonl", "-o", "out"
    assert "the version of phraseproj-cp changed" in desk.refused(*command, "--resume")
    desk.ok(*command)
    assert [record["id"] for record in desk.records("out")] == ["alarm", "music"]


def test_a_run_folder_of_version_1_repeats_from_its_own_config(desk):
    shutil.copytree(STORED / "run-1", "run")
    shutil.copy(STORED / "input.jsonl", ".")
    shutil.copy("run/resolved.yaml", "run/earlier.yaml")
    assert "two" in desk.ok("run", "run/earlier.yaml", "-o", "run").out
    assert "two" in desk.ok("run", "run/resolved.yaml", "-o", "again").out
    assert len(list(Path("run/cells").iterdir())) == 1


def test_the_config_in_a_folder_of_version_0_4_0_repeats_its_run_twice(desk):
    shutil.copytree(STORED / "folder-2", ".", dirs_exist_ok=True)
    desk.write("en.txt", "Omar lives in Lima\n")
    tagger = f"{shlex.quote(sys.executable)} -c \"print(input().replace('Omar', '[PER : Omar]'))\""
    for flags in (["--translations", "en.txt"], []):
        desk.ok(
            "annotate",
            "--config",
            "data/annotate.yaml",
            "-o",
            "data",
            "--tagger-command",
            tagger,
            *flags,
        )
        assert desk.records("data/es/own.jsonl")[0]["spans"] == [
            {"start": 0, "end": 4, "label": "PER"}
        ]


@pytest.mark.parametrize("name", ["rounds-3a", "rounds-3b"])
def test_three_rounds_of_two_people_in_version_3_give_what_they_gave(desk, name):
    """The output is that of version 0.4.0, on whose pages the edits were made at random."""
    downloads = sorted((STORED / name).glob("r*.jsonl"))
    for files in (downloads, downloads[::-1]):
        flags = "--min-parallel 0" + "".join(f" --corrections {file}" for file in files)
        written = desk.project(desk.read(STORED / name / "input.jsonl"), flags=flags)
        assert written == desk.read(STORED / name / "output.jsonl")


def test_corrections_of_version_4_change_spans_and_serve_as_data(desk):
    fixes = STORED / "corrections-4.jsonl"
    desk.ok("project", STORED / "input.jsonl", "--corrections", fixes, "-o", "out")
    record = desk.records("out")[1]
    assert [record["text"][s["start"] : s["end"]] for s in record["spans"]] == ["etwas Jazz"]
    desk.ok("convert", fixes, "-o", "checked.conll")
    assert "etwas\tB-genre\nJazz\tI-genre" in desk.read("checked.conll")
