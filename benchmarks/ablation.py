"""F1 with each part of the span model taken away. The other weights stay as they are."""

import logging
from contextlib import AbstractContextManager, nullcontext
from unittest.mock import patch

from benchmarks.corpora import Labelled, f1, labelled
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.aligners import words
from phraseproj_cp.scoring import evidence, learning, model
from phraseproj_cp.scoring.weights import WEIGHTS

SIGNAL_GROUPS = {
    "association": ["association"],
    "claimed": ["claimed"],
    "anchored": ["anchored"],
    "length": ["longer", "shorter"],
    "common words": ["common_first", "common_last", "common_next"],
    "link hull and cover": ["link_hull", "link_cover"],
    "boundary words": ["opens", "closes", "previous_opens", "next_closes"],
}


def without_stem(token: str) -> words.Word:
    return words.word(token)._replace(stem=" " + words.word(token).form)


def row(
    name: str, corpora: list[Labelled], change: AbstractContextManager, **settings: object
) -> None:
    with change:
        runs = (project_stream((s for s, _ in c), Settings(**settings)) for c in corpora)
        figures = [f1(corpus, [p.spans for p in run]) for corpus, run in zip(corpora, runs)]
    cells = [*(f"{x:.1f}" for x in figures), f"{sum(figures) / len(figures):.2f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    print("| without | ru awesome | ru mgiza | ru | europarl | xsid-de | xsid-zh | mean |")
    given = [labelled("opinion-ru", aligner)[:700] for aligner in ("awesome", "mgiza")]
    corpora = [
        *given,
        labelled("opinion-ru")[:700],
        *map(labelled, ("europarl-es", "xsid-de", "xsid-zh")),
    ]
    row("nothing", corpora, nullcontext())
    for name, signals in SIGNAL_GROUPS.items():
        row(name, corpora, patch.dict(WEIGHTS, dict.fromkeys(signals, (0.0, 0.0))))
    row("spelling", corpora, patch.object(evidence, "SPELLING_WEIGHT", 0.0))
    with patch.object(learning, "word", without_stem):
        row("stems", corpora, patch.object(model, "word", without_stem))
    row("learned trust", corpora, patch.object(learning, "_PRIOR_LINKS", 10**9))
    row("recover", corpora, nullcontext(), recover=False)
    three = labelled("opinion-ru", "simalign", "mgiza", "fast_align")[:700]
    singles = [
        labelled("opinion-ru", aligner)[:700] for aligner in ("simalign", "mgiza", "fast_align")
    ]
    row("simalign, mgiza, fast_align, all three", [*singles, three], nullcontext())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
