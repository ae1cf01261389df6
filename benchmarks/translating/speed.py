"""How fast `transfer` translates with a model. It needs the translate extra.

`small` runs the whole command with t5-small on 1,000 captions, beside Transformers' own
`generate`, which only translates.
`large` times a model of M2M100's size, with random weights and translations of a fixed length.
"""

import argparse
import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

import sacrebleu

from benchmarks.corpora import path
from benchmarks.timing import Cost, timed

SMALL = "google-t5/t5-small"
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

# The sizes in the config of facebook/m2m100_418M.
MAKE_LARGE = """import sys, types, transformers
from phraseproj_cp.translators.converter import Converter
config = transformers.M2M100Config(vocab_size=128112, d_model=1024, encoder_layers=12,
    decoder_layers=12, encoder_ffn_dim=4096, decoder_ffn_dim=4096)
transformers.M2M100ForConditionalGeneration(config).save_pretrained(sys.argv[1] + "/original")
special = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3}
tokenizer = types.SimpleNamespace(get_vocab=lambda: special, bos_token="<s>", pad_token="<pad>",
    eos_token="</s>", unk_token="<unk>")
Converter(sys.argv[1] + "/original", tokenizer).convert(sys.argv[1] + "/made", quantization="int8")
"""
RUN_LARGE = """import os, random, sys, time, ctranslate2
cores, subwords = len(os.sched_getaffinity(0)), 25
engine = ctranslate2.Translator(sys.argv[1] + "/made", inter_threads=cores, intra_threads=1)
texts = [[f"<unused {random.randrange(9, 9999)}>" for _ in range(subwords)]
    for _ in range(32 * cores)]
started = time.perf_counter()
engine.translate_batch(texts, max_batch_size=32, beam_size=1, min_decoding_length=subwords,
    max_decoding_length=subwords)
print(len(texts) / (time.perf_counter() - started), file=sys.stderr)
"""


def captions(language: str) -> list[str]:
    with gzip.open(path(f"multi30k/{language}.txt.gz"), "rt", encoding="utf-8") as file:
        return [" ".join(line.split()) for line in file]


def by_generate(texts: list[str], folder: Path) -> tuple[Cost, list[str]]:
    english, german = folder / "english", folder / "german"
    english.write_text("\n".join(texts), "utf-8")
    cost = timed([sys.executable, "-c", GENERATE, SMALL, str(english), str(german)])
    return cost, german.read_text("utf-8").splitlines()


def by_transfer(texts: list[str], beams: int, folder: Path) -> tuple[Cost, list[str]]:
    """A caption that is left out counts as an empty translation."""
    records = ({"text": text, "spans": [[0, text.index(" "), "X"]]} for text in texts)
    given, data = folder / "captions", folder / f"{len(texts)}-{beams}"
    given.write_text("".join(json.dumps(record) + "\n" for record in records))
    words = [sys.executable, "-m", "phraseproj_cp", "transfer", str(given), "-o", str(data)]
    cost = timed([*words, "--to=de", f"--translator={SMALL}", f"--beams={beams}"])
    lines = (data / "de" / "captions").read_text("utf-8").splitlines()
    made = {record["id"]: record["text"] for record in map(json.loads, lines)}
    return cost, [made.get(number, "") for number in range(1, len(texts) + 1)]


def small(beams: list[int], folder: Path) -> None:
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


def large(folder: Path) -> None:
    converting = timed([sys.executable, "-c", MAKE_LARGE, os.fspath(folder)])
    print(f"making and converting it: {converting.seconds:.0f} s, {converting.peak_mib:.0f} MiB")
    cost = timed([sys.executable, "-c", RUN_LARGE, os.fspath(folder)])
    speed = float(cost.summary.split()[-1])
    print(
        f"{speed:.1f} sentences a second, {cost.peak_mib:.0f} MiB; "
        f"10,000 sentences take {10_000 / speed / 60:.0f} minutes"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=("small", "large"))
    parser.add_argument("--beams", type=int, nargs="+", default=[1, 2, 4])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.model == "small":
            small(arguments.beams, Path(scratch))
        else:
            large(Path(scratch))
