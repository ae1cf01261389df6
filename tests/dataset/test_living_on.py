"""A folder that is used again, after its input has changed."""

from pathlib import Path

import pytest

from phraseproj_cp import InputError, Settings, transfer

ENGLISH = "see O\nLima B-LOC\n\n"


def made_in(desk, language, *flags):
    desk.write(
        f"{language}.txt", {"es": "ver Lima\n", "fr": "voir Lima\n", "it": "vedi Lima\n"}[language]
    )
    desk.ok("transfer", "train.conll", "--to", language, "-o", "data", *flags)


def test_the_config_makes_every_language_again_each_in_its_own_way(desk):
    desk.write("train.conll", ENGLISH)
    made_in(desk, "es", "--translations", "{to}.txt")
    made_in(desk, "it", "--translations", "it.txt", "--output-format", "jsonl")
    made_in(desk, "fr", "--translations", "{to}.txt")
    desk.write("train.conll", ENGLISH.replace("LOC", "CITY"))
    desk.ok("transfer", "--config", "data/transfer.yaml", "--to", "it", "-o", "data")
    assert desk.read("data/README.md").count("older than its input") == 2
    desk.ok("transfer", "--config", "data/transfer.yaml", "-o", "data")
    for path in ("es/train.conll", "fr/train.conll", "it/train.jsonl"):
        assert "CITY" in desk.read(f"data/{path}")
    assert "older than its input" not in desk.read("data/README.md")


def spanish(texts, *languages):
    return [text.replace("see", "ver") for text in texts]


def test_a_config_from_python_says_what_it_lacks_and_gives_no_command(desk):
    transfer(desk.write("train.conll", ENGLISH), "es", "data", translator=spanish)
    config = desk.read("data/transfer.yaml")
    assert "the translator, which was the function spanish" in config
    assert "phraseproj transfer" not in config


def test_a_translation_that_is_emptied_in_the_store_leaves_its_record_out(desk):
    desk.write("train.conll", ENGLISH + ENGLISH.replace("Lima", "Oslo"))
    transfer("train.conll", "es", "data", translator=spanish)
    (store,) = Path("data/translations").glob("*/*")
    desk.write(store, desk.read(store).replace('"ver Lima"', '" "'))
    transfer("train.conll", "es", "data", translator=spanish)
    assert desk.read("data/es/train.conll").split()[::2] == ["ver", "Oslo"]


def numbered(desk, name, label, order):
    desk.write("names", "\n".join(order))
    desk.write("in.conll", ENGLISH.replace("LOC", label))
    desk.ok("convert", "in.conll", "--labels", "names", "-o", f"{name}.parquet")
    return f"{name}.parquet"


def test_the_output_has_the_inputs_numbers_whatever_the_folder_had(desk):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    old = ["O", "B-LOC", "B-PER"]
    transfer(numbered(desk, "train", "LOC", old), "es,fr", "data", translator=spanish)
    transfer("train.parquet", "es", "data", Settings(rename="LOC=PLACE"), translator=spanish)
    assert desk.read("data/tags.txt").split()[:3] == ["O", "B-PLACE", "B-PER"]
    new = numbered(desk, "train", "CITY", ["O", "B-PER", "B-CITY"])
    transfer(new, "es", "data", translator=spanish)
    assert parquet.read_table("data/es/train.parquet")["ner_tags"].to_pylist() == [[0, 2]]
    assert desk.read("data/README.md").count("Its tags have other numbers") == 1
    with pytest.raises(InputError, match="numbers its tags otherwise"):
        transfer(numbered(desk, "dev", "LOC", old), "es", "data", translator=spanish)
