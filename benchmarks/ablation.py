"""What each signal is worth, on languages that the network has not seen.

A group is taken away, and the network is fitted again on half of the languages and tried on the
other half. A single signal is set to its mean, and the loss is that of its language's examples.
"""

import argparse
from statistics import fmean

import numpy as np
from scipy.special import softmax

from benchmarks import quality, weights
from benchmarks.corpora import ALIGNERS, GOLD, f1, labelled, remember_cosines
from phraseproj_cp import Settings, project_stream
from phraseproj_cp.kernels import network
from phraseproj_cp.spans.signal_types import OF_PHRASE, OF_SPAN, OF_TOKEN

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
HALVES = (("es", "de", "tr"), ("ru", "zh", "da"))
WAYS = ("statistical", "encoder")
STRUCTURAL = ("bias", "omitted", "present")


def loss(examples: list[weights.Examples], fitted: dict, without: str = "") -> float:
    """The weighted mean of -log P(right span)."""
    token = network.weight_matrix(fitted, OF_TOKEN, 4).reshape(-1, network.HIDDEN)
    inner = np.vstack(
        [network.weight_matrix(fitted, OF_SPAN), token, network.weight_matrix(fitted, OF_PHRASE)]
    )
    losses, columns = [], np.array(weights.SPAN_SIGNALS) == without
    for _, _, signals, exist, _ in examples:
        values = signals.astype(np.float32)
        values[..., columns] = values[exist][:, columns].mean(axis=0)
        hidden = values @ inner
        score = hidden[..., 0] + np.maximum(hidden, 0) @ np.float32(fitted["output"])
        right = softmax(np.where(exist, score, -np.inf), axis=1)[:, 0]
        losses.append(-np.log(right + weights.FLOOR).mean())
    return np.average(losses, weights=[e.weight for e in examples])


def of_groups() -> None:
    print("| without | loss | F1, statistical | F1, neural | F1, simalign's links |")
    for title, names in GROUPS.items():
        losses, found = [], {way: [] for way in (*WAYS, "links")}
        for half in HALVES:
            known, new = (
                [
                    e
                    for e in weights.examples()[0]
                    if (e.language in half) == k and e.aligner in WAYS
                ]
                for k in (0, 1)
            )
            weights.use(spans=(fitted := weights.fit(known, weights.SPAN_SIGNALS, names.split())))
            losses.append(loss(new, fitted))
            for name in (name for name in GOLD if name.endswith(half)):
                ways = [(way, labelled(name), Settings(**ALIGNERS[way])) for way in WAYS]
                ways += (
                    [("links", labelled(name, "simalign"), Settings())] if "opinion" in name else []
                )
                for way, corpus, settings in ways:
                    found[way].append(
                        f1(corpus[:800], project_stream((s for s, _ in corpus[:800]), settings))
                    )
        cells = " | ".join(f"{fmean(own):.1f}" for own in found.values())
        print(f"| {title} | {fmean(losses):.3f} | {cells} |", flush=True)


def of_signals() -> None:
    names = [name for name in dict.fromkeys(weights.SPAN_SIGNALS) if name not in STRUCTURAL]
    rises = []
    for language in quality.LANGUAGES:
        own = [
            e._replace(signals=e.signals[:600], answers=e.answers[:600])
            for e in weights.examples()[0]
            if e.language == language and e.aligner in WAYS
        ]
        fitted, share = weights.networks(language)["spans"], sum(e.weight for e in own)
        rises.append(
            (share, np.array([loss(own, fitted, name) for name in names]) - loss(own, fitted))
        )
    mean = np.average([rise for _, rise in rises], axis=0, weights=[share for share, _ in rises])
    print(", ".join(f"{name} {rise:+.4f}" for rise, name in sorted(zip(mean, names), reverse=True)))


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    remember_cosines()
    of_signals()
    of_groups()
