"""How each family of models is told its language, on tiny ones with random weights."""

import io
import json
from pathlib import Path

import pytest

from phraseproj_cp import InputError
from phraseproj_cp.translators import translator_for
from phraseproj_cp.translators.base import Choice, Direction

transformers = pytest.importorskip("transformers", reason="needs the translate extra")
sentencepiece = pytest.importorskip("sentencepiece", reason="needs the translate extra")

SIZES = dict(d_model=8, encoder_layers=1, decoder_layers=1, encoder_attention_heads=1, decoder_attention_heads=1, encoder_ffn_dim=8, decoder_ffn_dim=8)  # noqa: C408 # fmt: skip
T5_SIZES = dict(d_model=8, d_kv=8, d_ff=8, num_layers=1, num_heads=1, decoder_start_token_id=0)  # noqa: C408
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def pieces(*more):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["good day to you"] * 9), model_writer=model, vocab_size=20,
        hard_vocab_limit=False, minloglevel=2,
    )  # fmt: skip
    Path("spm").write_bytes(model.getvalue())
    own = sentencepiece.SentencePieceProcessor(model_file="spm")
    names = dict.fromkeys([*SPECIAL, *map(own.id_to_piece, range(len(own))), *more])
    Path("vocab").write_text(json.dumps({name: k for k, name in enumerate(names)}))
    return [*names]


def m2m100():
    pieces()
    return transformers.M2M100Tokenizer("vocab", "spm"), transformers.M2M100Config(
        vocab_size=200, **SIZES
    )


def nllb():
    tokenizer = transformers.NllbTokenizer(
        vocab={name: k for k, name in enumerate(pieces())}, merges=[]
    )
    return tokenizer, transformers.M2M100Config(vocab_size=300, **SIZES)


def marian(*prefixes):
    size = len(pieces(*prefixes))
    tokenizer = transformers.MarianTokenizer(
        "spm", "spm", "vocab", source_lang="en", target_lang="gem" if prefixes else "de"
    )
    return tokenizer, transformers.MarianConfig(
        vocab_size=size, pad_token_id=1, decoder_start_token_id=1, **SIZES
    )


def t5(*prefixes, **more):
    names = ["<pad>", "</s>", "<unk>", *pieces(*prefixes)[4:], *"abcefghilmnrsEG:"]
    tokenizer = transformers.T5Tokenizer(
        vocab=[(name, 0.0) for name in dict.fromkeys(names)], extra_ids=0
    )
    return tokenizer, transformers.T5Config(vocab_size=60, **T5_SIZES, **more)


TASKS = {"translation_en_to_de": {"prefix": "translate English to German: "}}
FAMILIES = {
    "M2M100": (m2m100, "__en__", "__de__"),
    "NLLB": (nllb, "eng_Latn", "deu_Latn"),
    "Marian, one pair": (marian, "good", None),
    "Marian, several": (lambda: marian(">>deu<<", ">>nld<<"), ">>deu<<", None),
    "MADLAD": (lambda: t5("<2de>", "<2fr>"), "<2de>", None),
    "T5": (lambda: t5(task_specific_params=TASKS), "translateEnglishtoGerman:", None),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_is_told_its_language_in_its_own_way_and_one_that_it_lacks_is_refused(
    desk, monkeypatch, family
):
    make, start, forced = FAMILIES[family]
    tokenizer, config = make()
    tokenizer.save_pretrained("model")
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained("model")
    translator, direction = translator_for(Choice("model")), Direction("en", "de")
    with pytest.raises(InputError, match="lacks the language 'tlh'"):
        translator.require(Direction("en", "tlh"))
    translator.require(direction)
    calls, generate = [], translator._model.generate
    monkeypatch.setattr(
        translator._model,
        "generate",
        lambda **given: calls.append((given, generate(**given))) or calls[-1][1],
    )
    assert len(translator.translate(["good day", "you"], direction, 2, 0)) == 2
    ((given, made),) = calls
    assert (
        "".join(tokenizer.convert_ids_to_tokens(given["input_ids"][0].tolist()))
        .replace("▁", "")
        .startswith(start)
    )
    assert forced is None or set(tokenizer.convert_ids_to_tokens(made[:, 1].tolist())) == {forced}
