"""`train`, on a tiny encoder that starts from noise and learns at a high rate."""

import itertools
import random
from pathlib import Path

import pytest

from phraseproj_cp import InputError, annotate, train, transfer
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.dataset.training.stages import read_stage, read_test
from phraseproj_cp.settings import Settings
from phraseproj_cp.tagging import training
from phraseproj_cp.tagging.labelled import Labelled

PLACES, PEOPLE = ["lima", "quito", "oslo"], ["ana", "omar", "lena"]
OTHERS = ["we", "saw", "like", "today", "often"]


def sentences(names, label):
    return [
        f"{first} O\n{name} B-{label}\n{second} O\n{third} O\n\n"
        for first, second, third in itertools.product(OTHERS, repeat=3)
        for name in names
    ]


@pytest.fixture
def tiny(desk, monkeypatch):
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *PLACES, *PEOPLE, *OTHERS]
    vocabulary = {word: number for number, word in enumerate(words)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained("tiny")
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=1,
        max_position_embeddings=18,
    )
    transformers.BertModel(config).save_pretrained("tiny")
    monkeypatch.setattr(training, "_RATE", 1e-2)
    monkeypatch.setenv("PHRASEPROJ_PRECISION", "float32")
    desk.write("places", "".join(sentences(PLACES, "LOC")))
    desk.write("both", "".join(sentences(PLACES, "LOC") + sentences(PEOPLE, "PER")))
    desk.write("test", "".join(sentences(PLACES, "LOC")[:9] + sentences(PEOPLE, "PER")[:9]))
    return transformers


def test_each_stage_is_scored_and_the_model_loads_in_transformers(desk, tiny):
    done = desk.ok("train", "places", "both", "--test", "test", "--base", "tiny", "-o", "model")
    heads, first, second = (line.split() for line in done.out.splitlines())
    assert heads[:3] == ["stage", "sentences", "removed"]
    assert (first[:3], second[:3]) == (["places", "366", "9"], ["both", "732", "18"])
    assert (second[5], second[-1]) == ("100.0", "better")
    assert "| `both` | 732 | 18 | 100.0 |" in desk.read("model/README.md")
    tagger = tiny.pipeline("token-classification", "model", aggregation_strategy="first")
    found = [(span["word"], span["entity_group"]) for span in tagger("we Ana saw today")]
    assert found == [("ana", "PER")]


def test_whoever_may_read_the_card_may_read_the_weights(desk, tiny):
    train("places", "model", base="tiny")
    modes = {path.stat().st_mode for path in Path("model").iterdir()}
    assert modes == {Path("places").stat().st_mode}


def test_the_model_tags_new_text_of_any_length(desk, tiny):
    rng, words = random.Random(0), [*OTHERS, *OTHERS, *PEOPLE]
    rows = [f"{word} {'B-PER' if word in PEOPLE else 'O'}\n" for word in words]
    desk.write("long", "".join(rng.choices(rows, k=3000)))
    train("long", "model", base="tiny")
    desk.write("new.txt", "we Omar saw today " * 20 + "\n")
    annotate("new.txt", "en", "data", Settings(from_language="en"), tagger="model")
    (record,) = desk.records("data/en/new.jsonl")
    assert [record["text"][s["start"] : s["end"]] for s in record["spans"]] == ["Omar"] * 20


def test_going_on_from_a_model_is_the_same_as_giving_both_stages(desk, tiny):
    train(["places", "both"], "at-once", base="tiny", test="test", seed=3)
    train("places", "first", base="tiny", test="test", seed=3)
    rows = train("both", "second", base="first", test="test", seed=3)
    assert [(row["stage"], row["sentences"]) for row in rows] == [("first", None), ("both", 732)]
    assert rows[1]["difference"]["verdict"] == "better"
    weights = [Path(name, "model.safetensors").read_bytes() for name in ("at-once", "second")]
    assert weights[0] == weights[1]


def test_an_interrupted_run_leaves_the_earlier_model_and_nothing_else(desk, tiny, monkeypatch):
    train("places", "model", base="tiny")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def interrupted(self, folder):
        Path(folder).mkdir()
        raise KeyboardInterrupt

    monkeypatch.setattr(training.Trainee, "save", interrupted)
    assert desk.run("train", "both", "--base", "tiny", "-o", "model").status == 130
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
    assert "also an input" in desk.refused("train", "both", "--base", "model", "-o", "model")
    assert "would replace what is there" in desk.refused("train", "both", "-o", "tiny")


def test_a_test_with_other_labels_is_refused(desk, tiny):
    desk.write("other", "we O\noslo B-CITY\n\n")
    said = desk.refused("train", "places", "--test", "other", "--base", "tiny", "-o", "model")
    assert "'CITY'" in said and "'LOC'" in said


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("# ::snt Run\n# ::tok Run\n# ::alignments 0-1|0\n(r / run-01)\n", "graphs"),
        ([{"text": "Bank of Peru", "spans": [[0, 12, "ORG"], [8, 12, "LOC"]]}], "outermost"),
        (
            [
                {
                    "tokens": ["Ana", "Lima"],
                    "spans": [[0, 1, "PER"], [1, 2, "LOC"]],
                    "relations": [{"type": "in", "head": 0, "tail": 1}],
                }
            ],
            "relations",
        ),
        (
            [{"context": "In Lima", "question": "Where?", "answers": {"text": ["Lima"], "answer_start": [3]}}],
            "answers",
        ),
        ([{"text": "Nothing here", "spans": []}], "no span"),
    ],
)  # fmt: skip
def test_what_a_tagger_cannot_learn_is_refused_before_any_model_is_loaded(desk, content, words):
    desk.write("data", content)
    assert words in desk.refused("train", "data", "--base", "no/such-model", "-o", "model")
    assert [path.name for path in Path().iterdir()] == ["data"]
    if words in ("outermost", "relations"):  # the advice works
        desk.ok("convert", "data", "--overlaps", "outermost", "-o", "flat.conll")
        assert len(read_stage("flat.conll", [], Settings()).sentences) == 1


def test_a_folder_is_a_stage_less_its_held_out_splits(desk):
    for name, word in (("train", "Lima"), ("dev", "Oslo"), ("test", "Quito")):
        desk.write(f"{name}.conll", f"see O\n{word} B-LOC\n\n")

    def translator(texts, origin, to):
        return [text.replace("see", {"es": "ver", "fr": "voir"}[to]) for text in texts]

    transfer(["train.conll", "dev.conll", "test.conll"], "es,fr", "data", translator=translator)
    texts = {
        path: [sentence.text for sentence in read_stage(path, [], Settings()).sentences]
        for path in ("data", "data/fr/", "data/fr/dev.conll")
    }
    assert list(texts.values()) == [["ver Lima", "voir Lima"], ["voir Lima"], ["voir Oslo"]]
    paths = "data", "data/fr/train.conll", "train.conll"
    assert [read_stage(path, [], Settings()).is_projected for path in paths] == [True, True, False]
    Path("data/fr/train.conll").unlink()
    with pytest.raises(InputError, match="no data for training"):
        read_stage("data/fr", [], Settings())


def test_a_test_sentence_is_removed_however_it_is_tokenised_or_cased(desk):
    desk.write("test", [{"text": "We like Lima!", "spans": [[8, 12, "LOC"]]}])
    desk.write("data", "we O\nlike O\nlima B-LOC\n. O\n\nwe O\nlike O\nOslo B-LOC\n\n")
    test = read_test("test", Settings())
    stage = read_stage("data", test, Settings())
    assert ([sentence.text for sentence in stage.sentences], stage.removed) == (["we like Oslo"], 1)
    assert "all its sentences are test" in desk.refused(
        "train", "test", "--test", "test", "-o", "m"
    )


def test_a_word_is_cut_where_a_span_ends_inside_it():
    sentence = Labelled("New Yorkers ran", [Phrase(0, 7, "LOC")])
    assert sentence.tagged(sentence.text.split()) == (
        ["New", "York", "ers", "ran"],
        ["B-LOC", "I-LOC", "O", "O"],
    )


def test_a_model_with_no_limit_of_length_tags_and_one_with_a_slow_tokenizer_is_refused(desk, tiny):
    config = tiny.XLNetConfig(vocab_size=20, d_model=8, n_layer=1, n_head=1, id2label={0: "O"})
    tiny.XLNetForTokenClassification(config).save_pretrained("xlnet")
    tiny.AutoTokenizer.from_pretrained("tiny").save_pretrained("xlnet")
    command = "annotate", desk.write("own", "we saw"), "--language", "en", "-o", "data"
    desk.ok(*command, "--tagger", "xlnet")
    Path("xlnet/tokenizer.json").unlink()
    desk.write("words", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nwe\n")
    tiny.BertJapaneseTokenizer("words", word_tokenizer_type="basic").save_pretrained("xlnet")
    assert "which word a subword is of" in desk.refused(*command, "--tagger", "xlnet")


def test_a_model_takes_less_from_a_stage_the_better_it_tags_that_already(desk, tiny):
    train("both", "model", base="tiny")
    trainee = training.Trainee("model", "cpu", 0)
    known = read_stage("both", [], Settings()).sentences
    swapped = read_stage("both", [], Settings(rename="LOC=PER,PER=LOC")).sentences
    shares = [trainee._share_of_new(stage, True) for stage in (known, swapped)]
    assert [*shares, trainee._share_of_new(known, False)] == [0.3, 0.75, 0.75]
