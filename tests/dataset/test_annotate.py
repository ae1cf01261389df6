"""`annotate`, with translators and taggers of the tests' own."""

import re
import shlex
import sys
from functools import partial
from pathlib import Path

import pytest

from phraseproj_cp import InputError, Settings, annotate, transfer

TEXTS = ["Lucía  vive en Quito.", "", "Pablo vive en Lima."]


def translator(texts, origin, to):
    return ["" if "falla" in text else text.replace("vive en", "lives in") for text in texts]


class Capitals:
    """The first capitalised word is a person, and the others are places."""

    def __init__(self, score=()):
        self.asked, self.score = [], score

    def __call__(self, texts):
        self.asked += texts
        return [
            [
                (*word.span(), "LOC" if word.start() else "PER", *self.score)
                for word in re.finditer(r"[A-Z]\w+", text)
            ]
            for text in texts
        ]


def found(desk, path):
    return [
        [(own["text"][s["start"] : s["end"]], s["label"]) for s in own["spans"]]
        for own in desk.records(path)
    ]


def command(desk, script):
    desk.write("tagger.py", f"import sys\nlines = sys.stdin.read().splitlines()\n{script}")
    desk.write("own.txt", "Lucía canta\nPablo corre\n")
    desk.write("own.en", "Lucía sings\nPablo runs\n")
    flags = "--language", "es", "--translations", "{name}.{to}", "-o", "data"
    return (
        "annotate",
        "own.txt",
        *flags,
        "--tagger-command",
        f"{shlex.quote(sys.executable)} tagger.py",
    )


def test_the_text_stays_untouched(desk):
    desk.write("own.txt", "\n".join(TEXTS))
    annotate("own.txt", "es", "data", tagger=Capitals(), translator=translator)
    assert [(own["id"], own["text"]) for own in desk.records("data/es/own.jsonl")] == [
        (1, TEXTS[0]),
        (3, TEXTS[2]),
    ]
    assert found(desk, "data/es/own.jsonl") == [
        [("Lucía", "PER"), ("Quito", "LOC")],
        [("Pablo", "PER"), ("Lima", "LOC")],
    ]


def test_a_text_whose_translation_failed_is_left_out_whatever_the_settings(desk):
    desk.write("own.txt", "Esto falla hoy\nPablo vive en Lima")
    (counts,) = annotate(
        "own.txt",
        "es",
        "data",
        Settings(min_parallel=0, max_left_out=0.5),
        tagger=Capitals(),
        translator=translator,
    ).values()
    assert (counts["written"], counts["untranslatable"]) == (1, 1)
    assert desk.records("data/reports/es/own.jsonl")[0]["left_out"] == "no translation"


def test_records_keep_their_tokens_ids_and_fields_and_their_labels_go_only_on_request(desk):
    record = {
        "id": "r7",
        "tokens": ["Pablo", "vive en", "Lima"],
        "ner_tags": ["O", "B-X", "O"],
        "lemmas": ["p", "v", "l"],
        "lang": "es-PE",
    }
    desk.write("own.jsonl", [record])
    desk.write("own.conll", "# id = c1\n# intent = tell\nPablo O\nvive B-X\nen O\nLima O\n")
    for name in ("own.jsonl", "own.conll"):
        job = partial(
            annotate, name, "es", f"data-{name}", tagger=Capitals(), translator=translator
        )
        with pytest.raises(InputError, match=r"has labels already.*--replace-labels"):
            job()
        job(replace_labels=True)
    del record["ner_tags"]
    spans = [{"start": 0, "end": 1, "label": "PER"}, {"start": 2, "end": 3, "label": "LOC"}]
    assert desk.records("data-own.jsonl/es/own.jsonl") == [record | {"spans": spans}]
    assert (
        desk.read("data-own.conll/es/own.conll")
        == "# id = c1\n# intent = tell\nPablo\tB-PER\nvive\tO\nen\tO\nLima\tB-LOC\n\n"
    )


def test_conll_with_no_comments_gains_none(desk):
    annotate(
        desk.write("own", "Pablo O\nvive O\nen O\nLima O\n"),
        "es",
        "data",
        tagger=Capitals(),
        translator=translator,
    )
    assert desk.read("data/es/own") == "Pablo\tB-PER\nvive\tO\nen\tO\nLima\tB-LOC\n\n"


def test_a_folder_of_texts_gives_a_record_for_each(desk):
    Path("letters").mkdir()
    desk.write("letters/a.txt", "Lucía vive en Quito.\nPablo vive en Lima.\n")
    annotate("letters", "es", "data", tagger=Capitals(), translator=translator)
    (record,) = desk.records("data/es/letters.jsonl")
    assert (record["id"], record["text"], len(record["spans"])) == (
        "a",
        desk.read("letters/a.txt"),
        4,
    )


def test_the_taggers_probability_is_multiplied_in(desk):
    desk.write("own.txt", TEXTS[2])
    confidences = []
    for score in (1.0, 0.5):
        annotate("own.txt", "es", f"data{score}", tagger=Capitals([score]), translator=translator)
        confidences.append(desk.records(f"data{score}/reports/es/own.jsonl")[0]["confidence"])
    assert confidences[1] == pytest.approx([own / 2 for own in confidences[0]], abs=1e-3)


@pytest.mark.parametrize(("score", "label"), [((0.6,), "LOC"), ((0.99,), "ORG"), ((), "ORG")])
def test_a_name_takes_its_commonest_label_where_the_tagger_missed_it_or_was_unsure(
    desk, score, label
):
    desk.write(
        "own.txt",
        "".join(f"{who} vive en Quito\n" for who in ("ana", "eva", "luis", "raúl", "inés")),
    )

    def tagger(texts):
        labels = {"ana": "LOC", "eva": "LOC", "lui": "LOC", "raú": "ORG"}
        return [
            [(len(text) - 5, len(text), labels[text[:3]], *score)] if text[:3] in labels else []
            for text in texts
        ]

    annotate("own.txt", "es", "data", tagger=tagger, translator=translator)
    assert found(desk, "data/es/own.jsonl")[3:] == [[("Quito", label)], [("Quito", "LOC")]]
    marks = [entry.get("agreed") for entry in desk.records("data/reports/es/own.jsonl")]
    relabelled = [{"phrase": 0, "was": "ORG"}] if label == "LOC" else None
    assert marks == [None, None, None, relabelled, [{"phrase": 0, "was": None}]]
    annotate("own.txt", "es", "data", tagger=tagger, translator=translator, agreement=False)
    assert found(desk, "data/es/own.jsonl")[3:] == [[("Quito", "ORG")], []]


def test_of_several_translations_the_one_that_the_others_bear_out_is_taken():
    from phraseproj_cp.dataset.annotating.agreement import best_of
    from phraseproj_cp.dataset.annotating.drafts import Draft, Found

    versions = [
        Draft({"text": label}, ["Quito"], [Found(0, (0, 1), label, 0.9)])
        for label in ("ORG", "LOC", "LOC")
    ]
    assert best_of(versions).tagging == {"text": "LOC"}


def test_both_commands_share_a_folder_even_for_files_of_one_name(desk):
    datasets = pytest.importorskip("datasets", reason="needs the dev extra")
    desk.write("train.conll", "Mary B-PER\nsings O\n")
    desk.write("es", "Mary canta\n")
    desk.write("train.txt", TEXTS[2])
    settings = Settings(output_format="parquet")
    for _ in range(2):
        transfer("train.conll", "es", "data", settings, translations="es")
        annotate("train.txt", "es", "data", settings, tagger=Capitals(), translator=translator)
    loaded = datasets.load_dataset("data", "es", cache_dir="cache")
    names = loaded["train"].features["ner_tags"].feature.names
    assert {split: [names[k] for k in own[0]["ner_tags"]] for split, own in loaded.items()} == {
        "train": ["B-PER", "O"],
        "train_own": ["B-PER", "O", "O", "B-LOC", "O"],
    }
    assert "model-labelled" in desk.read("data/README.md")


def test_a_command_may_write_relations(desk):
    script = """import json
for line in lines:
    spans = [{"start": k, "end": k + 1, "label": label} for k, label in enumerate(["PER", "ACT"])]
    print(json.dumps({"tokens": line.split(), "spans": spans, "relations": [{"type": "does", "head": 0, "tail": 1}]}))"""
    desk.ok(*command(desk, script))
    assert found(desk, "data/es/own.jsonl")[0] == [("Lucía", "PER"), ("canta", "ACT")]
    assert desk.records("data/es/own.jsonl")[0]["relations"] == [
        {"type": "does", "head": 0, "tail": 1}
    ]


def test_a_command_may_write_graphs_through_to_jamrs_files(desk):
    script = """for line in lines:
    who, what = line.split()
    print(f"# ::id x ::snt {line}\\n# ::tok {line}\\n# ::alignments 1-2|0 0-1|0.0\\n(a / {what} :ARG0 (p / person))\\n")"""
    job = command(desk, script)
    desk.write("own.en", "Lucía sings\n\n")
    desk.ok(*job, "--jamr-files", "--max-left-out", 0.5)
    written = desk.read("data/es/own.amr")
    assert "# ::id 1" in written and "# ::tok Lucía canta" in written and "Pablo" not in written
    assert Path("data/es/own.amr.snt.deps").exists()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "print(f'[X : {lines[1]}]\\n[X : {lines[0]}]')",
            "was given 'Lucía sings' as line 1, and wrote a record of 'Pablo runs'",
        ),
        ("print(f'[X : {lines[0]}]')", "wrote 1 records for 2 lines"),
        ("sys.exit('no model')", "failed with status 1: no model"),
    ],
)
def test_a_tagger_that_fails_or_shifts_gets_a_clear_error(desk, script, expected):
    done = desk.run(*command(desk, script))
    assert done.status and expected in done.err
    assert not Path("data/es").exists()


def test_a_function_that_gives_a_span_outside_its_text_is_refused(desk):
    with pytest.raises(InputError, match="over its characters"):
        annotate(
            desk.write("own", TEXTS[2]),
            "es",
            "data",
            tagger=lambda texts: [[(0, 99, "X")]],
            translator=translator,
        )


def test_a_spacy_pipeline_tags(desk):
    spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "CITY", "pattern": "Lima"}])
    pipeline.to_disk("rules")
    annotate(desk.write("own.txt", TEXTS[2]), "es", "data", tagger="rules", translator=translator)
    assert found(desk, "data/es/own.jsonl") == [[("Lima", "CITY")]]


def test_a_token_classifier_reads_a_long_text_to_its_end(desk):
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    import torch

    from phraseproj_cp.tagging import tagger_for
    from phraseproj_cp.tagging.base import TaggerChoice

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "we", "li", "##ma"]
    transformers.BertTokenizer(vocab={word: k for k, word in enumerate(words)}).save_pretrained(
        "model"
    )
    config = transformers.BertConfig(
        vocab_size=8,
        hidden_size=2,
        num_hidden_layers=0,
        num_attention_heads=1,
        max_position_embeddings=18,
        id2label={0: "O", 1: "S-LOC"},
    )
    model = transformers.BertForTokenClassification(config)
    with torch.no_grad():  # so that `li` alone is a place
        for weights in (
            model.bert.embeddings.position_embeddings.weight,
            model.bert.embeddings.token_type_embeddings.weight,
        ):
            weights.zero_()
        model.bert.embeddings.word_embeddings.weight.copy_(torch.eye(2)[[0, 0, 0, 0, 0, 0, 1, 0]])
        model.classifier.weight.copy_(torch.eye(2))
    model.save_pretrained("model")
    text = "we we Lima, " * 30
    (annotation,) = tagger_for(TaggerChoice("model")).tag([text])
    assert [text[own["start"] : own["end"]] for own in annotation["spans"]] == ["Lima"] * 30
    assert all(0.5 < own["score"] < 1 for own in annotation["spans"])


def test_nothing_is_called_precision_where_a_tagger_made_the_labels(desk):
    said = desk.ok(*command(desk, "for line in lines: print(f'[X : {line}]')")).err
    assert "precision" not in (said + desk.read("data/README.md")).lower()


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("Pablo\tPROPN\nvive\tVERB\n\nLucía\tPROPN\nvive\tVERB\n", "Pablo\tPROPN\tB-PER\nvive\tVERB\tO\n\n"),
        ("Pablo PROPN\nvive VERB\n\nLucía PROPN\nvive VERB\n", "Pablo\tPROPN\tB-PER\nvive\tVERB\tO\n\n"),
        ("1 Pablo O NP\n2 vive O VM\n\n1 Lucía O NP\n2 vive O VM\n", "1\tPablo\tB-PER\tNP\n2\tvive\tO\tVM\n\n"),
        ("id,word,pos,tag\n7,Pablo,NP,O\n7,vive,VM,O\n", "id,word,pos,tag\n7,Pablo,NP,B-PER\n7,vive,VM,O\n"),
        (
            "# sent_id = a\n# text = Pablo vive\n1\tPablo\tPablo\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tvive\tvivir\tVERB\t_\t_\t0\troot\t_\t_\n",
            "# sent_id = a\n# text = Pablo vive\n1\tPablo\tPablo\tPROPN\t_\t_\t2\tnsubj\t_\tNER=B-PER\n2\tvive\tvivir\tVERB\t_\t_\t0\troot\t_\tNER=O\n",
        ),
    ],
)  # fmt: skip
def test_the_columns_of_ones_own_file_stay(desk, given, written):
    def into_english(texts, origin, to):
        return [text.replace("vive", "lives") for text in texts]

    annotate(desk.write("own", given), "es", "data", tagger=Capitals(), translator=into_english)
    assert desk.read("data/es/own").startswith(written)


def capitals(texts):
    return [
        [(*word.span(), "NAME", 0.75) for word in re.finditer(r"[A-Z][a-z]+|北京", text)]
        for text in texts
    ]


@pytest.mark.parametrize(
    ("language", "origin", "text", "names"),
    [
        ("es", "spa", "vimos  a Ana,\ty a Omar-Lena.", ["Ana", "Omar", "Lena"]),
        ("zh", "zh-CN", "我在北京大学学习", ["北京"]),
    ],
)
def test_a_tagger_of_the_same_language_needs_no_translator_and_keeps_its_spans(
    desk, language, origin, text, names
):
    desk.write("own.txt", f"{text}\n\n123\n")
    for _ in range(2):
        annotate("own.txt", language, "data", Settings(from_language=origin), tagger=capitals)
    first, second = desk.records(f"data/{language}/own.jsonl")
    assert (first["text"], second["spans"]) == (text, [])
    assert [text[span["start"] : span["end"]] for span in first["spans"]] == names
    assert desk.records(f"data/reports/{language}/own.jsonl")[0]["confidence"] == [0.75] * len(
        names
    )
    assert "translation into" not in desk.read("data/README.md")
    assert not Path("data/translations").exists()


def test_a_tagger_of_the_same_language_keeps_given_tokens_and_its_run_repeats(desk):
    desk.write("own.conll", "vimos VM\nAna's NP\n\ny CC\nOmar NP\n")
    desk.write(
        "tag.py",
        "import re, sys\nprint(re.sub('(Ana|Omar)', r'[PER : \\1]', sys.stdin.read().strip()))",
    )
    flags = "--tagger-command", f"{shlex.quote(sys.executable)} tag.py", "-o", "data"
    done = desk.ok("annotate", "own.conll", "--language", "es", "--from", "es", *flags)
    assert "warning" not in done.err
    written = desk.read("data/es/own.conll")
    assert written.split() == [
        "vimos",
        "VM",
        "O",
        "Ana's",
        "NP",
        "B-PER",
        "y",
        "CC",
        "O",
        "Omar",
        "NP",
        "B-PER",
    ]
    desk.ok("annotate", "--config", "data/annotate.yaml", *flags)
    assert desk.read("data/es/own.conll") == written


def test_the_queue_has_a_sentence_in_which_the_tagger_missed_a_name(desk):
    lines = [f"hoy vimos a {name}" for name in ("Ana", "Omar", "Lena", "Pablo", "nadie", "Iñaki")]
    desk.write("own.txt", "\n".join(lines))

    def sure(texts):
        return [[(*w.span(), "PER", 1.0) for w in re.finditer(r"[A-Z][a-z]+$", t)] for t in texts]

    annotate("own.txt", "es", "data", Settings(from_language="es"), tagger=sure)
    assert desk.ok("view", "data/reports/es/own.jsonl", "--suggest", 1).out == "6\n"
