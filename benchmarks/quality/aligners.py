"""Our statistical aligner against the libraries. Needs `pip install systran-align eflomal`."""

import tempfile
from dataclasses import replace
from pathlib import Path

import eflomal
import numpy as np
import systran_align

from benchmarks.corpora import f1
from benchmarks.weights.networks import each_gold_corpus
from phraseproj_cp import Sentence, Settings, project_stream
from phraseproj_cp.formats import pharaoh
from phraseproj_cp.model.align.symmetrize import grow_diag_final_and
from phraseproj_cp.model.align.words import form_of

Links = list[list[tuple[int, int]]]


def texts(sentences: list[Sentence]) -> list[list[str]]:
    """The libraries get the same normalised forms that our aligner sees."""
    sides = ([s.tokens for s in sentences], [s.translation for s in sentences])
    return [
        [" ".join("_".join(form_of(t).split()) or "_" for t in s) for s in side] for side in sides
    ]


def fast_align(sentences: list[Sentence], folder: Path) -> Links:
    pairs = list(zip(*texts(sentences)))
    (folder / "text").write_text("".join(f"{a} ||| {b}\n" for a, b in pairs), "utf-8")
    tables = str(folder / "forward"), str(folder / "backward")
    systran_align.generate_alignment_probabilities(
        str(folder / "text"),
        *tables,
        favor_diagonal=True,
        optimize_tension=True,
        variational_bayes=True,
    )
    aligner = systran_align.Aligner(*tables)
    return [list(aligner.align(a.split(), b.split())["alignments"]) for a, b in pairs]


def eflomal_links(sentences: list[Sentence], folder: Path) -> Links:
    files = folder / "forward.links", folder / "backward.links"
    aligner = eflomal.Aligner(source_prefix_len=4, target_prefix_len=4)
    aligner.align(
        *texts(sentences), links_filename_fwd=str(files[0]), links_filename_rev=str(files[1])
    )
    return list(map(symmetrised, sentences, *(file.read_text().splitlines() for file in files)))


def symmetrised(sentence: Sentence, forward: str, backward: str) -> list[tuple[int, int]]:
    row_of, column_of = np.full(len(sentence.translation), -1), np.full(len(sentence.tokens), -1)
    for i, j in pharaoh.parse(forward):
        row_of[j] = i
    for i, j in pharaoh.parse(backward):
        column_of[i] = j
    both = [i << 32 | j for i, j in enumerate(column_of) if j >= 0 and row_of[j] == i]
    queue = np.array(both + [0] * (len(row_of) + len(column_of)))
    count = grow_diag_final_and(row_of, column_of, queue, len(both))
    return [divmod(key, 1 << 32) for key in queue[:count].tolist()]


if __name__ == "__main__":
    print("| F1 under links | fast_align | eflomal | ours |")
    for name, corpus in each_gold_corpus():
        sentences = [sentence for sentence, _ in corpus]
        with tempfile.TemporaryDirectory() as scratch:
            made = [align(sentences, Path(scratch)) for align in (fast_align, eflomal_links)]
        cells = []
        for links in (*made, [None] * len(sentences)):
            linked = [
                replace(sentence, links=of_sentence)
                for sentence, of_sentence in zip(sentences, links)
            ]
            cells.append(f"{f1(corpus, project_stream(linked, Settings(objective='links'))):.1f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
