"""How fast `transfer` translates with a model. It needs the translate extra.

`small` runs the whole command with t5-small on 1,000 captions, beside an earlier commit's.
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

from benchmarks.corpora import path, timed
from benchmarks.speed import HERE, checked_out

SMALL = "google-t5/t5-small"
CAPTIONS = 1000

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


def small(against: str, beams: list[int], folder: Path) -> None:
    pairs = list(dict(zip(captions("en"), captions("de"))).items())[:CAPTIONS]
    for name, chosen in (("warm", pairs[:2]), ("captions", pairs)):
        records = ({"text": text, "spans": [[0, text.index(" "), "X"]]} for text, _ in chosen)
        (folder / name).write_text("".join(json.dumps(own) + "\n" for own in records))
    runs = {against: (checked_out(against, folder), [])}
    runs |= {f"{count} beams": (HERE, [f"--beams={count}"]) for count in beams}
    print("| translator | sentences a second | times as fast | chrF | MiB |")
    speeds = []
    for name, (code, flags) in runs.items():
        words = [
            "env",
            f"PYTHONPATH={code}",
            "PYTHONSAFEPATH=1",
            sys.executable,
            "-m",
            "phraseproj_cp",
        ]
        words += ["transfer", "--to=de", f"--translator={SMALL}", *flags]
        if len(speeds) < 2:  # so that the kernels are compiled, and the model is converted
            timed([*words, str(folder / "warm"), "-o", str(folder / f"warm {name}")])
        cost = timed([*words, str(folder / "captions"), "-o", str(folder / name)])
        lines = (folder / name / "de" / "captions").read_text("utf-8").splitlines()
        made = {record["id"]: record["text"] for record in map(json.loads, lines)}
        translations = [made.get(number, "") for number in range(1, len(pairs) + 1)]
        score = sacrebleu.corpus_chrf(translations, [[german for _, german in pairs]]).score
        speeds.append(len(pairs) / cost.seconds)
        cells = (
            f"{speeds[-1]:.1f} | {speeds[-1] / speeds[0]:.1f} | {score:.1f} | {cost.peak_mib:.0f}"
        )
        print(f"| {name} | {cells} |", flush=True)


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
    parser.add_argument("--against", metavar="COMMIT", default="ad24b07")
    parser.add_argument("--beams", type=int, nargs="+", default=[1, 2, 4])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.model == "small":
            small(arguments.against, arguments.beams, Path(scratch))
        else:
            large(Path(scratch))
