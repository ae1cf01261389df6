"""F1 with each part of the span model taken away. The other weights stay as they are."""

import logging
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from unittest.mock import patch

from phraseproj_cp.model.weights import WEIGHTS

from benchmarks.corpora import Labelled, f1, labelled
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.model import evidence, learning, model, words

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


def with_diagonal_links(corpus: Labelled) -> Labelled:
    """Links that only follow word order, as a weak aligner's do."""
    linked = []
    for sentence, gold in corpus:
        n, m = len(sentence.tokens), len(sentence.translation)
        linked.append((sentence._replace(links=[(i, i * m // n) for i in range(n)]), gold))
    return linked


def score(parts: list[Labelled], settings: Settings) -> float:
    """Each part is a corpus of its own."""
    spans = [p.spans for part in parts for p in project_stream((s for s, _ in part), settings)]
    return f1([*chain(*parts)], spans)


def row(
    name: str, corpora: list[list[Labelled]], change: AbstractContextManager, **settings: object
) -> None:
    with change:
        figures = [score(parts, Settings(**settings)) for parts in corpora]
    cells = [*(f"{x:.1f}" for x in figures), f"{sum(figures) / len(figures):.2f}"]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    awesome = labelled("opinion-ru", "awesome")[:700]
    columns = {
        "ru, awesome": [awesome],
        "the same, in fives": [awesome[k : k + 5] for k in range(0, 700, 5)],
        "ru, mgiza": [labelled("opinion-ru", "mgiza")[:700]],
        "zh, diagonal": [with_diagonal_links(labelled("xsid-zh"))],
        "ru": [labelled("opinion-ru")[:700]],
        "Europarl": [labelled("europarl-es")],
        "xSID de": [labelled("xsid-de")],
        "xSID zh": [labelled("xsid-zh")],
    }
    print(f"| without | {' | '.join(columns)} | mean |")
    corpora = list(columns.values())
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
    row("simalign, mgiza, fast_align, all three", [[c] for c in (*singles, three)], nullcontext())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main()
