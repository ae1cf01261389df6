"""Each family of models, on tiny ones that have learned one sentence in two languages."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from phraseproj_cp import InputError
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators import converting, translator_for
from phraseproj_cp.translation.translators.base import Direction, Fault, Machine, Request
from phraseproj_cp.translation.translators.families import steering_for
from phraseproj_cp.translation.translators.languages import among

transformers = pytest.importorskip("transformers", reason="needs the translate extra")
sentencepiece = pytest.importorskip("sentencepiece", reason="needs the translate extra")
pytest.importorskip("ctranslate2", reason="needs the translate extra")

SIZES = dict(d_model=32, encoder_layers=1, decoder_layers=1, encoder_attention_heads=2, decoder_attention_heads=2, encoder_ffn_dim=32, decoder_ffn_dim=32)  # noqa: C408 # fmt: skip
T5_SIZES = dict(d_model=32, d_kv=16, d_ff=32, num_layers=1, num_heads=2, decoder_start_token_id=0)  # noqa: C408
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
        vocab={name: k for k, name in enumerate([*SPECIAL, *"▁godaytu"])}, merges=[]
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
    names = ["<pad>", "</s>", "<unk>", *pieces(*prefixes)[4:], ":"]
    tokenizer = transformers.T5Tokenizer(
        vocab=[(name, 0.0) for name in dict.fromkeys(names)], extra_ids=0
    )
    return tokenizer, transformers.T5Config(vocab_size=60, **T5_SIZES, **more)


TASKS = {"translation_en_to_de": {"prefix": "good: "}, "translation_en_to_fr": {"prefix": "day: "}}
# How to make it; and for German and for French, the prefix or the tokenizer's `tgt_lang`.
FAMILIES = {
    "M2M100": (m2m100, "de", "fr"),
    "NLLB": (nllb, "deu_Latn", "fra_Latn"),
    "Marian": (lambda: marian(">>deu<<", ">>fra<<"), ">>deu<< ", ">>fra<< "),
    "MADLAD": (lambda: t5("<2de>", "<2fr>", tie_word_embeddings=False), "<2de> ", "<2fr> "),
    "T5": (lambda: t5(task_specific_params=TASKS), "good: ", "day: "),
}
SAID = {"de": "you good", "fr": "to day"}


@pytest.fixture(autouse=True)
def own_cache(desk, monkeypatch):
    monkeypatch.setattr(
        "phraseproj_cp.translation.translators.converting.user_cache_path",
        lambda name: Path("cache").resolve(),
    )


def train(make, *steerings):
    import torch

    torch.manual_seed(0)
    tokenizer, config = make()
    model, batches = transformers.AutoModelForSeq2SeqLM.from_config(config).eval(), []
    for steering, target in zip(steerings, SAID.values()):
        is_prefix = steering.endswith(" ")
        if not is_prefix:
            tokenizer.tgt_lang = steering
        batches.append(
            tokenizer(
                (steering if is_prefix else "") + "good day",
                text_target=target,
                return_tensors="pt",
            )
        )
    optimizer = torch.optim.Adam(model.parameters(), 0.005)
    for _ in range(1500):
        optimizer.zero_grad()
        loss = sum(model(**batch).loss for batch in batches)
        if loss < 0.05:
            break
        loss.backward()
        optimizer.step()
    tokenizer.save_pretrained("model")
    model.save_pretrained("model", max_shard_size="30KB")


def translated(name, to):
    """With one beam: in so small a model, two misspelt beams may end before the right one."""
    translator, direction = (
        translator_for(TranslationOptions(translator=name, beams=1), Machine()),
        Direction("en", to),
    )
    translator.require(direction)
    return translator.translate([Request("good day"), Request("you " * 600)], direction, 1, 0)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_is_told_its_language_in_its_own_way_and_one_that_it_lacks_is_refused(family):
    train(*FAMILIES[family])
    for to, said in SAID.items():
        assert translated("model", to) == [[said], Fault("too long for the model")]
    with pytest.raises(InputError, match="lacks the language 'tlh'"):
        translated("model", "tlh")


def test_a_model_is_converted_once_whatever_a_kill_left_and_then_needs_no_pytorch():
    train(*FAMILIES["M2M100"])
    place = converting.place_in_cache("model")
    Path(f"{place}.partial").mkdir(parents=True)
    Path(f"{place}.partial", "model.bin").write_text("cut")
    translated("model", "de")
    made = (place / "model.bin").stat().st_mtime_ns
    assert translated("model", "de")[0] == [SAID["de"]]
    assert (place / "model.bin").stat().st_mtime_ns == made
    (place / converting.ORIGINAL_CONFIG).unlink()  # as others convert it
    script = f"""import sys; sys.modules["torch"] = None
from phraseproj_cp.translation.translators import translator_for
from phraseproj_cp.translation.translators.base import *
model, direction = translator_for(TranslationOptions(translator={str(place)!r}), Machine()), Direction("en", "fr")
model.require(direction)
print(model.translate([Request("good day")], direction, 1, 0))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == str([[SAID["fr"]]]), done.stderr


@pytest.mark.parametrize(
    ("code", "known", "own"),
    [
        ("nb", ["no", "da"], "no"),
        ("nso", ["ns", "tn"], "ns"),
        ("ko", ["kor_Hang"], "kor_Hang"),
        ("no", ["nno_Latn", "nob_Latn"], "nob_Latn"),
        ("ps", ["pbt_Arab"], "pbt_Arab"),
        ("ff", ["fuv_Latn"], "fuv_Latn"),
        ("pt-BR", ["pt", "pt_BR", "pt_PT"], "pt_BR"),
        ("zh-TW", ["zho_Hans", "zho_Hant"], "zho_Hant"),
        ("sr-Latn", ["srp_Cyrl"], None),
    ],
)
def test_a_language_is_found_under_the_models_own_code(code, known, own):
    assert among(code, known) == own


def test_a_model_of_one_pair_is_refused_for_another_however_it_spells_them():
    tokenizer, _ = marian()
    tokenizer.source_lang, tokenizer.target_lang = "zho", "eng"
    assert steering_for(Direction("zh", "en"), tokenizer, {}).prefix == ""
    with pytest.raises(InputError, match="lacks the language 'en'"):
        steering_for(Direction("en", "de"), tokenizer, {})


def test_a_converted_folder_need_not_name_its_tokenizer():
    train(*FAMILIES["M2M100"])
    translated("model", "de")
    place = converting.place_in_cache("model")
    (place / converting.ORIGINAL_CONFIG).unlink()
    config = json.loads((place / "tokenizer_config.json").read_bytes())
    del config["tokenizer_class"]
    (place / "tokenizer_config.json").write_text(json.dumps(config))
    assert translated(str(place), "fr")[0] == [SAID["fr"]]
