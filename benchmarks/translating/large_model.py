"""How fast a model of M2M100's size translates, and in how much memory.

Its weights are random, and its translations have a fixed length. Each step runs in a process of
its own, so that each has its own peak. It needs the translate extra.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from benchmarks.timing import Cost, timed
from phraseproj_cp.translation.translators.model import DEFAULT_BEAMS, TEXTS_PER_CORE

SUBWORDS = 25  # of each sentence, in and out


def make(folder: Path) -> None:
    """With the sizes in the config of facebook/m2m100_418M."""
    import transformers

    from phraseproj_cp.translation.translators.converter import Converter

    config = transformers.M2M100Config(
        vocab_size=128_112,
        d_model=1024,
        encoder_layers=12,
        decoder_layers=12,
        encoder_ffn_dim=4096,
        decoder_ffn_dim=4096,
    )
    transformers.M2M100ForConditionalGeneration(config).save_pretrained(folder / "original")
    tokenizer = SimpleNamespace(
        get_vocab=lambda: {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3},
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        unk_token="<unk>",
    )
    converter = Converter(str(folder / "original"), tokenizer)
    converter.convert(str(folder / "made"), quantization="int8")


def sentences_a_second(folder: Path, beams: int) -> float:
    import ctranslate2

    cores, rng = len(os.sched_getaffinity(0)), random.Random(0)
    engine = ctranslate2.Translator(str(folder / "made"), inter_threads=cores, intra_threads=1)
    texts = [
        [f"<unused {rng.randrange(9, 9999)}>" for _ in range(SUBWORDS)]
        for _ in range(TEXTS_PER_CORE * cores)
    ]
    started = time.perf_counter()
    engine.translate_batch(
        texts,
        max_batch_size=TEXTS_PER_CORE,
        beam_size=beams,
        min_decoding_length=SUBWORDS,
        max_decoding_length=SUBWORDS,
    )
    return len(texts) / (time.perf_counter() - started)


def step(*flags: object) -> Cost:
    return timed([sys.executable, "-m", __spec__.name, *map(str, flags)])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cost = step("--make", folder)
        print(f"making and converting it: {cost.seconds:.0f} s, {cost.peak_mib:,.0f} MiB")
        print("| beams | sentences a second | minutes for 10,000 | MiB |")
        for beams in (1, DEFAULT_BEAMS):
            cost = step("--translate", folder, "--beams", beams)
            speed = float(cost.summary.split()[-1])
            print(f"| {beams} | {speed:.1f} | {10_000 / speed / 60:.0f} | {cost.peak_mib:,.0f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--make", type=Path, metavar="FOLDER", help="only make the model there")
    parser.add_argument("--translate", type=Path, metavar="FOLDER", help="only time the one there")
    parser.add_argument("--beams", type=int, default=DEFAULT_BEAMS, help="for --translate")
    arguments = parser.parse_args()
    if arguments.make:
        make(arguments.make)
    elif arguments.translate:
        print(sentences_a_second(arguments.translate, arguments.beams), file=sys.stderr)
    else:
        main()
