"""Glossaries, protected terms and the store, with functions as translators."""

import json
from pathlib import Path

import pytest

from phraseproj_cp import InputError, Settings, transfer
from phraseproj_cp.core.files.ledger import check_of
from phraseproj_cp.translation.disguises import disguised
from phraseproj_cp.translation.glossary import read_glossary
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.passages import Steering
from phraseproj_cp.translation.translators import translator_for
from phraseproj_cp.translation.translators.base import Machine


class Mangler:
    """It changes every small letter `a`, so that only a placeholder comes through."""

    def __init__(self):
        self.asked = []

    def __call__(self, texts, origin, to):
        self.asked += texts
        self.codes = origin, to
        return [text.replace("a", "ä") for text in texts]


def run(desk, texts, translator, to="de", settings=None, **more):
    desk.write("in.jsonl", [{"text": text, "spans": [[0, text.index(" "), "X"]]} for text in texts])
    counts = transfer(
        "in.jsonl", to, "data", settings or Settings(min_parallel=0), translator=translator, **more
    )
    return counts["de/in.jsonl"], [own["text"] for own in desk.records("data/de/in.jsonl")]


def test_terms_and_addresses_come_through_a_translator_that_would_change_them(desk):
    desk.write("terms", "salad\tSalat\nCanada\n")
    _, found = run(
        desk,
        ["Sam ate salad in Canada", "Sam mailed ada@example.org #salad"],
        Mangler(),
        glossary="terms",
    )
    assert found == ["Säm äte Salat in Canada", "Säm mäiled ada@example.org #salad"]


def test_a_term_that_no_try_brings_through_costs_its_record(desk):
    def forgetful(texts, origin, to):
        return ["Sam isst heute"] * len(texts)

    for _ in range(2):
        counts, found = run(
            desk, ["Sam eats salad today", "Sam eats today"], forgetful,
            settings=Settings(max_left_out=0.5), glossary=desk.write("terms", "salad;Salat"),
        )  # fmt: skip
        assert (counts["lacks_term"], found) == (1, ["Sam isst heute"])
    assert desk.records("data/reports/de/in.jsonl")[0]["left_out"] == "lacks a term"


def test_a_glossary_is_in_the_key_only_of_the_sentences_that_have_its_terms(desk):
    texts, translator = ["Sam ate salad", "Sam ran away"], Mangler()
    run(desk, texts, translator)
    assert (
        run(desk, texts, translator, glossary=desk.write("terms", "salad = Gemüse"))[1][0]
        == "Säm äte Gemüse"
    )
    (store,) = Path("data/translations").glob("*/*")
    stored = [line["text"] for line in desk.records(store)[1:]]
    assert stored == [*texts, "Sam ate salad"]
    assert run(desk, texts, translator)[1][0] == "Säm äte säläd"


@pytest.mark.parametrize(
    "content",
    [
        "ice cream\tEis\nOslo\n",
        '\ufeffMy terms\r\nEnglish,German\r\n\r\n"ice cream", Eis\r\nOslo,\r\n',
        "sep=;\nterm;translation\nice cream;Eis\n;\nOslo;\n",
        "ice cream -> Eis\nOslo",
        "note\tde\tfr\ten\nsweet\tEis\tglace\tice cream\n\t\t\tOslo\n",
    ],
)
def test_a_glossary_reads_alike_however_it_is_saved(desk, content):
    glossary = read_glossary(desk.write("terms", content), ("en", "de"))
    assert list(glossary.find("Ice cream in Oslo, not oslo or Osloer")) == [
        ((0, 9), "Eis"),
        ((13, 17), "Oslo"),
    ]


def test_a_glossary_that_contradicts_itself_is_refused_at_its_line(desk):
    with pytest.raises(InputError, match="terms:2: 'a' has another translation"):
        read_glossary(desk.write("terms", "a\tb\na\tc\n"), ("en", "de"))


def test_a_name_that_the_model_cannot_spell_is_sent_in_plain_letters_and_put_back():
    translator = translator_for(TranslationOptions(translator=Mangler()), Machine())
    translator.can_spell = str.isascii
    disguise = disguised(
        Steering(can_spell=str.isascii).passage("Åsa left the café"), translator, 0
    )
    assert disguise.request.text == "Asa left the cafe"
    assert disguise.restored("Asa verließ das Café") == "Åsa verließ das Café"


def test_a_verbatim_phrase_is_protected_before_it_is_translated(desk):
    assert run(desk, ["Santana plays today"], Mangler(), settings=Settings(verbatim="X"))[1] == [
        "Santana pläys todäy"
    ]


def test_verbatim_keeps_a_word_of_the_rest_of_the_sentence(desk):
    written = desk.project(
        "put O\nBlue B-song\nMoon I-song\n", "Luna pon Azul\n", "0-1 1-2 2-0\n", "--verbatim song"
    )
    assert written == "pon\tO\nBlue\tB-song\nMoon\tI-song\n\n"


def test_an_address_that_was_one_token_stays_one(desk):
    desk.write("in", "@ann_b B-PER\nshared O\nhttp://example.org/x O\n")
    transfer("in", "de", "data", translator=Mangler())
    assert desk.read("data/de/in") == "@ann_b\tB-PER\nshäred\tO\nhttp://example.org/x\tO\n\n"


def test_a_translator_is_told_its_own_codes(desk):
    translator = Mangler()
    run(desk, ["Sam ran away"], translator, "de=DE", Settings(from_language="en=EN-GB"))
    assert translator.codes == ("EN-GB", "DE")


def test_a_dry_run_counts_what_the_store_lacks_and_writes_nothing(desk):
    translator = Mangler()
    desk.write(
        "in.jsonl", [{"text": "Sam ran. Sam sat.", "spans": []}, {"text": "Sam ran.", "spans": []}]
    )
    counts = transfer("in.jsonl", "de", "data", translator=translator, dry_run=True)
    assert counts == {"de/in.jsonl": {"sentences": 2, "characters": 16, "requests": 1}}
    assert (translator.asked, Path("data").exists()) == ([], False)


def test_a_batch_that_is_out_of_step_is_asked_again_line_by_line(desk):
    def late(texts, origin, to):
        return Mangler()(texts[-1:] + texts[:-1], origin, to)

    texts = [f"Name{k} has " + "a day " * (k % 3) + "away" for k in range(12)]
    assert run(desk, texts, late)[1] == Mangler()(texts, "", "")


def test_junk_in_the_store_is_asked_again_but_a_persons_words_are_believed(desk):
    run(desk, ["Sam stands here"], Mangler())
    (store,) = Path("data/translations").glob("*/*")
    junk = ["I'm sorry, I can't help with that."]
    made = {"text": "Sam ran far away", "translations": junk, "check": check_of(junk)}
    edited = {"text": "Sam sat all day", "translations": "Sam sat all day"}
    desk.write(store, [*desk.records(store), made, edited])
    counts, found = run(
        desk,
        ["Sam ran far away", "Sam sat all day", "Sam stands here"],
        Mangler(),
        settings=Settings(),
    )
    assert (found[:2], counts["edited"]) == (["Säm rän fär äwäy", "Sam sat all day"], 1)


def test_an_edit_holds_where_version_0_3_0_sent_the_text_in_another_form(desk):
    folder = Path("data/translations/function-Mangler")
    folder.mkdir(parents=True)
    heading = {"kind": "phraseproj-translations", "format": 1, "translator": "the function Mangler"}
    edit = {
        "text": "Ask Tom. He can.",
        "translations": ["Frag Tom. Er kann es."],
        "asked": 1,
        "check": "0",
    }
    desk.write(folder / "en-de.jsonl", [heading, edit])
    assert run(desk, ["Ask Tom. He can."], Mangler())[1] == ["Frag Tom. Er kann es."]


def test_a_store_is_never_cut_silently(desk, caplog):
    run(desk, ["Sam ran away"], Mangler())
    (store,) = Path("data/translations").glob("*/*.jsonl")
    edited = store.read_text().replace("Säm rän äwäy", "Sam lief weg")
    store.write_text(edited.strip() + ",")
    with pytest.raises(InputError, match=r"en-de.jsonl:2: this is not JSON"):
        run(desk, ["Sam ran away"], Mangler())
    store.write_text(json.dumps([json.loads(line) for line in edited.splitlines()], indent=1))
    assert run(desk, ["Sam ran away", "Sam sat"], Mangler())[1] == ["Sam lief weg", "Säm sät"]
    store.write_text(store.read_text() + '{"text": "a } b", "translations": ["mein')
    run(desk, ["Sam ran away", "Sam sat", "Sam stands"], Mangler())
    assert "mein" in store.with_suffix(".cut.txt").read_text()
    assert "Sam lief weg" in store.read_text()


def test_a_data_set_in_memory_is_taken(desk):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    rows = datasets.Dataset.from_list(
        [{"tokens": ["Sam", "ran", "away"], "ner_tags": ["B-PER", "O", "O"]}]
    )
    transfer(datasets.DatasetDict(train=rows, test=rows), "de", "data", translator=Mangler())
    loaded = datasets.load_dataset("data", "de", cache_dir="cache")
    assert [own[0]["tokens"] for own in loaded.values()] == [["Säm", "rän", "äwäy"]] * 2


def test_given_lines_in_another_language_are_left_out(desk):
    desk.write("in", "Ana B-PER\nsings O\n\nLuis B-PER\nruns O\n")
    desk.write("es", "Ana canta\nI'm sorry, but I cannot do that.\n")
    job = "transfer", "in", "--to", "es", "--translations", "es", "-o", "data"
    said = desk.ok(*job, "--max-left-out", 0.5).err
    assert "1 in another language. The first is line 2" in said
    assert desk.read("data/es/in") == "Ana\tB-PER\ncanta\tO\n\n"
