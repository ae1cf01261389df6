"""How the networks' weights are made, in benchmarks/."""

import json

import numpy as np
import pytest

from benchmarks.weights import networks
from benchmarks.weights.examples import SPAN_SIGNALS, Examples, phrase_examples
from phraseproj_cp import Phrase, Sentence
from phraseproj_cp.core.kernels import network

NAMES = ["a", "b", "c", "unused"]


def test_a_gold_span_becomes_an_example_with_its_rivals():
    sentence = Sentence(["Ana", "sings"], [Phrase(0, 1, "PER")], ["canta", "Ana"])
    (example,) = phrase_examples([(sentence, [Phrase(1, 2, "PER")])], "statistical")
    # The candidates are each word, both words, and no span. The right one is first, and is a copy.
    assert example.shape == (4, len(SPAN_SIGNALS))
    assert example[:, SPAN_SIGNALS.index("copy")].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("of_spans", [False, True])
def test_the_merged_network_gives_its_members_mean_score(of_spans):
    torch = pytest.importorskip("torch")
    from benchmarks.weights import fitting

    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    shape = (500, 5) if of_spans else (2500,)
    signals = rng.normal(size=(*shape, len(NAMES))).astype(np.float32)
    pool = fitting.Pool([Examples("xx", 1, signals, np.ones(shape, bool))], NAMES)
    is_used = torch.tensor([name != "unused" for name in NAMES])
    has_say = torch.arange(network.HIDDEN) < 5  # so that all the units that matter fit into one
    members = [
        fitting.Network(
            torch.randn(len(NAMES), network.HIDDEN) * is_used[:, None],
            torch.randn(network.HIDDEN) * has_say,
        )
        for _ in range(3)
    ]

    def scores(own):
        hidden = torch.as_tensor(signals) @ own.inner
        return hidden[..., 0] + hidden.relu() @ own.output

    merged = fitting.merged(members, pool, is_used, rng)
    mean = sum(map(scores, members)) / len(members)
    assert merged.inner.shape == (len(NAMES), network.HIDDEN)
    assert not merged.inner[NAMES.index("unused")].any()
    assert (scores(merged) - mean).std() < 0.02 * (scores(members[0]) - mean).std()


@pytest.mark.parametrize("language", networks.LANGUAGES)
def test_the_left_out_networks_have_the_signals_of_those_that_ship(language):
    left_out = json.loads(networks.left_out_file(language).read_bytes())
    assert {name: own.keys() for name, own in left_out.items()} == {
        name: own.keys() for name, own in network.fitted().items()
    }
    assert left_out["spans"] != network.fitted()["spans"]
