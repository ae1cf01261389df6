"""Word vectors, from a tiny table in a folder."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from phraseproj_cp import Phrase, Projector, Sentence, Settings
from phraseproj_cp.model.encoders.vectors import WordVectors, word_vectors

tokenizers = pytest.importorskip("tokenizers", reason="needs the vectors extra")
safetensors = pytest.importorskip("safetensors.numpy", reason="needs the neural extra")

PAIRS = {
    "dog": "perro",
    "black": "negro",
    "cat": "gato",
    "sees": "ve",
    "old": "viejo",
    "bird": "ave",
}
VECTORS = "--aligner", "neural", "--layer", "0", "--model", "table"


@pytest.fixture
def table(desk):
    """A translation has its word's vector, plus one that all of its language share."""
    words = ["[UNK]", *PAIRS, *PAIRS.values()]
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordPiece(dict(zip(words, range(99))), unk_token="[UNK]")
    )
    word_vectors.cache_clear()
    Path("table").mkdir()
    tokenizer.save("table/tokenizer.json")
    rows = np.vstack([np.ones((1, 7)), np.eye(7)[:6], np.eye(7)[:6] + np.eye(7)[6]]).astype("f2")
    safetensors.save_file(
        {"a.bias": rows[0], "a.word_embeddings.weight": rows}, "table/model.safetensors"
    )


def test_one_sentence_is_enough_and_pytorch_is_not_imported(desk, table):
    desk.write("in", "[X : old] dog sees black cat bird")
    desk.write("said", "ave gato negro ve perro viejo qqq")
    script = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; import runpy; runpy.run_module('phraseproj_cp', run_name='__main__')"
    done = subprocess.run(
        [sys.executable, "-c", script, "project", "in", "said", *VECTORS, "-o", "-"],
        capture_output=True,
        text=True,
    )
    assert "[X : viejo]" in done.stdout, done.stderr


def test_a_saved_projector_keeps_the_centre_of_each_language(desk, table):
    settings = Settings(aligner="neural", layer=0, model="table")
    fitted = Projector.fit([Sentence([*PAIRS], [], [*PAIRS.values()])], settings)
    fitted.save("saved")
    new = Sentence(["black", "cat"], [Phrase(1, 2)], ["gato", "negro"])
    assert Projector.load("saved").project(new).confidence == fitted.project(new).confidence
    assert fitted.project(new).spans == [(0, 1)]


def test_a_model_without_a_table_gets_a_message(desk, table, examples):
    safetensors.save_file({"bias": np.ones(1)}, "table/model.safetensors")
    assert "no table of embeddings" in desk.refused(
        "project", examples / "slots.jsonl", *VECTORS, "-o", "-"
    )


def test_encoder_share_shows_the_encoder_that_share_of_the_tokens(desk, table, monkeypatch):
    shown, similarities = [], WordVectors.similarities

    def note(vectors, sentences, centres):
        shown.extend(sentences)
        return similarities(vectors, sentences, centres)

    monkeypatch.setattr(WordVectors, "similarities", note)
    desk.generated("in", 100, phrases=3)  # all of one length
    job = ["project", "in", "-o", "out", "--aligner", "neural", "--layer", 0, "--model", "table"]
    for share, count in ((0.25, 25), (1, 100)):
        shown.clear()
        assert "100 written" in desk.ok(*job, "--encoder-share", share, "--workers", 1).err
        assert len(shown) == count
