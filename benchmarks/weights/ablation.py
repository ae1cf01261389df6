"""What each group of signals is worth, on languages that the network has not seen.

A group is taken away, and the network is fitted again on half of the languages and tried on the
other half. `--seeds` instead fits with all signals several times, which shows what is only noise.
"""

import argparse
from collections import defaultdict
from collections.abc import Collection
from itertools import combinations
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from benchmarks.corpora import ALIGNERS, Labelled, f1, labelled, questions, remember_cosines
from benchmarks.weights import fit as weights
from benchmarks.weights import fitting
from benchmarks.weights.examples import SPAN_SIGNALS, Examples
from benchmarks.weights.networks import use
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.core.kernels import network
from phraseproj_cp.model.spans.signal_types import OF_PHRASE, OF_SPAN, OF_TOKEN, ROLES

GROUPS = {
    "nothing": "",
    "alignment": "anchored forward backward missed_backward match",
    "its neighbours": "first_word last_word word_before word_after",
    "association": "held span_held best_held",
    "what else explains a word": "claimed span_claimed unexplained empty first_empty last_empty",
    "binding": "follows leads next_follows next_leads",
    "copies": "spelt best_spelt copy abbreviation",
    "length": "single longer shorter more_letters fewer_letters size",
    "frequency": "common phrase_known",
    "shape": "punctuation capital unbalanced more_marks capitals",
    "boundary counts": "opens closes label_opens label_closes",
    "numbers and signs": "numeric unit_after unit_before first_numeric last_numeric bracket "
    "first_bracket last_bracket joins stop more_stops",
    "given links": "vote link_hull trust",
    "encoder": "similar similar_elsewhere cosine span_similar encoded",
}
HALVES = (("es", "tr", "th"), ("ru", "de", "zh", "da"))
GROUP_MEMBERS = 3  # half of the usual number, as there are many networks to fit
SLOT_LANGUAGES = ("de", "zh", "da", "tr")


class Outcome(NamedTuple):
    figures: dict[str, float]
    """The loss, and each column's mean F1."""
    spans: list[tuple[int, int] | None]
    """Of all the phrases that were tried."""


def trials() -> list[tuple[str, str, Labelled, Settings]]:
    """The column that each counts for, its language, its corpus and its settings."""
    plain, encoder = Settings(), Settings(**ALIGNERS["encoder"])
    return [
        ("Europarl", "es", labelled("europarl-es"), plain),
        *(("xSID", code, labelled(f"xsid-{code}"), plain) for code in SLOT_LANGUAGES),
        *(("opinions", code, labelled(f"opinion-{code}"), plain) for code in ("es", "ru")),
        *(("XQuAD", code, questions(code), plain) for code in ("zh", "th")),
        *(("xSID, encoder", code, labelled(f"xsid-{code}"), encoder) for code in SLOT_LANGUAGES),
        *(
            ("opinions, given links", code, labelled(f"opinion-{code}", "simalign")[:700], plain)
            for code in ("es", "ru")
        ),
    ]


def loss(examples: list[Examples], fitted: network.Weights) -> float:
    """The weighted mean of -log P(right span)."""
    inner = np.vstack(
        [
            network.weight_matrix(fitted, OF_SPAN),
            *network.weight_matrix(fitted, OF_TOKEN, len(ROLES)),
            network.weight_matrix(fitted, OF_PHRASE),
        ]
    )
    losses = []
    for example in examples:
        hidden = example.signals.astype(np.float32) @ inner
        scores = hidden[..., 0] + np.maximum(hidden, 0) @ np.float32(fitted["output"])
        right = softmax(np.where(example.answers, scores, -np.inf), axis=1)[:, 0]
        losses.append(-np.log(right + fitting.FLOOR).mean())
    return np.average(losses, weights=[example.weight for example in examples])


def fit_and_try(examples: list[Examples], without: Collection[str], **how: int) -> Outcome:
    scores, spans = defaultdict(list), []
    for half in HALVES:
        known = [example for example in examples if example.language not in half]
        fitted = fitting.fit(known, SPAN_SIGNALS, without, **how)
        use({"spans": fitted})
        scores["100 × loss"].append(100 * loss([e for e in examples if e.language in half], fitted))
        for column, language, corpus, settings in trials():
            if language in half:
                found = list(project_stream((sentence for sentence, _ in corpus), settings))
                scores[column].append(f1(corpus, found))
                spans += [span for projection in found for span in projection.spans]
    return Outcome({column: fmean(of_column) for column, of_column in scores.items()}, spans)


def print_row(title: str, cells: dict[str, float], digits: int) -> None:
    shown = ", ".join(f"{column} {figure:.{digits}f}" for column, figure in cells.items())
    print(f"{title}: {shown}", flush=True)


def of_groups(examples: list[Examples]) -> None:
    for title, names in GROUPS.items():
        outcome = fit_and_try(examples, names.split(), members=GROUP_MEMBERS)
        print_row(f"without {title}", outcome.figures, 1)


def of_seeds(examples: list[Examples], seeds: int) -> None:
    for members in (1, fitting.MEMBERS):
        outcomes = [fit_and_try(examples, (), seed=k, members=members) for k in range(seeds)]
        rows, spans = zip(*outcomes)
        for summary in (fmean, stdev):
            cells = {column: summary([row[column] for row in rows]) for column in rows[0]}
            print_row(f"{members} members, {summary.__name__}", cells, 2)
        differing = fmean(a != b for pair in combinations(spans, 2) for a, b in zip(*pair))
        print(f"{members} members: two seeds give {differing:.2%} of the phrases other spans")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, help="how many; at least two")
    seeds = parser.parse_args().seeds
    remember_cosines()
    aligners = weights.SPAN_NETWORKS["spans"]
    examples = [example for example in weights.all_span_examples() if example.aligner in aligners]
    if seeds:
        of_seeds(examples, seeds)
    else:
        of_groups(examples)
