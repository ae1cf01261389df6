"""A data set's folder, run after run."""

import json
import threading
from pathlib import Path

import pytest

from phraseproj_cp import InputError, Settings, transfer
from phraseproj_cp.dataset.names import filled, names_of

TRAIN = "Marta B-PER\nlikes O\nQuito B-LOC\n\n"
JOB = "transfer", "train.conll", "--to", "es", "--translations", "es.txt", "-o", "data"


def shout(texts, origin, to):
    return [text.replace("likes", f"ama{to}") for text in texts]


def loaded(language="es"):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    return datasets.load_dataset("data", language, cache_dir="cache")


@pytest.fixture(autouse=True)
def inputs(desk):
    desk.write("train.conll", TRAIN)
    desk.write("es.txt", "Marta ama Quito\n")


def test_a_file_that_no_run_wrote_or_that_was_changed_is_kept(desk):
    Path("data/es").mkdir(parents=True)
    desk.write("data/es/train.conll", "mine")
    desk.write("data/labels.txt", b"caf\xe9")
    assert "kept as data/kept/1/es/train.conll, as no run wrote it" in desk.ok(*JOB).err
    desk.write("data/README.md", "my card")
    assert "README.md, as it has been changed" in desk.ok(*JOB).err
    assert [desk.read(f"data/kept/1/{name}") for name in ("es/train.conll", "README.md")] == [
        "mine",
        "my card",
    ]
    assert Path("data/labels.txt").read_bytes() == b"caf\xe9"
    assert desk.read("data/labels.phraseproj.txt") == "LOC\nPER\n"


def test_stale_files_and_labels_go(desk):
    desk.ok(*JOB)
    desk.write("train.conll", TRAIN.replace("LOC", "GPE"))
    desk.ok(*JOB, "--output-format", "jsonl")
    assert [path.name for path in Path("data/es").iterdir()] == ["train.jsonl"]
    assert desk.read("data/labels.txt") == "GPE\nPER\n"


def test_the_folders_tag_numbers_never_decide_how_an_input_is_read(desk):
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    for names in (["O", "B-PER", "B-LOC"], ["O", "B-LOC", "B-PER"]):
        desk.write(
            "in.jsonl",
            [
                {
                    "tokens": ["Marta", "likes", "Quito"],
                    "ner_tags": [names.index(tag) for tag in ("B-PER", "O", "B-LOC")],
                }
            ],
        )
        settings = Settings(labels=desk.write("names", "\n".join(names)), output_format="parquet")
        transfer("in.jsonl", "es", "data", settings, translator=shout)
        assert (
            desk.ok("convert", "data/es/in.parquet", "--output-format", "inline", "-o", "-").out
            == "<PER>Marta</PER> amaes <LOC>Quito</LOC>\n"
        )
        assert desk.read("data/tags.txt").split()[:3] == ["O", "B-PER", "B-LOC"]


def test_a_run_says_how_it_differs_and_the_config_repeats_it(desk):
    desk.write("fix", "Marta B-PER\nama B-VERB\nQuito B-LOC\n")
    desk.ok(*JOB, "--corrections", "fix", "--min-confidence", 0.1)
    first = desk.read("data/es/train.conll")
    assert "VERB" in first and "VERB" in desk.read("data/labels.txt")
    assert "people have corrected 1" in desk.read("data/README.md")
    assert (
        "run differs" not in desk.ok("transfer", "--config", "data/transfer.yaml", "-o", "data").err
    )
    assert desk.read("data/es/train.conll") == first
    said = desk.ok(*JOB).err
    assert "--min-confidence 0.1 is no longer given" in said
    assert "had corrections of 1 sentences, and now has none" in said


def test_edits_in_another_translators_store_are_named(desk):
    job = "transfer", "train.conll", "--to", "es", "-o", "data", "--translator-command"
    desk.ok(*job, "sed s/likes/ama/")
    (store,) = Path("data/translations").glob("*/*")
    store.write_text(store.read_text().replace("ama", "adora"))
    assert f"1 hand edits in {store} are not used" in desk.ok(*job, "sed s/likes/quiere/").err


def test_two_translators_whose_names_give_one_folder_do_not_share_a_store(desk):
    for name, word in (("甲", "ama"), ("乙", "adora")):

        def translator(texts, origin, to, word=word):
            return [text.replace("likes", word) for text in texts]

        translator.__name__ = name
        transfer("train.conll", "es", "data", translator=translator)
        assert word in desk.read("data/es/train.conll")


def test_two_runs_at_once_both_reach_the_card_but_not_for_one_language(desk):
    def slow(texts, origin, to):
        other = threading.Thread(
            target=transfer, args=("train.conll", "fr", "data"), kwargs={"translator": shout}
        )
        other.start()
        other.join()
        with pytest.raises(InputError, match="another run is writing 'es'"):
            transfer("train.conll", "es", "data", translator=shout)
        return shout(texts, origin, to)

    transfer("train.conll", "es", "data", translator=slow)
    assert all(f"`{code}/train.conll`" in desk.read("data/README.md") for code in ("es", "fr"))


@pytest.mark.parametrize("form", ["jsonl", "parquet"])
def test_load_dataset_is_fresh_and_takes_splits_that_are_empty_or_have_no_span(desk, form):
    spans = {"train": [{"start": 0, "end": 5, "label": "PER"}], "dev": [], "test": []}
    for name, own in spans.items():
        desk.write(f"en.{name}.jsonl", [{"text": "Marta likes Quito", "spans": own}])
    for verb in ("ama", "adora"):
        for name in spans:
            desk.write(f"{name}.es", "\n" if name == "test" else f"Marta {verb} Quito\n")
        transfer(
            [f"en.{name}.jsonl" for name in spans],
            "es",
            "data",
            Settings(output_format=form),
            translations="{name}.{to}",
        )
        found = {name: (own[0]["text"], own[0]["spans"]) for name, own in loaded().items()}
        assert found == {name: (f"Marta {verb} Quito", spans[name]) for name in ("train", "dev")}


def test_spans_written_as_lists_load_too(desk):
    desk.write("in.jsonl", [{"text": "Marta likes Quito", "spans": [[0, 5, "PER"]]}])
    transfer("in.jsonl", "es", "data", translator=shout)
    assert loaded()["in"][0]["spans"] == [[0, 5, "PER"]]


def test_the_card_says_what_does_not_load_and_its_review_command_runs(desk, monkeypatch):
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    desk.ok(*JOB)
    card = desk.read("data/README.md")
    assert "does not load `es/train.conll`" in card and "`--output-format jsonl`" in card
    assert "| `PER` | 1 | 100% |" in card and "not about the\ntranslation" in card
    monkeypatch.chdir("data")
    desk.ok(*next(line for line in card.split("\n") if "phraseproj view" in line).split()[1:])
    assert Path("review.html").exists()


@pytest.mark.parametrize(
    ("files", "splits"),
    [
        (["en.dev.conll", "en.train.conll"], ["train", "dev"]),
        (["eng.testa", "eng.train"], ["train", "testa"]),
        (["train-00000-of-00002.parquet", "train-00001-of-00002.parquet"], ["train", "train"]),
        (["constrained_test.conll", "train.conll.gz"], ["train", "constrained_test"]),
        (["all.jsonl", "обучение.jsonl"], ["all_data", "обучение"]),
    ],
)
def test_files_give_sensible_splits_with_the_training_one_first(files, splits):
    assert [names.split for names in names_of(files).values()] == splits


def test_name_finds_what_version_0_3_0_found_before_anything_else(desk):
    (names,) = names_of(["en.train.conll"]).values()
    desk.write("train.de", "")
    assert filled("{name}.{to}", "de", names) == "train.de"
    desk.write("en.de", "")
    assert filled("{name}.{to}", "de", names) == "en.de"


def test_a_manifest_cannot_name_a_file_outside_its_folder(desk):
    desk.ok(*JOB)
    manifest = json.loads(desk.read("data/transfer.json"))
    manifest["shared"]["../es.txt"] = None
    desk.write("data/transfer.json", json.dumps(manifest))
    assert "outside the folder" in desk.refused(*JOB)
