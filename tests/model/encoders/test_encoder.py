"""On the real default model, which is downloaded once, and on a tiny one in a folder."""

import os
from pathlib import Path

import numpy as np
import pytest

from phraseproj_cp import InputError, Phrase, Sentence, Settings, project_stream
from phraseproj_cp.model.encoders.network import encoder

transformers = pytest.importorskip("transformers", reason="needs the neural extra")
torch = pytest.importorskip("torch", reason="needs the neural extra")

NEURAL = Settings(aligner="neural")


@pytest.fixture(scope="module")
def model():
    try:
        return encoder(NEURAL.model, None, "auto")
    except InputError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"the model is not to be had here: {error}")


def test_five_raw_sentences_are_enough_and_an_omitted_phrase_gets_no_span(desk, examples, model):
    desk.ok(
        "project",
        examples / "en.amr",
        *["--tokenize", "zh", "--aligner", "neural", "-o", "out", "--report", "report"],
    )
    records = desk.records("report")
    found = [
        ["".join(r["translation"][slice(*s)]) if s else None for s in r["spans"]] for r in records
    ]
    assert found[1] in (["小梅", bought, "红色", "自行车", "昨天"] for bought in ("买", "买了"))
    assert found[4] == ["我", None, "喜欢", "茶"]


def test_a_long_sentence_is_read_to_its_end(model):
    filler = ["unpronounceable"] * 400
    (cosines,) = model.similarities(
        [Sentence([*filler, "a", "black", "dog"], [], ["un", "perro", "negro"])]
    )
    assert np.isfinite(cosines).all()
    assert cosines[-2:].argmax(axis=1).tolist() == [2, 1]


def test_empty_sentences_and_tokens_without_subwords_are_survived(model):
    sentences = [
        Sentence([], [], []),
        Sentence(["\u200b"], [], [""]),
        Sentence(["the", "", "dog", "barks"], [Phrase(2, 3)], ["\u200b", "ladra", "el", "perro"]),
    ]
    assert [result.spans for result in project_stream(sentences, NEURAL)] == [[], [], [(3, 4)]]


def test_workers_share_the_model_and_write_the_same_links(desk, model):
    desk.write("en", "".join(f"{k} black dogs\n" for k in range(300)))
    desk.write("es", "".join(f"{k} perros negros\n" for k in range(300)))
    for workers in (1, 2):
        desk.ok("align", "en", "es", "--aligner", "neural", "--workers", workers, "-o", workers)
    assert desk.read("1") == desk.read("2") == "0-0 1-2 2-1\n" * 300
    assert encoder(NEURAL.model, None, "auto") is model


def test_a_model_that_cannot_be_loaded_gets_a_message(desk, examples):
    Path("hollow").mkdir()
    message = desk.refused(
        "project",
        examples / "slots.jsonl",
        *["--aligner", "neural", "--model", "./hollow", "-o", "out"],
    )
    assert "cannot load the model './hollow'" in message


@pytest.fixture
def tiny_model(tmp_path):
    """Random weights, with no positions, so a word is most like itself wherever it stands."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{k}" for k in range(50))]
    transformers.BertTokenizer({word: k for k, word in enumerate(words)}).save_pretrained(tmp_path)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(words), hidden_size=64, num_hidden_layers=3, num_attention_heads=2
    )
    bert = transformers.BertModel(config)
    bert.embeddings.position_embeddings.weight.data.zero_()
    bert.save_pretrained(tmp_path)
    return str(tmp_path)


def reversed_sentences(count):
    texts = ([f"w{(k + 7 * i) % 50}" for i in range(2 + k % 9)] for k in range(count))
    return [Sentence(tokens, [Phrase(0, 1)], tokens[::-1]) for tokens in texts]


def cosines_of_layer(model, layer):
    """Of w1 w2 w3 with w4 w5, whose ids are 6 to 10, between the tokeniser's two marks; up to layer 2."""
    sides = ([2, 6, 7, 8, 3], [2, 9, 10, 3])
    with torch.inference_mode():
        runs = [model.eval()(torch.tensor([ids]), output_hidden_states=True) for ids in sides]
    a, b = (
        torch.nn.functional.normalize(torch.cat(run.hidden_states[: layer + 1])[:, 1:-1], dim=2)
        for run in runs
    )
    return (a @ b.mT).mean(dim=0).numpy()


PAIR = Sentence(["w1", "w2", "w3"], [], ["w4", "w5"])


def test_a_folder_gives_the_states_of_its_own_weights_and_torch_keeps_its_threads(tiny_model):
    torch.set_num_threads(2)
    (found,) = encoder(tiny_model, None, "cpu").similarities([PAIR])
    expected = cosines_of_layer(transformers.BertModel.from_pretrained(tiny_model), 2)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert torch.get_num_threads() == 2


def test_an_encoder_only_mt5_is_read_before_its_final_norm(tiny_model):
    config = transformers.MT5Config(
        vocab_size=55,
        d_model=16,
        d_ff=16,
        num_layers=3,
        num_heads=2,
        tokenizer_class="BertTokenizer",
    )
    mt5 = transformers.MT5EncoderModel(config)
    mt5.encoder.final_layer_norm.weight.data.uniform_(0, 5)
    mt5.save_pretrained(tiny_model)
    (found,) = encoder(tiny_model, 1, "cpu").similarities([PAIR])
    np.testing.assert_allclose(found, cosines_of_layer(mt5, 1), atol=1e-4)


def test_a_checkpoint_that_lacks_weights_is_refused(tiny_model):
    bert = transformers.BertModel.from_pretrained(tiny_model)
    some = {name: value for name, value in bert.state_dict().items() if "layer.1." not in name}
    bert.save_pretrained(tiny_model, state_dict=some)
    with pytest.raises(InputError, match="lacks 16 of its weights"):
        encoder(tiny_model, None, "cpu")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_is_used_unasked_and_agrees_with_the_cpu(tiny_model):
    sentences = reversed_sentences(600)
    on_cpu = encoder(tiny_model, None, "cpu").similarities(sentences)
    before = torch.cuda.memory_allocated()
    settings = Settings(aligner="neural", model=tiny_model, workers=2)
    for ours, theirs in zip(encoder(tiny_model, None, "auto").similarities(sentences), on_cpu):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert torch.cuda.memory_allocated() > before
    spans = [result.spans for result in project_stream(sentences, settings)]
    assert spans == [[(len(s.tokens) - 1, len(s.tokens))] for s in sentences]
