"""Files in each released version of a stored format must keep opening. Never regenerate them."""

import shutil
from pathlib import Path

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
