"""The first law: each corpus, projected onto its own text with a word added, keeps its spans."""

import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.corpora import path
from phraseproj_cp import Settings
from phraseproj_cp.corpus.evaluation.marks import read_marked
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.pipeline.files import run_files

CORPORA = {
    **{f"opinion-targets/{name}.tsv": None for name in ("en", "es.gold", "ru.gold")},
    **{f"europarl-ner/{name}.conll": None for name in ("en", "es.gold")},
    **{f"xsid/{name}.conll": None for name in ("en", "de.gold", "zh.gold", "da.gold", "tr.gold")},
    **{f"xquad/{code}.json": code for code in ("en", "es", "zh", "th")},
    "little-prince/en.jamr.amr": None,
}


def kept(name: str, language: str | None, folder: Path) -> tuple[int, int]:
    """How many spans come back on the same characters, and how many there are."""
    given = list(read_marked(path(name), Settings()))
    texts = (
        marked.record.words.written if language else " ".join(marked.record.tokens)
        for marked in given
    )
    text, out = folder / "text", str(folder / "out")
    text.write_text("".join(text.replace("\n", " ") + " also\n" for text in texts), "utf-8-sig")
    settings = Settings(tokenize=language or "none", translation_format="text", min_parallel=0)
    run_files(Inputs(path(name), str(text)), [out], settings)
    before, after = (
        Counter(
            (k, m)
            for k, marked in enumerate(file)
            for marks in marked.marks(True, False)
            for m in marks
        )
        for file in (given, read_marked(out, Settings()))
    )
    return (before & after).total(), before.total()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, language in CORPORA.items():
            same, total = kept(name, language, Path(scratch))
            print(f"| {name} | {total:,} | {100 * same / total:.2f} |", flush=True)
