"""A data set's folder, run after run."""

import json
import shutil
import subprocess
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
        assert desk.read("data/tags.txt").split()[:3] == names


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


def test_a_new_language_is_expected_to_have_translations_of_its_own(desk):
    desk.write("pt.txt", "Marta adora Quito\n")
    desk.ok(*JOB, "--min-confidence", 0.1)
    said = desk.ok("transfer", "train.conll", "--to=pt", "--translations=pt.txt", "-o", "data").err
    assert "differs from the last: --min-confidence 0.1 is no longer given\n" in said
    desk.write("newer.txt", "Marta quiere Quito\n")
    said = desk.ok("transfer", "train.conll", "--to=pt", "--translations=newer.txt", "-o", "data")
    assert "--translations was ../pt.txt, and is ../newer.txt" in said.err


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
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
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
            Settings(output_format=form, max_left_out=1),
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
    assert "| `PER` | 1 | 100% |" in card and "not about the translation" in card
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


def download(number, tokens, translation, **more):
    fields = {"id": str(number), "number": number, "tokens": tokens.split(), "phrases": []}
    heading = {"kind": "phraseproj-corrections", "format": 3}
    return heading | fields | {"translation": translation.split()} | more


def test_corrections_are_kept_and_applied_until_they_are_dropped(desk):
    desk.write("train.conll", TRAIN + "Ana B-PER\nsings O\n\nLuis B-PER\nruns O\n")
    desk.write("es.txt", "Marta ama Quito\nAna canta\nLuis corre\n")
    desk.write("fix", [download(1, "Marta likes Quito", "Marta ama Quito", rejected=True)])
    desk.ok(*JOB, "--corrections", "fix")
    # The next download takes the place of the first, and then goes too.
    desk.write("fix", [download(2, "Ana sings", "Ana canta", rewritten={"text": "Ana cantó"})])
    desk.ok(*JOB, "--corrections", "fix")
    Path("fix").unlink()
    corrected = ["Ana", "B-PER", "cantó", "O", "Luis", "B-PER", "corre", "O"]
    desk.ok(*JOB)
    assert desk.read("data/es/train.conll").split() == corrected
    desk.ok("transfer", "--config", "data/transfer.yaml", "-o", "other")
    assert desk.read("other/es/train.conll").split() == corrected
    desk.ok("transfer", "--config", "data/transfer.yaml", "-o", "data", "--no-corrections")
    desk.ok(*JOB)
    assert desk.read("data/es/train.conll").split()[::2] == desk.read("es.txt").split()
    assert len(list(Path("data/corrections/es/train").iterdir())) == 2, "nobody's work is deleted"


def test_a_file_of_corrections_that_was_edited_replaces_what_it_said(desk):
    for label in ("VERB", "ACT"):
        desk.ok(*JOB, "--corrections", desk.write("fix", f"Marta B-PER\nama B-{label}\nQuito O\n"))
        assert f"ama\tB-{label}" in desk.read("data/es/train.conll")


def test_another_input_of_the_same_name_replaces_nothing_but_a_moved_one_does(desk):
    Path("news").mkdir()
    desk.write("news/train.conll", "Ana B-PER\nlikes O\nLima B-LOC\n")
    transfer("train.conll", "es", "data", translator=shout)
    with pytest.raises(InputError, match="made of another input of this name"):
        transfer("news/train.conll", "es", "data", translator=shout)
    assert "Marta" in desk.read("data/es/train.conll")
    Path("train.conll").unlink()
    with pytest.raises(InputError, match="made of another input of this name"):
        transfer("news/train.conll", "es", "data", translator=shout)
    desk.write("news/train.conll", TRAIN + "Ana B-PER\nlikes O\nLima B-LOC\n")
    assert (
        transfer("news/train.conll", "es", "data", translator=shout)["es/train.conll"]["written"]
        == 2
    )


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_takes_no_path_and_no_deleted_text(desk):
    Path("client").mkdir()
    Path("data").mkdir()
    desk.write("data/.gitignore", "*.tmp")
    for text in (TRAIN + "Secreto B-PER\nlikes O\n", TRAIN):
        path = Path(desk.write("client/train.conll", text)).resolve()
        transfer(path, "es", "data", translator=shout)
    desk.write("data/mine.tmp", "Secreto")
    subprocess.run(["git", "init", "-q", "data"], check=True)
    listing = ["git", "-C", "data", "ls-files", "--others", "--exclude-standard"]
    taken = subprocess.check_output(listing, text=True).split()
    assert sorted(taken) == [".gitignore", "README.md", "es/train.conll", "labels.txt"]
    assert not any(
        word in desk.read(f"data/{name}") for name in taken for word in ("client", "Secreto")
    )
    assert "`translations/`" in desk.read("data/README.md").partition("What is published")[2]


def test_a_run_that_names_no_translator_does_not_fall_back_on_the_default(desk):
    job = "transfer", "train.conll", "--to", "es", "-o", "data"
    desk.ok(*job, "--translator-command", "sed s/likes/ama/")
    shutil.copy("data/transfer.yaml", "data/copy.yaml")
    for again in (job, ("transfer", "--config", "data/copy.yaml", "-o", "new")):
        assert "the earlier run used the command sed" in desk.refused(*again)
