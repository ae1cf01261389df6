"""The encoder aligner and a tagger against an earlier commit, and `train` against a plain Trainer.

Each is a whole command on one core, loading included. The first line says in which precision the
networks run here. It needs the neural and the dev extra.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.corpora import GOLD, path, prince_files
from benchmarks.speed.command import HERE, checked_out, run_code
from benchmarks.teaching.downstream import tagged, tags_of
from benchmarks.teaching.news import TAGGER
from benchmarks.timing import Cost, command, timed
from benchmarks.translating.junk import lines
from phraseproj_cp import evaluate
from phraseproj_cp.core.loader import Loader
from phraseproj_cp.settings.groups import DEFAULT_BASE, DEFAULT_ENCODER

PROGRAM = [sys.executable, "-m", "phraseproj_cp"]
TAGGED, TRAINED, PASSES = 1000, 160, 5  # sentences; `train` goes through so few five times

# The recipe of transformers' guide to token classification.
PLAIN_TRAINER = """import sys, datasets, transformers as hf
data, name, passes, folder = sys.argv[1:]
rows, tokenizer = datasets.Dataset.from_json(data), hf.AutoTokenizer.from_pretrained(name)
tags = sorted({tag for row in rows for tag in row["ner_tags"]})
def encoded(row):
    subwords = tokenizer(row["tokens"], is_split_into_words=True, truncation=True)
    words = subwords.word_ids()
    labels = [-100 if word in (None, before) else tags.index(row["ner_tags"][word])
              for before, word in zip([None, *words], words)]
    return {**subwords, "labels": labels}
model = hf.AutoModelForTokenClassification.from_pretrained(name, id2label=dict(enumerate(tags)))
options = hf.TrainingArguments(
    folder, per_device_train_batch_size=16, num_train_epochs=int(passes), save_strategy="no")
trainer = hf.Trainer(
    model, options, hf.DataCollatorForTokenClassification(tokenizer), rows.map(encoded))
trainer.train()
trainer.save_model()"""


def show(job: str, code: str, cost: Cost, first: Cost, f1: str = "") -> None:
    cells = f"{cost.seconds:.0f} | {first.seconds / cost.seconds:.2f} | {cost.peak_mib:,.0f}"
    print(f"| {job} | {code} | {cells} | {f1} |", flush=True)


def as_jsonl(name: str, part: slice, target: Path) -> str:
    sentences = tagged(path(f"own-text/entities/{name}.conll.gz"))[part]
    records = ({"tokens": list(pair[0]), "ner_tags": tags_of(*pair)} for pair in sentences)
    target.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return str(target)


def download(loader: Loader) -> None:
    """So that no command is timed while it waits for a model."""
    for name in (DEFAULT_ENCODER, TAGGER, DEFAULT_BASE):
        loader.tokenizer(name)
        loader.model(loader.transformers.AutoModel, name, loader.config(name))


def inference(against: str, folder: Path) -> None:
    annotated, gold = map(path, GOLD["europarl-es"])
    news, english = as_jsonl("es.train", slice(TAGGED), folder / "news.jsonl"), folder / "news.en"
    english.write_text("\n".join(lines("entities/es.train.en")[:TAGGED]), "utf-8")
    texts = folder / "news.txt"
    records = map(json.loads, Path(news).read_text("utf-8").splitlines())
    texts.write_text("".join(" ".join(record["tokens"]) + "\n" for record in records), "utf-8")
    first: dict[str, Cost] = {}
    for name, code in ((against, checked_out(against, folder)), ("this", HERE)):
        output, cache = folder / f"{name}.conll", folder / "cache"
        run_code(code, command(prince_files(None), "-o", os.devnull), cache)  # which compiles
        aligning = ["project", annotated, gold, "--aligner=neural", f"--output={output}"]
        tagging = ["annotate", str(texts), "--language=es", f"--tagger={TAGGER}"]
        tagging += [f"--translations={english}", f"--output={folder / name}"]
        for job, words, result, wanted in (
            ("the encoder aligner", aligning, output, gold),
            ("a tagger", tagging, folder / name / "es" / "news.jsonl", news),
        ):
            cost = run_code(code, [*PROGRAM, *words], cache, one_core=True)
            f1 = f"{100 * evaluate(result, wanted)['f1']:.1f}"
            show(job, name, cost, first.setdefault(job, cost), f1)


def training(folder: Path) -> None:
    data = as_jsonl("en.train", slice(0, 80 * TRAINED, 80), folder / "train.jsonl")
    script = [sys.executable, "-c", PLAIN_TRAINER, data, DEFAULT_BASE, str(PASSES)]
    plain = timed([*script, str(folder / "plain")], one_core=True)
    show("training", "a plain `Trainer`", plain, plain)
    ours = timed([*PROGRAM, "train", data, f"--output={folder / 'model'}"], one_core=True)
    show("training", "`train`", ours, plain)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT", default="450dbce")
    against = parser.parse_args().against
    loader = Loader("cpu", "this benchmark")
    download(loader)
    print(f"precision: {loader.precision}")
    print("| job | code | seconds | times as fast | MiB | F1 |")
    with tempfile.TemporaryDirectory() as scratch:
        inference(against, Path(scratch))
        training(Path(scratch))
