"""Our statistical aligner against the libraries. Needs `pip install systran-align eflomal`."""

import tempfile
from pathlib import Path

import eflomal
import systran_align

from benchmarks.corpora import GOLD, f1, labelled
from phraseproj_cp import Sentence, Settings, project_stream
from phraseproj_cp.formats import pharaoh
from phraseproj_cp.model.symmetrize import grow_diag_final_and
from phraseproj_cp.model.words import word

Links = list[list[tuple[int, int]]]


def texts(sentences: list[Sentence]) -> list[list[str]]:
    """The libraries get the same normalised forms that our aligner sees."""
    sides = ([s.tokens for s in sentences], [s.translation for s in sentences])
    return [
        [" ".join("_".join(word(t).form.split()) or "_" for t in s) for s in side] for side in sides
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
    directions = ([set(pharaoh.parse(line)) for line in f.read_text().splitlines()] for f in files)
    return [sorted(grow_diag_final_and(*pair)) for pair in zip(*directions)]


if __name__ == "__main__":
    print("F1 under links / logprob: fast_align, eflomal, ours")
    for name in GOLD:
        corpus = labelled(name)
        sentences = [sentence for sentence, _ in corpus]
        with tempfile.TemporaryDirectory() as scratch:
            made = [align(sentences, Path(scratch)) for align in (fast_align, eflomal_links)]
        cells = []
        for links in (*made, [None] * len(sentences)):
            linked = [sentence._replace(links=own) for sentence, own in zip(sentences, links)]
            runs = (project_stream(linked, Settings(objective=o)) for o in ("links", "logprob"))
            cells.append(" / ".join(f"{f1(corpus, [p.spans for p in run]):.1f}" for run in runs))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
