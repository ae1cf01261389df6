"""How fast the whole of `transfer` is, with t5-small on 1,000 captions.

Beside it stands Transformers' own `generate`, which only translates. It needs the translate extra.
"""

import argparse
import gzip
import json
import sys
import tempfile
from pathlib import Path

import sacrebleu

from benchmarks.corpora import path
from benchmarks.timing import Cost, timed

MODEL = "google-t5/t5-small"
CAPTIONS = 1000

# With the beams that the model's config gives for this task, on batches of like length.
GENERATE = """import sys, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
model = transformers.AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1])
texts, made = open(sys.argv[2], encoding="utf-8").read().splitlines(), {}
by_length = sorted(texts, key=len)
for start in range(0, len(texts), 32):
    batch = by_length[start : start + 32]
    asked = ["translate English to German: " + text for text in batch]
    given = tokenizer(asked, padding=True, return_tensors="pt")
    found = model.generate(**given, num_beams=4, early_stopping=True, max_new_tokens=300)
    made |= zip(batch, tokenizer.batch_decode(found, skip_special_tokens=True))
print(*map(made.get, texts), sep="\\n", file=open(sys.argv[3], "w", encoding="utf-8"))
"""


def captions(language: str) -> list[str]:
    with gzip.open(path(f"multi30k/{language}.txt.gz"), "rt", encoding="utf-8") as file:
        return [" ".join(line.split()) for line in file]


def by_generate(texts: list[str], folder: Path) -> tuple[Cost, list[str]]:
    english, german = folder / "english", folder / "german"
    english.write_text("\n".join(texts), "utf-8")
    cost = timed([sys.executable, "-c", GENERATE, MODEL, str(english), str(german)])
    return cost, german.read_text("utf-8").splitlines()


def by_transfer(texts: list[str], beams: int, folder: Path) -> tuple[Cost, list[str]]:
    """A caption that is left out counts as an empty translation."""
    records = ({"text": text, "spans": [[0, text.index(" "), "X"]]} for text in texts)
    given, data = folder / "captions", folder / f"{len(texts)}-{beams}"
    given.write_text("".join(json.dumps(record) + "\n" for record in records))
    words = [sys.executable, "-m", "phraseproj_cp", "transfer", str(given), "-o", str(data)]
    cost = timed([*words, "--to=de", f"--translator={MODEL}", f"--beams={beams}"])
    lines = (data / "de" / "captions").read_text("utf-8").splitlines()
    made = {record["id"]: record["text"] for record in map(json.loads, lines)}
    return cost, [made.get(number, "") for number in range(1, len(texts) + 1)]


def main(beams: list[int], folder: Path) -> None:
    pairs = dict(zip(captions("en"), captions("de")))
    texts, references = list(pairs)[:CAPTIONS], list(pairs.values())[:CAPTIONS]
    by_transfer(texts[:2], 1, folder)  # so that the kernels are compiled, and the model converted
    runs = {"`generate`, 4 beams": by_generate(texts, folder)}
    runs |= {f"`--beams {count}`": by_transfer(texts, count, folder) for count in beams}
    baseline, _ = next(iter(runs.values()))
    print("| translator | sentences a second | times as fast | chrF | MiB |")
    for name, (cost, translations) in runs.items():
        score = sacrebleu.corpus_chrf(translations, [references]).score
        speeds = f"{len(texts) / cost.seconds:.1f} | {baseline.seconds / cost.seconds:.1f}"
        print(f"| {name} | {speeds} | {score:.1f} | {cost.peak_mib:.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beams", type=int, nargs="+", default=[1, 2, 4])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.beams, Path(scratch))
